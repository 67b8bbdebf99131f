"""Put each column's cells in at most 64 bins, so that a condition is one 64-bit mask.

A numeric column is cut at round numbers, so the thresholds that are searched are those printed.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import rel_entr

from disjunct._arrays import Array, Flags, Floats, Ints, sums_by
from disjunct._jit import helper, kernel
from disjunct.table.schema import SECONDS_PER_DAY
from disjunct.table.special_codes import MOST_AT_AN_END, SpecialCodes, find_special_codes
from disjunct.table.table import Table

N_BINS = 64
OTHER_BIN = 62  # holds the levels that have no bin of their own
MISSING_BIN = 63
MISSING_MASK = -1 << MISSING_BIN  # masks are signed, and its bit is the sign
MOST_ORDINARY_BINS = OTHER_BIN - 2 * MOST_AT_AN_END  # which leaves room for special codes
SHORT_NUMBER = 1e-6  # a value is short to write if none that is this close, as a share, is rounder

# A column, and a mask in which bit b is set if the rows of bin b satisfy the condition.
BinCondition = tuple[int, int]


class Bins(NamedTuple):
    cells: Array  # [row, column]
    by_column: Array  # the same, [column, row]
    sizes: Ints  # [column]: the bins in use, apart from OTHER_BIN and MISSING_BIN
    ordinary: Ints  # [column, start or stop]: the bins that are not those of special codes
    nominal: Flags
    in_order: Flags  # numbers, and levels that have an order
    n_levels: Ints  # [column]: those that these rows have, with or without a bin of their own
    is_searched: Flags  # whether a beam search may put a condition on the column
    directions: Ints  # [column]: as the policy has them; see `ColumnConstraints`
    gaps: Ints
    edges: Floats  # [column, bin]: the least value that the bin takes, or its level's code
    means: Floats  # [column, bin]: of a numeric column's values
    counts: Floats  # [column, bin]: rows

    def take(self, columns: Ints) -> "Bins":
        _, *by_column = self
        return Bins(self.cells.take(columns, axis=1), *(each[columns] for each in by_column))


def bin_table(table: Table, n_bins: int) -> Bins:
    """`n_bins` is for a numeric column's ordinary values. Its special codes get a bin each."""
    n_columns = len(table.schema)
    nominal = table.n_levels > 0
    bins = Bins(
        cells=np.empty((table.n_rows, n_columns), np.uint8),
        by_column=np.empty(table.values.shape, np.uint8),
        sizes=np.zeros(n_columns, np.int64),
        ordinary=np.zeros((n_columns, 2), np.int64),
        nominal=nominal,
        in_order=~nominal,
        n_levels=np.zeros(n_columns, np.int64),
        is_searched=np.ones(n_columns, np.bool_),
        directions=np.zeros(n_columns, np.int64),
        gaps=np.zeros(n_columns, np.int64),
        edges=np.full((n_columns, N_BINS), np.inf),
        means=np.zeros((n_columns, N_BINS)),
        counts=np.zeros((n_columns, N_BINS)),
    )
    shares = cut_shares(n_bins)
    for column, values in enumerate(table.values):
        if nominal[column]:
            _bin_levels(bins, column, table)
        else:
            _find_edges(bins, column, table, shares)
            _bin_numbers(bins, column, np.ascontiguousarray(values))
    bins.cells[:] = bins.by_column.T
    np.nan_to_num(
        bins.means, copy=False
    )  # the gaps have none, and the largest may round to infinity
    return bins


def cut_shares(n_bins: int) -> Floats:
    """The shares of rows to cut at: closer in the tails, where a rare class tends to be."""
    even = np.arange(1, n_bins) / n_bins
    return np.asarray(0.25 * even + 0.75 * (1 - np.cos(np.pi * even)) / 2)


def special_bins(bins: Bins, column: int) -> list[int]:
    """The bins of a column's special codes. Each code is its bin's edge."""
    start, stop = bins.ordinary[column]
    return [*range(start), *range(stop, bins.sizes[column])]


def ordinary_bins(bins: Bins, column: int) -> Flags:
    """[bin]: whether it is neither a special code's nor that of the gaps."""
    is_ordinary = np.ones(N_BINS, np.bool_)
    is_ordinary[[*special_bins(bins, column), MISSING_BIN]] = False
    return is_ordinary


def apart_bins(bins: Bins, column: int) -> list[int]:
    """Those of the special codes and the gaps, if they have any rows."""
    return [
        each for each in (*special_bins(bins, column), MISSING_BIN) if bins.counts[column, each]
    ]


def centred(bins: Bins, column: int, features: Floats) -> Floats:
    """`features[feature, bin]`, less their means. A gap or a special code gets the mean."""
    is_ordinary = ordinary_bins(bins, column)
    counts = bins.counts[column] * is_ordinary
    means = features @ counts / max(1.0, counts.sum())
    return np.asarray((features - means[:, None]) * (counts > 0))


def bins_in(mask: int) -> Flags:
    return np.asarray((mask >> np.arange(N_BINS)) & 1 == 1)


def as_mask(has_bin: Flags) -> int:
    return int((has_bin.astype(np.int64) << np.arange(N_BINS)).sum())


def _find_edges(bins: Bins, column: int, table: Table, shares: Floats) -> None:
    values = table.values[column]
    ordered = np.sort(values)[: len(values) - np.isnan(values).sum()]
    is_date = table.schema[column].is_date
    below, above = SpecialCodes() if is_date else find_special_codes(ordered)
    if below:
        ordered = ordered[ordered > below[-1]]
    if above:
        ordered = ordered[ordered < above[0]]

    edges = bins.edges[column]
    start = len(below)
    stop = start + find_cuts(ordered, shares, float(SECONDS_PER_DAY * is_date), edges[start:])
    if below:
        edges[: start + 1] = [*below, ordered[0]]
    edges[stop : stop + len(above)] = above
    bins.ordinary[column] = start, stop
    bins.sizes[column] = stop + len(above)


