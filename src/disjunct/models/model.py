"""A finished model of any kind: all that is needed to predict, explain and be saved."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np

from disjunct._arrays import Floats, Ints
from disjunct.rules.records import OutlineNode, RuleRecord
from disjunct.rules.trust import TRUST_WORDS, Audit
from disjunct.table.schema import Schema, level_text
from disjunct.table.table import Table
from disjunct.table.target import Target


class Predictions(NamedTuple):
    probabilities: Floats  # [row, class]
    classes: Ints
    rules: Ints  # the number of each row's rule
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

    @property
    def class_names(self) -> list[str]:
        return [level_text(label) for label in self.classes]

    @property
    def positive(self) -> int:
        return self.class_names.index(self.target.positive)

    def decide(self, probabilities: Floats) -> Ints:
        if self.threshold is None:
            return np.asarray(probabilities.argmax(axis=1))
        return (probabilities[:, 1] > self.threshold).astype(np.int64)

    @abstractmethod
    def probabilities(self, values: Floats) -> Floats: ...

    @abstractmethod
    def predict(self, values: Floats) -> Predictions: ...

    @abstractmethod
    def records(self) -> list[RuleRecord]: ...

    @abstractmethod
    def tested_on(self, test: Table) -> Self:
        """The same model, its rules judged on rows that it never saw. Label 1 is positive."""

    def outline(self) -> list[OutlineNode]:
        """The tree that the rules form, if they form one."""
        return []

    def _audited(self, place: int) -> dict[str, Any]:
        """A rule's audit, as the fields of its record."""
        figures = {name: float(values[place]) for name, values in self.audit._asdict().items()}
        known = {name: None if value != value else value for name, value in figures.items()}
        return known | {"trust": TRUST_WORDS[self.audit.trust[place]]}
