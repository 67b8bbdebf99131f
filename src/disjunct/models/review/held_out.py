"""Each held-out row, as answered by a model that knows nothing of it.

A fold's scorer never trained on its held-out rows. But settings, the calibration and the threshold
are all chosen on held-out rows, and a calibration that is judged on its own rows is always perfect.
So the rows are dealt into parts, and each part is answered with choices made on the other parts.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import chain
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

ShareFor = Callable[[Fitted[Scorer]], float]


class HeldOutRows(NamedTuple):
    every: Scored
    speaking: Scored  # those that stand for new rows: all or, forward in time, the latest


class _Answered(NamedTuple):
    scored: Scored
    share: float | None  # of its fold's training rows that were flagged, if it was cut by share

    def distance_from(self, share: float) -> float:
        return abs((self.share or 0.0) - share)


def held_out_rows(
    learner: ModelLearner, fitted: Fitted[Scorer], final: Fitted[Scorer], source: Source, jobs: int
) -> HeldOutRows | None:
    """`fitted` has made no choice yet, and `final` all. None where the rows are too few."""
    parts = fitted.training.parts()

    def answer(share_for: ShareFor | None) -> list[_Answered]:
        work = partial(_answered, learner, fitted, share_for, source)
        return list(chain(*map_on_threads(work, parts, jobs)))

    by_share = learner.amount is None and learner.is_coarse(final)
    answered = answer(own_share if by_share else None)
    if not answered:
        return None
    since = _speaking_since(fitted)
    scored = [each.scored for each in answered]
    if by_share:
        share = own_share(final)
        if min(each.distance_from(share) for each in answered) > ALIKE_SHARE * share:
            # Its threshold lies on an edge that no part finds again, so only its share will do.
            answered = answer(lambda _: share)
        scored = _without_unlike_flags(answered, share, fitted, since)
    every = Scored.pooled(scored)

    splitter = fitted.training.splitter
    if splitter.times is None:
        return HeldOutRows(every, every)
    speaking = every.take(splitter.times[every.rows] >= since)
    latest = structs.replace(source, since=splitter.since_text(since))
    return HeldOutRows(every, replace(speaking, source=latest))


def _answered(
    learner: ModelLearner,
    fitted: Fitted[Scorer],
    share_for: ShareFor | None,
    source: Source,
    part: Flags,
) -> list[_Answered]:
    """The part's rows, by each fold that holds out some of them.

    With `share_for`, a fold is cut to flag that share of its rows, and not at the threshold.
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
    wanted = share_for(decided) if share_for else None
    cut = amount_cut(learner, decided)
    evidence = fitted.training.evidence
    answered = []
    for index, fold in folds.items():
        scorer = decided.inner[index]
        threshold = decided.threshold
        share = None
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
    """Flags at quite another share say little of the model. If all are such, the nearest stay."""
    times = fitted.training.splitter.times
    distances = [each.distance_from(share) for each in answered]
    nearest = np.full(2, np.inf)  # [class]: of the flags on its rows that speak for the model
    for (scored, _), distance in zip(answered, distances, strict=True):
        labels = scored.labels if times is None else scored.labels[times[scored.rows] >= since]
        np.minimum.at(nearest, labels.astype(np.int64), distance)
    furthest = max(ALIKE_SHARE * share, nearest.max())
    return [
        scored if distance <= furthest else _without_flags(scored)
        for (scored, _), distance in zip(answered, distances, strict=True)
    ]


def _without_flags(scored: Scored) -> Scored:
    return replace(scored, flagged=np.full_like(scored.flagged, np.nan))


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
