"""Put a column's rows in bins that a person can read. The labels play no part."""

from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from disjunct._arrays import Floats, Ints
from disjunct.additive.steering import round_ranges
from disjunct.errors import counted
from disjunct.policy.constraints import Band, ColumnConstraints
from disjunct.rules.conditions import Levels, Range
from disjunct.rules.tables import LEAST_ROWS
from disjunct.table.groups import MISSING
from disjunct.table.problem import ColumnCells
from disjunct.table.schema import Column
from disjunct.table.special_codes import find_special_codes

N_RANGES = 10  # as analysts are used to; they are narrower in the tails
MOST_LEVELS = 20  # that are shown by themselves
_BOUNDS = {">=": "from", ">": "over", "<": "under", "<=": "up to"}


class Binned(NamedTuple):
    """The last bin is that of the gaps."""

    names: list[str]
    n_ordinary: int  # the bins that come before those of special codes
    codes: list[float]
    bins: Ints  # [row]
    fine_bins: Ints  # [row]: the same, but with each pooled level by itself
    is_fixed: bool  # whether the policy gave them
    is_ordered: bool


def binned(given: ColumnCells, own: ColumnConstraints, is_fixed: bool) -> Binned:
    column, cells = given
    is_known = ~np.isnan(cells)
    codes = list(own.special or ())
    bands: list[Band] = [replace(band, column=0) for band in own.bands]
    if column.kind == "numeric" and not is_fixed:
        ordered = np.sort(cells)[: is_known.sum()]
        if own.special is None and not column.is_date:
            below, above = find_special_codes(ordered)
            codes = [*below, *above]
        bands = _ranges(ordered[~np.isin(ordered, codes)], column.is_date)
    elif not bands:
        levels = cells[is_known & ~np.isin(cells, codes)].astype(np.int64)
        bands = _common_levels(levels, column.is_ordered)
    apart = [Levels(0, frozenset([code])) for code in codes]

    pooled = len(bands)
    bins = np.full(len(cells), pooled)
    for index, band in enumerate(bands):
        bins -= (pooled - index) * band.has_cells(cells)  # quicker than assigning by a mask
    for index, band in enumerate(apart, pooled + 1):
        bins[band.has_cells(cells)] = index
    bins[~is_known] = pooled + len(apart) + 1

    is_pooled = bins == pooled
    others, which = np.unique(cells[is_pooled], return_inverse=True)
    names = [_name_of(band, column) for band in bands]
    names.append(f"({counted(len(others), 'other level')})")
    names += [*(f"{column.show(code)} (special code)" for code in codes), MISSING]
    fine_bins = bins
    if len(others) > 1 and not is_fixed:
        fine_bins = bins.copy()
        fine_bins[is_pooled] = len(names) + which
    is_ordered = column.kind == "numeric" or column.is_ordered or bool(own.bands)
    return Binned(names, pooled + 1, codes, bins, fine_bins, is_fixed, is_ordered)


def _ranges(ordered: Floats, is_date: bool) -> list[Band]:
    """One of too few rows joins its neighbour, and one of a single value is named by that."""
    ranges = round_ranges(0, ordered, N_RANGES, is_date)
    kept = [ranges[0]]
    stops = [_rows_through(ranges[0], ordered)]
    for band in ranges[1:]:
        rows_in_last = stops[-1] - (stops[-2] if len(stops) > 1 else 0)
        if min(rows_in_last, len(ordered) - stops[-1]) < LEAST_ROWS and len(ranges) > 2:
            band = replace(kept.pop(), high=band.high, includes_high=band.includes_high)
            stops.pop()
        kept.append(band)
        stops.append(_rows_through(band, ordered))

    bands: list[Band] = []
    for band, own in zip(kept, np.split(ordered, stops[:-1]), strict=True):
        is_one_value = len(own) and own[0] == own[-1]
        bands.append(Levels(0, frozenset([float(own[0])])) if is_one_value else band)
    return bands


def _rows_through(band: Range, ordered: Floats) -> int:
    return int(np.searchsorted(ordered, band.high, "right" if band.includes_high else "left"))


def _common_levels(codes: Ints, is_ordered: bool) -> list[Band]:
    rows = np.bincount(codes)
    listed = np.argsort(-rows, kind="stable")[: np.count_nonzero(rows)]
    if len(listed) > MOST_LEVELS:
        listed = listed[rows[listed] >= LEAST_ROWS][:MOST_LEVELS]
    if is_ordered:
        listed = np.sort(listed)
    return [Levels(0, frozenset([code])) for code in listed.tolist()]


def _name_of(band: Band, column: Column) -> str:
    if isinstance(band, Levels):
        return ", ".join(column.show(code) for code in sorted(band.codes))
    ends = [f"{_BOUNDS[sign]} {column.show(value)}" for sign, value in band.bounds()]
    return ", ".join(ends) or "any value"
