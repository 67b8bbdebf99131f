"""Put a table in one form, whatever its order and whether copies are rows or weights.

A search is then repeatable, and copies of one case cannot sit on both sides of an inner fold.
"""

from dataclasses import replace
from zlib import crc32

import numpy as np

from disjunct._arrays import Array
from disjunct.table.schema import loose_key
from disjunct.table.table import Table

PROBE_ROWS, MOST_EXPANDED_ROWS = 2_000, 2_000_000


def row_hashes(table: Table) -> Array:
    """Equal for equal rows and labels, however the levels are numbered."""
    hashes = table.labels.astype(np.uint64)
    for column, cells in zip(table.schema, table.values, strict=True):
        if column.levels:
            keys = np.array(
                [*(crc32(ascii(loose_key(each)).encode()) for each in column.levels), 0]
            )
            codes = np.nan_to_num(cells, nan=-1).astype(np.int64)
            cells = (keys if len(np.unique(keys)) == len(keys) else np.arange(len(keys)))[codes]
        bits = np.where(np.isnan(cells), np.inf, cells + 0.0).view(np.uint64)
        hashes = (hashes ^ bits ^ (bits >> np.uint64(32))) * np.uint64(0x2545F4914F6CDD1D)
        hashes ^= hashes >> np.uint64(29)
    return hashes


def could_repeat_by_chance(table: Table) -> bool:
    """Whether its columns have so few values that different cases could well look the same."""
    chance = float(table.n_rows)
    for cells in table.values[:, :PROBE_ROWS]:
        counts = np.unique(cells, return_counts=True)[1]
        chance *= (counts**2).sum() / len(cells) ** 2
        if chance < 1e-4:
            return False
    return True


def canonical(table: Table) -> Table:
    """Copies become weights or, where rows may be alike by chance, whole weights become copies."""
    _, first, group = np.unique(row_hashes(table), return_index=True, return_inverse=True)
    distinct, weights = table.take(first), 1.0 * np.bincount(group, table.row_weights())
    if not could_repeat_by_chance(distinct):
        return replace(distinct, weights=None if np.ptp(weights) == 0 else weights)
    if (table.row_weights() % 1).any() or weights.sum() > max(MOST_EXPANDED_ROWS, table.n_rows):
        return table.take(np.argsort(group, kind="stable"))
    rows = np.repeat(np.arange(len(first)), weights.astype(np.int64))
    return replace(distinct.take(rows), weights=None)
