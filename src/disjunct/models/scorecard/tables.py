"""Turn the terms that the search chose for one column into its table of points."""

from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from disjunct._arrays import Floats
from disjunct.policy.constraints import WORST
from disjunct.rules.conditions import Levels, Missing, Range
from disjunct.rules.tables import Line, PointsTable
from disjunct.search.bins import MISSING_BIN, OTHER_BIN, ordinary_bins, special_bins
from disjunct.search.sample import Sample
from disjunct.search.terms import TableTerm

MOST_NAMED_LEVELS = 8  # in one line; more are written as all but the other lines' levels


class _Effect(NamedTuple):
    """A line in log-odds, before its table's zero is chosen."""

    condition: Range | Levels | Missing
    start: float
    end: float
    is_listed: bool = True


class _Rise(NamedTuple):
    """A slope, or a step if it ends where it starts."""

    start: float
    end: float
    log_odds: float

    def just_above(self, value: float) -> float:
        return self.log_odds if value >= self.end else self.just_below(value)

    def just_below(self, value: float) -> float:
        if value <= self.start:
            return 0.0
        if value >= self.end:
            return self.log_odds
        return self.log_odds * (value - self.start) / (self.end - self.start)


def table_of(sample: Sample, terms: list[TableTerm], coefficients: Floats) -> PointsTable:
    """With its points in log-odds.

    Zero is put at the end that most rows are near, so that the table names the exception.
    """
    column = terms[0].column
    whole_column = int(sample.columns[column])
    counts = sample.bins.counts[column]
    by_bin = coefficients @ np.array([term.by_bin for term in terms])
    mean = float(by_bin @ counts / counts.sum())
    ordinary_counts = counts * ordinary_bins(sample.bins, column)
    average = float(by_bin @ ordinary_counts / max(1.0, ordinary_counts.sum()))

    own = sample.constraints_on(column)
    if own.bands:
        effects = _by_band(sample, column, by_bin, average)
    elif sample.bins.nominal[column]:
        effects = _by_level(sample, column, by_bin, average)
    else:
        effects = _by_number(sample, terms, coefficients, by_bin, average)
    gap = float(by_bin[MISSING_BIN]) if counts[MISSING_BIN] else average
    if own.gaps == WORST:
        gap = max(max(effect.start, effect.end) for effect in effects)
    is_listed = bool(counts[MISSING_BIN]) or own.gaps == WORST
    effects.append(_Effect(Missing(whole_column), gap, gap, is_listed))

    ends = [each for effect in effects for each in (effect.start, effect.end)]
    zero, furthest = min(ends), max(ends)
    if furthest - mean < mean - zero:
        zero, furthest = furthest, zero
    points = furthest - zero
    lines = tuple(
        Line(condition, abs((start - zero) / points), abs((end - zero) / points), is_listed)
        for condition, start, end, is_listed in effects
    )
    return PointsTable(whole_column, lines, points, has_own_cuts=own.has_own_table)


def _by_band(sample: Sample, column: int, by_bin: Floats, average: float) -> list[_Effect]:
    """For the policy's cuts, groups or ordered levels."""
    own = sample.constraints_on(column)
    bands = sample.bands[column]
    if not sample.bins.nominal[column]:
        pairs = zip(own.bands, by_bin.tolist(), strict=False)
        ranges = [_Effect(band, effect, effect) for band, effect in pairs]
        return ranges + _special_codes(sample, column, by_bin)

    # Levels with equal points share a line, unless they are in different groups of the user's.
    lines: dict[tuple[float, int | None], set[float]] = {}
    for index, band in enumerate(bands):
        assert isinstance(band, Levels)
        is_own_group = own.has_own_table and index < len(own.bands)
        key = (float(by_bin[index]), index if is_own_group else None)
        lines.setdefault(key, set()).update(band.codes)
    whole_column = bands[0].column
    effects = [
        _Effect(Levels(whole_column, frozenset(codes)), effect, effect)
        for (effect, _), codes in lines.items()
    ]
    named = frozenset(code for codes in lines.values() for code in codes)
    others = Levels(whole_column, named, excluded=True)
    return [*effects, _Effect(others, average, average, is_listed=False)]


