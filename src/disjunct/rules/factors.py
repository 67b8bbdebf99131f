"""Factors: the lines of a scorecard. A condition is true or false, and a factor gives points.

A row gets a factor's `points` times its activation, which lies between 0 and 1. An export needs
only a factor's `bands`, which say the same with conditions and straight lines.
"""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from disjunct._arrays import Floats
from disjunct.errors import DisjunctError
from disjunct.rules.bands import Band, Slope
from disjunct.rules.conditions import Missing, Range, Rule, holds
from disjunct.rules.tables import PointsTable
from disjunct.rules.words import Words
from disjunct.table.schema import number_text


class Flat(Struct, frozen=True):
    """Gives all of its points where its rule holds, and none elsewhere."""

    rule: Rule
    points: float = 0.0

    @property
    def is_graded(self) -> bool:
        """Whether a row can get just a part of the points."""
        return False

    @property
    def has_slopes(self) -> bool:
        """Whether a row can get a part of a point."""
        return False

    def activations(self, values: Floats) -> Floats:
        return holds(self.rule, values).astype(np.float64)

    def bands(self) -> list[Band]:
        return [Band(self.rule, self.points), Band((), 0.0)]

    def text(self, words: Words) -> str:
        return words.rule(self.rule)

    def comment(self) -> str:
        """What a rules file needs beside `rule` to give this factor again."""
        return ""

    def with_whole_points(self, points: float) -> "Flat":
        return replace(self, points=points)


class Ramp(Struct, frozen=True):
    """Gives none of its points up to `start`, all from `end` on, and evenly more between them.

    It runs downward if `end` is below `start`. A row that is not `within` its rule gets nothing.
    """

    column: int
    start: float
    end: float
    missing_activation: float
    points: float = 0.0
    within: Rule = ()

    @property
    def is_graded(self) -> bool:
        return True

    @property
    def has_slopes(self) -> bool:
        return True

    @property
    def rule(self) -> Rule:
        """True where it gives any points."""
        return (*self.within, replace(self._past_start(), or_missing=self.missing_activation > 0))

    def activations(self, values: Floats) -> Floats:
        cells = values[self.column]
        inside = cells.clip(min(self.start, self.end), max(self.start, self.end))
        along = (inside - self.start) / (self.end - self.start)
        shares = np.where(np.isnan(cells), self.missing_activation, along)
        return shares * holds(self.within, values) if self.within else shares

    def bands(self) -> list[Band]:
        if self.start < self.end:
            before = Range(self.column, high=self.start)
            beyond = Range(self.column, low=self.end, includes_low=True)
        else:
            before = Range(self.column, low=self.start, includes_low=True)
            beyond = Range(self.column, high=self.end)
        slope = Slope(self.column, self.start, self.end, self.points)
        gap_points = round(self.missing_activation * self.points, 12)
        bands = [
            Band((*self.within, Missing(self.column)), gap_points),
            Band((*self.within, before), 0.0),
            Band((*self.within, beyond), self.points),
            Band(self.within, slope),
        ]
        return [*bands, Band((), 0.0)] if self.within else bands

    def text(self, words: Words) -> str:
        end = words.schema[self.column].show(self.end)
        text = f"{words.rule((*self.within, self._past_start()))}, ramp to {end}"
        if missing_points := round(self.missing_activation * self.points):
            text += f"; missing gets {missing_points:+}"
        return text

    def comment(self) -> str:
        return f"ramp to {number_text(self.end)}"

    def with_whole_points(self, points: float) -> "Ramp":
        """The points of a missing value are made whole as well."""
        if not points:
            return replace(self, points=points)
        missing_points = round(self.missing_activation * abs(points))
        return replace(self, points=points, missing_activation=missing_points / abs(points))

    def _past_start(self) -> Range:
        if self.start < self.end:
            return Range(self.column, low=self.start)
        return Range(self.column, high=self.start, includes_high=False)


Factor = Flat | Ramp | PointsTable


def ramp_of(rule: Rule, end: float) -> Ramp:
    """One that takes in missing values has NaN as their activation, for the fit to fill in."""
    *within, condition = rule
    if isinstance(condition, Range):
        bounds = condition.bounds()
        if len(bounds) == 1 and condition.low < end < condition.high:
            _, start = bounds[0]
            missing = np.nan if condition.or_missing else 0.0
            return Ramp(condition.column, start, end, missing, within=tuple(within))
    raise DisjunctError(
        "a ramp ends in one comparison, with its end beyond it, as in: age > 30 -- ramp to 60"
    )


def activations_of(factors: Sequence[Factor], values: Floats) -> Floats:
    """[factor, row]: the share of the factor's points that the row gets."""
    activations = np.empty((len(factors), values.shape[1]))
    for index, factor in enumerate(factors):
        activations[index] = factor.activations(values)
    return activations
