"""The spellings of a missing value, of yes and no, and of a currency."""

import re
from collections.abc import Collection

from disjunct.table.schema import loose_key

_SPREADSHEET_ERRORS = ("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!")
_WORDS = ("NA", "N/A", "N.A.", "NULL", "<NULL>", "<NA>", "NAN")
# In any column. 'Na' and 'Nan' are left out: they are an element and a name.
GAPS = frozenset(
    {
        "",
        "?",
        "NaN",
        "NaT",
        "Null",
        "N/a",
        r"\N",
        *_SPREADSHEET_ERRORS,
        *_WORDS,
        *map(str.lower, _WORDS),
    }
)
# Among numbers or dates, where they cannot be a level.
NUMERIC_GAPS = GAPS | {"None", "none", "NONE", "Na", "Nan", "-", "--", ".", "\u2013", "\u2014"}

_CURRENCY_SIGNS = ("US$", "AU$", "CA$", "NZ$", "HK$", "R$", "A$", "C$", *"$€£¥₹₽₩₺₪")
_CURRENCY_WORDS = ("USD", "EUR", "GBP", "CHF", "JPY", "kr", "zł")
CURRENCIES = (*_CURRENCY_SIGNS, *_CURRENCY_WORDS)
CURRENCY = "|".join([*map(re.escape, _CURRENCY_SIGNS), rf"\b(?:{'|'.join(_CURRENCY_WORDS)})\b"])
TWO_WAY = (("true", "false"), ("yes", "no"), ("y", "n"), ("t", "f"), ("1", "0"))


def gaps_among(texts: Collection[str]) -> set[str]:
    """Which of a text column's distinct cells mean 'missing'."""
    gaps = set(GAPS.intersection(texts))
    others = [text for text in texts if text not in gaps and text != "None"]
    if len(others) > 1_000:
        return gaps
    if {loose_key(text) for text in others} in map(set, TWO_WAY):
        return gaps | {"None"}
    # Among codes such as EU, APAC and ZA, NA is North America or Namibia.
    codes = [text for text in others if re.fullmatch("[A-Z]{2,5}", text)]
    regional = any(len(code) == 2 or code in ("APAC", "EMEA", "LATAM") for code in codes)
    return gaps - {"NA"} if regional and len(codes) == len(others) else gaps
