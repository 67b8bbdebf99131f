"""A cross-validation laid out in advance, and the evaluation of one of its folds."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from disjunct._arrays import Ints
from disjunct.data.folds import Splitter
from disjunct.data.problem import Problem
from disjunct.data.target import require_two_of_each
from disjunct.errors import DisjunctError
from disjunct.model.training import Training, TrainingOptions
from disjunct.results.folds import FoldResult, measure
from disjunct.study.learners import Learner, Unlabelled
from disjunct.tree.sorting import SortedTable, sort_table

# Small tables give noisy folds and cost little, so their cross-validation is repeated.
SMALL_TABLE_ROWS, SMALL_TABLE_REPEATS = 5_000, 5


@dataclass(frozen=True)
class Design:
    folds: int = 10
    repeats: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        for name, least in (("folds", 2), ("repeats", 1), ("seed", 0)):
            value = getattr(self, name)
            if value is not None and (not isinstance(value, int | np.integer) or value < least):
                raise DisjunctError(
                    f"{name} must be a whole number of {least} or more, not {value!r}."
                )


class Fold(NamedTuple):
    repeat: int
    number: int
    training: Ints
    test: Ints


@dataclass(frozen=True, eq=False)
class Plan:
    data: SortedTable
    splitter: Splitter
    learners: list[Learner]
    folds: list[Fold]
    design: Design  # as it will really be run
    options: TrainingOptions
    notes: list[str]

    @property
    def has_outside_learners(self) -> bool:
        return any(learner.kind in ("yardstick", "custom") for learner in self.learners)


def make_plan(
    problem: Problem,
    learners: list[Learner],
    asked: Design,
    options: TrainingOptions,
    jobs: int = 1,
) -> Plan:
    require_two_of_each(problem.target, problem.table.labels)
    n_folds, notes = _fold_count(problem, asked.folds)
    repeats, reason = _repeat_count(problem, asked.repeats)
    folds = [
        Fold(repeat, number, *split)
        for repeat in range(repeats)
        for number, split in enumerate(
            problem.splitter.split(n_folds, np.random.default_rng([asked.seed, repeat]))
        )
    ]
    labels = problem.table.labels
    if not any(0 < labels[fold.test].sum() < len(fold.test) for fold in folds):
        raise DisjunctError(
            f"No fold has both {problem.target.positive!r} and other rows to train on and to test. "
            "The classes follow the groups or the time too closely: use fewer --folds, or "
            "another column."
        )
    if len(folds) < n_folds * repeats:
        notes.append(
            f"Only {len(folds)} of {n_folds * repeats} folds can be used: the others have no test "
            "rows, or one class to train on."
        )
    design = Design(n_folds, repeats, asked.seed)
    data = sort_table(problem.table, jobs)
    return Plan(data, problem.splitter, learners, folds, design, options, [*notes, *reason])


def run_fold(plan: Plan, index: int) -> FoldResult:
    """A pure function of the plan, so it gives the same result on any thread or machine."""
    fold, table = plan.folds[index], plan.data.table
    whole = Training(plan.data, plan.splitter, (plan.design.seed, fold.repeat), plan.options)
    training = whole.part(fold.training, fold.number)
    test = Unlabelled(table.values.take(fold.test, axis=1), fold.test)
    outcomes = {learner.name: learner.evaluate(training, test) for learner in plan.learners}
    positive = table.labels[fold.test] == 1
    measures = {name: measure(outcome, positive) for name, outcome in outcomes.items()}
    return FoldResult(
        fold.repeat, fold.number, len(fold.training), positive, outcomes, measures, training.notes
    )


def _fold_count(problem: Problem, asked: int) -> tuple[int, list[str]]:
    splitter, counts = problem.splitter, problem.table.class_counts()
    rarer = (problem.target.negative, problem.target.positive)[int(counts[1] <= counts[0])]
    most = splitter.most_folds()
    limit = f"class {rarer!r} has only {counts.min()} rows"
    if most < counts.min():
        few_groups = f"class {rarer!r} or the other is found in only {most} group(s)"
        limit = (
            few_groups if splitter.times is None else f"there are only {most + 1} distinct times"
        )
    if most < 2:
        raise DisjunctError(f"Cannot make folds: {limit}. Add rows, or split by another column.")
    return min(most, asked), [f"Using {most} folds, not {asked}, because {limit}."] * (most < asked)


def _repeat_count(problem: Problem, asked: int | None) -> tuple[int, list[str]]:
    if problem.splitter.times is not None:
        return 1, ["Folds run forward in time, so they are not repeated."]
    if asked is not None:
        return asked, []
    if problem.table.n_rows <= SMALL_TABLE_ROWS:
        return SMALL_TABLE_REPEATS, [
            f"Repeating the folds {SMALL_TABLE_REPEATS} times: the table is small."
        ]
    return 1, [f"Running the folds once: the table has over {SMALL_TABLE_ROWS:,} rows."]
