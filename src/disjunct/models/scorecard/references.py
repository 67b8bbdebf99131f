"""The rows that a card's reasons compare with: the average, or those just short of the cut."""

import numpy as np
from msgspec import Struct

from disjunct._arrays import Floats
from disjunct.metrics.calibration import logit
from disjunct.metrics.cuts import Cuts
from disjunct.models.scorecard.card import Card
from disjunct.rules.conditions import columns_of, coverage
from disjunct.rules.factors import Factor
from disjunct.rules.tables import PointsTable
from disjunct.rules.trust import Z_95
from disjunct.table.table import Table, sampled

SUMMARISED_ROWS = 50_000  # gives a factor's mean to a tenth of a point
# A budget can move the cut later, so the rows below these shares are summed up as well.
OTHER_CUTS = (0.005, 0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.8)
# The rows just short of a cut are this share of all, or half as many as it flags if that is fewer.
NEAR_SHARE = 0.05
LEAST_NEAR_ROWS = 30  # so that no row's own points can be told from the mean
NEARLY_ALL = 0.9  # if so many rows get a factor's worst points, getting them is no reason
DECIMALS = 3


class References(Struct):
    """Each list of points has a mean for every factor. Models are saved with it."""

    average: list[float]
    thresholds: list[float]
    near_cut: list[list[float]]  # for each threshold

    @classmethod
    def of(cls, card: Card, threshold: float, real: Table) -> "References":
        real = real.take(np.arange(real.n_rows)[sampled(real.n_rows, SUMMARISED_ROWS)])
        activations = card.activations(real.values)
        weights = real.row_weights()
        probabilities = card.from_activations(activations)
        worst = np.where(card.risk_points > 0, 1.0, 0.0)
        is_usual = np.average(activations == worst[:, None], axis=1, weights=weights) >= NEARLY_ALL

        pairs = zip(card.factors, activations * card.risk_points[:, None], strict=True)
        floors = np.array([_points_of_safe_values(*each, real) for each in pairs])

        def mean_points(row_weights: Floats) -> list[float]:
            means = np.where(is_usual, worst, activations @ row_weights / row_weights.sum())
            risks = np.maximum(means * card.risk_points, floors)
            points: list[float] = (card.risk_sign * risks).round(DECIMALS).tolist()
            return points

        cuts = Cuts.of(probabilities, weights)
        others = [cuts.threshold_for(share) for share in OTHER_CUTS]
        thresholds = list(dict.fromkeys([threshold, *others]))
        near_cut = [mean_points(_just_short(each, probabilities, weights)) for each in thresholds]
        return cls(mean_points(weights), thresholds, near_cut)

    def at_cut(self, threshold: float) -> list[float]:
        distances = np.abs(logit(np.array(self.thresholds)) - logit(np.array(threshold)))
        return self.near_cut[int(distances.argmin())]

    def fits(self, n_factors: int) -> bool:
        is_paired = len(self.thresholds) == len(self.near_cut) > 0
        return is_paired and all(len(each) == n_factors for each in (self.average, *self.near_cut))


def _points_of_safe_values(factor: Factor, risk_points: Floats, real: Table) -> float:
    """The most on any line whose rows are clearly safer than the rest.

    Beside other rules, a good fact can cost points. Losses are counted from there at the least, so
    that it is never a reason.
    """
    if isinstance(factor, PointsTable):
        lines = coverage(map(factor.printed_rule, factor.printed_lines), real.values)
    elif len(columns_of([factor.rule])) == 1:
        holds = risk_points != 0
        lines = np.array([holds, ~holds])
    else:
        return -np.inf
    weights = real.row_weights()
    base_rate = np.average(real.labels, weights=weights)
    residuals = weights * (real.labels - base_rate)
    variances = lines @ weights**2 * base_rate * (1 - base_rate) * (1 - lines.mean(axis=1))
    is_safe = lines @ residuals < -Z_95 * np.sqrt(variances)
    points = [np.average(risk_points[own], weights=weights[own]) for own in lines[is_safe]]
    return float(max(points, default=-np.inf))


def _just_short(threshold: float, probabilities: Floats, weights: Floats) -> Floats:
    """[row]: its weight if it is among the riskiest rows that are not flagged, and otherwise 0."""
    is_flagged = probabilities > threshold
    if (~is_flagged).sum() < LEAST_NEAR_ROWS:
        safest = np.sort(probabilities)[:LEAST_NEAR_ROWS]
        return np.asarray(weights * (probabilities <= safest[-1]))
    wanted = min(NEAR_SHARE * weights.sum(), weights[is_flagged].sum() / 2)
    order = np.flatnonzero(~is_flagged)[np.argsort(-probabilities[~is_flagged])]
    count = max(LEAST_NEAR_ROWS, int(np.searchsorted(np.cumsum(weights[order]), wanted)))
    lowest = probabilities[order[:count][-1]]
    return np.asarray(weights * (~is_flagged & (probabilities >= lowest)))
