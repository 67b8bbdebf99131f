"""Divide rows by a column: into its values, a date's months, or a number's tenths."""

from typing import NamedTuple

import numpy as np

from disjunct._arrays import Floats, Ints
from disjunct.table.periods import time_order
from disjunct.table.schema import Column

MOST_GROUPS = 120  # ten years of months
MOST_NUMBERS = 31  # up to this many are taken for codes, such as the days of a month
MISSING = "(missing)"
OTHER = "(other)"


class Groups(NamedTuple):
    column: str
    members: dict[str, Ints]  # in order
    are_periods: bool = False  # as their values show


def groups_of(column: Column, cells: Floats) -> Groups:
    """Missing values are a group of their own."""
    rows = np.flatnonzero(~np.isnan(cells))
    known = cells[rows]
    if column.is_date:
        names, codes = _by_period(known)
    elif _is_measurement(column, known):
        names, codes = _by_tenth(column, known)
    else:
        names, codes = _by_value(column, known)
    members = {name: rows[codes == code] for code, name in enumerate(names)}
    are_periods = column.is_date
    labels = [name for name in names if len(members[name]) and name != OTHER]
    order = time_order(labels) if column.kind == "nominal" else None
    if order and (order.has_years or not column.is_ordered):
        members = {name: members[name] for name in order.labels} | members
        are_periods = order.has_years
    members[MISSING] = np.flatnonzero(np.isnan(cells))
    filled = {name: each for name, each in members.items() if len(each)}
    return Groups(column.name, filled, are_periods)


class Placing:
    """Puts any rows of a long table in the groups that were made of its sample."""

    def __init__(self, column: Column, sample: Floats) -> None:
        self.column = column
        self.groups = groups_of(column, sample)
        names = list(self.groups.members)
        self.nowhere = len(names)  # for a row whose group the sample lacks
        self._for_gaps = names.index(MISSING) if MISSING in names else self.nowhere
        self._for_others = names.index(OTHER) if OTHER in names else self.nowhere

        numbers = np.empty(len(sample), np.int64)
        for number, rows in enumerate(self.groups.members.values()):
            numbers[rows] = number
        is_known = ~np.isnan(sample)
        self._is_by_tenth = _is_measurement(column, sample[is_known])
        self._keys, first_rows = np.unique(self._keys_of(sample[is_known]), return_index=True)
        self._numbers = numbers[is_known][first_rows]

    def numbers(self, cells: Floats) -> Ints:
        """[row]: the position of its group among `groups.members`."""
        is_known = ~np.isnan(cells)
        numbers = np.where(is_known, self._for_others, self._for_gaps)
        if len(self._keys):
            keys = self._keys_of(cells[is_known])
            below = np.maximum(0, np.searchsorted(self._keys, keys, side="right") - 1)
            is_placed = self._is_by_tenth | (self._keys[below] == keys)
            numbers[is_known] = np.where(is_placed, self._numbers[below], self._for_others)
        return numbers

    def _keys_of(self, known: Floats) -> Floats:
        if not self.column.is_date:
            return known
        months = np.floor(known).astype("datetime64[s]").astype("datetime64[M]")
        return months.astype(np.float64)


def _is_measurement(column: Column, known: Floats) -> bool:
    return column.kind == "numeric" and not column.is_date and len(np.unique(known)) > MOST_NUMBERS


def _by_period(seconds: Floats) -> tuple[list[str], Ints]:
    """Months or, if those are too many, years: their names, and each row's index among them."""
    moments = np.floor(seconds).astype("datetime64[s]")
    periods, codes = np.unique(moments.astype("datetime64[M]"), return_inverse=True)
    if len(periods) > MOST_GROUPS:
        periods, codes = np.unique(moments.astype("datetime64[Y]"), return_inverse=True)
    return [str(period) for period in periods], codes


def _by_tenth(column: Column, numbers: Floats) -> tuple[list[str], Ints]:
    starts = np.unique(np.quantile(numbers, np.arange(10) / 10, method="lower"))
    codes = np.searchsorted(starts, numbers, side="right") - 1
    names = [
        f"{column.show(start)} to {column.show(numbers[codes == code].max())}"
        for code, start in enumerate(starts)
    ]
    return names, codes


def _by_value(column: Column, cells: Floats) -> tuple[list[str], Ints]:
    """The rarest of too many values are pooled."""
    distinct, codes, counts = np.unique(cells, return_inverse=True, return_counts=True)
    kept = np.sort(np.argsort(-counts, kind="stable")[:MOST_GROUPS])
    names = [*(column.show(value) for value in distinct[kept]), OTHER]
    return names, np.where(np.isin(codes, kept), np.searchsorted(kept, codes), len(kept))
