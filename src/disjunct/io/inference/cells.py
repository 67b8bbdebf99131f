"""One column of text, read as numbers, dates or levels. What it cannot read, it names."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from disjunct._arrays import Floats, Ints
from disjunct.errors import DisjunctError
from disjunct.io.inference import dates
from disjunct.io.inference.gaps import NUMERIC_GAPS, gaps_among
from disjunct.io.inference.level_codes import LevelCodes
from disjunct.io.inference.numbers import Readings, plain_numbers, read_numbers, typed_numbers
from disjunct.io.raw import Batch, RawTable, as_text
from disjunct.io.read_options import ReadOptions
from disjunct.table.cell_options import numeric_codes
from disjunct.table.cells import Cells
from disjunct.table.schema import UNSEEN, USUAL_FIRST_YEAR, Column, loose_key, number_text

_ISO_MOMENT = (
    r"^[12][0-9]{3}-[0-9]{2}-[0-9]{2}(?P<mark>[T ])[0-9]{2}:[0-9]{2}:[0-5][0-9](\.[0-9]{1,6})?"
    r"(?P<zone>Z|[+-][0-9]{2}:?[0-9]{2})?$"
)


@dataclass(frozen=True, eq=False)
class TextColumn:
    name: str
    original: pl.Series
    lines: Ints
    unit: str
    missing: tuple[str, ...]  # the user's own spellings of a gap
    plain: Readings | None = None  # its numbers, where they are already known to be plain

    @classmethod
    def of(cls, name: str, cells: Cells, missing: tuple[str, ...] = ()) -> "TextColumn":
        """A frame's column of text."""
        codes = pl.Series(cells.values, nan_to_null=True).cast(pl.UInt32)
        text = pl.Series(cells.levels, dtype=pl.String).gather(codes)
        return cls(name, text, np.arange(len(text)), "row", missing)

    @cached_property
    def text(self) -> pl.Series:
        """Stripped, and null where the user says that it is missing."""
        return _null_where(self._stripped, self.gap_codes)

    @cached_property
    def gap_codes(self) -> tuple[str, ...]:
        """The user's codes for a missing value that it holds, and its own spellings of them."""
        return gap_codes_among(self._stripped, self.missing)

    @cached_property
    def _stripped(self) -> pl.Series:
        return as_text(self.original).str.strip_chars().str.strip_chars("\0")

    @cached_property
    def filled(self) -> pl.Series:
        """Also null where, among numbers or dates, it would be a gap."""
        return _null_where(self.text, tuple(NUMERIC_GAPS))

    @cached_property
    def counts(self) -> dict[str, int]:
        """How often each distinct text occurs, in order of appearance."""
        known = self.text.drop_nulls()
        return dict(zip(known.unique(maintain_order=True), known.unique_counts(), strict=True))

    @cached_property
    def numbers(self) -> Readings:
        return self.plain or read_numbers(self.filled)

    @property
    def n_filled(self) -> int:
        if self.plain:
            return int((~np.isnan(self.plain.point)).sum())
        return len(self.filled) - self.filled.null_count()

    def where(self, row: int) -> str:
        cell = str(self.text[int(row)])[:40]
        return f"{cell!r} on {self.unit} {self.lines[row]} of column {self.name!r}"

    def unread(self, values: Floats) -> Ints:
        """The rows that hold something, but were given no value."""
        if self.plain and values is self.plain.point:
            return np.empty(0, np.int64)
        return np.flatnonzero(np.isnan(values) & self.filled.is_not_null().to_numpy())

    def look_up(self, values: dict[str, Any]) -> Floats:
        """Each cell's entry in `values`; NaN for None, or where there is none."""
        keys = pl.Enum(pl.Series(list(values), dtype=pl.String))
        codes = self.text.cast(keys, strict=False).to_physical().cast(pl.Int64).fill_null(-1)
        return np.array([*values.values(), None], np.float64).take(codes.to_numpy())

    def finite(self, values: Floats) -> Floats:
        if np.isinf(values).any():
            raise DisjunctError(
                f"The value {self.where(int(np.isinf(values).argmax()))} is infinite.",
                "Replace it with a number, or treat it as a gap with {missing}.",
            )
        return values

    def with_ends(self, values: Floats, open_ends: dict[str, float]) -> Floats:
        """The values, with those of any cells such as <2 filled in."""
        if self.plain or not open_ends:
            return values
        return np.where(np.isnan(values), self.look_up(open_ends), values)

    def as_dates(
        self, order: str, last_resort: str = "", first_year: int = USUAL_FIRST_YEAR
    ) -> tuple[Floats, str]:
        """The dates, and the order of day and month: whichever reads more, else `order`."""

        def read(each: str) -> Floats:
            moments = {text: dates.read_date(text, each, first_year) for text in self.counts}
            return self.look_up(moments)

        if (moments := _iso_moments(self.filled)) is not None:
            return moments, ""
        day_first = read("dmy")
        ordered = [text for text in self.counts if dates.depends_on_order(text)]
        if not ordered:
            return day_first, ""
        month_first = read("mdy")
        lead = int(np.isnan(month_first).sum() - np.isnan(day_first).sum())
        if lead:
            order = "dmy" if lead > 0 else "mdy"
        elif not order and dates.is_dotted(ordered[0]):
            order = "dmy"
        order = order or last_resort
        disputed = np.flatnonzero((day_first < month_first) | (day_first > month_first))
        if not order and len(disputed):
            raise DisjunctError(
                f"The date {self.where(disputed[0])} could have the day or the month first, and "
                "nothing in the column settles it.",
                "Give {date_order=dmy} or {date_order=mdy}.",
            )
        return (month_first if order == "mdy" else day_first), order

    def coded(self, levels: LevelCodes) -> Floats:
        """Codes under known levels: NaN for a gap, and UNSEEN for any other text."""
        return self.look_up({text: levels.code(text) for text in self.counts})

    def unseen(self, codes: Floats) -> Ints:
        """The rows that hold a new level, other than a mark such as '-'."""
        is_new = codes == UNSEEN
        return np.flatnonzero(
            is_new & self.filled.is_not_null().to_numpy() if is_new.any() else is_new
        )

    def as_levels(self, keep_case: bool) -> tuple[Column, Floats]:
        """Spellings that differ only in case or spacing are one level, named by the commonest."""
        gaps = gaps_among(self.counts)
        groups: dict[str, Counter[str]] = {}
        for text, count in self.counts.items():
            if text not in gaps:
                groups.setdefault(text if keep_case else loose_key(text), Counter())[text] = count
        keys = sorted(groups)
        levels = tuple(key if keep_case else _level_name(key, groups[key]) for key in keys)
        codes = {text: code for code, key in enumerate(keys) for text in groups[key]}
        spellings = tuple(text for text, code in codes.items() if text != levels[code])
        column = Column(self.name, "nominal", levels, loose=not keep_case, spellings=spellings)
        return column, self.look_up(codes)


