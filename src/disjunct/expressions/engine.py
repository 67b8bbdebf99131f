"""What an engine must spell for itself, and the working columns that an expression adds to it."""

from typing import NamedTuple, Protocol

from disjunct.errors import DisjunctError
from disjunct.expressions.nodes import TOO_COMPLEX
from disjunct.table.schema import Column

MICROSECONDS = 1e6  # in a second; an engine holds a date in these
MOST_LAYERS = 32  # with those for reasons, this stays within MariaDB's 64


class Engine(Protocol):
    def fresh(self, stem: str) -> str:
        """A name for a working column."""

    def read(self, column: Column) -> str:
        """Text, or a double: a date in microseconds, and yes or no as 1 or 0."""

    def number(self, value: float) -> str: ...

    def string(self, text: str) -> str: ...

    def spell(self, template: str, *parts: str) -> str:
        """Standard SQL, with finished `parts` in place of {0}, {1} and so on."""

    def divisor(self, value: str) -> str:
        """The value, ready to divide by."""

    def joined(self, *texts: str) -> str: ...

    def comparable(self, text: str) -> str:
        """So that it is compared character by character."""

    def like(self, text: str, pattern: str) -> str:
        """Minding case. The pattern is as `patterns.py` keeps it."""


class Sql(NamedTuple):
    text: str
    layer: int = 0  # how many layers of working columns must come before it


class Layers:
    """Working columns. Each layer may use those before it, so nothing is written out twice."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.layers: list[dict[str, str]] = []  # each working column's SQL, by its name
        self._named: dict[str, Sql] = {}

    def named(self, value: Sql) -> Sql:
        if value.text.isidentifier():
            return value
        if value.text not in self._named:
            if value.layer >= MOST_LAYERS:
                raise DisjunctError(TOO_COMPLEX)
            if value.layer == len(self.layers):
                self.layers.append({})
            name = self.engine.fresh("part")
            self.layers[value.layer][name] = value.text
            self._named[value.text] = Sql(name, value.layer + 1)
        return self._named[value.text]

    def number(self, value: float) -> Sql:
        return Sql(self.engine.number(value))

    def quotient(self, dividend: Sql, divisor: Sql) -> Sql:
        """Missing where the divisor is 0."""
        safe = self.engine.divisor(f"NULLIF({divisor.text}, {self.engine.number(0)})")
        return filled("{0} / {1}", dividend, divisor._replace(text=safe))

    def floor_of(self, dividend: Sql, divisor: float) -> Sql:
        """How many whole times a constant goes into it."""
        constant = Sql(self.engine.divisor(self.engine.number(divisor)))
        return filled("FLOOR(({0}) / {1})", dividend, constant)


def filled(template: str, *parts: Sql) -> Sql:
    """For SQL that every engine writes alike."""
    text = template.format(*(part.text for part in parts))
    return Sql(text, max((part.layer for part in parts), default=0))
