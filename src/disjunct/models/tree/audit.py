"""The audit of a tree: what precision to expect of each leaf on new rows.

A leaf's own rows flatter it, since the tree was shaped to fit them. So do out-of-fold predictions
on those rows, which the final tree picked out for their labels. Instead, the leaves of each
fold's tree are followed onto their held-out rows, a regression learns how leaves with given
counts fare, and it is then applied to the final tree's leaves.
"""

from typing import NamedTuple

import numpy as np

from disjunct._arrays import Floats, Ints
from disjunct.metrics.calibration import fit_logistic, logit, sigmoid
from disjunct.models.tree.scorer import count_by_node, disjunct_sizes
from disjunct.rules.trust import Audit, bars, judge
from disjunct.tree.scores import shrunk_scores
from disjunct.tree.structure import Tree


class Prior(NamedTuple):
    """What is believed of one coefficient before any fold is seen."""

    mean: float
    stiffness: float  # one over its variance


# In the order of `_features`. They say: believe a large leaf's shrunk share, and discount a small
# one's. They were set by held-out Brier score on the bundled sets, and matter on small tables only.
PRIORS = (
    Prior(0.0, 10.0),  # the intercept, about the log-odds of the base rate
    Prior(1.0, 30.0),  # the shrunk share
    Prior(0.0, 2.0),  # being small
    Prior(-0.4, 5.0),  # a small leaf's shrunk share
    Prior(0.0, 10.0),  # a small leaf's own share
    Prior(0.0, 2.0),  # a small leaf's share of the resampled rows
)
SHRINKAGE = 8.0  # imagined rows toward the parent: about the size at which a leaf starts to tell
SMALL_LEAF_ROWS = 20  # the scale on which the features of smallness fade


class Leaves(NamedTuple):
    """One fitted two-class tree, as the audit sees it."""

    tree: Tree
    real: Floats  # [node, class]: its real training rows
    classes: Ints  # [node]: the class that each rule predicts
    leaf_of_row: Ints  # for every row of the audited table, held out or not


def audit_leaves(
    final: Leaves, folds: list[tuple[Leaves, Ints]], labels: Ints, threshold: float
) -> Audit:
    """Judge the final tree, given each fold's tree and its held-out rows."""
    if not folds:
        return Audit.absent(final.tree.count_rules())
    coefficients, covariance = _how_leaves_fare(folds, labels)
    features = _features(final)
    positive_rate = sigmoid(np.einsum("ri,i->r", features, coefficients))

    # A leaf's rate is in doubt both for its own few rows and for the regression's.
    log_odds_variance = np.einsum("ri,ij,rj->r", features, covariance, features)
    regression_doubt = positive_rate * (1 - positive_rate) * log_odds_variance
    own_doubt = 1 / (final.real.sum(axis=1) + 2)

    is_positive = final.classes == 1
    base_rate = final.real[0, 1] / final.real[0].sum()
    by_node = judge(
        precision=np.where(is_positive, positive_rate, 1 - positive_rate),
        effective_rows=1 / (own_doubt + regression_doubt),
        evidence=disjunct_sizes(final.real, final.classes),
        stability=np.mean([_overlap(final, leaves) for leaves, _ in folds], axis=0),
        bar=bars(is_positive, threshold, base_rate),
    )
    return by_node.take(final.tree.leaves())


def _how_leaves_fare(folds: list[tuple[Leaves, Ints]], labels: Ints) -> tuple[Floats, Floats]:
    """Regress the held-out outcomes on the leaves' features: coefficients, and their covariance."""
    times_held_out = max(1.0, sum(len(held_out) for _, held_out in folds) / len(labels))
    features = []
    counts = []
    for leaves, held_out in folds:
        by_node = count_by_node(leaves.leaf_of_row[held_out], labels[held_out], leaves.tree.n_nodes)
        is_reached = by_node.sum(axis=1) > 0
        features.append(_features(leaves)[is_reached])
        counts.append(by_node[is_reached])
    pooled = np.concatenate(counts)
    means = np.array([prior.mean for prior in PRIORS])
    means[0] += logit(labels.mean())
    return fit_logistic(
        np.concatenate(features),
        hits=pooled[:, 1] / times_held_out,
        trials=pooled.sum(axis=1) / times_held_out,
        prior=means,
        stiffness=np.array([prior.stiffness for prior in PRIORS]),
    )


def _features(leaves: Leaves) -> Floats:
    """[node, feature]: log-odds from its counts, less the base rate's. Most fade as it grows."""
    rows = leaves.real.sum(axis=1)
    shrunk = logit(shrunk_scores(leaves.tree.parent, leaves.real, SHRINKAGE)[:, 1])
    base = shrunk[0]
    own = logit((leaves.real[:, 1] + sigmoid(base)) / (rows + 1))
    resampled = leaves.tree.weights
    resampled_lean = (resampled[:, 1] - resampled[:, 0]) / (resampled.sum(axis=1) + 2)
    smallness = 1 / np.sqrt(1 + rows / SMALL_LEAF_ROWS)
    return np.column_stack(
        [
            np.ones(len(rows)),
            shrunk - base,
            smallness,
            smallness * (shrunk - base),
            smallness * (own - base),
            smallness * resampled_lean,
        ]
    )


def _overlap(final: Leaves, other: Leaves) -> Floats:
    """For each final rule, its best Jaccard overlap with a rule of the same class in `other`."""
    pair_of_row = final.leaf_of_row * other.tree.n_nodes + other.leaf_of_row
    pairs, in_both = np.unique(pair_of_row, return_counts=True)
    ours, theirs = np.divmod(pairs, other.tree.n_nodes)
    in_ours = np.bincount(final.leaf_of_row)[ours]
    in_theirs = np.bincount(other.leaf_of_row)[theirs]
    jaccard = in_both / (in_ours + in_theirs - in_both)
    jaccard[final.classes[ours] != other.classes[theirs]] = 0.0
    best = np.zeros(final.tree.n_nodes)
    np.maximum.at(best, ours, jaccard)
    return best
