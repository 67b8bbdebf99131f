"""The three ways in which rules make a probability.

Every model states itself as one of these, and exports are written from them alone. So a new kind of
model that adds up points, takes the first match or forms a tree needs no export of its own.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from disjunct._arrays import Floats, Ints
from disjunct.metrics.calibration import logit
from disjunct.rules.conditions import Rule
from disjunct.rules.factors import Factor
from disjunct.tree.structure import Tree

POINTS_TO_DOUBLE = 10  # the odds; one point is then 7%, so whole points lose next to nothing
POINTS_PER_LOG_ODDS = POINTS_TO_DOUBLE / np.log(2)
MOST_DOUBLINGS = 999  # a float overflows at 1,024


@dataclass(frozen=True, eq=False)
class SumOfPoints:
    """The odds are 2 ** ((base + the total of the factors' points) / 10)."""

    factors: tuple[Factor, ...]
    base: float

    @cached_property
    def points(self) -> Floats:
        """[factor]: the most that it gives or takes away."""
        return np.array([factor.points for factor in self.factors], np.float64)

    def total_range(self) -> tuple[float, float]:
        """Bounds on any row's total."""
        return self.points[self.points < 0].sum(), self.points[self.points > 0].sum()

    def probability(self, totals: Floats) -> Floats:
        doublings = ((self.base + totals) / POINTS_TO_DOUBLE).clip(-MOST_DOUBLINGS, MOST_DOUBLINGS)
        return np.asarray(1 / (1 + 2**-doublings))

    def total_at(self, probability: float) -> float:
        return float(POINTS_PER_LOG_ODDS * logit(np.array(probability)) - self.base)

    def least_flagged_total(self, threshold: float) -> float:
        """The lowest total above a threshold: a whole one, unless slopes give parts of a point."""
        has_slopes = any(factor.has_slopes for factor in self.factors)
        steps_per_point = 100 if has_slopes else 1
        steps = round(self.total_at(threshold) * steps_per_point)
        if self.probability(np.array(steps / steps_per_point)) <= threshold:
            steps += 1
        return steps / steps_per_point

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
