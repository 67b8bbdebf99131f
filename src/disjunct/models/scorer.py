"""What a learner makes of one set of rows, before it is audited and becomes a `Model`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Generic, NamedTuple, Protocol, Self, TypeVar

import numpy as np

from disjunct._arrays import Flags, Floats, Ints
from disjunct.metrics.calibration import Platt
from disjunct.metrics.evidence import Segments, WeightedRows
from disjunct.table.table import Unlabelled

if TYPE_CHECKING:  # slow to import, and not needed to score rows
    from disjunct.models.recency import Latest
    from disjunct.models.training import Training
    from disjunct.sampling.steps import Chain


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

    def segments(self, values: Floats) -> Segments:
        """The sets of these rows that it tells apart, to be watched for a change over time."""

    def disjuncts(self, fitted: "Fitted[Scorer]", test: Unlabelled) -> Disjuncts:
        """The rule of each test row, sized on the training rows of `fitted`."""


class CalibratableScorer(Scorer, Protocol):
    @property
    def span(self) -> Floats:
        """Scores that reach as low and as high as any that it gives; one, if it is constant."""

    def calibrated(self, platt: Platt) -> Self:
        """The same scorer, with its probabilities mapped by this line."""


class HeldOut(NamedTuple):
    """The inner folds' held-out rows, pooled, each scored by the fold that did not train on it.

    The weights are the population's, scaled to the evidence that they hold.
    """

    positive: Flags
    scores: Floats
    weights: Floats


NONE_HELD_OUT = HeldOut(np.empty(0, np.bool_), np.empty(0), np.empty(0))

OwnScorer = TypeVar("OwnScorer", bound=Scorer, covariant=True)


@dataclass(frozen=True, eq=False)
class Fitted(Generic[OwnScorer]):
    """A scorer with its training rows, its threshold, and its counterparts on the inner folds."""

    training: "Training"
    chain: "Chain"
    scorer: OwnScorer
    inner: tuple[OwnScorer, ...] = ()  # one for each of `training.inner`
    held_out: HeldOut = NONE_HELD_OUT
    threshold: float = 0.5
    latest: "Latest | None" = None  # the rows that decide its figures, if rates changed over time

    @property
    def deciding_rows(self) -> WeightedRows:
        rows = self.training.evidence
        return rows if self.latest is None else rows.take(self.latest.rows)

    def fold_probabilities(self, index: int) -> Floats:
        """What one inner fold's scorer gives its held-out rows."""
        scorer = self.inner[index]
        return scorer.probabilities(scorer.scores(self.training.inner[index].held_out))

    def deciding_held_out(self) -> Flags:
        """For the inner folds' held-out rows, pooled: whether each is among the deciding rows."""
        rows = np.concatenate([fold.held_out_rows for fold in self.training.inner])
        if self.latest is None:
            return np.ones(len(rows), np.bool_)
        return np.isin(rows, self.latest.rows)

    def steady_folds(self) -> list[int]:
        """The inner folds that end before any change, so that they show optimism and not fading."""
        folds = self.training.inner
        times = self.training.splitter.times
        if self.latest is None or times is None:
            return list(range(len(folds)))
        return [
            index
            for index, fold in enumerate(folds)
            if times[fold.held_out_rows].max() < self.latest.changed_at
        ]
