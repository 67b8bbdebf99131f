"""Know a row again by its values."""

from dataclasses import replace
from functools import lru_cache
from zlib import crc32

import numpy as np

from disjunct._arrays import Array, Floats
from disjunct.table.schema import Column, loose_key
from disjunct.table.table import Table


def feature_hashes(table: Table) -> Array:
    """[row]: equal for rows with equal values, however the levels are numbered."""
    return _hashed(table, np.zeros(table.n_rows, np.uint64))


def row_hashes(table: Table) -> Array:
    """The same for rows whose labels are equal too."""
    return _hashed(table, table.labels.astype(np.uint64))


class Digest:
    """A text by which to know the same rows again, in any order, from some of their columns."""

    def __init__(self, columns: list[int]) -> None:
        self.columns = columns
        self.n_rows = 0
        self._total = 0

    def add(self, table: Table) -> None:
        self.n_rows += table.n_rows
        self._total += int(row_hashes(only_columns(table, self.columns)).sum())

    def __str__(self) -> str:
        return f"{self.n_rows}:{self._total % 2**64:016x}"


def digest_of(table: Table, columns: set[int]) -> str:
    digest = Digest(sorted(columns))
    digest.add(table)
    return str(digest)


def only_columns(table: Table, columns: list[int]) -> Table:
    schema = tuple(table.schema[each] for each in columns)
    return replace(table, schema=schema, values=table.values[columns])


def cell_hashes(column: Column, cells: Floats) -> Array:
    """[row]: of one column."""
    return _mixed_in(np.zeros(len(cells), np.uint64), column, cells)


def _hashed(table: Table, hashes: Array) -> Array:
    for column, cells in zip(table.schema, table.values, strict=True):
        hashes = _mixed_in(hashes, column, cells)
    return hashes


def _mixed_in(hashes: Array, column: Column, cells: Floats) -> Array:
    if column.levels:
        codes = np.nan_to_num(cells, nan=-1).astype(np.int64)
        cells = _level_keys(column.levels)[codes]
    bits = np.where(np.isnan(cells), np.inf, cells + 0.0).view(np.uint64)
    # The multiplier and shifts of xorshift*, which spread every bit over the others.
    hashes = (hashes ^ bits ^ (bits >> np.uint64(32))) * np.uint64(0x2545F4914F6CDD1D)
    return np.asarray(hashes ^ (hashes >> np.uint64(29)))


@lru_cache(maxsize=32)  # every part of a long table has the same levels
def _level_keys(levels: tuple[str, ...]) -> Array:
    """A number for each level that depends on its text alone, and a last one for a gap."""
    keys = np.array([*(crc32(ascii(loose_key(level)).encode()) for level in levels), 0])
    return keys if len(np.unique(keys)) == len(keys) else np.arange(len(keys))
