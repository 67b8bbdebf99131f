"""Conditions, and the rules made of them. Each is true of a row or it is not."""

import json
import re
from functools import lru_cache

import numpy as np
from msgspec import Struct

from disjunct._arrays import Flags, Floats
from disjunct._text import visible
from disjunct.table.schema import Schema

_NEEDS_NO_QUOTES = re.compile(r"(?!.* (and|in|not|is) )[\w.+\-/%]+( [\w.+\-/%]+)*")


class Range(Struct, frozen=True):
    """Values above `low`, up to and including `high`."""

    column: int
    low: float = -np.inf
    high: float = np.inf

    def holds(self, values: Floats) -> Flags:
        return np.asarray((values[self.column] > self.low) & (values[self.column] <= self.high))

    def words(self, schema: Schema) -> str:
        name, show = quoted(schema[self.column].name), schema[self.column].show
        if self.high == np.inf:
            return f"{name} > {show(self.low)}"
        low = "" if self.low == -np.inf else f"{show(self.low)} < "
        return f"{low}{name} <= {show(self.high)}"


class Levels(Struct, frozen=True):
    """These levels or, if `excluded`, all others."""

    column: int
    codes: frozenset[int]
    excluded: bool = False

    def holds(self, values: Floats) -> Flags:
        cells = values[self.column]
        return np.asarray((np.isin(cells, list(self.codes)) != self.excluded) & ~np.isnan(cells))

    def words(self, schema: Schema) -> str:
        column = schema[self.column]
        levels = [quoted(column.levels[code]) for code in sorted(self.codes)]
        if len(levels) == 1:
            return f"{quoted(column.name)} {'!=' if self.excluded else '='} {levels[0]}"
        return (
            f"{quoted(column.name)} {'not in' if self.excluded else 'in'} {{{', '.join(levels)}}}"
        )


Condition = Range | Levels
Rule = tuple[Condition, ...]  # true of a row where all of them are


def both(a: Condition | None, b: Condition) -> Condition:
    """The one condition that two on the same column amount to."""
    if isinstance(a, Range) and isinstance(b, Range):
        return Range(a.column, max(a.low, b.low), min(a.high, b.high))
    if isinstance(a, Levels) and isinstance(b, Levels):
        if a.excluded and b.excluded:
            return Levels(a.column, a.codes | b.codes, excluded=True)
        a, b = (b, a) if a.excluded else (a, b)
        return Levels(a.column, a.codes - b.codes if b.excluded else a.codes & b.codes)
    return b


@lru_cache(maxsize=4_096)
def quoted(text: str) -> str:
    """A name or level, in quotes if it could be taken for part of the rule around it."""
    if _NEEDS_NO_QUOTES.fullmatch(text):
        return text
    return visible(
        f"'{text}'" if '"' in text and "'" not in text else json.dumps(text, ensure_ascii=False)
    )
