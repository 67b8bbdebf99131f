"""The kernels that grow a tree. They call each other, so Numba's cache needs them in one file.

Every column keeps the rows in sorted order, one integer (a *cell*) per row, holding its rank,
row number and class. A node owns the same span of every column. Splitting it reorders that span
into [rows with a gap | first branch | second branch | ...], each part still sorted. The last
branch is grown first, so the space past a node is always free, and a branch can merge the rows
with a gap into its own span when its turn comes.
"""

import math
from typing import NamedTuple

import numpy as np

from disjunct._arrays import Array, Flags, Floats, Ints
from disjunct._jit import helper, kernel

GAIN_RATIO, GAIN, HELLINGER = range(3)
EPSILON = 1e-3
WEIGHT_TOLERANCE = 1e-9
GAIN_TOLERANCE = 1e-12
NOT_OFFERED = -1.0
# With more groups of levels than this, only neighbours in class share are tried for a merge.
ALL_PAIRS_LIMIT = 24
SHORTEST_BLOCK = 16

Best = tuple[float, int, float]  # a cut's impurity, position, and weight on the left

# The fields of a node, and of a task: a node that is waiting to be grown.
PARENT, KEY, DEPTH, COLUMN, RANK_BELOW, RANK_ABOVE = range(6)
UNIT, START, STOP, GAP_START, GAP_STOP = range(3, 8)
# The fields of `Growth.state`.
N_TASKS, N_NODES, N_ROUTES, SPAN_START, SPAN_STOP, UNIT_WEIGHTS, TWO_WAY, N_SLOTS = range(8)


class Recipe(NamedTuple):
    """The settings, and how a cell is packed."""

    criterion: int
    min_cases: float
    max_depth: int
    subsets: bool
    class_mask: int
    row_shift: int
    row_mask: int
    rank_shift: int
    gap_rank: int


class Growth(NamedTuple):
    """All that a half-grown tree consists of. The caller enlarges arrays that run short."""

    state: Ints
    cells: Ints  # [column, position]
    weight_of: Floats  # each row's weight in the open node
    gap_weights: Floats  # by position: what a row with a gap weighed in the node that split
    slot_of: Ints  # each row's part of the open node: 0 for a gap, 1 + key for a branch
    side_of: Array  # in its place at a cut with no gaps: 0 or 1, in bytes that stay in the cache
    slot_starts: Ints
    tasks: Ints
    task_shares: Floats
    nodes: Ints
    node_weights: Floats
    routes: Ints
    offers: Floats  # [column]: gain, split information, position of the cut
    n_levels: Ints
    averaged: Flags  # the columns whose gain counts toward the average
    xlogx: Floats  # x log x for whole x


@helper
def _row(cell: int, recipe: Recipe) -> int:
    return np.uint64((cell >> recipe.row_shift) & recipe.row_mask)  # type: ignore[return-value]


@helper
def _differ(cell: int, other: int, recipe: Recipe) -> bool:
    """Whether two cells hold different values."""
    return (cell ^ other) >> recipe.rank_shift != 0


@helper
def _xlogx(x: float, table: Floats) -> float:
    whole = int(x)
    if whole == x and 0 <= whole < len(table):
        return float(table[whole])
    return x * math.log2(x) if x > 0 else 0.0


@helper
def _total(weights: Floats) -> float:
    total = 0.0
    for k in range(len(weights)):
        total += weights[k]
    return total


@helper
def _impurity(weights: Floats, known: Floats, criterion: int, table: Floats) -> float:
    """What one branch leaves unexplained: its entropy, or its classes' overlap, times weight."""
    total, parts = 0.0, 0.0
    if criterion != HELLINGER:
        for k in range(len(weights)):
            total += weights[k]
            parts += _xlogx(weights[k], table)
        return _xlogx(total, table) - parts
    present = 0
    for k in range(len(weights)):
        present += known[k] > WEIGHT_TOLERANCE
        if weights[k] > WEIGHT_TOLERANCE:
            total += math.sqrt(weights[k] / known[k])
            parts += weights[k] / known[k]
    return _total(known) * (total * total - parts) / max(1, present * (present - 1))


