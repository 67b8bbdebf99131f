"""Send rows down a tree.

A row with a gap goes down every branch, in proportion to the branches' training weights. A
numeric test may have a *gate*: a ramp, `width` to each side of its threshold, along which a row
passes from the first branch to the second.
"""

from typing import NamedTuple

import numpy as np

from disjunct._arrays import Floats, Ints
from disjunct._jit import kernel
from disjunct.tree.structure import NONE, Tree

# Rows that descend together, so that one's wait for memory is another's turn.
BATCH = 64


class Routed(NamedTuple):
    mixed: Floats  # [row]: the leaves' values, mixed by the row's share in each
    leaf: Ints  # [row]: the leaf that got most of it, the first on a tie


def branch_shares(tree: Tree) -> Floats:
    """Each node's share of its parent's training weight."""
    totals = tree.weights.sum(axis=1)
    shares = np.ones(tree.n_nodes)
    shares[1:] = totals[1:] / totals[tree.parent[1:]]
    return shares


def route(tree: Tree, values: Floats, node_values: Floats, widths: Floats | None = None) -> Routed:
    """Mix `node_values[leaf]` over the leaves that each row of `values[column, row]` reaches."""
    widths = np.zeros(tree.n_nodes) if widths is None else widths
    leaf = _descend(tree, values, widths)
    mixed = node_values.take(leaf, axis=0)
    divided = np.flatnonzero(tree.column[leaf] != NONE)
    shares = branch_shares(tree)
    for start in range(0, len(divided), 4096):  # in batches, since a row may reach many leaves
        rows = divided[start : start + 4096]
        ends, leaves, parts = _spread(tree, values.take(rows, 1), leaf[rows], widths, shares)
        starts = np.concatenate([[0], ends[:-1]])
        mixed[rows] = np.add.reduceat(node_values[leaves] * parts[:, None], starts)
        most = np.repeat(np.maximum.reduceat(parts, starts), ends - starts)
        winners = np.flatnonzero(parts >= most - 1e-12)
        leaf[rows] = leaves[winners[np.searchsorted(winners, starts)]]
    return Routed(mixed, leaf)


def own_leaves(tree: Tree, values: Floats, widths: Floats | None = None) -> Ints:
    return route(tree, values, np.empty((tree.n_nodes, 1)), widths).leaf


def memberships(
    tree: Tree, values: Floats, widths: Floats | None = None
) -> tuple[Ints, Ints, Floats]:
    """Every (row, leaf, share of the row) with a share above zero."""
    widths = np.zeros(tree.n_nodes) if widths is None else widths
    nodes = _descend(tree, values, widths)
    rows = np.arange(len(nodes))
    if (tree.column[nodes] == NONE).all():
        return rows, nodes, np.ones(len(nodes))
    ends, leaves, parts = _spread(tree, values, nodes, widths, branch_shares(tree))
    return np.repeat(rows, np.diff(ends, prepend=0)), leaves, parts


def tally(
    tree: Tree, values: Floats, labels: Ints, widths: Floats | None = None
) -> Floats:
    """The class weights [node, class] that these rows would give the tree."""
    counts = np.zeros(tree.weights.shape)
    for start in range(0, len(labels), 65_536):
        batch = slice(start, start + 65_536)
        rows, leaves, parts = memberships(tree, np.ascontiguousarray(values[:, batch]), widths)
        cells = leaves * counts.shape[1] + labels[batch][rows]
        counts += np.bincount(cells, parts, counts.size).reshape(counts.shape)
    add_to_ancestors(tree.parent, counts)
    return counts


@kernel
def add_to_ancestors(parent: Ints, counts: Floats) -> None:
    """Turn counts at the leaves into counts at every node."""
    for node in range(len(parent) - 1, 0, -1):
        for k in range(counts.shape[1]):
            counts[parent[node], k] += counts[node, k]


@kernel
def _child_of_level(tree: Tree, node: int, level: int) -> int:
    """The child that takes a level, or NONE if the row is to be treated as a gap."""
    levels = tree.route_level[tree.route_start[node] : tree.route_start[node + 1]]
    found = np.searchsorted(levels, level)
    if found < len(levels) and levels[found] == level:
        return int(tree.route_child[tree.route_start[node] + found])
    return int(tree.otherwise[node])


@kernel
def _descend(tree: Tree, values: Floats, widths: Floats) -> Ints:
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
                if abs(value - threshold) >= widths[node]:
                    child = tree.first_child[node] + (value > threshold)
                elif np.isnan(threshold) and not np.isnan(value):
                    child = _child_of_level(tree, np.int64(node), int(value))  # type: ignore[arg-type]
                else:
                    child = NONE
                if child != NONE:
                    nodes[row], moving[np.uint64(still_moving)] = child, row
                    still_moving += tree.column[np.uint64(child)] != NONE
            count = still_moving
    return nodes


@kernel
def _spread(
    tree: Tree, values: Floats, nodes: Ints, widths: Floats, shares: Floats
) -> tuple[Ints, Ints, Floats]:
    """From each row's node on, list its leaves in reading order: (ends, leaves, shares)."""
    ends = np.empty(len(nodes), np.int64)
    pending, pending_part = np.empty(len(shares), np.int64), np.empty(len(shares))
    leaves, parts = [0], [0.0]
    for row in range(len(nodes)):
        pending[0], pending_part[0], count = nodes[row], 1.0, 1
        while count:
            count -= 1
            node, part = pending[count], pending_part[count]
            if tree.column[node] == NONE:
                leaves.append(node)
                parts.append(part)
                continue
            value, threshold = values[tree.column[node], row], tree.threshold[node]
            first, child = tree.first_child[node], NONE
            if abs(value - threshold) >= widths[node]:
                child = first + (value > threshold)
            elif np.isnan(threshold) and not np.isnan(value):
                child = _child_of_level(tree, node, int(value))
            if child != NONE:
                pending[count] = child
                count += 1
                continue
            gate = 0.5 + (value - threshold) / (2 * widths[node])  # NaN for a gap
            for child in range(first + tree.n_children[node] - 1, first - 1, -1):
                share = shares[child] if np.isnan(gate) else gate if child > first else 1 - gate
                pending[count], pending_part[count] = child, part * share
                count += share > 0
        ends[row] = len(leaves) - 1
    leaf_array, part_array = np.empty(len(leaves) - 1, np.int64), np.empty(len(leaves) - 1)
    for i in range(len(leaf_array)):
        leaf_array[i], part_array[i] = leaves[i + 1], parts[i + 1]
    return ends, leaf_array, part_array
