"""Send rows down a tree.

A row with a gap goes down every branch, in proportion to the branches' training weights. A test
may also have a *gate*. At a numeric test, that is the half-width of a ramp around the threshold,
along which a row passes from the first branch to the second. At a nominal test, it is the part of
every row that travels as if it were a gap.
"""

from typing import NamedTuple

import numpy as np

from disjunct._arrays import Flags, Floats, Ints
from disjunct._jit import for_steps, helper, kernel
from disjunct.tree.structure import NONE, Tree

# Rows that descend together, so that one's wait for memory is another's turn.
BATCH = 64
TYPICAL_DEPTH = 20


class Routed(NamedTuple):
    mixed: Floats  # [row]: the leaves' values, mixed by the row's share in each
    leaf: Ints  # [row]: the leaf that got most of it, the first on a tie
    whole: Flags  # [row]: whether no test divided it


def branch_shares(tree: Tree) -> Floats:
    """Each node's share of its parent's training weight."""
    totals = tree.weights.sum(axis=1)
    shares = np.ones(tree.n_nodes)
    shares[1:] = totals[1:] / totals[tree.parent[1:]]
    return shares


def route(tree: Tree, values: Floats, node_values: Floats, gates: Floats | None = None) -> Routed:
    """Mix `node_values[leaf]` over the leaves that each row of `values[column, row]` reaches."""
    return _route(tree, values, node_values, gates, np.empty(0, np.int64))[0]


def own_leaves(tree: Tree, values: Floats) -> Ints:
    return route(tree, values, np.empty((tree.n_nodes, 0))).leaf


def tally(tree: Tree, values: Floats, labels: Ints, weights: Floats | None = None) -> Floats:
    """The class weights [node, class] that these rows would give the tree."""
    counts = _route(tree, values, np.empty((tree.n_nodes, 0)), None, labels, weights)[1]
    add_to_ancestors(tree.parent, counts)
    return counts


def _route(
    tree: Tree,
    values: Floats,
    node_values: Floats,
    gates: Floats | None,
    labels: Ints,
    weights: Floats | None = None,
) -> tuple[Routed, Floats]:
    gates = np.zeros(tree.n_nodes) if gates is None else gates
    if not values.flags.writeable or not (values.flags.c_contiguous or values.flags.f_contiguous):
        values = values.copy()
    stopped = for_steps(_descend, TYPICAL_DEPTH * values.shape[1])(tree, values, gates)
    mixed = np.zeros((values.shape[1], node_values.shape[1]))
    routed = Routed(mixed, stopped, tree.column[stopped] == NONE)
    counts = np.zeros(tree.weights.shape)
    weights = np.ones(len(labels)) if weights is None else weights
    spread = for_steps(_spread, len(stopped) + int((~routed.whole).sum()) * tree.n_nodes)
    spread(tree, values, gates, branch_shares(tree), node_values, labels, weights, routed, counts)
    return routed, counts


@kernel
def add_to_ancestors(parent: Ints, counts: Floats) -> None:
    """Turn counts at the leaves into counts at every node."""
    for node in range(len(parent) - 1, 0, -1):
        for k in range(counts.shape[1]):
            counts[parent[node], k] += counts[node, k]


@helper
def child_of_level(tree: Tree, node: int, level: int) -> int:
    """The child that takes a level, or NONE if the row is to be treated as a gap."""
    if level < 0:  # one that the schema lacks
        return NONE
    low, high = tree.route_start[node], tree.route_start[node + 1]
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if tree.route_level[middle] <= level else (low, middle)
    return int(tree.route_child[low] if tree.route_level[low] == level else tree.otherwise[node])


@kernel
def _descend(tree: Tree, values: Floats, gates: Floats) -> Ints:
    """Take each row down as far as it goes whole: to a leaf, or to the test that divides it."""
    nodes = np.zeros(values.shape[1], np.int64)
    moving = np.empty(BATCH, np.uint64)
    for start in range(0, len(nodes) if tree.column[0] != NONE else 0, BATCH):
        count = min(BATCH, len(nodes) - start)
        for i in range(count):
            moving[i] = start + i
        while count:
            still_moving = 0
            for i in range(count):
                row = moving[i]
                node = np.uint64(nodes[row])
                value, threshold = values[np.uint64(tree.column[node]), row], tree.threshold[node]
                if abs(value - threshold) >= gates[node]:
                    child = tree.first_child[node] + (value > threshold)
                elif np.isnan(threshold) and not np.isnan(value) and gates[node] == 0:
                    child = child_of_level(tree, np.int64(node), int(value))  # type: ignore[arg-type]
                else:
                    child = NONE
                if child != NONE:
                    nodes[row], moving[np.uint64(still_moving)] = child, row
                    still_moving += tree.column[np.uint64(child)] != NONE
            count = still_moving
    return nodes


@kernel
def _spread(
    tree: Tree,
    values: Floats,
    gates: Floats,
    shares: Floats,
    node_values: Floats,
    labels: Ints,
    weights: Floats,
    routed: Routed,
    counts: Floats,
) -> None:
    """From where each row stopped, visit its leaves in reading order, and count it if labelled."""
    pending, parts = np.empty(len(shares), np.int64), np.empty(len(shares))
    for row in range(len(routed.leaf)):
        pending[0], parts[0], n_pending, most = routed.leaf[row], 1.0, 1, -1.0
        while n_pending:
            n_pending -= 1
            node, part = pending[n_pending], parts[n_pending]
            if tree.column[node] == NONE:
                for k in range(node_values.shape[1]):
                    routed.mixed[row, k] += part * node_values[node, k]
                if len(labels):
                    counts[node, labels[row]] += part * weights[row]
                if part > most + 1e-12:
                    routed.leaf[row], most = node, part
                continue
            # The row leans to one child, by `lean`; the rest of it is shared out.
            value, threshold = values[tree.column[node], row], tree.threshold[node]
            first, chosen, lean, ramp = tree.first_child[node], NONE, 0.0, False
            if np.isnan(threshold) and not np.isnan(value):
                chosen = child_of_level(tree, node, int(value))
                lean = 0.0 if chosen == NONE else 1 - gates[node]
            elif not np.isnan(value):
                chosen, ramp = first + (value > threshold), True
                lean = min(1.0, abs(value - threshold) / gates[node]) if gates[node] else 1.0
            last = first + tree.n_children[node] - 1
            first, last = (chosen, chosen) if lean == 1 else (first, last)
            for child in range(last, first - 1, -1):
                share = lean * (child == chosen) + (1 - lean) * (0.5 if ramp else shares[child])
                pending[n_pending], parts[n_pending] = child, part * share
                n_pending += share > 0
