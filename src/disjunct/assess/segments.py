"""The expected and the observed rate in each grade, or in each period."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from disjunct._arrays import Flags
from disjunct.assess.measures import base_rate
from disjunct.assess.ranking import auc_of
from disjunct.assess.records import Segment
from disjunct.assess.scored import Scored
from disjunct.table.problem import ColumnCells
from disjunct.table.splits import blocks_in_time

MOST_PERIODS = 8  # more would each have too few rare rows to tell apart


class Grade(NamedTuple):
    name: str
    above: float  # the probabilities that it takes
    up_to: float


def by_grade(scored: Scored, grades: Sequence[Grade]) -> list[Segment]:
    """The rows are all labelled."""
    probabilities = scored.probabilities
    members = [
        (each.name, (probabilities > each.above) & (probabilities <= each.up_to)) for each in grades
    ]
    return _segments(scored, members)


def by_period(scored: Scored, time: ColumnCells | None) -> list[Segment]:
    """Of about equal size. `time` has a cell for each row of their table."""
    if time is None:
        return []
    scored = scored.take(~np.isnan(time.cells[scored.rows])).labelled()
    times = time.cells[scored.rows]
    if not len(times):
        return []
    blocks = blocks_in_time(times, MOST_PERIODS)
    members = []
    for block in range(blocks.max() + 1):
        is_inside = blocks == block
        first = time.column.show(times[is_inside].min())
        last = time.column.show(times[is_inside].max())
        name = first if first == last else f"{first} to {last}"
        members.append((name, is_inside))
    periods = _segments(scored, members)
    for period, (_, is_inside) in zip(periods, members, strict=True):
        period.auc = auc_of(scored.take(is_inside))
    return periods


def _segments(scored: Scored, members: list[tuple[str, Flags]]) -> list[Segment]:
    """Those that have any rows."""
    segments = []
    rows_so_far = 0.0
    for name, is_inside in members:
        own = scored.take(is_inside)
        observed = own.estimate(base_rate)
        if observed is None:
            continue
        # Repeats may put parts of a row in several. Rounding the running total keeps the sum.
        rows_before = round(rows_so_far)
        rows_so_far += own.counts.sum()
        share = float(own.weights.sum() / scored.weights.sum())
        n_rows = round(rows_so_far) - rows_before
        segments.append(Segment(name, n_rows, share, own.expected, observed))
    return segments
