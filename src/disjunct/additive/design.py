"""Features that are functions of binned variables, so that sums over rows are histograms.

Take a variable with the cells [0, 2, 2] and the feature [0, 0.5, 1] by bin. The feature's weighted
sum is that of its histogram: 0 * w[0] + 1 * (w[1] + w[2]). Likewise, the products of two variables'
features all follow from one histogram of their pairs of bins. So the work for each row grows with
the variables, and not with their features, which are fifteen times as many.
"""

from collections.abc import Sequence
from copy import copy

import numpy as np

from disjunct._arrays import Array, Flags, Floats, Ints
from disjunct._jit import helper, kernel
from disjunct.additive.bins import N_BINS


class Binned:
    """Each variable has its `cells[row]` and its `features[feature, bin]`. A constant is added."""

    def __init__(self, n_rows: int, cells: Sequence[Array], features: Sequence[Floats]) -> None:
        self.cells = np.array([np.zeros(n_rows, np.uint8), *cells])
        self.features = np.vstack([np.ones(N_BINS), *features])
        self._index(np.array([1, *map(len, features)]))
        self._is_filled = sums_by_bin(self.cells, np.ones(n_rows)) > 0

    def features_of(self, variable: int) -> Ints:
        """Their indices. Variables are numbered as they were given."""
        return np.arange(self._starts[variable + 1], self._starts[variable + 2])

    def only(self, variables: list[int]) -> "Binned":
        """With only the constant and these, which ascend."""
        kept = np.array([-1, *variables]) + 1
        part = copy(self)
        part.cells = self.cells[kept]
        part.features = self.features[np.concatenate([[0], *map(self.features_of, variables)])]
        part._index(np.diff(self._starts)[kept])
        part._is_filled = self._is_filled[kept]
        return part

    def effect_of(self, variable: int, coefficients: Floats) -> Floats:
        """[bin]: what it adds to the log-odds."""
        own = self.features_of(variable)
        return coefficients[own] @ self.features[own]

    def log_odds(self, coefficients: Floats) -> Floats:
        effects = np.add.reduceat(coefficients[:, None] * self.features, self._starts[:-1])
        return add_up(self.cells, effects)

    def sums(self, weights: Floats) -> Floats:
        by_bin = sums_by_bin(self.cells, weights)
        return np.asarray(np.vecdot(self.features, by_bin[self._variable_of]))

    def products(self, weights: Floats) -> Floats:
        products = np.zeros((len(self.features), len(self.features)))
        every_row = np.arange(len(weights), dtype=np.uint32)
        for variable, cells in enumerate(self.cells):
            own = slice(self._starts[variable], self._starts[variable + 1])
            if self.features[own, 0].any():
                by_bin = self._sums_by(cells, weights, every_row, first=variable)
            else:  # as with a rule, whose rows are few
                rows = rows_with(cells)
                by_bin = self._sums_by(cells[rows], weights[rows], rows, first=variable)
            products[own.start :, own] = by_bin @ self.features[own].T
            products[own, own.start :] = products[own.start :, own].T
        return products

    def sums_by(self, rows: Array, cells: Array, weights: Floats) -> Floats:
        """[feature, bin]: its sum over those `rows` in each bin, given their cells and weights."""
        return self._sums_by(cells, weights, rows, first=0)

    def _index(self, sizes: Ints) -> None:
        self._starts = np.append(0, np.cumsum(sizes))  # [variable]: its first feature
        self._variable_of = np.repeat(np.arange(len(sizes)), sizes)  # [feature]

    def _sums_by(self, cells: Array, weights: Floats, rows: Array, first: int) -> Floats:
        """Of the features of the variables from `first` on."""
        starts = self._starts[first:]
        return _sums_by_other_bin(
            self.cells[first:],
            self._is_filled[first:],
            self.features[starts[0] :],
            starts - starts[0],
            rows,
            cells,
            weights,
        )


def rows_with(values: Array) -> Array:
    """Those where the value is not 0. Unsigned, they spare a kernel a check of their sign."""
    return np.flatnonzero(values != 0).astype(np.uint32)


def sums_by_bin(cells: Array, weights: Floats) -> Floats:
    """[variable, bin], from `cells[variable, row]`."""
    rows = rows_with(weights)
    return sums_on_rows(cells, rows, weights[rows])


@kernel
def sums_on_rows(cells: Array, rows: Array, weights: Floats) -> Floats:
    """The same for some rows, given their weights."""
    sums = np.zeros((len(cells), N_BINS))
    for index in range(len(rows)):
        row = rows[index]
        weight = weights[index]
        for variable in range(len(cells)):
            sums[variable, cells[variable, row]] += weight
    return sums


@kernel
def add_up(cells: Array, effects: Floats) -> Floats:
    """[row]: the sum of `effects[variable, bin]` over its bins."""
    totals = np.zeros(cells.shape[1])
    for variable in range(len(cells)):
        for row in range(len(totals)):
            totals[row] += effects[variable, cells[variable, row]]
    return totals


@kernel
def _sums_by_other_bin(
    cells: Array,
    is_filled: Flags,
    features: Floats,
    starts: Ints,
    rows: Array,
    other_cells: Array,
    weights: Floats,
) -> Floats:
    """[feature, other bin]. `other_cells` and `weights` are those of the `rows`.

    Two variables share each pass over the rows, which takes a third off the time.
    """
    sums = np.zeros((len(features), N_BINS))
    pairs = np.zeros((2, N_BINS, N_BINS))  # [first or second variable, its bin, other bin]
    for first in range(0, len(cells), 2):
        second = min(first + 1, len(cells) - 1)  # the last of an odd number is its own partner
        first_cells = cells[first]
        second_cells = cells[second]
        for index in range(len(rows)):
            row = rows[index]
            other = other_cells[index]
            weight = weights[index]
            pairs[0, first_cells[row], other] += weight
            pairs[1, second_cells[row], other] += weight

        for variable in range(first, second + 1):
            own = slice(starts[variable], starts[variable + 1])
            _move_into(sums[own], features[own], pairs[variable - first], is_filled[variable])
    return sums


@helper
def _move_into(sums: Floats, features: Floats, pairs: Floats, is_filled: Flags) -> None:
    """Add `features @ pairs` to the sums, and leave the pairs at 0 for the next variable."""
    for own in range(N_BINS):
        if not is_filled[own]:
            continue
        for feature in range(len(features)):
            value = features[feature, own]
            if value != 0:  # as half of a ramp is
                for other in range(N_BINS):
                    sums[feature, other] += value * pairs[own, other]
        for other in range(N_BINS):
            pairs[own, other] = 0.0
