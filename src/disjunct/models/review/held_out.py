"""Each held-out row, as answered by a model that knows nothing of it.

A fold's scorer never trained on its held-out rows. But settings, the calibration and the threshold
are all chosen on held-out rows, and a calibration that is judged on its own rows is always perfect.
So the rows are dealt into parts, and each part is answered with choices made on the other parts.

Where rows tie, one threshold can flag quite another share of them in each fold. So a fold is cut to
flag the same share of its training rows as the threshold does of all rows. If it has no cut near
the model's own, its flags are left out. If few are left, ties are split at the model's share.
"""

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
from disjunct.metrics.cuts import Cuts
from disjunct.models.answers import amount_cut, answers_of
from disjunct.models.decision import cuts_on_own_rows, own_share
from disjunct.models.learner import ModelLearner
from disjunct.models.scorer import Fitted, Scorer

# Forward in time, the first folds train on few rows and would understate the final model.
LEAST_TRAINED_SHARE = 0.45
ALIKE_SHARE = 0.2  # a fold that flags a fifth more or fewer rows is at another point of the curve
LEAST_WITH_FLAGS = 0.3  # of the held-out rows; a single fold's flags are too few to go by


class HeldOutRows(NamedTuple):
    every: Scored
    speaking: Scored  # those that stand for new rows: all or, forward in time, the latest


class _Answered(NamedTuple):
    """Some rows of one fold, flagged in two ways."""

    at_nearest_cut: Scored  # without flags, if that cut is unlike the model's
    with_ties_split: Scored


def held_out_rows(
    learner: ModelLearner, fitted: Fitted[Scorer], final: Fitted[Scorer], source: Source, jobs: int
) -> HeldOutRows | None:
    """`fitted` has made no choice yet, and `final` all. None where the rows are too few."""
    share = own_share(final) if learner.amount is None and learner.cuts_folds_by_share else None
    answer = partial(_answered, learner, fitted, share, source)
    answered = list(chain(*map_on_threads(answer, fitted.training.parts(), jobs)))
    if not answered:
        return None
    rows = _pooled([each.at_nearest_cut for each in answered], fitted, source)
    if _has_enough_flags(rows.speaking):
        return rows
    return _pooled([each.with_ties_split for each in answered], fitted, source)


def _has_enough_flags(scored: Scored) -> bool:
    has_flag = ~np.isnan(scored.flagged)
    by_class = (has_flag[scored.positive], has_flag[~scored.positive])
    return all(each.sum() >= LEAST_WITH_FLAGS * len(each) for each in by_class)


def _pooled(scored: list[Scored], fitted: Fitted[Scorer], source: Source) -> HeldOutRows:
    every = Scored.pooled(scored)
    splitter = fitted.training.splitter
    if splitter.times is None:
        return HeldOutRows(every, every)
    since = _speaking_since(fitted)
    speaking = every.take(splitter.times[every.rows] >= since)
    latest = structs.replace(source, since=splitter.since_text(since))
    return HeldOutRows(every, replace(speaking, source=latest))


def _answered(
    learner: ModelLearner, fitted: Fitted[Scorer], share: float | None, source: Source, part: Flags
) -> list[_Answered]:
    """The part's rows, by each fold that holds out some. `share` is what the model flags."""
    folds = {
        index: fold.among(part)
        for index, fold in enumerate(fitted.folds)
        if part[fold.held_out_rows].any()
    }
    if not folds:
        return []
    tuned = learner.tuned(fitted.without(part))
    decided = learner.decided_folds(tuned)
    wanted = 0.0 if share is None else own_share(decided)
    cut = amount_cut(learner, decided)
    evidence = fitted.training.evidence
    answered = []
    for index, fold in folds.items():
        scorer = decided.inner[index]
        answers = answers_of(learner, scorer, fold.held_out, decided.threshold, cut)
        # Each part has its own calibration, which must not reorder the rows of one fold.
        answers = answers._replace(scores=tuned.inner[index].scores(fold.held_out))
        rows = fold.held_out_rows
        scored = Scored.of(
            answers, source, rows, evidence.labels, evidence.weights, evidence.clusters, index
        )
        if share is None:
            answered.append(_Answered(scored, scored))
        else:
            answered.append(_cut(scored, cuts_on_own_rows(scorer, fold.training), wanted, share))
    return answered


def _cut(scored: Scored, cuts: Cuts, wanted: float, of_model: float) -> _Answered:
    """`wanted` is the share that the threshold from the other parts flags."""
    nearest = np.abs(cuts.shares - wanted).argmin()
    flagged = 1.0 * (scored.probabilities > cuts.thresholds[nearest])
    if abs(cuts.shares[nearest] - of_model) > ALIKE_SHARE * of_model:
        flagged[:] = np.nan
    chances = cuts.chances_within(of_model, scored.probabilities)
    return _Answered(replace(scored, flagged=flagged), replace(scored, flagged=chances))


def _speaking_since(fitted: Fitted[Scorer]) -> float:
    """The first time of the well-trained folds, or of the latest rows if that is later."""
    training = fitted.training
    assert training.splitter.times is not None
    least_rows = LEAST_TRAINED_SHARE * training.table.n_rows
    well_trained = [fold for fold in fitted.folds if len(fold.training_rows) >= least_rows]
    first = (well_trained or fitted.folds)[0]
    since = training.splitter.times[first.held_out_rows].min()
    return float(np.maximum(since, fitted.latest.since) if fitted.latest else since)
