"""Find the segments in which any model's misses and false alarms gather.

Misses are sought among the positive rows, and false alarms among the others: over all rows, they
would only show where each class lives. Half of the rows find a segment, and the rest measure it.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from disjunct._arrays import Flags, Floats
from disjunct._text import percent
from disjunct.errors import DisjunctError, counted
from disjunct.metrics.concentration import error_concentration
from disjunct.metrics.confusion import Confusion
from disjunct.metrics.shares import chance_of_so_few, odds_ratio
from disjunct.rules.conditions import Rule, coverage, first_rules, holds
from disjunct.rules.trust import wilson_interval
from disjunct.rules.where import Where
from disjunct.rules.words import Words
from disjunct.search.beam import Beam
from disjunct.search.sample import Sample
from disjunct.search.scan import Objective
from disjunct.table.problem import Problem
from disjunct.table.splits import Splitter
from disjunct.table.table import Table

LABEL_OF_KIND = {"misses": 1, "false alarms": 0}  # the true class of the rows that can have each
MOST_SEGMENTS = 3  # of each kind; later ones are found on too few rows to be confirmed
MOST_CONDITIONS = 3
BEAM_WIDTH = 12  # wider than a scorecard's, since there are only a few searches to pay for
# Each condition after the first multiplies a chi-square by the one, and takes off the other. That
# keeps a planted segment of two conditions from gaining a needless third.
LENGTH_FACTOR = 0.92
LENGTH_PENALTY = 6.0
LARGEST_SEGMENT = 0.6  # of the rows; a larger one is the rule rather than the exception
ALPHA = 0.02  # for each kind, which keeps the chance of any false segment under 5%
LEAST_ODDS_RATIO = 1.5  # of an error, against the other rows; less is not worth acting on
LEAST_ERRORS = 10  # and as many correct rows, so that each half has five


class Segment(Struct):
    """The figures after `rows` are of the held-out half, in the class that can have this error."""

    kind: str
    conditions: str
    where: str
    rows: int  # of the whole table, that `where` selects
    measured_rows: int
    errors: int
    error_rate: float
    error_rate_low: float
    error_rate_high: float
    overall: float  # the same error rate in the whole table
    excess: float  # the errors that it adds to the segments before it, beyond the rate elsewhere


class Spread(Struct):
    """One kind of error. The curve passes through its segments, in the order of finding."""

    rows: int
    errors: int
    concentration: float | None = None  # 0 if the errors are spread evenly, and at most 1
    row_shares: list[float] = []
    error_shares: list[float] = []


class ErrorReport(Struct):
    """The keys of `errors --json`."""

    rows: int
    positive: str
    confusion: Confusion
    error_rate: float
    segments: list[Segment]  # worst first
    curves: dict[str, Spread]
    verdict: list[str]


class _Confirmed(NamedTuple):
    rule: Rule
    unclaimed: Flags  # [held-out row]: whether no earlier segment has it


def find_segments(problem: Problem, flagged: Floats, seed: int) -> ErrorReport:
    """`flagged` is 1 where the model predicts the positive class, and NaN where it is silent."""
    rows = np.flatnonzero(~np.isnan(flagged))
    if not len(rows):
        raise DisjunctError("No row has both a true class and a prediction. Check the two columns.")
    table = problem.table.take(rows)
    is_wrong = flagged[rows] != table.labels
    random = np.random.default_rng(seed)

    segments: list[Segment] = []
    curves = {}
    for kind, label in LABEL_OF_KIND.items():
        members = np.flatnonzero(table.labels == label)
        # From here on, label 1 marks an error.
        own = replace(table.take(members), labels=is_wrong[members].astype(np.int64))
        curves[kind] = Spread(own.n_rows, int(own.labels.sum()))
        if own.class_counts().min() < LEAST_ERRORS:
            continue
        searched_rows, held_out_rows = Splitter(own.labels).split(2, random)[0]
        held_out = own.take(held_out_rows)
        found = _confirmed(_candidates(own.take(searched_rows)), held_out)
        segments += [_segment(kind, each, held_out, table) for each in found]
        _fill_curve(curves[kind], [each.rule for each in found], held_out)

    positive = problem.target.positive
    return ErrorReport(
        rows=table.n_rows,
        positive=positive,
        confusion=Confusion.of(table.labels == 1, flagged[rows] == 1),
        error_rate=float(is_wrong.mean()),
        segments=sorted(segments, key=lambda segment: -segment.excess),
        curves=curves,
        verdict=[_sentence(kind, spread, positive) for kind, spread in curves.items()],
    )


def _candidates(table: Table) -> list[Rule]:
    """Each rule is the most telling among the rows that the earlier ones leave."""
    sample = Sample(table)
    rules: list[Rule] = []
    unclaimed = np.ones(len(sample.labels))
    while len(rules) < MOST_SEGMENTS:
        error_rate = unclaimed @ sample.labels / unclaimed.sum()
        if not 0 < error_rate < 1:
            break
        gradients = unclaimed * (sample.labels - error_rate)
        hessians = unclaimed * error_rate * (1 - error_rate)
        beam = Beam(sample.bins, gradients, hessians, Objective(), MOST_CONDITIONS, BEAM_WIDTH)
        candidates = beam.search(MOST_CONDITIONS, BEAM_WIDTH)

        covered = candidates.coverage(sample.bins)
        whole_rows = unclaimed * sample.stands_for
        is_worse = covered @ gradients > 0
        is_eligible = is_worse & (covered @ whole_rows <= LARGEST_SEGMENT * whole_rows.sum())
        if not is_eligible.any():
            break
        extra_conditions = candidates.lengths() - 1
        gains = (
            candidates.gain * LENGTH_FACTOR**extra_conditions - LENGTH_PENALTY * extra_conditions
        )
        best = np.where(is_eligible, gains, -np.inf).argmax()
        rules.append(sample.rule(candidates.conjunctions()[best]))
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
        found.append(_Confirmed(rule, unclaimed))
        unclaimed = unclaimed & ~covered
    return found


def _segment(kind: str, confirmed: _Confirmed, held_out: Table, whole: Table) -> Segment:
    rule, unclaimed = confirmed
    covered = holds(rule, held_out.values)
    inside = held_out.labels[covered]
    rate_elsewhere = float(held_out.labels[unclaimed & ~covered].mean())
    low, high = wilson_interval(inside.mean(), np.array(len(inside)))
    return Segment(
        kind=kind,
        conditions=Words(whole.schema).rule(rule),
        where=Where(whole.schema).rule(rule),
        rows=int(holds(rule, whole.values).sum()),
        measured_rows=len(inside),
        errors=int(inside.sum()),
        error_rate=float(inside.mean()),
        error_rate_low=float(low),
        error_rate_high=float(high),
        overall=float(held_out.labels.mean()),
        excess=float((held_out.labels[unclaimed & covered] - rate_elsewhere).sum()),
    )


def _fill_curve(spread: Spread, rules: list[Rule], held_out: Table) -> None:
    """Running shares of the rows and of the errors: from none, by segment, and then the rest."""
    the_rest = len(rules) + 1
    first = first_rules(coverage(rules, held_out.values))
    step = np.where(first == 0, the_rest, first)
    rows_so_far = np.bincount(step, minlength=the_rest + 1).cumsum()
    errors_so_far = np.bincount(step, held_out.labels).cumsum()
    spread.concentration = error_concentration(step, held_out.labels == 0)
    spread.row_shares = (rows_so_far / held_out.n_rows).tolist()
    spread.error_shares = (errors_so_far / held_out.labels.sum()).tolist()


def _sentence(kind: str, spread: Spread, positive: str) -> str:
    share = percent(spread.errors / max(1, spread.rows), 0)
    counts = f"{spread.errors:,} of the {spread.rows:,} rows"
    if kind == "misses":
        text = f"It misses {counts} that are {positive!r} ({share}%)."
    else:
        text = f"It flags {counts} that are not {positive!r} ({share}%)."

    if spread.concentration is None:
        cause = f"too few {kind}" if spread.errors < LEAST_ERRORS else "too few that it gets right"
        return f"{text} There are {cause} to look for segments."
    n_segments = len(spread.row_shares) - 2  # the curve also has its two ends
    if n_segments == 0:
        return (
            f"{text} These {kind} are spread evenly, as far as these rows can show: no segment "
            "stands out."
        )
    return (
        f"{text} Of these {kind}, {percent(spread.error_shares[-2], 0)}% gather in "
        f"{counted(n_segments, 'segment')} with {percent(spread.row_shares[-2], 0)}% of those rows."
    )
