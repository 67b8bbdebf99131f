"""What every learner offers, and the treatment that pairs one with resamplers."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, Self

import numpy as np

from disjunct._arrays import Floats, Ints
from disjunct.metrics.calibration import Platt
from disjunct.models.model import Model
from disjunct.models.training import Training, Unlabelled
from disjunct.sampling.resamplers import Chain


class Scorer(Protocol):
    """What a learner makes of one set of rows."""

    @property
    def span(self) -> Floats:
        """Scores that reach as low and as high as any that it gives; one, if it is constant."""

    def scores(self, rows: Unlabelled) -> Floats:
        """For ranking. Above 0.5, the learner's own vote is positive."""

    def probabilities(self, scores: Floats) -> Floats: ...

    def calibrated(self, platt: Platt) -> Self: ...


class Fitted(NamedTuple):
    """A treatment's scorer, calibrated, with its threshold and its twins on the inner folds."""

    training: Training
    chain: Chain
    scorer: Any
    threshold: float
    inner: list[Any]


class Disjuncts(NamedTuple):
    """Each test row's rule, and the model's size. A learner without rules keeps the defaults."""

    rule: Ints = np.empty(0, np.int64)
    label: Ints = np.empty(0, np.int64)
    size: Floats = np.empty(0)
    real_size: Floats = np.empty(0)
    leaves: float = np.nan
    rules: float = np.nan


class Learner(ABC):
    """Turns weighted rows into a scorer. Learners are values, whose `repr` keys kept folds."""

    @property
    @abstractmethod
    def kind(self) -> str: ...

    @property
    def needs_calibration(self) -> bool:
        """Whether its scores are not probabilities, even on rows that were not rebalanced."""
        return False

    def tuned(self, training: Training, chain: Chain) -> Self:
        """The learner with any settings that it chooses on the inner folds."""
        return self

    @abstractmethod
    def fit(self, training: Training, chain: Chain) -> Scorer: ...

    def disjuncts(self, fitted: Fitted, test: Unlabelled) -> Disjuncts:
        return Disjuncts()


class RuleLearner(Learner):
    """A learner whose models can be audited and kept."""

    @abstractmethod
    def audited(self, fitted: Fitted, jobs: int, **fields: Any) -> Model:
        """The finished model, given the `fields` that every model has."""


@dataclass(frozen=True)
class Treatment:
    name: str
    summary: str
    chain: Chain
    learner: Learner

    @property
    def search_passes(self) -> float:
        """Its neighbour search over all rows, as a rough share of one SMOTE + ENN."""
        return sum(step.search for step in self.chain) + 0.3 * (self.learner.kind == "hybrid")
