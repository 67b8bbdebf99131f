"""Fit the points of a scorecard's factors, by ridge logistic regression."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from disjunct._arrays import Flags, Floats
from disjunct.additive.model import FullModel
from disjunct.card.drafts import TERM_RIDGE
from disjunct.card.factors import TOKEN_LOG_ODDS
from disjunct.metrics.regression import BASE_RIDGE, Regression, regress
from disjunct.models.scorecard.card import Card
from disjunct.policy.records import Scale
from disjunct.rules.factors import Factor, activations_of
from disjunct.rules.formulas import POINTS_TO_DOUBLE
from disjunct.table.table import Table

TOLERANCE = 1e-3  # of the deviance; far below what rounding to whole points costs
# On the labels, each factor's log-odds are drawn toward 0. Few rows get all of a ramp's.
RIDGE = 2.0
GRADED_RIDGE = 0.5
LEAST_POINTS = 0.5  # a learned factor with fewer would round to none


class Origin(IntEnum):
    """Where a factor is from. A card lists them in this order."""

    RULES_FILE = 0
    POLICY = 1
    SEARCH = 2


class Unfitted(NamedTuple):
    """A factor of the search has its points in log-odds, and a fixed one on the card's scale."""

    factor: Factor
    origin: Origin
    sign: int = 0  # that the policy demands of its risk, if any
    is_fixed: bool = False
    is_required: bool = True  # whether it stays on the card even if it earns nothing


class Targets(NamedTuple):
    """What the points are fitted to: the full model's probabilities or, without one, the labels."""

    values: Floats  # [column, row]
    probabilities: Floats
    weights: Floats
    shift: float  # from these rows' log-odds to those of the table that they are from
    are_shrunk: bool

    @classmethod
    def of_labels(cls, table: Table) -> "Targets":
        return cls(table.values, 1.0 * table.labels, table.row_weights(), 0.0, are_shrunk=False)

    @classmethod
    def of_model(cls, model: FullModel) -> "Targets":
        sample = model.sample
        return cls(
            sample.values, model.probabilities, sample.weights, sample.shift, are_shrunk=True
        )

    def ridge_for(self, factor: Factor) -> float:
        if self.are_shrunk:
            return TERM_RIDGE
        return GRADED_RIDGE if factor.is_graded else RIDGE


def fit_points(unfitted: Sequence[Unfitted], targets: Targets, scale: Scale | None = None) -> Card:
    """The points are on the scale, but not yet whole."""
    double = -scale.double if scale else POINTS_TO_DOUBLE
    points_per_log_odds = double / np.log(2)
    is_fixed = np.array([each.is_fixed for each in unfitted], np.bool_)
    log_odds = np.array([each.factor.points for each in unfitted], np.float64)
    log_odds[is_fixed] /= points_per_log_odds

    activations = activations_of([each.factor for each in unfitted], targets.values)
    signs = np.array([each.sign for each in unfitted])
    is_held = is_fixed.copy()
    while True:
        fit = regress_on_factors(unfitted, activations, targets, log_odds, is_held)
        log_odds[~is_held] = fit.coefficients[1:]
        if not (signs * log_odds < 0).any():
            break
        # A weak factor can turn round beside the fixed points, which the search took to be free.
        turned = (signs * log_odds).argmin()
        log_odds[turned] = signs[turned] * TOKEN_LOG_ODDS
        is_held[turned] = True

    is_required = np.array([each.is_required for each in unfitted], np.bool_)
    is_negligible = ~is_required & (np.abs(log_odds * points_per_log_odds) < LEAST_POINTS)
    if is_negligible.any():
        others = [unfitted[index] for index in np.flatnonzero(~is_negligible).tolist()]
        return fit_points(others, targets, scale)

    order = in_card_order(list(range(len(unfitted))), unfitted, log_odds)
    factors = []
    for index in order:
        factor = unfitted[index].factor
        if not is_fixed[index]:
            factor = replace(factor, points=float(points_per_log_odds * log_odds[index]))
        factors.append(factor)
    card = Card(
        factors=tuple(factors),
        base=-scale.even_odds if scale else 0.0,
        double=double,
        n_given=sum(each.origin != Origin.SEARCH for each in unfitted),
        mean_activations=(activations @ fit.hessians / fit.hessians.sum())[order],
    )
    return card.with_intercept(float(points_per_log_odds * (fit.coefficients[0] + targets.shift)))


def regress_on_factors(
    unfitted: Sequence[Unfitted],
    activations: Floats,
    targets: Targets,
    log_odds: Floats,
    is_held: Flags,
) -> Regression:
    """From these `log_odds`. Those that are held stay as they are, and get no coefficient."""
    free = np.flatnonzero(~is_held).tolist()
    base_rate = np.average(targets.probabilities, weights=targets.weights)
    start_base = np.log(base_rate / (1 - base_rate)) - log_odds @ activations.mean(axis=1)
    return regress(
        np.vstack([np.ones(len(targets.weights)), *(activations[index] for index in free)]),
        labels=targets.probabilities,
        weights=targets.weights,
        ridge=np.array(
            [BASE_RIDGE, *(targets.ridge_for(unfitted[index].factor) for index in free)]
        ),
        start=np.append(start_base, log_odds[free]),
        tolerance=TOLERANCE,
        offset=log_odds[is_held] @ activations[is_held],
    )


def in_card_order(indices: list[int], unfitted: Sequence[Unfitted], risks: Floats) -> list[int]:
    """A rules file keeps its order. Of the others, the riskiest come first, then the safest."""

    def place(index: int) -> tuple[Origin, bool, float]:
        origin = unfitted[index].origin
        if origin == Origin.RULES_FILE:
            return origin, False, index
        return origin, risks[index] < 0, -abs(risks[index])

    return sorted(indices, key=place)
