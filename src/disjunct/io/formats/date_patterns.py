"""Dates under one of Java's patterns, such as yy-MM-dd, as ARFF declares them."""

import re
from datetime import datetime
from functools import cache

_FIELDS = {
    "yy": "%y",
    "y": "%Y",
    "MMMM": "%B",
    "MMM": "%b",
    "M": "%m",
    "d": "%d",
    "D": "%j",
    "EEEE": "%A",
    "E": "%a",
}
_FIELDS |= {
    "H": "%H",
    "h": "%I",
    "m": "%M",
    "s": "%S",
    "S": "%f",
    "a": "%p",
    "Z": "%z",
    "X": "%z",
    "z": "%Z",
}


def in_usual_spelling(text: str, pattern: str) -> str:
    """Text that does not fit is marked, so that it is reported and not read some other way."""
    form = _as_strptime(pattern)
    try:
        moment = datetime.strptime(text, form)
    except (ValueError, re.error):
        return (
            text
            if re.match(r"\d{4}-\d\d-\d\d", text) and pattern.startswith("yyyy-MM")
            else f"{text} (not {pattern})"
        )
    iso = moment.isoformat(sep=" ").removesuffix(" 00:00:00")
    if "%y" in form:  # the century is left open, for the column as a whole to settle
        return moment.strftime("%d-%b-%y") + iso[len("2024-01-31") :]
    return iso


@cache
def _as_strptime(pattern: str) -> str:
    def field(match: re.Match[str]) -> str:
        return _FIELDS.get(match[0], _FIELDS.get(match[2], "%?")) if match[2] else match[1] or "'"

    return re.sub(r"'([^']*)'|([A-Za-z])\2*", field, pattern.replace("%", "%%"))
