"""What each column adds to a quick scorecard's AUC on held-out rows. It feeds no model."""

import numpy as np
from threadpoolctl import threadpool_limits

from disjunct._text import percent
from disjunct.errors import Note
from disjunct.metrics.ranking import auc
from disjunct.models.scorecard_learner import ScorecardLearner
from disjunct.rules.conditions import Rule, levels_of, simple_conditions
from disjunct.search.sample import Sample
from disjunct.table.problem import Problem
from disjunct.table.table import Table, sampled

SAMPLE_ROWS = 4_000  # of each class
LEAST_OF_A_CLASS, ENOUGH_FOR_ONE_FOLD = 30, 900
# A result leans on a column if, without it, it loses this much AUC and this share of its lead.
LEAST_LOSS, LEAST_SHARE = 0.05, 0.2


def column_contributions(problem: Problem) -> tuple[dict[str, float], list[Note]]:
    """The AUC that is lost by shuffling each column, largest first, and any question about one."""
    whole, random = problem.table, np.random.default_rng(0)
    members = [np.flatnonzero(whole.labels == label) for label in (0, 1)]
    rows = np.sort(np.concatenate([each[sampled(len(each), SAMPLE_ROWS)] for each in members]))
    table, n_rare = whole.take(rows), min(map(len, members))
    splits = problem.splitter.take(rows).repeated(3, 1, random)
    folds = [
        (table.take(train), table.take(test))
        for train, test in splits[-1 if n_rare >= ENOUGH_FOR_ONE_FOLD else 0 :]
        if np.ptp(table.labels[test]) and n_rare >= LEAST_OF_A_CLASS
    ]
    losses, scores = np.zeros(len(table.schema)), []
    with threadpool_limits(1, "blas"):
        for train, test in folds:
            terms = _quick_card(train)
            scores.append(_auc(terms, test))
            for column in sorted(
                {each.column for each in simple_conditions(rule for rule, _ in terms)}
            ):
                kept = test.values[column].copy()
                test.values[column] = random.permutation(kept)
                losses[column] += (scores[-1] - _auc(terms, test)) / len(folds)
                test.values[column] = kept
        order = np.argsort(-losses, kind="stable")
        found = {
            table.schema[column].name: float(losses[column])
            for column in order
            if losses[column] > 5e-4
        }
        if losses.max() < LEAST_LOSS or len(table.schema) < 3:
            return found, []
        for train, _ in folds:
            train.values[order[0]] = np.nan
        full = float(np.mean(scores))
        without = float(np.mean([_auc(_quick_card(train), test) for train, test in folds]))
    error = np.sqrt(without * (1 - without) / sum(test.class_counts().min() for _, test in folds))
    if full - without < max(LEAST_LOSS, LEAST_SHARE * (full - 0.5), 2 * error):
        return found, []
    text = (
        f"The result leans on {table.schema[order[0]].name!r}: without it, a quick scorecard's AUC "
        f"falls from {percent(full, 0)} to {percent(without, 0)}. Is it known in time, before the "
        "outcome?"
    )
    return found, [Note(text, "If not, {leave_out}.", "question")]


def _quick_card(table: Table) -> list[tuple[Rule, float]]:
    return ScorecardLearner(max_conditions=2).search(Sample(table), table, [], revises=False)


def _auc(terms: list[tuple[Rule, float]], test: Table) -> float:
    levels = levels_of([rule for rule, _ in terms], test.values)
    return auc(
        test.labels == 1, np.einsum("k,kr->r", np.array([weight for _, weight in terms]), levels)
    )
