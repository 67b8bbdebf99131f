"""Whether probabilities mean what they say, and the regression that mends them."""

from typing import NamedTuple

import numpy as np

from disjunct._arrays import Flags, Floats
from disjunct.metrics.ranking import Curve

KNOTS = 24
# The flattest map allowed: it must never reverse or erase the ranking.
LEAST_SLOPE = 0.02


def brier_score(positive: Flags, probabilities: Floats) -> float:
    return float(np.mean((probabilities - positive) ** 2))


def _bins(positive: Flags, probabilities: Floats) -> tuple[Floats, Floats, Floats]:
    """(Predicted, observed, share of rows) in up to ten bins of about equal count."""
    edges = np.sort(probabilities)[len(probabilities) * np.arange(1, 10) // 10]
    bins = np.searchsorted(edges, probabilities)
    counts = np.bincount(bins)
    used = counts > 0
    predicted, observed = np.bincount(bins, probabilities), np.bincount(bins, positive)
    return predicted[used] / counts[used], observed[used] / counts[used], counts[used] / len(bins)


def calibration_curve(positive: Flags, probabilities: Floats) -> Curve:
    """(Mean probability, share of positives) by decile of probability."""
    return _bins(positive, probabilities)[:2]


def calibration_error(positive: Flags, probabilities: Floats) -> float:
    """The mean gap between the calibration curve and the diagonal."""
    predicted, observed, shares = _bins(positive, probabilities)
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


def fit_platt(
    positive: Flags, scores: Floats, span: Floats, neutral: float, base_rate: float, weights: Floats
) -> Platt:
    """With few rows, the line stays near one that takes the `neutral` score to the base rate."""
    distinct, group = np.unique(scores, return_inverse=True)
    hits, trials = (1.0 * np.bincount(group, each) for each in (positive * weights, weights))
    centre = logit(np.array(neutral))
    features = np.column_stack([np.ones(len(distinct)), logit(distinct) - centre])
    prior = np.array([logit(np.array(base_rate)), 1.0 if neutral == base_rate else 0.5])
    line, _ = fit_logistic(features, hits, trials, prior, np.array([0.5, 2.0]))
    if line[1] < LEAST_SLOPE:
        prior[1] = LEAST_SLOPE
        line, _ = fit_logistic(features, hits, trials, prior, np.array([0.5, 1e9]))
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
