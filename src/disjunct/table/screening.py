"""Find what would make a study misleading: identifiers, give-aways, crowded columns, duplicates."""

import re

import numpy as np

from disjunct._arrays import Floats, Ints
from disjunct._text import words_in_name
from disjunct.errors import Note, listing
from disjunct.table.leaks import NAMED_AS_ID, leak_warnings
from disjunct.table.long_tables import Sampling
from disjunct.table.schema import Column
from disjunct.table.splits import Splitter
from disjunct.table.table import Table

ANSWERS = ("prediction", "probability", "rule", "trust")
# Scoring a table again renames its earlier answers, and the SQL keeps its working columns.
_ANSWER = re.compile(rf"(input_)?({'|'.join(ANSWERS)}|reason_(code_)?\d+)|dj_\w+")
_EXTRA = re.compile(r"points(_\d+)?|band|expected_amount|what_if(_.+)?")
_LAST_WORDS_OF_IDENTIFIERS = {"number", "no", "nbr", "nr", "num", "key", "ref", "reference"}
LEAST_ROWS = 10
# Of a column's cells, so many are distinct in an identifier. If its name says so, fewer will do,
# since a patient or a policy may recur. Its numbers must then be too large for a count.
DISTINCT_SHARE = 0.95
NAMED_DISTINCT_SHARE = 0.5
LEAST_SERIAL = 100
MOST_COUNTER_STEP = 2  # per row, on average: up to half of the rows may have been filtered out
MANY_DUPLICATES = 0.1
MANY_LEVELS = 50


def is_identifier(column: Column, cells: Floats, sampling: Sampling | None = None) -> bool:
    """Whether a column names or counts the rows instead of describing them."""
    known = cells[~np.isnan(cells)]
    if len(known) < LEAST_ROWS or column.is_date:
        return False
    if column.kind == "numeric" and (known != known.round()).any():
        return False
    distinct_share = len(np.unique(known)) / len(known)
    is_serial = column.kind == "nominal" or np.median(known) >= LEAST_SERIAL
    if (
        is_serial
        and distinct_share >= NAMED_DISTINCT_SHARE
        and _is_named_as_identifier(column.name)
    ):
        return True
    if column.kind == "nominal":
        return distinct_share >= DISTINCT_SHARE
    if distinct_share < 1:
        return False
    if sampling and _counts_a_long_table(cells, sampling):
        return True
    consecutive = known.max() - known.min() == len(known) - 1
    # A counter that some rows were filtered from still rises, mostly by one.
    counts_up = (np.diff(known) > 0).all() and np.median(np.diff(known)) == 1
    return bool(consecutive or counts_up or NAMED_AS_ID.search(column.name))


def _counts_a_long_table(cells: Floats, sampling: Sampling) -> bool:
    """Of distinct whole numbers. A sample leaves holes in a counter, but spans as much."""
    is_known = ~np.isnan(cells)
    steps = np.diff(cells[is_known]) / np.diff(sampling.rows[is_known])
    if (steps > 0).all() and np.median(steps) < MOST_COUNTER_STEP:
        return True
    return bool(np.ptp(cells[is_known]) < sampling.n_rows)


def _is_named_as_identifier(name: str) -> bool:
    """As SK_ID_CURR and policy_number are, and number_of_claims is not."""
    words = [word.lower() for word in words_in_name(name)]
    return "id" in words or (bool(words) and words[-1] in _LAST_WORDS_OF_IDENTIFIERS)


def find_warnings(table: Table, splitter: Splitter, sampling: Sampling | None) -> list[Note]:
    is_grouped = splitter.groups is not None
    notes = leak_warnings(table, is_grouped, sampling)
    notes += [
        Note(
            f"Column {column.name!r} is read as {len(column.levels):,} levels, such as "
            f"{listing(column.levels[:2])}, which a tree learns little from.",
            "If they are numbers or times, mend their spelling; otherwise merge them, or "
            "{leave_out}.",
            counts_rows=True,
        )
        for column in table.schema
        if len(column.levels) > max(MANY_LEVELS, table.n_rows / 20)
    ]
    warnings = [note._replace(kind="warning") for note in notes]
    if splitter.copies is None or is_grouped:
        return warnings
    return [*warnings, _copies_note(table, splitter.copies, splitter.times is not None)]


def _copies_note(table: Table, copies: Ints, is_by_time: bool) -> Note:
    _, first_rows = np.unique(copies, return_index=True)
    n_copies = table.n_rows - len(first_rows)
    n_positives = table.labels.sum()
    text = (
        f"{n_copies:,} of {table.n_rows:,} rows duplicate an earlier row, among them "
        f"{n_positives - table.labels[first_rows].sum():,} of the {n_positives:,} positive ones. "
        "They count in every rate, but not as further evidence."
    )
    advice = "They stay in one fold, as with {group=duplicates}."
    if is_by_time:
        advice = "No fold learns from a copy of a row that it is tested on."
    are_many = n_copies > MANY_DUPLICATES * table.n_rows
    return Note(text, advice, "warning" if are_many else "note", counts_rows=True)


def our_answers(names: list[str]) -> set[int]:
    """The columns that `predict` or a model's SQL added to a table, if either did."""
    is_from_sql = any(name.startswith("dj_") for name in names)
    telltale = set(ANSWERS) - {"trust"} if is_from_sql else set(ANSWERS)
    if not telltale <= set(names):
        return set()
    answers = {position for position, name in enumerate(names) if _ANSWER.fullmatch(name)}
    # The user's own table may have columns of these names, but ours come last.
    later = range(names.index("rule"), len(names))
    return answers | {position for position in later if _EXTRA.fullmatch(names[position])}