@helper
def _add_value(cells: Ints, start: int, weight_of: Floats, recipe: Recipe, into: Floats) -> int:
    """Add the rows that share the value at `start` to `into`; return where the next one starts."""
    stop = start
    while stop < len(cells) and not _differ(cells[stop], cells[start], recipe):
        into[cells[stop] & recipe.class_mask] += weight_of[_row(cells[stop], recipe)]
        stop += 1
    return stop


@helper
def _cut_range(cells: Ints, least: float, weight_of: Floats, recipe: Recipe) -> tuple[int, int]:
    """The first and last cut that leave `least` weight on each side. Cut p lies before cell p."""
    first, weight = 0, WEIGHT_TOLERANCE
    while first < len(cells):
        if weight >= least and _differ(cells[first], cells[first - 1], recipe):
            break
        weight += weight_of[_row(cells[first], recipe)]
        first += 1
    last, weight = len(cells) - 1, WEIGHT_TOLERANCE
    while last >= first:
        weight += weight_of[_row(cells[last], recipe)]
        if weight >= least and _differ(cells[last], cells[last - 1], recipe):
            break
        last -= 1
    return first, last


class Scan(NamedTuple):
    """What the search for a column's best cut works with."""

    known: Floats  # class weights: of the rows with a value, and on each side of a cut
    left: Floats
    right: Floats
    marks: Floats  # [block]: its first cut, the two class weights left of that, and its impurity
    unit: bool  # whether every row weighs 1
    weight_of: Floats
    xlogx: Floats


@helper
def _cut_impurity(scan: Scan, criterion: int) -> float:
    for k in range(len(scan.known)):
        scan.right[k] = scan.known[k] - scan.left[k]
    left = _impurity(scan.left, scan.known, criterion, scan.xlogx)
    return left + _impurity(scan.right, scan.known, criterion, scan.xlogx)


@helper
def _try_cuts(cells: Ints, cut: int, last: int, best: Best, scan: Scan, recipe: Recipe) -> Best:
    """Improve on `best` with the cuts from `cut`, where `scan.left` stands, to `last`.

    Gain is convex along a run of one class, so only the ends of runs are evaluated.
    """
    tolerance = GAIN_TOLERANCE * _total(scan.known)
    while True:
        impurity = _cut_impurity(scan, recipe.criterion)
        if impurity < best[0] - tolerance:
            best = (impurity, cut, _total(scan.left))
        if cut == last:
            return best
        label, end = cells[cut] & recipe.class_mask, cut + 1
        while end < last and cells[np.uint64(end)] & recipe.class_mask == label:
            end += 1
        while end > cut and not _differ(cells[end], cells[end - 1], recipe):
            end -= 1
        if end == cut:  # the next value holds several classes
            end = _add_value(cells, cut, scan.weight_of, recipe, scan.left)
        elif scan.unit:
            scan.left[label] += end - cut
        else:
            for cell in cells[cut:end]:
                scan.left[label] += scan.weight_of[_row(cell, recipe)]
        cut = end


@helper
def _add_two_classes(cells: Ints, scan: Scan, recipe: Recipe) -> None:
    """Add these rows to `scan.left`, without a branch per row."""
    ones, first, second = 0, 0.0, 0.0
    if scan.unit:
        for position in range(len(cells)):
            ones += cells[position] & 1
        first, second = len(cells) - ones, ones
    else:
        for position in range(len(cells)):
            weight, label = scan.weight_of[_row(cells[position], recipe)], cells[position] & 1
            first += weight * (1 - label)
            second += weight * label
    scan.left[0] += first
    scan.left[1] += second


