"""Write a condition on a sample's bins as a literal one, on the values of the whole table."""

import numpy as np

from disjunct.additive.bins import MISSING_MASK, OTHER_BIN, BinCondition, bins_in, special_bins
from disjunct.additive.sample import Sample
from disjunct.additive.steering import rule_on_bands
from disjunct.policy.constraints import WORST
from disjunct.rules.conditions import (
    Condition,
    Either,
    Levels,
    Missing,
    Range,
    Rule,
    merged,
    rows_with,
)


def literal_rule(sample: Sample, conditions: tuple[BinCondition, ...]) -> Rule:
    """In the order of the columns' names, so that rules which are alike look it."""
    ordered = sorted(conditions, key=lambda each: (sample.table.schema[each[0]].name, each[1]))
    rule = merged(part for each in ordered for part in _on_column(sample, *each))
    return tuple(_with_new_levels_as_gaps(sample, condition) for condition in rule)


def _with_new_levels_as_gaps(sample: Sample, condition: Condition) -> Condition:
    """Where the policy makes both the worst. It stays the same for every known level."""
    assert not isinstance(condition, Either)
    column = condition.column
    own = sample.constraints.on(column)
    if own.gaps != WORST or not own.has_levels:
        return condition
    codes = np.arange(len(sample.schema[column].levels))
    cells = np.append(codes, np.nan)
    *holds_for_code, takes_gaps = condition.holds(rows_with(column, cells)).tolist()
    listed = codes[np.array(holds_for_code) != takes_gaps].tolist()
    return Levels(column, frozenset(listed), excluded=takes_gaps, or_missing=takes_gaps)


def _on_column(sample: Sample, column: int, mask: int) -> Rule:
    if column in sample.bands:
        return rule_on_bands(sample.bands[column], sample.bins.ordinary[column, 1], mask)
    if sample.bins.nominal[column]:
        return (_on_levels(sample, column, mask),)
    return (_on_numbers(sample, column, mask),)


def _on_levels(sample: Sample, column: int, mask: int) -> Condition:
    whole_column = int(sample.columns[column])
    size = sample.bins.sizes[column]
    takes_gaps = bool(mask & MISSING_MASK)
    inside = np.flatnonzero(bins_in(mask)[:size]).tolist()
    outside = np.flatnonzero(~bins_in(mask)[:size]).tolist()
    is_excluded = bool(bins_in(mask)[OTHER_BIN])
    if not (outside if is_excluded else inside):
        return Missing(whole_column, present=not takes_gaps)
    # `= b` reads better than `!= a`, and a stretch of a scale better than all but the rest.
    has_every_level = size == len(sample.table.schema[column].levels)
    if has_every_level and (len(inside) == 1 or sample.bins.in_order[column]):
        is_excluded = False
    listed = outside if is_excluded else inside
    codes = frozenset(int(sample.bins.edges[column, each]) for each in listed)
    return Levels(whole_column, codes, is_excluded, takes_gaps)


def _on_numbers(sample: Sample, column: int, mask: int) -> Condition:
    whole_column = int(sample.columns[column])
    edges = sample.bins.edges[column]
    size = sample.bins.sizes[column]
    start, _ = sample.bins.ordinary[column]
    takes_gaps = bool(mask & MISSING_MASK)
    inside = np.flatnonzero(bins_in(mask)[:size]).tolist()
    if len(inside) in (0, size):
        return Missing(whole_column, present=not takes_gaps)
    first = inside[0]
    if first in special_bins(sample.bins, column):
        return Levels(whole_column, frozenset([float(edges[first])]))
    if values := sample.two_values(column):
        return Levels(whole_column, frozenset([values[first]]), or_missing=takes_gaps)
    if len(inside) == 1 and start < first < size - 1:
        cells = sample.table.values[column, sample.bins.by_column[column] == first]
        if cells.min() == cells.max() and not sample.table.schema[column].is_date:
            return Levels(whole_column, frozenset([float(cells[0])]), or_missing=takes_gaps)

    low = float(edges[first])
    includes_low = True
    if first == start > 0:  # leave the codes out, but no amount that new rows might have
        highest_code = float(edges[start - 1])
        low = max(highest_code, 0.0) if low >= 0 else highest_code
        includes_low = low > highest_code
    elif sample.is_cut_above_zero(column, low):
        low = 0.0
        includes_low = False
    high = float(edges[inside[-1] + 1])
    includes_high = sample.is_cut_above_zero(column, high)
    if includes_high:
        high = 0.0
    return Range(whole_column, low, high, includes_low, includes_high, takes_gaps)
