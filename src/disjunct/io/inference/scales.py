"""Find the order of levels that plainly have one: ranges of numbers, and a few sets of words."""

import re
from collections import Counter
from itertools import pairwise
from math import inf
from typing import NamedTuple

from disjunct.io.inference.gaps import CURRENCY
from disjunct.io.inference.level_codes import as_number
from disjunct.io.inference.open_ends import BELOW, open_end
from disjunct.table.schema import loose_key

LEAST_STEPS = 3  # two levels are in order either way
MOST_OFF_SCALE = 2  # levels such as "unknown" and "none", which stand apart from the order

# Each is lowest first. A slash parts the spellings of one step.
_CYCLES = (
    "monday/mon, tuesday/tue/tues, wednesday/wed, thursday/thu/thur/thurs, friday/fri, "
    "saturday/sat, sunday/sun",
    "january/jan, february/feb, march/mar, april/apr, may, june/jun, july/jul, august/aug, "
    "september/sep/sept, october/oct, november/nov, december/dec",
)
_DEGREES = (
    "none, very low/vlow, low, medium low, medium/med/mid/middle/moderate/average/normal, "
    "medium high, high, very high/vhigh, critical/extreme",
    "very small, small, medium/med, large/big, very large/extra large",
    "none, mild, moderate, severe, very severe/critical",
    "very poor/very bad, poor/bad, fair/average, good, very good, excellent",
    "never, rarely/seldom, sometimes/occasionally, often/frequently, usually, always",
    "strongly disagree, disagree, neutral, agree, strongly agree",
    "very dissatisfied, dissatisfied, neutral, satisfied, very satisfied",
)
_DAYS_IN = {"hour": 1 / 24, "day": 1, "week": 7, "month": 30, "mo": 30, "year": 360, "yr": 360}
_MULTIPLES = {"": 1, "k": 1e3, "m": 1e6}

_AMOUNT = re.compile(
    r"(?P<digits>-?(?:inf|\d+(?:[.,]\d+)*))(?P<multiple>[km]\b|)(?:st|nd|rd|th|%)?"
    r" ?(?P<unit>[a-z]*)(?: old)?"
)
_IN_BRACKETS = re.compile(r"[\[(](.+?) ?[,;] ?(.+)[\])]")  # as pandas and R cut a number
_FROM_TO = re.compile(r"[\[(]?(.+?) ?(?:[-\u2013]|\bto\b|<=? ?[a-z] ?<=?) ?(.+?)[\])]?")


class _Amount(NamedTuple):
    digits: str
    multiple: str
    unit: str


_Range = tuple[_Amount, _Amount]
_LOWEST, _HIGHEST = _Amount("-inf", "", ""), _Amount("inf", "", "")


def scale_among(levels: tuple[str, ...]) -> list[str]:
    """Those levels that form a scale, lowest first, or none."""
    for scale in (_in_order_of_words(levels, _CYCLES + _DEGREES), _in_order_of_numbers(levels)):
        if len(scale) >= max(LEAST_STEPS, len(levels) - MOST_OFF_SCALE):
            return scale
    return []


def is_cycle(scale: list[str]) -> bool:
    return _in_order_of_words(tuple(scale), _CYCLES) == scale


def _in_order_of_words(levels: tuple[str, ...], word_scales: tuple[str, ...]) -> list[str]:
    keys = {level: re.sub("[_-]", " ", loose_key(level)) for level in levels}
    scales = []
    for words in word_scales:
        steps = [step.split("/") for step in words.split(", ")]
        scales.append([level for step in steps for level in levels if keys[level] in step])
    return max(scales, key=len)


def _in_order_of_numbers(levels: tuple[str, ...]) -> list[str]:
    """Plain numbers alone are codes, and ranges that overlap or run backward are no scale."""
    ranges = {level: found for level in levels if (found := _range_of(level))}
    if all(as_number(level) is not None for level in ranges):
        return []
    amounts = [amount for ends in ranges.values() for amount in ends]
    units = Counter(amount.unit for amount in amounts if amount.unit)
    if len(units) > 1 and not units.keys() <= _DAYS_IN.keys():
        return []
    usual_unit = max(units, key=units.__getitem__, default="")
    thousands = _thousands_marks([amount.digits for amount in amounts])

    def value(amount: _Amount, last: _Amount) -> float:
        """In 2 to 3 years, the unit at the end is that of both."""
        digits = "".join(each for each in amount.digits if each not in thousands)
        unit = amount.unit or last.unit or usual_unit
        return float(digits.replace(",", ".")) * _MULTIPLES[amount.multiple] * _DAYS_IN.get(unit, 1)

    try:
        bounds = {
            level: (value(low, high), value(high, high)) for level, (low, high) in ranges.items()
        }
    except ValueError:  # such as a version, 1.2.3
        return []
    scale = sorted(bounds, key=bounds.__getitem__)
    ends = [-inf, *(end for level in scale for end in bounds[level])]
    return scale if all(low <= high for low, high in pairwise(ends)) else []


def _range_of(level: str) -> _Range | None:
    text = " ".join(re.sub(CURRENCY, "", level).lower().split())
    if end := open_end(text):
        bound = _amount_of(end.bound)
        return bound and ((_LOWEST, bound) if end.side == BELOW else (bound, _HIGHEST))
    if single := _amount_of(text):
        return single, single
    for pattern in (_IN_BRACKETS, _FROM_TO):
        if match := pattern.fullmatch(text):
            low, high = map(_amount_of, match.groups())
            if low and high:
                # In 10-20k, both are thousands. In 500-1k, they cannot be.
                if not low.multiple and len(low.digits) <= len(high.digits):
                    low = low._replace(multiple=high.multiple)
                return low, high
    return None


def _amount_of(text: str) -> _Amount | None:
    match = _AMOUNT.fullmatch(text)
    return match and _Amount(match["digits"], match["multiple"], match["unit"].removesuffix("s"))


def _thousands_marks(numbers: list[str]) -> str:
    """Those that only ever stand before groups of three digits."""
    marks = ""
    for mark in ".,":
        grouped = rf"-?[1-9]\d{{0,2}}([{mark}]\d{{3}})+([^{mark}\d]\d+)?"
        if all(re.fullmatch(grouped, number) for number in numbers if mark in number):
            marks += mark
    return marks
