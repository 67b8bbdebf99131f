"""What turns rows into class probabilities: a tree, its scores, and any gates or neighbours."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from disjunct._arrays import Flags, Floats, Ints
from disjunct.data.table import Table
from disjunct.neighbors.hvdm import Hvdm
from disjunct.neighbors.search import nearest
from disjunct.tree.route import Routed, own_leaves, route
from disjunct.tree.structure import Tree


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
        """Class shares among the k nearest training rows and one imagined average row."""
        known = np.arange(self.table.n_rows)
        space = self._metric.embed(np.concatenate([self.table.values, values], axis=1))
        queries = len(known) + np.arange(values.shape[1])
        found = self.table.labels[nearest(space, known, self.k, queries)]
        positive = (found.sum(axis=1) + self.table.labels.mean()) / (self.k + 1)
        return np.column_stack([1 - positive, positive])


@dataclass(frozen=True, eq=False)
class Predictor:
    tree: Tree
    scores: Floats  # [node, class]
    gates: Floats | None = None
    fallback: Fallback | None = None
    knots: Floats | None = None  # [score, probability]: the map to the real class balance

    def predict(self, values: Floats) -> Routed:
        """Probabilities and own leaves."""
        scores, leaf = self.score(values)
        return Routed(self.calibrate(scores), leaf)

    def calibrate(self, scores: Floats) -> Floats:
        if self.knots is None:
            return scores
        positive = np.interp(scores[:, 1], *self.knots)
        return np.column_stack([1 - positive, positive])

    def leaf_probabilities(self) -> Floats:
        return self.calibrate(self.scores)

    def score(self, values: Floats) -> Routed:
        """The tree's own scores, and own leaves. Gates blur the first; a row's rule stays crisp."""
        mixed, leaf = route(self.tree, values, self.scores, self.gates)
        if self.gates is not None:
            leaf = own_leaves(self.tree, values)
        if self.fallback is not None and (small := self.fallback.small[leaf]).any():
            mixed[small] = self.fallback.votes(values[:, small])
        return Routed(np.minimum(mixed, 1.0, out=mixed), leaf)


def disjunct_sizes(weights: Floats, classes: Ints) -> Floats:
    """For each node, the weight that belongs to the class it predicts."""
    return weights[np.arange(len(weights)), classes]
