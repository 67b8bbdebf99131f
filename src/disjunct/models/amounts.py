"""Flagging by expected amount: a row's probability times what is at stake in it."""

import numpy as np
from msgspec import Struct

from disjunct._arrays import Floats
from disjunct.metrics.cuts import Cuts


class AmountCut(Struct, frozen=True):
    """Models are saved with it, so it keeps its fields."""

    column: int
    threshold: float | None  # None where rows are flagged by a rule, or by their probability
    thresholds: list[float]  # others, from the highest down
    flagged: list[float]  # the share of rows above each

    @classmethod
    def of(cls, column: int, cuts: Cuts, share: float | None) -> "AmountCut":
        """`share` is of the rows to flag."""
        threshold = None if share is None else cuts.threshold_for(share)
        kept = cuts.thinned()
        return cls(column, threshold, kept.thresholds.tolist(), kept.shares.tolist())

    def cuts(self) -> Cuts:
        return Cuts(np.array(self.thresholds), np.array(self.flagged))

    def amounts(self, values: Floats) -> Floats:
        return at_stake(values[self.column])


def at_stake(cells: Floats) -> Floats:
    """A negative or a missing amount is taken for 0: nothing is known to be at stake there."""
    return np.where(cells > 0, cells, 0.0)
