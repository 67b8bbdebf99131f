"""The audit of a tree: what precision to expect of each leaf on new rows.

A leaf's own rows flatter it, since the tree was shaped to fit them. So do out-of-fold predictions
on those rows, which the final tree picked out for their labels. Instead, the leaves of each
fold's tree are followed onto their held-out rows, a regression learns how leaves with given
counts fare, and it is then applied to the final tree's leaves.
"""

from typing import NamedTuple

import numpy as np

from disjunct._arrays import Floats, Ints
from disjunct.metrics.calibration import logit, sigmoid
from disjunct.metrics.evidence import Counts, Pairs, WeightedRows, scale_odds
from disjunct.metrics.regression import fit_logistic
from disjunct.models.tree.scorer import Nodes
from disjunct.rules.trust import Audit, bars, judge
from disjunct.tree.scores import shrunk_scores
from disjunct.tree.structure import NONE, Tree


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
# Leaves were cut to fit their rows, so their true rates scatter about the estimates with this many
# times the variance of a sample's.
LEAF_SCATTER = 1.25
SMALL_LEAF_ROWS = 20  # the scale on which the features of smallness fade


class Leaves(NamedTuple):
    """One fitted two-class tree, as the audit sees it."""

    tree: Tree
    sample: Floats  # [node, class]: its real training rows, weighted as evidence
    classes: Ints  # [node]: the class that each rule predicts
    leaf_of_row: Ints  # for every row of the audited table, held out or not


def audit_leaves(
    final: Leaves,
    folds: list[tuple[Leaves, Ints]],
    rows: WeightedRows,
    threshold: float,
    latest: Ints | None = None,
) -> Audit:
    """Judge the final tree, given each fold's tree and its held-out rows.

    If rates have changed over time, the `latest` rows decide.
    """
    coefficients, covariance = _how_leaves_fare(folds, rows)
    features = _features(final)
    log_odds = np.einsum("ri,i->r", features, coefficients)
    nodes = Nodes(final.tree, final.leaf_of_row)
    if latest is not None:
        log_odds += _change_in_log_odds(nodes, rows, latest)
        counts = rows.take(latest).counts(nodes.take(latest))
    elif rows.is_plain:
        counts = Counts.unweighted(final.sample, final.sample[0])
    else:
        counts = rows.counts(nodes)
    if rows.groups is not None:
        every_row = np.arange(len(rows.labels))
        pairs = Pairs(final.leaf_of_row, every_row, final.tree.n_nodes, len(every_row))
        counts = counts.divided(rows.design_effects(pairs))

    # A leaf's rate is in doubt both for its own few rows and for the regression's.
    sample_rates = sigmoid(log_odds)
    log_odds_variance = np.einsum("ri,ij,rj->r", features, covariance, features)
    regression_doubt = sample_rates * (1 - sample_rates) * log_odds_variance
    sure_rows = 1 / (LEAF_SCATTER / (counts.rows + 2) + regression_doubt)

    stability = np.full(final.tree.n_nodes, np.nan)
    if folds:
        stability = np.mean([_overlap(final, leaves) for leaves, _ in folds], axis=0)
    is_positive = final.classes == 1
    rates = scale_odds(sample_rates, rows.odds_scale)
    bar = bars(is_positive, threshold, counts.base_rate)
    return judge(rates, is_positive, counts, sure_rows, stability, bar).take(final.tree.leaves())


def _how_leaves_fare(folds: list[tuple[Leaves, Ints]], rows: WeightedRows) -> tuple[Floats, Floats]:
    """Regress the held-out outcomes on the leaves' features: coefficients, and their covariance."""
    labels = rows.labels
    weights = rows.sample_weights
    times_held_out = max(1.0, sum(len(held_out) for _, held_out in folds) / len(labels))
    features = [np.empty((0, len(PRIORS)))]
    counts = [np.empty((0, 2))]
    for leaves, held_out in folds:
        nodes = Nodes(leaves.tree, leaves.leaf_of_row[held_out])
        by_node = nodes.by_class(labels[held_out], weights[held_out])
        is_reached_leaf = (by_node.sum(axis=1) > 0) & (leaves.tree.column == NONE)
        features.append(_features(leaves)[is_reached_leaf])
        counts.append(by_node[is_reached_leaf])
    pooled = np.concatenate(counts)
    means = np.array([prior.mean for prior in PRIORS])
    means[0] += logit(np.asarray(np.average(labels, weights=weights)))
    return fit_logistic(
        np.concatenate(features),
        hits=pooled[:, 1] / times_held_out,
        trials=pooled.sum(axis=1) / times_held_out,
        prior=means,
        stiffness=np.array([prior.stiffness for prior in PRIORS]),
    )


def _change_in_log_odds(nodes: Nodes, rows: WeightedRows, latest: Ints) -> Floats:
    """[node]: from all rows to the latest. A node with few of those follows its parent."""
    labels = rows.labels
    weights = rows.sample_weights
    always = nodes.by_class(labels, weights)
    lately = nodes.take(latest).by_class(labels[latest], weights[latest])
    # Each is shrunk by as much for its rows, or the latest would seem to have moved to the middle.
    strength = SHRINKAGE * len(labels) / len(latest)
    before = shrunk_scores(nodes.tree.parent, always, strength)[:, 1]
    now = shrunk_scores(nodes.tree.parent, lately, SHRINKAGE)[:, 1]
    return logit(now) - logit(before)


def _features(leaves: Leaves) -> Floats:
    """[node, feature]: log-odds from its counts, less the base rate's. Most fade as it grows."""
    rows = leaves.sample.sum(axis=1)
    shrunk = logit(shrunk_scores(leaves.tree.parent, leaves.sample, SHRINKAGE)[:, 1])
    base = shrunk[0]
    own = logit((leaves.sample[:, 1] + sigmoid(base)) / (rows + 1))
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
