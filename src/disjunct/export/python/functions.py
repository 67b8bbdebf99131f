"""What the conditions and expressions of an exported module call. NaN is a missing value."""

import math
import operator
import re
from collections.abc import Callable
from typing import Any

_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def is_missing(value: Any) -> bool:
    return bool(value != value)


def differs(left: Any, right: Any) -> bool:
    """As in SQL, a missing value is neither equal to anything nor different from it."""
    return not is_missing(left) and not is_missing(right) and left != right


def is_none_of(value: Any, listed: tuple[Any, ...]) -> bool:
    return not is_missing(value) and value not in listed


def texts_compare(left: Any, sign: str, right: Any) -> bool:
    return not is_missing(left) and not is_missing(right) and _COMPARISONS[sign](left, right)


def matches(text: Any, pattern: str) -> bool:
    return not is_missing(text) and re.fullmatch(pattern, text) is not None


def mismatches(text: Any, pattern: str) -> bool:
    return not is_missing(text) and re.fullmatch(pattern, text) is None


def coalesce(*values: Any) -> Any:
    return next((value for value in values if not is_missing(value)), math.nan)


def nullif(value: Any, other: Any) -> Any:
    return math.nan if value == other else value


def finite(number: float) -> float:
    return number if math.isfinite(number) else math.nan


def floor(number: float) -> float:
    return float(math.floor(number)) if math.isfinite(number) else number


def power(base: float, exponent: float) -> float:
    try:
        return math.nan if is_missing(base) else math.pow(base, exponent)
    except OverflowError:
        return math.inf


def on_text(change: Callable[..., Any], *operands: Any) -> Any:
    """The change, unless an operand is missing."""
    return math.nan if any(map(is_missing, operands)) else change(*operands)


def substring(text: str, start: int, length: int | None = None) -> str:
    """It counts from 1."""
    return text[start - 1 :][:length]


def right(text: str, length: int) -> str:
    return text[-length:]


def concat(*texts: str) -> str:
    return "".join(texts)
