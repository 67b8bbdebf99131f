"""C4.5's pessimistic pruning, with subtree raising."""

import math
from typing import NamedTuple

import numpy as np

from disjunct._arrays import Array, Flags, Floats, Ints
from disjunct._jit import helper, kernel
from disjunct.data.table import Table
from disjunct.tree.buckets import Buckets, empty_buckets, sort_by_branch, sort_by_side
from disjunct.tree.route import child_of_level
from disjunct.tree.structure import DETACHED, NONE, Draft, Tree, assemble

DEFAULT_CONFIDENCE = 0.25
# C4.5 interpolates its normal deviate between these (confidence, z) points.
CONFIDENCES = (0, 0.001, 0.005, 0.01, 0.05, 0.10, 0.20, 0.40, 1)
DEVIATES = (4.0, 3.09, 2.58, 2.33, 1.65, 1.28, 0.84, 0.25, 0)
SLACK = 0.1
TOLERANCE = 1e-9

# The steps of the walk. VISIT refreshes a node. When its branches are pruned, COMPARE tries the
# heaviest one on all of the node's rows (TRY), or on the other branches' rows where those can
# simply be added to its own (ADD). DECIDE then keeps the test, makes a leaf, or raises the branch.
VISIT, COMPARE, TRY, ADD, DECIDE = range(5)


class Pruning(NamedTuple):
    """The tree as it changes. A *place* is a position in the grown tree."""

    holder: Ints  # [place]: the node that now stands there
    column: Ints
    label: Ints
    weights: Floats
    estimate: Floats  # [node]: its errors, summed over its branches
    raised: Floats  # [node]: the errors of its heaviest branch, given all of its rows
    heaviest: Ints  # [node]: that branch's place, first row and end
    additive: Flags  # [node]: more rows would leave the paths of its present rows as they are
    has_gaps: Flags  # [column]
    confidence: float
    z: float


def prune(tree: Tree, table: Table, weights: Floats, confidence: float) -> Tree:
    """Prune a tree on the rows and weights that grew it."""
    size = tree.n_nodes
    state = Pruning(
        holder=np.arange(size),
        column=tree.column.copy(),
        label=tree.label.copy(),
        weights=tree.weights.copy(),
        estimate=np.zeros(size),
        raised=np.zeros(size),
        heaviest=np.zeros((size, 3), np.int64),
        additive=np.zeros(size, np.bool_),
        has_gaps=np.isnan(table.values.min(axis=1)),
        confidence=float(confidence),
        z=float(np.interp(confidence, CONFIDENCES, DEVIATES)),
    )
    buckets = empty_buckets(table)
    rows, weights = np.arange(table.n_rows), weights.astype(np.float64)
    filled = _walk(tree, state, buckets, table.values, table.labels, rows, weights)
    draft = _draft(tree, state, filled.reshape(-1, 3 + table.n_classes))
    return assemble(draft, table.n_levels, tree.subsets)


def _draft(tree: Tree, state: Pruning, filled: Floats) -> Draft:
    """The pruned nodes, plus a leaf for each (test, level, label, weights) that raising filled."""
    key = np.arange(tree.n_nodes) - tree.first_child[tree.parent]
    key[0] = 0
    if not tree.subsets:
        key[tree.route_child] = tree.route_level
    routes = np.column_stack([tree.route_owner(), tree.route_level, key[tree.route_child]])

    # A raised node stands at several places, of which the highest is the one still in the tree.
    nodes, places = np.unique(state.holder, return_index=True)
    parent = np.full(tree.n_nodes, DETACHED)
    parent[nodes], key[nodes] = tree.parent[places], key[places]
    parent[tree.is_empty()] = DETACHED

    _, latest = np.unique(filled[::-1, 0] + 1j * filled[::-1, 1], return_index=True)
    filled = filled[::-1][latest]
    test, level, label = filled[:, :3].T.astype(np.int64)
    return Draft(
        parent=np.concatenate([parent, test]),
        key=np.concatenate([key, level]),
        column=np.concatenate([state.column, np.full(len(test), NONE)]),
        threshold=np.concatenate([tree.threshold, np.full(len(test), np.nan)]),
        label=np.concatenate([state.label, label]),
        weights=np.concatenate([state.weights, filled[:, 3:]]),
        routes=np.concatenate([routes, np.column_stack([test, level, level])]),
        empty_label=np.concatenate([tree.label, label]),
    )


@helper
def _upper_limit(total: float, errors: float, z: float) -> float:
    if errors + 0.5 >= total:
        return 0.67 * (total - errors)
    f = errors + 0.5
    root = math.sqrt(z * z * (f * (1 - f / total) + z * z / 4))
    return total * (f + z * z / 2 + root) / (total + z * z) - errors


@helper
def _leaf_estimate(weights: Floats, confidence: float, z: float) -> float:
    """The errors that a leaf with these class weights is expected to make."""
    total, heaviest = 0.0, 0.0
    for k in range(len(weights)):
        total += weights[k]
        heaviest = max(heaviest, weights[k])
    errors = total - heaviest
    if errors >= 0.9999:
        return errors + _upper_limit(total, errors, z)
    if total == 0:
        return 0.0
    flawless: float = total * (1 - confidence ** (1 / total))
    if errors < 1e-6:
        return errors + flawless
    return errors + flawless + errors * (_upper_limit(total, 1.0, z) - flawless)


@helper
def _heaviest_class(weights: Floats, label: int) -> int:
    """The heaviest class; `label` stays on a tie."""
    for k in range(len(weights)):
        if weights[k] > weights[label] + TOLERANCE:
            label = k
    return label


