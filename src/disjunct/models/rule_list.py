"""What a scorecard and an alert list share: a few literal rules that may overlap."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from disjunct._arrays import Flags, Floats, Ints
from disjunct.errors import Note, counted
from disjunct.models.model import Model, Predictions
from disjunct.models.rule_audit import Rows, likeness, optimism
from disjunct.rules.conditions import Rule, count_conditions, levels_of, simple_conditions, words
from disjunct.rules.records import RuleRecord
from disjunct.rules.trust import SOLID, UNPROVEN, Audit, judge, judge_on_test_rows
from disjunct.rules.where import Where
from disjunct.table.splits import Split
from disjunct.table.table import Table


class Trial(NamedTuple):
    """The rules that one fold found, with their [rule, row] levels on all of the audited rows."""

    scorer: Any
    levels: Floats
    split: Split


class Coverage(NamedTuple):
    """Arrays by rule, counted on the real training rows."""

    rows: Floats
    hits: Floats  # those of the rule's own class
    shares: Floats  # of all rows, or of the test rows once it has been tested
    sizes: Floats  # from rule 0 on: the rows that `predict` names it for, and gets right


@dataclass(frozen=True, eq=False, kw_only=True)
class RuleListModel(Model):
    """Class 1 is the positive one. The scorer's first `n_given` rules are the user's."""

    scorer: Any
    coverage: Coverage
    base_rate: float

    @classmethod
    def unaudited(cls, scorer: Any, **fields: Any) -> Self:
        none = np.zeros(len(scorer.rules))
        coverage, audit = Coverage(none, none, none, np.append(none, 0)), Audit.absent(len(none))
        return cls(scorer=scorer, coverage=coverage, audit=audit, base_rate=0.5, **fields)

    @property
    def rules(self) -> tuple[Rule, ...]:
        return tuple(self.scorer.rules)

    @property
    def is_positive(self) -> Flags:
        """[rule]: whether it speaks for the positive class."""
        return np.asarray(self.scorer.signs > 0)

    def levels(self, values: Floats) -> Floats:
        return levels_of(self.rules, values)

    def probabilities(self, values: Floats) -> Floats:
        positive = self.scorer.from_levels(self.levels(values))
        return np.column_stack([1 - positive, positive])

    def classify(self, values: Floats) -> Ints:
        return self.predict(values).classes

    def predict(self, values: Floats) -> Predictions:
        levels = self.levels(values)
        positive = self.scorer.from_levels(levels)
        classes = self._classes(levels, positive)
        rules = self.scorer.named_rules(levels, classes)
        trust, sizes = np.append(UNPROVEN, self.audit.trust)[rules], self.coverage.sizes[rules]
        probabilities = np.column_stack([1 - positive, positive])
        return Predictions(probabilities, classes, rules, trust, sizes, sizes)

    def used_columns(self) -> set[int]:
        return {condition.column for condition in simple_conditions(self.rules)}

    def count_conditions(self) -> int:
        return count_conditions(self.rules)

    def members(self, values: Floats, predictions: Predictions) -> tuple[Ints, Ints]:
        places, rows = np.nonzero(self.levels(values))
        return places, rows

    def texts(self) -> list[str]:
        return [words(rule, self.schema) for rule in self.rules]

    def records(self) -> list[RuleRecord]:
        records, where, (rows, hits, shares, _) = [], Where(self.schema), self.coverage
        for place, (rule, text) in enumerate(zip(self.rules, self.texts(), strict=True)):
            label = int(self.is_positive[place])
            rate = self.base_rate if label else 1 - self.base_rate
            figures = self._audited(place, shares[place], rate) | self._own_figures(place)
            records.append(
                RuleRecord(
                    rule=place + 1,
                    conditions=text,
                    label=self.class_names[label],
                    size=float(hits[place]),
                    real_size=float(hits[place]),
                    real_rows=float(rows[place]),
                    synthetic_share=0.0,
                    where=where.rule(rule),
                    **figures,
                )
            )
        return records

    def audited(self, levels: Floats, trials: list[Trial], rows: Rows) -> Self:
        """Judge the rules by how those of the folds fared."""
        signs, counts = self.scorer.signs, rows.counts(levels > 0)
        folds = ((t.levels > 0, t.scorer.signs * is_learned(t.scorer), t.split) for t in trials)
        luck = optimism(folds, rows) * is_learned(self.scorer)
        rates = counts.discounted(signs, luck)
        alike = [likeness(levels, t.levels) * np.outer(signs, t.scorer.signs) for t in trials]
        stability = [each.max(axis=1, initial=0).clip(0, 1) for each in alike] or [signs * np.nan]
        audit = judge(
            precision=np.where(signs > 0, rates, 1 - rates),
            worth_rows=counts.rows / (1 + luck**2 / 4),  # the correction is in doubt too
            evidence=np.where(signs > 0, counts.positives, counts.rows - counts.positives),
            stability=np.mean(stability, axis=0),
            bar=np.zeros(len(signs)),
        )
        shares = counts.rows / rows.weights.sum()
        model = replace(
            self, audit=audit, coverage=self.coverage._replace(shares=shares), base_rate=rows.rate()
        )
        return model._trusted(trials, alike, rows)

    def counted_on(self, values: Floats, labels: Ints) -> Self:
        """Count the real training rows, as a database would."""
        covered, found = self.levels(values) > 0, self.predict(values)
        rows, positives = 1.0 * covered.sum(axis=1), 1.0 * covered[:, labels == 1].sum(axis=1)
        hits = np.where(self.is_positive, positives, rows - positives)
        sizes = 1.0 * np.bincount(found.rules[found.classes == labels], minlength=len(rows) + 1)
        return replace(self, coverage=Coverage(rows, hits, self.coverage.shares, sizes))

    def tested_on(self, test: Table) -> Self:
        levels, rows = self.levels(test.values), Rows(test.labels, np.ones(test.n_rows))
        counts = rows.counts(levels > 0)
        right = np.where(self.is_positive, counts.positives, counts.rows - counts.positives)
        return replace(
            self,
            audit=judge_on_test_rows(self.audit, right, counts.rows, np.zeros(len(right))),
            coverage=self.coverage._replace(shares=counts.rows / test.n_rows),
            base_rate=rows.rate(),
            observed=True,
        )._tested(levels, rows)

    def remarks(self, values: Floats) -> list[Note]:
        """What the user should know of these rules, given the training rows."""
        notes, covered = [], self.levels(values) > 0
        for place, text in enumerate(self.texts()[: self.scorer.n_given]):
            cause = self._why_idle(place, covered) if covered[place].any() else "never fires"
            notes += [Note(f"Rule {place + 1} ({text}) {cause}.", kind="warning")] * bool(cause)
        if self.scorer.n_given:
            notes.append(
                Note(
                    f"Your {counted(self.scorer.n_given, 'rule')}: nothing is taken off for "
                    "optimism, which is right only if they were not drawn from these rows.",
                    "If they were, judge them on other rows with {test}.",
                )
            )
        if not (self.audit.trust == SOLID).any():
            text = "Nothing is proven: no rule is shown to hold on held-out rows."
            notes.append(Note(f"{text} Treat them as hints.", kind="warning"))
        return notes

    def _classes(self, levels: Floats, probabilities: Floats) -> Ints:
        return (probabilities > (self.threshold or 0.0)).astype(np.int64)

    @abstractmethod
    def _own_figures(self, place: int) -> dict[str, Any]:
        """A rule's probability, and the other fields of its record that depend on the kind."""

    @abstractmethod
    def _trusted(self, trials: list[Trial], alike: list[Floats], rows: Rows) -> Self:
        """With the words of trust, given each trial's [final rule, own rule] likeness."""

    @abstractmethod
    def _tested(self, levels: Floats, rows: Rows) -> Self: ...

    @abstractmethod
    def _why_idle(self, place: int, covered: Flags) -> str:
        """Why a rule that fires adds nothing; empty if it does add something."""


def is_learned(scorer: Any) -> Flags:
    return np.arange(len(scorer.rules)) >= int(scorer.n_given)
