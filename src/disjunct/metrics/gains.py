"""What flagging a share of the rows, highest scores first, catches."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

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
    precision: float | None = None
    recall: float | None = None
    lift: float | None = None
    total: float | None = None  # on a scorecard, the safest total that is flagged
    higher_is_safer: bool = False  # of that total
    # With an amount, the threshold is an expected amount. The other two are shares of the
    # positives' amount: what the queue holds, and what as many of the largest amounts would.
    by_amount: bool = False
    amount_caught: float | None = None
    largest_amounts_caught: float | None = None

    @property
    def flagged_side(self) -> str:
        """Of the total, in words."""
        return "less" if self.higher_is_safer else "more"

    def catching(self, caught: float, flagged_rows: float, positives: float) -> "Gain":
        """With the figures of a queue of so many rows, which holds so many of the positives."""
        precision = float(caught / flagged_rows) if flagged_rows else None
        recall = float(caught / positives) if positives else None
        lift = recall / self.flagged if self.flagged and recall is not None else None
        return replace(self, precision=precision, recall=recall, lift=lift)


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


def gains(
    positive: Flags,
    scores: Floats,
    weights: Floats | None = None,
    budgets: Iterable[float] = BUDGETS,
) -> list[Gain]:
    distinct, caught, alarms = counts_by_score(positive, scores.round(10), weights)
    flagged = caught + alarms
    cuts = Cuts(_between(distinct), flagged / flagged[-1])
    found = []
    for budget in budgets:
        index = cuts.nearest(budget)
        gain = Gain(budget, float(cuts.thresholds[index]), float(cuts.shares[index]))
        found.append(gain.catching(caught[index], flagged[index], caught[-1]))
    return found


def shares_above(thresholds: Floats, scores: Floats, weights: Floats) -> Floats:
    """The share of the rows whose scores are above each threshold."""
    order = np.argsort(scores)
    weight_so_far = np.append(0.0, np.cumsum(weights[order]))
    at_or_below = weight_so_far[np.searchsorted(scores[order], thresholds, side="right")]
    return np.asarray(1 - at_or_below / weight_so_far[-1])


def caught_at(positive: Flags, scores: Floats, weights: Floats | None, shares: Floats) -> Floats:
    """The positives among each share of the rows, highest scores first and ties in random order."""
    _, caught, alarms = counts_by_score(positive, scores, weights)
    flagged = caught + alarms
    return np.asarray(np.interp(shares * flagged[-1], flagged, caught))


def recall_at(
    positive: Flags, scores: Floats, budget: float, weights: Floats | None = None
) -> float:
    """With ties broken at random, so that every model flags the same share."""
    caught, everything = caught_at(positive, scores, weights, np.array([budget, 1.0]))
    return float(caught / everything) if everything else np.nan


def _between(distinct: Floats) -> Floats:
    highest = distinct.max(initial=1.0)  # an expected amount can pass 1
    return np.concatenate([[highest], (distinct[:-1] + distinct[1:]) / 2, [0.0]])
