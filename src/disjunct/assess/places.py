"""Take any share of a queue, so that models can be compared at the same share however they tie."""

from typing import NamedTuple, Self

import numpy as np

from disjunct._arrays import Floats, Ints, sums_by


class Places(NamedTuple):
    """Arrays by row, as shares of its queue. Rows that tie have one place."""

    ahead: Floats
    tied: Floats

    @classmethod
    def of(cls, scores: Floats, weights: Floats, queues: Ints) -> Self:
        """Highest scores first. Rows that share a number in `queues` stand in one queue."""
        places = cls(np.empty(len(scores)), np.empty(len(scores)))
        for queue in np.flatnonzero(np.bincount(queues)):
            rows = np.flatnonzero(queues == queue)
            _, place = np.unique(-scores[rows], return_inverse=True)
            tied = sums_by(place, weights[rows]) / weights[rows].sum()
            places.ahead[rows] = (tied.cumsum() - tied)[place]
            places.tied[rows] = tied[place]
        return places

    def within(self, share: float) -> Floats:
        """[row]: its chance of being in the first `share`, if ties are put in random order."""
        chances = (share - self.ahead) / self.tied
        return np.asarray(chances.clip(0, 1).round(9))  # a sum's last bit must not take a row
