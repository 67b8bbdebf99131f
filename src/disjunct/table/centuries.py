"""Which hundred years a date column's two-digit years stand for.

They are 1950 to 2049, unless the column shows otherwise. Birth dates from 31 to 99 would then be
1950 to 1999 and 2031 to 2049, with a hole between them and the oldest people not yet born. Read as
1931 to 1999, they are one stretch. Expiry dates from 24 to 35 are one stretch either way, and stay.
"""

from datetime import date

import numpy as np

from disjunct._arrays import Floats, Ints
from disjunct._text import words_in_name
from disjunct.table.schema import USUAL_FIRST_YEAR

EARLIEST_FIRST_YEAR = 1900
CENTURY = 100
_WORDS_OF_BIRTH = {"birth", "born", "dob", "birthdate", "birthday", "dateofbirth"}


def first_year_around(seconds: Floats) -> int:
    """The hundred years that have these dates in their middle. New rows are read by them."""
    years = _years_of(seconds)
    return _around(years) if len(years) else USUAL_FIRST_YEAR


def first_year_of(name: str, short: Floats, full: Floats) -> int:
    """From the dates with two-digit years, read in the usual way, and from those with four."""
    this_year = date.today().year
    years = np.unique(_years_of(short))
    # Only their middle counts, since a year such as 9999 may stand for "never".
    anchor = [int(np.median(_years_of(full)))] if len(full) else []

    def read_from(first_year: int) -> Ints:
        return first_year + (years - first_year) % CENTURY

    def span(first_year: int) -> int:
        return int(np.ptp([*read_from(first_year), *anchor]))

    if years.max() <= this_year:
        return _around(years)
    latest_first_year = this_year - CENTURY + 1
    in_the_past = min(range(latest_first_year, EARLIEST_FIRST_YEAR - 1, -1), key=span)
    is_birth = any(word.lower() in _WORDS_OF_BIRTH for word in words_in_name(name))
    has_every_year = np.ptp(years) == CENTURY - 1
    if is_birth or has_every_year or span(in_the_past) < span(USUAL_FIRST_YEAR):
        return _around(read_from(in_the_past))
    return USUAL_FIRST_YEAR


def _around(years: Ints) -> int:
    earliest, latest = int(years.min()), int(years.max())
    if latest - earliest >= CENTURY:
        return USUAL_FIRST_YEAR
    spare_years = CENTURY - 1 - (latest - earliest)
    return min(USUAL_FIRST_YEAR, max(EARLIEST_FIRST_YEAR, earliest - spare_years // 2))


def _years_of(seconds: Floats) -> Ints:
    moments = np.floor(seconds[np.isfinite(seconds)]).astype("datetime64[s]")
    return moments.astype("datetime64[Y]").astype(np.int64) + 1970
