"""Find the segments in which any model's misses and false alarms gather.

Misses are sought among the positive rows, and false alarms among the others: over all rows, they
would only show where each class lives. Half of the rows find a segment, and the rest measure it.
"""

from dataclasses import replace

import numpy as np
from msgspec import Struct

from disjunct._arrays import Flags, Floats
from disjunct._text import percent
from disjunct.errors import DisjunctError, counted
from disjunct.metrics.concentration import error_concentration
from disjunct.metrics.confusion import Confusion
from disjunct.metrics.shares import chance_of_so_few, odds_ratio
from disjunct.models.alerts_model import first_rules
from disjunct.rules.conditions import Rule, holds, levels_of, words
from disjunct.rules.trust import wilson_interval
from disjunct.rules.where import Where
from disjunct.search.beam import Aim, Beam, coverage, tests_of
from disjunct.search.sample import Sample
from disjunct.table.problem import Problem
from disjunct.table.splits import Splitter
from disjunct.table.table import Table

KINDS = ("false alarms", "misses")  # by the rows' true label
MOST_SEGMENTS, DEPTH, WIDTH, FINALISTS = 3, 3, 12, 12
# Each condition after the first multiplies a chi-square by the one, and takes off the other.
LENGTH_FACTOR, LENGTH_CHARGE = 0.92, 6.0
ALPHA, LEAST_RATIO = 0.02, 1.5  # for each kind; and the least odds of an error, against the rest
LEAST_ERRORS = 10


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


def find_segments(problem: Problem, flagged: Floats, seed: int) -> ErrorReport:
    """`flagged` is 1 where the model predicts the positive class, and NaN where it is silent."""
    table = problem.table.take(rows := np.flatnonzero(~np.isnan(flagged)))
    if not len(rows):
        raise DisjunctError("No row has both a true class and a prediction. Check the two columns.")
    wrong, random = flagged[rows] != table.labels, np.random.default_rng(seed)
    segments, curves = list[Segment](), {}
    for label, kind in reversed(list(enumerate(KINDS))):
        members = np.flatnonzero(table.labels == label)
        own = replace(table.take(members), labels=wrong[members].astype(np.int64))
        curves[kind] = Spread(own.n_rows, int(own.labels.sum()))
        if own.class_counts().min() >= LEAST_ERRORS:
            finding, measuring = map(own.take, Splitter(own.labels).split(2, random)[0])
            found = _confirmed(_candidates(finding), measuring)
            segments += [_segment(kind, *each, measuring, table) for each in found]
            _trace(curves[kind], [rule for rule, _ in found], measuring)
    return ErrorReport(
        rows=table.n_rows,
        positive=problem.target.positive,
        confusion=Confusion.of(table.labels == 1, flagged[rows] == 1),
        error_rate=float(wrong.mean()),
        segments=sorted(segments, key=lambda each: -each.excess),
        curves=curves,
        verdict=[
            _sentence(kind, spread, problem.target.positive) for kind, spread in curves.items()
        ],
    )


def _candidates(table: Table) -> list[Rule]:
    """Label 1 is an error. Each rule is the most telling among the rows that are left."""
    sample, rules = Sample(table), list[Rule]()
    free = np.ones(len(sample.labels))
    while len(rules) < MOST_SEGMENTS and 0 < (rate := free @ sample.labels / free.sum()) < 1:
        g, h = free * (sample.labels - rate), free * rate * (1 - rate)
        offers = Beam(sample.bins, g, h, Aim(ridge=2.0), DEPTH, FINALISTS).search(DEPTH, WIDTH)
        covered, extra = coverage(sample.bins, offers), offers.lengths() - 1
        rows = free * sample.stands_for
        is_fit = (covered @ g > 0) & (covered @ rows <= 0.6 * rows.sum())
        if not is_fit.any():
            break
        best = np.where(
            is_fit, offers.merit * LENGTH_FACTOR**extra - LENGTH_CHARGE * extra, -np.inf
        ).argmax()
        rules.append(sample.rule(tests_of(offers)[best]))
        free = free * (covered[best] == 0)
    return rules


def _confirmed(rules: list[Rule], held_out: Table) -> list[tuple[Rule, Flags]]:
    """Each with the rows left for it. Stopping at the first failure limits false finds."""
    found, free = [], np.ones(held_out.n_rows, np.bool_)
    for rule in rules:
        met = holds(rule, held_out.values)
        inside, outside = held_out.labels[free & met], held_out.labels[free & ~met]
        if (
            not len(inside)
            or not len(outside)
            or odds_ratio(inside.mean(), outside.mean()) < LEAST_RATIO
        ):
            break
        if (
            chance_of_so_few(
                len(inside) - inside.sum(), len(inside), 1 - outside.mean(), len(outside)
            )
            > ALPHA
        ):
            break
        found.append((rule, free))
        free = free & ~met
    return found


def _segment(kind: str, rule: Rule, free: Flags, held_out: Table, whole: Table) -> Segment:
    met = holds(rule, held_out.values)
    inside, elsewhere = held_out.labels[met], float(held_out.labels[free & ~met].mean())
    low, high = wilson_interval(inside.mean(), np.array(len(inside)))
    return Segment(
        kind=kind,
        conditions=words(rule, whole.schema),
        where=Where(whole.schema).rule(rule),
        rows=int(holds(rule, whole.values).sum()),
        measured_rows=len(inside),
        errors=int(inside.sum()),
        error_rate=float(inside.mean()),
        error_rate_low=float(low),
        error_rate_high=float(high),
        overall=float(held_out.labels.mean()),
        excess=float((held_out.labels[free & met] - elsewhere).sum()),
    )


def _trace(spread: Spread, rules: list[Rule], held_out: Table) -> None:
    first = first_rules(levels_of(rules, held_out.values))
    place = np.where(first == 0, len(rules) + 1, first)
    spread.concentration = error_concentration(place, held_out.labels == 0)
    spread.row_shares = (
        np.bincount(place, minlength=len(rules) + 2).cumsum() / len(place)
    ).tolist()
    spread.error_shares = (
        np.bincount(place, held_out.labels).cumsum() / held_out.labels.sum()
    ).tolist()


def _sentence(kind: str, spread: Spread, positive: str) -> str:
    rows = f"rows that are {'' if kind == 'misses' else 'not '}{positive!r}"
    verb = "misses" if kind == "misses" else "flags"
    share = percent(spread.errors / max(1, spread.rows), 0)
    text = f"It {verb} {spread.errors:,} of the {spread.rows:,} {rows} ({share}%)."
    if spread.concentration is None:
        cause = f"too few {kind}" if spread.errors < LEAST_ERRORS else "too few that it gets right"
        return f"{text} There are {cause} to look for segments."
    if (count := len(spread.row_shares) - 2) == 0:
        return (
            f"{text} These {kind} are spread evenly, as far as these rows can show: no segment "
            "stands out."
        )
    return (
        f"{text} Of these {kind}, {percent(spread.error_shares[-2], 0)}% gather in "
        f"{counted(count, 'segment')} with {percent(spread.row_shares[-2], 0)}% of those rows."
    )
