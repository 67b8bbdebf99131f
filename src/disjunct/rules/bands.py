"""A factor as conditions and straight lines, which is all that an export needs of it."""

from typing import NamedTuple

from disjunct.rules.conditions import Rule


class Slope(NamedTuple):
    """A straight line along a column, from `base` at `start` to `points` more at `end`."""

    column: int
    start: float
    end: float
    points: float
    base: float = 0.0


class Band(NamedTuple):
    """A row gets the points of the first band whose rule holds. The last band's rule is empty."""

    rule: Rule
    points: float | Slope
