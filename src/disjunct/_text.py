"""Keep users' text as text, and write figures for people."""

import csv
import io
import math
import re
from collections.abc import Container, Iterable, Sequence

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# What a spreadsheet would run, unless it is a number or just signs.
FORMULA = r"^[\t\r]|^\s*[=+\-@]"
HARMLESS = (
    r"^\s*(?:[=+\-@]|-+|\++|[+\-]\s?[$€£¥]?[.,]?[0-9][0-9.,'\s]*(?:[eE][+\-]?[0-9]+)?[%€]?)\s*$"
)

LOW_RATE = 0.03  # below this, rounding to whole points changes a rate by over a sixth
MOST_DECIMALS = 4  # of a percentage: one row in a million


def visible(text: str) -> str:
    """Spell out control characters, so that none acts on a terminal or breaks a line."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)


def defused(text: str) -> str:
    """Prefix an apostrophe to text that a spreadsheet would run as a formula."""
    return f"'{text}" if re.search(FORMULA, text) and not re.search(HARMLESS, text) else text


def csv_text(
    header: Sequence[str], rows: Iterable[Sequence[object]], raw: bool = False, separator: str = ","
) -> str:
    def cell(value: object) -> object:
        if isinstance(value, float) and math.isnan(value):
            return None
        return defused(value) if isinstance(value, str) and not raw else value

    lines = []
    for row in (header, *rows):
        # Written with CRLF, so that a cell holding either character is quoted.
        csv.writer(buffer := io.StringIO(), delimiter=separator).writerow(map(cell, row))
        lines.append(buffer.getvalue().removesuffix("\r\n") + "\n")
    return "".join(lines)


def percent(fraction: float | None, digits: int = 1, sign: str = "") -> str:
    """A fraction in percentage points, or a dash if it is undefined."""
    if fraction is None or math.isnan(fraction):
        return "-"
    return f"{round(100 * fraction, digits) + 0.0:{sign}.{digits}f}"


def points(fraction: float | None) -> str:
    """In percentage points: to one decimal, or to two digits where it is under one point."""
    return percent(fraction, max(1, decimals_for(fraction)))


def chance(fraction: float | None, like: float | None = None) -> str:
    """An estimated probability in points, never rounded up to certainty.

    An end of an interval is written `like` the estimate inside it.
    """
    if fraction is not None and 0.995 <= fraction < 1:
        return ">99"
    return percent(fraction, decimals_for(like or fraction))


def decimals_for(fraction: float | None) -> int:
    """None for an ordinary rate, and enough for two digits of a low one."""
    if not fraction or not 0 < fraction < LOW_RATE:
        return 0
    return min(MOST_DECIMALS, _decimals_for_two_digits(fraction))


def _decimals_for_two_digits(fraction: float) -> int:
    return max(0, -1 - math.floor(math.log10(fraction)))


def in_words(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def aligned(rows: Sequence[Sequence[str]], left: Container[int] = ()) -> list[str]:
    """Lines of columns. Those whose places are in `left` hold words, and the others figures."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(
            cell.ljust(width) if place in left else cell.rjust(width)
            for place, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in rows
    ]


def fine_percent(share: float | None) -> str:
    """With decimals below 10%, where a whole point is a large part of the figure."""
    if share is None:
        return "-"
    return f"{points(share) if share < 0.0995 else chance(share)}%"


def exact_percent(share: float) -> str:
    """With enough digits for a threshold that is to be typed in again."""
    return percent(share, max(2, decimals_for(share) + 2))


def interval_ends(share: float | None, low: float | None, high: float | None) -> tuple[str, str]:
    """With the estimate's decimals. A high end far above it needs only two digits."""
    like = share or high
    decimals = decimals_for(like)
    if high and high > 0:
        decimals = min(decimals, _decimals_for_two_digits(high))
    return chance(low, like), percent(high, decimals)


def estimate_texts(share: float, low: float | None, high: float | None) -> tuple[str, str, str]:
    """An estimate and the ends of its interval, with one more decimal if those would look alike."""
    low_text, high_text = interval_ends(share, low, high)
    if low_text != high_text or low == high:
        return chance(share), low_text, high_text
    decimals = decimals_for(share) + 1
    return percent(share, decimals), percent(low, decimals), percent(high, decimals)


def with_interval(share: float | None, low: float | None, high: float | None) -> str:
    if share is None:
        return "-"
    value_text, low_text, high_text = estimate_texts(share, low, high)
    return f"{value_text}% ({low_text}-{high_text})"


def without_controls(text: str) -> str:
    """For SQL: spell out what a terminal would act on, which no two engines write alike."""
    return re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]", lambda found: visible(found[0]), text)


def words_in_name(name: str) -> list[str]:
    """Parted at capitals too, as in applicantSex or CODE_GENDER."""
    return re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)


def amount_text(amount: float) -> str:
    """Whole, or to four digits if it is small."""
    return f"{amount:,.0f}" if amount >= 1_000 else f"{amount:.4g}"