@kernel
def _with_room(array: Array, needed: int) -> Array:
    if needed <= len(array):
        return array
    longer = np.empty(2 * needed, array.dtype)
    for i in range(len(array)):
        longer[i] = array[i]
    return longer


@kernel
def _walk(
    tree: Tree,
    state: Pruning,
    buckets: Buckets,
    values: Floats,
    labels: Ints,
    rows: Ints,
    weights: Floats,
) -> Floats:
    """Prune `state` bottom up; return a flat log of the empty leaves that received rows.

    A task works on rows[start:stop], and on `share` of rows[extra:extra_stop] if there are any.
    Those two spans are then copied to `top`, past all that waiting tasks still need. The task's
    result is added to the node `owner`.
    """
    sums = np.empty(state.weights.shape[1])
    filled, n_filled = np.empty(0), 0
    tasks = [(VISIT, 0, NONE, 0, 0, len(rows), 0, 0, 1.0, len(rows))]
    while tasks:
        step, place, owner, level, start, stop, extra, extra_stop, share, top = tasks.pop()
        node = state.holder[place]
        if extra_stop > extra:
            needed = top + stop - start + extra_stop - extra
            rows, weights = _with_room(rows, needed), _with_room(weights, needed)
            free = top
            for first, end, factor in ((start, stop, 1.0), (extra, extra_stop, share)):
                for i in range(first, end):
                    rows[free], weights[free] = rows[i], weights[i] * factor
                    free += 1
            start, stop, top = top, free, free

        if step == COMPARE:
            branch, first, end = state.heaviest[node]
            inner = state.holder[branch]
            tasks.append((DECIDE, place, owner, 0, start, stop, 0, 0, 1.0, top))
            if state.column[inner] == NONE:
                state.raised[node] = _leaf_estimate(state.weights[node], state.confidence, state.z)
            elif state.additive[inner] and not state.has_gaps[state.column[node]]:
                state.raised[node] = state.estimate[inner]
                tasks.append((ADD, branch, node, 0, start, first, end, stop, 1.0, top))
            else:
                state.raised[node] = 0.0
                tasks.append((TRY, branch, node, 0, start, stop, 0, 0, 1.0, top))
            continue

        if step == DECIDE:
            as_leaf = _leaf_estimate(state.weights[node], state.confidence, state.z)
            if as_leaf <= min(state.raised[node], state.estimate[node]) + SLACK:
                state.column[node], state.estimate[node], state.additive[node] = NONE, as_leaf, True
            elif state.raised[node] <= state.estimate[node] + SLACK:
                state.holder[place] = state.holder[state.heaviest[node, 0]]
                tasks.append((VISIT, place, owner, 0, start, stop, 0, 0, 1.0, top))
                continue
            if owner != NONE:
                state.estimate[owner] += state.estimate[node]
                state.additive[owner] &= state.additive[node]
            continue

        column = state.column[node]
        shared = node == tree.otherwise[tree.parent[node]] and not tree.subsets
        if step == VISIT or column == NONE:
            for k in range(len(sums)):
                sums[k] = state.weights[node, k] if step == ADD else 0.0
            for i in range(start, stop):
                sums[labels[rows[i]]] += weights[i]
        if step == VISIT and shared:
            filled = _with_room(filled, n_filled + 3 + len(sums))
            filled[n_filled], filled[n_filled + 1] = owner, level
            filled[n_filled + 2] = _heaviest_class(sums, state.label[node])
            for k in range(len(sums)):
                filled[n_filled + 3 + k] = sums[k]
            n_filled += 3 + len(sums)
            state.additive[owner] = False
        elif step == VISIT:
            state.label[node] = _heaviest_class(sums, state.label[node])
            for k in range(len(sums)):
                state.weights[node, k] = sums[k]

        if column == NONE:
            errors = _leaf_estimate(sums, state.confidence, state.z)
            if step == ADD:
                errors -= _leaf_estimate(state.weights[node], state.confidence, state.z)
            if step != VISIT:
                state.raised[owner] += errors
            elif owner != NONE:
                state.estimate[owner] += errors
            continue

        if step == VISIT:
            state.estimate[node], state.additive[node] = 0.0, not state.has_gaps[column]
            tasks.append((COMPARE, place, owner, 0, start, stop, 0, 0, 1.0, top))
            owner = node
        own_rows, own_weights = rows[start:stop], weights[start:stop]
        threshold = tree.threshold[node]
        if state.has_gaps[column] or np.isnan(threshold):
            n_used = sort_by_branch(tree, node, values[column], own_rows, own_weights, buckets)
        else:
            n_used = sort_by_side(threshold, values[column], own_rows, own_weights, buckets)
        known, most, most_bucket = 0.0, 0.0, 0
        for bucket in buckets.used[1:n_used]:
            known += buckets.weight[bucket]
        gap_stop = first = start + buckets.end[0]
        for bucket in buckets.used[1:n_used]:
            end, weight = start + buckets.end[bucket], buckets.weight[bucket]
            child = tree.first_child[node] + bucket - 1
            if np.isnan(tree.threshold[node]) and not tree.subsets:
                child = child_of_level(tree, node, bucket - 1)
            tied = weight >= most - TOLERANCE and bucket > most_bucket
            if step == VISIT and (weight > most + TOLERANCE or tied):
                most, most_bucket = weight, bucket
                state.heaviest[node, 0] = child
                state.heaviest[node, 1], state.heaviest[node, 2] = first, end
            share = weight / known
            tasks.append((step, child, owner, bucket - 1, first, end, start, gap_stop, share, top))
            first = end
        for bucket in buckets.used[:n_used]:
            buckets.end[bucket], buckets.weight[bucket] = 0, 0.0
    return filled[:n_filled]
