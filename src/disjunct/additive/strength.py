"""How far each binned column goes with some residuals, taken by itself. These are rough screens."""

import numpy as np

from disjunct._arrays import Floats, Ints
from disjunct.additive.bins import MISSING_BIN, Bins
from disjunct.additive.design import sums_by_bin
from disjunct.table.table import Table


def most_telling_first(bins: Bins, table: Table) -> Ints:
    """The columns, by their strength on the labels, and then by name."""
    weights = table.row_weights()
    rate = np.average(table.labels, weights=weights)
    found = strengths(bins, weights * (table.labels - rate), weights * rate * (1 - rate))
    # Rounded, so that the order of a sum cannot part a column from its copy.
    return np.lexsort(
        (np.array([column.name for column in table.schema]), -found.astype(np.float32))
    )


def strengths(bins: Bins, gradients: Floats, hessians: Floats) -> Floats:
    """[column]: the score test of its best cut, or of its levels; and of its gaps."""
    scores = sums_by_bin(bins.by_column, gradients)
    variances = sums_by_bin(bins.by_column, hessians)
    # Each 1 below keeps a few rows from deciding.
    by_bin = (scores**2 - variances) / (variances + 1)
    of_levels = by_bin[:, :MISSING_BIN].sum(axis=1)

    below = scores[:, :MISSING_BIN].cumsum(axis=1)
    weight_below = variances[:, :MISSING_BIN].cumsum(axis=1)
    weight = weight_below[:, -1:] + 1e-9
    share = weight_below / weight
    by_cut = (below - share * below[:, -1:]) ** 2 / (weight * share * (1 - share) + 1)
    found = np.where(bins.in_order, by_cut.max(axis=1), of_levels) + by_bin[:, MISSING_BIN]
    is_constant = bins.counts.max(axis=1) == len(gradients)
    return np.where(is_constant, -np.inf, found)
