"""The steps from scores to decisions: calibrate, and choose a threshold.

Each learner's `decided` calls those that it needs.
"""

from dataclasses import replace
from typing import TypeVar

import numpy as np

from disjunct._arrays import Floats, sums_by
from disjunct.metrics.confusion import choose_threshold
from disjunct.metrics.cuts import Cuts, shares_above
from disjunct.metrics.platt import PlattPrior, fit_platt
from disjunct.models.recency import find_latest
from disjunct.models.scorer import CalibratableScorer, Fitted, Scorer
from disjunct.models.spec import FitSpec
from disjunct.models.training import Training
from disjunct.sampling.steps import Chain
from disjunct.table.table import Table, Unlabelled, sampled, values_on

AnyScorer = TypeVar("AnyScorer", bound=Scorer)
Calibratable = TypeVar("Calibratable", bound=CalibratableScorer)

BALANCED_SLOPE = 0.5  # copied or invented rows make scores about twice as sure as they should be
ROWS_FOR_CUTS = 100_000  # enough to place a budget of 1% within a twentieth of itself


def with_folds(
    training: Training, chain: Chain, on_all_rows: AnyScorer, on_folds: list[AnyScorer]
) -> Fitted[AnyScorer]:
    """The scorers together, before any choice is made."""
    latest = None
    if training.splitter.times is not None:
        segments = on_all_rows.segments(training.table.values)
        latest = find_latest(segments, training.evidence, training.splitter.times)
    folds = tuple(training.inner)
    return Fitted(training, chain, on_all_rows, tuple(on_folds), folds, latest=latest)


def learned_another_balance(fitted: Fitted[Scorer]) -> bool:
    """Whether the rows that it learned from were resampled, weighted or are out of date."""
    is_weighted = fitted.training.table.weights is not None
    return bool(fitted.chain) or is_weighted or fitted.latest is not None


def calibrate(
    fitted: Fitted[Calibratable], learned: Table | None = None, keeps_slope: bool = False
) -> Fitted[Calibratable]:
    """Map scores to probabilities at the population's class balance, by Platt's method.

    `learned` is what the scorer learned from before any chain, if not the usual rows. With
    `keeps_slope`, every score's log-odds move by the same amount.
    """
    learned = learned or fitted.training.resampling.table
    prior = PlattPrior(
        neutral_score=float(np.average(learned.labels, weights=learned.weights)),
        base_rate=fitted.deciding_rows.base_rate,
        slope=1.0,
    )
    if any(step.balances for step in fitted.chain):
        prior = prior._replace(neutral_score=0.5, slope=BALANCED_SLOPE)
    if keeps_slope:
        prior = prior._replace(slope=1.0, keeps_slope=True)
    positive, scores, weights = fitted.held_out()
    platt = fit_platt(positive, scores, weights, fitted.scorer.span, prior)
    inner = tuple(scorer.calibrated(platt) for scorer in fitted.inner)
    return replace(fitted, scorer=fitted.scorer.calibrated(platt), inner=inner)


def threshold_by_costs(fitted: Fitted[Scorer], spec: FitSpec) -> float:
    """The best threshold if the probabilities are exact."""
    return 1 / (1 + _cost_ratio(fitted, spec))


def threshold_by_held_out(fitted: Fitted[Scorer], spec: FitSpec) -> float:
    """The threshold that cost least on the held-out rows, for probabilities that are coarse."""
    positive, scores, weights = fitted.held_out()
    if not positive.any():
        return threshold_by_costs(fitted, spec)
    probabilities = fitted.scorer.probabilities(scores)
    return choose_threshold(positive, probabilities, _cost_ratio(fitted, spec), weights)


def cuts_for_new_rows(fitted: Fitted[Scorer]) -> Cuts:
    """The share of new rows to expect above each probability.

    On ordinary rows, that is the share of the training rows. But a learner fits itself around rows
    that are resampled, heavy, copied or alike, so that it scores them unlike new ones. Then each
    share becomes what that share of a fold's training rows gave on its held-out rows.
    """
    training = fitted.training
    cuts = cuts_on_own_rows(fitted.scorer, training)
    is_ordinary = (
        not fitted.chain and training.evidence.is_plain and training.splitter.groups is None
    )
    pairs = fitted.scorers_with_folds()
    if is_ordinary or not pairs:
        return cuts
    shares = []
    for scorer, fold in pairs:
        own = cuts_on_own_rows(scorer, fold.training)
        probabilities = scorer.probabilities(scorer.scores(fold.held_out))
        weights = training.evidence.weights[fold.held_out_rows]
        held_out_shares = shares_above(own.thresholds, probabilities, weights)
        shares.append(np.interp(cuts.shares, own.shares, held_out_shares))
    return Cuts(cuts.thresholds, np.mean(shares, axis=0))


def cuts_on_held_out_rows(fitted: Fitted[Scorer]) -> Cuts:
    """The same, for a scorer that recognises its own training rows."""
    _, scores, weights = fitted.held_out()
    if not len(scores):
        return cuts_on_own_rows(fitted.scorer, fitted.training)
    return Cuts.of(fitted.scorer.probabilities(scores), weights)


def own_share(fitted: Fitted[Scorer]) -> float:
    """Of its training rows, those above its threshold."""
    probabilities, weights = _own_probabilities(fitted.scorer, fitted.training)
    return float(np.average(probabilities > fitted.threshold, weights=weights))


def cuts_on_own_rows(scorer: Scorer, training: Training) -> Cuts:
    return Cuts.of(*_own_probabilities(scorer, training))


def _own_probabilities(scorer: Scorer, training: Training) -> tuple[Floats, Floats]:
    """Of its training rows, with their weights."""
    rows = sampled(training.table.n_rows, ROWS_FOR_CUTS)
    scores = scorer.scores(Unlabelled(values_on(training.table.values, rows), training.rows[rows]))
    return scorer.probabilities(scores), training.table.row_weights()[rows]


def _cost_ratio(fitted: Fitted[Scorer], spec: FitSpec) -> float:
    """By default the classes count equally, which maximises balanced accuracy."""
    rows = fitted.deciding_rows
    negatives, positives = sums_by(rows.labels, rows.weights)
    return spec.cost_ratio or float(negatives / positives)
