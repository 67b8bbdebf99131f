"""Match new cells to a model's columns. Files and frames both come through here."""

from collections import Counter
from collections.abc import Collection
from functools import cache
from typing import Any

import numpy as np

from disjunct._arrays import Floats, Ints
from disjunct.errors import DisjunctError, Note, counted, listing
from disjunct.io.inference.cells import TextColumn
from disjunct.io.inference.kinds import Inference
from disjunct.io.inference.level_codes import LevelCodes
from disjunct.io.read_options import ReadOptions
from disjunct.table.frames import recode, refuse_infinity
from disjunct.table.schema import UNSEEN, Column, Schema
from disjunct.table.series import read_cells, read_levels


def require_columns(
    schema: Schema, places: list[int | None], needed: Collection[int], names: list[str]
) -> None:
    if missing := [schema[column].name for column in sorted(needed) if places[column] is None]:
        raise DisjunctError(
            f"The data lacks the column(s) {listing(missing)}, which the model needs. It has "
            f"{listing(names)}. Add or rename them; empty cells will do."
        )


class Matcher:
    """Makes no fresh guess about kinds, and remembers the cells that did not fit.

    A column's decimal mark or date order is the first that its cells show, else the model's.
    """

    def __init__(self, inference: Inference | None = None) -> None:
        self.inference = inference or Inference(ReadOptions(), ",")
        self._levels, self._notations = cache(LevelCodes), dict[str, str]()
        self._unmatched: Counter[Column] = Counter()
        self._examples: dict[Column, str] = {}

    def from_text(self, cells: TextColumn, column: Column, stated: str = "") -> Floats:
        """`stated` is the decimal mark that the file declares, if any."""
        if column.kind == "nominal":
            values = cells.coded(self._levels(column))
            unmatched = cells.unseen(values)
        else:
            values = self._ordered(cells, column, stated)
            unmatched = cells.unread(values)
            if len(unmatched) > 1 and len(unmatched) > (cells.n_filled / 2):
                raise DisjunctError(
                    "Most of a column does not fit the model, such as "
                    f"{cells.where(unmatched[0])}: "
                    f"{_why_unmatched(column)}",
                    "Give it as it was for training, or declare gaps with {missing}.",
                )
        if len(unmatched):
            self._count(column, unmatched, cells.where(unmatched[0]))
        return values

    def from_python(self, given: Any, column: Column) -> Floats:
        """From a column of an array or a frame."""
        if column.kind == "nominal":
            cells, codes = read_levels(given), self._levels(column)
            levels = cells.levels or []
            values = recode(cells, list(map(codes.code, levels)))
            if len(rows := np.flatnonzero(values == UNSEEN)):
                text = levels[int(cells.values[rows[0]])][:40]
                self._count(column, rows, f"{text!r} on row {rows[0]} of column {column.name!r}")
            return values
        cells = read_cells(given)
        if cells.levels is not None:
            return self.from_text(TextColumn.of(column.name, cells), column)
        if cells.is_date != column.is_date and not np.isnan(cells.values).all():
            raise DisjunctError(
                f"Column {column.name!r} held {'dates' if column.is_date else 'numbers'} when the "
                "model was fitted, but no longer does. Convert it first."
            )
        refuse_infinity((column,), cells.values[None])
        return cells.values

    def warnings(self) -> list[Note]:
        return [
            Note(
                f"Could not match {counted(count, 'cell')}, such as {self._examples[column]}: "
                + _why_unmatched(column)
                + " Such a cell counts as missing." * (column.kind == "numeric"),
                kind="warning",
            )
            for column, count in self._unmatched.items()
        ]

    def _count(self, column: Column, rows: Ints, example: str) -> None:
        self._unmatched[column] += len(rows)
        self._examples.setdefault(column, example)

    def _ordered(self, cells: TextColumn, column: Column, stated: str) -> Floats:
        settled, inference = self._notations.get(column.name, ""), self.inference
        if column.is_date:
            values, notation = cells.as_dates(
                settled or inference.options.date_order or "", column.notation
            )
        else:
            trained = column.notation if inference.separator != "," else ""
            notation = stated or inference.decimal_mark(
                cells, settled or inference.decimal or trained
            )
            values = cells.finite(cells.numbers.under(notation))
        if settled and notation and notation != settled:
            raise DisjunctError(
                f"Column {cells.name!r} was read as {settled!r} at first, but from {cells.unit} "
                f"{cells.lines[0]} on it shows {notation!r}.",
                "Give {decimal} or {date_order}.",
            )
        self._notations[column.name] = settled or notation
        return values


def _why_unmatched(column: Column) -> str:
    if column.kind == "nominal":
        return "the model has not seen that level."
    return f"it is not a {'date' if column.is_date else 'number'}."
