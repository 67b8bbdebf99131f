"""Turn the terms of one column into its table of points."""

from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from disjunct._arrays import Floats
from disjunct.additive.bins import MISSING_BIN, OTHER_BIN, special_bins
from disjunct.additive.sample import Sample
from disjunct.card.terms import Term
from disjunct.policy.constraints import WORST
from disjunct.rules.conditions import Levels, Missing, Range
from disjunct.rules.tables import Line, PointsTable

MOST_NAMED_LEVELS = 8  # in one line; more are written as all but the other lines' levels
AVERAGE = 0.0  # terms are centred, so this is the effect of an average value


class _Effect(NamedTuple):
    """A line in log-odds, before its table's zero is chosen."""

    condition: Range | Levels | Missing
    start: float
    end: float
    is_listed: bool = True

    @property
    def takes_new_values(self) -> bool:
        return isinstance(self.condition, Levels) and self.condition.excluded

    def at(self, effect: float) -> "_Effect":
        return self._replace(start=effect, end=effect)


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


def table_of(sample: Sample, column: int, terms: list[Term], coefficients: Floats) -> PointsTable:
    """With its points in log-odds.

    Zero is put at the end that most rows are near, so that the table names the exception.
    """
    whole_column = int(sample.columns[column])
    counts = sample.bins.counts[column]
    # Added up term by term, the bins of one line come out exactly alike.
    by_bin = np.sum(
        [each * term.by_bin for each, term in zip(coefficients, terms, strict=True)], axis=0
    )
    mean = float(by_bin @ counts / counts.sum())

    own = sample.constraints_on(column)
    if own.bands:
        effects = _by_band(sample, column, by_bin)
    elif sample.bins.nominal[column]:
        effects = _by_level(sample, column, by_bin)
    else:
        effects = _by_number(sample, column, terms, coefficients, by_bin)
    gap = float(by_bin[MISSING_BIN])
    if own.gaps == WORST:
        gap = max(max(effect.start, effect.end) for effect in effects)
        effects = [each.at(gap) if each.takes_new_values else each for each in effects]
    is_listed = sample.has_own_line(column, MISSING_BIN) or own.gaps == WORST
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


def _by_band(sample: Sample, column: int, by_bin: Floats) -> list[_Effect]:
    """For the policy's cuts, groups or ordered levels."""
    own = sample.constraints_on(column)
    bands = sample.bands[column]
    if not sample.bins.nominal[column]:
        pairs = zip(own.bands, _filled_in(sample, column, by_bin), strict=False)
        ranges = [_Effect(band, effect, effect) for band, effect in pairs]
        return ranges + _special_codes(sample, column, by_bin)

    # Levels with equal points share a line, unless they are in different groups of the user's.
    lines: dict[tuple[float, int | None], set[float]] = {}
    for index, (band, effect) in enumerate(
        zip(bands, _filled_in(sample, column, by_bin), strict=True)
    ):
        assert isinstance(band, Levels)
        if index < len(own.bands) or sample.has_own_line(column, index):
            is_own_group = own.has_own_table and index < len(own.bands)
            lines.setdefault((effect, index if is_own_group else None), set()).update(band.codes)
    return _with_others(sample, column, [(effect, codes) for (effect, _), codes in lines.items()])


def _filled_in(sample: Sample, column: int, by_bin: Floats) -> list[float]:
    """[bin]: its effect. On a scale, a band without rows gets that of a neighbour."""
    bins = sample.bins
    effects = by_bin[: bins.sizes[column]].copy()
    _, stop = bins.ordinary[column]
    filled = np.flatnonzero(bins.counts[column, :stop])
    if bins.in_order[column] and len(filled):
        nearest = (np.searchsorted(filled, np.arange(stop), side="right") - 1).clip(0)
        effects[:stop] = effects[filled[nearest]]
    return [float(each) for each in effects]


