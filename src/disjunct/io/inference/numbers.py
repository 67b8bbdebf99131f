"""Numbers as people write them: either decimal mark, thousands, currency and percent signs."""

import re
from functools import reduce
from typing import NamedTuple

import numpy as np
import polars as pl

from disjunct._arrays import Flags, Floats
from disjunct._threads import map_on_threads
from disjunct.io.inference.gaps import CURRENCY, NUMERIC_GAPS
from disjunct.table.singles import as_doubles

_GROUPED_BY_POINTS = r"^[+-]?[1-9][0-9]{0,2}\.[0-9]{3}$"
_CLEARLY_A_POINT = re.compile(r"\.(?:[0-9]{0,2}|[0-9]{4,})(?:[eE]|$)|^-?0?\.|[0-9]{4}\.")
_PLAIN = re.compile(r"^-?[0-9.]+(?:[eE][+-]?[0-9]+)?$")
_NO_WHOLE_AMOUNT = r"\.|^0[0-9]+$|^[0-9]{17,}$"  # 1.234 is in doubt, and the others may be codes
GROUP_CELLS = 500_000  # a little more than a batch of a file that has numbers in full
PROBE_ROWS = 20  # enough to pass over a column of words without trying to read it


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
    found: list[Readings | None] = [None] * len(columns)
    # Searched in Python, since polars would make so few cells wait for its busy threads.
    heads = [list(filter(None, column.head(PROBE_ROWS).to_list())) for column in columns]
    places = np.flatnonzero([any(map(_PLAIN.search, head)) for head in heads])
    if not len(places):
        return found

    cells = _joined([columns[place] for place in places])
    values = cells.cast(pl.Float64, strict=False).to_numpy().reshape(len(places), -1)
    is_read = np.ones(len(places), np.bool_)
    odd = np.flatnonzero(~np.isfinite(values))
    if len(odd):
        is_gap = cells.gather(odd).is_in(list(NUMERIC_GAPS)).fill_null(True).to_numpy()
        is_read[odd[~is_gap] // values.shape[1]] = False

    has_point = np.array([any(map(_CLEARLY_A_POINT.search, heads[place])) for place in places])
    may_be_whole = is_read & ~has_point
    others = [columns[place] for place in places[may_be_whole]]
    is_read[may_be_whole] = ~_have_match(others, _NO_WHOLE_AMOUNT)
    for index in np.flatnonzero(is_read):
        mark = "." if has_point[index] else ""
        found[places[index]] = Readings(values[index], values[index], mark)
    return found


def _joined(columns: list[pl.Series]) -> pl.Series:
    return reduce(pl.Series.append, columns, pl.Series(dtype=pl.String))


def _have_match(columns: list[pl.Series], pattern: str) -> Flags:
    """[column]: whether any of its cells does. All are equally long."""
    if not columns:
        return np.zeros(0, np.bool_)
    matches = _joined(columns).str.contains(pattern).fill_null(False).to_numpy()
    return np.asarray(matches.reshape(len(columns), -1).any(axis=1))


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
