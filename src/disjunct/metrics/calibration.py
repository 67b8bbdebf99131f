"""Whether probabilities mean what they say, and the regression that mends them."""

from typing import NamedTuple

import numpy as np

from disjunct._arrays import Flags, Floats, sums_by
from disjunct.metrics.ranking import Curve

KNOTS = 24
# The flattest map allowed: it must never reverse or erase the ranking.
LEAST_SLOPE = 0.02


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


class PlattPrior(NamedTuple):
    """With few rows, the line stays near this one, which takes one score to the base rate."""

    neutral_score: float
    base_rate: float
    slope: float
    keeps_slope: bool = False  # whether only the intercept may move


def fit_platt(
    positive: Flags, scores: Floats, weights: Floats, span: Floats, expected: PlattPrior
) -> Platt:
    distinct, group = np.unique(scores, return_inverse=True)
    hits = sums_by(group, positive * weights)
    trials = sums_by(group, weights)
    centre = logit(np.array(expected.neutral_score))
    features = np.column_stack([np.ones(len(distinct)), logit(distinct) - centre])
    prior = np.array([logit(np.array(expected.base_rate)), expected.slope])
    line, _ = fit_logistic(features, hits, trials, prior, np.array([0.5, 2.0]))
    if expected.keeps_slope or line[1] < LEAST_SLOPE:
        prior[1] = expected.slope if expected.keeps_slope else LEAST_SLOPE
        line, _ = fit_logistic(features, hits, trials, prior, np.array([0.5, 1e9]))
    if expected.keeps_slope:
        line[1] = expected.slope  # to the last bit
    return Platt(float(line[0] - line[1] * centre), line[1], (logit(span).min(), logit(span).max()))


def logit(shares: Floats) -> Floats:
    shares = np.clip(shares, 1e-9, 1 - 1e-9)
    return np.log(shares / (1 - shares))


def sigmoid(log_odds: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-np.clip(log_odds, -30, 30))))


def fit_logistic(
    features: Floats, hits: Floats, trials: Floats, prior: Floats, stiffness: Floats
) -> tuple[Floats, Floats]:
    """Logistic regression of counts, each coefficient pulled toward its `prior`.

    Returns the coefficients and their covariance.
    """

    def loss(coefficients: Floats) -> float:
        log_odds = (features * coefficients).sum(axis=1)
        misfit = trials * np.logaddexp(0, log_odds) - hits * log_odds
        return float(misfit.sum() + (stiffness * (coefficients - prior) ** 2).sum() / 2)

    coefficients, current = prior, loss(prior)
    for _ in range(50):
        # einsum, unlike BLAS, sums in the same order at any number of threads.
        p = sigmoid(np.einsum("ri,i->r", features, coefficients))
        slope = np.einsum("ri,r->i", features, hits - trials * p) - stiffness * (
            coefficients - prior
        )
        curvature = np.einsum("ri,r,rj->ij", features, trials * p * (1 - p), features)
        covariance = np.linalg.inv(curvature + np.diag(stiffness))
        step = covariance @ slope
        if step @ slope < 1e-6:
            break
        while (improved := loss(coefficients + step)) > current:
            step = step / 2
        coefficients, current = coefficients + step, improved
    return coefficients, covariance
