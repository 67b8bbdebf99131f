"""What each column adds to a quick scorecard's AUC on held-out rows. It feeds no model."""

from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from disjunct._arrays import Floats
from disjunct._text import percent
from disjunct.additive.full_model import fit_full_model
from disjunct.additive.sample import Sample
from disjunct.additive.sizes import FOR_ALERTS
from disjunct.errors import Note
from disjunct.metrics.ranking import auc
from disjunct.models.scorecard.search import search_factors
from disjunct.models.spec import CARD_RULES
from disjunct.models.training import Weighing, as_sample
from disjunct.rules.conditions import columns_of
from disjunct.rules.factors import Factor, activations_of
from disjunct.table.problem import Problem
from disjunct.table.table import Table, sampled

ROWS_PER_CLASS = 4_000  # measures an AUC to within a point, and keeps this a small part of a fit
LEAST_RARE_ROWS = 30  # with fewer, every loss is noise
ENOUGH_FOR_ONE_FOLD = 900  # rare rows; with fewer, all three folds are used
QUICK_CONDITIONS = 1  # in a rule of the quick scorecard
LEAST_LISTED_LOSS = 0.0005  # of AUC; less would print as 0.0 points
# A result is too good to be true if it ranks as well as models of real outcomes seldom do, and one
# column takes away most of the errors that the others would leave.
SUSPECT_AUC = 0.9
LEAST_SHARE_OF_ERRORS = 0.5
LEAST_LOSS = 0.05  # of AUC without that column; near 100, half of the errors is next to nothing


class _Fold(NamedTuple):
    train: Table
    test: Table


def column_contributions(problem: Problem) -> tuple[dict[str, float], list[Note]]:
    """The AUC that is lost by shuffling each column, largest first, and any question about one."""
    schema = problem.table.schema
    random = np.random.default_rng(0)
    folds = _folds(problem, random)
    if not folds:
        return {}, []
    with threadpool_limits(1, "blas"):
        cards = [_quick_card(fold.train) for fold in folds]
        losses = np.zeros(len(schema))
        for card, fold in zip(cards, folds, strict=True):
            losses += _shuffling_losses(card, fold.test, random) / len(folds)
        order = np.argsort(-losses, kind="stable")
        contributions = {
            schema[column].name: float(losses[column])
            for column in order
            if losses[column] > LEAST_LISTED_LOSS
        }
        # Of one or two columns, one is bound to carry the result.
        if losses.max() < LEAST_LOSS or len(schema) < 3:
            return contributions, []
        return contributions, _question_about(int(order[0]), cards, folds)


def _folds(problem: Problem, random: np.random.Generator) -> list[_Fold]:
    labels = problem.table.labels
    by_class = [np.flatnonzero(labels == label) for label in (0, 1)]
    n_rare = min(len(rows) for rows in by_class)
    if n_rare < LEAST_RARE_ROWS:
        return []
    rows = np.sort(np.concatenate([each[sampled(len(each), ROWS_PER_CLASS)] for each in by_class]))
    evidence = Weighing.of(problem.table, problem.splitter).by_case
    table = as_sample(problem.table, evidence).take(rows)
    splits = problem.splitter.take(rows).repeated(3, 1, random)
    if n_rare >= ENOUGH_FOR_ONE_FOLD:
        splits = splits[-1:]
    folds = [_Fold(table.take(train), table.take(test)) for train, test in splits]
    return [fold for fold in folds if fold.test.class_counts().min() > 0]


def _shuffling_losses(card: list[Factor], test: Table, random: np.random.Generator) -> Floats:
    """[column]: the AUC that the card loses on the test rows when that column is shuffled."""
    losses = np.zeros(len(test.schema))
    unshuffled = _auc(card, test)
    for column in sorted(columns_of(factor.rule for factor in card)):
        cells = test.values[column].copy()
        test.values[column] = random.permutation(cells)
        losses[column] = unshuffled - _auc(card, test)
        test.values[column] = cells
    return losses


def _question_about(column: int, cards: list[list[Factor]], folds: list[_Fold]) -> list[Note]:
    """Search again without the column, since others may be able to stand in for it."""
    full = float(np.mean([_auc(card, fold.test) for card, fold in zip(cards, folds, strict=True)]))
    if full < SUSPECT_AUC:
        return []
    aucs_without = []
    for fold in folds:
        fold.train.values[column] = np.nan
        aucs_without.append(_auc(_quick_card(fold.train), fold.test))
    without = float(np.mean(aucs_without))

    n_rare = sum(fold.test.class_counts().min() for fold in folds)
    standard_error = np.sqrt(without * (1 - without) / n_rare)
    least_gain = max(LEAST_LOSS, LEAST_SHARE_OF_ERRORS * (1 - without), 2 * standard_error)
    if full - without < least_gain:
        return []
    name = folds[0].train.schema[column].name
    text = (
        f"The result leans on {name!r}: without it, a quick "
        f"scorecard's AUC falls from {percent(full, 0)} to {percent(without, 0)}. Is it known in "
        "time, before the outcome?"
    )
    return [Note(text, "If not, {leave_out}.", "question", suspects=(name,))]


def _quick_card(table: Table) -> list[Factor]:
    sample = Sample(table, FOR_ALERTS)  # whose bins are coarse, and so quick
    full = fit_full_model(sample, QUICK_CONDITIONS)
    return [each.factor for each in search_factors(full, sample, CARD_RULES, has_tables=True)]


def _auc(card: list[Factor], test: Table) -> float:
    points = np.array([factor.points for factor in card])
    totals = np.einsum("k,kr->r", points, activations_of(card, test.values))
    return auc(test.labels == 1, totals, test.weights)
