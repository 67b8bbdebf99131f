"""Match new cells to a model's columns. Files and frames both come through here."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from functools import lru_cache

import numpy as np
import polars as pl

from disjunct._arrays import Floats, Ints
from disjunct.errors import DisjunctError, Note, counted, listing
from disjunct.io.inference.cells import TextColumn, gap_codes_among
from disjunct.io.inference.dates import read_date, read_serial
from disjunct.io.inference.kinds import FEW_WORDS, Inference
from disjunct.io.inference.level_codes import LevelCodes
from disjunct.io.read_options import ReadOptions
from disjunct.table.cell_options import CellOptions, numeric_codes
from disjunct.table.cells import Cells, recode, refuse_infinity
from disjunct.table.schema import UNREADABLE_BITS, UNSEEN, Column, Schema, number_text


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

    # Kept between calls, for a service that scores one row at a time.
    level_codes = staticmethod(lru_cache(maxsize=256)(LevelCodes))

    def __init__(self, trained: CellOptions, inference: Inference | None = None) -> None:
        self.trained = trained
        self.inference = inference or Inference(ReadOptions(), ",")
        self._notations: dict[str, str] = {}
        self._unmatched: Counter[Column] = Counter()
        self._filled: Counter[Column] = Counter()  # of numbers and dates that came as text
        self._words: dict[Column, set[str]] = defaultdict(set)  # a few of their unmatched cells
        self._examples: dict[Column, str] = {}
        self._serials: dict[str, str] = {}  # an example, by the name of its column

    def from_text(self, cells: TextColumn, column: Column, stated: str = "") -> Floats:
        """`stated` is the decimal mark that the file declares, if any."""
        if column.kind == "nominal":
            values = cells.coded(self.level_codes(column))
            unmatched = cells.unseen(values)
        else:
            values = self._ordered(cells, column, stated)
            unmatched = cells.unread(values)
            if len(unmatched):
                values = values.copy()
                values.view(np.uint64)[unmatched] = UNREADABLE_BITS
            self._filled[column] += cells.n_filled
            if len(unmatched) and len(self._words[column]) <= FEW_WORDS:
                self._words[column].update(cells.text[unmatched].unique().head(FEW_WORDS + 1))
        if len(unmatched):
            self._count(column, unmatched, cells.where(unmatched[0]))
        return values

    def from_cells(self, cells: Cells, column: Column) -> Floats:
        """From a column of an array or a frame. For a nominal column, the cells are levels."""
        missing = self.trained.missing
        if column.kind == "nominal":
            codes = self.level_codes(column)
            levels = cells.levels or []
            gaps: tuple[str, ...] = ()
            if missing:
                texts = pl.Series(levels, dtype=pl.String).str.strip_chars()
                gaps = gap_codes_among(texts, missing)
            level_codes = [None if each.strip() in gaps else codes.code(each) for each in levels]
            values = recode(cells, level_codes)
            if len(rows := np.flatnonzero(values == UNSEEN)):
                text = levels[int(cells.values[rows[0]])][:40]
                self._count(column, rows, f"{text!r} on row {rows[0]} of column {column.name!r}")
            return values
        if cells.levels is not None:
            return self.from_text(TextColumn.of(column.name, cells, missing), column)
        if column.is_date and not cells.is_date:
            numbers = without_codes(cells.values, missing)
            moments = self._from_serials(numbers, column)
            if np.array_equal(np.isnan(moments), np.isnan(numbers)):
                return moments
        if cells.is_date != column.is_date and not np.isnan(cells.values).all():
            raise DisjunctError(
                f"Column {column.name!r} held {'dates' if column.is_date else 'numbers'} when the "
                "model was fitted, but no longer does. Convert it first."
            )
        values = without_codes(cells.values, missing, column.is_date)
        refuse_infinity((column,), values[None])
        return values

    def require_fit(self, columns: Iterable[Column]) -> None:
        """Refuse a column that mostly does not fit. Call it last, so that no order of rows matters.

        As in training, a few words such as "unknown" are gaps, even in most of the rows.
        """
        if not self._unmatched:
            return
        for column in columns:
            n_unmatched, n_filled = self._unmatched[column], self._filled[column]
            if column.kind == "nominal" or n_unmatched <= max(1, n_filled / 2):
                continue
            if n_unmatched == n_filled or len(self._words[column]) > FEW_WORDS:
                raise DisjunctError(
                    f"Most of a column does not fit the model, such as {self._examples[column]}: "
                    f"{_why_unmatched(column)}",
                    "Give it as it was for training, or declare gaps with {missing}.",
                )

    def warnings(self) -> list[Note]:
        notes = [
            Note(f"Read the numbers in {name!r} as a spreadsheet's dates: {example}.")
            for name, example in self._serials.items()
        ]
        for column, count in self._unmatched.items():
            text = (
                f"Could not match {counted(count, 'cell')}, such as {self._examples[column]}: "
                f"{_why_unmatched(column)}"
            )
            if column.kind == "numeric":
                text += " Such a cell counts as missing."
            notes.append(Note(text, kind="warning", counts_rows=True))
        return notes

    def _from_serials(self, numbers: Floats, column: Column) -> Floats:
        """NaN for any number that is no spreadsheet's date."""
        distinct, positions = np.unique(numbers, return_inverse=True)
        moments = np.array([read_serial(each) for each in distinct.tolist()], np.float64)
        for number, moment in zip(distinct, moments, strict=True):
            if not np.isnan(moment):
                example = f"{number_text(number)} is {column.show(moment)}"
                self._serials.setdefault(column.name, example)
                break
        return moments[positions]

    def _count(self, column: Column, rows: Ints, example: str) -> None:
        self._unmatched[column] += len(rows)
        self._examples.setdefault(column, example)

    def _ordered(self, cells: TextColumn, column: Column, stated: str) -> Floats:
        settled, inference = self._notations.get(column.name, ""), self.inference
        if column.is_date:
            order = settled or inference.options.date_order or self.trained.date_order
            values, notation = cells.as_dates(order or "", column.notation, column.first_year)
            if len(cells.unread(values)):
                numbers = cells.numbers.under(cells.numbers.evident_mark())
                values = np.where(np.isnan(values), self._from_serials(numbers, column), values)
        else:
            # Between commas, a decimal comma is too odd to assume, unless the user stated it.
            trained = column.notation if inference.separator != "," else self.trained.decimal or ""
            notation = stated or inference.decimal_mark(
                cells, settled or inference.decimal or trained
            )
            numbers = cells.finite(cells.numbers.under(notation))
            values = cells.with_ends(numbers, dict(column.open_ends))
        if settled and notation and notation != settled:
            raise DisjunctError(
                f"Column {cells.name!r} was read as {settled!r} at first, but from {cells.unit} "
                f"{cells.lines[0]} on it shows {notation!r}.",
                "Give {decimal} or {date_order}.",
            )
        self._notations[column.name] = settled or notation
        return values


def without_codes(values: Floats, missing: tuple[str, ...], is_date: bool = False) -> Floats:
    """Numbers or dates, with NaN for each that is one of the user's codes for a missing value."""
    if not missing:
        return values
    codes = numeric_codes(missing)
    if is_date:
        moments = [read_date(code, "dmy") for code in missing]
        codes = [moment for moment in moments if moment is not None]
    return np.where(np.isin(values, codes), np.nan, values)


def _why_unmatched(column: Column) -> str:
    if column.kind == "nominal":
        return "the model has not seen that level."
    return f"it is not a {'date' if column.is_date else 'number'}."
