"""How well scores rank the positive rows first: ROC and precision-recall."""

import numpy as np

from disjunct._arrays import Array, Flags, Floats

AUC_OF_A_GUESS = 0.5

Curve = tuple[Floats, Floats]


def counts_by_score(
    positive: Flags, scores: Floats, weights: Floats | None = None
) -> tuple[Floats, Array, Array]:
    """The distinct scores, highest first, and the positives and negatives so far, from 0."""
    order = np.argsort(-scores)
    ends = np.flatnonzero(np.diff(scores[order], append=-np.inf))
    caught: Array
    alarms: Array
    if weights is None:
        caught = np.cumsum(positive[order])[ends]
        alarms = ends + 1 - caught
    else:
        caught = np.cumsum((positive * weights)[order])[ends]
        alarms = np.cumsum((~positive * weights)[order])[ends]
    return scores[order[ends]], np.concatenate([[0], caught]), np.concatenate([[0], alarms])


def roc_curve(positive: Flags, scores: Floats, weights: Floats | None = None) -> Curve:
    """(False positive rate, true positive rate). Tied scores form one straight segment."""
    _, caught, alarms = counts_by_score(positive, scores, weights)
    with np.errstate(invalid="ignore"):
        return alarms / alarms[-1], caught / caught[-1]


def area(curve: Curve) -> float:
    return float(np.trapezoid(curve[1], curve[0]))


def auc(positive: Flags, scores: Floats, weights: Floats | None = None) -> float:
    return area(roc_curve(positive, scores, weights))


def precision_recall_curve(positive: Flags, scores: Floats, weights: Floats | None = None) -> Curve:
    """(Recall, precision) at each distinct score."""
    _, caught, alarms = counts_by_score(positive, scores, weights)
    with np.errstate(invalid="ignore"):
        return caught[1:] / caught[-1], caught[1:] / (caught + alarms)[1:]


def average_precision(positive: Flags, scores: Floats, weights: Floats | None = None) -> float:
    recall, precision = precision_recall_curve(positive, scores, weights)
    return float((np.diff(recall, prepend=0) * precision).sum())