def _iso_moments(text: pl.Series) -> Floats | None:
    """If all are ISO times of one form. A log has too many distinct ones to read in Python."""
    known = text.drop_nulls()
    if not len(known) or not known.str.contains(_ISO_MOMENT).all():
        return None
    first = re.fullmatch(_ISO_MOMENT, known[0])
    assert first is not None
    form = f"%Y-%m-%d{first['mark']}%H:%M:%S%.f{'%#z' if first['zone'] else ''}"
    moments = text.str.to_datetime(form, time_unit="us", strict=False, cache=False)
    if moments.null_count() > text.null_count():
        return None
    return np.asarray(moments.dt.epoch("us").to_numpy() / 1e6)


def text_columns(
    raw: RawTable, batch: Batch, options: ReadOptions, places: Iterable[int], numeric: Iterable[int]
) -> dict[int, TextColumn]:
    """Some of a batch's columns. Those in `numeric` may hold numbers, and are read together."""
    numeric = [] if options.missing or options.decimal == "," else list(numeric)
    typed = [p for p in numeric if batch.columns[p].dtype != pl.String]
    texts = [p for p in numeric if batch.columns[p].dtype == pl.String]
    plain = {p: typed_numbers(batch.columns[p]) for p in typed}
    plain |= zip(texts, plain_numbers([batch.columns[p] for p in texts]), strict=True)
    return {
        p: TextColumn(
            raw.names[p], batch.columns[p], batch.lines, raw.unit, options.missing, plain.get(p)
        )
        for p in places
    }


def gap_codes_among(texts: pl.Series, missing: tuple[str, ...]) -> tuple[str, ...]:
    """Those of the codes in `missing` that occur, with any other spellings of their numbers."""
    if not missing:
        return ()
    distinct = texts.unique().drop_nulls()
    found = set(distinct.filter(distinct.is_in(missing)))
    if codes := numeric_codes(missing):
        candidates = distinct.filter(distinct.str.contains("[0-9]"))
        readings = read_numbers(candidates)
        numbers = readings.under(readings.evident_mark())
        is_code = np.isin(numbers, codes)
        found |= set(candidates.filter(is_code))
        found |= {number_text(number) for number in numbers[is_code]}
    return tuple(sorted(found))


def _null_where(text: pl.Series, spellings: tuple[str, ...]) -> pl.Series:
    return text.set(text.is_in(spellings).fill_null(False), None) if spellings else text


def _level_name(key: str, spellings: Counter[str]) -> str:
    if key.lstrip("+-").isdecimal():
        return key
    commonest = spellings.most_common(1)[0][0]
    return unicodedata.normalize("NFC", commonest).replace("\xa0", " ")
