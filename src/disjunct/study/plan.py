"""A cross-validation laid out in advance, and the evaluation of one of its folds."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from disjunct._arrays import Ints
from disjunct.assess.records import Source
from disjunct.assess.scored import Answers, Scored
from disjunct.errors import DisjunctError, Note, require_whole
from disjunct.metrics.cuts import DEFAULT_BUDGET
from disjunct.models.answers import amount_cut, answers_of
from disjunct.models.known_tables import how_seen
from disjunct.models.learner import LearnerError
from disjunct.models.registry import Treatment, make_treatment
from disjunct.models.scorer import Fitted
from disjunct.models.spec import FitSpec
from disjunct.models.training import Training
from disjunct.models.treatments import require_rule_settings_used
from disjunct.policy.records import NO_POLICY
from disjunct.study.outcome import FoldResult, Outcome, measure
from disjunct.table.problem import Problem
from disjunct.table.splits import Splitter
from disjunct.table.table import Unlabelled
from disjunct.table.target import require_two_of_each
from disjunct.tree.sorting import SortedTable, sort_table

# Small tables give noisy folds and cost little, so their cross-validation is repeated.
SMALL_TABLE_ROWS = 5_000
SMALL_TABLE_REPEATS = 5
OTHER_SIZES = (3, 6, 25)  # of the scorecard: halvings and a doubling of its usual twelve rules
FOLDS = Source("folds")


@dataclass(frozen=True)
class Design:
    folds: int = 10
    repeats: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        require_whole("folds", self.folds, 2)
        require_whole("repeats", 1 if self.repeats is None else self.repeats, 1)
        require_whole("seed", self.seed, 0)


class Fold(NamedTuple):
    repeat: int
    number: int
    training: Ints
    test: Ints


@dataclass(frozen=True, eq=False)
class Plan:
    data: SortedTable
    splitter: Splitter
    treatments: list[Treatment]
    folds: list[Fold]
    design: Design  # as it will really be run
    spec: FitSpec  # the settings that its treatments share
    notes: list[Note]
    decides: bool = True  # whether to calibrate and choose thresholds, or to cut at a half

    sizes: tuple[Treatment, ...] = ()  # scorecards of other sizes, only ranked, on the first repeat
    amount: int | None = None  # the column that is at stake

    def wanted(self, index: int) -> list[Treatment]:
        if self.folds[index].repeat > 0:
            return self.treatments
        return [*self.treatments, *self.sizes]

    def decides_in(self, index: int, treatment: Treatment) -> bool:
        """Whether this fold gives it a calibration and a threshold, and does not only rank by it.

        Those take three more fits. For an outside estimator, whose fits are slow, the first repeat
        is enough: it holds out every row. But a queue by amount needs probabilities even to rank.
        """
        if not self.decides or treatment.name in (each.name for each in self.sizes):
            return False
        if treatment.learner.is_ours or self.amount is not None:
            return True
        return self.folds[index].repeat == 0

    def scored(self, index: int, answers: Answers) -> Scored:
        """A fold's test rows, with one treatment's answers."""
        table = self.data.table
        rows = self.folds[index].test
        clusters = self.splitter.clusters
        return Scored.of(answers, FOLDS, rows, table.labels, table.row_weights(), clusters, index)

    @property
    def needs_processes(self) -> bool:
        n_rows = self.data.table.n_rows
        workers = {each.learner.workers(n_rows, len(self.folds)) for each in self.treatments}
        return "processes" in workers


def make_plan(
    problem: Problem,
    treatments: list[Treatment],
    asked: Design,
    spec: FitSpec,
    jobs: int = 1,
) -> Plan:
    require_rule_settings_used(spec, [treatment.learner.spec for treatment in treatments])
    require_two_of_each(problem.target, problem.table)
    if how_seen((spec.policy or NO_POLICY).learned_from, problem.table):
        raise DisjunctError(
            "The policy is a card that learned from many of these rows, so no fold can judge it.",
            "Study other rows, or the {policy} that the card was first fitted with.",
        )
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
            f"No fold has both {problem.target.positive!r} and other rows to train on and to test.",
            "The classes follow the groups or the time too closely: use fewer {folds}, or "
            "another column.",
        )
    if len(folds) < n_folds * repeats:
        notes.append(
            f"Only {len(folds)} of {n_folds * repeats} folds can be used: the others have no test "
            "rows, or one class to train on."
        )
    design = Design(n_folds, repeats, asked.seed)
    data = sort_table(problem.table, jobs)
    told = [Note(text) for text in (*notes, *reason)]
    sizes = _other_sizes(problem, treatments)
    return Plan(
        data,
        problem.splitter,
        treatments,
        folds,
        design,
        spec,
        told,
        sizes=sizes,
        amount=problem.amount,
    )


def _other_sizes(problem: Problem, treatments: list[Treatment]) -> tuple[Treatment, ...]:
    """Smaller and larger scorecards, if the study has one."""
    specs = [each.learner.spec for each in treatments if each.learner.spec.treatment == "scorecard"]
    cards = []
    for spec in specs:
        for size in [each for each in OTHER_SIZES if each != spec.max_rules]:
            card = make_treatment(spec.treatment, replace(spec, max_rules=size), problem)
            cards.append(replace(card, name=f"scorecard of {size}"))
    return tuple(cards)


def run_fold(plan: Plan, index: int, done: Collection[str] = ()) -> FoldResult:
    """A pure function of the plan, so it gives the same result on any thread or machine."""
    fold, table = plan.folds[index], plan.data.table
    whole = Training(plan.data, plan.splitter, (plan.design.seed, fold.repeat))
    training = whole.part(fold.training, fold.number)
    test = Unlabelled(table.values.take(fold.test, axis=1), fold.test)
    # Those that share a resampler run together, so that its rows can be freed after them.
    left = [each for each in plan.wanted(index) if each.name not in done]
    order = list(dict.fromkeys(each.chain[:1] for each in left))
    left.sort(key=lambda each: order.index(each.chain[:1]))
    outcomes, notes = {}, {}
    while left:
        treatment = left.pop(0)
        decides = plan.decides_in(index, treatment)
        try:
            with treatment.learner.at_work():
                outcome = _outcome(treatment, training, test, decides)
            if plan.decides and not decides:
                # This fold only ranks by it. NaN keeps it out of precision, recall and the like.
                outcome = outcome._replace(threshold=np.nan)
            outcomes[treatment.name] = outcome
            notes[treatment.name] = list(training.resampling.rows(treatment.chain).notes)
        except LearnerError as error:
            text = f"{treatment.name!r} failed, and is left out. {error}"
            notes[treatment.name] = [Note(text, kind="warning")]
        training.keep_only([later.chain for later in left])
    positive = table.labels[fold.test] == 1
    budget = plan.spec.budget or DEFAULT_BUDGET
    weights = None if table.weights is None else table.weights[fold.test]
    measures = {
        name: measure(outcome, plan.scored(index, outcome.answers), budget)
        for name, outcome in outcomes.items()
    }
    return FoldResult(
        fold.repeat, fold.number, len(fold.training), positive, outcomes, measures, notes, weights
    )


def _outcome(treatment: Treatment, training: Training, test: Unlabelled, decides: bool) -> Outcome:
    learner, chain = treatment.learner, treatment.chain
    if decides:
        fitted = learner.train(training, chain)
    else:
        fitted = learner.tuned(Fitted(training, chain, learner.fit(training, chain)))
    cut = amount_cut(learner, fitted)
    answers = answers_of(learner, fitted.scorer, test, fitted.threshold, cut)
    return Outcome(answers, fitted.threshold, fitted.scorer.disjuncts(fitted, test))


def _fold_count(problem: Problem, asked: int) -> tuple[int, list[str]]:
    splitter, counts = problem.splitter, problem.table.class_counts()
    rarer = (problem.target.negative, problem.target.positive)[int(counts[1] <= counts[0])]
    most = splitter.most_folds()
    limit = f"class {rarer!r} has only {counts.min()} rows"
    if most < counts.min():
        few_groups = f"class {rarer!r} or the other is found in only {most} group(s) or case(s)"
        limit = (
            few_groups if splitter.times is None else f"there are only {most + 1} distinct times"
        )
    if most < 2:
        raise DisjunctError(f"Cannot make folds: {limit}. Add rows, or split by another column.")
    if most < asked:
        return most, [f"Using {most} folds, not {asked}, because {limit}."]
    return asked, []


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
