"""AUC, KS and average precision, with intervals from a bootstrap of whole clusters.

The clusters are dealt into a few blocks and the scores put in bins, so that each replicate is a
small product of matrices however many rows there are.
"""

from typing import NamedTuple

import numpy as np

from disjunct._arrays import Floats, sums_by
from disjunct.metrics.ranking import auc, average_precision, roc_curve
from disjunct.models.review.records import Estimate, Ranking
from disjunct.models.review.scored import Scored, as_estimate
from disjunct.rules.trust import Z_95

# Each of these leaves an interval's width right to about a twentieth.
BLOCKS = 200
REPLICATES = 200
BIN_SHARES = np.linspace(0, 1, 65)  # of each class
# KS is the widest of many noisy gaps, so it overshoots, by the noise's variance to the power 2/3.
# A replicate has twice the variance, and so overshoots by this share more.
FURTHER_OVERSHOOT = 2 ** (2 / 3) - 1


class _Replicates(NamedTuple):
    auc: Floats
    ks: Floats
    ks_overshoot: float
    average_precision: Floats


def ranking_of(scored: Scored) -> Ranking:
    """The rows are all labelled, and of both classes."""
    measured = scored.positive, scored.scores, scored.weights
    false_rates, true_rates = roc_curve(*measured)
    replicates = _replicates(scored)
    n_rare = min(scored.take(scored.labels == label).independent_rows for label in (0, 1))

    def estimate(value: float, replicated: Floats) -> Estimate:
        return as_estimate(float(np.clip(value, 0, 1)), float(replicated.var()), n_rare)

    ks = estimate((true_rates - false_rates).max(), replicates.ks)
    ks.low = max(0.0, ks.low - replicates.ks_overshoot)
    return Ranking(
        auc=estimate(auc(*measured), replicates.auc),
        ks=ks,
        average_precision=estimate(average_precision(*measured), replicates.average_precision),
    )


def auc_of(scored: Scored) -> float | None:
    if not scored.has_both_classes:
        return None
    return auc(scored.positive, scored.scores, scored.weights)


def auc_difference(first: Scored, second: Scored) -> Estimate:
    """The first's less the second's. They are the same entries, scored by two models."""
    difference = (auc_of(first) or 0.0) - (auc_of(second) or 0.0)
    margin = Z_95 * float(np.std(_replicates(first).auc - _replicates(second).auc))
    return Estimate(difference, difference - margin, difference + margin)


def _replicates(scored: Scored) -> _Replicates:
    random = np.random.default_rng(0)
    blocks = (random.permutation(scored.clusters.max() + 1) % BLOCKS)[scored.clusters]
    by_class = [scored.scores[scored.labels == label] for label in (0, 1)]
    edges = np.unique([np.quantile(each, BIN_SHARES, method="lower") for each in by_class])
    bins = len(edges) - np.searchsorted(edges, scored.scores, side="right")  # the riskiest first

    # Rubin's bootstrap weighs the blocks and drops none, so no replicate lacks a class.
    block_weights = random.exponential(size=(REPLICATES, BLOCKS))

    def weights_by_bin(weights: Floats) -> Floats:
        by_block = sums_by(blocks * len(edges) + bins, weights, BLOCKS * len(edges))
        return np.asarray(block_weights @ by_block.reshape(BLOCKS, -1))

    positives = weights_by_bin(scored.weights * scored.labels)
    negatives = weights_by_bin(scored.weights * (1 - scored.labels))
    caught = positives.cumsum(axis=1)
    alarms = negatives.cumsum(axis=1)
    n_positives = caught[:, -1:]
    n_negatives = alarms[:, -1:]
    precisions = caught / np.maximum(caught + alarms, 1e-300)
    gaps = caught / n_positives - alarms / n_negatives
    further = gaps.max(axis=1).mean() - gaps.mean(axis=0).max()
    return _Replicates(
        auc=(negatives / n_negatives * (caught - positives / 2) / n_positives).sum(axis=1),
        ks=gaps.max(axis=1),
        ks_overshoot=float(further / FURTHER_OVERSHOOT),
        average_precision=(positives / n_positives * precisions).sum(axis=1),
    )
