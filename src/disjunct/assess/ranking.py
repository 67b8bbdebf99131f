"""AUC, KS and average precision.

AUC compares only rows of one fold, and its variance is DeLong's.

The other two have no such formula, so they get a bootstrap: the clusters are dealt into a few
blocks and the scores put in bins, and each replicate is then a small product of matrices however
many rows there are.
"""

from typing import NamedTuple, Self

import numpy as np

from disjunct._arrays import Floats, sums_by
from disjunct.assess.records import Estimate, Ranking
from disjunct.assess.scored import Scored, ordinary_rows
from disjunct.metrics.evidence import design_effect, effective_rows
from disjunct.metrics.ranking import average_precision, roc_curve
from disjunct.metrics.shares import Share
from disjunct.rules.trust import Z_95

# An AUC is about as sure as a share of so many rows for each row of the rarer class, at most.
ROWS_PER_RARE_ROW = 5
# Each of these leaves an interval's width right to about a twentieth.
BLOCKS = 200
REPLICATES = 200
BIN_SHARES = np.linspace(0, 1, 65)  # of each class
# KS is the widest of many noisy gaps, so it overshoots, by the noise's variance to the power 2/3.
# A replicate has twice the variance, and so overshoots by this share more.
FURTHER_OVERSHOOT = 2 ** (2 / 3) - 1


def ranking_of(scored: Scored) -> Ranking | None:
    """The rows are all labelled. It needs both classes."""
    area = scored.estimate(auc_share)
    if area is None:
        return None
    ranked = scored.positive, scored.scores, scored.weights
    false_rates, true_rates = roc_curve(*ranked)
    widest_gap = float(np.clip((true_rates - false_rates).max(), 0, 1))
    mean_precision = float(np.clip(average_precision(*ranked), 0, 1))

    real = scored.real_rows
    if not real.has_both_classes:
        return Ranking(area, Estimate(widest_gap, 0.0, 1.0), Estimate(mean_precision, 0.0, 1.0))
    replicates = _replicates(real)
    n_rare = min(real.take(real.labels == label).independent_rows for label in (0, 1))

    def estimate(value: float, replicated: Floats) -> Estimate:
        return Estimate.of(Share(value, ordinary_rows(value, float(replicated.var())) or n_rare))

    ks = estimate(widest_gap, replicates.ks)
    ks.low = max(0.0, ks.low - replicates.ks_overshoot)
    return Ranking(area, ks, estimate(mean_precision, replicates.average_precision))


def auc_of(scored: Scored) -> float | None:
    placements = _Placements.of(scored, scored.labels)
    return placements.auc if placements else None


def auc_share(scored: Scored, if_calibrated: bool = False) -> Share | None:
    """Allowing for weights and clusters.

    `if_calibrated`, it is as sure as it would be if the probabilities were right. That shows a
    collapse in fewer rows.
    """
    seen = _Placements.of(scored, scored.labels)
    assumed = _Placements.of(scored, scored.probabilities) if if_calibrated else seen
    if seen is None or assumed is None:
        return None
    n_negatives = effective_rows(seen.negatives)
    n_positives = effective_rows(seen.positives)
    variance = assumed.positives @ assumed.if_positive**2 / n_positives
    variance += assumed.negatives @ assumed.if_negative**2 / n_negatives
    # A few rare rows that happen to rank alike would make the variance seem too small.
    most_rows = ROWS_PER_RARE_ROW * min(n_negatives, n_positives)
    n_rows = min(most_rows, ordinary_rows(assumed.auc, float(variance)) or most_rows)
    return Share(seen.auc, n_rows / design_effect(seen.influences, scored.clusters))


def auc_difference(first: Scored, second: Scored) -> Estimate | None:
    """The first's less the second's. They are the same labelled rows, scored by two models."""
    sample = first.real_rows
    ours = _Placements.of(sample, sample.labels)
    theirs = _Placements.of(second.real_rows, sample.labels)
    if ours is None or theirs is None:
        return None
    difference = (auc_of(first) or 0.0) - (auc_of(second) or 0.0)
    by_cluster = sums_by(sample.clusters, ours.influences - theirs.influences)
    margin = Z_95 * float(np.linalg.norm(by_cluster))
    return Estimate(difference, difference - margin, difference + margin)


class _Placements(NamedTuple):
    """DeLong's: each row's share of the other class in its fold that it ranks rightly against."""

    auc: float
    negatives: Floats  # [row]: its share of that class's weight
    positives: Floats
    if_negative: Floats  # [row]: its placement, less its fold's AUC
    if_positive: Floats

    @classmethod
    def of(cls, scored: Scored, labels: Floats) -> Self | None:
        """The labels may be probabilities. Each fold with both classes counts by its positives."""
        negatives, positives, if_negative, if_positive = np.zeros((4, len(labels)))
        area = 0.0
        for fold in np.flatnonzero(np.bincount(scored.folds)):
            rows = np.flatnonzero(scored.folds == fold)
            own_positives = scored.weights[rows] * labels[rows]
            own_negatives = scored.weights[rows] - own_positives
            weight = own_positives.sum()
            if not weight or not own_negatives.any():
                continue
            positives[rows] = own_positives
            negatives[rows] = own_negatives * weight / own_negatives.sum()
            _, rank = np.unique(scored.scores[rows], return_inverse=True)
            tied_negatives = sums_by(rank, negatives[rows]) / weight
            tied_positives = sums_by(rank, positives[rows]) / weight
            negatives_below = np.cumsum(tied_negatives) - tied_negatives / 2
            positives_above = 1 - np.cumsum(tied_positives) + tied_positives / 2
            own_area = float(tied_positives @ negatives_below)
            if_negative[rows] = positives_above[rank] - own_area
            if_positive[rows] = negatives_below[rank] - own_area
            area += weight * own_area
        total = positives.sum()
        if not total:
            return None
        area = float(np.clip(area / total, 0, 1))
        return cls(area, negatives / total, positives / total, if_negative, if_positive)

    @property
    def influences(self) -> Floats:
        """[row]: how far it moves the AUC."""
        return self.positives * self.if_positive + self.negatives * self.if_negative


class _Replicates(NamedTuple):
    ks: Floats
    ks_overshoot: float
    average_precision: Floats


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
        ks=gaps.max(axis=1),
        ks_overshoot=float(further / FURTHER_OVERSHOOT),
        average_precision=(positives / n_positives * precisions).sum(axis=1),
    )
