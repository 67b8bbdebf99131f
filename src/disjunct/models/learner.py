"""What every learner offers: a search on one set of rows, and choices made on held-out ones."""

from abc import ABC, abstractmethod
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, NamedTuple

from disjunct._arrays import Flags, Floats
from disjunct._threads import map_on_threads
from disjunct.assess.scored import Scored
from disjunct.errors import Note
from disjunct.metrics.cuts import Cuts
from disjunct.models.all_rows import RealRows
from disjunct.models.decision import cuts_for_new_rows, with_folds
from disjunct.models.model import CommonFields, Model
from disjunct.models.scorer import Fitted, Scorer
from disjunct.models.spec import FitSpec
from disjunct.models.totals import Totals
from disjunct.models.training import Training
from disjunct.models.treatments import REBALANCERS
from disjunct.sampling.steps import Chain
from disjunct.search.found import AS_GIVEN, Found
from disjunct.table.problem import Problem
from disjunct.table.table import Table
from disjunct.tree.sorting import SortedTable, sort_table

Workers = Literal["threads", "processes"]


class LearnerError(Exception):
    """An outside estimator has failed. A study goes on without it."""


@dataclass(frozen=True)
class Learner(ABC):
    """Turns training rows into a scorer. Only `fit` searches, and it sees no held-out row."""

    spec: FitSpec
    amount: int | None = field(default=None, kw_only=True)  # the column that is at stake
    is_ours: ClassVar[bool] = True  # and not an outside estimator, which is only compared with

    @property
    @abstractmethod
    def kind(self) -> str:
        """What a study's results call its models."""

    @abstractmethod
    def fit(self, training: Training, chain: Chain) -> Scorer:
        """One scorer, fitted on the rows that the chain of resamplers gives."""

    def tuned(self, fitted: Fitted[Any]) -> Fitted[Any]:
        """With any settings that it chooses by how they rank the held-out rows."""
        return fitted

    @abstractmethod
    def decided(self, tuned: Fitted[Any]) -> Fitted[Any]:
        """With its calibration and its threshold, which are chosen on those rows too."""

    def train(self, training: Training, chain: Chain) -> Fitted[Scorer]:
        """All three, for a study's fold. Its treatments share the resampled rows, so those stay."""
        on_folds = [self.fit(fold.training, chain) for fold in training.inner]
        on_all_rows = self.fit(training, chain)
        return self.decided(self.tuned(with_folds(training, chain, on_all_rows, on_folds)))

    def cuts(self, fitted: Fitted[Scorer]) -> Cuts:
        """The share of new rows to expect above each probability."""
        return cuts_for_new_rows(fitted)

    def rule_flags(self, scorer: Scorer, values: Floats) -> Flags | None:
        """The rows that are flagged, if its rules say so without any threshold."""
        return None

    def at_work(self) -> AbstractContextManager[None]:
        """The context for fitting and scoring it in a study. It may raise `LearnerError`."""
        return nullcontext()

    def rebalancers(self) -> tuple[str, ...]:
        """The samplers that a study of this learner should try."""
        return REBALANCERS

    def search_passes(self) -> float:
        """Its own neighbour search over all rows, as a rough share of one SMOTE + ENN."""
        return 0.0

    def workers(self, n_rows: int, n_folds: int) -> Workers:
        """Where its folds run fastest. Threads are enough while its kernels release the GIL."""
        return "threads"


class Finished(NamedTuple):
    model: Model
    fitted: Fitted[Scorer]
    notes: list[Note]  # what the user should know of the model
    totals: Totals | None = None  # of a long table


@dataclass(frozen=True)
class ModelLearner(Learner):
    """A learner whose models can be audited, saved and exported."""

    # Whether its folds are judged at the share of rows that it flags, and not at its threshold.
    cuts_folds_by_share: ClassVar[bool] = True

    def prepared(self, problem: Problem) -> Problem:
        """The problem to train on, if that is not the user's rows as they stand."""
        return problem

    def useful_jobs(self, n_rows: int, jobs: int) -> int:
        """As many of these threads as make one fit quicker."""
        return jobs

    def sorted(self, table: Table, jobs: int) -> SortedTable:
        """The table, with the order of its columns if it needs that."""
        return sort_table(table, jobs)

    def found_in(self, training: Training) -> Found:
        """The columns that it derives from these rows."""
        return AS_GIVEN

    def fit_with_folds(self, training: Training, chain: Chain, jobs: int) -> Fitted[Scorer]:
        """Fit all rows and each fold's. None needs another, so they run side by side."""

        def fit(rows: Training) -> Scorer:
            scorer = self.fit(rows, chain)
            if rows.is_inner:
                rows.keep_only([])
            return scorer

        folds = [fold.training for fold in training.inner]
        on_all_rows, *on_folds = map_on_threads(fit, [training, *folds], jobs)
        return with_folds(training, chain, on_all_rows, on_folds)

    def decided_folds(self, tuned: Fitted[Any]) -> Fitted[Any]:
        """As `decided`, where only the folds' scorers are wanted."""
        return self.decided(tuned)

    def held_out_notes(self, fitted: Fitted[Any], held_out: Scored, model: Model) -> list[Note]:
        """What else its folds tell the user, on the rows that it was judged by."""
        return []

    @abstractmethod
    def finish(
        self, tuned: Fitted[Any], real: RealRows, fields: CommonFields, jobs: int
    ) -> Finished:
        """Decide, and audit the rules."""
