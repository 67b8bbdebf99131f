"""Each held-out row, as answered by a model that knows nothing of it.

A fold's scorer never trained on its held-out rows. But settings, the calibration and the threshold
are all chosen on held-out rows, and a calibration that is judged on its own rows is always perfect.
So the rows are dealt into parts, and each part is answered with choices made on the other parts.
"""

from dataclasses import replace
from functools import partial
from itertools import chain, compress
from typing import NamedTuple

import numpy as np
from msgspec import structs

from disjunct._arrays import Flags
from disjunct._threads import map_on_threads
from disjunct.assess.records import Source
from disjunct.assess.scored import Scored
from disjunct.models.answers import amount_cut, answers_of
from disjunct.models.decision import nearest_cut, own_share
from disjunct.models.learner import ModelLearner
from disjunct.models.scorer import Fitted, Scorer

# Forward in time, the first folds train on few rows and would understate the final model.
LEAST_TRAINED_SHARE = 0.45
ALIKE_SHARE = 0.2  # a fold that flags a fifth more or fewer rows is at another point of the curve


class HeldOutRows(NamedTuple):
    every: Scored
    speaking: Scored  # those that stand for new rows: all or, forward in time, the latest


class _Answered(NamedTuple):
    scored: Scored
    share: float | None  # of its fold's training rows that were flagged, if it was cut by share


def held_out_rows(
    learner: ModelLearner, fitted: Fitted[Scorer], final: Fitted[Scorer], source: Source, jobs: int
) -> HeldOutRows | None:
    """`fitted` has made no choice yet, and `final` all. None where the rows are too few."""
    by_share = learner.amount is None and learner.is_coarse(final)
    answer = partial(_answered, learner, fitted, by_share, source)
    answered = list(chain(*map_on_threads(answer, fitted.training.parts(), jobs)))
    if not answered:
        return None
    since = _speaking_since(fitted)
    scored = [each.scored for each in answered]
    if by_share:
        scored = _without_unlike_flags(answered, own_share(final), fitted, since)
    every = Scored.pooled(scored)

    splitter = fitted.training.splitter
    if splitter.times is None:
        return HeldOutRows(every, every)
    speaking = every.take(splitter.times[every.rows] >= since)
    latest = structs.replace(source, since=splitter.since_text(since))
    return HeldOutRows(every, replace(speaking, source=latest))


def _answered(
    learner: ModelLearner, fitted: Fitted[Scorer], by_share: bool, source: Source, part: Flags
) -> list[_Answered]:
    """The part's rows, by each fold that holds out some of them.

    `by_share`, a fold is cut where it flags as large a share as the threshold does of all rows.
    """
    folds = {
        index: fold.among(part)
        for index, fold in enumerate(fitted.folds)
        if part[fold.held_out_rows].any()
    }
    if not folds:
        return []
    tuned = learner.tuned(fitted.without(part))
    decided = learner.decided_folds(tuned)
    wanted = own_share(decided) if by_share else None
    cut = amount_cut(learner, decided)
    evidence = fitted.training.evidence
    answered = []
    for index, fold in folds.items():
        scorer = decided.inner[index]
        threshold, share = decided.threshold, None
        if wanted is not None:
            threshold, share = nearest_cut(scorer, fold.training, wanted)
        answers = answers_of(learner, scorer, fold.held_out, threshold, cut)
        # Each part has its own calibration, which must not reorder the rows of one fold.
        answers = answers._replace(scores=tuned.inner[index].scores(fold.held_out))
        rows = fold.held_out_rows
        scored = Scored.of(
            answers, source, rows, evidence.labels, evidence.weights, evidence.clusters, index
        )
        answered.append(_Answered(scored, share))
    return answered


def _without_unlike_flags(
    answered: list[_Answered], share: float, fitted: Fitted[Scorer], since: float
) -> list[Scored]:
    """Flags at quite another share say little of the model, unless there are no others."""
    times = fitted.training.splitter.times
    is_alike = [abs((each.share or 0.0) - share) <= ALIKE_SHARE * share for each in answered]
    classes: set[float] = set()
    for scored, _ in compress(answered, is_alike):
        labels = scored.labels if times is None else scored.labels[times[scored.rows] >= since]
        classes.update(np.unique(labels).tolist())
    if len(classes) < 2:
        return [each.scored for each in answered]
    return [
        scored if is_kept else replace(scored, flagged=np.full(len(scored.rows), np.nan))
        for (scored, _), is_kept in zip(answered, is_alike, strict=True)
    ]


def _speaking_since(fitted: Fitted[Scorer]) -> float:
    """The first time of the well-trained folds, or of the latest rows if that is later."""
    training = fitted.training
    if training.splitter.times is None:
        return -np.inf
    least_rows = LEAST_TRAINED_SHARE * training.table.n_rows
    well_trained = [fold for fold in fitted.folds if len(fold.training_rows) >= least_rows]
    first = (well_trained or fitted.folds)[0]
    since = training.splitter.times[first.held_out_rows].min()
    return float(np.maximum(since, fitted.latest.since) if fitted.latest else since)
