"""The life of a node: it is opened, given a test, and its rows are parted among its branches."""

import numpy as np

from disjunct._arrays import Floats, Ints
from disjunct._jit import helper, kernel
from disjunct.tree.growth.impurity import total_of
from disjunct.tree.growth.levels import merge_levels, subset_branches, weigh_levels
from disjunct.tree.growth.offers import choose_column, scan_columns
from disjunct.tree.growth.partition import partition_columns, set_side
from disjunct.tree.growth.state import (
    COLUMN,
    DEPTH,
    GAP_START,
    GAP_STOP,
    KEY,
    N_NODES,
    N_ROUTES,
    N_SLOTS,
    N_TASKS,
    PARENT,
    RANK_ABOVE,
    RANK_BELOW,
    SPAN_START,
    SPAN_STOP,
    START,
    STOP,
    TWO_WAY,
    UNIT,
    UNIT_WEIGHTS,
    WEIGHT_TOLERANCE,
    Growth,
    Recipe,
    count_known,
    row_of,
    value_end,
)


@helper
def _merge_gaps(cells: Ints, start: int, stop: int, gap_start: int, gap_stop: int) -> None:
    """Merge the sorted gap span into the sorted span that starts at `start`, from the back."""
    own, gap = stop - 1, gap_stop - 1
    place = stop + gap_stop - gap_start - 1
    while gap >= gap_start:
        mine, other = cells[own], cells[np.uint64(gap)]
        take_mine = (own >= start) & (mine > other)
        cells[np.uint64(place)] = mine if take_mine else other
        own -= take_mine
        gap -= 1 - take_mine
        place -= 1


@helper
def _weigh(cells: Ints, unit: bool, weight_of: Floats, recipe: Recipe, into: Floats) -> bool:
    """Find these rows' class weights, and whether each weighs 1, which `unit` may already tell."""
    if unit and len(into) == 2:
        ones = 0
        for position in range(len(cells)):
            ones += cells[position] & 1
        into[0], into[1] = len(cells) - ones, ones
        return True
    unit = True
    for position in range(len(cells)):
        weight = weight_of[row_of(cells[position], recipe)]
        into[cells[position] & recipe.class_mask] += weight
        unit &= weight == 1.0
    return unit


@kernel
def open_node(growth: Growth, recipe: Recipe) -> bool:
    """Turn the top task into a leaf; if it may be split, make it the open node and say so."""
    state, cells, weight_of = growth.state, growth.cells[0], growth.weight_of
    state[N_TASKS] -= 1
    task, node = growth.tasks[state[N_TASKS]], state[N_NODES]
    state[N_NODES] += 1
    for field in range(COLUMN):
        growth.nodes[node, field] = task[field]
    growth.nodes[node, COLUMN] = -1

    weights, unit = growth.node_weights[node], task[GAP_START] == task[GAP_STOP]
    unit &= _weigh(cells[task[START] : task[STOP]], task[UNIT] == 1, weight_of, recipe, weights)
    for position in range(task[GAP_START], task[GAP_STOP]):
        weight = growth.gap_weights[position] * growth.task_shares[state[N_TASKS]]
        weight_of[row_of(cells[position], recipe)] = weight
        weights[cells[position] & recipe.class_mask] += weight

    total, heaviest = total_of(weights), 0.0
    for k in range(len(weights)):
        heaviest = max(heaviest, weights[k])
    too_light = total < 2 * recipe.min_cases - WEIGHT_TOLERANCE
    if too_light or total - heaviest <= WEIGHT_TOLERANCE or task[DEPTH] >= recipe.max_depth:
        return False
    for column in range(len(growth.cells)):
        _merge_gaps(growth.cells[column], task[START], task[STOP], task[GAP_START], task[GAP_STOP])
    state[SPAN_START], state[UNIT_WEIGHTS] = task[START], unit
    state[SPAN_STOP] = task[STOP] + task[GAP_STOP] - task[GAP_START]
    return True


@helper
def _assign(growth: Growth, recipe: Recipe, cells: Ints, branch: int, weigh: bool) -> float:
    """Send these rows to a branch (-1 for those with a gap), and weigh them if asked."""
    weight = 0.0
    if growth.state[TWO_WAY]:
        for position in range(len(cells)):
            set_side(growth.side_of, cells[position], branch, recipe)
        return weight
    for position in range(len(cells)):
        growth.slot_of[row_of(cells[position], recipe)] = branch + 1
        weight += growth.weight_of[row_of(cells[position], recipe)] if weigh else 0.0
    return weight


