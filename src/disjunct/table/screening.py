"""Find what would make a study misleading: identifiers, give-aways, crowded columns, duplicates."""

import re

import numpy as np

from disjunct._arrays import Floats
from disjunct.errors import Note, listing
from disjunct.table.copies import row_hashes
from disjunct.table.leaks import NAMED_AS_ID, leak_warnings
from disjunct.table.schema import Column
from disjunct.table.table import Table

ANSWERS = ("prediction", "probability", "rule", "trust")
LEAST_ROWS = 10
MANY_DUPLICATES = 0.1
MANY_LEVELS = 50


def is_identifier(column: Column, cells: Floats) -> bool:
    """Whether a column names or counts the rows instead of describing them."""
    known = cells[~np.isnan(cells)]
    if len(known) < LEAST_ROWS or column.is_date:
        return False
    if column.kind == "nominal":
        return bool(np.count_nonzero(np.bincount(known.astype(np.int64))) >= 0.95 * len(known))
    if (known != known.round()).any() or len(np.unique(known)) < len(known):
        return False
    consecutive = known.max() - known.min() == len(known) - 1
    # A counter that some rows were filtered from still rises, mostly by one.
    counts_up = (np.diff(known) > 0).all() and np.median(np.diff(known)) == 1
    return bool(consecutive or counts_up or NAMED_AS_ID.search(column.name))


def find_warnings(table: Table, is_grouped: bool) -> list[Note]:
    notes = leak_warnings(table, is_grouped)
    notes += [
        Note(
            f"Column {column.name!r} is read as {len(column.levels):,} levels, such as "
            f"{listing(column.levels[:2])}, which a tree learns little from.",
            "If they are numbers or times, mend their spelling; otherwise merge them, or "
            "{leave_out}.",
        )
        for column in table.schema
        if len(column.levels) > max(MANY_LEVELS, table.n_rows / 20)
    ]
    notes += [] if is_grouped else _duplicates(table)
    return [note._replace(kind="warning") for note in notes]


def _duplicates(table: Table) -> list[Note]:
    hashes, counts = row_hashes(table), table.class_counts()
    repeats = np.array([(np.diff(np.sort(hashes[table.labels == k])) == 0).sum() for k in (0, 1)])
    is_many = (repeats >= MANY_DUPLICATES * counts) & (repeats >= 5)
    if repeats.sum() < MANY_DUPLICATES * table.n_rows and not is_many[counts.argmin()]:
        return []
    return [
        Note(
            f"{repeats.sum():,} of {table.n_rows:,} rows duplicate an earlier row, among them "
            f"{repeats[1]:,} of the {counts[1]:,} positive ones.",
            "If they are the same case recorded again, copies land in both training and test "
            "folds and flatter every figure: remove them, or keep them in one fold with "
            "{group=duplicates}.",
        )
    ]


def our_answers(names: list[str]) -> set[int]:
    """The columns that `predict` added to a table, if it did."""
    if not set(ANSWERS) <= set(names):
        return set()
    return {
        place
        for place, name in enumerate(names)
        if name in ANSWERS or re.fullmatch(r"reason_\d+", name)
    }
