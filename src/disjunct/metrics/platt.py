"""Platt's method: a logistic regression of held-out labels on the log-odds of their scores."""

from typing import NamedTuple

import numpy as np

from disjunct._arrays import Flags, Floats, sums_by
from disjunct.metrics.calibration import Platt, logit
from disjunct.metrics.regression import fit_logistic

# The flattest map allowed: it must never reverse or erase the ranking.
LEAST_SLOPE = 0.02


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
