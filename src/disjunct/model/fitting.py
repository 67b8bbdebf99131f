"""Fit a treatment: its tree and scores, probabilities at the real balance, and a threshold."""

from dataclasses import dataclass, replace

import numpy as np

from disjunct._arrays import Flags, Floats, Ints
from disjunct.metrics.calibration import fit_logistic, logit, sigmoid
from disjunct.metrics.confusion import choose_threshold
from disjunct.model.predictor import Predictor
from disjunct.model.scoring import Smoothing, build_predictor, choose_smoothing
from disjunct.model.training import Training
from disjunct.model.treatments import Treatment
from disjunct.tree.route import tally

# The flattest correction allowed: it must never reverse or erase the tree's ranking.
LEAST_SLOPE = 0.02


@dataclass(frozen=True, eq=False)
class Fitted:
    raw: Predictor  # scores as the tree gives them, which the paper's measures use
    calibrated: Predictor  # probabilities at the real class balance
    threshold: float
    real: Floats  # [node, class]: the real training rows, sent down the tree
    inner: list[Predictor]  # the same, calibrated, for each of the training set's inner folds


def fit_treatment(treatment: Treatment, training: Training) -> Fitted:
    smoothing = choose_smoothing(treatment, training)
    raw = calibrated = build_predictor(treatment, training, smoothing)
    inner = [build_predictor(treatment, fold.training, smoothing) for fold in training.inner]
    positive, scores = _out_of_fold(inner, training)
    if treatment.balance != "none":
        line = _calibration_line(positive, scores, training.table.labels)
        calibrated, inner = _calibrated(raw, line), [_calibrated(each, line) for each in inner]
        positive, scores = _out_of_fold(inner, training)
    if raw.tree.n_nodes == 1 and training.options.cost_ratio is None:
        threshold = 0.5  # one rule cannot trade one rate for the other
    else:
        threshold = decision_threshold(positive, scores, training)
    return Fitted(raw, calibrated, threshold, real_weights(treatment, training), inner)


def fit_without_choices(treatment: Treatment, training: Training) -> Fitted:
    """The tree and its raw scores alone, for when no probability or decision is wanted."""
    raw = build_predictor(treatment, training, Smoothing())
    return Fitted(raw, raw, 0.5, real_weights(treatment, training), [])


def real_weights(treatment: Treatment, training: Training) -> Floats:
    tree, table = training.tree(treatment), training.table
    return tree.weights if treatment.balance == "none" else tally(tree, table.values, table.labels)


def decision_threshold(positive: Flags, probabilities: Floats, training: Training) -> float:
    """The threshold that did best on the inner folds."""
    negatives, positives = training.table.class_counts()
    cost_ratio = training.options.cost_ratio or negatives / positives
    if not positive.any():
        return float(1 / (1 + cost_ratio))
    return choose_threshold(positive, probabilities, cost_ratio)


def _out_of_fold(predictors: list[Predictor], training: Training) -> tuple[Flags, Floats]:
    labels: list[Ints] = [np.empty(0, np.int64)]
    scores: list[Floats] = [np.empty(0)]
    for predictor, fold in zip(predictors, training.inner, strict=True):
        labels.append(fold.held_out.labels)
        scores.append(predictor.predict(fold.held_out.values).mixed[:, 1])
    return np.concatenate(labels) == 1, np.concatenate(scores)


def _calibration_line(positive: Flags, scores: Floats, labels: Ints) -> Floats:
    """Platt's (intercept, slope) in log-odds, from balanced scores to real probabilities."""
    distinct, group, trials = np.unique(scores, return_inverse=True, return_counts=True)
    hits = np.bincount(group, positive, len(distinct)) * 1.0
    features = np.column_stack([np.ones(len(distinct)), logit(distinct)])
    prior = np.array([logit(labels.mean(keepdims=True))[0], 0.5])
    line, _ = fit_logistic(features, hits, 1.0 * trials, prior, np.array([0.5, 2.0]))
    if line[1] < LEAST_SLOPE:
        prior[1] = LEAST_SLOPE
        line, _ = fit_logistic(features, hits, 1.0 * trials, prior, np.array([0.5, 1e9]))
    return line


def _calibrated(predictor: Predictor, line: Floats) -> Predictor:
    positive = sigmoid(line[0] + line[1] * logit(predictor.scores[:, 1]))
    return replace(predictor, scores=np.column_stack([1 - positive, positive]))
