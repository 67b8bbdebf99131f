"""Reorder every column's cells by branch, once a node has its test."""

import numpy as np

from disjunct._arrays import Ints
from disjunct._jit import helper, kernel
from disjunct.tree.growth.state import (
    N_SLOTS,
    SPAN_START,
    SPAN_STOP,
    TWO_WAY,
    Growth,
    Recipe,
    row_of,
)


@helper
def set_side(side_of: Ints, cell: int, side: int, recipe: Recipe) -> None:
    row = np.int64(row_of(cell, recipe))
    word, bit = np.uint64(row >> 6), row & 63
    side_of[word] = side_of[word] & ~(1 << bit) | side << bit


@helper
def _side(side_of: Ints, cell: int, recipe: Recipe) -> int:
    row = np.int64(row_of(cell, recipe))
    return int(side_of[np.uint64(row >> 6)] >> (row & 63) & 1)


@helper
def _copy(source: Ints, into: Ints) -> None:
    for position in range(len(into)):
        into[position] = source[position]


@helper
def _part_in_two(cells: Ints, n_left: int, side_of: Ints, spare: Ints, recipe: Recipe) -> None:
    """The larger side closes up in place, toward its own end; only the smaller is set aside."""
    aside, last = 0, len(cells) - 1
    if 2 * n_left >= len(cells):
        for position in range(len(cells)):
            cell = cells[position]
            cells[np.uint64(position - aside)] = spare[np.uint64(aside)] = cell
            aside += _side(side_of, cell, recipe)
        _copy(spare, cells[n_left:])
    else:
        for step in range(len(cells)):
            cell = cells[np.uint64(last - step)]
            cells[np.uint64(last - step + aside)] = spare[np.uint64(n_left - aside)] = cell
            aside += 1 - _side(side_of, cell, recipe)
        _copy(spare[1:], cells[:n_left])


@kernel
def partition_columns(growth: Growth, recipe: Recipe, spare: Ints, first: int, stop: int) -> None:
    """Reorder the open node's span of these columns by slot, keeping each slot sorted."""
    state, slot_of, starts = growth.state, growth.slot_of, growth.slot_starts
    places = np.empty(state[N_SLOTS], np.int64)
    for column in range(first, stop):
        cells = growth.cells[column][state[SPAN_START] : state[SPAN_STOP]]
        if state[TWO_WAY]:
            _part_in_two(cells, starts[2], growth.side_of, spare, recipe)
            continue
        for slot in range(len(places)):
            places[slot] = starts[slot]
        for position in range(len(cells)):
            slot = np.uint64(slot_of[row_of(cells[position], recipe)])  # type: ignore[assignment]
            spare[np.uint64(places[slot])] = cells[position]
            places[slot] += 1
        _copy(spare, cells)
        if column == 0:
            for position in range(starts[1]):
                weight = growth.weight_of[row_of(cells[position], recipe)]
                growth.gap_weights[state[SPAN_START] + position] = weight
