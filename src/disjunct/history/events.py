"""Read the columns of a log that a history needs, from a file's cells or a frame's."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import polars as pl

from disjunct._arrays import Floats
from disjunct.errors import DisjunctError, Note, counted
from disjunct.expressions.nodes import MICROSECONDS
from disjunct.history.request import Request
from disjunct.io.inference.cells import TextColumn
from disjunct.io.inference.gaps import GAPS
from disjunct.io.inference.kinds import Inference
from disjunct.table.schema import DURATION_UNIT, Column

LATEST_SECONDS = 1e11  # the year 5138. A larger number is likely one of milliseconds


class Events(NamedTuple):
    keys: pl.Series  # equal for one key's events, and null for a gap
    times: pl.Series  # in microseconds
    amounts: list[Floats]
    values: list[pl.Series]  # as the keys are
    columns: dict[str, Column]  # of the time and the amounts, as they were read

    def notes(self, request: Request) -> list[Note]:
        notes = []
        if n_lacking := int((self.keys.is_null() | self.times.is_null()).sum()):
            text = f"Without a key or a time, so without a history: {counted(n_lacking, 'event')}."
            notes.append(Note(text))
        time = self.columns[request.time]
        known = self.times.drop_nulls().to_numpy()
        span = np.ptp(known) if len(known) else 0
        is_plain_number = not time.is_date and time.unit != DURATION_UNIT
        if is_plain_number and 0 < span < max(request.windows.values(), default=0):
            text = (
                f"The numbers in {time.name!r} are read as seconds, so the whole log lasts "
                f"{span / MICROSECONDS:g} seconds, which is less than a window. If they are days "
                "or hours, as a spreadsheet's dates are, save them as dates or as seconds."
            )
            notes.append(Note(text, kind="warning"))
        return notes


def read_events(
    request: Request, cells_of: Callable[[str], TextColumn], inference: Inference
) -> Events:
    time_column, times = _times(cells_of(request.time), inference)
    columns = {request.time: time_column}
    amounts = []
    for name in request.sums:
        columns[name], cells = _amounts(cells_of(name), inference)
        amounts.append(cells)
    values = [_identities(cells_of(name)) for name in request.first_seen]
    return Events(_identities(cells_of(request.key)), times, amounts, values, columns)


def _identities(cells: TextColumn) -> pl.Series:
    """Text is compared exactly, but for the spaces around it."""
    if cells.original.dtype.is_integer() and not cells.missing:
        return cells.original
    is_gap = cells.text.is_in(list(GAPS)).fill_null(True)
    # Among a million keys, two share a 64-bit hash in fewer than one log of ten million.
    return cells.text.hash().set(is_gap, None)


def _times(cells: TextColumn, inference: Inference) -> tuple[Column, pl.Series]:
    typed = cells.original
    if typed.dtype in (pl.Date, pl.Datetime):
        return Column(cells.name, is_date=True), typed.dt.epoch("us")
    if typed.dtype == pl.Duration:
        return Column(cells.name, unit=DURATION_UNIT), typed.dt.total_microseconds()
    column, seconds = inference.read(cells, None)
    if column.kind != "numeric":
        raise DisjunctError(
            f"The time column {cells.name!r} holds neither dates nor numbers of seconds.",
            "Mend it, or give {time} another.",
        )
    if not column.is_date and (np.abs(seconds) > LATEST_SECONDS).any():
        raise DisjunctError(
            f"The numbers in {cells.name!r} are too large to be seconds. If they are milliseconds, "
            "divide them by 1,000."
        )
    microseconds = pl.Series(np.floor(seconds * MICROSECONDS + 0.5), nan_to_null=True)
    return column, microseconds.cast(pl.Int64)


def _amounts(cells: TextColumn, inference: Inference) -> tuple[Column, Floats]:
    if cells.original.dtype == pl.Boolean:
        return Column(cells.name), cells.original.cast(pl.Float64).to_numpy()
    is_named = cells.name in inference.options.numeric or not cells.n_filled
    column, values = inference.read(cells, Column("") if is_named else None)
    if column.kind != "numeric" or column.is_date:
        raise DisjunctError(
            f"The column {cells.name!r} does not hold numbers, so it has no sum.",
            "To read its numbers and pass over the rest, name it in {numeric}.",
        )
    return column, values
