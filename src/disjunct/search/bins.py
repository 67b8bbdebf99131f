"""Put each column's cells in at most 64 bins, so that a condition is one 64-bit mask.

A numeric column is cut at round numbers, so the thresholds that are searched are those printed.
"""

from typing import NamedTuple

import numpy as np

from disjunct._arrays import Array, Flags, Floats, Ints
from disjunct._jit import helper, kernel
from disjunct.table.schema import SECONDS_PER_DAY
from disjunct.table.table import Table

N_BINS = 64
OTHER_BIN = 62  # holds the levels that have no bin of their own
MISSING_BIN = 63
MISSING_MASK = -1 << MISSING_BIN  # masks are signed, and its bit is the sign


class Bins(NamedTuple):
    cells: Array  # [row, column]
    by_column: Array  # the same, [column, row]
    sizes: Ints  # [column]: the bins in use, apart from OTHER_BIN and MISSING_BIN
    nominal: Flags
    has_gaps: Flags
    edges: Floats  # [column, bin]: the least value that the bin takes, or its level's code
    means: Floats  # [column, bin]: of a numeric column's values
    counts: Floats  # [column, bin]: rows


def bin_table(table: Table, n_bins: int) -> Bins:
    """`n_bins` is for numeric columns. Their cuts lie closer together in the tails."""
    shape, nominal = (len(table.schema), N_BINS), table.n_levels > 0
    bins = Bins(
        cells=np.empty((table.n_rows, shape[0]), np.uint8),
        by_column=np.empty(table.values.shape, np.uint8),
        sizes=np.zeros(shape[0], np.int64),
        nominal=nominal,
        has_gaps=np.asarray(np.isnan(table.values).any(axis=1)),
        edges=np.full(shape, np.inf),
        means=np.zeros(shape),
        counts=np.zeros(shape),
    )
    even = np.arange(1, n_bins) / n_bins
    shares = 0.25 * even + 0.75 * (1 - np.cos(np.pi * even)) / 2
    for column, values in enumerate(table.values):
        if nominal[column]:
            _bin_levels(bins, column, table)
        else:
            unit = SECONDS_PER_DAY if table.schema[column].is_date else 0
            ordered = np.sort(values)[: len(values) - np.isnan(values).sum()]
            bins.sizes[column] = find_cuts(ordered, shares, float(unit), bins.edges[column])
            _bin_numbers(bins, column, np.ascontiguousarray(values))
    bins.cells[:] = bins.by_column.T
    return bins


def _bin_levels(bins: Bins, column: int, table: Table) -> None:
    """Where there are too many levels, those that stray furthest from the base rate get a bin."""
    n_levels, values = table.n_levels[column], table.values[column]
    codes = np.where(np.isnan(values), n_levels, values).astype(np.int64)
    rows = np.bincount(codes, minlength=n_levels + 1)[:-1]
    listed = np.flatnonzero(rows)
    if len(listed) > OTHER_BIN:
        excess = np.bincount(codes, table.labels - table.labels.mean())[listed]
        listed = np.sort(
            listed[np.argsort(-(excess**2) / (rows[listed] + 10), kind="stable")[:OTHER_BIN]]
        )
    lookup = np.full(n_levels + 1, OTHER_BIN, np.uint8)
    lookup[listed], lookup[-1] = np.arange(len(listed)), MISSING_BIN
    bins.by_column[column], bins.sizes[column] = lookup[codes], len(listed)
    bins.edges[column, : len(listed)] = listed
    bins.counts[column] = np.bincount(bins.by_column[column], minlength=N_BINS)


@kernel
def find_cuts(ordered: Floats, shares: Floats, unit: float, edges: Floats) -> int:
    """Fill `edges` with the roundest number near each share of the rows, and return how many.

    A column with few distinct values is cut between every two of them.
    """
    n_rows, n_edges, n_distinct = len(ordered), 1, 1
    edges[0] = -np.inf
    for row in range(1, n_rows):
        n_distinct += ordered[row] > ordered[row - 1]
    if n_distinct <= len(shares) + 1:
        for row in range(1, n_rows):
            if ordered[row] > ordered[row - 1]:
                edges[n_edges] = roundest(ordered[row - 1], ordered[row], unit)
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
    if low < 0 <= high:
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
