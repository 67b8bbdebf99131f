"""Numbers as people write them: either decimal mark, thousands, currency and percent signs."""

from typing import NamedTuple

import numpy as np
import polars as pl

from disjunct._arrays import Floats

_CURRENCY = r"(?:US|AU|CA|NZ|HK|R|A|C)?\$|[€£¥₹₽₩₺₪]|\b(?:USD|EUR|GBP|CHF|JPY|kr|zł)\b"
_GROUPED_BY_POINTS = r"^[+-]?[1-9][0-9]{0,2}\.[0-9]{3}$"


class Readings(NamedTuple):
    """A column's cells read with a decimal point, and with a decimal comma. NaN is no number."""

    point: Floats
    comma: Floats

    def under(self, mark: str) -> Floats:
        return self.comma if mark == "," else self.point

    def evident_mark(self) -> str:
        """The mark that reads more of the cells, if either does."""
        point, comma = np.isnan(self.point).sum(), np.isnan(self.comma).sum()
        return "" if point == comma else "." if point < comma else ","

    def disputed(self) -> int | None:
        """The first cell that is a different number under each mark, such as 1,234."""
        places = np.flatnonzero((self.point < self.comma) | (self.point > self.comma))
        return int(places[0]) if len(places) else None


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
    text = cells.str.normalize("NFKC").str.replace_all(_CURRENCY, "")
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