def _by_level(sample: Sample, column: int, by_bin: Floats) -> list[_Effect]:
    bins = sample.bins
    if bins.in_order[column] or sample.is_cycle(column):
        return _by_stretch(sample, column, by_bin)
    groups: dict[float, set[float]] = {}
    for index in range(bins.sizes[column]):
        groups.setdefault(float(by_bin[index]), set()).add(int(bins.edges[column, index]))

    if sample.constraints_on(column).gaps == WORST:  # so is a new level, and no known one joins it
        if bins.counts[column, OTHER_BIN]:
            rare = set(range(len(sample.table.schema[column].levels))).difference(*groups.values())
            groups.setdefault(float(by_bin[OTHER_BIN]), set()).update(rare)
        return _with_others(sample, column, sorted(groups.items()))
    rest = min(groups, key=abs)  # the most ordinary, which new levels may as well join
    if bins.counts[column, OTHER_BIN]:
        rest = float(by_bin[OTHER_BIN])
    elif len(groups[rest]) <= MOST_NAMED_LEVELS:
        return _with_others(sample, column, sorted(groups.items()))
    groups.pop(rest, None)
    *named, others = _with_others(sample, column, sorted(groups.items()))
    return [*named, _Effect(others.condition, rest, rest)]


def _by_stretch(sample: Sample, column: int, by_bin: Floats) -> list[_Effect]:
    """Only neighbours on the scale share a line, even where others have the same points."""
    codes = sample.bins.edges[column, : sample.bins.sizes[column]].astype(int).tolist()
    _, stop = sample.bins.ordinary[column]
    groups = [
        (effect, {codes[index] for index in stretch})
        for effect, stretch in groupby(range(stop), key=lambda index: float(by_bin[index]))
    ]
    for index in range(stop, len(codes)):
        if sample.has_own_line(column, index):
            groups.append((float(by_bin[index]), {codes[index]}))
    return _with_others(sample, column, groups)


def _with_others(
    sample: Sample, column: int, groups: list[tuple[float, set[float]]]
) -> list[_Effect]:
    """A line for each group of levels with its effect, and a last one for all others."""
    whole_column = int(sample.columns[column])
    lines = [_Effect(Levels(whole_column, frozenset(codes)), each, each) for each, codes in groups]
    named = frozenset(code for _, codes in groups for code in codes)
    others = Levels(whole_column, named, excluded=True)
    return [*lines, _Effect(others, AVERAGE, AVERAGE, is_listed=False)]


def _by_number(
    sample: Sample, column: int, terms: list[Term], coefficients: Floats, by_bin: Floats
) -> list[_Effect]:
    values = sample.two_values(column)
    if values and by_bin[0] != by_bin[1]:
        groups = [(float(by_bin[index]), {value}) for index, value in enumerate(values)]
        return _with_others(sample, column, groups)
    start, stop = sample.bins.ordinary[column]
    lowest_effect = float(
        by_bin[start + sample.bins.counts[column, start:stop].astype(bool).argmax()]
    )
    ranges = _ranges(sample, column, lowest_effect, _rises(sample, column, terms, coefficients))
    return ranges + _special_codes(sample, column, by_bin)


def _special_codes(sample: Sample, column: int, by_bin: Floats) -> list[_Effect]:
    effects = []
    for index in special_bins(sample.bins, column):
        value = float(sample.bins.edges[column, index])
        code = Levels(int(sample.columns[column]), frozenset([value]))
        effect = float(by_bin[index])
        effects.append(_Effect(code, effect, effect, sample.has_own_line(column, index)))
    return effects


def _rises(sample: Sample, column: int, terms: list[Term], coefficients: Floats) -> list[_Rise]:
    def corner(value: float) -> float:
        return 0.0 if sample.is_cut_above_zero(column, value) else value

    return [
        _Rise(corner(term.start), corner(term.end), coefficient)
        for term, coefficient in zip(terms, coefficients.tolist(), strict=True)
        if not np.isnan(term.start)
    ]


def _ranges(sample: Sample, column: int, lowest_effect: float, rises: list[_Rise]) -> list[_Effect]:
    """A corner belongs to the range above it, unless that would leave the range below no rows."""
    whole_column = int(sample.columns[column])
    lowest = sample.lone_lowest(column)
    corners = sorted({value for rise in rises for value in (rise.start, rise.end)})
    effects = []
    for low, high in pairwise([-np.inf, *corners, np.inf]):
        span = Range(
            whole_column, low, high, includes_low=low != lowest, includes_high=high == lowest
        )
        start = lowest_effect + sum(rise.just_above(low) for rise in rises)
        end = lowest_effect + sum(rise.just_below(high) for rise in rises)
        effects.append(_Effect(span, start, end))
    return effects
