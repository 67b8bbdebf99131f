"""Turn each node's class weights into class probabilities, and into columns' importances."""

import numpy as np

from disjunct._arrays import Floats, Ints
from disjunct._jit import kernel
from disjunct.tree.structure import Tree


def leaf_scores(tree: Tree, laplace: bool = True) -> Floats:
    """Class shares, with Laplace's correction if asked. An empty leaf uses its parent's weights."""
    weights = np.where(tree.is_empty()[:, None], tree.weights[tree.parent], tree.weights) + laplace
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


@kernel
def shrunk_scores(parent: Ints, weights: Floats, strength: float) -> Floats:
    """Class shares, each node's drawn toward its parent's score by `strength` imagined rows.

    The pull passes down the tree, so a small leaf leans on its nearest large ancestor.
    """
    scores = np.empty(weights.shape)
    n_classes = weights.shape[1]
    for node in range(len(parent)):
        pull = strength if node else 1.0
        total = pull
        for k in range(n_classes):
            total += weights[node, k]
        for k in range(n_classes):
            prior = scores[parent[node], k] if node else 1 / n_classes
            scores[node, k] = (weights[node, k] + pull * prior) / total
    return scores


def importances(tree: Tree, n_columns: int) -> Floats:
    """Each column's share of the entropy that the tests remove; all zero for a single leaf."""
    totals = tree.weights.sum(axis=1, keepdims=True)
    shares = np.divide(
        tree.weights, totals, out=np.ones(tree.weights.shape), where=tree.weights > 0
    )
    entropy = -(tree.weights * np.log2(shares)).sum(axis=1)
    gains = np.maximum(0, entropy - np.bincount(tree.parent[1:], entropy[1:], tree.n_nodes))
    tests = tree.n_children > 0
    by_column = np.bincount(tree.column[tests], gains[tests], n_columns)
    return np.asarray(by_column / (by_column.sum() or 1.0))
