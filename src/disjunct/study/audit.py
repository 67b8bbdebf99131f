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
from disjunct.model.predictor import disjunct_sizes
from disjunct.rules.trust import Audit, judge
from disjunct.tree.scores import shrunk_scores

# Before any fold is seen: believe a large leaf's shrunk share, and discount a small one's.
PRIOR = np.array([0.0, 1.0, 0.0, -0.4, 0.0, 0.0])
STIFFNESS = np.array([10.0, 30.0, 2.0, 5.0, 10.0, 2.0])
SHRINKAGE = 8.0


class Leaves(NamedTuple):
    """One fitted two-class tree, as the audit sees it."""

    parent: Ints
    real: Floats  # [node, class]: its real training rows
    apparent: Floats  # [node, class]: the weights that it was grown on
    classes: Ints  # [node]: the class that each rule predicts
    leaf_of_row: Ints  # for every row of the audited table, held out or not


def audit(final: Leaves, folds: list[tuple[Leaves, Ints]], labels: Ints) -> Audit:
    """Judge the final tree, given each fold's tree and its held-out rows."""
    if not folds:
        return Audit.absent(len(final.parent))
    repeats = max(1.0, sum(len(held_out) for _, held_out in folds) / len(labels))
    features, hits, trials = [], [], []
    for leaves, held_out in folds:
        counts = count_by_leaf(leaves.leaf_of_row[held_out], labels[held_out], len(leaves.parent))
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
        base_rate=(final.real[0] / final.real[0].sum())[final.classes],
    )


def audit_on_test_rows(before: Audit, classes: Ints, leaf_of_row: Ints, labels: Ints) -> Audit:
    """Take each rule's precision from labelled rows that training never saw.

    A rule that none of them reach keeps its earlier estimate, and is unproven.
    """
    counts = count_by_leaf(leaf_of_row, labels, len(classes))
    rows = counts.sum(axis=1)
    precision = disjunct_sizes(counts, classes) / np.maximum(rows, 1)
    base_rate = (counts.sum(axis=0) / len(labels))[classes]
    tested = judge(precision, rows, rows, before.stability, base_rate)
    figures = [
        np.where(rows > 0, new, old) for new, old in zip(tested[:4], before[:4], strict=True)
    ]
    return Audit(figures[0], figures[1], figures[2], figures[3], tested.trust)


def count_by_leaf(leaf_of_row: Ints, labels: Ints, n_nodes: int) -> Floats:
    return np.bincount(2 * leaf_of_row + labels, minlength=2 * n_nodes).reshape(-1, 2) * 1.0


def _features(leaves: Leaves) -> Floats:
    """Log-odds from a leaf's counts, apart from the base rate's; most fade as the leaf grows."""
    rows = leaves.real.sum(axis=1)
    shrunk = logit(shrunk_scores(leaves.parent, leaves.real, SHRINKAGE)[:, 1])
    base = shrunk[0]
    own = logit((leaves.real[:, 1] + sigmoid(shrunk[:1])) / (rows + 1))
    leaning = (leaves.apparent[:, 1] - leaves.apparent[:, 0]) / (leaves.apparent.sum(axis=1) + 2)
    small, ones = 1 / np.sqrt(1 + rows / 20), np.ones(len(rows))
    fading = [ones, shrunk - base, own - base, leaning]
    return np.column_stack([ones, shrunk - base, *(small * each for each in fading)])


def _overlap(final: Leaves, other: Leaves) -> Floats:
    """For each final rule, its best Jaccard overlap with a rule of the same class in `other`."""
    n_final, n_other = len(final.parent), len(other.parent)
    pairs, shared = np.unique(final.leaf_of_row * n_other + other.leaf_of_row, return_counts=True)
    ours, theirs = np.divmod(pairs, n_other)
    either = np.bincount(final.leaf_of_row)[ours] + np.bincount(other.leaf_of_row)[theirs] - shared
    best = np.zeros(n_final)
    np.maximum.at(best, ours, shared / either * (final.classes[ours] == other.classes[theirs]))
    return best
