"""The three ways in which rules make a probability.

Every model states itself as one of these, and exports are written from them alone. So a new kind of
model that adds up points, takes the first match or forms a tree needs no export of its own.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from disjunct._arrays import Floats, Ints
from disjunct.metrics.calibration import logit
from disjunct.rules.conditions import Rule
from disjunct.rules.factors import Factor
from disjunct.rules.tables import PointsTable
from disjunct.tree.structure import Tree

POINTS_TO_DOUBLE = 10  # the odds; one point is then 7%, so whole points lose next to nothing
HAIR = 1e-6  # of a point: far more than any engine's rounding, and less than anyone would write
MOST_DOUBLINGS = 999  # a float overflows at 1,024


@dataclass(frozen=True, eq=False)
class SumOfPoints:
    """The odds of the positive class are 2 ** ((base + total) / double).

    A row's total is `start` and the points of the factors. On a lender's scale more points are
    safer, so `double` is negative.
    """

    factors: tuple[Factor, ...]
    base: float
    double: float = POINTS_TO_DOUBLE
    start: float = 0.0

    @cached_property
    def points(self) -> Floats:
        """[factor]: the most that it gives or takes away."""
        return np.array([factor.points for factor in self.factors], np.float64)

    @property
    def risk_sign(self) -> int:
        """1 if more points mean more risk, and otherwise -1."""
        return 1 if self.double > 0 else -1

    @property
    def risk_points(self) -> Floats:
        return self.risk_sign * self.points

    @property
    def constant(self) -> float:
        """The total of a row on which no factor is active."""
        offsets = [each.offset for each in self.factors if isinstance(each, PointsTable)]
        return self.start + sum(offsets)

    @property
    def has_slopes(self) -> bool:
        """Whether a total can have a part of a point."""
        return any(factor.has_slopes for factor in self.factors)

    def totals(self, activations: Floats) -> Floats:
        # einsum adds in one order whatever the batch, so equal rows tie exactly.
        totals = self.constant + np.einsum("k,kr->r", self.points, activations)
        # So do equal whole totals, though a share times its points may miss one by a last bit.
        whole = totals.round()
        return np.asarray(np.where(np.abs(totals - whole) < 1e-11, whole, totals))

    def total_range(self) -> tuple[float, float]:
        """Bounds on any row's total."""
        lowest = self.points[self.points < 0].sum()
        highest = self.points[self.points > 0].sum()
        return self.constant + lowest, self.constant + highest

    def log_odds(self, totals: Floats) -> Floats:
        return np.asarray((self.base + totals) * np.log(2) / self.double)

    def probability(self, totals: Floats) -> Floats:
        doublings = ((self.base + totals) / self.double).clip(-MOST_DOUBLINGS, MOST_DOUBLINGS)
        return np.asarray(1 / (1 + 2**-doublings))

    def total_at(self, probability: float) -> float:
        return float(self.double / np.log(2) * logit(np.array(probability)) - self.base)

    def first_flagged_total(self, threshold: float) -> float:
        """The safest total above a threshold: a whole one, unless slopes give parts of a point."""
        steps_per_point = 100 if self.has_slopes else 1
        steps = round(self.total_at(threshold) * steps_per_point)
        if self.probability(np.array(steps / steps_per_point)) <= threshold:
            steps += self.risk_sign
        return steps / steps_per_point

    def round_threshold(self, threshold: float, limits: Sequence[float] = (0.0, 1.0)) -> float:
        """The nearest from which a whole total is flagged or, to stay within the limits, a tenth.

        Without slopes, all totals are whole anyway.
        """
        if not self.has_slopes:
            return threshold
        for decimals in (0, 1):
            total = round(self.total_at(threshold), decimals)
            just_safer = float(self.probability(np.array(total - self.risk_sign * HAIR)))
            if min(limits) <= just_safer <= max(limits):
                return just_safer
        return threshold

    def by_strength(self) -> Ints:
        """The factors' indices, most points first. Of two equal reasons, the earlier is named."""
        return np.argsort(-np.abs(self.points), kind="stable")


@dataclass(frozen=True, eq=False)
class FirstMatch:
    """A row's probability is the rate of the first rule that holds of it."""

    rules: tuple[Rule, ...]
    rates: Floats  # first for the rows of no rule, then for each rule
    flags_any: bool  # whether every match is flagged, whatever the threshold


@dataclass(frozen=True, eq=False)
class LeafScores:
    """A row's score is the mean of its leaves' scores, weighted by its share in each."""

    tree: Tree
    node_scores: Floats  # [node, class]
    rule_numbers: Ints  # [node]: 0 for a node that is no rule
    gates: Floats | None  # [node]: how far a soft test blends its branches
    knots: Floats | None  # [score or probability, knot]: the calibration
    consults_training_rows: bool  # whether nearest neighbours overrule some leaves


Formula = SumOfPoints | FirstMatch | LeafScores
