"""Take out of a table's body what is not data: repeated headers, blank rows at its end, a total."""

import re
from collections.abc import Iterator

import numpy as np

from disjunct.errors import Note, counted
from disjunct.io.raw import Batch

_TOTAL = re.compile(r"(?i)(grand )?totals?:?")
_TOTAL_IN_WORDS = re.compile(r"(?i)(grand )?totals? .*: .+")  # a whole sentence in one cell


def tidied(
    batches: Iterator[Batch], header: list[str], skipped: list[int], notes: list[Note], unit: str
) -> Iterator[Batch]:
    """`header` is empty if a row that equals it could be data."""
    held: list[Batch] = []  # the latest batch that has a filled row, and any blank ones since
    for batch in batches:
        batch = _without_repeats(batch, header, notes, unit)
        if _filled_length(batch):
            yield from held
            held.clear()
        held.append(batch)
    if held:
        length = _filled_length(held[0])
        blanks = sum(len(each.lines) for each in held) - length
        has_totals = False
        while length > 1 and _is_total(held[0], length - 1):
            notes.append(Note(f"Skipped {unit} {held[0].lines[length - 1]}, which holds totals."))
            has_totals = True
            above = _filled_length(_first_rows(held[0], length - 1))
            blanks += length - 1 - above
            length = above
        if blanks == 1 and not has_totals:  # a spreadsheet's leftovers come in numbers
            yield from (each for each in held if len(each.lines))
            length = blanks = 0
        skipped.append(blanks)
        if length:
            yield _first_rows(held[0], length)
    if count := sum(skipped):
        notes.append(Note(f"Skipped {counted(count, f'blank {unit}')}."))


def _first_rows(batch: Batch, count: int) -> Batch:
    return Batch([column[:count] for column in batch.columns], batch.lines[:count])


def _without_repeats(batch: Batch, header: list[str], notes: list[Note], unit: str) -> Batch:
    """Files that were joined end to end repeat their header."""
    repeats = np.full(len(batch.lines), bool(header))
    for name, column in zip(header, batch.columns, strict=False):
        if name and not (repeats := repeats & column.eq_missing(name).to_numpy()).any():
            break
    if not repeats.any():
        return batch
    notes += [
        Note(f"Skipped {unit} {line}, which repeats the header.") for line in batch.lines[repeats]
    ]
    return Batch([column.filter(~repeats) for column in batch.columns], batch.lines[~repeats])


def _filled_length(batch: Batch) -> int:
    """The rows up to the last that holds anything."""
    length = 0
    for column in batch.columns:
        if length == len(column) or (column[-1] or "").strip():
            return len(column)
        filled = np.flatnonzero((column.str.strip_chars() != "").fill_null(False).to_numpy())
        length = max(length, int(filled.max(initial=-1)) + 1)
    return length


def _is_total(batch: Batch, row: int) -> bool:
    """Its first filled cell says so, as no other row's does, and the rest hold no words."""
    place, label = next(
        (p, text) for p, column in enumerate(batch.columns) if (text := (column[row] or "").strip())
    )
    is_alone = not any((column[row] or "").strip() for column in batch.columns[place + 1 :])
    if is_alone and len(batch.columns) > 2 and _TOTAL_IN_WORDS.fullmatch(label):
        return True
    if not _TOTAL.fullmatch(label) or (batch.columns[place].str.strip_chars() == label).sum() > 1:
        return False
    return not any(
        re.fullmatch(r"\D*[^\W\d]\D*", column[row] or "") for column in batch.columns[place + 1 :]
    )
