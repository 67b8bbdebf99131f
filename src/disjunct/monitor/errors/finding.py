"""What `errors` and `find_errors` give."""

from functools import partial

import numpy as np

from disjunct._arrays import Floats, Ints
from disjunct._random import random_for
from disjunct._text import percent
from disjunct.errors import DisjunctError, Note, counted
from disjunct.metrics.confusion import Confusion
from disjunct.monitor.errors.by_class import LEAST_ERRORS, segments_by_class
from disjunct.monitor.errors.by_score import as_probabilities, surprising_rules
from disjunct.monitor.errors.predictions import Predicted
from disjunct.monitor.errors.records import (
    FALSE_ALARMS,
    LABEL_OF_KIND,
    MISSES,
    AsSql,
    ErrorReport,
    Segment,
    Spread,
    rows_that_can_err,
)
from disjunct.rules.conditions import Rule, holds
from disjunct.table.problem import Problem
from disjunct.table.splits import Splitter
from disjunct.table.table import Table


def find_segments(
    problem: Problem, predicted: Predicted, seed: int, dialect: str | None = None
) -> tuple[ErrorReport, list[Note]]:
    """`dialect` is that of each segment's SQL, which reads cells as a model's query would."""
    as_sql = _sql_writer(problem, dialect)
    rows = np.flatnonzero(~np.isnan(predicted.flagged))
    if not len(rows):
        raise DisjunctError("No row has both a true class and a prediction. Check the two columns.")
    table = problem.table.take(rows)
    is_wrong = predicted.flagged[rows] != table.labels
    erring = {kind: rows_that_can_err(table, is_wrong, kind) for kind in LABEL_OF_KIND}
    report = ErrorReport(
        rows=table.n_rows,
        positive=problem.target.positive,
        confusion=Confusion.of(table.labels == 1, predicted.flagged[rows] == 1),
        error_rate=float(is_wrong.mean()),
        segments=[],
        curves={kind: Spread(own.n_rows, int(own.labels.sum())) for kind, own in erring.items()},
        verdict=[],
        threshold=predicted.threshold,
        left_out=predicted.n_rows - table.n_rows,
    )
    random = random_for("errors", seed)
    notes = []
    cases = _one_row_per_case(problem.splitter.take(rows), random)
    by_case = table
    if len(cases) < table.n_rows:
        by_case = table.take(cases)
        erring = {kind: rows_that_can_err(by_case, is_wrong[cases], kind) for kind in erring}
        text = (
            f"These {table.n_rows:,} rows are copies of {len(cases):,} cases. Each case counts "
            "once in finding a segment, and in its error rate."
        )
        notes.append(Note(text))
    if predicted.scores is None:
        for kind, own in erring.items():
            report.segments += segments_by_class(
                kind, own, table, report.curves[kind], random, as_sql
            )
            report.verdict.append(f"{_count(kind, report)} {_gathering(kind, report)}")
    elif by_case.class_counts().min() < LEAST_ERRORS:
        too_few = "One class has too few rows to look for segments."
        report.verdict = [f"{_count(kind, report)} {too_few}" for kind in erring]
    else:
        probabilities, is_mapped = as_probabilities(predicted.scores[rows], 1.0 * table.labels)
        rules = surprising_rules(by_case, probabilities[cases], random)
        _add_surprises(report, rules, probabilities, table, erring, as_sql)
        report.verdict = [f"{_count(kind, report)} {_surprises(kind, report)}" for kind in erring]
        if is_mapped:
            text = (
                "The scores are not the probabilities of these rows, so the expected counts come "
                "from a logistic curve fitted to them."
            )
            notes.append(Note(text, kind="format"))
    report.segments.sort(key=lambda segment: -segment.excess)
    return report, notes


def _sql_writer(problem: Problem, dialect: str | None) -> AsSql:
    from disjunct.export.sql.conditions import bare_condition  # sqlglot is slow to import
    from disjunct.export.sql.dialects import Dialect

    schema = problem.table.schema
    missing = problem.reading.missing
    return partial(bare_condition, schema=schema, missing=missing, dialect=Dialect(dialect))


def _one_row_per_case(splitter: Splitter, random: np.random.Generator) -> Ints:
    """Otherwise the copies of a chance error would confirm each other."""
    if splitter.copies is None:
        return np.arange(len(splitter.labels))
    shuffled = random.permutation(len(splitter.copies))
    _, firsts = np.unique(splitter.copies[shuffled], return_index=True)
    return np.sort(shuffled[firsts])


def _add_surprises(
    report: ErrorReport,
    rules: list[Rule],
    probabilities: Floats,
    table: Table,
    erring: dict[str, Table],
    as_sql: AsSql,
) -> None:
    residuals = table.labels - probabilities
    unclaimed = np.ones(table.n_rows, np.bool_)
    by_kind: dict[str, list[Rule]] = {kind: [] for kind in erring}
    for rule in rules:
        covered = holds(rule, table.values)
        excess = float(residuals[covered & unclaimed].sum())
        unclaimed &= ~covered
        if excess * residuals[covered].sum() <= 0:  # an earlier segment inside it goes another way
            continue
        kind = MISSES if excess > 0 else FALSE_ALARMS
        segment = Segment.of(kind, rule, table, erring[kind], abs(excess), as_sql)
        segment.observed = int(table.labels[covered].sum())
        segment.expected = float(probabilities[covered].sum())
        report.segments.append(segment)
        by_kind[kind].append(rule)
    for kind, own in erring.items():
        if own.class_counts().min():
            report.curves[kind].fill_curve(by_kind[kind], own)


def _count(kind: str, report: ErrorReport) -> str:
    spread = report.curves[kind]
    share = percent(spread.errors / max(1, spread.rows), 0)
    counts = f"{spread.errors:,} of the {spread.rows:,} rows"
    if kind == MISSES:
        return f"It misses {counts} that are {report.positive!r} ({share}%)."
    return f"It flags {counts} that are not {report.positive!r} ({share}%)."


def _gathering(kind: str, report: ErrorReport) -> str:
    spread = report.curves[kind]
    if spread.concentration is None:
        is_mostly_right = spread.errors < max(LEAST_ERRORS, spread.rows / 2)
        cause = f"too few {kind}" if is_mostly_right else "too few that it gets right"
        return f"There are {cause} to look for segments."
    n_segments = len(spread.row_shares) - 2  # the curve also has its two ends
    if n_segments == 0:
        return (
            f"These {kind} are spread evenly, as far as these rows can show: no segment stands out."
        )
    return (
        f"Of these {kind}, {percent(spread.error_shares[-2], 0)}% gather in "
        f"{counted(n_segments, 'segment')} with {percent(spread.row_shares[-2], 0)}% of those rows."
    )


def _surprises(kind: str, report: ErrorReport) -> str:
    way = "more" if kind == MISSES else "fewer"
    if n_segments := sum(segment.kind == kind for segment in report.segments):
        return (
            f"In {counted(n_segments, 'segment')}, there are {way} positives than the scores said."
        )
    return (
        f"Given their scores, these {kind} are spread evenly: no segment has clearly {way} "
        "positives than the scores said."
    )
