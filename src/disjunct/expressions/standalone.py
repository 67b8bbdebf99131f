"""An expression as SQL that needs no database: for polars, and for the exports that are not SQL."""

from abc import ABC, abstractmethod
from itertools import count

from disjunct.expressions.checking import node_of
from disjunct.expressions.engine import Layers
from disjunct.expressions.kinds import as_kind
from disjunct.expressions.portable import Portable
from disjunct.expressions.standard import string
from disjunct.table.schema import Column, Expression


def input_name(index: int) -> str:
    return f"input_{index}"


class Standalone(ABC):
    """An `Engine` that no name of the user's reaches, and their text only as constants."""

    def __init__(self, expression: Expression) -> None:
        self.expression = expression
        self.numbers = count()

    def written(self) -> tuple[list[dict[str, str]], str]:
        """The layers of working columns, and the result, with a condition as 1 or 0."""
        node = node_of(self.expression)
        if node.kind == "condition":
            node = as_kind(node, "number")
        layers = Layers(self)
        result = Portable(node, layers).write(node)
        return layers.layers, result.text

    def fresh(self, stem: str) -> str:
        return f"{stem}_{next(self.numbers)}"

    def read(self, column: Column) -> str:
        return input_name(self.expression.inputs.index(column))

    def number(self, value: float) -> str:
        return f"({value:.17e})"

    def string(self, text: str) -> str:
        return string(text)

    def spell(self, template: str, *parts: str) -> str:
        return template.format(*parts)

    def divisor(self, value: str) -> str:
        return value

    def comparable(self, text: str) -> str:
        return text

    @abstractmethod
    def joined(self, *texts: str) -> str: ...

    @abstractmethod
    def like(self, text: str, pattern: str) -> str: ...
