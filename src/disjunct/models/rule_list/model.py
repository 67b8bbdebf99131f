"""What finished models of a few overlapping rules share."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from disjunct._arrays import Flags, Floats, Ints, none_if_nan
from disjunct.errors import Note, counted
from disjunct.metrics.evidence import Pairs, WeightedRows
from disjunct.models.model import Members, Model, Predictions, RuleFacts
from disjunct.models.rule_list.audit import Auditor
from disjunct.models.rule_list.census import Census, caught_alone, within_others
from disjunct.models.rule_list.overlaps import Overlaps
from disjunct.models.rule_list.scorer import RuleScorer
from disjunct.models.totals import Totals
from disjunct.rules.conditions import Rule, columns_of
from disjunct.rules.trust import SOLID, UNPROVEN, Audit, judge_on_test_rows
from disjunct.table.table import Table


class Coverage(NamedTuple):
    """Arrays by rule, counted on the real training rows."""

    rows: Floats
    hits: Floats  # those of the rule's own class
    shares: Floats  # of the population, by the rows that its figures are from
    sizes: Floats  # from rule 0 on: the rows that `predict` names it for, and gets right
    # For the rules that are compared: the rows, and the positive ones, that no other flags.
    only: tuple[tuple[int, int], ...] = ()


NOT_AUDITED = Audit.absent(0)
NOT_COUNTED = Coverage(np.empty(0), np.empty(0), np.empty(0), np.empty(0))


@dataclass(frozen=True, eq=False, kw_only=True)
class RuleListModel(Model):
    """Class 1 is the positive one. It is made from a scorer alone, and completed by `audited`."""

    scorer: RuleScorer
    audit: Audit = NOT_AUDITED
    coverage: Coverage = NOT_COUNTED
    base_rate: float = np.nan

    @property
    def rules(self) -> tuple[Rule, ...]:
        return self.scorer.rules

    @property
    def n_given(self) -> int:
        return self.scorer.n_given

    @property
    def is_positive(self) -> Flags:
        """[rule]: whether it speaks for the positive class."""
        return self.scorer.signs > 0

    def probabilities(self, values: Floats) -> Floats:
        positive = self.scorer.from_activations(self.scorer.activations(values))
        return np.column_stack([1 - positive, positive])

    def classify(self, values: Floats) -> Ints:
        return self.predict(values).classes

    def predict(self, values: Floats) -> Predictions:
        activations = self.scorer.activations(values)
        positive = self.scorer.from_activations(activations)
        return self._predictions(
            activations, positive, self._classes(values, activations, positive)
        )

    def predict_as(self, values: Floats, is_flagged: Flags) -> Predictions:
        activations = self.scorer.activations(values)
        positive = self.scorer.from_activations(activations)
        return self._predictions(activations, positive, is_flagged.astype(np.int64))

    def _predictions(self, activations: Floats, positive: Floats, classes: Ints) -> Predictions:
        rules = self.scorer.named_rules(activations, classes)
        sizes = self.coverage.sizes[rules]
        return Predictions(
            probabilities=np.column_stack([1 - positive, positive]),
            classes=classes,
            rules=rules,
            trust=np.append(UNPROVEN, self.audit.trust)[rules],  # rule 0 stands for none
            size=sizes,
            real_size=sizes,
        )

    def audited_base_rate(self) -> float:
        return self.base_rate

    def used_columns(self) -> set[int]:
        return columns_of(self.rules)

    def members(self, values: Floats, predictions: Predictions) -> Members:
        rules, rows = np.nonzero(self.scorer.activations(values))
        return Members(rules, rows, self.is_positive[rules])

    def rule_facts(self) -> list[RuleFacts]:
        facts = []
        for index, is_positive in enumerate(self.is_positive.tolist()):
            precision = self.audit.precision[index]
            only = self.coverage.only
            only_rows, only_positives = only[index] if index < len(only) else (None, None)
            facts.append(
                RuleFacts(
                    label=int(is_positive),
                    class_rate=self.base_rate if is_positive else 1 - self.base_rate,
                    share=self.coverage.shares[index],
                    probability=none_if_nan(precision if is_positive else 1 - precision),
                    size=float(self.coverage.hits[index]),
                    real_size=float(self.coverage.hits[index]),
                    real_rows=float(self.coverage.rows[index]),
                    only_rows=only_rows,
                    only_positives=only_positives,
                )
            )
        return facts

    def census(self, real: Table, activations: Floats, on_lines: Flags) -> Census:
        """Of some real training rows, given their `activations` and their `rows_of_lines`."""
        covered = activations > 0
        classes = self._classes(real.values, activations, self.scorer.from_activations(activations))
        named = self.scorer.named_rules(activations, classes)
        return Census(
            rows=np.count_nonzero(covered, axis=1),
            positives=np.count_nonzero(covered[:, real.labels == 1], axis=1),
            sizes=np.bincount(named[classes == real.labels], minlength=len(covered) + 1),
            only=caught_alone(covered[: self._n_compared], real.labels),
            line_rows=np.count_nonzero(on_lines, axis=1),
            line_positives=np.count_nonzero(on_lines[:, real.labels == 1], axis=1),
            is_within=within_others(covered[: self.scorer.n_given]),
        )

    def audited(self, auditor: Auditor, census: Census, totals: Totals | None) -> Self:
        """Judge the rules by how those of the folds fared. `totals` are those of a long table."""
        activations = self.scorer.activations(auditor.values)
        similar = auditor.similarities(self.scorer, activations)
        of_all_rows = totals.rules if totals else None
        audit, counts = auditor.audit(self.scorer, activations > 0, similar, of_all_rows)
        coverage = Coverage(
            rows=1.0 * census.rows,
            hits=1.0 * np.where(self.is_positive, census.positives, census.rows - census.positives),
            shares=counts.shares,
            sizes=1.0 * census.sizes,
            only=tuple((rows, positives) for rows, positives in census.only.tolist()),
        )
        model = replace(self, audit=audit, coverage=coverage, base_rate=counts.base_rate)
        return model._judged_by_folds(auditor, activations, similar, totals)

    def tested_on(self, values: Floats, rows: WeightedRows) -> Self:
        activations = self.scorer.activations(values)
        counts = rows.independent_counts(Pairs.of(activations > 0))
        no_bar = np.zeros(len(self.rules))
        model = replace(
            self,
            audit=judge_on_test_rows(self.audit, self.is_positive, counts, no_bar),
            coverage=self.coverage._replace(shares=counts.shares),
            base_rate=rows.base_rate,
            observed=True,
        )
        return model._judged_by_test_rows(activations, rows)

    def notes(self, census: Census) -> list[Note]:
        """What the user should know of these rules."""
        notes = self._notes_on_given_rules(census) if self.scorer.n_given else []
        if not (self.audit.trust == SOLID).any():
            text = "Nothing is proven: no rule is shown to hold on held-out rows."
            if self.rules:
                text += " Treat them as hints."
            notes.append(Note(text, kind="warning"))
        return notes

    @abstractmethod
    def _judged_by_folds(
        self, auditor: Auditor, activations: Floats, similar: list[Floats], totals: Totals | None
    ) -> Self:
        """With the kind's own figures, and only those rules solid that it can show to be."""

    @abstractmethod
    def _judged_by_test_rows(self, activations: Floats, rows: WeightedRows) -> Self:
        """The same, from rows that training never saw."""

    @abstractmethod
    def _faults_of_given_rules(self, overlaps: Overlaps) -> list[str]:
        """A sentence for each kind of fault that some of the user's rules have."""

    @property
    def _n_compared(self) -> int:
        """How many of its first rules are told what they alone catch."""
        return self.scorer.n_given

    def _classes(self, values: Floats, activations: Floats, positive: Floats) -> Ints:
        return self.decide_rows(values, np.column_stack([1 - positive, positive]))

    def _notes_on_given_rules(self, census: Census) -> list[Note]:
        n_given = self.scorer.n_given
        faults = [
            f"Rule {index + 1} ({text}) never fires."
            for index, text in enumerate(self.rule_texts()[:n_given])
            if not self.coverage.rows[index]
        ]
        faults = [*self._faults_of_given_rules(Overlaps(census)), *faults]
        notes = [Note(fault, kind="warning") for fault in faults]
        caveat = Note(
            f"Your {counted(self.scorer.n_given, 'rule')}: nothing is taken off for optimism, "
            "which is right only if they were not drawn from these rows.",
            "If they were, judge them on other rows with {test}.",
        )
        return [*notes, caveat]
