"""Conditions, and the rules made of them. Each is true of a row or it is not.

A missing value satisfies a condition only where the condition says so. `values` is always
[column, row], and a condition names its column by index.
"""

import math
from collections.abc import Iterable, Iterator

import numpy as np
from msgspec import Struct

from disjunct._arrays import Flags, Floats, Ints


class Range(Struct, frozen=True):
    """Values between `low` and `high`."""

    column: int
    low: float = -np.inf
    high: float = np.inf
    includes_low: bool = False
    includes_high: bool = True
    or_missing: bool = False

    def bounds(self) -> list[tuple[str, float]]:
        """A comparison for each finite end, such as (">=", 3)."""
        bounds = []
        if math.isfinite(self.low):
            bounds.append((">=" if self.includes_low else ">", self.low))
        if math.isfinite(self.high):
            bounds.append(("<=" if self.includes_high else "<", self.high))
        return bounds

    def holds(self, values: Floats) -> Flags:
        return self.has_cells(values[self.column])

    def has(self, value: float) -> bool:
        return bool(self.has_cells(np.array([value]))[0])

    def has_cells(self, cells: Floats) -> Flags:
        inside = cells >= self.low if self.includes_low else cells > self.low
        inside &= cells <= self.high if self.includes_high else cells < self.high
        if self.or_missing:
            inside |= np.isnan(cells)
        return np.asarray(inside)


class Levels(Struct, frozen=True):
    """These levels (or numbers) or, if `excluded`, all others, unseen ones included."""

    column: int
    codes: frozenset[float]
    excluded: bool = False
    or_missing: bool = False

    def holds(self, values: Floats) -> Flags:
        return self.has_cells(values[self.column])

    def has_cells(self, cells: Floats) -> Flags:
        inside = np.isin(cells, list(self.codes), invert=self.excluded)
        if self.or_missing:
            return np.asarray(inside | np.isnan(cells))
        return np.asarray(inside & ~np.isnan(cells))


class Missing(Struct, frozen=True):
    """The value is missing or, if `present`, is not."""

    column: int
    present: bool = False

    def holds(self, values: Floats) -> Flags:
        return np.asarray(np.isnan(values[self.column]) != self.present)


class Either(Struct, frozen=True):
    """At least one of several rules holds."""

    options: tuple["Rule", ...]

    def holds(self, values: Floats) -> Flags:
        return np.asarray(np.any([holds(option, values) for option in self.options], axis=0))


OnOneColumn = Range | Levels | Missing
Condition = OnOneColumn | Either
Rule = tuple[Condition, ...]  # true of a row where all of them are


def holds(rule: Rule, values: Floats) -> Flags:
    """[row]: whether the rule is true of it."""
    if not rule:
        return np.ones(values.shape[1], np.bool_)
    satisfied = rule[0].holds(values)
    for condition in rule[1:]:
        satisfied &= condition.holds(values)
    return satisfied


def coverage(rules: Iterable[Rule], values: Floats) -> Flags:
    """[rule, row]: whether the rule is true of the row."""
    covered = [holds(rule, values) for rule in rules]
    return np.array(covered, np.bool_).reshape(len(covered), values.shape[1])


def rows_with(column: int, cells: Floats | list[float]) -> Floats:
    """[column, row]: a row for each cell, to try on something that reads only that column."""
    return np.tile(np.array(cells, np.float64), (column + 1, 1))


def first_rules(covered: Flags | Floats) -> Ints:
    """[row]: the number of the first rule that covers it, counting from 1, or else 0."""
    first = np.zeros(covered.shape[1], np.int64)
    for number in range(len(covered), 0, -1):
        first[covered[number - 1] > 0] = number
    return first


def column_conditions(rules: Iterable[Rule]) -> Iterator[OnOneColumn]:
    """Every condition of these rules, with each `Either` opened up."""
    for rule in rules:
        for condition in rule:
            if isinstance(condition, Either):
                yield from column_conditions(condition.options)
            else:
                yield condition


def columns_of(rules: Iterable[Rule]) -> set[int]:
    return {condition.column for condition in column_conditions(rules)}


def count_conditions(rules: Iterable[Rule]) -> int:
    """A range with two ends counts as two."""
    return sum(
        len(condition.bounds()) if isinstance(condition, Range) else 1
        for condition in column_conditions(rules)
    )


def intersection(first: Range | Levels | None, second: Range | Levels) -> Range | Levels:
    """The one condition that two of the same type on the same column amount to."""
    if isinstance(first, Range) and isinstance(second, Range):
        return _range_intersection(first, second)
    if isinstance(first, Levels) and isinstance(second, Levels):
        return _level_intersection(first, second)
    return second


def merged(conditions: Iterable[Condition]) -> Rule:
    """The same rule without repeats, and with one range or set of levels for each column."""
    parts: dict[object, Condition] = {}
    for condition in conditions:
        if not isinstance(condition, Range | Levels):
            parts[condition] = condition
            continue
        key = (type(condition), condition.column)
        earlier = parts.get(key)
        if isinstance(earlier, Range | Levels):
            parts[key] = intersection(earlier, condition)
        else:
            parts[key] = condition
    return tuple(parts.values())


def _range_intersection(first: Range, second: Range) -> Range:
    # Of two equal ends, the one that leaves the end out is the tighter.
    tighter_low = max(first, second, key=lambda each: (each.low, not each.includes_low))
    tighter_high = min(first, second, key=lambda each: (each.high, each.includes_high))
    return Range(
        first.column,
        low=tighter_low.low,
        high=tighter_high.high,
        includes_low=tighter_low.includes_low,
        includes_high=tighter_high.includes_high,
        or_missing=first.or_missing and second.or_missing,
    )


def _level_intersection(first: Levels, second: Levels) -> Levels:
    if first.excluded and second.excluded:
        codes = first.codes | second.codes
    elif first.excluded:
        codes = second.codes - first.codes
    elif second.excluded:
        codes = first.codes - second.codes
    else:
        codes = first.codes & second.codes
    return Levels(
        first.column,
        codes,
        excluded=first.excluded and second.excluded,
        or_missing=first.or_missing and second.or_missing,
    )
