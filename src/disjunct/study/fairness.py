"""A study's results by protected group, for one treatment."""

import numpy as np

from disjunct.models.model import Model
from disjunct.models.review.fairness import group_results, widest_gap
from disjunct.models.review.on_folds import protected_groups
from disjunct.models.review.records import Gap, GroupResult
from disjunct.models.review.results import Source, fairness_of
from disjunct.models.review.scored import Scored
from disjunct.study.outcome import FoldResult
from disjunct.study.plan import Plan
from disjunct.table.problem import Problem


def study_fairness(
    name: str, model: Model | None, problem: Problem, plan: Plan, folds: list[FoldResult]
) -> tuple[list[GroupResult], list[Gap]]:
    """Only a `model` of ours, fitted on all rows, can say which columns make a gap."""
    protected = protected_groups(problem)
    scored = _held_out(name, problem, plan, folds)
    if model is not None:
        table = problem.table
        source = Source(table.values, table.row_weights(), protected, is_training=True)
        return fairness_of(model, scored, source)
    by_column = [group_results(scored, groups) for groups in protected]
    results = [each for own in by_column for each in own]
    return results, list(filter(None, map(widest_gap, by_column)))


def _held_out(name: str, problem: Problem, plan: Plan, folds: list[FoldResult]) -> Scored:
    rows = np.concatenate([fold.test for fold in plan.folds])
    outcomes = [fold.outcomes[name] for fold in folds]
    flagged = [each.flagged for each in outcomes]
    splitter = problem.splitter
    clusters = splitter.copies if splitter.groups is None else splitter.groups
    return Scored(
        rows=rows,
        labels=1.0 * problem.table.labels[rows],
        scores=np.concatenate([each.scores for each in outcomes]),
        probabilities=np.concatenate([each.probabilities for each in outcomes]),
        flagged=np.concatenate(flagged, dtype=np.float64),
        weights=problem.table.row_weights()[rows],
        clusters=rows if clusters is None else clusters[rows],
    )
