"""Put labels such as 07/2024, Q3 2024, Jul-24 or W10 in the order of time."""

import calendar
import re
from typing import NamedTuple

YEARS = range(1900, 2200)
N_MONTHS = 12
PAST_ANY_PART = 60  # above the number of every quarter, month and week
MONTHS = {
    names[number].lower(): number
    for names in (calendar.month_abbr, calendar.month_name)
    for number in range(1, N_MONTHS + 1)
} | {"sept": 9}
_PART_OF_A_YEAR = re.compile(r"[qwhmp]|wk|week|quarter|month")


class TimeOrder(NamedTuple):
    labels: list[str]
    has_years: bool  # beside their parts, so that they are periods and not wards or quartiles


class _Field(NamedTuple):
    number: int
    is_part: bool  # whether a name or a letter shows that it is no year


def time_order(labels: list[str]) -> TimeOrder | None:
    """By their years, and then by their other numbers. None unless all have the same form."""
    read = [_read(label) for label in labels]
    if len({form for form, _ in read}) != 1 or not read[0][1]:
        return None
    by_place = list(zip(*(fields for _, fields in read), strict=True))
    year = _place_of_year(by_place)
    keys = {
        label: (fields[year or 0], *fields) for label, (_, fields) in zip(labels, read, strict=True)
    }
    return TimeOrder(sorted(labels, key=keys.__getitem__), has_years=year is not None)


def _read(label: str) -> tuple[tuple[str, ...], list[_Field]]:
    """Its words, with # for each number or month; and those numbers."""
    form: list[str] = []
    fields = []
    for word in re.findall(r"[0-9]{1,9}|[^\W\d_]+", label.lower()):
        if word.isascii() and word.isdigit():
            is_part = bool(form and _PART_OF_A_YEAR.fullmatch(form[-1]))
            fields.append(_Field(int(word), is_part))
        elif word in MONTHS:
            fields.append(_Field(MONTHS[word], is_part=True))
        else:
            form.append(word)
            continue
        form.append("#")
    return tuple(form), fields


def _place_of_year(by_place: list[tuple[_Field, ...]]) -> int | None:
    """One of two digits must stand beside a named part of a year, or after a month's number."""

    def may_be_part(fields: tuple[_Field, ...]) -> bool:
        return all(each.is_part or 1 <= each.number <= N_MONTHS for each in fields)

    if len(by_place) != 2:
        return None
    for place in (1, 0):
        own, other = by_place[place], by_place[1 - place]
        are_years = all(each.number in YEARS for each in own)
        if are_years and all(each.number < PAST_ANY_PART for each in other):
            return place
    for place in (1, 0):
        own, other = by_place[place], by_place[1 - place]
        are_short_years = all(not each.is_part and N_MONTHS < each.number < 100 for each in own)
        if are_short_years and may_be_part(other):
            return place
    return None
