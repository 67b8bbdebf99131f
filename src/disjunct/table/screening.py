"""Find what would make a study misleading: identifiers, give-aways, crowded columns, duplicates."""

import re

import numpy as np

from disjunct._arrays import Floats, Ints
from disjunct.errors import Note, listing
from disjunct.table.schema import Column
from disjunct.table.table import Table

_NAMED_AS_ID = re.compile(r"(?i:(^|[\W_])(id|index|uuid|row|rownum))$|[a-z]I[dD]$|^(?i:id[\W_])")
LEAST_ROWS = 10
GIVE_AWAY = 0.99  # the balanced accuracy of one column alone
SAMPLE_ROWS = 20_000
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
    return bool(consecutive or counts_up or _NAMED_AS_ID.search(column.name))


def find_warnings(table: Table) -> list[Note]:
    step = table.n_rows // SAMPLE_ROWS + 1
    rows = np.flatnonzero((table.labels == 1) | (np.arange(table.n_rows) % step == 0))
    notes = [
        Note(
            f"Column {column.name!r} alone gives the target away.",
            "If it is only known after the outcome, {leave_out}.",
        )
        for column, cells in zip(table.schema, table.values, strict=True)
        if _gives_away(column, cells[rows], table.labels[rows])
    ]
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
    if (repeats := _count_duplicates(table)) >= MANY_DUPLICATES * table.n_rows:
        notes.append(
            Note(
                f"{repeats:,} of {table.n_rows:,} rows duplicate an earlier row.",
                "If they are the same case recorded again, copies land in both training and test "
                "folds and flatter every figure: remove them, or keep them together with {group}.",
            )
        )
    return [note._replace(kind="warning") for note in notes]


def _gives_away(column: Column, cells: Floats, labels: Ints) -> bool:
    totals = np.bincount(labels)
    if totals.min() < 5:
        return False
    distinct, codes = np.unique(cells, return_inverse=True)  # the gaps come last, as one value
    shares = np.bincount(2 * codes + labels, minlength=2 * len(distinct)).reshape(-1, 2) / totals
    if column.kind == "nominal":
        repeated = np.bincount(codes) >= 3  # a level seen once or twice predicts anything
        return bool(shares[repeated].max(axis=1).sum() / 2 >= GIVE_AWAY)
    gaps = shares[-1] if np.isnan(distinct[-1]) else np.zeros(2)
    below = np.cumsum(shares[~np.isnan(distinct)], axis=0)
    right = below.max(axis=1) + (1 - gaps - below).max(axis=1) + gaps.max()
    return bool(right.max(initial=0) / 2 >= GIVE_AWAY)


def _count_duplicates(table: Table) -> int:
    hashes = table.labels.astype(np.uint64)
    for cells in table.values:
        bits = cells.view(np.uint64)
        hashes = (hashes ^ bits ^ (bits >> np.uint64(32))) * np.uint64(0x2545F4914F6CDD1D)
    return int((np.diff(np.sort(hashes)) == 0).sum())
