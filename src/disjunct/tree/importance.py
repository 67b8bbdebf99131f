"""How much each column contributes to a tree."""

import numpy as np

from disjunct._arrays import Floats
from disjunct.tree.structure import Tree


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
