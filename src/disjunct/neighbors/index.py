"""A tree of bounding boxes over points, with leaves laid out for vector instructions."""

from typing import NamedTuple

import numpy as np

from disjunct._arrays import Floats, Ints, Singles
from disjunct._jit import helper, kernel
from disjunct.neighbors.hvdm import Space
from disjunct.neighbors.lanes import WIDTH

FIRST_LEAF, END_LEAF, LEFT_CHILD, AXIS = range(4)
LOW, HIGH, CAP = range(3)
# Where a gap sorts when a node is halved: far from all values, as it is in HVDM.
GAP_POSITION = 4.0
SPREAD_SAMPLE = 48


class Index(NamedTuple):
    """Leaf i holds rows[32 i : 32 i + 32]. A node's right child follows its left one."""

    rows: Ints  # close rows are close in this order
    n_searchable: int  # the rows after these repeat an earlier row too often to be a neighbour
    leaves: Singles  # [leaf, coordinate, lane]
    nodes: Ints
    pivots: Singles
    boxes: Singles  # [node, coordinate]: low, high, and the most that being outside can cost


def build_index(space: Space, rows: Ints, most_neighbours: int) -> Index:
    """Index these ascending rows, for searches of up to `most_neighbours` neighbours."""
    ordered = np.empty(len(rows), np.int64)
    slots = np.zeros((2 << len(rows).bit_length(), 2), np.int32)
    count = _set_repeats_aside(
        space.points.view(np.int64), rows, most_neighbours + 1, slots, ordered
    )
    n_leaves, n_coordinates = max(1, -(-count // WIDTH)), space.points.shape[1]
    index = Index(
        rows=ordered,
        n_searchable=count,
        leaves=aligned(n_leaves * n_coordinates * WIDTH).reshape(n_leaves, n_coordinates, WIDTH),
        nodes=np.zeros((2 * n_leaves - 1, 4), np.int64),
        pivots=np.zeros(2 * n_leaves - 1, np.float32),
        boxes=np.empty((2 * n_leaves - 1, n_coordinates, 3), np.float32),
    )
    _halve(space.points, index)
    _fill(space, index)
    return index


def aligned(size: int) -> Singles:
    """Zeros that start on a cache line, so that no vector load straddles two."""
    buffer = np.zeros(size + 16, np.float32)
    return buffer[-buffer.ctypes.data % 64 // 4 :][:size]


@helper
def _count_copy(bits: Ints, row: int, slot: int, slots: Ints) -> int:
    """Enter a row in a hash table of (first row + 1, copies); return its point's copies so far."""
    while slots[slot, 0]:
        same = 0
        while same < bits.shape[1] and bits[row, same] == bits[slots[slot, 0] - 1, same]:
            same += 1
        if same == bits.shape[1]:
            break
        slot = (slot + 1) & (len(slots) - 1)
    slots[slot, 0] = slots[slot, 0] or row + 1
    slots[slot, 1] += 1
    return int(slots[slot, 1])


@kernel
def _set_repeats_aside(bits: Ints, rows: Ints, most: int, slots: Ints, ordered: Ints) -> int:
    """Put the first `most` copies of each point at the front of `ordered`; return their count.

    Ties go to the lower row, so later copies are never a neighbour, and searching among them
    would take quadratic time.
    """
    codes, mask = np.empty(len(rows), np.int64), len(slots) - 1
    crowd = np.zeros(len(slots), np.uint8)  # rows per slot: only a crowded one can hold repeats
    for i in range(len(rows)):
        code = 0
        for value in bits[rows[i]]:
            code = (code ^ value ^ (value >> 32)) * 0x2545F4914F6CDD1D
        codes[i] = (code >> 30) & mask
    for slot in codes:
        crowd[slot] += crowd[slot] < 255
    front, back = 0, len(rows)
    for i in range(len(rows)):
        row, slot = rows[i], codes[i]
        if crowd[slot] <= min(most, 254) or _count_copy(bits, row, slot, slots) <= most:
            ordered[front] = row
            front += 1
        else:
            back -= 1
            ordered[back] = row
    return front


@helper
def _position(value: float) -> float:
    return GAP_POSITION if np.isnan(value) else value


@helper
def _widest_axis(points: Floats, rows: Ints, sums: Floats, squares: Floats) -> int:
    """The coordinate that varies most in a sample of the rows."""
    for axis in range(len(sums)):
        sums[axis], squares[axis] = 0.0, 0.0
    count = min(len(rows), SPREAD_SAMPLE)
    for i in range(count):
        point = points[rows[i * len(rows) // count]]
        for axis in range(len(point)):
            sums[axis] += _position(point[axis])
            squares[axis] += _position(point[axis]) ** 2
    widest = 0
    for axis in range(len(sums)):
        squares[axis] -= sums[axis] ** 2 / count
        if squares[axis] > squares[widest]:
            widest = axis
    return widest


@helper
def _select(keys: Singles, rows: Ints, middle: int) -> None:
    """Reorder both arrays so that no key before `middle` exceeds one from there on."""
    low, high = 0, len(keys)
    while high - low > 1:
        a, b, c = keys[low], keys[(low + high) // 2], keys[high - 1]
        pivot = max(min(a, b), min(max(a, b), c))
        # Gather the keys below the pivot or, if there are none, those equal to it.
        split = low
        for equal in (False, True):
            for i in range(low, high):
                at, to = np.uint64(i), np.uint64(split)
                key, row = keys[at], rows[at]
                keys[at], rows[at], keys[to], rows[to] = keys[to], rows[to], key, row
                split += (key < pivot) | (equal & (key == pivot))
            if split > low:
                break
        if split == middle or (equal and split > middle):
            return
        low, high = (low, split) if middle < split else (split, high)


@kernel
def _halve(points: Floats, index: Index) -> None:
    """Split each node's leaves in two along its widest coordinate."""
    keys = np.empty(index.n_searchable, np.float32)
    sums, squares = np.empty(points.shape[1]), np.empty(points.shape[1])
    nodes, n_nodes, pending = index.nodes, 1, [0]
    nodes[0, END_LEAF] = len(index.leaves)
    while pending:
        node = pending.pop()
        first, end = nodes[node, FIRST_LEAF], nodes[node, END_LEAF]
        if end - first == 1:
            continue
        middle = (first + end) // 2
        rows = index.rows[first * WIDTH : min(end * WIDTH, index.n_searchable)]
        axis = _widest_axis(points, rows, sums, squares)
        for i in range(len(rows)):
            keys[i] = _position(points[rows[i], axis])
        _select(keys[: len(rows)], rows, (middle - first) * WIDTH)
        pivot = keys[0]
        for i in range((middle - first) * WIDTH):
            pivot = max(pivot, keys[i])
        nodes[node, LEFT_CHILD], nodes[node, AXIS], index.pivots[node] = n_nodes, axis, pivot
        nodes[n_nodes, FIRST_LEAF], nodes[n_nodes, END_LEAF] = first, middle
        nodes[n_nodes + 1, FIRST_LEAF], nodes[n_nodes + 1, END_LEAF] = middle, end
        pending.append(n_nodes + 1)
        pending.append(n_nodes)
        n_nodes += 2


@kernel
def _fill(space: Space, index: Index) -> None:
    """Copy the points into the leaves, and bound each node, children first."""
    for node in range(len(index.nodes) - 1, -1, -1):
        box, left, leaf = index.boxes[node], index.nodes[node, LEFT_CHILD], index.nodes[node, 0]
        if left:
            for axis in range(len(box)):
                a, b = index.boxes[left, axis], index.boxes[left + 1, axis]
                box[axis, LOW], box[axis, HIGH] = min(a[LOW], b[LOW]), max(a[HIGH], b[HIGH])
                box[axis, CAP] = min(a[CAP], b[CAP])
            continue
        for axis in range(len(box)):
            low, high, cap = np.inf, -np.inf, np.inf
            for lane in range(min(WIDTH, index.n_searchable - leaf * WIDTH)):
                value = space.points[index.rows[leaf * WIDTH + lane], axis]
                index.leaves[leaf, axis, lane] = value
                if np.isnan(value):
                    cap = np.sqrt(space.gap_cost[axis])
                else:
                    low, high = min(low, value), max(high, value)
            box[axis, LOW], box[axis, HIGH], box[axis, CAP] = low, high, cap
