"""Each held-out row, as answered by a model that knows nothing of it.

A fold's scorer never trained on its held-out rows. But settings, the calibration and the threshold
are all chosen on held-out rows, and a calibration that is judged on its own rows is always perfect.
So the rows are dealt into parts, and each part is answered with choices made on the other parts.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from msgspec import structs

from disjunct._arrays import Flags
from disjunct.assess.records import Source
from disjunct.assess.scored import Scored
from disjunct.models.answers import amount_cut, answers_of
from disjunct.models.learner import ModelLearner
from disjunct.models.scorer import Fitted, Scorer

# Forward in time, the first folds train on few rows and would understate the final model.
LEAST_TRAINED_SHARE = 0.45


class HeldOutRows(NamedTuple):
    every: Scored
    speaking: Scored  # those that stand for new rows: all or, forward in time, the latest


def held_out_rows(
    learner: ModelLearner, fitted: Fitted[Scorer], source: Source
) -> HeldOutRows | None:
    """`fitted` has made no choice yet. None where the rows are too few for folds."""
    answered = []
    for part in fitted.training.parts():
        answered += _answered(learner, fitted, part, source)
    if not answered:
        return None
    every = Scored.pooled(answered)

    splitter = fitted.training.splitter
    if splitter.times is None:
        return HeldOutRows(every, every)
    since = _speaking_since(fitted)
    speaking = every.take(splitter.times[every.rows] >= since)
    latest = structs.replace(source, since=splitter.since_text(since))
    return HeldOutRows(every, replace(speaking, source=latest))


def _answered(
    learner: ModelLearner, fitted: Fitted[Scorer], part: Flags, source: Source
) -> list[Scored]:
    """The part's rows, by each fold that holds out some of them."""
    folds = {
        index: fold.among(part)
        for index, fold in enumerate(fitted.folds)
        if part[fold.held_out_rows].any()
    }
    if not folds:
        return []
    tuned = learner.tuned(fitted.without(part))
    decided = learner.decided_folds(tuned)
    thresholds = learner.fold_thresholds(decided, list(folds))
    cut = amount_cut(learner, decided)
    evidence = fitted.training.evidence
    answered = []
    for index, fold in folds.items():
        answers = answers_of(learner, decided.inner[index], fold.held_out, thresholds[index], cut)
        # Each part has its own calibration, which must not reorder the rows of one fold.
        answers = answers._replace(scores=tuned.inner[index].scores(fold.held_out))
        rows = fold.held_out_rows
        answered.append(
            Scored.of(
                answers, source, rows, evidence.labels, evidence.weights, evidence.clusters, index
            )
        )
    return answered


def _speaking_since(fitted: Fitted[Scorer]) -> float:
    """The first time of the well-trained folds, or of the latest rows if that is later."""
    training = fitted.training
    assert training.splitter.times is not None
    least_rows = LEAST_TRAINED_SHARE * training.table.n_rows
    well_trained = [fold for fold in fitted.folds if len(fold.training_rows) >= least_rows]
    first = (well_trained or fitted.folds)[0]
    since = training.splitter.times[first.held_out_rows].min()
    return float(np.maximum(since, fitted.latest.since) if fitted.latest else since)
