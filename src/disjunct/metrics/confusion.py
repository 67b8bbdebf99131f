"""The confusion matrix, its rates, and the choice of a decision threshold."""

import numpy as np
from msgspec import Struct

from disjunct._arrays import Flags, Floats
from disjunct.metrics.ranking import counts_by_score


class Confusion(Struct):
    """Rows, or with weights their share of the population times the number of rows."""

    tp: int | float
    fn: int | float
    fp: int | float
    tn: int | float

    @classmethod
    def of(cls, positive: Flags, predicted: Flags, weights: Floats | None = None) -> "Confusion":
        tn, fp, fn, tp = np.bincount(2 * positive + predicted, weights, minlength=4).tolist()
        return cls(tp, fn, fp, tn)

    def rates(self) -> dict[str, float]:
        tp_rate, tn_rate = _share(self.tp, self.fn), _share(self.tn, self.fp)
        return {
            "tp_rate": tp_rate,
            "fn_rate": 1 - tp_rate,
            "fp_rate": 1 - tn_rate,
            "tn_rate": tn_rate,
            "precision": _share(self.tp, self.fp),
            "balanced_accuracy": (tp_rate + tn_rate) / 2,
        }


def _share(part: float, rest: float) -> float:
    return part / (part + rest) if part + rest else np.nan


def choose_threshold(
    positive: Flags, probabilities: Floats, cost_ratio: float, weights: Floats | None = None
) -> float:
    """The threshold above which to predict positive, if a miss costs `cost_ratio` false alarms.

    Exact probabilities would call for 1 / (1 + cost_ratio). Of the thresholds that cost within
    half a standard error of the least, the closest to that is taken.
    """
    ideal = 1 / (1 + cost_ratio)
    scores, caught, alarms = counts_by_score(positive, probabilities, weights)
    between = np.concatenate([[1.0], (scores[:-1] + scores[1:]) / 2, [0.0]])
    between[(scores > ideal).sum()] = ideal
    missed = caught[-1] - caught
    costs = cost_ratio * missed + alarms
    best = costs.argmin()
    miss_variance = missed[best] * caught[best] / max(1, caught[-1])
    margin = 0.5 * np.sqrt(cost_ratio**2 * miss_variance + alarms[best])
    good = between[costs <= costs[best] + margin]
    return float(good[np.abs(good - ideal).argmin()])
