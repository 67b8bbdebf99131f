"""A finished scorecard."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from disjunct._arrays import Flags, Floats
from disjunct.metrics.evidence import WeightedRows
from disjunct.models.model import Predictions, RuleFacts
from disjunct.models.rule_list.audit import Auditor
from disjunct.models.rule_list.model import RuleListModel
from disjunct.models.scorecard.audit import shown_by_folds, shown_by_test_rows
from disjunct.models.scorecard.card import Card
from disjunct.models.scorecard.lines import NO_FIGURES, LineFigures, line_records, line_texts
from disjunct.rules.conditions import column_conditions
from disjunct.rules.formulas import SumOfPoints
from disjunct.rules.records import LineRecord
from disjunct.rules.trust import FRAGILE, SOLID, UNPROVEN
from disjunct.rules.words import Words
from disjunct.table.table import Table


@dataclass(frozen=True, eq=False, kw_only=True)
class ScorecardModel(RuleListModel):
    scorer: Card
    line_figures: LineFigures = NO_FIGURES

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
            all_facts.append(facts._replace(points=int(factor.points), factor=names))
        return all_facts

    def tables(self) -> dict[int, list[LineRecord]]:
        return line_records(self.scorer, self.line_figures, self.schema)

    def reasons(self, values: Floats, predictions: Predictions, count: int) -> list[pl.Series]:
        """The lines that gave each row the most points toward its class, with those points."""
        card = self.scorer
        unused_points = card.points_toward(card.activations(values), predictions.classes)
        texts, text_of_row = line_texts(card, values, self.schema)
        text_of_row = text_of_row[card.by_strength()]
        signs = pl.Series(["-", "+"]).gather(predictions.classes)
        rows = np.arange(values.shape[1])
        reasons = []
        for _ in range(min(count, len(card.factors))):
            strongest = unused_points.argmax(axis=0)
            points = pl.Series(unused_points[strongest, rows])
            amounts = points.round(1).cast(pl.String).str.strip_suffix(".0")
            lines = pl.Series(texts, dtype=pl.String).gather(text_of_row[strongest, rows])
            worded = lines + " (" + signs + amounts + ")"
            reasons.append(worded.set(points <= 0, None))
            unused_points[strongest, rows] = 0.0
        return reasons

    def audited(self, auditor: Auditor, real: Table) -> Self:
        model = super().audited(auditor, real)
        figures = LineFigures.audited(self.scorer, auditor, model.audit.stability, real)
        return replace(model, line_figures=figures)

    def tested_on(self, test: Table) -> Self:
        figures = self.line_figures.tested_on(self.scorer, test)
        return replace(super().tested_on(test), line_figures=figures)

    def _judged_by_folds(
        self, auditor: Auditor, activations: Floats, similar: list[Floats]
    ) -> Self:
        return self._with_solid(shown_by_folds(self.scorer, auditor, similar))

    def _judged_by_test_rows(self, activations: Floats, rows: WeightedRows) -> Self:
        return self._with_solid(shown_by_test_rows(self.scorer, activations, rows))

    def _with_solid(self, is_shown: Flags) -> Self:
        trust = np.where(is_shown & (self.scorer.points != 0), SOLID, FRAGILE)
        trust[self.audit.trust == UNPROVEN] = UNPROVEN
        return replace(self, audit=self.audit._replace(trust=trust))

    def _why_useless(self, index: int, covered: Flags) -> str | None:
        factor = self.scorer.factors[index]
        earlier_equals = np.flatnonzero((covered[:index] == covered[index]).all(axis=1))
        if len(earlier_equals) and not factor.is_graded:
            return f"it selects the same rows as rule {earlier_equals[0] + 1}"
        if not factor.points:
            return "it earns no points"
        return None
