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
    """Sorting integers that hold a rounded value and its row is much faster than argsort."""
    row_bits, keys = len(values).bit_length(), np.empty(len(values), np.int64)
    _make_keys(values, np.fmin.reduce(values), np.fmax.reduce(values), row_bits, keys)
    keys.sort()
    return keys if _keys_to_rows(values, row_bits, keys) else np.argsort(values)


@kernel
def _make_keys(values: Floats, low: float, high: float, row_bits: int, keys: Ints) -> None:
    """A larger value never gets a smaller key, and gaps get the largest."""
    steps = 1 << (62 - row_bits)
    for row in range(len(values)):
        share = (values[row] / 2 - low / 2) / (high / 2 - low / 2)  # halved, so as not to overflow
        step = 2 * steps - 1 if np.isnan(values[row]) else int(share * steps) if share > 0 else 0
        keys[row] = step << row_bits | row


@kernel
def _keys_to_rows(values: Floats, row_bits: int, keys: Ints) -> bool:
    """Strip sorted keys to their rows; False if rounding has put two close values out of order."""
    previous = -1
    for place in range(len(keys)):
        step, keys[place] = keys[place] >> row_bits, keys[place] & ((1 << row_bits) - 1)
        if step == previous and values[keys[place]] < values[keys[place - 1]]:
            return False
        previous = step
    return True


@kernel
def _keep_in_order(order: Ints, renumbered: Ints, kept: Ints) -> None:
    """Copy each column's order under the new row numbers, skipping the rows numbered -1."""
    for column in range(len(order)):
        filled = 0
        for row in order[column]:
            if filled < kept.shape[1]:
                kept[column, filled] = renumbered[row]
                filled += renumbered[row] >= 0
