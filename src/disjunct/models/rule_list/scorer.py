"""A scorer made of a few rules that may overlap."""

from abc import ABC, abstractmethod

import numpy as np

from disjunct._arrays import Flags, Floats, Ints
from disjunct.metrics.evidence import Covered
from disjunct.models.scorer import Disjuncts, Fitted, Scorer
from disjunct.rules.conditions import Rule, count_conditions
from disjunct.table.table import Unlabelled


class RuleScorer(ABC):
    """A rule's activation on a row is 1 where it holds, 0 where not, or between in a table."""

    n_given: int  # its first rules, which are the user's own

    @property
    @abstractmethod
    def rules(self) -> tuple[Rule, ...]:
        """Each is true where its activation is above 0."""

    @property
    @abstractmethod
    def signs(self) -> Floats:
        """[rule]: 1 if it speaks for the positive class, and -1 if against."""

    @abstractmethod
    def activations(self, values: Floats) -> Floats:
        """[rule, row]"""

    @abstractmethod
    def from_activations(self, activations: Floats) -> Floats:
        """[row]: the probability of the positive class."""

    @abstractmethod
    def named_rules(self, activations: Floats, classes: Ints) -> Ints:
        """[row]: the number of the rule that most explains its predicted class, or 0."""

    @property
    def is_learned(self) -> Flags:
        """[rule]: whether the search found it, so that its training rows flatter it."""
        return np.arange(len(self.rules)) >= self.n_given

    @property
    def n_conditions(self) -> int:
        return count_conditions(self.rules)

    def credited_rows(self, activations: Floats) -> Flags:
        """[rule, row]: the rows for which the search chose it."""
        return activations > 0

    def segments(self, values: Floats) -> Covered:
        return Covered(self.activations(values) > 0)

    def scores(self, rows: Unlabelled) -> Floats:
        return self.from_activations(self.activations(rows.values))

    def probabilities(self, scores: Floats) -> Floats:
        return scores

    def disjuncts(self, fitted: Fitted[Scorer], test: Unlabelled) -> Disjuncts:
        """A rule's size is the training rows that it is named for and gets right."""
        table = fitted.training.table
        n_rules = len(self.rules)
        own_rules, own_classes = self._rules_and_classes(table.values, fitted.threshold)
        sizes = 1.0 * np.bincount(own_rules[own_classes == table.labels], minlength=n_rules + 1)
        rules, classes = self._rules_and_classes(test.values, fitted.threshold)
        return Disjuncts(
            rule=rules,
            label=classes,
            size=sizes[rules],
            real_size=sizes[rules],
            leaves=n_rules,
            rules=n_rules,
            conditions=self.n_conditions,
        )

    def _rules_and_classes(self, values: Floats, threshold: float) -> tuple[Ints, Ints]:
        activations = self.activations(values)
        classes = (self.from_activations(activations) > threshold).astype(np.int64)
        return self.named_rules(activations, classes), classes
