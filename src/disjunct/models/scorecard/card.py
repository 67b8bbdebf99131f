"""A scorecard as a scorer: its factors, and the points that each row gets of them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np

from disjunct._arrays import Flags, Floats, Ints
from disjunct.metrics.calibration import Platt
from disjunct.models.rule_list.scorer import RuleScorer
from disjunct.rules.conditions import Rule, count_conditions
from disjunct.rules.factors import activations_of
from disjunct.rules.formulas import SumOfPoints
from disjunct.rules.tables import PointsTable
from disjunct.search.found import AS_GIVEN, Found

if TYPE_CHECKING:  # slow to import, and not needed to score rows
    from disjunct.additive.model import FullModel


@dataclass(frozen=True, eq=False)
class Card(SumOfPoints, RuleScorer):
    """Its points are whole once it is calibrated."""

    n_given: int = 0
    # [factor]: its mean activation, with each row weighted by how much it is in doubt.
    mean_activations: Floats | None = None
    found: Found = AS_GIVEN
    full: "FullModel | None" = None  # that it was made from, until it is finished

    @cached_property
    def rules(self) -> tuple[Rule, ...]:
        return tuple(factor.rule for factor in self.factors)

    @property
    def n_conditions(self) -> int:
        """A table has one fewer than its lines."""
        count = 0
        for factor in self.factors:
            if isinstance(factor, PointsTable):
                count += sum(line.is_listed for line in factor.lines) - 1
            else:
                count += count_conditions([factor.rule])
        return count

    @property
    def signs(self) -> Floats:
        return np.where(self.risk_points < 0, -1.0, 1.0)

    @property
    def span(self) -> Floats:
        return self.probability(np.unique(self.total_range()))

    def activations(self, values: Floats) -> Floats:
        return activations_of(self.factors, self.found.in_values(values))

    def credited_rows(self, activations: Floats) -> Flags:
        """Nearly every row gets a little of a slope, so those that get most of it stand for it."""
        return activations >= 0.5

    def from_activations(self, activations: Floats) -> Floats:
        return self.probability(self.totals(activations))

    @property
    def intercept(self) -> float:
        """The log-odds of a row on which no factor is active, in points."""
        return self.base + self.constant

    def with_intercept(self, intercept: float, is_whole: bool = False) -> Self:
        """A lender's scale fixes the odds of every total, so there it is the start that moves."""
        shift = intercept - self.intercept
        if self.risk_sign < 0:
            start = self.start + shift
            return replace(self, start=float(round(start)) if is_whole else start)
        base = self.base + shift
        return replace(self, base=float(round(base)) if is_whole else base)

    def with_policy_base(self, base: float) -> Self:
        """With what a policy calls `base`."""
        return replace(self, start=base) if self.risk_sign < 0 else replace(self, base=base)

    def calibrated(self, platt: Platt) -> Self:
        """Scale the points by the line's slope, and round them."""
        assert self.mean_activations is not None
        exact = platt.slope * self.points
        least = np.where(self.is_learned, 1.0, 0.0)  # a rule of the user's may earn nothing
        signs = np.where(self.points < 0, -1.0, 1.0)
        whole = signs * np.maximum(least, np.abs(exact).round()) + 0.0  # + 0.0 turns -0 to 0
        pairs = zip(self.factors, whole.tolist(), strict=True)
        factors = tuple(factor.with_whole_points(points) for factor, points in pairs)

        intercept = platt.slope * self.intercept + platt.intercept * self.double / np.log(2)
        lost_in_rounding = (exact - whole) @ self.mean_activations
        rounded = replace(self, factors=factors)
        return rounded.with_intercept(intercept + lost_in_rounding, is_whole=True)

    def points_toward(self, activations: Floats, classes: Ints) -> Floats:
        """[factor by strength, row]: the points that it gives toward the row's class."""
        directions = np.where(classes == 1, 1.0, -1.0)
        points = [self._toward(index, activations, directions) for index in self.by_strength()]
        return np.array(points).reshape(activations.shape)

    def named_rules(self, activations: Floats, classes: Ints) -> Ints:
        named = np.zeros(len(classes), np.int64)
        most = np.zeros(len(classes))
        directions = np.where(classes == 1, 1.0, -1.0)
        for index in self.by_strength():
            points = self._toward(index, activations, directions)
            named = np.where(points > most, index + 1, named)
            np.maximum(most, points, out=most)
        return named

    def _toward(self, factor: int, activations: Floats, directions: Floats) -> Floats:
        points = activations[factor] * self.risk_points[factor] * directions
        return np.asarray(points.round(9))  # so that SQL, which adds otherwise, sees the same ties


class PocketCard(Card):
    """Its points were chosen whole, so calibration changes only what a total stands for."""

    def calibrated(self, platt: Platt) -> Self:
        double = self.double / platt.slope
        base = self.base + platt.intercept * double / np.log(2)
        # They are printed, so they are as short as they can be without loss.
        return replace(self, double=float(f"{double:.3g}"), base=round(float(base), 2))
