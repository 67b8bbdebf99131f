"""What every learner offers, and the treatment that pairs one with resamplers."""

from abc import ABC, abstractmethod
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from disjunct._arrays import Flags, Floats
from disjunct._threads import map_on_threads
from disjunct.errors import Note
from disjunct.metrics.gains import Cuts
from disjunct.models.all_rows import RealRows
from disjunct.models.decision import cuts_for_new_rows
from disjunct.models.model import CommonFields, Model
from disjunct.models.rule_list.totals import Totals
from disjunct.models.scorer import Fitted, Scorer
from disjunct.models.spec import FitSpec
from disjunct.models.training import Training
from disjunct.models.treatments import REBALANCERS, SAMPLERS, for_treatment, recipe_of
from disjunct.policy.binding import with_own_names
from disjunct.sampling.resamplers import RESAMPLERS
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
    """Turns training rows into a scorer. Learners are values, so equal ones share their work."""

    spec: FitSpec
    amount: int | None = field(default=None, kw_only=True)  # the column that is at stake

    @property
    @abstractmethod
    def kind(self) -> str:
        """What a study's results call its models."""

    @abstractmethod
    def fit(self, training: Training, chain: Chain) -> Scorer:
        """One scorer, fitted on the rows that the chain of resamplers gives."""

    @abstractmethod
    def train(self, training: Training, chain: Chain) -> Fitted[Scorer]:
        """Fit, with every choice made on the inner folds: settings, calibration and threshold."""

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
    # What each inner fold gives its held-out rows, where that is not its scorer's own figure.
    fold_probabilities: list[Floats] | None = None
    totals: Totals | None = None  # of a long table


@dataclass(frozen=True)
class ModelLearner(Learner):
    """A learner whose models can be audited, saved and exported."""

    def prepared(self, problem: Problem) -> Problem:
        """The problem to train on, if that is not the user's rows as they stand."""
        return problem

    def sorted(self, table: Table, jobs: int) -> SortedTable:
        """The table, with the order of its columns if it needs that."""
        return sort_table(table, jobs)

    def found_in(self, training: Training) -> Found:
        """The columns that it derives from these rows."""
        return AS_GIVEN

    def fit_side_by_side(self, training: Training, chain: Chain, jobs: int) -> None:
        """Fit all rows and every fold on threads. Each `Training` keeps the result for `train`."""

        def fit(rows: Training) -> None:
            self.fit(rows, chain)
            if rows.is_inner:
                rows.keep_only([])

        map_on_threads(fit, [training, *(fold.training for fold in training.inner)], jobs)

    def held_out_flags(self, fitted: Fitted[Scorer], folds: list[int]) -> dict[int, Flags]:
        """The held-out rows that each of these inner folds flags, if it speaks for the model."""
        return {index: fitted.fold_probabilities(index) > fitted.threshold for index in folds}

    @abstractmethod
    def finish(
        self, training: Training, chain: Chain, real: RealRows, fields: CommonFields, jobs: int
    ) -> Finished:
        """Train, and audit the result."""


@dataclass(frozen=True)
class Treatment:
    name: str
    summary: str
    chain: Chain
    learner: Learner
    family: str  # the learner's name in a verdict

    @property
    def search_passes(self) -> float:
        return sum(step.search for step in self.chain) + self.learner.search_passes()

    def after(self, sampler: str) -> "Treatment":
        """The same learner, on the rows that this sampler gives."""
        name = f"{self.name}+{sampler}"
        return replace(
            self,
            name=name,
            summary=f"{SAMPLERS[sampler]}; {self.summary}",
            chain=RESAMPLERS[sampler],
            learner=replace(self.learner, spec=replace(self.learner.spec, treatment=name)),
        )


def make_treatment(name: str, spec: FitSpec, problem: Problem) -> Treatment:
    """The treatment of this name, with whichever of the spec's settings it takes."""
    recipe = recipe_of(name)
    if spec.policy is not None:
        policy = with_own_names(spec.policy, problem.table.schema, problem.not_features)
        spec = replace(spec, policy=policy)
    make_learner = recipe.kind.load_learner()
    learner = make_learner(recipe.learner, for_treatment(spec, name), problem)
    learner = replace(learner, amount=problem.amount)
    chain = RESAMPLERS[recipe.sampler] if recipe.sampler else ()
    return Treatment(name, recipe.summary, chain, learner, recipe.kind.family or recipe.learner)


def with_learners(chosen: list[Treatment], learners: list[Treatment]) -> list[Treatment]:
    """Add each learner, alone and after each way of rebalancing that it can take."""
    by_name = {treatment.name: treatment for treatment in chosen}
    for alone in learners:
        rebalanced = [alone.after(sampler) for sampler in alone.learner.rebalancers()]
        by_name |= {treatment.name: treatment for treatment in (alone, *rebalanced)}
    return list(by_name.values())
