"""The thresholds at which a model can cut, and the share of rows that each flags."""

from typing import NamedTuple

import numpy as np

from disjunct._arrays import Floats
from disjunct.metrics.ranking import counts_by_score

DEFAULT_BUDGET = 0.05
# The shares for which a model keeps a threshold: each within 1% of the next.
_KEPT_SHARES = np.geomspace(1e-4, 1, 900)


class Cuts(NamedTuple):
    """Thresholds, from the highest down, and the share of rows above each."""

    thresholds: Floats
    shares: Floats

    @classmethod
    def of(cls, scores: Floats, weights: Floats | None = None) -> "Cuts":
        distinct, _, rows = counts_by_score(np.zeros(len(scores), bool), scores.round(10), weights)
        return cls(_between(distinct), rows / rows[-1])

    def nearest(self, budget: float) -> int:
        """It flags some rows but not all, unless every score is the same."""
        inner = self.shares[1:-1]
        return 1 + int(np.abs(inner - budget).argmin()) if len(inner) else 0

    def threshold_for(self, budget: float) -> float:
        return float(self.thresholds[self.nearest(budget)])

    def chances_within(self, share: float, scores: Floats) -> Floats:
        """[row]: its chance of being flagged, if ties are split to flag just this share."""
        wider = int(np.searchsorted(self.shares, share).clip(1, len(self.shares) - 1))
        narrower = wider - 1
        chance_if_tied = np.interp(share, self.shares[[narrower, wider]], [0, 1])
        is_tied_or_above = scores > self.thresholds[wider]
        return np.where(scores > self.thresholds[narrower], 1.0, chance_if_tied * is_tied_or_above)

    def thinned(self) -> "Cuts":
        places = np.searchsorted(self.shares, _KEPT_SHARES)
        kept = np.unique(np.clip([0, *places, *(places - 1)], 0, len(self.shares) - 1))
        return Cuts(self.thresholds[kept], self.shares[kept].round(6))


def shares_above(thresholds: Floats, scores: Floats, weights: Floats) -> Floats:
    """The share of the rows whose scores are above each threshold."""
    order = np.argsort(scores)
    weight_so_far = np.append(0.0, np.cumsum(weights[order]))
    at_or_below = weight_so_far[np.searchsorted(scores[order], thresholds, side="right")]
    return np.asarray(1 - at_or_below / weight_so_far[-1])


def _between(distinct: Floats) -> Floats:
    highest = distinct.max(initial=1.0)  # an expected amount can pass 1
    return np.concatenate([[highest], (distinct[:-1] + distinct[1:]) / 2, [0.0]])
