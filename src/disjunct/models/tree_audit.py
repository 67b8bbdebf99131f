"""The rule audit: what precision to expect of each leaf on new rows.

A leaf's own rows flatter it, since the tree was shaped to fit them. So do out-of-fold predictions
on those rows, which the final tree picked out for their labels. Instead, the leaves of each
fold's tree are followed onto their held-out rows, a regression learns how leaves with given
counts fare, and it is then applied to the final tree's leaves.
"""

from typing import NamedTuple

import numpy as np

from disjunct._arrays import Floats, Ints
from disjunct.metrics.calibration import fit_logistic, logit, sigmoid
from disjunct.models.tree_model import count_by_node, disjunct_sizes
from disjunct.rules.trust import Audit, bars, judge
from disjunct.tree.scores import shrunk_scores
from disjunct.tree.structure import Tree

# Before any fold is seen: believe a large leaf's shrunk share, and discount a small one's.
PRIOR = np.array([0.0, 1.0, 0.0, -0.4, 0.0, 0.0])
STIFFNESS = np.array([10.0, 30.0, 2.0, 5.0, 10.0, 2.0])
SHRINKAGE = 8.0


class Leaves(NamedTuple):
    """One fitted two-class tree, as the audit sees it."""

    tree: Tree
    real: Floats  # [node, class]: its real training rows
    classes: Ints  # [node]: the class that each rule predicts
    leaf_of_row: Ints  # for every row of the audited table, held out or not


def audit(final: Leaves, folds: list[tuple[Leaves, Ints]], labels: Ints, threshold: float) -> Audit:
    """Judge the final tree, given each fold's tree and its held-out rows."""
    if not folds:
        return Audit.absent(final.tree.count_rules())
    repeats = max(1.0, sum(len(held_out) for _, held_out in folds) / len(labels))
    features, hits, trials = [], [], []
    for leaves, held_out in folds:
        counts = count_by_node(leaves.leaf_of_row[held_out], labels[held_out], leaves.tree.n_nodes)
        met = counts.sum(axis=1) > 0
        features.append(_features(leaves)[met])
        hits.append(counts[met, 1] / repeats)
        trials.append(counts[met].sum(axis=1) / repeats)
    prior = np.concatenate([logit(labels.mean(keepdims=True)), PRIOR[1:]])
    coefficients, covariance = fit_logistic(
        np.concatenate(features), np.concatenate(hits), np.concatenate(trials), prior, STIFFNESS
    )
    own = _features(final)
    positive = sigmoid(np.einsum("ri,i->r", own, coefficients))
    doubt = positive * (1 - positive) * np.einsum("ri,ij,rj->r", own, covariance, own)
    return judge(
        precision=np.where(final.classes == 1, positive, 1 - positive),
        worth_rows=1 / (1 / (final.real.sum(axis=1) + 2) + doubt),
        evidence=disjunct_sizes(final.real, final.classes),
        stability=np.mean([_overlap(final, leaves) for leaves, _ in folds], axis=0),
        bar=bars(final.classes == 1, threshold, final.real[0, 1] / final.real[0].sum()),
    ).take(final.tree.leaves())


def _features(leaves: Leaves) -> Floats:
    """Log-odds from a leaf's counts, apart from the base rate's; most fade as the leaf grows."""
    rows = leaves.real.sum(axis=1)
    shrunk = logit(shrunk_scores(leaves.tree.parent, leaves.real, SHRINKAGE)[:, 1])
    base = shrunk[0]
    own = logit((leaves.real[:, 1] + sigmoid(shrunk[:1])) / (rows + 1))
    apparent = leaves.tree.weights  # what it was grown on
    leaning = (apparent[:, 1] - apparent[:, 0]) / (apparent.sum(axis=1) + 2)
    small, ones = 1 / np.sqrt(1 + rows / 20), np.ones(len(rows))
    fading = [ones, shrunk - base, own - base, leaning]
    return np.column_stack([ones, shrunk - base, *(small * each for each in fading)])


def _overlap(final: Leaves, other: Leaves) -> Floats:
    """For each final rule, its best Jaccard overlap with a rule of the same class in `other`."""
    n_final, n_other = final.tree.n_nodes, other.tree.n_nodes
    pairs, shared = np.unique(final.leaf_of_row * n_other + other.leaf_of_row, return_counts=True)
    ours, theirs = np.divmod(pairs, n_other)
    either = np.bincount(final.leaf_of_row)[ours] + np.bincount(other.leaf_of_row)[theirs] - shared
    best = np.zeros(n_final)
    np.maximum.at(best, ours, shared / either * (final.classes[ours] == other.classes[theirs]))
    return best
