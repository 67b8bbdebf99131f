"""Choose the small whole points of a pocket score.

Rounding a regression to a few points loses much. But a total may be stretched by any factor before
it becomes a probability, so only the ratios of the points matter. The search tries many stretches,
and improves each rounding by changing one or two items by a point.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from msgspec.structs import replace

from disjunct._arrays import Floats
from disjunct.metrics.regression import BASE_RIDGE, regress
from disjunct.models.scorecard.card import PocketCard
from disjunct.models.scorecard.points import (
    RIDGE,
    TOLERANCE,
    Origin,
    Targets,
    Unfitted,
    in_card_order,
    regress_on_factors,
)
from disjunct.rules.factors import activations_of

# The strongest item starts from these multiples of the most points. Above 1, it is cut down.
STRETCHES = np.linspace(0.2, 2, 37)
LEAST_SLOPE = 0.01  # in log-odds a point, so that more points never mean less risk


def fit_pocket(unfitted: Sequence[Unfitted], targets: Targets, most_points: int) -> PocketCard:
    activations = activations_of([each.factor for each in unfitted], targets.values)
    start = np.array([0.0 if each.is_fixed else each.factor.points for each in unfitted])
    fit = regress_on_factors(unfitted, activations, targets, start, np.zeros(len(start), np.bool_))
    # How fast the loss rises away from those coefficients, where the constant follows them.
    curvature = np.linalg.inv(fit.covariance[1:, 1:])
    limits = np.array([_limits(each, most_points) for each in unfitted], np.float64).reshape(-1, 2)
    points = whole_points(fit.coefficients[1:], curvature, limits[:, 0], limits[:, 1])

    line = regress(
        np.vstack([np.ones(len(targets.weights)), points @ activations]),
        labels=targets.probabilities,
        weights=targets.weights,
        ridge=np.array([BASE_RIDGE, RIDGE]),
        start=np.zeros(2),
        tolerance=TOLERANCE,
    )
    intercept, slope = line.coefficients.tolist()
    if slope < LEAST_SLOPE:
        intercept += (slope - LEAST_SLOPE) * float(np.mean(points @ activations))
        slope = LEAST_SLOPE

    kept = [index for index, each in enumerate(unfitted) if each.is_required or points[index]]
    order = in_card_order(kept, unfitted, points)
    card = PocketCard(
        factors=tuple(
            replace(unfitted[index].factor, points=float(points[index])) for index in order
        ),
        base=0.0,
        double=float(np.log(2) / slope),
        n_given=sum(each.origin != Origin.SEARCH for each in unfitted),
    )
    return card.with_intercept((intercept + targets.shift) / slope)


def whole_points(ideal: Floats, curvature: Floats, lows: Floats, highs: Floats) -> Floats:
    """The whole points within the limits that, once stretched, come nearest the `ideal` ones."""
    if not len(ideal):
        return ideal
    pull = curvature @ ideal

    def gains(candidates: Floats) -> Floats:
        """What the loss falls by at the best stretch; or minus that, if the stretch is negative."""
        agreement = candidates @ pull
        size = ((candidates @ curvature) * candidates).sum(axis=1)
        return np.asarray(agreement * np.abs(agreement) / (size + 1e-12))

    most = max(highs.max(), -lows.min())
    stretched = np.outer(STRETCHES * most, ideal / (np.abs(ideal).max() or 1.0))
    moves = _moves(len(ideal))
    finalists = []
    for points in np.unique(stretched.round().clip(lows, highs), axis=0):
        while True:
            neighbours = (points + moves).clip(lows, highs)
            by_neighbour = gains(neighbours)
            if by_neighbour.max() <= by_neighbour[0] + 1e-9:
                break
            points = neighbours[by_neighbour.argmax()]
        finalists.append(points)
    finalists.sort(key=lambda points: np.abs(points).sum())  # so that 1, 2 is taken before 2, 4
    return np.asarray(finalists[gains(np.array(finalists)).round(6).argmax()] + 0.0)


def _moves(n_items: int) -> Floats:
    """[move, item]: first none, and then each change of one or two items by a point."""
    singles = np.vstack([np.eye(n_items), -np.eye(n_items)])
    pairs = [first + second for first, second in combinations(singles, 2)]
    return np.vstack([np.zeros(n_items), singles, *pairs])


def _limits(item: Unfitted, most_points: int) -> tuple[float, float]:
    if item.is_fixed:
        return item.factor.points, item.factor.points
    sign = item.sign
    least = 0
    if item.origin == Origin.SEARCH:
        sign = 1 if item.factor.points > 0 else -1
        least = int(item.is_required)
    if not sign:
        return -most_points, most_points
    return (least, most_points) if sign > 0 else (-most_points, -least)
