"""Find columns that are near copies of one another, from random pairs of rows.

Two numbers are copies if they put most pairs in the same order, or most in the opposite one: that
is Kendall's tau. Where one has levels, they are copies if they find the same pairs equal. Either
way, a matrix product compares many columns at once.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from disjunct._arrays import Flags, Ints, Singles
from disjunct.table.problem import ColumnCells

N_PAIRS = 20_000  # gives a likeness to about 0.01
NEAR_COPY = 0.8  # as a tau, this is a correlation of 0.95
BLOCK_COLUMNS = 200  # that are compared at once, so that memory does not grow with the width


class _Comparisons(NamedTuple):
    """How each pair of rows compares in some columns, as arrays by [column, pair].

    Each column's vector is scaled to length 1, so that the product of two is their correlation.
    """

    orders: Singles  # + if the first is greater, - if less; all 0 for a column without an order
    equals: Singles  # whether they are equal, less the mean of that
    has_levels: Flags


def near_copies(
    columns: Sequence[ColumnCells], codes: Sequence[list[float]], among: list[int]
) -> list[list[int]]:
    """For each column, the positions of its near copies, nearest first.

    Only the columns at the positions `among` are tried as copies. Special `codes` count as gaps.
    """
    first, second = np.random.default_rng(0).integers(len(columns[0].cells), size=(2, N_PAIRS))
    is_distinct = first != second
    pairs = np.array([first[is_distinct], second[is_distinct]])
    theirs = _comparisons([(columns[each], codes[each]) for each in among], pairs)
    names = [columns[each].column.name for each in among]

    copies: list[list[int]] = []
    for start in range(0, len(columns), BLOCK_COLUMNS):
        block = slice(start, start + BLOCK_COLUMNS)
        ours = _comparisons(list(zip(columns[block], codes[block], strict=True)), pairs)
        for column, likeness in enumerate(_likeness(ours, theirs), start):
            near = np.flatnonzero(likeness >= NEAR_COPY).tolist()
            near.sort(key=lambda place: (-likeness[place].round(4), names[place]))
            copies.append([among[place] for place in near if among[place] != column])
    return copies


def _comparisons(columns: list[tuple[ColumnCells, list[float]]], pairs: Ints) -> _Comparisons:
    orders = np.zeros((len(columns), pairs.shape[1]), np.float32)
    equals = np.empty_like(orders)
    has_levels = np.array([given.column.kind == "nominal" for given, _ in columns], np.bool_)
    for index, (given, codes) in enumerate(columns):
        cells = given.cells.take(pairs)
        if codes:
            cells[np.isin(cells, codes)] = np.nan
        if given.column.is_ordered or not has_levels[index]:
            orders[index] = cells[0] > cells[1]
            orders[index] -= cells[0] < cells[1]
        equals[index] = cells[0] == cells[1]
    equals -= equals.mean(axis=1, keepdims=True)
    for vectors in (orders, equals):
        lengths = np.sqrt(np.vecdot(vectors, vectors))
        vectors /= lengths.clip(1e-9)[:, None]  # a vector of zeros stays so
    return _Comparisons(orders, equals, has_levels)


def _likeness(ours: _Comparisons, theirs: _Comparisons) -> Singles:
    """[our column, their column]: by order or, where one has levels, by equality if higher."""
    likeness: Singles = np.abs(ours.orders @ theirs.orders.T)
    has_levels = np.logical_or.outer(ours.has_levels, theirs.has_levels)
    if has_levels.any():
        by_equality = ours.equals @ theirs.equals.T
        likeness = np.where(has_levels, np.maximum(likeness, by_equality), likeness)
    return likeness
