"""With a time column, figures answer for the future. Where rates change, the latest rows decide.

The rows are cut into periods. Each segment that a model knows of, and the table as a whole, is
tested for a change in its positive rate between the periods up to some point and those after it.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, xlogy

from disjunct._arrays import Flags, Floats, Ints
from disjunct.metrics.evidence import Segments, WeightedRows, design_effect
from disjunct.table.splits import blocks_in_time

N_PERIODS = 20  # a change can then be placed to within a twentieth of the rows
FALSE_CHANGE = 0.05  # the chance of finding one in a steady table, which only widens the intervals
INDEPENDENT_SPLITS = 12  # neighbouring splits test much the same; by simulation, 19 count as this
LEAST_SEGMENT_ROWS = 30  # smaller ones could show nothing, and would only dilute the test
# After a change, the figures come from at most this share of the rows: the last inner fold. A rate
# that has been falling is likely still to be, so all rows since the change would flatter it.
LATEST_SHARE = 1 / 6
LEAST_OF_A_CLASS = 10  # in the latest rows, which reach further back if they must


class Latest(NamedTuple):
    """The rows that decide, after a change."""

    rows: Ints
    since: float
    changed_at: float


class PeriodCounts:
    """Each segment's positives and rows, before and after each boundary between periods."""

    def __init__(self, segments: Segments, rows: WeightedRows, times: Floats) -> None:
        period_of_row = blocks_in_time(times, N_PERIODS)
        positives = []
        totals = []
        starts = []
        for period in range(period_of_row.max() + 1):
            own = np.flatnonzero(period_of_row == period)
            weights = rows.sample_weights[own]
            positive_weights = weights * rows.labels[own]
            own_segments = segments.take(own)
            positives.append([*own_segments.sums(positive_weights), positive_weights.sum()])
            totals.append([*own_segments.sums(weights), weights.sum()])
            starts.append(times[own].min())

        # [boundary, segment], where the last segment is the whole table.
        self.boundaries = np.array(starts[1:])
        self.design_effects = np.array([_design_effect(rows, times >= each) for each in starts[1:]])
        self.positives_before = np.cumsum(positives, axis=0)[:-1]
        self.rows_before = np.cumsum(totals, axis=0)[:-1]
        self.positives_after = np.sum(positives, axis=0) - self.positives_before
        self.rows_after = np.sum(totals, axis=0) - self.rows_before

    def change_z(self) -> Floats:
        """[boundary, segment]: the root of the likelihood-ratio test of a change there."""
        apart = _log_likelihood(self.positives_before, self.rows_before)
        apart += _log_likelihood(self.positives_after, self.rows_after)
        together = _log_likelihood(
            self.positives_before + self.positives_after, self.rows_before + self.rows_after
        )
        return np.asarray(
            np.sqrt(2 * np.maximum(0, apart - together) / self.design_effects[:, None])
        )

    def z_needed(self) -> float:
        n_tested = max(
            1, int((self.rows_before[0] + self.rows_after[0] >= LEAST_SEGMENT_ROWS).sum())
        )
        return float(-ndtri(FALSE_CHANGE / 2 / INDEPENDENT_SPLITS / n_tested))


def find_latest(segments: Segments, rows: WeightedRows, times: Floats) -> Latest | None:
    """The rows that should decide, or None if all of them may since nothing is shown to change."""
    counts = PeriodCounts(segments, rows, times)
    if not len(counts.boundaries):
        return None
    z = counts.change_z()
    is_changed = z.max(axis=0) > counts.z_needed()
    if not is_changed.any():
        return None
    changes = z.argmax(axis=0)[is_changed]

    positives_after = counts.positives_after[:, -1]
    rows_after = counts.rows_after[:, -1]
    share_after = rows_after / (rows_after + counts.rows_before[:, -1])
    first = max(changes.max(), np.abs(share_after - LATEST_SHARE).argmin())
    has_enough = np.minimum(positives_after, rows_after - positives_after) >= LEAST_OF_A_CLASS
    if not has_enough.any():
        return None
    since = counts.boundaries[min(first, np.flatnonzero(has_enough)[-1])]
    return Latest(np.flatnonzero(times >= since), since, counts.boundaries[changes.min()])


def _design_effect(rows: WeightedRows, is_later: Flags) -> float:
    """How many times as much two periods differ by chance, because their groups are other ones."""
    if rows.groups is None:
        return 1.0
    residuals = rows.weights * (rows.labels - rows.base_rate)
    return design_effect(residuals * (is_later - is_later.mean()), rows.groups)


def _log_likelihood(positives: Floats, rows: Floats) -> Floats:
    """Of these counts, at their own rate."""
    positives = positives.clip(0, None)  # a difference of sums can fall a hair below 0
    negatives = (rows - positives).clip(0, None)
    rows = np.maximum(positives + negatives, 1e-12)
    return np.asarray(xlogy(positives, positives / rows) + xlogy(negatives, negatives / rows))