@helper
def _try_blocks(cells: Ints, cut: int, last: int, scan: Scan, recipe: Recipe) -> Best:
    """`_try_cuts` for two classes, skipping the blocks of cuts that cannot be best.

    A block's cuts lie in a rectangle of class weights, and gain, being convex, peaks at a corner.
    """
    marks, count, to_beat = scan.marks, 0, np.inf
    length = max(SHORTEST_BLOCK, int(math.sqrt(len(cells)) / 2))
    while True:
        marks[count, 0], marks[count, 1], marks[count, 2] = cut, scan.left[0], scan.left[1]
        marks[count, 3] = _cut_impurity(scan, recipe.criterion)
        to_beat = min(to_beat, marks[count, 3])
        if cut == last:
            break
        end = min(cut + length, last)
        while not _differ(cells[end], cells[end - 1], recipe):
            end += 1
        _add_two_classes(cells[cut:end], scan, recipe)
        cut, count = end, count + 1

    best, to_beat = (np.inf, 0, 0.0), to_beat + 1e3 * GAIN_TOLERANCE * _total(scan.known)
    for block in range(count):
        start, end = marks[block], marks[block + 1]
        least = min(start[3], end[3])
        for first, second in ((start[1], end[2]), (end[1], start[2])):
            scan.left[0], scan.left[1] = first, second
            least = min(least, _cut_impurity(scan, recipe.criterion))
        if least <= min(to_beat, best[0]):
            scan.left[0], scan.left[1] = start[1], start[2]
            best = _try_cuts(cells, int(start[0]), int(end[0]), best, scan, recipe)
    return best


@helper
def _best_cut(cells: Ints, scan: Scan, recipe: Recipe) -> tuple[float, float, int]:
    """A numeric column's (gain times weight, x log x of the branch weights, cut)."""
    total, n_classes = _total(scan.known), len(scan.known)
    least = 0.1 * total / n_classes
    least = recipe.min_cases if least <= recipe.min_cases else min(least, 25.0)
    first, last = _cut_range(cells, max(least, recipe.min_cases), scan.weight_of, recipe)
    if first > last:
        return NOT_OFFERED, 0.0, 0
    for k in range(n_classes):
        scan.left[k] = 0.0
    for cell in cells[:first]:
        scan.left[cell & recipe.class_mask] += scan.weight_of[_row(cell, recipe)]
    if n_classes == 2 and last - first > 4 * SHORTEST_BLOCK:
        impurity, cut, left = _try_blocks(cells, first, last, scan, recipe)
    else:
        impurity, cut, left = _try_cuts(cells, first, last, (np.inf, 0, 0.0), scan, recipe)

    gain = _impurity(scan.known, scan.known, recipe.criterion, scan.xlogx) - impurity
    if recipe.criterion != HELLINGER:
        if least < recipe.min_cases:  # some cuts are allowed, and so counted, but never taken
            first, last = _cut_range(cells, least, scan.weight_of, recipe)
        allowed = 0
        for position in range(first, last + 1):
            allowed += _differ(cells[np.uint64(position)], cells[np.uint64(position - 1)], recipe)
        gain -= math.log2(allowed)
    spread = _xlogx(left, scan.xlogx) + _xlogx(total - left, scan.xlogx)
    return (gain if gain > GAIN_TOLERANCE * total else NOT_OFFERED), spread, cut


@kernel
def _weigh_levels(cells: Ints, n_classes: int, weight_of: Floats, recipe: Recipe) -> Floats:
    """The class weights of each level that is present, in the order of the levels."""
    count = 1
    for position in range(1, len(cells)):
        count += _differ(cells[position], cells[position - 1], recipe)
    groups, start = np.zeros((count, n_classes)), 0
    for level in range(count):
        start = _add_value(cells, start, weight_of, recipe, groups[level])
    return groups


