"""What a learner makes of one set of rows, before it is audited and becomes a `Model`."""

from dataclasses import dataclass
from typing import Generic, NamedTuple, Protocol, Self, TypeVar

import numpy as np

from disjunct._arrays import Flags, Floats, Ints
from disjunct.metrics.calibration import Platt
from disjunct.models.training import Training
from disjunct.sampling.steps import Chain
from disjunct.table.table import Unlabelled


class Disjuncts(NamedTuple):
    """Each test row's rule, and the model's size. A scorer without rules keeps the defaults."""

    rule: Ints = np.empty(0, np.int64)
    label: Ints = np.empty(0, np.int64)  # the class that the model gives the row there
    size: Floats = np.empty(0)
    real_size: Floats = np.empty(0)
    leaves: float = np.nan
    rules: float = np.nan
    conditions: float = np.nan


class Scorer(Protocol):
    def scores(self, rows: Unlabelled) -> Floats:
        """[row]: for ranking. Above 0.5, the learner's own vote is positive."""

    def probabilities(self, scores: Floats) -> Floats:
        """The scores as probabilities at the real class balance."""

    def disjuncts(self, fitted: "Fitted[Scorer]", test: Unlabelled) -> Disjuncts:
        """The rule of each test row, sized on the training rows of `fitted`."""


class CalibratableScorer(Scorer, Protocol):
    @property
    def span(self) -> Floats:
        """Scores that reach as low and as high as any that it gives; one, if it is constant."""

    def calibrated(self, platt: Platt) -> Self:
        """The same scorer, with its probabilities mapped by this line."""


class HeldOut(NamedTuple):
    """The inner folds' held-out rows, pooled, each scored by the fold that did not train on it."""

    positive: Flags
    scores: Floats
    weights: Floats


NONE_HELD_OUT = HeldOut(np.empty(0, np.bool_), np.empty(0), np.empty(0))

OwnScorer = TypeVar("OwnScorer", bound=Scorer, covariant=True)


@dataclass(frozen=True, eq=False)
class Fitted(Generic[OwnScorer]):
    """A scorer with its training rows, its threshold, and its counterparts on the inner folds."""

    training: Training
    chain: Chain
    scorer: OwnScorer
    inner: tuple[OwnScorer, ...] = ()  # one for each of `training.inner`
    held_out: HeldOut = NONE_HELD_OUT
    threshold: float = 0.5
