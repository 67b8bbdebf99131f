"""Decide what kind each column is, and say what was decided."""

import re
from dataclasses import dataclass, field, replace

import numpy as np

from disjunct._arrays import Floats
from disjunct.errors import DisjunctError, Note, NoteKind, counted, first_few, listing
from disjunct.io.inference import dates
from disjunct.io.inference.cells import TextColumn
from disjunct.io.inference.gaps import GAPS
from disjunct.io.inference.level_codes import LevelCodes
from disjunct.io.inference.open_ends import open_ends_in
from disjunct.io.read_options import ReadOptions
from disjunct.table.centuries import first_year_around, first_year_of
from disjunct.table.schema import UNSEEN, USUAL_FIRST_YEAR, Column, loose_key, marks_in, number_text

PROBE_CELLS = 200
MOST_CODES = 50  # whole numbers that, beside letters such as A and B, are levels too
FEW_NUMBERS = 10  # a column with no more distinct numbers than this, and words, holds levels
FEW_WORDS = 3  # among many numbers, so many words such as 'unknown' are gaps, however common
# Padded digits, with the year first or last and perhaps a time. Any other date has a form.
_USUAL_DATE = (
    r"^(\d{4}-\d\d|(\d{4}[-/]\d\d[-/]\d\d|\d\d[-/.]\d\d[-/.]\d{4})([ T]\d\d:[-+:.Z\d]+)?)$"
)
_FULL_YEAR = r"^[^:]*\d{4}"  # before any time


