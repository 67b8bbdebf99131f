"""What every learner offers, and the treatment that pairs one with resamplers."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, Self

import numpy as np

from disjunct._arrays import Flags, Floats, Ints
from disjunct.errors import Note
from disjunct.metrics.calibration import Platt
from disjunct.models.model import Model
from disjunct.models.training import Training
from disjunct.sampling.steps import Chain
from disjunct.table.problem import Problem
from disjunct.table.table import Table, Unlabelled, effective_weights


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

    def held_out(self) -> tuple[Flags, Floats, Floats]:
        """The inner folds' labels, scores and weights, pooled."""
        folds, weights = self.training.inner, effective_weights(self.training.table.row_weights())
        scores = [each.scores(f.held_out) for each, f in zip(self.inner, folds, strict=True)]
        return (
            np.concatenate([[], *(fold.positive for fold in folds)]) == 1,
            np.concatenate([[], *scores]),
            np.concatenate([[], *(weights[fold.split[1]] for fold in folds)]),
        )


class Disjuncts(NamedTuple):
    """Each test row's rule, and the model's size. A learner without rules keeps the defaults."""

    rule: Ints = np.empty(0, np.int64)
    label: Ints = np.empty(0, np.int64)  # the class that the model gives the row there
    size: Floats = np.empty(0)
    real_size: Floats = np.empty(0)
    leaves: float = np.nan
    rules: float = np.nan
    conditions: float = np.nan


class Learner(ABC):
    """Turns weighted rows into a scorer. Learners are values, whose `repr` keys kept folds."""

    @property
    @abstractmethod
    def kind(self) -> str: ...

    @property
    def needs_calibration(self) -> bool:
        """Whether its scores are not probabilities, even on rows that were not rebalanced."""
        return False

    @property
    def cuts_by_cost(self) -> bool:
        """Whether its probabilities are so smooth that the costs alone give the best threshold."""
        return False

    @property
    def memorises(self) -> bool:
        """Whether it scores its own training rows quite unlike new ones."""
        return False

    @property
    def takes_weights(self) -> bool:
        return True

    def prepared(self, problem: Problem) -> Problem:
        """The rows as it would have them for a model that is to be kept."""
        return problem

    def tuned(self, training: Training, chain: Chain) -> Self:
        """The learner with any settings that it chooses on the inner folds."""
        return self

    @abstractmethod
    def fit(self, training: Training, chain: Chain) -> Scorer: ...

    def decided(self, fitted: Fitted) -> Fitted | None:
        """Its own way to probabilities and a threshold, if it has one."""
        return None

    def disjuncts(self, fitted: Fitted, test: Unlabelled) -> Disjuncts:
        return Disjuncts()

    def remarks(self, fitted: Fitted) -> list[Note]:
        return []


class RuleLearner(Learner):
    """A learner whose models can be audited and kept."""

    @abstractmethod
    def audited(self, fitted: Fitted, real: Table, jobs: int, **fields: Any) -> Model:
        """The finished model, given the user's rows and the `fields` that every model has."""


@dataclass(frozen=True)
class Treatment:
    name: str
    summary: str
    chain: Chain
    learner: Learner
    family: str  # the learner's name in a verdict; every tree of ours is "c45"

    @property
    def search_passes(self) -> float:
        """Its neighbour search over all rows, as a rough share of one SMOTE + ENN."""
        return sum(step.search for step in self.chain) + 0.3 * (self.learner.kind == "hybrid")
