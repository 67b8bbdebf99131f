"""Sum the rows' gradients and hessians by column and bin, over the rows of one conjunction."""

from typing import NamedTuple

import numpy as np

from disjunct._arrays import Array, Floats, Ints
from disjunct._jit import helper
from disjunct.additive.bins import N_BINS, Bins
from disjunct.search.candidates import UNUSED, passes

BIN_SUMS = np.dtype([("gradient", np.float64), ("hessian", np.float64)])


class Workspace(NamedTuple):
    """The rows being searched, and the arrays that every conjunction's histograms reuse."""

    bins: Bins
    gradients: Floats  # [row]
    hessians: Floats  # [row]
    all_rows: Array  # [column, bin] of BIN_SUMS: the histograms of every row
    current: Array  # the same for the conjunction in hand
    current_packed: Array  # the memory of `current`, with each bin's two sums as one complex number
    satisfies: Array  # [row]: 1 if the row satisfies that conjunction
    summed_rows: Array  # the indices of the rows that are added up

    @classmethod
    def of(cls, bins: Bins, gradients: Floats, hessians: Floats) -> "Workspace":
        shape = (bins.cells.shape[1], N_BINS)
        current = np.zeros(shape, BIN_SUMS)
        return cls(
            bins=bins,
            gradients=gradients,
            hessians=hessians,
            all_rows=np.zeros(shape, BIN_SUMS),
            current=current,
            current_packed=current.view(np.complex128),
            satisfies=np.empty(len(gradients), np.uint32),
            summed_rows=np.empty(len(gradients), np.uint32),
        )


@helper
def build_histograms(work: Workspace, columns: Ints, masks: Ints) -> int:
    """Fill `work.current` for one conjunction, and return its number of conditions.

    The conjunction with no conditions must come first, since it also fills `work.all_rows`.
    Where most rows satisfy a conjunction, it is quicker to take the others away from those.
    """
    n_conditions = _mark_rows(work, columns, masks)
    n_satisfying = 0
    for row in range(len(work.satisfies)):
        n_satisfying += work.satisfies[row]

    subtracts = n_conditions > 0 and 2 * n_satisfying > len(work.satisfies)
    if subtracts:
        _copy(work.all_rows, work.current)
    else:
        _clear(work.current)
    _add_rows(work, subtracts)
    if n_conditions == 0:
        _copy(work.current, work.all_rows)
    return n_conditions


@helper
def _mark_rows(work: Workspace, columns: Ints, masks: Ints) -> int:
    satisfies = work.satisfies
    for row in range(len(satisfies)):
        satisfies[row] = 1
    n_conditions = 0
    while n_conditions < len(columns) and columns[n_conditions] != UNUSED:
        row_bins = work.bins.by_column[columns[n_conditions]]
        mask = masks[n_conditions]
        for row in range(len(satisfies)):
            satisfies[row] &= passes(mask, row_bins[row])
        n_conditions += 1
    return n_conditions


@helper
def _add_rows(work: Workspace, subtracts: bool) -> None:
    """Add the rows that satisfy the conjunction or, if it `subtracts`, take away the others."""
    # Every row is written and only a wanted one kept, which spares a branch that is hard to guess.
    count = 0
    for row in range(len(work.satisfies)):
        work.summed_rows[np.uint64(count)] = row
        count += work.satisfies[row] != subtracts

    # The search spends most of its time here. Packed, both sums take one instruction, which makes
    # the whole search a third quicker.
    histograms = work.current_packed
    for row in work.summed_rows[:count]:
        both = complex(work.gradients[row], work.hessians[row])
        if subtracts:
            both = -both
        row_bins = work.bins.cells[row]
        for column in range(len(histograms)):
            histograms[column, row_bins[column]] += both


@helper
def _clear(histograms: Array) -> None:
    for column in range(len(histograms)):
        for index in range(N_BINS):
            histograms[column, index]["gradient"] = 0.0
            histograms[column, index]["hessian"] = 0.0


@helper
def _copy(source: Array, target: Array) -> None:
    for column in range(len(source)):
        for index in range(N_BINS):
            target[column, index]["gradient"] = source[column, index]["gradient"]
            target[column, index]["hessian"] = source[column, index]["hessian"]
