"""Ridge logistic regression on a few features, of which the first is the constant 1."""

from typing import NamedTuple

import numpy as np

from disjunct._arrays import Array, Floats

BASE_RIDGE = 1e-6  # for the constant: only enough to keep the regression solvable
MOST_STEPS = 60  # Newton's method needs under ten, unless steps have to be halved
LARGEST_STEP = 4.0  # far from its best, the curvature can be next to nothing
LARGEST_LOG_ODDS = 30  # beyond this, a probability is 0 or 1 to a float
BLOCK_CELLS = 1_000_000  # few enough for the processor's cache


class Regression(NamedTuple):
    coefficients: Floats
    loss: float  # twice the penalised negative log-likelihood, so that gains are chi-squares
    log_odds: Floats  # [row]
    gradients: Floats  # [row]: the label less its probability, weighted
    hessians: Floats  # [row]: the curvature
    covariance: Floats
    information: Floats  # the Hessian of the data alone
    slope: Floats  # [feature]: of the penalised log-likelihood, where the fit stopped


def regress(
    features: Array,
    labels: Floats,
    weights: Floats,
    ridge: Floats,
    start: Floats,
    tolerance: float,
    offset: Floats | float = 0.0,
) -> Regression:
    """Newton's method, until a step would gain less than `tolerance`.

    `features` is [feature, row]. It may be in single precision, which halves the time.
    `offset` is added to each row's log-odds.
    """
    best = None
    step = np.zeros(len(start))
    for _ in range(MOST_STEPS):
        trial = start if best is None else best.coefficients + step
        log_odds = offset + (trial.astype(features.dtype) @ features).astype(np.float64)
        probabilities = 1 / (1 + np.exp(-log_odds.clip(-LARGEST_LOG_ODDS, LARGEST_LOG_ODDS)))
        # The loss goes on rising past the clip, or a wild step could seem to do no harm.
        beyond = np.maximum(0, -LARGEST_LOG_ODDS - log_odds)
        misfits = (1 - labels) * log_odds - np.log(probabilities) + beyond
        loss = float(2 * weights @ misfits + ridge @ trial**2)
        if best is not None and loss > best.loss:
            step = step / 2
            continue

        gradients = weights * (labels - probabilities)
        hessians = weights * probabilities * (1 - probabilities)
        information = _information(features, hessians)
        covariance = np.linalg.inv(information + np.diag(ridge))
        slope = features @ gradients.astype(features.dtype) - ridge * trial
        best = Regression(
            trial, loss, log_odds, gradients, hessians, covariance, information, slope
        )
        step = covariance @ slope
        if step @ slope < tolerance:
            break
        step *= min(1.0, LARGEST_STEP / np.abs(step).max())
    assert best is not None
    return best


def _information(features: Array, hessians: Floats) -> Floats:
    """In single precision, which is twice as fast, and bears on the steps but not on their goal."""
    n_features, n_rows = features.shape
    roots = np.sqrt(hessians).astype(np.float32)
    block_rows = max(1, BLOCK_CELLS // n_features)
    information = np.zeros((n_features, n_features))
    for start in range(0, n_rows, block_rows):
        block = slice(start, start + block_rows)
        scaled = np.multiply(features[:, block], roots[block], dtype=np.float32)
        information += scaled @ scaled.T
    return information
