"""Whether the outcomes bear the model out as a whole: its ranking, and its probabilities."""

from statistics import NormalDist

import numpy as np

from disjunct.assess import limits
from disjunct.assess.ranking import ROWS_PER_RARE_ROW, auc_share
from disjunct.assess.records import Results
from disjunct.metrics.ranking import AUC_OF_A_GUESS
from disjunct.metrics.shares import Share, with_odds_times
from disjunct.models.baseline import RowEvidence
from disjunct.models.model import Model
from disjunct.monitor.measures import Measured
from disjunct.monitor.records import Evaluation
from disjunct.rules.trust import Z_95

# The folds' models are not the final one, which about doubles the variance of their promise.
FOLDS_VARIANCE = 2


def base_rate_moved(found: Evaluation, alpha: float) -> bool:
    before = found.trained_positive_share()
    return found.positive_share().differs_from(before, limits.LEVEL_RATIO, alpha)


def ranks_worse(model: Model, measured: Measured, alpha: float) -> bool:
    """Than was promised or, if nothing was, than a guess."""
    found = measured.found
    observed = auc_share(measured.scored)
    if found.auc is None or observed is None:
        return False
    promised = promised_auc(model, found) or Share(AUC_OF_A_GUESS, found.trained_rows)
    least_fall = min(limits.AUC_FALL, limits.LOST_LEAD * abs(promised.value - AUC_OF_A_GUESS))
    if promised.value - found.auc < least_fall:
        return False
    # Training rows that happened to rank well also understate how much an AUC varies.
    as_sure_as_now = observed.rows * _n_rare(found.trained_evidence) / _n_rare(found.evidence)
    promised = promised._replace(rows=min(promised.rows, as_sure_as_now) / FOLDS_VARIANCE)
    return observed.chance_of_so_low(promised) < alpha


def _n_rare(evidence: RowEvidence) -> float:
    return min(evidence.positives, evidence.negatives)


def promised_auc(model: Model, found: Evaluation) -> Share | None:
    folds = _folds(model)
    if folds and folds.ranking:
        stated = folds.ranking.auc
        in_folds = Share.from_interval(stated.value, stated.low, stated.high)
        if found.promised is None or found.promised.auc is None:
            return in_folds
        return in_folds._replace(value=found.promised.auc)  # a refresh may promise less
    if found.promised is None or found.promised.auc is None:
        return None
    return Share(found.promised.auc, ROWS_PER_RARE_ROW * _n_rare(found.trained_evidence))


def level_is_off(model: Model, found: Evaluation, alpha: float) -> bool:
    """Whether there are more or fewer positives than the probabilities said."""
    if found.promised is None:  # a plain tree's probabilities were never calibrated
        return False
    observed = found.positive_share()
    expected = found.trained_positive_share()._replace(value=found.expected_base_rate)
    if not observed.differs_from(expected, limits.LEVEL_RATIO, alpha):
        return False
    folds = _folds(model)
    if folds is None or folds.calibration is None:
        return True
    # A policy may fix points that were off from the start, which is no change.
    known_ratio = float(np.exp(folds.calibration.intercept.value))
    as_in_folds = expected._replace(value=with_odds_times(expected.value, known_ratio))
    return observed.differs_from(as_in_folds, limits.LEVEL_RATIO, alpha)


def is_too_sure(model: Model, measured: Measured, alpha: float) -> bool:
    """Whether the outcomes follow the probabilities much less than they did in the folds."""
    calibration = measured.results.calibration if measured.results else None
    slope = calibration.slope if calibration else None
    folds = _folds(model)
    if slope is None or folds is None or folds.calibration is None:
        return False
    if (in_folds := folds.calibration.slope) is None:
        return False
    standard_error = (slope.high - slope.value) / Z_95
    highest = slope.value - NormalDist().inv_cdf(alpha) * standard_error
    return highest < limits.KEPT_SLOPE * min(1.0, in_folds.low)


def _folds(model: Model) -> Results | None:
    """Folds of rows that had shaped the rules promise nothing."""
    folds = model.review.folds if model.review else None
    return folds if folds and not folds.source.seen else None
