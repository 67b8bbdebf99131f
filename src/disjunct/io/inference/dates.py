"""Dates and times in the usual spellings."""

import re
from datetime import datetime, timedelta

from disjunct.table.schema import EPOCH, SECONDS_PER_DAY, USUAL_FIRST_YEAR

SERIAL_OF_EPOCH = 25_569  # a spreadsheet counts days from the end of 1899
# 1910 to 2100. Smaller numbers are more likely years or counts, and larger ones codes.
FIRST_SERIAL = 3_654
LAST_SERIAL = 73_051

_MONTHS = "january february march april may june july august september october november december"
MONTH_NUMBERS = {
    name[:length]: number for number, name in enumerate(_MONTHS.split(), 1) for length in (3, 4, 9)
}
TIME_OF_DAY = (
    r"(?:T|,?\s+)(\d{1,2}):(\d\d)(?::(\d\d(?:[.,]\d+)?))?\s*([ap]m)?"
    r"\s*(?:z|utc|gmt|([+-]\d\d):?(\d\d)?)?$"
)
_TIME = re.compile(TIME_OF_DAY, re.IGNORECASE)
_YEAR_FIRST = re.compile(r"(\d{4})([-/.])(\d{1,2})\2(\d{1,2})")
_YEAR_AND_MONTH = re.compile(r"((?:19|20)\d\d)-(\d\d)")
_YEAR_LAST = re.compile(r"(\d{1,2})([-/.])(\d{1,2})\2(\d{4}|\d\d)")
WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_WEEKDAY = rf"(?:(?:{'|'.join(WEEKDAYS)})[a-z]*,?\s+)?"
_DAY, _MONTH, _YEAR = (
    r"(?P<day>\d{1,2})(?:st|nd|rd|th|\.)?",
    r"(?P<month>[a-z]{3,9})\.?",
    r"(?P<year>\d{4}|\d\d)",
)
_WITH_MONTH_NAME = [
    re.compile(_WEEKDAY + pattern, re.IGNORECASE)
    for pattern in (
        rf"{_DAY}[-/ ]?{_MONTH},?[-/ ]?{_YEAR}",
        rf"{_MONTH}[-/ ]{_DAY},?[-/ ]{_YEAR}",
        rf"(?P<year>\d{{4}})[-/ ]{_MONTH}[-/ ]{_DAY}",
        rf"{_MONTH}[-/ ](?P<year>\d{{4}})",
        rf"{_MONTH}-(?P<year>\d\d)",  # as a spreadsheet writes a month: Dec-11
    )
]


def read_date(text: str, order: str, first_year: int = USUAL_FIRST_YEAR) -> float | None:
    """Seconds since 1970, in UTC if a zone is given. `order` settles 01/02/2024: dmy or mdy.

    A two-digit year is one of the hundred from `first_year`.
    """
    time = _TIME.search(text) if len(text) < 60 else None
    parts = _calendar_day(text[: time.start()] if time else text, order, first_year)
    try:
        return parts and (datetime(*parts) + _time_of_day(time) - EPOCH).total_seconds()
    except (ValueError, OverflowError):
        return None


def read_serial(days: float) -> float | None:
    """The same from a spreadsheet's number for a date, such as 44396."""
    if not FIRST_SERIAL <= days < LAST_SERIAL:
        return None
    return float(round((days - SERIAL_OF_EPOCH) * SECONDS_PER_DAY))


def depends_on_order(text: str) -> bool:
    return _YEAR_LAST.match(text) is not None


def is_dotted(text: str) -> bool:
    """Those who write 01.02.2024 put the day first."""
    return (match := _YEAR_LAST.match(text)) is not None and match[2] == "."


def write_like(seconds: float, example: str, order: str) -> str:
    """A moment in the spelling of `example` where that is all digits, and otherwise as ISO."""
    moment = EPOCH + timedelta(seconds=seconds)
    time = moment.isoformat(sep=" ")[10:]
    time = "" if time == " 00:00:00" and ":" not in example else time
    year, month, day = f"{moment.year:04}", f"{moment.month:02}", f"{moment.day:02}"
    if match := _YEAR_LAST.match(example):
        return match[2].join([month, day, year] if order == "mdy" else [day, month, year]) + time
    match = _YEAR_FIRST.match(example)
    return (match[2] if match else "-").join([year, month, day]) + time


def _calendar_day(text: str, order: str, first_year: int) -> tuple[int, int, int] | None:
    if match := _YEAR_FIRST.fullmatch(text):
        return int(match[1]), int(match[3]), int(match[4])
    if match := _YEAR_AND_MONTH.fullmatch(text):
        return int(match[1]), int(match[2]), 1
    if match := _YEAR_LAST.fullmatch(text):
        if match[2] == "." and len(match[4]) == 2 and len(text) < 8:
            return None  # a version, such as 1.2.10
        day, month = (match[3], match[1]) if order == "mdy" else (match[1], match[3])
        return _full_year(match[4], first_year), int(month), int(day)
    for pattern in _WITH_MONTH_NAME:
        if (match := pattern.fullmatch(text)) and match["month"].lower() in MONTH_NUMBERS:
            day = match.groupdict().get("day", "1")
            year = _full_year(match["year"], first_year)
            return year, MONTH_NUMBERS[match["month"].lower()], int(day)
    return None


def _full_year(text: str, first_year: int) -> int:
    return int(text) if len(text) == 4 else first_year + (int(text) - first_year) % 100


def _time_of_day(time: re.Match[str] | None) -> timedelta:
    if time is None:
        return timedelta()
    hour, minute, second, half, zone_hours, zone_minutes = time.groups()
    hours = int(hour) % 12 + 12 * (half.lower() == "pm") if half else int(hour)
    offset = timedelta(hours=abs(int(zone_hours or 0)), minutes=int(zone_minutes or 0))
    offset = -offset if (zone_hours or "").startswith("-") else offset
    seconds = float((second or "0").replace(",", "."))
    return timedelta(hours=hours, minutes=int(minute), seconds=seconds) - offset
