"""What flagging a share of the rows, highest scores first, catches."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from disjunct._arrays import Flags, Floats
from disjunct.metrics.ranking import counts_by_score

DEFAULT_BUDGET = 0.05
BUDGETS = (0.01, 0.02, 0.05, 0.1, 0.2)
# The shares for which a model keeps a threshold: each within 1% of the next.
_KEPT_SHARES = np.geomspace(1e-4, 1, 900)


class Gain(Struct):
    budget: float
    threshold: float
    flagged: float  # the nearest share to the budget, since tied scores cannot be split
    precision: float | None
    recall: float | None
    lift: float | None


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

    def thinned(self) -> "Cuts":
        places = np.searchsorted(self.shares, _KEPT_SHARES)
        kept = np.unique(np.clip([0, *places, *(places - 1)], 0, len(self.shares) - 1))
        return Cuts(self.thresholds[kept], self.shares[kept].round(6))


def gains(positive: Flags, scores: Floats, budgets: Iterable[float] = BUDGETS) -> list[Gain]:
    distinct, caught, alarms = counts_by_score(positive, scores.round(10))
    cuts, found = Cuts(_between(distinct), (caught + alarms) / len(scores)), []
    for budget in budgets:
        place = cuts.nearest(budget)
        hits, share = int(caught[place]), float(cuts.shares[place])
        precision = hits / (share * len(scores)) if share else None
        recall = hits / int(caught[-1]) if caught[-1] else None
        lift = recall / share if share and recall is not None else None
        found.append(Gain(budget, float(cuts.thresholds[place]), share, precision, recall, lift))
    return found


def recall_at(positive: Flags, scores: Floats, budget: float) -> float:
    """With ties broken at random, so that every model flags the same share."""
    _, caught, alarms = counts_by_score(positive, scores)
    hits = np.interp(budget * len(scores), caught + alarms, caught)
    return float(hits / caught[-1]) if caught[-1] else np.nan


def _between(distinct: Floats) -> Floats:
    return np.concatenate([[1.0], (distinct[:-1] + distinct[1:]) / 2, [0.0]])
