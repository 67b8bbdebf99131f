"""What a learner makes of one set of rows, before it is audited and becomes a `Model`."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Generic, NamedTuple, Protocol, Self, TypeVar

import numpy as np

from disjunct._arrays import Flags, Floats, Ints
from disjunct.metrics.calibration import Platt
from disjunct.metrics.evidence import Segments, WeightedRows
from disjunct.table.table import Unlabelled

if TYPE_CHECKING:  # slow to import, and not needed to score rows
    from disjunct.models.recency import Latest
    from disjunct.models.training import InnerFold, Training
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
    """The deciding rows of the inner folds, each scored by a fold that did not train on it.

    The weights are the population's, scaled to the evidence that they hold.
    """

    positive: Flags
    scores: Floats
    weights: Floats


OwnScorer = TypeVar("OwnScorer", bound=Scorer, covariant=True)


@dataclass(frozen=True, eq=False)
class Fitted(Generic[OwnScorer]):
    """A scorer with its training rows, its threshold, and its counterparts on the inner folds."""

    training: "Training"
    chain: "Chain"
    scorer: OwnScorer
    inner: tuple[OwnScorer, ...] = ()
    folds: "tuple[InnerFold, ...]" = ()  # one for each of those
    threshold: float = 0.5
    latest: "Latest | None" = None  # the rows that decide its figures, if rates changed over time
    hidden: Flags | None = None  # [row]: whether no choice may look at its label

    def without(self, part: Flags) -> "Fitted[OwnScorer]":
        """The same, with these rows hidden from every choice that is still to be made."""
        return replace(self, folds=tuple(fold.among(~part) for fold in self.folds), hidden=part)

    def scorers_with_folds(self) -> "list[tuple[OwnScorer, InnerFold]]":
        """Those that have held-out rows."""
        pairs = zip(self.inner, self.folds, strict=True)
        return [(scorer, fold) for scorer, fold in pairs if len(fold.held_out_rows)]

    @cached_property
    def is_deciding(self) -> Flags:
        """[row]"""
        is_deciding = np.full(self.training.table.n_rows, self.latest is None)
        if self.latest is not None:
            is_deciding[self.latest.rows] = True
        return is_deciding if self.hidden is None else is_deciding & ~self.hidden

    @property
    def deciding_rows(self) -> WeightedRows:
        rows = self.training.evidence
        return rows if self.is_deciding.all() else rows.take(np.flatnonzero(self.is_deciding))

    def held_out(self) -> HeldOut:
        scores: list[Floats] = [np.empty(0)]
        rows = [np.empty(0, np.int64)]
        for scorer, fold in self.scorers_with_folds():
            deciding = fold.among(self.is_deciding)
            if len(deciding.held_out_rows):
                scores.append(scorer.scores(deciding.held_out))
                rows.append(deciding.held_out_rows)
        evidence = self.training.evidence
        pooled = np.concatenate(rows)
        weights = evidence.effective_weights[pooled]
        return HeldOut(evidence.labels[pooled] == 1, np.concatenate(scores), weights)

    def steady_folds(self) -> list[int]:
        """Those that end before any change, so that they show optimism and not fading."""
        filled = [index for index, fold in enumerate(self.folds) if len(fold.held_out_rows)]
        times = self.training.splitter.times
        if self.latest is None or times is None:
            return filled
        return [
            index
            for index in filled
            if times[self.folds[index].held_out_rows].max() < self.latest.changed_at
        ]