@dataclass
class Inference:
    """Reads the columns of one file."""

    options: ReadOptions
    separator: str | None
    decimal: str = ""  # the mark that the file as a whole uses, where that is known
    notes: list[Note] = field(default_factory=list)

    def read(self, cells: TextColumn, stated: Column | None) -> tuple[Column, Floats]:
        """`stated` is what the user or the file says the column is."""
        if stated and stated.kind == "ignored":
            return Column(cells.name, "ignored"), np.full(len(cells.lines), np.nan)
        if stated and stated.kind == "nominal":
            return self._declared_levels(cells, stated) if stated.levels else self._levels(cells)
        unit = stated.unit if stated else ""
        if cells.plain and not (stated and stated.is_date):
            mark = (stated and stated.notation) or self.decimal_mark(cells, self.decimal)
            return Column(cells.name, notation=mark, unit=unit), cells.plain.point
        if (stated and stated.is_date) or _looks_like_dates(cells):
            order = stated.notation if stated and stated.is_date else self.options.date_order
            values, order = cells.as_dates(order or "")
            if stated or self._mostly_read(cells, values):
                return self._dates(cells, values, order)
        if not stated and cells.n_filled == 0 and set(cells.counts) <= GAPS:
            return self.read(cells, Column(cells.name, "ignored"))
        if not stated and not self._is_numeric(cells):
            return self._levels(cells)
        mark = (stated and stated.notation) or self.decimal_mark(cells, self.decimal)
        values = cells.finite(cells.numbers.under(mark))
        if cells.filled.drop_nulls().head(PROBE_CELLS).str.ends_with("%").any():
            self._note(f"Percentages in {cells.name!r} are read as fractions: 12% is 0.12.")
        form = _unusual_form(cells, values, rf"^[-+0-9eE{mark or '.'}]*[0-9{mark or '.'}]$")
        ends = open_ends_in(cells.filled, values, mark)
        if ends:
            readings = [f"{text!r} as {number_text(value)}" for text, value in ends.items()]
            self._note(f"In {cells.name!r}, read {first_few(readings, 3)}.")
            values = cells.with_ends(values, ends)
        self._warn_of_strays(cells, values, "number")
        open_ends = tuple(ends.items())
        return Column(cells.name, notation=mark, form=form, unit=unit, open_ends=open_ends), values

    def survey_decimal_marks(self, columns: list[TextColumn]) -> None:
        """Let the columns that show their decimal mark settle it for those that do not."""
        marks = {
            cells.numbers.evident_mark()
            for cells in columns
            if cells.plain or _looks_like_numbers(cells)
        } - {""}
        if len(marks) == 1:
            self.decimal = marks.pop()
        if self.decimal == "," and not self.options.decimal:
            self._note("Decimal mark: comma.", kind="format")

    def decimal_mark(self, cells: TextColumn, assumed: str) -> str:
        """The column's decimal mark, or '' if none of its cells depends on that."""
        if mark := self.options.decimal or cells.numbers.evident_mark():
            return mark
        if (row := cells.numbers.disputed()) is None:
            return ""
        has_comma = "," in cells.text[row]
        if assumed or self.separator == "," or (self.separator != ";" and not has_comma):
            mark = assumed or "."
        elif not has_comma and cells.filled.str.contains(".", literal=True).all():
            mark = "."  # either reading puts the rows in the same order
        else:
            raise DisjunctError(
                f"The mark in {cells.where(row)} could be a decimal mark or separate thousands, "
                "and nothing in the file settles it.",
                "Give {decimal=.} or {decimal=,}",
            )
        if has_comma or mark == "," or self.separator == ";":
            value = Column("").show(cells.numbers.under(mark)[row])
            self._note(f"Read {cells.where(row)} as {value}.", "If that is wrong, give {decimal}.")
        return mark

    def _note(self, text: str, advice: str = "", kind: NoteKind = "note") -> None:
        self.notes.append(Note(text, advice, kind))

    def _dates(self, cells: TextColumn, values: Floats, order: str) -> tuple[Column, Floats]:
        """`values` have any two-digit years in the usual century."""
        is_read = ~np.isnan(values)
        is_short = is_read & ~cells.filled.str.contains(_FULL_YEAR).fill_null(True).to_numpy()
        if is_short.any():
            first_year = first_year_of(cells.name, values[is_short], values[is_read & ~is_short])
            values, _ = cells.as_dates(order, first_year=first_year)
        else:
            first_year = first_year_around(values)
        form = _unusual_form(cells, values, _USUAL_DATE)
        column = Column(cells.name, is_date=True, notation=order, form=form, first_year=first_year)
        if is_short.any():
            row = int(np.argmin(np.where(is_short, values, np.inf)))
            self._note(
                f"Two-digit years in {cells.name!r} are read as {first_year} to {first_year + 99}, "
                f"so the earliest, {cells.text[row]!r}, is {column.show(values[row])}.",
                "If that is wrong, write the years in full.",
                "format" if first_year == USUAL_FIRST_YEAR else "note",
            )
        self._warn_of_strays(cells, values, "date")
        return column, values

    def _is_numeric(self, cells: TextColumn) -> bool:
        if not _looks_like_numbers(cells):
            return False
        mark = self.options.decimal or cells.numbers.evident_mark()
        values = cells.numbers.under(mark)
        ends = open_ends_in(cells.filled, values, mark)
        # Among only a few numbers, as in 1, 2 and 3+, an end is one more level.
        if ends and len(np.unique(values[~np.isnan(values)])) > FEW_NUMBERS:
            values = cells.with_ends(values, ends)
        if example := _lettered_code(cells, values):
            self._note(
                f"Column {cells.name!r} holds codes such as {example!r} among its numbers, so it "
                "is nominal.",
                "To read the numbers and treat those as gaps, name it in {numeric}.",
            )
            return False
        if not self._mostly_read(cells, values):
            if len(cells.counts) > 2 * FEW_NUMBERS:
                self._note(
                    f"Column {cells.name!r} mixes numbers with text, such as "
                    f"{cells.where(cells.unread(values)[0])}, so it has {len(cells.counts):,} "
                    "levels.",
                    "To read the numbers and treat the text as gaps, name it in {numeric}.",
                    "warning",
                )
            return False
        padded = cells.filled.str.contains("^0[0-9]+$|^[0-9]{17,}$")
        if padded.any() and not cells.filled.str.contains(r"[0-9][.,][0-9]").any():
            self._note(
                f"Column {cells.name!r} holds codes such as {cells.filled.filter(padded)[0]!r}, "
                "so it is nominal.",
                "To read numbers, name it in {numeric}.",
            )
            return False
        return True

    def _mostly_read(self, cells: TextColumn, values: Floats) -> bool:
        """Whether the unread cells are strays, and not levels of equal standing, such as '5+'."""
        strays = cells.unread(values)
        if len(strays) == 0:
            return True
        known = np.unique(values[np.isfinite(values)])
        if len(strays) == 1 and len(known) > 1 and cells.n_filled >= 4:
            return True
        if len(known) <= FEW_NUMBERS:
            return len(strays) <= cells.n_filled / 100
        is_codes = (
            not (known % 1).any()
            and cells.filled[strays].str.contains("^[A-Za-z][A-Za-z0-9]?$").all()
        )
        if is_codes and len(known) <= MOST_CODES and len(strays) > cells.n_filled / 50:
            return False
        return len(strays) <= cells.n_filled / 5 or cells.filled[strays].n_unique() <= FEW_WORDS

    def _warn_of_strays(self, cells: TextColumn, values: Floats, kind: str) -> None:
        if len(strays := cells.unread(values)):
            others = f", along with {counted(len(strays) - 1, 'other')}"
            if len(strays) == 1:
                others = ""
            text = (
                f"The cell {cells.where(strays[0])} is not a {kind}. It is read as a gap{others}."
            )
            advice = "Mend it, declare it with {missing}, or name the column in {nominal}."
            self.notes.append(Note(text, advice, "warning", counts_rows=True))

    def _levels(self, cells: TextColumn) -> tuple[Column, Floats]:
        column, values = cells.as_levels(self.options.keep_case)
        merged = [
            text
            for text in column.spellings
            if column.levels[column.code(text) or 0] in cells.counts
        ]
        if merged:
            self._note(
                f"In {cells.name!r}, {listing(merged, 3)} joined the level with the same spelling "
                "but for case, spacing or a full stop.",
                "To keep them apart, give {keep_case}.",
            )
        if "NA" in column.levels:
            self._note(
                f"In {cells.name!r}, NA is read as a level.", "If it is a gap, give {missing=NA}."
            )
        return column, values

    def _declared_levels(self, cells: TextColumn, stated: Column) -> tuple[Column, Floats]:
        loose = len(set(map(loose_key, stated.levels))) == len(stated.levels)
        column = replace(stated, name=cells.name, loose=loose and not self.options.keep_case)
        values = cells.coded(LevelCodes(column))
        if len(undeclared := cells.unseen(values)):
            raise DisjunctError(
                f"The value {cells.where(undeclared[0])} is not among its declared levels "
                f"({listing(column.levels)}). Mend the value, or add it to the declaration."
            )
        return column, np.where(values == UNSEEN, np.nan, values)


