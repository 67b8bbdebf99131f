"""C4.5's pessimistic pruning, with subtree raising."""

from typing import NamedTuple

import numpy as np

from disjunct._arrays import Array, Flags, Floats, Ints
from disjunct._jit import helper, kernel
from disjunct.table.table import Table
from disjunct.tree.buckets import Buckets, empty_buckets, sort_by_branch, sort_by_side
from disjunct.tree.pessimism import CONFIDENCES, DEVIATES, leaf_estimate
from disjunct.tree.route import child_of_level
from disjunct.tree.structure import DETACHED, NONE, Draft, Tree, assemble

DEFAULT_CONFIDENCE = 0.25
SLACK = 0.1
TOLERANCE = 1e-9

# The steps of the walk. VISIT refreshes a node. When its branches are pruned, COMPARE tries the
# heaviest one on all of the node's rows (TRY), or on the other branches' rows where those can
# simply be added to its own (ADD). DECIDE then keeps the test, makes a leaf, or raises the branch.
VISIT, COMPARE, TRY, ADD, DECIDE = range(5)


class Span(NamedTuple):
    start: int
    stop: int


class Task(NamedTuple):
    """One step at one place. It works on its `own` rows, and on `share` of each `extra` row."""

    step: int
    place: int
    owner: int  # the node that the result is added to
    level: int  # the level or side that leads here
    own: Span
    extra: Span
    share: float
    top: int  # the first position past all the rows that waiting tasks still need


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

    _, latest = np.unique(filled[::-1, :2], axis=0, return_index=True)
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
    """Prune `state` bottom up; return a flat log of the empty leaves that received rows."""
    sums = np.empty(state.weights.shape[1])
    filled, n_filled = np.empty(0), 0
    tasks = [Task(VISIT, 0, NONE, 0, Span(0, len(rows)), Span(0, 0), 1.0, len(rows))]
    while tasks:
        task = tasks.pop()
        n_extra = task.extra.stop - task.extra.start
        if n_extra > 0:
            needed = task.top + task.own.stop - task.own.start + n_extra
            rows, weights = _with_room(rows, needed), _with_room(weights, needed)
            task = _gathered(task, rows, weights)
        node = state.holder[task.place]
        if task.step == COMPARE:
            tasks.append(_next_step(task, DECIDE))
            if state.column[state.holder[state.heaviest[node, 0]]] != NONE:
                tasks.append(_trial_of_heaviest(state, task))
            else:
                state.raised[node] = leaf_estimate(state.weights[node], state.confidence, state.z)
        elif task.step == DECIDE:
            if _decide(state, task):
                tasks.append(_next_step(task, VISIT))
        elif state.column[node] == NONE:
            _weigh(state, task, labels, rows, weights, sums)
            _add_leaf_errors(state, task, sums)
            is_empty = node == tree.otherwise[tree.parent[node]] and not tree.subsets
            if task.step == VISIT and is_empty:
                filled = _with_room(filled, n_filled + 3 + len(sums))
                n_filled += _log_filled(state, task, sums, filled[n_filled:])
            elif task.step == VISIT:
                _refresh(state, node, sums)
        else:
            if task.step == VISIT:
                _weigh(state, task, labels, rows, weights, sums)
                _refresh(state, node, sums)
                state.estimate[node] = 0.0
                state.additive[node] = not state.has_gaps[state.column[node]]
                tasks.append(_next_step(task, COMPARE))
            n_used = _sort_rows(tree, state, task, values, rows, weights, buckets)
            if task.step == VISIT:
                _note_heaviest(tree, state, task, buckets, n_used)
            known = 0.0
            for bucket in buckets.used[1:n_used]:
                known += buckets.weight[bucket]
            for position in range(1, n_used):
                tasks.append(_branch_task(tree, state, task, buckets, position, known))
            for bucket in buckets.used[:n_used]:
                buckets.end[bucket], buckets.weight[bucket] = 0, 0.0
    return filled[:n_filled]


@helper
def _next_step(task: Task, step: int) -> Task:
    return Task(step, task.place, task.owner, 0, task.own, Span(0, 0), 1.0, task.top)


@helper
def _gathered(task: Task, rows: Ints, weights: Floats) -> Task:
    """The task, with both of its spans copied into one at the top."""
    free = task.top
    for span, factor in ((task.own, 1.0), (task.extra, task.share)):
        for i in range(span.start, span.stop):
            rows[free], weights[free] = rows[i], weights[i] * factor
            free += 1
    own = Span(task.top, free)
    return Task(task.step, task.place, task.owner, task.level, own, Span(0, 0), 1.0, free)


