"""The tree as flat arrays, and how loose nodes are put in that order."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from disjunct._arrays import Flags, Floats, Ints
from disjunct._jit import kernel

NONE = -1  # no column (a leaf), no parent (the root), or no child
DETACHED = -2  # the parent of a node that is no longer in the tree


class Tree(NamedTuple):
    """Node 0 is the root. Parents come before their children, and siblings are adjacent.

    A nominal test lists only the levels that had training rows, so its size does not grow with
    the schema. The other levels go to `otherwise`: one shared empty leaf or, in a tree with
    `subsets`, the heaviest branch.
    """

    parent: Ints
    column: Ints
    threshold: Floats  # NaN unless the test is numeric
    label: Ints
    weights: Floats  # [node, class]
    first_child: Ints
    n_children: Ints
    route_start: Ints  # a node's routes are route_start[node]:route_start[node + 1]
    route_level: Ints  # ascending within a node
    route_child: Ints
    otherwise: Ints
    subsets: bool

    @property
    def n_nodes(self) -> int:
        return len(self.parent)

    def children(self, node: int) -> range:
        return range(self.first_child[node], self.first_child[node] + self.n_children[node])

    def is_empty(self) -> Flags:
        return np.asarray(self.weights.sum(axis=1) == 0)

    def route_owner(self) -> Ints:
        return np.repeat(np.arange(self.n_nodes), np.diff(self.route_start))

    def depth_first(self) -> Iterator[tuple[int, int]]:
        """Every (node, depth) in reading order, without the empty leaves."""
        empty, pending = self.is_empty(), [(0, 0)]
        while pending:
            node, depth = pending.pop()
            yield node, depth
            pending += [(c, depth + 1) for c in reversed(self.children(node)) if not empty[c]]

    def leaves(self) -> Ints:
        """The leaves that have training rows, in reading order."""
        return np.array([node for node, _ in self.depth_first() if self.column[node] == NONE])

    def count_leaves(self, n_levels: Ints) -> int:
        """Leaves as C4.5 counts them: one for each level that a shared empty leaf stands for."""
        tests = self.parent[self.is_empty()]
        unlisted = n_levels[self.column[tests]] - np.diff(self.route_start)[tests]
        return self.count_rules() + int(unlisted.sum())

    def count_rules(self) -> int:
        return int(((self.column == NONE) & ~self.is_empty()).sum())


class Draft(NamedTuple):
    """Nodes in any order that has parents first. Siblings are told apart and ordered by `key`."""

    parent: Ints
    key: Ints
    column: Ints
    threshold: Floats
    label: Ints
    weights: Floats
    routes: Ints  # rows of (node, level, the key of the child that takes it)
    empty_label: Ints  # the class of the node's empty leaf, should it need one


@kernel
def _reachable(parent: Ints, column: Ints, reached: Flags) -> None:
    """Mark the root, and each node whose parent is a marked test."""
    for node in range(len(parent)):
        above = parent[node]
        reached[node] = above == NONE or (above >= 0 and reached[above] and column[above] != NONE)


def assemble(draft: Draft, n_levels: Ints, subsets: bool) -> Tree:
    """Drop what hangs below leaves, add the empty leaves, and lay the nodes out."""
    size = len(draft.parent)
    reached = np.empty(size, np.bool_)
    _reachable(draft.parent, draft.column, reached)
    is_test = reached & (draft.column != NONE)
    routes = draft.routes[is_test[draft.routes[:, 0]]]
    listed = np.bincount(routes[:, 0], minlength=size)
    partial = np.flatnonzero(is_test & (listed < n_levels[draft.column]))
    with_empty_leaf = partial[:0] if subsets else partial

    # Sorting on (parent, key) makes siblings adjacent; an empty leaf takes the last key.
    stride = max(2, int(n_levels.max()) + 1)
    kept = np.flatnonzero(reached)
    places = np.concatenate(
        [draft.parent[kept] * stride + draft.key[kept], (with_empty_leaf + 1) * stride - 1]
    )
    order = np.argsort(places)
    places, source = places[order], np.concatenate([kept, with_empty_leaf])[order]
    empty = order >= len(kept)
    renumbered = np.full(size + 1, NONE)
    renumbered[source[~empty]] = np.flatnonzero(~empty)

    parent = renumbered[places // stride]
    column = np.where(empty, NONE, draft.column[source])
    n_children = np.bincount(parent[1:], minlength=len(parent))
    first_child = np.where(column == NONE, NONE, np.searchsorted(places, source * stride))
    otherwise = np.full(len(parent), NONE)
    tests = renumbered[partial]
    otherwise[tests] = first_child[tests] + (0 if subsets else n_children[tests] - 1)

    routes = routes[np.argsort(renumbered[routes[:, 0]] * stride + routes[:, 1])]
    return Tree(
        parent=parent,
        column=column,
        threshold=np.where(column == NONE, np.nan, draft.threshold[source]),
        label=np.where(empty, draft.empty_label[source], draft.label[source]),
        weights=np.where(empty[:, None], 0.0, draft.weights[source]),
        first_child=first_child,
        n_children=n_children,
        route_start=np.searchsorted(renumbered[routes[:, 0]], np.arange(len(parent) + 1)),
        route_level=routes[:, 1].copy(),
        route_child=np.searchsorted(places, routes[:, 0] * stride + routes[:, 2]),
        otherwise=otherwise,
        subsets=subsets,
    )