def _by_level(sample: Sample, column: int, by_bin: Floats, average: float) -> list[_Effect]:
    bins = sample.bins
    if bins.in_order[column] or sample.table.schema[column].is_cycle:
        return _by_stretch(sample, column, by_bin, average)
    whole_column = int(sample.columns[column])
    groups: dict[float, set[float]] = {}
    for index in range(bins.sizes[column]):
        groups.setdefault(float(by_bin[index]), set()).add(int(bins.edges[column, index]))

    rest = float(by_bin[OTHER_BIN])
    is_rest_listed = (
        bool(bins.counts[column, OTHER_BIN]) or len(groups.get(rest, ())) > MOST_NAMED_LEVELS
    )
    if is_rest_listed:
        groups.pop(rest, None)
    else:
        rest = average
    effects = [
        _Effect(Levels(whole_column, frozenset(codes)), effect, effect)
        for effect, codes in groups.items()
    ]
    named = frozenset(code for codes in groups.values() for code in codes)
    effects.append(_Effect(Levels(whole_column, named, excluded=True), rest, rest, is_rest_listed))
    return sorted(effects, key=lambda effect: effect.start)


def _by_stretch(sample: Sample, column: int, by_bin: Floats, average: float) -> list[_Effect]:
    """Only neighbours on the scale share a line, even where others have the same points."""
    whole_column = int(sample.columns[column])
    codes = sample.bins.edges[column, : sample.bins.sizes[column]].astype(int).tolist()
    effects = []
    for effect, stretch in groupby(range(len(codes)), key=lambda index: float(by_bin[index])):
        levels = Levels(whole_column, frozenset(codes[index] for index in stretch))
        effects.append(_Effect(levels, effect, effect))
    others = Levels(whole_column, frozenset(codes), excluded=True)
    return [*effects, _Effect(others, average, average, is_listed=False)]


def _by_number(
    sample: Sample, terms: list[TableTerm], coefficients: Floats, by_bin: Floats, average: float
) -> list[_Effect]:
    column = terms[0].column
    whole_column = int(sample.columns[column])

    def line_of(values: list[float], effect: float) -> _Effect:
        return _Effect(Levels(whole_column, frozenset(values)), effect, effect)

    if values := sample.two_values(column):
        others = Levels(whole_column, frozenset(values), excluded=True)
        return [
            line_of(values[:1], float(by_bin[0])),
            line_of(values[1:], float(by_bin[1])),
            _Effect(others, average, average, is_listed=False),
        ]
    ranges = _ranges(sample, column, _rises(sample, terms, coefficients))
    return ranges + _special_codes(sample, column, by_bin)


def _special_codes(sample: Sample, column: int, by_bin: Floats) -> list[_Effect]:
    effects = []
    for index in special_bins(sample.bins, column):
        value = float(sample.bins.edges[column, index])
        code = Levels(int(sample.columns[column]), frozenset([value]))
        effect = float(by_bin[index])
        effects.append(_Effect(code, effect, effect, bool(sample.bins.counts[column, index])))
    return effects


def _rises(sample: Sample, terms: list[TableTerm], coefficients: Floats) -> list[_Rise]:
    column = terms[0].column
    lowest = sample.lone_lowest(column)
    first_cut = sample.bins.edges[column, sample.bins.ordinary[column, 0] + 1]
    slopes_from_lowest = any(term.start == lowest for term in terms)
    rises = []
    for term, coefficient in zip(terms, coefficients.tolist(), strict=True):
        if term.shape == "apart":
            continue
        start, end = term.start, term.end
        # No row lies between the lowest value and the first cut, so no line should.
        if lowest is not None and (
            slopes_from_lowest or sample.is_cut_above_zero(column, first_cut)
        ):
            start = lowest if start == first_cut else start
            end = lowest if end == first_cut else end
        rises.append(_Rise(start, end, coefficient))
    return rises


def _ranges(sample: Sample, column: int, rises: list[_Rise]) -> list[_Effect]:
    """A corner belongs to the range above it, unless that would leave the range below no rows."""
    whole_column = int(sample.columns[column])
    lowest = sample.lone_lowest(column)
    corners = sorted({value for rise in rises for value in (rise.start, rise.end)})
    effects = []
    for low, high in pairwise([-np.inf, *corners, np.inf]):
        span = Range(
            whole_column, low, high, includes_low=low != lowest, includes_high=high == lowest
        )
        start = sum(rise.just_above(low) for rise in rises)
        end = sum(rise.just_below(high) for rise in rises)
        effects.append(_Effect(span, start, end))
    return effects
