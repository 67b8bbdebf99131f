"""Numbers as people write them: either decimal mark, thousands, currency and percent signs."""

from functools import reduce
from typing import NamedTuple

import numpy as np
import polars as pl

from disjunct._arrays import Floats, Ints
from disjunct._threads import map_on_threads
from disjunct.io.inference.gaps import CURRENCY, NUMERIC_GAPS
from disjunct.table.singles import as_doubles

_GROUPED_BY_POINTS = r"^[+-]?[1-9][0-9]{0,2}\.[0-9]{3}$"
_CLEARLY_A_POINT = r"\.(?:[0-9]{0,2}|[0-9]{4,})(?:[eE]|$)|^-?0?\.|[0-9]{4}\."
GROUP_CELLS, PROBE_ROWS = 200_000, 20


class Readings(NamedTuple):
    """A column's cells read with a decimal point, and with a decimal comma. NaN is no number."""

    point: Floats
    comma: Floats
    plain_mark: str | None = None  # if every cell is a plain number or a gap: "." or no mark

    def under(self, mark: str) -> Floats:
        return self.comma if mark == "," else self.point

    def evident_mark(self) -> str:
        """The mark that reads more of the cells, if either does."""
        if self.plain_mark is not None:
            return self.plain_mark
        point, comma = np.isnan(self.point).sum(), np.isnan(self.comma).sum()
        return "" if point == comma else "." if point < comma else ","

    def disputed(self) -> int | None:
        """The first cell that is a different number under each mark, such as 1,234."""
        if self.plain_mark is not None:
            return None
        places = np.flatnonzero((self.point < self.comma) | (self.point > self.comma))
        return int(places[0]) if len(places) else None


def typed_numbers(column: pl.Series) -> Readings | None:
    """Those of a column that the file stores as numbers, unless its text must be looked at."""
    if column.dtype.is_integer():
        values = column.cast(pl.Float64).to_numpy()
        return Readings(values, values, "")
    if column.dtype not in (pl.Float32, pl.Float64) or column.is_infinite().any():
        return None
    values = as_doubles(column.to_numpy())
    return Readings(values, values, ".")


def plain_numbers(columns: list[pl.Series]) -> list[Readings | None]:
    """The readings of those columns that hold only gaps and numbers as programs write them.

    Each call to polars has a fixed cost, so short columns are read many at a time.
    """
    step = max(1, GROUP_CELLS // max(1, len(columns[0]))) if columns else 1
    groups = [columns[start : start + step] for start in range(0, len(columns), step)]
    jobs = min(len(groups), pl.thread_pool_size()) or 1
    return [each for group in map_on_threads(_plain_numbers, groups, jobs) for each in group]


def _plain_numbers(columns: list[pl.Series]) -> list[Readings | None]:
    def joined(places: Ints) -> pl.Series:
        return reduce(pl.Series.append, (columns[p] for p in places), pl.Series(dtype=pl.String))

    def holding(places: Ints, cells: pl.Series, pattern: str) -> Ints:
        met = cells.str.contains(pattern).fill_null(False).to_numpy()
        return places[met.reshape(len(places), -1).any(axis=1)] if len(places) else places

    n_rows, found = len(columns[0]), list[Readings | None]([None] * len(columns))
    every = np.arange(len(columns))
    cells = joined(every)
    heads = cells.gather((n_rows * every[:, None] + np.arange(min(n_rows, PROBE_ROWS))).ravel())
    if not len(places := holding(every, heads, r"^-?[0-9.]+(?:[eE][+-]?[0-9]+)?$")):
        return found
    cells = cells if len(places) == len(columns) else joined(places)
    values = cells.cast(pl.Float64, strict=False).to_numpy().reshape(len(places), n_rows)
    odd = np.flatnonzero(~np.isfinite(values))
    is_gap = cells.gather(odd).is_in(list(NUMERIC_GAPS)).fill_null(True).to_numpy()
    unread, dotted = (
        places[np.unique(odd[~is_gap] // n_rows)],
        holding(every, heads, _CLEARLY_A_POINT),
    )
    whole = np.setdiff1d(places, [*unread, *dotted])
    codes = holding(
        whole, joined(whole), r"\.|^0[0-9]+$|^[0-9]{17,}$"
    )  # or 1.234, which is in doubt
    marks = dict.fromkeys(np.setdiff1d(whole, codes), "") | dict.fromkeys(
        np.setdiff1d(dotted, unread), "."
    )
    for place, row in zip(places, values, strict=True):
        found[place] = Readings(row, row, marks[place]) if place in marks else None
    return found


def read_numbers(cells: pl.Series) -> Readings:
    """`cells` are stripped, and null where missing."""
    plain = cells.cast(pl.Float64, strict=False)
    if plain.null_count() == cells.null_count():
        point, dotted = plain.to_numpy(), cells.str.contains(".", literal=True)
        if not dotted.any():
            return Readings(point, point)
        if not cells.filter(dotted).head(50).str.contains(_GROUPED_BY_POINTS).all():
            return Readings(point, np.where(dotted.fill_null(False).to_numpy(), np.nan, point))
    bare = _bare(cells)
    return Readings(_parse(bare, r"\.", ","), _parse(bare, ",", r"\."))


def _bare(cells: pl.Series) -> pl.Series:
    """Without currency or spaces between thousands, and with an ordinary minus sign."""
    text = cells.str.normalize("NFKC").str.replace_all(CURRENCY, "")
    text = text.str.replace_all("[\u2212\u2013]", "-").str.strip_chars()
    text = text.str.replace(r"^\(\s*([^-].*?)\s*\)$", "-${1}").str.replace(r"^([+-])\s+", "${1}")
    text = text.str.replace(r"^([0-9][0-9.,]*)-$", "-${1}")
    spaced = text.str.contains("^[+-]?[0-9]{1,3}([ '\u2019][0-9]{3})+([.,][0-9]*)?$").fill_null(
        False
    )
    return (
        text.str.replace_all("[ '\u2019]", "").zip_with(spaced, text).str.replace(r"\s*%$", "e-2")
    )


def _parse(text: pl.Series, decimal: str, thousands: str) -> Floats:
    whole = rf"[0-9]+|[1-9][0-9]{{0,2}}(?:{thousands}[0-9]{{2,3}})*{thousands}[0-9]{{3}}"
    number = rf"(?:(?:{whole})(?:{decimal}[0-9]*)?|{decimal}[0-9]+)(?:[eE][+-]?[0-9]+)?"
    valid = text.str.contains(rf"^[+-]?(?:{number}|(?i:inf|infinity))$").fill_null(False)
    values = (
        text.str.replace_all(thousands, "").str.replace(decimal, ".").cast(pl.Float64, strict=False)
    )
    return np.where(valid.to_numpy(), values.to_numpy(), np.nan)
