"""Fit the points of a scorecard's factors, by ridge logistic regression on all rows."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from disjunct._arrays import Flags, Floats
from disjunct.models.scorecard.card import Card
from disjunct.policy.records import Scale
from disjunct.rules.factors import Factor, activations_of
from disjunct.rules.formulas import POINTS_TO_DOUBLE
from disjunct.search.regression import BASE_RIDGE, Regression, regress
from disjunct.table.table import Table

TOLERANCE = 1e-3  # of the deviance; far below what rounding to whole points costs
TOKEN_LOG_ODDS = 1e-6  # next to nothing, but it keeps a factor's sign
# From so many rows on, the search sees only a small part of them. A factor that it took by chance
# then keeps next to no points, and one that moves the odds by less than a tenth is left out.
MANY_ROWS = 100_000
LEAST_LOG_ODDS = 0.1


class Origin(IntEnum):
    """Where a factor is from. A card lists them in this order."""

    RULES_FILE = 0
    POLICY = 1
    SEARCH = 2


class Unfitted(NamedTuple):
    """A factor of the search has its points in log-odds, and a fixed one on the card's scale."""

    factor: Factor
    origin: Origin
    ridge: float  # that keeps its points as shrunk as the search left them
    sign: int = 0  # that the policy demands of its risk, if any
    is_fixed: bool = False
    is_required: bool = True  # whether it stays on the card even if it earns nothing


def fit_points(unfitted: Sequence[Unfitted], table: Table, scale: Scale | None = None) -> Card:
    """The points are on the scale, but not yet whole."""
    double = -scale.double if scale else POINTS_TO_DOUBLE
    points_per_log_odds = double / np.log(2)
    is_fixed = np.array([each.is_fixed for each in unfitted], np.bool_)
    log_odds = np.array([each.factor.points for each in unfitted], np.float64)
    log_odds[is_fixed] /= points_per_log_odds

    activations = activations_of([each.factor for each in unfitted], table.values)
    signs = np.array([each.sign for each in unfitted])
    is_held = is_fixed.copy()
    while True:
        fit = regress_on_factors(unfitted, activations, table, log_odds, is_held)
        log_odds[~is_held] = fit.coefficients[1:]
        if not (signs * log_odds < 0).any():
            break
        # The search saw only a sample, so a weak factor can turn round on all of the rows.
        turned = (signs * log_odds).argmin()
        log_odds[turned] = signs[turned] * TOKEN_LOG_ODDS
        is_held[turned] = True

    is_required = np.array([each.is_required for each in unfitted], np.bool_)
    is_negligible = ~is_required & (np.abs(log_odds) < LEAST_LOG_ODDS)
    if table.n_rows >= MANY_ROWS and is_negligible.any():
        others = [unfitted[index] for index in np.flatnonzero(~is_negligible).tolist()]
        return fit_points(others, table, scale)

    kept = np.flatnonzero(is_required | ~is_held).tolist()
    order = in_card_order(kept, unfitted, log_odds)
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
    return card.with_intercept(float(points_per_log_odds * fit.coefficients[0]))


def regress_on_factors(
    unfitted: Sequence[Unfitted],
    activations: Floats,
    table: Table,
    log_odds: Floats,
    is_held: Flags,
) -> Regression:
    """From these `log_odds`. Those that are held stay as they are, and get no coefficient."""
    free = np.flatnonzero(~is_held).tolist()
    weights = table.row_weights()
    base_rate = np.average(table.labels, weights=weights)
    start_base = np.log(base_rate / (1 - base_rate)) - log_odds @ activations.mean(axis=1)
    return regress(
        np.vstack([np.ones(table.n_rows), *(activations[index] for index in free)]),
        labels=1.0 * table.labels,
        weights=weights,
        ridge=np.array([BASE_RIDGE, *(unfitted[index].ridge for index in free)]),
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