@helper
def _trial_of_heaviest(state: Pruning, task: Task) -> Task:
    """The task that finds what the heaviest branch would err on all of the node's rows."""
    node = state.holder[task.place]
    branch, first, end = state.heaviest[node, 0], state.heaviest[node, 1], state.heaviest[node, 2]
    if state.additive[state.holder[branch]] and not state.has_gaps[state.column[node]]:
        state.raised[node] = state.estimate[state.holder[branch]]
        before, after = Span(task.own.start, first), Span(end, task.own.stop)
        return Task(ADD, branch, node, 0, before, after, 1.0, task.top)
    state.raised[node] = 0.0
    return Task(TRY, branch, node, 0, task.own, Span(0, 0), 1.0, task.top)


@helper
def _decide(state: Pruning, task: Task) -> bool:
    """Keep the test, make a leaf, or raise the heaviest branch. True if it was raised."""
    node = state.holder[task.place]
    as_leaf = leaf_estimate(state.weights[node], state.confidence, state.z)
    if as_leaf <= min(state.raised[node], state.estimate[node]) + SLACK:
        state.column[node], state.estimate[node], state.additive[node] = NONE, as_leaf, True
    elif state.raised[node] <= state.estimate[node] + SLACK:
        state.holder[task.place] = state.holder[state.heaviest[node, 0]]
        return True
    if task.owner != NONE:
        state.estimate[task.owner] += state.estimate[node]
        state.additive[task.owner] &= state.additive[node]
    return False


@helper
def _weigh(
    state: Pruning, task: Task, labels: Ints, rows: Ints, weights: Floats, sums: Floats
) -> None:
    """Put in `sums` the class weights that the task's rows give its node."""
    for k in range(len(sums)):
        sums[k] = state.weights[state.holder[task.place], k] if task.step == ADD else 0.0
    for i in range(task.own.start, task.own.stop):
        sums[labels[rows[i]]] += weights[i]


@helper
def _refresh(state: Pruning, node: int, sums: Floats) -> None:
    state.label[node] = _heaviest_class(sums, state.label[node])
    for k in range(len(sums)):
        state.weights[node, k] = sums[k]


@helper
def _add_leaf_errors(state: Pruning, task: Task, sums: Floats) -> None:
    errors = leaf_estimate(sums, state.confidence, state.z)
    if task.step == ADD:
        errors -= leaf_estimate(state.weights[state.holder[task.place]], state.confidence, state.z)
    if task.step != VISIT:
        state.raised[task.owner] += errors
    elif task.owner != NONE:
        state.estimate[task.owner] += errors


@helper
def _log_filled(state: Pruning, task: Task, sums: Floats, log: Floats) -> int:
    """Write (test, level, label, weights) for a level that now needs a leaf; return the length."""
    log[0], log[1] = task.owner, task.level
    log[2] = _heaviest_class(sums, state.label[state.holder[task.place]])
    for k in range(len(sums)):
        log[3 + k] = sums[k]
    state.additive[task.owner] = False
    return 3 + len(sums)


@helper
def _sort_rows(
    tree: Tree,
    state: Pruning,
    task: Task,
    values: Floats,
    rows: Ints,
    weights: Floats,
    buckets: Buckets,
) -> int:
    node, (start, stop) = state.holder[task.place], task.own
    cells, threshold = values[state.column[node]], tree.threshold[node]
    if state.has_gaps[state.column[node]] or np.isnan(threshold):
        return sort_by_branch(tree, node, cells, rows[start:stop], weights[start:stop], buckets)
    return sort_by_side(threshold, cells, rows[start:stop], weights[start:stop], buckets)


@helper
def _branch_task(
    tree: Tree, state: Pruning, task: Task, buckets: Buckets, position: int, known: float
) -> Task:
    """The same step, for one bucket's rows and its share of those with a gap."""
    node, bucket, start = state.holder[task.place], buckets.used[position], task.own.start
    child = tree.first_child[node] + bucket - 1
    if np.isnan(tree.threshold[node]) and not tree.subsets:
        child = child_of_level(tree, node, bucket - 1)
    own = Span(start + buckets.end[buckets.used[position - 1]], start + buckets.end[bucket])
    gaps, share = Span(start, start + buckets.end[0]), buckets.weight[bucket] / known
    owner = node if task.step == VISIT else task.owner
    return Task(task.step, child, owner, bucket - 1, own, gaps, share, task.top)


@helper
def _note_heaviest(tree: Tree, state: Pruning, task: Task, buckets: Buckets, n_used: int) -> None:
    """Record the node's heaviest branch; on a tie, the later."""
    most, most_bucket, node = 0.0, 0, state.holder[task.place]
    for position in range(1, n_used):
        bucket = buckets.used[position]
        tied = buckets.weight[bucket] >= most - TOLERANCE and bucket > most_bucket
        if buckets.weight[bucket] > most + TOLERANCE or tied:
            most, most_bucket = buckets.weight[bucket], bucket
            branch = _branch_task(tree, state, task, buckets, position, 1.0)
            state.heaviest[node, 0] = branch.place
            state.heaviest[node, 1], state.heaviest[node, 2] = branch.own
