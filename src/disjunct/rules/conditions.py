"""Conditions, and the rules made of them. Each is true of a row or it is not.

A gap satisfies a condition only where the condition says so.
"""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from disjunct._arrays import Flags, Floats
from disjunct._text import visible
from disjunct.table.schema import Schema

_NEEDS_NO_QUOTES = re.compile(r"(?!.* (and|or|in|not|is) )[\w.+\-/%]+( [\w.+\-/%]+)*")


class Range(Struct, frozen=True):
    """Values between `low` and `high`."""

    column: int
    low: float = -np.inf
    high: float = np.inf
    includes_low: bool = False
    includes_high: bool = True
    gaps: bool = False

    def bounds(self) -> list[tuple[str, float]]:
        """Each finite end, as what the value must be of it."""
        signs = (">=" if self.includes_low else ">", "<=" if self.includes_high else "<")
        return [
            end for end in zip(signs, (self.low, self.high), strict=True) if abs(end[1]) < np.inf
        ]

    def holds(self, values: Floats) -> Flags:
        cells = values[self.column]
        inside = cells >= self.low if self.includes_low else cells > self.low
        inside &= cells <= self.high if self.includes_high else cells < self.high
        return np.asarray(inside | np.isnan(cells) if self.gaps else inside)

    def words(self, schema: Schema) -> str:
        name, show = quoted(schema[self.column].name), schema[self.column].show
        *first, (sign, value) = self.bounds()
        low = f"{show(self.low)} {first[0][0].replace('>', '<')} " if first else ""
        return f"{low}{name} {sign} {show(value)}" + " or missing" * self.gaps


class Levels(Struct, frozen=True):
    """These levels (or numbers) or, if `excluded`, all others, unseen ones included."""

    column: int
    codes: frozenset[float]
    excluded: bool = False
    gaps: bool = False

    def holds(self, values: Floats) -> Flags:
        cells = values[self.column]
        inside = np.isin(cells, list(self.codes), invert=self.excluded)
        return np.where(np.isnan(cells), self.gaps, inside)

    def words(self, schema: Schema) -> str:
        column = schema[self.column]
        levels = [quoted(column.show(code)) for code in sorted(self.codes)]
        if len(levels) == 1:
            test = f"{'!=' if self.excluded else '='} {levels[0]}"
        else:
            test = f"{'not in' if self.excluded else 'in'} {{{', '.join(levels)}}}"
        return f"{quoted(column.name)} {test}" + " or missing" * self.gaps


class Missing(Struct, frozen=True):
    column: int
    present: bool = False

    def holds(self, values: Floats) -> Flags:
        return np.asarray(np.isnan(values[self.column]) != self.present)

    def words(self, schema: Schema) -> str:
        return f"{quoted(schema[self.column].name)} is {'not ' * self.present}missing"


class Either(Struct, frozen=True):
    options: tuple["Rule", ...]

    def holds(self, values: Floats) -> Flags:
        return np.asarray(np.any([holds(option, values) for option in self.options], axis=0))

    def words(self, schema: Schema) -> str:
        return " or ".join(
            f"({words(rule, schema)})" if len(rule) > 1 or _has_or(rule[0]) else words(rule, schema)
            for rule in self.options
        )


class Ramp(Struct, frozen=True):
    """Gives none of its points up to `start`, all from `end` on, and evenly more between them.

    It may run downward. It holds where it gives any points, and is always a rule by itself.
    """

    column: int
    start: float
    end: float
    gap: float  # the part that a gap gets

    def levels(self, values: Floats) -> Floats:
        cells = values[self.column]
        inside = cells.clip(min(self.start, self.end), max(self.start, self.end))
        return np.where(np.isnan(cells), self.gap, (inside - self.start) / (self.end - self.start))

    def reach(self) -> Range:
        if self.start < self.end:
            return Range(self.column, low=self.start, gaps=self.gap > 0)
        return Range(self.column, high=self.start, includes_high=False, gaps=self.gap > 0)

    def holds(self, values: Floats) -> Flags:
        return self.reach().holds(values)

    def words(self, schema: Schema) -> str:
        start = replace(self.reach(), gaps=False).words(schema)
        return f"{start}, ramp to {schema[self.column].show(self.end)}"


Simple = Range | Levels | Missing | Ramp
Condition = Simple | Either
Rule = tuple[Condition, ...]  # true of a row where all of them are


def holds(rule: Rule, values: Floats) -> Flags:
    met = np.ones(values.shape[1], np.bool_)
    for condition in rule:
        met &= condition.holds(values)
    return met


def levels_of(rules: Sequence[Rule], values: Floats) -> Floats:
    """[rule, row]: 1 where a rule holds and 0 where not, or a ramp's part between the two."""
    levels = np.empty((len(rules), values.shape[1]))
    for row, rule in zip(levels, rules, strict=True):
        row[:] = ramp.levels(values) if (ramp := ramp_of(rule)) else holds(rule, values)
    return levels


def ramp_of(rule: Rule) -> Ramp | None:
    return rule[0] if rule and isinstance(rule[0], Ramp) else None


def words(rule: Rule, schema: Schema) -> str:
    if len(rule) == 1:
        return rule[0].words(schema)
    return " and ".join(bracketed(condition, schema) for condition in rule) or "always"


def bracketed(condition: Condition, schema: Schema) -> str:
    return f"({condition.words(schema)})" if _has_or(condition) else condition.words(schema)


def simple_conditions(rules: Iterable[Rule]) -> Iterator[Simple]:
    for rule in rules:
        for each in rule:
            yield from simple_conditions(each.options) if isinstance(each, Either) else [each]


def count_conditions(rules: Iterable[Rule]) -> int:
    """A range with two ends counts as two."""
    return sum(len(c.bounds()) if isinstance(c, Range) else 1 for c in simple_conditions(rules))


def both(a: Range | Levels | None, b: Range | Levels) -> Range | Levels:
    """The one condition that two of a kind on the same column amount to."""
    if isinstance(a, Range) and isinstance(b, Range):
        low, excludes_low = max((a.low, not a.includes_low), (b.low, not b.includes_low))
        high, includes_high = min((a.high, a.includes_high), (b.high, b.includes_high))
        return Range(a.column, low, high, not excludes_low, includes_high, a.gaps and b.gaps)
    if isinstance(a, Levels) and isinstance(b, Levels):
        if a.excluded and b.excluded:
            return Levels(a.column, a.codes | b.codes, True, a.gaps and b.gaps)
        a, b = (b, a) if a.excluded else (a, b)
        codes = a.codes - b.codes if b.excluded else a.codes & b.codes
        return Levels(a.column, codes, False, a.gaps and b.gaps)
    return b


def merged(conditions: Iterable[Condition]) -> Rule:
    """The same rule, with one range or set of levels for each column."""
    parts: dict[object, Condition] = {}
    for each in conditions:
        if isinstance(each, Range | Levels):
            before = parts.get(key := (type(each), each.column))
            parts[key] = both(before, each) if isinstance(before, Range | Levels) else each
        else:
            parts[each] = each
    return tuple(parts.values())


def _has_or(condition: Condition) -> bool:
    return isinstance(condition, Either) or getattr(condition, "gaps", False)


@lru_cache(maxsize=4_096)
def quoted(text: str) -> str:
    """A name or level, in quotes if it could be taken for part of the rule around it."""
    if _NEEDS_NO_QUOTES.fullmatch(text):
        return text
    return visible(
        f"'{text}'" if '"' in text and "'" not in text else json.dumps(text, ensure_ascii=False)
    )
