"""Each column's order, found once and handed down to subsets of the rows."""

from typing import NamedTuple

import numpy as np

from disjunct._arrays import Floats, Ints
from disjunct._jit import helper, kernel
from disjunct._threads import Threads
from disjunct.table.table import Table

# A sort key is a value's leading 33 bits, as three digits, and then its row.
N_DIGITS, DIGIT_BITS, ROW_BITS = 3, 11, 31
ROW_MASK, SIGN_BIT = (1 << ROW_BITS) - 1, -(1 << 63)


class SortedTable(NamedTuple):
    """A table and, in `order[column]`, its rows from the lowest value up, gaps last."""

    table: Table
    order: Ints

    def take(self, rows: Ints) -> "SortedTable":
        """The given distinct rows, without sorting again."""
        if not len(self.order):
            return without_order(self.table.take(rows))
        renumbered = np.full(self.table.n_rows, -1, np.int32)
        renumbered[rows] = np.arange(len(rows))
        order = np.empty((len(self.order), len(rows)), np.int32)
        _keep_in_order(self.order, renumbered, order)
        return SortedTable(self.table.take(rows), order)


def without_order(table: Table) -> SortedTable:
    """For a learner that grows no tree, and so never asks for it."""
    return SortedTable(table, np.empty((0, table.n_rows), np.int32))


def sort_table(table: Table, jobs: int = 1) -> SortedTable:
    order = np.empty(table.values.shape, np.int32)

    def sort_columns(start: int, stop: int) -> None:
        keys = np.empty((2, table.n_rows), np.int64)
        for values, rows in zip(table.values[start:stop], order[start:stop], strict=True):
            _make_keys(values, keys[0])
            _radix_sort(keys[0], keys[1])
            if not _keys_to_rows(values, keys[1], rows):
                rows[:] = np.argsort(values)

    with Threads(jobs) as threads:
        threads.share(sort_columns, len(order))
    return SortedTable(table, order)


@kernel
def _make_keys(values: Floats, keys: Ints) -> None:
    """A rounded value above its row. A larger value never rounds lower, and gaps come last."""
    # Measured from one of their own, values far from zero, such as dates, round apart too.
    origin = np.inf
    for value in values:
        origin = value if abs(value) < abs(origin) else origin
    offsets = keys.view(np.float64)
    for row in range(len(values)):
        offsets[row] = values[row] - origin
    for row in range(len(values)):
        bits = keys[row] ^ (keys[row] >> 63 | SIGN_BIT)  # as unsigned integers, these keep order
        keys[row] = (-1 if np.isnan(values[row]) else bits) & ~ROW_MASK | row


@kernel
def _radix_sort(keys: Ints, spare: Ints) -> None:
    """Sort by the bits above the row, keeping the order of ties. The result is in `spare`."""
    places = np.zeros((N_DIGITS, 1 << DIGIT_BITS), np.uint32)
    for key in keys:
        for digit in range(N_DIGITS):
            places[digit, _digit_of(key, digit)] += 1
    for digit in range(N_DIGITS):
        total, place = 0, places[digit]
        for bucket in range(len(place)):
            place[bucket], total = total, total + place[bucket]
        for i in range(len(keys)):
            bucket = _digit_of(keys[i], digit)
            spare[place[bucket]] = keys[i]
            place[bucket] += 1
        keys, spare = spare, keys


@helper
def _digit_of(key: int, digit: int) -> int:
    shifted = key >> (ROW_BITS + digit * DIGIT_BITS)
    return np.uint64(shifted & ((1 << DIGIT_BITS) - 1))  # type: ignore[return-value]


@kernel
def _keys_to_rows(values: Floats, keys: Ints, rows: Ints) -> bool:
    """Strip sorted keys to rows, and order those that rounding tied; False if they are many."""
    moves_left = 4 * len(keys)
    for position in range(len(keys)):
        row, place = keys[position] & ROW_MASK, position
        while place and (keys[place - 1] ^ keys[position]) >> ROW_BITS == 0:
            if not values[rows[place - 1]] > values[row]:
                break
            rows[place], place = rows[place - 1], place - 1
        rows[place] = row
        moves_left -= position - place
        if moves_left < 0:
            return False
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
