"""Find the segments in which a model's misses and false alarms gather, given only its classes.

Misses are sought among the positive rows, and false alarms among the others: over all rows, they
would only show where each class lives. Half of the rows find a segment, and the rest measure it.
"""

from typing import NamedTuple

import numpy as np

from disjunct.additive.literal import literal_rule
from disjunct.additive.sample import Sample
from disjunct.additive.sizes import FOR_SEGMENTS
from disjunct.metrics.shares import chance_of_so_few, odds_ratio
from disjunct.monitor.errors.beams import (
    LARGEST_SEGMENT,
    LEAST_ODDS_RATIO,
    MOST_SEGMENTS,
    candidates_for,
    less_for_length,
)
from disjunct.monitor.errors.records import AsSql, Segment, Spread
from disjunct.rules.conditions import Rule, holds
from disjunct.table.splits import Splitter
from disjunct.table.table import Table

ALPHA = 0.02  # for each kind, which keeps the chance of any false segment under 5%
LEAST_ERRORS = 10  # and as many correct rows, so that each half has five


class _Confirmed(NamedTuple):
    rule: Rule
    excess: float  # its errors that no earlier segment has, beyond the rate elsewhere


def segments_by_class(
    kind: str, own: Table, whole: Table, spread: Spread, random: np.random.Generator, as_sql: AsSql
) -> list[Segment]:
    """`own` has the rows that can have this kind of error. This also fills in the `spread`."""
    if own.class_counts().min() < LEAST_ERRORS:
        return []
    searched_rows, held_out_rows = Splitter(own.labels).split(2, random)[0]
    held_out = own.take(held_out_rows)
    found = _confirmed(_candidates(own.take(searched_rows)), held_out)
    spread.fill_curve([each.rule for each in found], held_out)
    return [Segment.of(kind, each.rule, whole, held_out, each.excess, as_sql) for each in found]


def _candidates(table: Table) -> list[Rule]:
    """Each rule is the most telling among the rows that the earlier ones leave."""
    sample = Sample(table, FOR_SEGMENTS)
    rules: list[Rule] = []
    unclaimed = np.ones(len(sample.labels))
    while len(rules) < MOST_SEGMENTS:
        error_rate = unclaimed @ sample.labels / unclaimed.sum()
        if not 0 < error_rate < 1:
            break
        expected = np.full(len(unclaimed), error_rate)
        candidates = candidates_for(sample, sample.labels, expected, unclaimed)

        covered = candidates.coverage(sample.bins)
        whole_rows = unclaimed * sample.stands_for
        is_worse = covered @ (unclaimed * (sample.labels - error_rate)) > 0
        is_eligible = is_worse & (covered @ whole_rows <= LARGEST_SEGMENT * whole_rows.sum())
        if not is_eligible.any():
            break
        gains = less_for_length(candidates.gain, candidates)
        best = np.where(is_eligible, gains, -np.inf).argmax()
        rules.append(literal_rule(sample, candidates.conjunctions()[best]))
        unclaimed = unclaimed * (covered[best] == 0)
    return rules


def _confirmed(rules: list[Rule], held_out: Table) -> list[_Confirmed]:
    """Stopping at the first that fails on the held-out rows limits false finds."""
    found = []
    unclaimed = np.ones(held_out.n_rows, np.bool_)
    for rule in rules:
        covered = holds(rule, held_out.values)
        inside = held_out.labels[unclaimed & covered]
        outside = held_out.labels[unclaimed & ~covered]
        if not len(inside) or not len(outside):
            break
        if odds_ratio(inside.mean(), outside.mean()) < LEAST_ODDS_RATIO:
            break
        n_correct = len(inside) - inside.sum()
        if chance_of_so_few(n_correct, len(inside), 1 - outside.mean(), len(outside)) > ALPHA:
            break
        found.append(_Confirmed(rule, float((inside - outside.mean()).sum())))
        unclaimed = unclaimed & ~covered
    return found