@helper
def _score_groups(
    groups: Floats, known: Floats, table: Floats, recipe: Recipe
) -> tuple[float, float, int]:
    """(Gain times weight, x log x of the branch weights, branches that weigh enough)."""
    gain, spread, heavy = _impurity(known, known, recipe.criterion, table), 0.0, 0
    for group in range(len(groups)):
        weight = _total(groups[group])
        gain -= _impurity(groups[group], known, recipe.criterion, table)
        spread += _xlogx(weight, table)
        heavy += weight >= recipe.min_cases - WEIGHT_TOLERANCE
    return max(gain, 0.0), spread, heavy


@kernel
def _by_class_share(groups: Floats) -> Ints:
    """The groups in order of their mean class number, ties in level order (a Shell sort)."""
    order, means = np.empty(len(groups), np.int64), np.zeros(len(groups))
    for group in range(len(groups)):
        order[group] = group
        for k in range(groups.shape[1]):
            means[group] += k * groups[group, k] / _total(groups[group])
    step = len(order)
    while step > 1:
        step = (step + 1) // 3
        for place in range(step, len(order)):
            while place >= step:
                a, b = order[place - step], order[place]
                if means[a] < means[b] or (means[a] == means[b] and a < b):
                    break
                order[place - step], order[place] = b, a
                place -= step
    return order


@kernel
def merge_levels(
    groups: Floats, known: Floats, node_weight: float, table: Floats, recipe: Recipe
) -> Ints:
    """Merge groups in place, the best pair first, while the gain ratio improves.

    Returns the group that each level ended in; a group that was merged away weighs nothing.
    """
    live, count = _by_class_share(groups), len(groups)
    home, both = np.empty(count, np.int64), np.empty(len(known))
    for level in range(count):
        home[level] = level
    whole = _xlogx(node_weight, table) - _xlogx(node_weight - _total(known), table)
    gain, spread, heavy = _score_groups(groups, known, table, recipe)
    least = recipe.min_cases - WEIGHT_TOLERANCE
    while count > 2:
        # Until two branches weigh enough the test is not allowed, so any merge is a gain.
        best = gain / (whole - spread) + GAIN_TOLERANCE if heavy >= 2 else -1.0
        choice = (-1, -1, 0.0, 0.0, 0)
        for i in range(count - 1):
            for j in range(i + 1, count if count <= ALL_PAIRS_LIMIT else i + 2):
                a, b = groups[live[i]], groups[live[j]]
                for k in range(len(known)):
                    both[k] = a[k] + b[k]
                loss = _impurity(both, known, recipe.criterion, table)
                new_spread, new_heavy = spread + _xlogx(_total(both), table), heavy
                new_heavy += _total(both) >= least
                for part in (a, b):
                    loss -= _impurity(part, known, recipe.criterion, table)
                    new_spread -= _xlogx(_total(part), table)
                    new_heavy -= _total(part) >= least
                ratio = (gain - loss) / (whole - new_spread)
                free = loss <= WEIGHT_TOLERANCE  # the same class shares: no need to look further
                if new_heavy >= min(heavy, 2) and (free or ratio > best):
                    best = np.inf if free else ratio + GAIN_TOLERANCE
                    choice = (i, j, gain - loss, new_spread, new_heavy)
                if best == np.inf:
                    break
            if best == np.inf:
                break
        if choice[0] < 0:
            break
        i, j, gain, spread, heavy = choice
        for k in range(len(known)):
            groups[live[i], k] += groups[live[j], k]
            groups[live[j], k] = 0.0
        home[live[j]] = live[i]
        count -= 1
        for place in range(j, count):
            live[place] = live[place + 1]
    for level in range(len(home)):
        while home[home[level]] != home[level]:
            home[level] = home[home[level]]
    return home


@helper
def _count_known(
    cells: Ints, node_weights: Floats, weight_of: Floats, recipe: Recipe, known: Floats
) -> int:
    """How many cells come before the gaps; `known` receives their class weights."""
    for k in range(len(known)):
        known[k] = node_weights[k]
    stop = len(cells)
    while stop > 0 and cells[stop - 1] >> recipe.rank_shift == recipe.gap_rank:
        stop -= 1
        known[cells[stop] & recipe.class_mask] -= weight_of[_row(cells[stop], recipe)]
    return stop


