"""The definition of each figure of a model's decisions. None is a figure that has no rows."""

import numpy as np

from disjunct.assess.scored import Scored
from disjunct.metrics.calibration import brier_score, calibration_error
from disjunct.metrics.confusion import Confusion
from disjunct.metrics.ranking import auc, average_precision
from disjunct.metrics.shares import Share


def base_rate(scored: Scored) -> Share | None:
    return scored.share(scored.labels)


def flagged_share(scored: Scored) -> Share | None:
    decided = scored.decided()
    return decided.share(decided.flagged)


def precision(scored: Scored) -> Share | None:
    decided = scored.decided()
    return decided.share(decided.labels, among=decided.flagged)


def unflagged_rate(scored: Scored) -> Share | None:
    decided = scored.decided()
    return decided.share(decided.labels, among=1 - decided.flagged)


def recall(scored: Scored) -> Share | None:
    return scored.share(scored.flagged, among=scored.labels == 1)


def fp_rate(scored: Scored) -> Share | None:
    return scored.share(scored.flagged, among=scored.labels == 0)


def confusion_of(scored: Scored) -> Confusion:
    """Of labelled rows, weighted so as to add up to their number."""
    n_rows = scored.counts.sum()
    scored = scored.decided()
    weights = scored.weights * (n_rows / scored.weights.sum())
    flagged = weights * scored.flagged
    passed = weights - flagged
    negative = 1 - scored.labels
    counts = np.array(
        [flagged @ scored.labels, passed @ scored.labels, flagged @ negative, passed @ negative]
    )
    is_whole = np.allclose(counts, counts.round(), rtol=0, atol=1e-6)
    return Confusion(*(counts.round().astype(int) if is_whole else counts).tolist())


def without_intervals(scored: Scored) -> dict[str, float]:
    """Of labelled rows, by their keys in JSON. NaN is undefined."""
    ranked = scored.positive, scored.scores, scored.weights
    rated = scored.positive, scored.probabilities, scored.weights
    return {
        "auc": auc(*ranked),
        "average_precision": average_precision(*ranked),
        "brier": brier_score(*rated),
        "calibration_error": calibration_error(*rated),
        **confusion_of(scored).rates(),
    }


def as_predicted(scored: Scored) -> Scored:
    """Each row twice: as a positive by its probability, and as a negative by the rest.

    Its figures are those to expect if the probabilities are right, and they need no labels.
    """
    n_entries = len(scored.rows)
    twice = scored.take(np.tile(np.arange(n_entries), 2))
    twice.labels[:n_entries] = 1
    twice.labels[n_entries:] = 0
    twice.weights[:n_entries] *= scored.probabilities
    twice.weights[n_entries:] *= 1 - scored.probabilities
    return twice
