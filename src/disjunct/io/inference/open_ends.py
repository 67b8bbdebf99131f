"""Cells such as <2, >20 and 65+, which stand for an end of a column of numbers."""

import re
from typing import NamedTuple

import numpy as np
import polars as pl

from disjunct._arrays import Floats
from disjunct.io.inference.numbers import read_numbers

BELOW, ABOVE = -1, 1
MOST_DECIMALS = 6  # an end that is closer to its bound than this would be hard to read on a card

# The words, the side, and whether the bound itself is left out.
_WORDINGS = (
    (r"^(<=|≤|up to|at most)|\b(or|and) (less|fewer|under|below|younger)$", BELOW, False),
    (r"^(>=|≥|at least)|(?<=[\w %])\+|\b(or|and) (more|over|above|older|up)$", ABOVE, False),
    (r"^(<|under|below|(less|fewer) than)", BELOW, True),
    (r"^(>|over|above|(more|greater) than)", ABOVE, True),
)

# A quick test, which spares a column of plain text the others.
_ANY_WORDING = r"(?i)^[<>≤≥]|\+$|^(up to|at|under|below|over|above)\b|\b(than|or|and)\b"


class OpenEnd(NamedTuple):
    bound: str  # the text without the words that open it
    side: int
    is_strict: bool


def open_end(text: str) -> OpenEnd | None:
    for words, side, is_strict in _WORDINGS:
        if match := re.search(words, text, re.IGNORECASE):
            bound = text[: match.start()] + text[match.end() :]
            return OpenEnd(bound.strip(), side, is_strict)
    return None


def open_ends_in(texts: pl.Series, numbers: Floats, mark: str) -> dict[str, float]:
    """The value of each such text, in a column whose other cells were read as `numbers`.

    It is the nearest that the column could have written: among whole numbers, <2 is 1.
    """
    unread = texts.filter(np.isnan(numbers))
    candidates = unread.filter(unread.str.contains(_ANY_WORDING)).unique().sort()
    ends = {text: end for text in candidates if (end := open_end(text))}
    if not ends:
        return {}
    bounds = read_numbers(pl.Series([end.bound for end in ends.values()])).under(mark)
    decimals = _decimals_in(np.concatenate([numbers, bounds]))
    values = {}
    for (text, end), bound in zip(ends.items(), bounds.tolist(), strict=True):
        if not np.isfinite(bound):
            continue
        values[text] = bound
        if end.is_strict:
            values[text] = round(bound + end.side * 10.0**-decimals, decimals)
    return values


def _decimals_in(numbers: Floats) -> int:
    known = numbers[np.isfinite(numbers)]
    for decimals in range(MOST_DECIMALS):
        if np.array_equal(known.round(decimals), known):
            return decimals
    return MOST_DECIMALS
