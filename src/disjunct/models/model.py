"""A finished model of any kind: all that is needed to predict, explain and be saved."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import polars as pl

from disjunct._arrays import Floats, Ints
from disjunct.errors import DisjunctError
from disjunct.metrics.gains import Cuts
from disjunct.models.baseline import Baseline
from disjunct.rules.records import OutlineNode, RuleRecord
from disjunct.rules.trust import TRUST_WORDS, Audit
from disjunct.table.schema import Schema, level_text
from disjunct.table.shares import as_share
from disjunct.table.table import Table
from disjunct.table.target import Target


class Predictions(NamedTuple):
    probabilities: Floats  # [row, class]
    classes: Ints
    rules: Ints  # the number of each row's rule, or 0 for none
    trust: Ints
    size: Floats  # of each row's disjunct
    real_size: Floats


@dataclass(frozen=True, eq=False, kw_only=True)
class Model(ABC):
    schema: Schema
    classes: tuple[Any, ...]  # text, numbers or booleans, in the order of the probabilities
    target: Target
    audit: Audit
    # Without a treatment and threshold, this is plain C4.5, predicting the likeliest class.
    treatment: str | None = None
    threshold: float | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    by_name: bool = True  # whether its columns had names
    inputs: tuple[str, ...] = ()  # the columns of X, if it was fitted in Python
    left_out: tuple[str, ...] = ()  # the training columns that it was not given
    baseline: Baseline | None = None
    observed: bool = False  # whether the audit's figures were seen on test rows

    kind: ClassVar[str]

    @property
    def class_names(self) -> list[str]:
        return [level_text(label) for label in self.classes]

    @property
    def positive(self) -> int:
        return self.class_names.index(self.target.positive)

    def decide(self, probabilities: Floats) -> Ints:
        if self.threshold is None:
            return np.asarray(probabilities.argmax(axis=1))
        is_positive = probabilities[:, self.positive] > self.threshold
        return np.where(is_positive, self.positive, 1 - self.positive)

    def classify(self, values: Floats) -> Ints:
        return self.decide(self.probabilities(values))

    def cuts(self) -> Cuts:
        assert self.baseline is not None
        return Cuts(np.array(self.baseline.thresholds), np.array(self.baseline.flagged))

    def at(self, threshold: object = None, budget: object = None) -> Self:
        """The same model, deciding at another threshold or for a share of the rows."""
        if threshold is None and budget is None:
            return self
        if threshold is not None and budget is not None:
            raise DisjunctError("A budget sets the threshold.", "Give {threshold} or {budget}.")
        if len(self.classes) != 2:
            raise DisjunctError("A threshold or a budget needs a model of two classes.")
        if share := as_share("budget", budget):
            threshold = (cuts := self.cuts()).thresholds[cuts.nearest(share)]
        return self._with_threshold(as_share("threshold", threshold, closed=True))

    def _with_threshold(self, threshold: float | None) -> Self:
        return replace(self, threshold=threshold)

    @abstractmethod
    def probabilities(self, values: Floats) -> Floats: ...

    @abstractmethod
    def predict(self, values: Floats) -> Predictions: ...

    @abstractmethod
    def reasons(self, values: Floats, predictions: Predictions, count: int) -> list[pl.Series]:
        """Each row's strongest reason, its next, and so on. Every one is true of its row."""

    @abstractmethod
    def records(self) -> list[RuleRecord]: ...

    @abstractmethod
    def used_columns(self) -> set[int]: ...

    @abstractmethod
    def members(self, values: Floats, predictions: Predictions) -> tuple[Ints, Ints]:
        """The pairs of a rule's place and a row that its figures speak of."""

    @abstractmethod
    def tested_on(self, test: Table) -> Self:
        """The same model, its rules judged on rows that it never saw. Label 1 is positive."""

    def outline(self) -> list[OutlineNode]:
        """The tree that the rules form, if they form one."""
        return []

    def _audited(self, place: int, share: float, base_rate: float) -> dict[str, Any]:
        """Fields for the record of a rule with this share of the rows, and its class's rate."""
        figures = {name: float(values[place]) for name, values in self.audit._asdict().items()}
        figures["lift"] = figures["precision"] / base_rate if base_rate else np.nan
        figures["recall"] = float(np.minimum(1, figures["lift"] * share))
        known = {name: None if value != value else value for name, value in figures.items()}
        return known | {"trust": TRUST_WORDS[self.audit.trust[place]]}
