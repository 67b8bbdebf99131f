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


def chance(fraction: float | None) -> str:
    """An estimated probability in whole points, never rounded up to certainty."""
    return ">99" if fraction is not None and 0.995 <= fraction < 1 else percent(fraction, 0)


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


def fine_percent(share: float) -> str:
    """With a decimal below 10%, where a whole point is a large part of the figure."""
    return f"{percent(share, 1) if share < 0.0995 else chance(share)}%"


def with_interval(share: float | None, low: float | None, high: float | None) -> str:
    if share is None:
        return "-"
    return f"{chance(share)}% ({chance(low)}-{percent(high, 0)})"
