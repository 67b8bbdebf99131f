"""From a learner's scores to probabilities at the real class balance, and to a threshold."""

import numpy as np

from disjunct.metrics.calibration import fit_platt
from disjunct.metrics.confusion import choose_threshold
from disjunct.metrics.gains import Cuts
from disjunct.models.learner import Fitted, Learner
from disjunct.table.table import Unlabelled, sampled

SAMPLE_ROWS = 100_000


def decided(learner: Learner, fitted: Fitted) -> Fitted:
    table, options = fitted.training.table, fitted.training.options
    positive, scores, weights = fitted.held_out()
    negatives, positives = np.bincount(table.labels, table.row_weights())
    base_rate = float(positives / (positives + negatives))
    if fitted.chain or learner.needs_calibration:
        is_balanced = any(step.balances for step in fitted.chain)
        neutral = 0.5 if is_balanced else base_rate
        platt = fit_platt(positive, scores, fitted.scorer.span, neutral, base_rate, weights)
        scorer, *inner = (each.calibrated(platt) for each in (fitted.scorer, *fitted.inner))
        fitted, scores = (
            fitted._replace(scorer=scorer, inner=inner),
            np.interp(scores, *platt.knots()),
        )

    cost_ratio = options.cost_ratio or negatives / positives
    if options.budget:
        threshold = (cuts := score_cuts(learner, fitted)).thresholds[cuts.nearest(options.budget)]
    elif len(fitted.scorer.span) == 1 and options.cost_ratio is None:
        threshold = 0.5  # one rule cannot trade one rate for the other
    elif positive.any() and not learner.cuts_by_cost:
        threshold = choose_threshold(positive, scores, cost_ratio, weights)
    else:
        threshold = 1 / (1 + cost_ratio)
    return fitted._replace(threshold=float(threshold))


def score_cuts(learner: Learner, fitted: Fitted) -> Cuts:
    """How the probabilities of new rows should be spread."""
    training, scorer = fitted.training, fitted.scorer
    if learner.memorises and training.inner:
        _, scores, weights = fitted.held_out()
    else:
        rows = sampled(training.table.n_rows, SAMPLE_ROWS)
        scores = scorer.scores(Unlabelled(training.table.values[:, rows], training.rows[rows]))
        weights = training.table.row_weights()[rows]
    return Cuts.of(scorer.probabilities(scores), weights)
