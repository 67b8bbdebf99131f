"""The lines of a card's tables: their figures, and their words."""

from typing import NamedTuple

import numpy as np

from disjunct._arrays import Flags, Floats, Ints, none_if_nan
from disjunct.metrics.evidence import Covered, Pairs, WeightedRows
from disjunct.models.rule_list.audit import Auditor
from disjunct.models.scorecard.card import Card
from disjunct.models.totals import AllCounts
from disjunct.rules.conditions import Range, coverage
from disjunct.rules.records import LineRecord
from disjunct.rules.tables import Line, PointsTable
from disjunct.rules.trust import Audit, judge_on_test_rows
from disjunct.rules.words import Words
from disjunct.table.schema import Schema


class ListedLine(NamedTuple):
    factor: int  # its table's index on the card
    table: PointsTable
    line: Line


class LineFigures(NamedTuple):
    """Arrays by listed line. The rates are of the positive class, with their intervals."""

    rows: Floats  # real training rows
    rates: Floats
    lows: Floats
    highs: Floats

    @classmethod
    def audited(
        cls, card: Card, auditor: Auditor, stability: Floats, rows: Ints, totals: AllCounts | None
    ) -> "LineFigures":
        """A table's lines are drawn toward the base rate together, and share its stability."""
        lines = listed_lines(card)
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
            rows=1.0 * rows,
            rates=np.where(is_above, audit.precision, 1 - audit.precision),
            lows=np.where(is_above, audit.precision_low, 1 - audit.precision_high),
            highs=np.where(is_above, audit.precision_high, 1 - audit.precision_low),
        )

    def tested_on(self, card: Card, values: Floats, rows: WeightedRows) -> "LineFigures":
        covered = covered_by(listed_lines(card), values)
        counts = rows.independent_counts(Pairs.of(covered))
        n_lines = len(covered)
        all_positive = np.ones(n_lines, np.bool_)
        audit = judge_on_test_rows(Audit.absent(n_lines), all_positive, counts, np.zeros(n_lines))
        return LineFigures(self.rows, audit.precision, audit.precision_low, audit.precision_high)


NO_FIGURES = LineFigures(np.empty(0), np.empty(0), np.empty(0), np.empty(0))


def listed_lines(card: Card) -> list[ListedLine]:
    return [
        ListedLine(index, factor, line)
        for index, factor in enumerate(card.factors)
        if isinstance(factor, PointsTable)
        for line in factor.lines
        if line.is_listed
    ]


def line_records(card: Card, figures: LineFigures, schema: Schema) -> dict[int, list[LineRecord]]:
    """By the number of their rule."""
    words = Words(schema)
    records: dict[int, list[LineRecord]] = {}
    for index, (factor, table, line) in enumerate(listed_lines(card)):
        record = LineRecord(
            conditions=table.line_text(line, words),
            points=table.points_of(line),
            rows=float(figures.rows[index]),
            rate=none_if_nan(figures.rates[index]),
            rate_low=none_if_nan(figures.lows[index]),
            rate_high=none_if_nan(figures.highs[index]),
        )
        if isinstance(line.condition, Range):
            record.is_range = True
            if np.isfinite(line.condition.high):
                record.ends_at = schema[table.column].show(line.condition.high)
        records.setdefault(factor + 1, []).append(record)
    return records


def covered_by(lines: list[ListedLine], values: Floats) -> Flags:
    return coverage([table.rule_of(line) for _, table, line in lines], values)
