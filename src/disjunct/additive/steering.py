"""Bin a column as the policy asks, and write a condition on such bins.

Each bin is then one band. The ordinary ones come first, in order. After them come those that stand
apart: the special codes, or the levels that the policy does not list.
"""

from itertools import compress, pairwise

import numpy as np
from msgspec.structs import replace

from disjunct._arrays import Floats, sums_by
from disjunct.additive.bins import (
    MISSING_BIN,
    MISSING_MASK,
    N_BINS,
    OTHER_BIN,
    Bins,
    bins_in,
    cut_shares,
    find_cuts,
)
from disjunct.policy.constraints import Band, ColumnConstraints
from disjunct.rules.conditions import Condition, Levels, Missing, Range, Rule
from disjunct.table.schema import SECONDS_PER_DAY
from disjunct.table.table import Table


def steer(
    bins: Bins, column: int, whole_column: int, table: Table, own: ColumnConstraints, n_bins: int
) -> list[Band]:
    """Change one column of the bins. Returns each bin's band, unless they stay as they were."""
    bins.directions[column] = own.direction
    bins.gaps[column] = own.gaps
    cells = table.values[column]
    if own.is_fixed or own.is_left_off:  # the search can make nothing of a blank column
        _fill(bins, column, np.full(len(cells), np.nan), [], [])
        return []
    if bins.nominal[column] and own.bands:
        ordinary = list(own.bands)
        apart = _unlisted_levels(ordinary, cells, len(table.schema[column].levels))
        bins.in_order[column] = own.is_ordered
    elif not bins.nominal[column] and own.special is not None:
        apart = [Levels(whole_column, frozenset([code])) for code in own.special]
        ordinary = list(own.bands)
        if not ordinary:
            amounts = np.sort(cells[~np.isnan(cells) & ~np.isin(cells, own.special)])
            n_ranges = min(n_bins, OTHER_BIN - len(apart))
            ordinary += round_ranges(whole_column, amounts, n_ranges, table.schema[column].is_date)
    else:
        return []
    _fill(bins, column, cells, ordinary, apart)
    return [*ordinary, *apart]


def rule_on_bands(bands: list[Band], n_ordinary: int, mask: int) -> Rule:
    """True of just the values in the mask's bins, whether or not training had them."""
    column = bands[0].column
    takes_gaps = bool(mask & MISSING_MASK)
    inside = list(compress(bands, bins_in(mask)))
    if len(inside) in (0, len(bands)):
        return (Missing(column, present=not takes_gaps),)
    ranges = [band for band in inside if isinstance(band, Range)]
    if not ranges:
        return (Levels(column, _codes_of(inside), or_missing=takes_gaps),)

    low, high = ranges[0], ranges[-1]
    span = Range(column, low.low, high.high, low.includes_low, high.includes_high, takes_gaps)
    conditions: list[Condition] = [span] if span.bounds() else []
    if codes := frozenset(filter(span.has, _codes_of(bands[n_ordinary:]))):
        conditions.append(Levels(column, codes, excluded=True, or_missing=takes_gaps))
    return tuple(conditions)


def _codes_of(bands: list[Band]) -> frozenset[float]:
    return frozenset(code for band in bands if isinstance(band, Levels) for code in band.codes)


def _unlisted_levels(listed: list[Band], cells: Floats, n_levels: int) -> list[Band]:
    """A band for each that these rows have. The rarest share one, if there are too many."""
    rows = np.bincount(cells[~np.isnan(cells)].astype(np.int64), minlength=n_levels)
    rows[[int(code) for code in _codes_of(listed)]] = 0
    codes = np.argsort(-rows, kind="stable")[: np.count_nonzero(rows)].tolist()
    n_single = OTHER_BIN - len(listed) - 1
    groups = [*([code] for code in codes[:n_single]), codes[n_single:]]
    return [Levels(listed[0].column, frozenset(group)) for group in groups if group]


def round_ranges(column: int, ordered: Floats, n_ranges: int, is_date: bool) -> list[Range]:
    """They take in every number, and are narrower in the tails."""
    edges = np.full(N_BINS, np.inf)
    unit = float(SECONDS_PER_DAY * is_date)
    n_edges = find_cuts(ordered, cut_shares(n_ranges), unit, edges)
    ranges = [
        Range(column, low, high, includes_low=low > -np.inf, includes_high=high == np.inf)
        for low, high in pairwise(edges[: n_edges + 1].tolist())
    ]
    # `> 0` is plainer than a fraction that says the same, as `>= 0.01` does of an amount.
    if n_edges > 1 and 0 < edges[1] < 1 and not ordered[ordered < edges[1]].any():
        ranges[0] = replace(ranges[0], high=0.0, includes_high=True)
        ranges[1] = replace(ranges[1], low=0.0, includes_low=False)
    return ranges


def _fill(bins: Bins, column: int, cells: Floats, ordinary: list[Band], apart: list[Band]) -> None:
    bands = [*ordinary, *apart]
    found = np.full(len(cells), MISSING_BIN)
    bins.edges[column] = np.inf
    for index, band in enumerate(bands):  # a special code comes later, and so leaves its range
        found[band.has_cells(cells)] = index
        bins.edges[column, index] = band.low if isinstance(band, Range) else min(band.codes)
    bins.by_column[column] = found
    bins.cells[:, column] = found
    bins.sizes[column] = len(bands)
    bins.n_levels[column] = len(bands)
    bins.ordinary[column] = 0, len(ordinary)
    counts = sums_by(found, None, N_BINS)
    bins.counts[column] = counts
    bins.means[column] = sums_by(found, np.nan_to_num(cells) / counts[found], N_BINS)
