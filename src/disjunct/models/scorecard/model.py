"""A finished scorecard."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from disjunct._arrays import Flags, Floats
from disjunct.metrics.evidence import WeightedRows
from disjunct.models.model import Predictions, RuleFacts, WordedReasons
from disjunct.models.rule_list.audit import Auditor
from disjunct.models.rule_list.census import Census
from disjunct.models.rule_list.model import RuleListModel
from disjunct.models.rule_list.overlaps import Overlaps, rules_named
from disjunct.models.scorecard.audit import shown_by_folds, shown_by_test_rows
from disjunct.models.scorecard.card import Card
from disjunct.models.scorecard.citations import citations_of
from disjunct.models.scorecard.lines import (
    NO_FIGURES,
    LineFigures,
    covered_by,
    line_records,
    printed_lines,
)
from disjunct.models.scorecard.references import References
from disjunct.models.totals import Totals
from disjunct.rules.conditions import column_conditions
from disjunct.rules.formulas import SumOfPoints
from disjunct.rules.reasons import Reasons
from disjunct.rules.records import LineRecord
from disjunct.rules.tables import PointsTable
from disjunct.rules.trust import FRAGILE, SOLID, UNPROVEN
from disjunct.rules.words import Words


@dataclass(frozen=True, eq=False, kw_only=True)
class ScorecardModel(RuleListModel):
    scorer: Card
    line_figures: LineFigures = NO_FIGURES
    references: References | None = None  # a card from an earlier release has none
    reasons_from_cut: bool = False

    kind = "scorecard"

    def formula(self) -> SumOfPoints:
        return self.scorer

    def rule_texts(self) -> list[str]:
        words = Words(self.schema)
        return [factor.text(words) for factor in self.scorer.factors]

    def rule_facts(self) -> list[RuleFacts]:
        all_facts = []
        for facts, factor in zip(super().rule_facts(), self.scorer.factors, strict=True):
            columns = dict.fromkeys(each.column for each in column_conditions([factor.rule]))
            names = " and ".join(self.schema[column].name for column in columns)
            offset = factor.offset if isinstance(factor, PointsTable) else 0
            all_facts.append(facts._replace(points=int(offset + factor.points), factor=names))
        return all_facts

    def tables(self) -> dict[int, list[LineRecord]]:
        return line_records(self.scorer, self.line_figures, self.schema)

    def rows_of_lines(self, values: Floats) -> Flags:
        return covered_by(printed_lines(self.scorer), values)

    def reasons(self, values: Floats, predictions: Predictions, count: int) -> WordedReasons:
        if reasons := self.reasons_by_column():
            return WordedReasons(*reasons.columns(values, count))
        return WordedReasons(self._strongest_rules(values, predictions, count), codes=[])

    def reasons_by_column(self) -> Reasons | None:
        if self.references is None:
            return None
        reference = self.references.average
        if self.reasons_from_cut:
            reference = self.references.at_cut(self.threshold or 0.0)
        return Reasons(self.scorer, reference, citations_of(self.scorer, self.schema, self.policy))

    def audited(self, auditor: Auditor, census: Census, totals: Totals | None) -> Self:
        model = super().audited(auditor, census, totals)
        stability = model.audit.stability
        of_all_rows = totals.lines if totals else None
        figures = LineFigures.audited(self.scorer, auditor, stability, census, of_all_rows)
        return replace(model, line_figures=figures)

    def tested_on(self, values: Floats, rows: WeightedRows) -> Self:
        figures = self.line_figures.tested_on(self.scorer, values, rows)
        return replace(super().tested_on(values, rows), line_figures=figures)

    def _with_reasons_from_cut(self) -> Self:
        if self.references is None:
            return super()._with_reasons_from_cut()
        return replace(self, reasons_from_cut=True)

    def _strongest_rules(
        self, values: Floats, predictions: Predictions, count: int
    ) -> list[pl.Series]:
        """An earlier release's reasons: the rules that gave most points toward the row's class."""
        card = self.scorer
        unused_points = card.points_toward(card.activations(values), predictions.classes)
        texts = pl.Series(self.rule_texts(), dtype=pl.String).gather(card.by_strength())
        signs = pl.Series(["-", "+"]).gather(predictions.classes)
        rows = np.arange(values.shape[1])
        reasons = []
        for _ in range(min(count, len(card.factors))):
            strongest = unused_points.argmax(axis=0)
            points = pl.Series(unused_points[strongest, rows])
            amounts = points.round(1).cast(pl.String).str.strip_suffix(".0")
            worded = texts.gather(strongest) + " (" + signs + amounts + ")"
            reasons.append(worded.set(points <= 0, None))
            unused_points[strongest, rows] = 0.0
        return reasons

    def _judged_by_folds(
        self, auditor: Auditor, activations: Floats, similar: list[Floats], totals: Totals | None
    ) -> Self:
        return self._with_solid(shown_by_folds(self.scorer, auditor, similar))

    def _judged_by_test_rows(self, activations: Floats, rows: WeightedRows) -> Self:
        return self._with_solid(shown_by_test_rows(self.scorer, activations, rows))

    def _with_solid(self, is_shown: Flags) -> Self:
        trust = np.where(is_shown & (self.scorer.points != 0), SOLID, FRAGILE)
        trust[self.audit.trust == UNPROVEN] = UNPROVEN
        return replace(self, audit=self.audit._replace(trust=trust))

    def _faults_of_given_rules(self, overlaps: Overlaps) -> list[str]:
        factors = self.scorer.factors
        # Two ramps can differ although they start alike.
        faults = overlaps.on_duplicates([i for i in overlaps.firing if not factors[i].is_graded])
        if idle := [index for index in overlaps.firing if not factors[index].points]:
            faults.append(f"These add nothing, and earn no points: {rules_named(idle)}.")
        return faults