def _lettered_code(cells: TextColumn, values: Floats) -> str | None:
    """One such as V58 or E849.1, if those are what stands among the numbers, as in diagnoses."""
    strays = cells.filled.gather(cells.unread(values))
    codes = strays.filter(strays.str.contains(r"^[A-Z][0-9]{2,}(\.[0-9]+)?$"))
    # One alone may be a slip of the finger.
    return str(codes[0]) if len(codes) > max(1, len(strays) / 2) else None


def _unusual_form(cells: TextColumn, values: Floats, usual: str) -> str:
    """The marks in the cells that were read, unless they all match the `usual` pattern."""
    read = cells.filled.filter(~np.isnan(values))
    if read.str.contains(usual).all():
        return ""
    return marks_in("9".join(read.str.replace_all("[0-9]+", "9").unique()))


def _probe(cells: TextColumn) -> list[str]:
    """Some cells from all along the column."""
    known = cells.filled.drop_nulls()
    return known.gather_every(len(known) // PROBE_CELLS + 1).to_list()


def _looks_like_dates(cells: TextColumn) -> bool:
    probe = _probe(cells)[::10] if cells.n_filled > 100 else _probe(cells)
    read = sum(
        any(dates.read_date(t, order) is not None for order in ("dmy", "mdy")) for t in probe
    )
    return read > 0 and read >= len(probe) / 4


def _looks_like_numbers(cells: TextColumn) -> bool:
    """A cheap test that spares plain text the full parse."""
    if not any(
        re.fullmatch(r"\D{0,5}?[\d\s.,'\u2019eE+-]*\d\D{0,5}", text[:80]) for text in _probe(cells)
    ):
        return False
    n_numbers = (~(np.isnan(cells.numbers.point) & np.isnan(cells.numbers.comma))).sum()
    # A laboratory's column may be below its limit in nearly every row.
    n_others = cells.n_filled - int(cells.filled.str.contains("^[<>]").sum())
    return bool(n_numbers >= max(1, n_others / 20))
