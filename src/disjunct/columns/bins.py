"""Put a column's rows in bins that a person can read. The labels play no part."""

from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from disjunct._arrays import Floats, Ints
from disjunct.additive.steering import round_ranges
from disjunct.errors import counted
from disjunct.policy.constraints import Band, ColumnConstraints
from disjunct.rules.conditions import Levels, Missing, Range
from disjunct.rules.tables import LEAST_ROWS
from disjunct.rules.words import Words
from disjunct.table.problem import ColumnCells
from disjunct.table.special_codes import find_special_codes

N_RANGES = 10  # as analysts are used to; they are narrower in the tails
MOST_LEVELS = 20  # that are shown by themselves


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
    if column.kind == "numeric" and own.special is None and not column.is_date:
        below, above = find_special_codes(np.sort(cells[is_known]))
        codes = [*below, *above]
    ordinary = cells[is_known & ~np.isin(cells, codes)]

    bands: list[Band] = [replace(band, column=0) for band in own.bands]
    if column.kind == "numeric" and not is_fixed:
        bands = _ranges(ordinary, column.is_date)
    elif not bands:
        bands = _common_levels(ordinary.astype(np.int64), column.is_ordered)
    apart = [Levels(0, frozenset([code])) for code in codes]

    words = Words((column,))
    names = [words.condition(band) if _says_anything(band) else "any value" for band in bands]
    pooled = len(bands)
    bins = np.where(is_known, pooled, pooled + len(apart) + 1)
    for index, band in [*enumerate(bands), *enumerate(apart, pooled + 1)]:
        bins[band.has_cells(cells)] = index  # a special code comes later, and so leaves its range

    is_pooled = bins == pooled
    others, which = np.unique(cells[is_pooled], return_inverse=True)
    names.append(counted(len(others), "other level"))
    names += [*map(words.condition, apart), words.condition(Missing(0))]
    fine_bins = bins.copy()
    if not is_fixed:
        fine_bins[is_pooled] = len(names) + which
    is_ordered = column.kind == "numeric" or column.is_ordered or bool(own.bands)
    return Binned(names, pooled + 1, codes, bins, fine_bins, is_fixed, is_ordered)


def _ranges(amounts: Floats, is_date: bool) -> list[Band]:
    """One of too few rows joins its neighbour, and one of a single value is named by that."""
    ordered = np.sort(amounts)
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


def _says_anything(band: Band) -> bool:
    return isinstance(band, Levels) or bool(band.bounds())