@kernel
def scan_columns(growth: Growth, recipe: Recipe, first: int, stop: int) -> None:
    """Record the test that each of these columns offers for the open node."""
    state, weight_of, table = growth.state, growth.weight_of, growth.xlogx
    node_weights = growth.node_weights[state[N_NODES] - 1]
    total, unit = _total(node_weights), state[UNIT_WEIGHTS] == 1
    sums = np.empty((3, len(node_weights)))
    marks = np.empty(
        (2 * int(math.sqrt(state[SPAN_STOP] - state[SPAN_START])) + 2 * SHORTEST_BLOCK, 4)
    )
    known, scan = sums[0], Scan(sums[0], sums[1], sums[2], marks, unit, weight_of, table)
    for column in range(first, stop):
        span = growth.cells[column][state[SPAN_START] : state[SPAN_STOP]]
        cells = span[: _count_known(span, node_weights, weight_of, recipe, known)]
        growth.offers[column, 0] = NOT_OFFERED
        if len(cells) == 0 or not _differ(cells[0], cells[-1], recipe):
            continue
        if growth.n_levels[column] == 0:
            gain, spread, cut = _best_cut(cells, scan, recipe)
        else:
            groups = _weigh_levels(cells, len(known), weight_of, recipe)
            if recipe.subsets:
                merge_levels(groups, known, total, table, recipe)
            gain, spread, heavy = _score_groups(groups, known, table, recipe)
            gain, cut = (gain if heavy >= 2 else NOT_OFFERED), 0
        if gain != NOT_OFFERED:
            spread += _xlogx(total - _total(known), table)
            growth.offers[column, 0] = gain / total
            growth.offers[column, 1] = (_xlogx(total, table) - spread) / total
            growth.offers[column, 2] = cut


@helper
def _choose_column(offers: Floats, averaged: Flags, criterion: int) -> int:
    """The column with the best offer, the first on a tie, or -1."""
    total, count = 0.0, 0
    for column in range(len(offers)):
        if offers[column, 0] != NOT_OFFERED and averaged[column]:
            total += offers[column, 0]
            count += 1
    chosen, best = -1, (0.0 if criterion == HELLINGER else -1.0)
    for column in range(len(offers)):
        worth, information = offers[column, 0], offers[column, 1]
        if worth == NOT_OFFERED or information <= 0:
            continue
        if criterion == GAIN_RATIO:
            if count == 0 or worth < total / count - EPSILON or information <= EPSILON:
                continue
            worth /= information
        if worth > best + GAIN_TOLERANCE:
            chosen, best = column, worth
    return chosen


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
    known_unit = task[UNIT]
    for position in range(task[START], task[STOP]):
        weight = 1.0 if known_unit else weight_of[_row(cells[position], recipe)]
        weights[cells[position] & recipe.class_mask] += weight
        unit &= weight == 1.0
    for position in range(task[GAP_START], task[GAP_STOP]):
        weight = growth.gap_weights[position] * growth.task_shares[state[N_TASKS]]
        weight_of[_row(cells[position], recipe)] = weight
        weights[cells[position] & recipe.class_mask] += weight

    total, heaviest = _total(weights), 0.0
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


@kernel
def _subset_branches(groups: Floats, home: Ints) -> Ints:
    """Number the merged groups, the heaviest first, and return each level's number."""
    heaviest = 0
    for group in range(len(groups)):
        if _total(groups[group]) > _total(groups[heaviest]) + WEIGHT_TOLERANCE:
            heaviest = group
    branch, count = np.empty(len(home), np.int64), 1
    for group in range(len(home)):
        if home[group] == group:
            branch[group] = 0 if group == heaviest else count
            count += group != heaviest
    for level in range(len(home)):
        branch[level] = branch[home[level]]
    return branch


