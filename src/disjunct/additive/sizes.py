"""How much of a large table a search takes. Its time grows with the rows."""

from typing import NamedTuple

import numpy as np

from disjunct._arrays import Floats, Ints
from disjunct.additive.bins import MOST_ORDINARY_BINS

LEAST_BINS = 8


class SampleSize(NamedTuple):
    least_rows: float  # a table of no more is taken whole
    most_rows: float
    # With 2 common rows for each rare one, they tell two thirds of what all would; with 8, 90%.
    common_to_rare: int = 2
    is_coarse: bool = False  # slopes gain from fine bins, but rules of cuts alone would fit noise

    def chances(self, counts: Ints) -> Floats:
        """[class]: that a row is taken, given how many each has."""
        n_rare = min(counts.min(), self.most_rows / 2)
        n_rows = np.clip((1 + self.common_to_rare) * n_rare, self.least_rows, self.most_rows)
        wanted = np.where(counts == counts.min(), n_rare, n_rows - n_rare)
        return np.asarray(np.minimum(1, wanted.clip(1) / counts.clip(1)))

    def n_bins(self, n_rows: int) -> int:
        if not self.is_coarse:
            return MOST_ORDINARY_BINS
        return int(np.clip(n_rows**0.5, LEAST_BINS, MOST_ORDINARY_BINS))


# Several times the rows would give a dozen rules about 0.1 of AUC, and the full model 0.2.
FOR_A_CARD = SampleSize(12_000, 24_000)
FOR_THE_FULL_MODEL = SampleSize(48_000, 112_000, common_to_rare=8)
# Rules of a few cuts get no better with more rows.
FOR_ALERTS = SampleSize(12_000, 12_000, is_coarse=True)
FOR_SEGMENTS = SampleSize(12_000, 12_000)
# Each derived column that is tried costs a full model. With half as many rows, some are missed.
FOR_FORMULAS = SampleSize(8_000, 8_000)
ALL_ROWS = SampleSize(np.inf, np.inf)
