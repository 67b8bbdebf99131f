"""The review that a model is saved with: its results on the held-out rows of its folds."""

from dataclasses import replace
from datetime import UTC, datetime

import numpy as np

from disjunct._arrays import Floats
from disjunct._version import __version__
from disjunct.metrics.ranking import auc
from disjunct.models.learner import ModelLearner
from disjunct.models.model import Model
from disjunct.models.review.records import Review
from disjunct.models.review.results import Source, periods_of, results_of
from disjunct.models.review.scored import Scored
from disjunct.models.scorer import Fitted, Scorer
from disjunct.models.stakes import amount_cut, stakes_of
from disjunct.table.groups import Groups, groups_of
from disjunct.table.problem import ColumnCells, Problem

# Forward in time, the first folds train on few rows and would understate the final model.
LEAST_TRAINED_SHARE = 0.45


def held_out_answers(
    fitted: Fitted[Scorer], learner: ModelLearner, probabilities: list[Floats] | None = None
) -> Scored:
    """Of every fold. `probabilities` are by fold, if they are not its scorer's own."""
    folds = fitted.training.inner
    pairs = list(zip(fitted.inner, folds, strict=True))
    scores = [scorer.scores(fold.held_out) for scorer, fold in pairs]
    if probabilities is None:
        probabilities = [fitted.inner[index].probabilities(own) for index, own in enumerate(scores)]
    speaking = _speaking_folds(fitted)
    flags = learner.held_out_flags(fitted, speaking)
    flagged = [flags.get(index, np.full(len(own), np.nan)) for index, own in enumerate(scores)]

    rows = np.concatenate([fold.held_out_rows for fold in folds])
    evidence = fitted.training.evidence
    scored = Scored(
        rows=rows,
        labels=1.0 * evidence.labels[rows],
        scores=np.concatenate(scores),
        probabilities=np.concatenate(probabilities),
        flagged=np.concatenate(flagged, dtype=np.float64),
        weights=evidence.weights[rows],
        clusters=rows if evidence.clusters is None else evidence.clusters[rows],
    )
    cut = amount_cut(learner, fitted, learner.amount)
    if cut is None:
        return scored
    stakes = []
    by_amount = []
    for index, (scorer, fold) in enumerate(pairs):
        own = stakes_of(learner, scorer, fold.held_out.values, probabilities[index], cut)
        stakes.append(own)
        by_amount.append(own.flagged if index in speaking else np.full(len(own.flagged), np.nan))
    return replace(
        scored,
        flagged=np.concatenate(by_amount, dtype=np.float64),
        amounts=np.concatenate([each.amounts for each in stakes]),
        queue=np.concatenate([each.queue for each in stakes]),
    )


def review_of(
    model: Model,
    fitted: Fitted[Scorer],
    held_out: Scored | None,
    problem: Problem,
    ends: tuple[float, float] | None,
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

    table = problem.table
    source = Source(table.values, table.row_weights(), protected_groups(problem), is_training=True)
    deciding = held_out.take(fitted.deciding_held_out())
    review.folds = results_of(model, deciding, source, periods_of(held_out, time))
    fold_ends = np.cumsum([len(fold.held_out_rows) for fold in fitted.training.inner])
    for entries in np.split(np.arange(len(held_out.rows)), fold_ends[:-1]):
        fold = held_out.take(entries)
        if fold.has_both_classes:
            review.fold_aucs.append(auc(fold.positive, fold.scores, fold.weights))
    return review


def protected_groups(problem: Problem) -> list[Groups]:
    return [groups_of(column, cells) for column, cells in problem.protected]


def _speaking_folds(fitted: Fitted[Scorer]) -> list[int]:
    """Those whose decisions may speak for the model."""
    inner = fitted.training.inner
    folds = list(range(len(inner)))
    if latest := fitted.latest:
        folds = [each for each in folds if np.isin(inner[each].held_out_rows, latest.rows).any()]
    least_rows = LEAST_TRAINED_SHARE * fitted.training.table.n_rows
    well_trained = [each for each in folds if len(inner[each].training_rows) >= least_rows]
    return well_trained or folds
