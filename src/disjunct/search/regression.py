"""Ridge logistic regression on a few features, of which the first is the constant 1."""

from typing import NamedTuple

import numpy as np

from disjunct._arrays import Floats


class Regression(NamedTuple):
    coefficients: Floats
    loss: float  # twice the penalised negative log-likelihood, so that gains are chi-squares
    g: Floats  # [row]: the label less its probability, weighted
    h: Floats  # [row]: the curvature
    covariance: Floats
    information: Floats  # the Hessian of the data alone


def regress(
    features: Floats,
    labels: Floats,
    weights: Floats,
    ridge: Floats,
    start: Floats,
    tolerance: float,
) -> Regression:
    """Newton's method, until a step would gain less than `tolerance`. `features` is [k, row]."""
    best, step = None, np.zeros(len(start))
    for _ in range(60):
        trial = start if best is None else best.coefficients + step
        log_odds = (trial @ features).clip(-30, 30)
        p = 1 / (1 + np.exp(-log_odds))
        loss = float(2 * weights @ ((1 - labels) * log_odds - np.log(p)) + ridge @ trial**2)
        if best is not None and loss > best.loss:
            step = step / 2
            continue
        g, h = weights * (labels - p), weights * p * (1 - p)
        information = (features * h) @ features.T
        covariance = np.linalg.inv(information + np.diag(ridge))
        best = Regression(trial, loss, g, h, covariance, information)
        slope = features @ g - ridge * trial
        step = covariance @ slope
        if step @ slope < tolerance:
            break
    assert best is not None
    return best
