"""Whether probabilities mean what they say, and the line that mends them."""

from typing import NamedTuple

import numpy as np

from disjunct._arrays import Flags, Floats, sums_by
from disjunct.metrics.ranking import Curve

KNOTS = 24


def brier_score(positive: Flags, probabilities: Floats, weights: Floats | None = None) -> float:
    return float(np.average((probabilities - positive) ** 2, weights=weights))


def _bins(
    positive: Flags, probabilities: Floats, weights: Floats | None
) -> tuple[Floats, Floats, Floats]:
    """(Predicted, observed, share of rows) in up to ten bins of about equal weight."""
    if weights is None:
        weights = np.ones(len(positive))
    order = np.argsort(probabilities)
    tenths = weights.sum() * np.arange(1, 10) / 10
    edges = probabilities[order[np.searchsorted(np.cumsum(weights[order]), tenths, side="right")]]
    bins = np.searchsorted(edges, probabilities)
    totals = sums_by(bins, weights)
    used = totals > 0
    predicted = sums_by(bins, probabilities * weights)[used] / totals[used]
    observed = sums_by(bins, positive * weights)[used] / totals[used]
    return predicted, observed, totals[used] / weights.sum()


def calibration_curve(
    positive: Flags, probabilities: Floats, weights: Floats | None = None
) -> Curve:
    """(Mean probability, share of positives) by decile of probability."""
    predicted, observed, _ = _bins(positive, probabilities, weights)
    return predicted, observed


def calibration_error(
    positive: Flags, probabilities: Floats, weights: Floats | None = None
) -> float:
    """The mean gap between the calibration curve and the diagonal."""
    predicted, observed, shares = _bins(positive, probabilities, weights)
    return float((shares * np.abs(predicted - observed)).sum())


class Platt(NamedTuple):
    """A straight line from the log-odds of a score to the log-odds of the positive class."""

    intercept: float
    slope: float
    span: tuple[float, float]  # the log-odds of the lowest and highest scores

    def knots(self) -> Floats:
        """[score, probability]. Straight lines between knots can be written in any SQL."""
        log_odds = np.linspace(self.span[0] - 0.1, self.span[1] + 0.1, KNOTS)
        return np.array([sigmoid(log_odds), sigmoid(self.intercept + self.slope * log_odds)])


def logit(shares: Floats) -> Floats:
    shares = np.clip(shares, 1e-9, 1 - 1e-9)
    return np.log(shares / (1 - shares))


def sigmoid(log_odds: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-np.clip(log_odds, -30, 30))))
