"""The steps from scores to decisions: fit on inner folds, calibrate, and choose a threshold.

Each learner's `train` calls those that it needs.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

import numpy as np

from disjunct.metrics.calibration import fit_platt
from disjunct.metrics.confusion import choose_threshold
from disjunct.metrics.gains import Cuts
from disjunct.models.scorer import CalibratableScorer, Fitted, HeldOut, OwnScorer, Scorer
from disjunct.models.spec import FitSpec
from disjunct.models.training import Training
from disjunct.sampling.steps import Chain
from disjunct.table.table import Unlabelled, effective_weights, sampled

Calibratable = TypeVar("Calibratable", bound=CalibratableScorer)

ROWS_FOR_CUTS = 100_000  # enough to place a budget of 1% within a twentieth of itself


def fit_with_folds(
    fit: Callable[[Training, Chain], OwnScorer], training: Training, chain: Chain
) -> Fitted[OwnScorer]:
    """Fit on all of the rows and on each inner fold, and score the folds' held-out rows."""
    scorer = fit(training, chain)
    inner = tuple(fit(fold.training, chain) for fold in training.inner)
    return score_held_out(Fitted(training, chain, scorer, inner))


def score_held_out(fitted: Fitted[OwnScorer]) -> Fitted[OwnScorer]:
    folds = fitted.training.inner
    if not folds:
        return fitted
    weights = effective_weights(fitted.training.table.row_weights())
    pairs = zip(fitted.inner, folds, strict=True)
    held_out = HeldOut(
        positive=np.concatenate([fold.positive for fold in folds]),
        scores=np.concatenate([scorer.scores(fold.held_out) for scorer, fold in pairs]),
        weights=np.concatenate([weights[fold.held_out_rows] for fold in folds]),
    )
    return replace(fitted, held_out=held_out)


def calibrate(fitted: Fitted[Calibratable]) -> Fitted[Calibratable]:
    """Map scores to probabilities at the real class balance, by Platt's method."""
    negatives, positives = _class_weights(fitted.training)
    base_rate = positives / (positives + negatives)
    is_balanced = any(step.balances for step in fitted.chain)
    neutral_score = 0.5 if is_balanced else base_rate
    positive, scores, weights = fitted.held_out
    platt = fit_platt(positive, scores, fitted.scorer.span, neutral_score, base_rate, weights)
    inner = tuple(scorer.calibrated(platt) for scorer in fitted.inner)
    return replace(fitted, scorer=fitted.scorer.calibrated(platt), inner=inner)


def threshold_by_costs(training: Training, spec: FitSpec) -> float:
    """The best threshold if the probabilities are exact."""
    return 1 / (1 + _cost_ratio(training, spec))


def threshold_by_held_out(fitted: Fitted[Scorer], spec: FitSpec) -> float:
    """The threshold that cost least on the held-out rows, for probabilities that are coarse."""
    positive, scores, weights = fitted.held_out
    if not positive.any():
        return threshold_by_costs(fitted.training, spec)
    probabilities = fitted.scorer.probabilities(scores)
    return choose_threshold(positive, probabilities, _cost_ratio(fitted.training, spec), weights)


def cuts_on_training_rows(fitted: Fitted[Scorer]) -> Cuts:
    """The share of rows above each probability, for a scorer that treats its own rows as new."""
    training = fitted.training
    rows = sampled(training.table.n_rows, ROWS_FOR_CUTS)
    scores = fitted.scorer.scores(Unlabelled(training.table.values[:, rows], training.rows[rows]))
    return Cuts.of(fitted.scorer.probabilities(scores), training.table.row_weights()[rows])


def cuts_on_held_out_rows(fitted: Fitted[Scorer]) -> Cuts:
    """The same, for a scorer that recognises its own training rows."""
    if not fitted.inner:
        return cuts_on_training_rows(fitted)
    return Cuts.of(fitted.scorer.probabilities(fitted.held_out.scores), fitted.held_out.weights)


def _class_weights(training: Training) -> tuple[float, float]:
    negatives, positives = np.bincount(training.table.labels, training.table.row_weights())
    return float(negatives), float(positives)


def _cost_ratio(training: Training, spec: FitSpec) -> float:
    """By default the classes count equally, which maximises balanced accuracy."""
    negatives, positives = _class_weights(training)
    return spec.cost_ratio or negatives / positives