@kernel
def split_node(growth: Growth, recipe: Recipe) -> bool:
    """Give the open node its best test, if any: assign the rows to slots and queue the branches."""
    column = _choose_column(growth.offers, growth.averaged, recipe.criterion)
    if column < 0:
        return False
    state, weight_of, starts = growth.state, growth.weight_of, growth.slot_starts
    node, nominal = state[N_NODES] - 1, growth.n_levels[column] > 0
    span = growth.cells[column][state[SPAN_START] : state[SPAN_STOP]]
    known = np.empty(growth.node_weights.shape[1])
    cells = span[: _count_known(span, growth.node_weights[node], weight_of, recipe, known)]
    cut = int(growth.offers[column, 2])
    growth.nodes[node, COLUMN] = column
    growth.nodes[node, RANK_BELOW] = cells[cut - 1] >> recipe.rank_shift
    growth.nodes[node, RANK_ABOVE] = cells[cut] >> recipe.rank_shift
    branch_of_level = starts[:0]
    if nominal and recipe.subsets:
        groups = _weigh_levels(cells, len(known), weight_of, recipe)
        home = merge_levels(groups, known, _total(growth.node_weights[node]), growth.xlogx, recipe)
        branch_of_level = _subset_branches(groups, home)

    # Walk the pieces of the column: the two sides of the cut, or one level after another.
    tasks, shares = growth.tasks[state[N_TASKS] :], growth.task_shares[state[N_TASKS] :]
    n_branches, piece, position, has_gaps = 0, 0, 0, len(cells) < len(span)
    two_way = state[TWO_WAY] = not (nominal or has_gaps)
    while position < len(cells):
        first, level = position, cells[position] >> recipe.rank_shift
        stop = cut if position < cut else len(cells)
        branch = branch_of_level[piece] if len(branch_of_level) else piece
        while n_branches <= branch:
            tasks[n_branches, STOP], shares[n_branches] = 0, 0.0
            n_branches += 1
        weight = 0.0
        while position < stop and not (nominal and _differ(cells[position], cells[first], recipe)):
            row = _row(cells[position], recipe)
            if two_way:
                growth.side_of[row] = branch
            else:
                growth.slot_of[row] = branch + 1
            weight += weight_of[row] if has_gaps else 0.0
            position += 1
        tasks[branch, KEY] = level if nominal and not recipe.subsets else branch
        tasks[branch, STOP] += position - first
        shares[branch] += weight / _total(known)
        if nominal:
            route = growth.routes[state[N_ROUTES]]
            route[0], route[1], route[2] = node, level, tasks[branch, KEY]
            state[N_ROUTES] += 1
        piece += 1
    for position in range(len(cells), len(span)):
        growth.slot_of[_row(span[position], recipe)] = 0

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
def partition_columns(growth: Growth, recipe: Recipe, spare: Ints, first: int, stop: int) -> None:
    """Reorder the open node's span of these columns by slot, keeping each slot sorted."""
    state, slot_of, starts = growth.state, growth.slot_of, growth.slot_starts
    places = np.empty(state[N_SLOTS], np.int64)
    for column in range(first, stop):
        cells = growth.cells[column][state[SPAN_START] : state[SPAN_STOP]]
        n_left = 0
        if state[TWO_WAY]:
            for position in range(len(cells)):
                cell = cells[position]
                cells[np.uint64(n_left)] = spare[np.uint64(position - n_left)] = cell
                n_left += 1 - growth.side_of[_row(cell, recipe)]
        else:
            for slot in range(len(places)):
                places[slot] = starts[slot]
            for position in range(len(cells)):
                slot = np.uint64(slot_of[_row(cells[position], recipe)])  # type: ignore[assignment]
                spare[np.uint64(places[slot])] = cells[position]
                places[slot] += 1
        moved = cells[n_left:]
        for position in range(len(moved)):
            moved[position] = spare[position]
        if column == 0:
            for position in range(starts[1]):
                weight = growth.weight_of[_row(cells[position], recipe)]
                growth.gap_weights[state[SPAN_START] + position] = weight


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
