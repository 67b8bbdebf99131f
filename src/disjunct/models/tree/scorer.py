"""How a fitted tree scores rows, and how large its disjuncts are."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from disjunct._arrays import Flags, Floats, Ints, sums_by
from disjunct.metrics.calibration import Platt
from disjunct.models.scorer import Disjuncts, Fitted, Scorer
from disjunct.neighbors.hvdm import Hvdm
from disjunct.table.schema import UNSEEN
from disjunct.table.table import Table, Unlabelled
from disjunct.tree.route import Routed, add_to_ancestors, own_leaves, route, tally
from disjunct.tree.structure import Tree

if TYPE_CHECKING:  # the samplers load Numba, which scoring a few rows does without
    from disjunct.sampling.steps import Chain


@dataclass(frozen=True, eq=False)
class Fallback:
    """The training rows, whose votes score the rows that land in a small disjunct."""

    table: Table
    small: Flags  # [node]
    k: int

    @cached_property
    def _metric(self) -> Hvdm:
        return Hvdm.fit(self.table)

    def votes(self, values: Floats) -> Floats:
        """[row, class]: the shares among the k nearest training rows and one average row."""
        from disjunct.neighbors.search import nearest  # slow to import, and only a hybrid needs it

        is_unseen_level = (self.table.n_levels > 0)[:, None] & (values == UNSEEN)
        values = np.where(is_unseen_level, np.nan, values)
        space = self._metric.embed(np.concatenate([self.table.values, values], axis=1))
        known = np.arange(self.table.n_rows)
        queries = len(known) + np.arange(values.shape[1])
        labels = self.table.labels[nearest(space, known, self.k, queries)]
        positive = (labels.sum(axis=1) + self.table.labels.mean()) / (self.k + 1)
        return np.column_stack([1 - positive, positive])


@dataclass(frozen=True, eq=False)
class TreeScorer:
    tree: Tree
    node_scores: Floats  # [node, class]
    gates: Floats | None = None  # [node]: how far a soft test blends its branches
    fallback: Fallback | None = None
    knots: Floats | None = None  # [score or probability, knot]: the map to the real class balance

    @property
    def span(self) -> Floats:
        return self.node_scores[:, 1]

    def scores(self, rows: Unlabelled) -> Floats:
        return np.ascontiguousarray(self.route(rows.values).mixed[:, 1])

    def calibrated(self, platt: Platt) -> Self:
        return replace(self, knots=platt.knots())

    def probabilities(self, scores: Floats) -> Floats:
        return scores if self.knots is None else np.interp(scores, *self.knots)

    def by_class(self, scores: Floats) -> Floats:
        """Probabilities from scores, both [row, class]."""
        if self.knots is None:
            return scores
        positive = self.probabilities(scores[:, 1])
        return np.column_stack([1 - positive, positive])

    def route(self, values: Floats) -> Routed:
        """Each row's scores and its own leaf. Gates blend the scores, but the leaf stays crisp."""
        scores, leaf, whole = route(self.tree, values, self.node_scores, self.gates)
        if self.gates is not None:
            no_scores = self.node_scores[:, :0]
            _, leaf, whole = route(self.tree, values, no_scores)
        if self.fallback is not None:
            in_small = self.fallback.small[leaf]
            if in_small.any():
                scores[in_small] = self.fallback.votes(values[:, in_small])
        np.minimum(scores, 1.0, out=scores)  # shares can add up to a hair over 1
        return Routed(scores, leaf, whole)

    def segments(self, values: Floats) -> "Nodes":
        return Nodes(self.tree, own_leaves(self.tree, values))

    def disjuncts(self, fitted: Fitted[Scorer], test: Unlabelled) -> Disjuncts:
        table = fitted.training.table
        routed = self.route(test.values)
        votes = (routed.mixed[:, 1] > 0.5).astype(np.int64)
        real = real_rows(self.tree, table, fitted.chain)
        n_leaves = self.tree.count_leaves(table.n_levels)
        return tree_disjuncts(self.tree, real, votes, routed.leaf, n_leaves)


class Nodes(NamedTuple):
    """A tree's nodes as segments. A row belongs wholly to the leaf that gets most of it."""

    tree: Tree
    leaf_of_row: Ints

    def sums(self, row_values: Floats) -> Floats:
        sums = sums_by(self.leaf_of_row, row_values, self.tree.n_nodes)[:, None]
        add_to_ancestors(self.tree.parent, sums)
        return sums[:, 0]

    def take(self, rows: Ints) -> "Nodes":
        return Nodes(self.tree, self.leaf_of_row[rows])

    def by_class(self, labels: Ints, weights: Floats) -> Floats:
        """[node, class]"""
        return np.column_stack([self.sums(weights * (labels == label)) for label in (0, 1)])


def tree_disjuncts(tree: Tree, real: Floats, votes: Ints, leaf: Ints, n_leaves: int) -> Disjuncts:
    """A rule's class is the model's vote on the row, and its size is its weight of that class."""
    n_branches = int((~tree.is_empty()).sum()) - 1
    return Disjuncts(
        rule=leaf,
        label=votes,
        size=tree.weights[leaf, votes],
        real_size=real[leaf, votes],
        leaves=n_leaves,
        rules=tree.count_rules(),
        conditions=n_branches,  # as its outline shows them
    )


def real_rows(tree: Tree, table: Table, chain: "Chain") -> Floats:
    """[node, class]: the training rows as they were before the chain, sent down the tree."""
    if not chain and table.weights is None:
        return tree.weights
    return tally(tree, table.values, table.labels)


def disjunct_sizes(weights: Floats, classes: Ints) -> Floats:
    """[node]: the weight that belongs to the class that the node predicts."""
    return weights[np.arange(len(weights)), classes]