@kernel
def split_node(growth: Growth, recipe: Recipe) -> bool:
    """Give the open node its best test, if any: assign the rows to slots and queue the branches."""
    column = choose_column(growth.offers, growth.averaged, recipe.criterion)
    if column < 0:
        return False
    state, weight_of, starts = growth.state, growth.weight_of, growth.slot_starts
    node, nominal = state[N_NODES] - 1, growth.n_levels[column] > 0
    span = growth.cells[column][state[SPAN_START] : state[SPAN_STOP]]
    known = np.empty(growth.node_weights.shape[1])
    cells = span[: count_known(span, growth.node_weights[node], weight_of, recipe, known)]
    cut = int(growth.offers[column, 2])
    growth.nodes[node, COLUMN] = column
    growth.nodes[node, RANK_BELOW] = cells[cut - 1] >> recipe.rank_shift
    growth.nodes[node, RANK_ABOVE] = cells[cut] >> recipe.rank_shift
    branch_of_level = starts[:0]
    if nominal and recipe.subsets:
        groups = weigh_levels(cells, len(known), weight_of, recipe)
        home = merge_levels(
            groups, known, total_of(growth.node_weights[node]), growth.xlogx, recipe
        )
        branch_of_level = subset_branches(groups, home)

    # Walk the pieces of the column: the two sides of the cut, or one level after another.
    tasks, shares = growth.tasks[state[N_TASKS] :], growth.task_shares[state[N_TASKS] :]
    n_branches, piece, position, has_gaps = 0, 0, 0, len(cells) < len(span)
    state[TWO_WAY] = not (nominal or has_gaps)
    while position < len(cells):
        first, level = position, cells[position] >> recipe.rank_shift
        stop = cut if position < cut else len(cells)
        branch = branch_of_level[piece] if len(branch_of_level) else piece
        while n_branches <= branch:
            tasks[n_branches, STOP], shares[n_branches] = 0, 0.0
            n_branches += 1
        if nominal:
            stop = value_end(cells, first, recipe)
        weight, position = _assign(growth, recipe, cells[first:stop], branch, has_gaps), stop
        tasks[branch, KEY] = level if nominal and not recipe.subsets else branch
        tasks[branch, STOP] += position - first
        shares[branch] += weight / total_of(known)
        if nominal:
            route = growth.routes[state[N_ROUTES]]
            route[0], route[1], route[2] = node, level, tasks[branch, KEY]
            state[N_ROUTES] += 1
        piece += 1
    _assign(growth, recipe, span[len(cells) :], -1, False)

    starts[0], starts[1] = 0, len(span) - len(cells)
    for branch in range(n_branches):
        task, offset = tasks[branch], state[SPAN_START]
        starts[branch + 2] = starts[branch + 1] + task[STOP]
        task[PARENT], task[DEPTH] = node, growth.nodes[node, DEPTH] + 1
        task[UNIT] = state[UNIT_WEIGHTS]
        task[START], task[STOP] = offset + starts[branch + 1], offset + starts[branch + 2]
        task[GAP_START], task[GAP_STOP] = offset, offset + starts[1]
    state[N_TASKS] += n_branches
    state[N_SLOTS] = n_branches + 1
    return True


@kernel
def next_size(growth: Growth) -> int:
    """The rows of the top task: 0 if there is none, -1 if some array lacks the room for it."""
    state, branches = growth.state, len(growth.slot_starts)
    if state[N_TASKS] == 0:
        return 0
    task = growth.tasks[state[N_TASKS] - 1]
    stop = task[STOP] + task[GAP_STOP] - task[GAP_START]
    fits = stop <= growth.cells.shape[1] and state[N_NODES] < len(growth.nodes)
    fits &= state[N_TASKS] + branches <= len(growth.tasks)
    fits &= state[N_ROUTES] + branches <= len(growth.routes)
    return int(stop - task[START]) if fits else -1


@kernel
def grow_small_nodes(
    growth: Growth, recipe: Recipe, spare: Ints, first: int, stop: int, limit: int
) -> None:
    """Grow nodes until none is left, room runs out, or the next has `limit` rows or more."""
    while 0 < next_size(growth) < limit:
        if open_node(growth, recipe):
            scan_columns(growth, recipe, first, stop)
            if split_node(growth, recipe):
                partition_columns(growth, recipe, spare, first, stop)
