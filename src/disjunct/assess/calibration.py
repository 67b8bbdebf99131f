"""Cox's test of probabilities: a line from their log-odds to those of the outcome."""

import numpy as np

from disjunct._arrays import Floats, sums_by
from disjunct.assess.records import Calibration, Estimate
from disjunct.assess.scored import Scored
from disjunct.metrics.calibration import calibration_curve, logit, sigmoid
from disjunct.rules.trust import Z_95

SUREST = 1e-5  # the log-odds of one surer row could decide the whole line
LOOSE = 1e-3  # a pull toward a perfect line, only enough to keep the fit finite
HELD = 1e12


def calibration_of(scored: Scored) -> Calibration | None:
    """The rows are all labelled. It needs both classes."""
    if not scored.has_both_classes:
        return None
    expected, observed = calibration_curve(scored.positive, scored.probabilities, scored.weights)
    # Rounding leaves few distinct values to fit, and moves no figure that is shown.
    log_odds = logit(scored.probabilities.clip(SUREST, 1 - SUREST)).round(3)
    intercept, _ = _line(scored, log_odds, slope_stiffness=HELD)
    slope = _line(scored, log_odds, LOOSE)[1] if np.ptp(log_odds) else None
    return Calibration(expected.round(6).tolist(), observed.round(6).tolist(), slope, intercept)


def _line(scored: Scored, log_odds: Floats, slope_stiffness: float) -> list[Estimate]:
    """Its intercept and its slope. The sandwich variance allows for weights and clusters."""
    from disjunct.metrics.regression import fit_logistic  # SciPy is slow to import

    weights = scored.weights / scored.weights.mean()
    distinct, index = np.unique(log_odds, return_inverse=True)
    line, covariance = fit_logistic(
        features=np.column_stack([np.ones(len(distinct)), distinct]),
        hits=sums_by(index, weights * scored.labels),
        trials=sums_by(index, weights),
        prior=np.array([0.0, 1.0]),
        stiffness=np.array([LOOSE, slope_stiffness]),
    )
    residuals = weights * (scored.labels - sigmoid(line[0] + line[1] * log_odds))
    scores = [sums_by(scored.clusters, residuals), sums_by(scored.clusters, residuals * log_odds)]
    influences = covariance @ np.array(scores)
    margins = Z_95 * np.sqrt((influences**2).sum(axis=1))
    pairs = zip(line.tolist(), margins.tolist(), strict=True)
    return [Estimate(value, value - margin, value + margin) for value, margin in pairs]
