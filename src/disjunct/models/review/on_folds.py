"""The review that a model is saved with, and its promise: the results of its folds."""

from datetime import UTC, datetime

import numpy as np

from disjunct._version import __version__
from disjunct.assess.fairness import divided
from disjunct.assess.ranking import auc_of
from disjunct.assess.records import Results, value_of
from disjunct.assess.segments import by_period
from disjunct.models.baseline import Promise
from disjunct.models.model import Model
from disjunct.models.review.held_out import HeldOutRows
from disjunct.models.review.results import explained_fairness, results_of
from disjunct.models.saved_review import Review
from disjunct.table.groups import Groups, groups_of
from disjunct.table.problem import ColumnCells, Problem


def review_of(
    model: Model, held_out: HeldOutRows | None, problem: Problem, ends: tuple[float, float] | None
) -> Review:
    """`problem` has the rows in the order in which they were trained on.

    If they are a sample, `ends` are the first and the last time of the whole table.
    """
    splitter = problem.splitter
    time = None
    period = None
    if splitter.times is not None and splitter.time_column is not None:
        time = ColumnCells(splitter.time_column, splitter.times)
        first, last = ends or (time.cells.min(), time.cells.max())
        period = time.column.show(first), time.column.show(last)
    review = Review(
        data=problem.name,
        fitted_on=datetime.now(UTC).date().isoformat(),
        version=__version__,
        period=period,
        folds=None,
        fold_aucs=[],
        sample_rows=problem.table.n_rows if problem.sampling else None,
    )
    if held_out is None:
        return review

    every, speaking = held_out
    results = results_of(model, speaking)
    results.periods = by_period(every, time)
    by_column = divided(speaking, protected_groups(problem))
    results.fairness, results.gaps = explained_fairness(
        model, by_column, problem.table.values, model.flag_means
    )
    review.folds = results
    aucs = [auc_of(every.take(every.folds == fold)) for fold in np.unique(every.folds)]
    review.fold_aucs = [each for each in aucs if each is not None]
    return review


def promise_of(folds: Results | None) -> Promise | None:
    """It needs both classes. Rows that shaped the rules can show only the share flagged."""
    if folds is None or folds.ranking is None or folds.flagged is None:
        return None
    if folds.source.seen:
        return Promise(None, None, None, None, folds.flagged.value)
    return Promise(
        auc=folds.ranking.auc.value,
        average_precision=folds.ranking.average_precision.value,
        precision=value_of(folds.precision),
        recall=value_of(folds.recall),
        flagged=folds.flagged.value,
    )


def protected_groups(problem: Problem) -> list[Groups]:
    return [groups_of(column, cells) for column, cells in problem.protected]
