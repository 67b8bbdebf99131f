"""Each column's order, found once and handed down to subsets of the rows."""

from typing import NamedTuple

import numpy as np

from disjunct._arrays import Floats, Ints
from disjunct._jit import kernel
from disjunct._threads import Threads
from disjunct.data.table import Table


class SortedTable(NamedTuple):
    """A table and, in `order[column]`, its rows from the lowest value up, gaps last."""

    table: Table
    order: Ints

    def take(self, rows: Ints) -> "SortedTable":
        """The given distinct rows, without sorting again."""
        renumbered = np.full(self.table.n_rows, -1, np.int32)
        renumbered[rows] = np.arange(len(rows))
        order = np.empty((len(self.order), len(rows)), np.int32)
        _keep_in_order(self.order, renumbered, order)
        return SortedTable(self.table.take(rows), order)


def sort_table(table: Table, jobs: int = 1) -> SortedTable:
    order = np.empty(table.values.shape, np.int32)

    def sort_columns(start: int, stop: int) -> None:
        for column in range(start, stop):
            order[column] = _argsort(table.values[column])

    with Threads(jobs) as threads:
        threads.share(sort_columns, len(order))
    return SortedTable(table, order)


def _argsort(values: Floats) -> Ints:
    # NumPy leaves its vectorised sort when it meets a NaN; no cell is infinite.
    gaps = np.isnan(values)
    return np.argsort(np.where(gaps, np.inf, values) if gaps.any() else values)


@kernel
def _keep_in_order(order: Ints, renumbered: Ints, kept: Ints) -> None:
    """Copy each column's order under the new row numbers, skipping the rows numbered -1."""
    for column in range(len(order)):
        filled = 0
        for row in order[column]:
            if filled < kept.shape[1]:
                kept[column, filled] = renumbered[row]
                filled += renumbered[row] >= 0
