"""What a model promises: the result of its inner folds' scorers on their held-out rows."""

import numpy as np

from disjunct._arrays import none_if_nan
from disjunct.metrics.confusion import Confusion
from disjunct.metrics.ranking import auc, average_precision
from disjunct.models.baseline import Promise
from disjunct.models.review.scored import Scored


def measure_promise(deciding: Scored) -> Promise | None:
    """There is none unless the held-out rows that decide have both classes."""
    if not deciding.has_both_classes:
        return None
    decided = deciding.take(~np.isnan(deciding.flagged))
    confusion = Confusion.of(decided.positive, decided.flagged == 1, decided.weights)
    rates = confusion.rates()
    ranked = deciding.positive, deciding.scores, deciding.weights
    return Promise(
        auc=none_if_nan(auc(*ranked)),
        average_precision=none_if_nan(average_precision(*ranked)),
        precision=none_if_nan(rates["precision"]),
        recall=none_if_nan(rates["tp_rate"]),
        flagged=float(np.average(decided.flagged, weights=decided.weights)),
    )