def _bin_levels(bins: Bins, column: int, table: Table) -> None:
    """Where there are too many levels, only some get a bin."""
    n_levels = table.n_levels[column]
    values = table.values[column]
    codes = np.where(np.isnan(values), n_levels, values).astype(np.int64)
    rows = np.bincount(codes, minlength=n_levels + 1)[:-1]
    listed = np.flatnonzero(rows)
    bins.n_levels[column] = len(listed)
    described = table.schema[column]
    # Risk need not rise or fall through a year, so any of a cycle's levels may go together.
    bins.in_order[column] = (
        described.is_ordered and not described.is_cycle and len(listed) <= OTHER_BIN
    )
    if len(listed) > OTHER_BIN:
        positives = sums_by(codes, 1.0 * table.labels)[listed]
        listed = np.sort(listed[_first_levels(rows[listed], positives)[:OTHER_BIN]])

    bin_of_code = np.full(n_levels + 1, OTHER_BIN, np.uint8)
    bin_of_code[listed] = np.arange(len(listed))
    bin_of_code[-1] = MISSING_BIN
    bins.by_column[column] = bin_of_code[codes]
    bins.sizes[column] = len(listed)
    n_ordinary = len(listed)
    if bins.in_order[column]:  # a level that is not on the scale stands apart, as a code does
        n_ordinary = int(np.count_nonzero(listed < len(described.scale)))
    bins.ordinary[column] = 0, n_ordinary
    bins.edges[column, : len(listed)] = listed
    bins.counts[column] = np.bincount(bins.by_column[column], minlength=N_BINS)


def _first_levels(rows: Ints, positives: Floats) -> Ints:
    """The commonest, after any whose rate is beyond chance among so many levels.

    To choose all by their rates would make a column of noise look as if its levels differed.
    """
    expected = rows * positives.sum() / rows.sum()
    log_ratios = rel_entr(positives, expected) + rel_entr(rows - positives, rows - expected)
    is_clear = log_ratios > np.log(100 * len(rows))  # chance does that in under 1 table of 100
    return np.lexsort((-rows, ~is_clear))


@kernel
def find_cuts(ordered: Floats, shares: Floats, unit: float, edges: Floats) -> int:
    """Fill `edges` with the roundest number near each share of the rows, and return how many.

    A column with few distinct values is cut at each of them.
    """
    n_rows = len(ordered)
    edges[0] = -np.inf
    n_edges = 1
    n_distinct = 1
    for row in range(1, n_rows):
        n_distinct += ordered[row] > ordered[row - 1]
    if n_distinct <= len(shares) + 1:
        for row in range(1, n_rows):
            value = ordered[row]
            if value > ordered[row - 1]:
                is_short = roundest(value - abs(value) * SHORT_NUMBER, value, unit) == value
                edges[n_edges] = value if is_short else roundest(ordered[row - 1], value, unit)
                n_edges += 1
        return n_edges

    first_above = 0  # the first row at or above the last cut
    for place in range(len(shares)):
        step = shares[place] - (shares[place - 1] if place else 0.0)
        low = max(first_above, int((shares[place] - step / 3) * n_rows - 0.5))
        high = min(n_rows - 1, max(low + 1, int((shares[place] + step / 3) * n_rows + 0.5)))
        if low > n_rows * (shares[place] + step / 3):
            continue
        while high < n_rows - 1 and ordered[high] == ordered[low]:  # cut after a run of equals
            high += 1
        if ordered[high] > ordered[low]:
            edges[n_edges] = roundest(ordered[low], ordered[high], unit)
            while ordered[first_above] < edges[n_edges]:
                first_above += 1
            n_edges += 1
    return n_edges


@helper
def roundest(low: float, high: float, unit: float) -> float:
    """The number with the fewest digits that is above `low` and at most `high`.

    With a `unit`, such as a day, it is a whole number of those if one fits.
    """
    if unit:
        day = max(np.floor((low / 2 + high / 2) / unit + 0.5), np.floor(low / unit) + 1) * unit
        return float(day) if day <= high else high
    if low <= 0 == high or low < 0 < high:
        return 0.0
    top = int(np.floor(np.log10(max(abs(low), abs(high)))))
    for power in range(min(top, 22), max(top - 15, -23), -1):
        scale = 10.0 ** abs(power)  # exact, so that dividing by it gives the nearest double
        middle = low / 2 + high / 2
        nearest = np.floor((middle / scale if power > 0 else middle * scale) + 0.5)
        for whole in (nearest, nearest + 1):  # rounding can put the nearest on `low` itself
            candidate: float = whole * scale if power > 0 else whole / scale
            if low < candidate <= high:
                return candidate
    return high


@kernel
def _bin_numbers(bins: Bins, column: int, values: Floats) -> None:
    edges, means, counts = bins.edges[column], bins.means[column], bins.counts[column]
    for row in range(len(values)):
        value, found = values[row], 0
        for step in (32, 16, 8, 4, 2, 1):  # a binary search without branches
            found += step * (edges[np.uint64(found + step)] <= value)
        found = MISSING_BIN if np.isnan(value) else found
        bins.by_column[column, row] = found
        counts[found] += 1
        means[found] += value / len(values)  # a plain sum could overflow
    for found in range(N_BINS):
        means[found] = means[found] / counts[found] * len(values) if counts[found] else 0.0
