"""Fit a treatment: its tree and scores, probabilities at the real balance, and a threshold."""

from dataclasses import dataclass, replace

import numpy as np

from disjunct._arrays import Flags, Floats
from disjunct.metrics.calibration import platt_knots
from disjunct.metrics.confusion import choose_threshold
from disjunct.model.predictor import Predictor
from disjunct.model.scoring import Smoothing, build_predictor, choose_smoothing
from disjunct.model.training import Training
from disjunct.model.treatments import Treatment
from disjunct.tree.route import tally


@dataclass(frozen=True, eq=False)
class Fitted:
    predictor: Predictor
    threshold: float
    real: Floats  # [node, class]: the real training rows, sent down the tree
    inner: list[Predictor]  # one for each of the training set's inner folds


def fit_treatment(treatment: Treatment, training: Training) -> Fitted:
    smoothing = choose_smoothing(treatment, training)
    predictor = build_predictor(treatment, training, smoothing)
    inner = [build_predictor(treatment, fold.training, smoothing) for fold in training.inner]
    pairs = zip(inner, training.inner, strict=True)
    scores = np.concatenate([[], *(p.score(fold.held_out.values).mixed[:, 1] for p, fold in pairs)])
    # Balancing inflates the scores, and gates draw them toward the middle.
    if treatment.balance != "none" or treatment.scoring == "soft":
        base_rate = float(training.table.labels.mean())
        neutral = base_rate if treatment.balance == "none" else 0.5
        span = predictor.scores[:, 1]
        knots = platt_knots(held_out_labels(training), scores, span, neutral, base_rate)
        predictor, *inner = (replace(each, knots=knots) for each in (predictor, *inner))
        scores = np.interp(scores, *knots)
    if predictor.tree.n_nodes == 1 and training.options.cost_ratio is None:
        threshold = 0.5  # one rule cannot trade one rate for the other
    else:
        threshold = decision_threshold(scores, training)
    return Fitted(predictor, threshold, real_weights(treatment, training), inner)


def fit_without_choices(treatment: Treatment, training: Training) -> Fitted:
    """The tree and its scores alone, for when no probability or decision is wanted."""
    predictor = build_predictor(treatment, training, Smoothing())
    return Fitted(predictor, 0.5, real_weights(treatment, training), [])


def real_weights(treatment: Treatment, training: Training) -> Floats:
    tree, table = training.tree(treatment), training.table
    return tree.weights if treatment.balance == "none" else tally(tree, table.values, table.labels)


def decision_threshold(probabilities: Floats, training: Training) -> float:
    """The threshold that does best, given the probabilities of the inner folds' held-out rows."""
    negatives, positives = training.table.class_counts()
    cost_ratio = training.options.cost_ratio or negatives / positives
    if not (positive := held_out_labels(training)).any():
        return float(1 / (1 + cost_ratio))
    return choose_threshold(positive, probabilities, cost_ratio)


def held_out_labels(training: Training) -> Flags:
    return np.asarray(np.concatenate([[], *(fold.held_out.labels for fold in training.inner)]) == 1)
