"""Turn each node's class weights into class probabilities."""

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
