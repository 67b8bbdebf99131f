"""An expression once it has been checked: a tree of a few operations, each of a known kind."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from disjunct.errors import DisjunctError
from disjunct.table.schema import Column

Kind = Literal["number", "text", "date", "condition", "null"]

# No rule that a person writes comes near these, and every engine can run one that is within them.
MOST_NODES = 2_000
MOST_DEPTH = 120  # a sum of this many columns is as deep
TOO_COMPLEX = "it is too long, or nested too deeply. Split it into several lines."


@dataclass(frozen=True)
class Node:
    """`value` is what an operation fixes: a column, a constant, a pattern or a list to be in."""

    operation: str
    kind: Kind
    operands: tuple["Node", ...] = ()
    value: Column | float | str | tuple[float | str, ...] | None = None

    def __post_init__(self) -> None:
        if self.size > MOST_NODES or self.depth > MOST_DEPTH:
            raise DisjunctError(TOO_COMPLEX)

    @cached_property
    def size(self) -> int:
        return 1 + sum(operand.size for operand in self.operands)

    @cached_property
    def depth(self) -> int:
        return 1 + max((operand.depth for operand in self.operands), default=0)

    @property
    def is_constant(self) -> bool:
        return self.operation == "constant"

    @property
    def number(self) -> float:
        assert isinstance(self.value, float)
        return self.value

    @property
    def text(self) -> str:
        assert isinstance(self.value, str)
        return self.value

    @property
    def column(self) -> Column:
        assert isinstance(self.value, Column)
        return self.value

    @property
    def listed(self) -> tuple[float | str, ...]:
        assert isinstance(self.value, tuple)
        return self.value

    def walk(self) -> Iterator["Node"]:
        yield self
        for operand in self.operands:
            yield from operand.walk()

    def inputs(self) -> tuple[Column, ...]:
        """The columns that it reads, in the order in which it names them."""
        columns = [node.column for node in self.walk() if node.operation == "column"]
        return tuple(dict.fromkeys(columns))


NULL = Node("null", "null")


def number(value: float) -> Node:
    if not math.isfinite(value):
        raise DisjunctError("one of its numbers is infinite. Write a smaller one.")
    return Node("constant", "number", value=float(value) + 0.0)  # which turns -0.0 into 0.0


def text(value: str) -> Node:
    return Node("constant", "text", value=value)


def moment(seconds: float) -> Node:
    return Node("constant", "date", value=float(seconds))


def condition(operation: str, *operands: Node) -> Node:
    return Node(operation, "condition", operands)


def negation(node: Node) -> Node:
    return node.operands[0] if node.operation == "not" else condition("not", node)
