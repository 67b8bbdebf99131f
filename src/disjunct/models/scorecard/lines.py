"""The lines of a card's tables: their figures, and their words."""

from typing import NamedTuple

import numpy as np

from disjunct._arrays import Flags, Floats, Ints, none_if_nan
from disjunct.metrics.evidence import Covered, Pairs, WeightedRows
from disjunct.models.rule_list.audit import Auditor
from disjunct.models.rule_list.census import Census
from disjunct.models.scorecard.card import Card
from disjunct.models.totals import AllCounts
from disjunct.rules.conditions import Range, coverage
from disjunct.rules.records import LineRecord
from disjunct.rules.tables import LEAST_ROWS, Line, PointsTable
from disjunct.rules.trust import Audit, judge_on_test_rows
from disjunct.rules.words import Words
from disjunct.table.schema import Schema


class PrintedLine(NamedTuple):
    factor: int  # its table's index on the card
    table: PointsTable
    line: Line


class LineFigures(NamedTuple):
    """Arrays by printed line. The rates are estimates for the positive class, with intervals."""

    rows: Floats  # real training rows
    positives: Floats
    rates: Floats
    lows: Floats
    highs: Floats

    @classmethod
    def audited(
        cls,
        card: Card,
        auditor: Auditor,
        stability: Floats,
        census: Census,
        totals: AllCounts | None,
    ) -> "LineFigures":
        """A table's lines are drawn toward the base rate together, and share its stability."""
        lines = printed_lines(card)
        covered = covered_by(lines, auditor.values)
        counts = totals.overall if totals else auditor.rows.counts(Covered(covered))
        is_above = counts.rates >= counts.base_rate
        factors = np.array([each.factor for each in lines], np.int64)
        signs = np.where(is_above, 1.0, -1.0)
        is_learned = card.is_learned[factors]
        audit, _ = auditor.figures(
            covered, signs, is_learned, stability[factors], totals, rule_of_line=factors
        )
        return cls(
            rows=1.0 * census.line_rows,
            positives=1.0 * census.line_positives,
            rates=np.where(is_above, audit.precision, 1 - audit.precision),
            lows=np.where(is_above, audit.precision_low, 1 - audit.precision_high),
            highs=np.where(is_above, audit.precision_high, 1 - audit.precision_low),
        ).without_estimates(census.line_rows)

    def tested_on(self, card: Card, values: Floats, rows: WeightedRows) -> "LineFigures":
        covered = covered_by(printed_lines(card), values)
        counts = rows.independent_counts(Pairs.of(covered))
        n_lines = len(covered)
        all_positive = np.ones(n_lines, np.bool_)
        audit = judge_on_test_rows(Audit.absent(n_lines), all_positive, counts, np.zeros(n_lines))
        return self._replace(
            rates=audit.precision, lows=audit.precision_low, highs=audit.precision_high
        )

    def without_estimates(self, rows: Ints) -> "LineFigures":
        """For the lines of too few rows, whose interval would take in nearly every rate."""
        rates, lows, highs = np.where(
            rows < LEAST_ROWS, np.nan, [self.rates, self.lows, self.highs]
        )
        return self._replace(rates=rates, lows=lows, highs=highs)


NO_FIGURES = LineFigures._make(np.empty((5, 0)))


def printed_lines(card: Card) -> list[PrintedLine]:
    return [
        PrintedLine(index, factor, line)
        for index, factor in enumerate(card.factors)
        if isinstance(factor, PointsTable)
        for line in factor.printed_lines
    ]


def line_records(card: Card, figures: LineFigures, schema: Schema) -> dict[int, list[LineRecord]]:
    """By the number of their rule."""
    words = Words(schema)
    records: dict[int, list[LineRecord]] = {}
    for index, (factor, table, line) in enumerate(printed_lines(card)):
        record = LineRecord(
            conditions=table.line_text(line, words),
            points=table.points_of(line),
            rows=none_if_nan(figures.rows[index]),
            rate=none_if_nan(figures.rates[index]),
            rate_low=none_if_nan(figures.lows[index]),
            rate_high=none_if_nan(figures.highs[index]),
            positives=none_if_nan(figures.positives[index]),
        )
        if isinstance(line.condition, Range):
            record.is_range = True
            if np.isfinite(line.condition.high):
                record.ends_at = schema[table.column].show(line.condition.high)
        records.setdefault(factor + 1, []).append(record)
    return records


def covered_by(lines: list[PrintedLine], values: Floats) -> Flags:
    return coverage([table.printed_rule(line) for _, table, line in lines], values)
