"""A scorecard as a scorer: its factors, and the points that each row gets of them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from disjunct._arrays import Floats, Ints
from disjunct.metrics.calibration import Platt
from disjunct.models.rule_list.scorer import RuleScorer
from disjunct.rules.conditions import Rule, count_conditions
from disjunct.rules.factors import activations_of
from disjunct.rules.formulas import POINTS_PER_LOG_ODDS, SumOfPoints
from disjunct.rules.tables import PointsTable


@dataclass(frozen=True, eq=False)
class Card(SumOfPoints, RuleScorer):
    """Its points are whole once it is calibrated."""

    n_given: int = 0
    # [factor]: its mean activation, with each row weighted by how much it is in doubt.
    mean_activations: Floats | None = None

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
        return np.where(self.points < 0, -1.0, 1.0)

    @property
    def span(self) -> Floats:
        return self.probability(np.unique(self.total_range()))

    def activations(self, values: Floats) -> Floats:
        return activations_of(self.factors, values)

    def from_activations(self, activations: Floats) -> Floats:
        # einsum adds in one order whatever the batch, so equal rows tie exactly.
        totals = np.einsum("k,kr->r", self.points, activations)
        # So do equal whole totals, though a share times its points may miss one by a last bit.
        whole = totals.round()
        return self.probability(np.where(np.abs(totals - whole) < 1e-11, whole, totals))

    def calibrated(self, platt: Platt) -> Self:
        """Scale the points by the line's slope, and round them."""
        assert self.mean_activations is not None
        exact = platt.slope * self.points
        least = np.where(self.is_learned, 1.0, 0.0)  # a rule of the user's may earn nothing
        whole = self.signs * np.maximum(least, np.abs(exact).round()) + 0.0  # + 0.0 turns -0 to 0
        pairs = zip(self.factors, whole.tolist(), strict=True)
        factors = tuple(factor.with_whole_points(points) for factor, points in pairs)

        base = platt.slope * self.base + platt.intercept * POINTS_PER_LOG_ODDS
        lost_in_rounding = (exact - whole) @ self.mean_activations
        return replace(self, factors=factors, base=float(round(base + lost_in_rounding)))

    def points_toward(self, activations: Floats, classes: Ints) -> Floats:
        """[factor by strength, row]: the points that it gives toward the row's class."""
        order = self.by_strength()
        directions = np.where(classes == 1, 1.0, -1.0)
        points = activations[order] * self.points[order, None] * directions
        return np.asarray(points.round(9))  # so that SQL, which adds otherwise, sees the same ties

    def named_rules(self, activations: Floats, classes: Ints) -> Ints:
        named = np.zeros(len(classes), np.int64)
        most = np.zeros(len(classes))
        by_factor = self.points_toward(activations, classes)
        for index, points in zip(self.by_strength(), by_factor, strict=True):
            named[points > most] = index + 1
            np.maximum(most, points, out=most)
        return named
