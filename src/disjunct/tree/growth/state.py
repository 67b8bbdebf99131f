"""A half-grown tree, as its kernels share it.

Every column keeps the rows in sorted order, one integer (a *cell*) per row, holding its rank,
row number and class. A node owns the same span of every column. Splitting it reorders that span
into [rows with a gap | first branch | second branch | ...], each part still sorted. The last
branch is grown first, so the space past a node is always free, and a branch can merge the rows
with a gap into its own span when its turn comes.
"""

from typing import NamedTuple

import numpy as np

from disjunct._arrays import Flags, Floats, Ints
from disjunct._jit import helper

GAIN_RATIO, GAIN, HELLINGER = range(3)
WEIGHT_TOLERANCE = 1e-9
GAIN_TOLERANCE = 1e-12
NOT_OFFERED = -1.0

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
    side_of: Ints  # in its place at a cut with no gaps: one bit a row, which stays in the cache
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
def row_of(cell: int, recipe: Recipe) -> int:
    return np.uint64((cell >> recipe.row_shift) & recipe.row_mask)  # type: ignore[return-value]


@helper
def differ(cell: int, other: int, recipe: Recipe) -> bool:
    """Whether two cells hold different values."""
    return (cell ^ other) >> recipe.rank_shift != 0


@helper
def value_end(cells: Ints, start: int, recipe: Recipe) -> int:
    """Where the run of cells that share the value at `start` stops."""
    own, stop = cells[np.uint64(start)], start + 1
    while stop < len(cells) and not differ(cells[np.uint64(stop)], own, recipe):
        stop += 1
    return stop


@helper
def count_known(
    cells: Ints, node_weights: Floats, weight_of: Floats, recipe: Recipe, known: Floats
) -> int:
    """How many cells come before the gaps; `known` receives their class weights."""
    for k in range(len(known)):
        known[k] = node_weights[k]
    stop = len(cells)
    while stop > 0 and cells[stop - 1] >> recipe.rank_shift == recipe.gap_rank:
        stop -= 1
        known[cells[stop] & recipe.class_mask] -= weight_of[row_of(cells[stop], recipe)]
    return stop
