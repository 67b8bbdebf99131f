"""Find the numbers in a column that stand for something other than an amount.

A special code is a common value at one end of the range that does not belong with the rest: -9 for
"no record" among months, or 999 for "never". It must look like one too, since a limit such as
50000 is as common and as far out. Labels play no part in finding them.
"""

import re
from typing import NamedTuple

import numpy as np

from disjunct._arrays import Floats, Ints
from disjunct.table.schema import number_text

MOST_AT_AN_END = 3
LEAST_ROWS = 5  # a value that is rarer than either of these is an outlier
LEAST_SHARE = 0.001
NEIGHBOURS = 5  # the distinct values that show how the ordinary ones are spaced near that end
# A lone -1 next to 0 may just be the scale's next step, unless the scale is long and it stands out.
LONG_SCALE = 20
STANDS_OUT = 2  # times the rows of any of its neighbours
# As codebooks have them: 9, 97 to 99, 998, 999.9, 9990, 77 or 888.
_CODE_DIGITS = re.compile(r"9|9+[5-9]|99+\d|77+|88+")
FAR_MULTIPLE = 10  # of every amount. A number that is not round is a code there, as 65535 is


class SpecialCodes(NamedTuple):
    below: tuple[float, ...] = ()  # the ordinary values; both in ascending order
    above: tuple[float, ...] = ()


def find_special_codes(ordered: Floats) -> SpecialCodes:
    """`ordered` are a column's known values, in ascending order."""
    is_first = np.ones(len(ordered), np.bool_)
    is_first[1:] = ordered[1:] > ordered[:-1]
    starts = np.flatnonzero(is_first)
    values = ordered[starts]
    counts = np.diff(starts, append=len(ordered))
    n_below = _negative_codes(values, counts) or _far_codes(values, counts, sign=1)
    n_above = _far_codes(-values[n_below:][::-1], counts[n_below:][::-1], sign=-1)
    return SpecialCodes(
        below=tuple(values[:n_below].tolist()),
        above=tuple(values[len(values) - n_above :].tolist()),
    )


def _negative_codes(values: Floats, counts: Ints) -> int:
    """How many of the lowest values are whole negative numbers in a column of amounts."""
    n_negative = int(np.searchsorted(values, 0))
    n_others = len(values) - n_negative
    if not 0 < n_negative <= MOST_AT_AN_END or n_others < 2:
        return 0
    if (values[:n_negative] % 1).any() or counts[:n_negative].max() < _least_rows(counts):
        return 0
    step = values[n_negative + 1] - values[n_negative]
    is_apart = (
        values[n_negative - 1] < -1 and values[n_negative] - values[n_negative - 1] > 2 * step
    )
    neighbours = counts[n_negative : n_negative + NEIGHBOURS]
    stands_out = counts[:n_negative].max() > STANDS_OUT * neighbours.max()
    if is_apart or (stands_out and n_others >= LONG_SCALE):
        return n_negative
    return 0


def _far_codes(values: Floats, counts: Ints, sign: int) -> int:
    """How many of the lowest values lie further from the rest than the rest's own spread.

    The values have been multiplied by `sign`, so that the highest can be looked at too.
    """
    least_rows = _least_rows(counts)
    for n_codes in range(min(MOST_AT_AN_END, len(values) - NEIGHBOURS - 1), 0, -1):
        if counts[:n_codes].max() < least_rows:
            continue
        largest_amount = np.abs(values[n_codes:]).max()
        if not all(_looks_like_code(sign * each, largest_amount) for each in values[:n_codes]):
            continue
        rest = values[n_codes:] / 4  # so that no difference overflows
        distance = rest[0] - values[n_codes - 1] / 4
        if distance <= rest[NEIGHBOURS] - rest[0]:
            continue
        rows_so_far = np.cumsum(counts[n_codes:])
        quartiles = np.searchsorted(rows_so_far, np.array([0.25, 0.75]) * rows_so_far[-1])
        if distance > rest[quartiles[1]] - rest[quartiles[0]]:
            return n_codes
    return 0


def _looks_like_code(value: float, largest_amount: float) -> bool:
    digits = number_text(value).replace(".", "")
    if value <= 0 or _CODE_DIGITS.fullmatch(digits):
        return True
    return value / FAR_MULTIPLE > largest_amount and value % 10 != 0 and value % 1 == 0


def _least_rows(counts: Ints) -> float:
    return max(LEAST_ROWS, LEAST_SHARE * float(counts.sum()))
