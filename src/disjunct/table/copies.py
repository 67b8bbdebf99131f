"""Find the rows that may be copies of one case.

Identical rows are rows, and count in full in every rate. But copies of one case must stay in one
fold, or the held-out rows would not be new, and they are only one case's worth of evidence.
"""

from dataclasses import replace
from functools import lru_cache
from zlib import crc32

import numpy as np

from disjunct._arrays import Array, Ints, sums_by
from disjunct.table.schema import loose_key
from disjunct.table.table import Table, rarest, sampled

PROBED_ROWS = 2_000  # enough to tell how often two rows agree in a column
# Identical rows are taken for different cases if chance would give a row more twins than this.
TWINS_BY_CHANCE = 0.05
# Or if more than this share of the sets that hold the rarer class hold the other too. Copies never
# do, and this also catches columns that depend on each other, which the first test cannot.
MIXED_SETS = 0.25
LEAST_COPIED = 0.01  # of either class; fewer copies move no figure by a point
# A set is a block of different cases, such as applicants without a record, if it is this many times
# as large as its class's usual set and holds this share of the table. Kept in one fold, a block
# would be one that the other folds have never seen.
BLOCK_MULTIPLE = 10
BLOCK_SHARE = 0.01


def feature_hashes(table: Table) -> Array:
    """[row]: equal for rows with equal values, however the levels are numbered."""
    return _hashed(table, np.zeros(table.n_rows, np.uint64))


def row_hashes(table: Table) -> Array:
    """The same for rows whose labels are equal too."""
    return _hashed(table, table.labels.astype(np.uint64))


class Digest:
    """A text by which to know the same rows again, in any order, from some of their columns."""

    def __init__(self, columns: set[int]) -> None:
        self.columns = columns
        self.n_rows = 0
        self._total = 0

    def add(self, table: Table) -> None:
        self.n_rows += table.n_rows
        self._total += int(row_hashes(only_columns(table, self.columns)).sum())

    def __str__(self) -> str:
        return f"{self.n_rows}:{self._total % 2**64:016x}"


def digest_of(table: Table, columns: set[int]) -> str:
    digest = Digest(columns)
    digest.add(table)
    return str(digest)


def only_columns(table: Table, columns: set[int]) -> Table:
    kept = sorted(columns)
    schema = tuple(table.schema[each] for each in kept)
    return replace(table, schema=schema, values=table.values[kept])


def find_copies(table: Table) -> Ints | None:
    """[row]: the number of its case, or None if the table has no copies to speak of."""
    if could_repeat_by_chance(table):
        return None
    _, set_of_row, sizes = np.unique(feature_hashes(table), return_inverse=True, return_counts=True)
    positives = sums_by(set_of_row, 1.0 * table.labels)
    is_mixed = (positives > 0) & (positives < sizes)
    has_rarer_class = positives > 0 if rarest(table.class_counts()) == 1 else positives < sizes
    if is_mixed.sum() > max(1, MIXED_SETS * has_rarer_class.sum()):
        return None

    is_copied = (sizes > 1) & ~is_mixed
    is_common = False
    for label, n_rows in enumerate(table.class_counts()):
        own = (positives > 0) == label
        if own.any():
            largest = max(BLOCK_MULTIPLE * np.median(sizes[own]), BLOCK_SHARE * table.n_rows)
            is_copied[own & (sizes > largest)] = False
            is_common |= (sizes[own & is_copied] - 1).sum() >= LEAST_COPIED * n_rows
    if not is_common:
        return None
    cases = np.where(is_copied[set_of_row], set_of_row, len(sizes) + np.arange(table.n_rows))
    return np.asarray(np.unique(cases, return_inverse=True)[1])


def could_repeat_by_chance(table: Table) -> bool:
    """Whether its columns have so few values that different cases could well look the same."""
    twins = float(table.n_rows)
    for cells in table.values[:, sampled(table.n_rows, PROBED_ROWS)]:
        _, counts = np.unique(cells, return_counts=True)
        # Sets of copies add about as many pairs in every column, so only chance multiplies up.
        twins *= (counts * (counts - 1)).sum() / max(1, len(cells) * (len(cells) - 1))
        if twins < TWINS_BY_CHANCE:
            return False
    return True


def _hashed(table: Table, hashes: Array) -> Array:
    for column, cells in zip(table.schema, table.values, strict=True):
        if column.levels:
            codes = np.nan_to_num(cells, nan=-1).astype(np.int64)
            cells = _level_keys(column.levels)[codes]
        bits = np.where(np.isnan(cells), np.inf, cells + 0.0).view(np.uint64)
        # The multiplier and shifts of xorshift*, which spread every bit over the others.
        hashes = (hashes ^ bits ^ (bits >> np.uint64(32))) * np.uint64(0x2545F4914F6CDD1D)
        hashes ^= hashes >> np.uint64(29)
    return hashes


@lru_cache(maxsize=32)  # every part of a long table has the same levels
def _level_keys(levels: tuple[str, ...]) -> Array:
    """A number for each level that depends on its text alone, and a last one for a gap."""
    keys = np.array([*(crc32(ascii(loose_key(level)).encode()) for level in levels), 0])
    return keys if len(np.unique(keys)) == len(keys) else np.arange(len(keys))
