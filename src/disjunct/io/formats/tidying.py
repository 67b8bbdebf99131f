"""Take out of a table's body what is not data: repeated headers, blank rows at its end, a total."""

import re
from collections.abc import Iterator

import numpy as np

from disjunct.errors import Note, counted
from disjunct.io.raw import Batch

_TOTAL = re.compile(r"(?i)(grand )?totals?:?")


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
        length, blanks = _filled_length(held[0]), sum(len(each.lines) for each in held)
        blanks -= length
        if length > 1 and _is_total(held[0], length - 1):
            notes.append(Note(f"Skipped {unit} {held[0].lines[length - 1]}, which holds totals."))
            length -= 1
        elif blanks == 1:  # a spreadsheet's leftovers come in numbers; one is a record
            yield from (each for each in held if len(each.lines))
            length = blanks = 0
        skipped.append(blanks)
        if length:
            yield Batch([column[:length] for column in held[0].columns], held[0].lines[:length])
    if count := sum(skipped):
        notes.append(Note(f"Skipped {counted(count, f'blank {unit}')}."))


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
    if not _TOTAL.fullmatch(label) or (batch.columns[place].str.strip_chars() == label).sum() > 1:
        return False
    return not any(
        re.fullmatch(r"\D*[^\W\d]\D*", column[row] or "") for column in batch.columns[place + 1 :]
    )
