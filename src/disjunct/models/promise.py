"""What a model promises: the result of its inner folds' scorers on their held-out rows."""

import numpy as np

from disjunct._arrays import none_if_nan
from disjunct.metrics.confusion import Confusion
from disjunct.metrics.ranking import auc, average_precision
from disjunct.models.baseline import Promise
from disjunct.models.learner import ModelLearner
from disjunct.models.scorer import Fitted, Scorer

# Forward in time, the first folds train on few rows and would understate the final model.
LEAST_TRAINED_SHARE = 0.45


def measure_promise(fitted: Fitted[Scorer], learner: ModelLearner) -> Promise | None:
    """There is none unless the held-out rows have both classes."""
    positive, scores, weights = fitted.held_out
    if positive.all() or not positive.any():
        return None
    confusion = _confusion(fitted, learner)
    rates = confusion.rates()
    n_flagged = confusion.tp + confusion.fp
    return Promise(
        auc=none_if_nan(auc(positive, scores, weights)),
        average_precision=none_if_nan(average_precision(positive, scores, weights)),
        precision=none_if_nan(rates["precision"]),
        recall=none_if_nan(rates["tp_rate"]),
        flagged=n_flagged / (n_flagged + confusion.fn + confusion.tn),
    )


def _confusion(fitted: Fitted[Scorer], learner: ModelLearner) -> Confusion:
    training = fitted.training
    is_deciding = np.ones(training.table.n_rows, np.bool_)
    if fitted.latest is not None:
        is_deciding = np.isin(np.arange(training.table.n_rows), fitted.latest.rows)
    folds = [
        index for index, fold in enumerate(training.inner) if is_deciding[fold.held_out_rows].any()
    ]
    least_rows = LEAST_TRAINED_SHARE * training.table.n_rows
    well_trained = [each for each in folds if len(training.inner[each].training_rows) >= least_rows]

    flags = learner.held_out_flags(fitted, well_trained or folds)
    rows = np.concatenate([training.inner[index].held_out_rows for index in flags])
    flagged = np.concatenate(list(flags.values()))
    weights = training.evidence.weights[rows] * is_deciding[rows]
    return Confusion.of(training.evidence.labels[rows] == 1, flagged, weights)
