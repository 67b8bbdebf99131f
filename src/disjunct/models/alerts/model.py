"""A finished alert list."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from disjunct._arrays import Flags, Floats, Ints
from disjunct._text import in_words
from disjunct.errors import counted
from disjunct.metrics.evidence import Covered, WeightedRows
from disjunct.models.alerts.alert_list import AlertList, first_to_take
from disjunct.models.model import Predictions, RuleFacts, WordedReasons
from disjunct.models.rule_list.audit import Auditor
from disjunct.models.rule_list.model import RuleListModel
from disjunct.models.rule_list.overlaps import Overlaps
from disjunct.models.totals import Totals
from disjunct.rules.conditions import first_rules
from disjunct.rules.formulas import FirstMatch
from disjunct.rules.trust import FRAGILE


class Added(NamedTuple):
    """[rule]: what it flags that no earlier rule does, as shares of all rows."""

    rows: Floats
    positives: Floats


NOTHING_ADDED = Added(np.empty(0), np.empty(0))


@dataclass(frozen=True, eq=False, kw_only=True)
class AlertModel(RuleListModel):
    scorer: AlertList
    added: Added = NOTHING_ADDED
    # A rule of the user's flags its rows however poor it is, until they set another threshold.
    flags_any: bool = True

    kind = "alerts"
    headline_measures = ("precision", "recall")  # nearly all rows tie, so AUC says little

    def formula(self) -> FirstMatch:
        return FirstMatch(self.rules, self.scorer.rates, self.flags_any)

    def rule_facts(self) -> list[RuleFacts]:
        all_facts = []
        for index, facts in enumerate(super().rule_facts()):
            rows = float(self.added.rows[: index + 1].sum())
            positives = float(self.added.positives[: index + 1].sum())
            recall = min(1.0, positives / self.base_rate) if self.base_rate else None
            all_facts.append(
                facts._replace(
                    probability=float(self.scorer.rule_rates[index]) if facts.real_rows else None,
                    cumulative_precision=positives / rows if rows else None,
                    cumulative_recall=recall,
                )
            )
        return all_facts

    def reasons(self, values: Floats, predictions: Predictions, count: int) -> WordedReasons:
        """The rules that hold of each row, in the list's order."""
        unused = self.scorer.activations(values)
        texts = pl.Series([None, *self.rule_texts()], dtype=pl.String)
        codes = pl.Series([None, *self.rule_codes()], dtype=pl.String)
        rows = np.arange(values.shape[1])
        reasons = WordedReasons([], [])
        for _ in range(min(count, len(self.rules))):
            numbers = first_rules(unused)
            reasons.texts.append(texts.gather(numbers))
            reasons.codes.append(codes.gather(numbers))
            unused[numbers - 1, rows] = 0.0
        return reasons

    def queue(self, values: Floats, probabilities: Floats) -> Floats:
        """However large its amount, a row is in no queue unless a rule holds of it."""
        queue = super().queue(values, probabilities)
        return queue * self.scorer.activations(values).any(axis=0) if self.amount else queue

    def _with_threshold(self, threshold: float | None) -> Self:
        return replace(self, threshold=threshold, flags_any=False)

    def _classes(self, values: Floats, activations: Floats, positive: Floats) -> Ints:
        if self.flags_any and self.amount_threshold is None:
            return np.asarray(activations.any(axis=0), np.int64)
        return super()._classes(values, activations, positive)

    def _judged_by_folds(
        self, auditor: Auditor, activations: Floats, similar: list[Floats], totals: Totals | None
    ) -> Self:
        signs = 1.0 * self.scorer.is_learned
        of_all_rows = totals.credited if totals else None
        counts, _ = auditor.estimates(first_to_take(activations), signs, totals=of_all_rows)
        shares = counts.shares
        model = replace(self, added=Added(shares, shares * self.scorer.rule_rates))
        return model._with_solid(~self.scorer.is_learned | auditor.beats_chance)

    def _judged_by_test_rows(self, activations: Floats, rows: WeightedRows) -> Self:
        counts = rows.counts(Covered(first_to_take(activations)))
        model = replace(self, added=Added(counts.shares, counts.shares * counts.rates))
        return model._with_solid(np.ones(len(self.rules), np.bool_))

    def _with_solid(self, is_eligible: Flags) -> Self:
        """An eligible rule stays solid if its interval is above the threshold and the base rate."""
        bar = max(self.threshold or 0, self.base_rate)
        is_shown = is_eligible & (self.audit.precision_low > bar)
        trust = np.where(is_shown, self.audit.trust, np.minimum(self.audit.trust, FRAGILE))
        return replace(self, audit=self.audit._replace(trust=trust))

    @property
    def _n_compared(self) -> int:
        return len(self.rules)

    def _faults_of_given_rules(self, overlaps: Overlaps) -> list[str]:
        faults = [*overlaps.on_duplicates(overlaps.firing), *overlaps.on_rules_inside()]
        guesses = []
        for index in overlaps.firing:
            lift = self.audit.precision[index] / self.base_rate
            if lift <= 1:
                rows = counted(int(self.coverage.rows[index]), "row")
                guesses.append(f"rule {index + 1} ({rows}, lift {lift:.1f})")
        if guesses:
            faults.append(f"These do no better than a guess: {in_words(guesses)}.")
        return faults
