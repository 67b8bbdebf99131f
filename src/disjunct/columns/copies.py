"""Find columns that are near copies of one another, from random pairs of rows.

Two numbers are copies if they put most pairs in the same order, or most in the opposite one: that
is Kendall's tau. Where one has levels, they are copies if they find the same pairs equal. Either
way, one matrix product compares all columns.
"""

from collections.abc import Sequence

import numpy as np

from disjunct._arrays import Floats
from disjunct.table.problem import ColumnCells

N_PAIRS = 20_000  # gives a likeness to about 0.01
NEAR_COPY = 0.8  # as a tau, this is a correlation of 0.95


def near_copies(columns: Sequence[ColumnCells], codes: Sequence[list[float]]) -> list[list[int]]:
    """[column]: the others, nearest first. Special `codes` count as gaps."""
    first, second = np.random.default_rng(0).integers(len(columns[0].cells), size=(2, N_PAIRS))
    is_distinct = first != second
    pairs = np.array([first[is_distinct], second[is_distinct]])
    orders = np.empty((len(columns), pairs.shape[1]), np.float32)
    equals = np.empty_like(orders)
    for index, (given, own_codes) in enumerate(zip(columns, codes, strict=True)):
        cells = given.cells[pairs]
        cells[np.isin(cells, own_codes)] = np.nan
        orders[index] = 1.0 * (cells[0] > cells[1]) - (cells[0] < cells[1])
        equals[index] = cells[0] == cells[1]

    has_levels = np.array([each.column.kind == "nominal" for each in columns])
    has_order = ~has_levels | np.array([each.column.is_ordered for each in columns])
    by_order = np.abs(_cosines(orders)) * np.outer(has_order, has_order)
    by_equals = _cosines(equals - equals.mean(axis=1, keepdims=True))
    likeness = np.maximum(by_order, by_equals * np.logical_or.outer(has_levels, has_levels))
    np.fill_diagonal(likeness, 0)
    names = [each.column.name for each in columns]
    return [
        sorted(
            np.flatnonzero(own >= NEAR_COPY).tolist(), key=lambda n: (-own[n].round(4), names[n])
        )
        for own in likeness
    ]


def _cosines(vectors: Floats) -> Floats:
    products = vectors @ vectors.T
    lengths = np.sqrt(products.diagonal()).clip(1e-9)
    return np.asarray(products / np.outer(lengths, lengths))
