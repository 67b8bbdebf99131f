"""The sums from which a rate and its evidence follow, added up a part of a table at a time."""

from typing import NamedTuple

import numpy as np

from disjunct._arrays import Floats, Ints, sums_by
from disjunct.metrics.evidence import Counts, Pairs


class ClassSums(NamedTuple):
    """Arrays [segment, class]. The last segment has every row."""

    rows: Floats
    weights: Floats
    squares: Floats  # of the weights

    @property
    def base_rate(self) -> float:
        return float(self.weights[-1, 1] / self.weights[-1].sum())

    @property
    def segment_rows(self) -> list[int]:
        """Of all segments but the last."""
        return [round(count) for count in self.rows[:-1].sum(axis=1).tolist()]

    @property
    def shares(self) -> Floats:
        return np.asarray(self.weights[:-1].sum(axis=1) / self.weights[-1].sum())

    def counts(self) -> Counts:
        """Of all segments but the last, as `WeightedRows.counts` gives them."""
        with np.errstate(invalid="ignore"):
            scales = self.squares / self.weights
            effective = np.nan_to_num(self.weights / scales)
        odds_scales = scales[:, 1] / scales[:, 0]
        overall_scale = np.nan_to_num(odds_scales[-1], nan=1.0)
        return Counts(
            positives=effective[:-1, 1],
            negatives=effective[:-1, 0],
            odds_scale=np.nan_to_num(odds_scales[:-1], nan=overall_scale),
            shares=self.shares,
            base_rate=self.base_rate,
        )


class RunningSums:
    """`ClassSums` for each of some groups of the rows."""

    def __init__(self, n_segments: int, n_groups: int) -> None:
        self._n_cells = 2 * n_groups  # a cell is a group and a class
        self._sums = np.zeros((len(ClassSums._fields), n_segments + 1, n_groups, 2))

    def add(self, members: Pairs, labels: Ints, weights: Floats | None, groups: Ints) -> None:
        """The other arguments are by row."""
        cell_of_row = 2 * groups + labels
        cell_of_pair = members.segments * self._n_cells + cell_of_row[members.rows]

        def sums(row_values: Floats | None) -> Floats:
            pair_values = None if row_values is None else row_values[members.rows]
            by_segment = sums_by(cell_of_pair, pair_values, members.n_segments * self._n_cells)
            of_all = sums_by(cell_of_row, row_values, self._n_cells)
            return np.append(by_segment, of_all).reshape(self._sums.shape[1:])

        rows = sums(None)
        if weights is None:
            self._sums += rows
        else:
            self._sums += np.array([rows, sums(weights), sums(weights * weights)])

    def of(self, group: int | None = None) -> ClassSums:
        """By default, of all groups together."""
        if group is None:
            return ClassSums(*self._sums.sum(axis=2))
        return ClassSums(*self._sums[:, :, group])
