"""The conditions that a rule may put on one binned column, each with its price.

A price is the log of the number of conditions like it. Evidence has to outweigh that.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import permutations
from typing import NamedTuple

import numpy as np

from disjunct._arrays import Array, Flags, Floats, Ints, sums_by
from disjunct.additive.bins import (
    MISSING_BIN,
    N_BINS,
    OTHER_BIN,
    Bins,
    apart_bins,
    ordinary_bins,
    special_bins,
)
from disjunct.additive.sample import Sample
from disjunct.rules.tables import LEAST_ROWS

# Neighbouring cuts are nearly the same test, so a column's cuts count as only a few.
MOST_DISTINCT_CUTS = 12
SCREENED_SHARES = (0.05, 0.15, 0.3, 0.5, 0.7, 0.85, 0.95)  # of the rows, below a cut
SLOPE_SHARES = (0.02, 0.25, 0.5, 0.75, 0.98)  # a slope runs between two of these
MOST_LISTED_LEVELS = 6  # a longer list cannot be read at a glance

_HAS_ANY_VALUE = np.arange(N_BINS) != MISSING_BIN


@dataclass(frozen=True, eq=False)
class BinTest:
    """One condition. A slope gives none of a rule's points at `start`, and all from `end` on."""

    column: int
    by_bin: Floats  # the share of the points that each bin gets
    price: float
    start: float = np.nan
    end: float = np.nan

    @property
    def is_slope(self) -> bool:
        return not math.isnan(self.start)

    def way(self, bins: Bins) -> int:
        """1 if it comes true as its column rises, -1 if it ceases to be, and otherwise 0."""
        start, stop = bins.ordinary[self.column]
        if not bins.in_order[self.column] or start == stop:
            return 0
        return int(np.sign(self.by_bin[stop - 1] - self.by_bin[start]))


class Conjunction(NamedTuple):
    """Conditions on different columns, of which at most one is a slope."""

    tests: tuple[BinTest, ...]

    @property
    def columns(self) -> frozenset[int]:
        return frozenset(test.column for test in self.tests)

    @property
    def has_slope(self) -> bool:
        return any(test.is_slope for test in self.tests)

    def shares(self, cells: Array) -> Floats:
        """[row], from `cells[column, row]`."""
        shares = np.ones(cells.shape[1])
        for test in self.tests:
            shares *= test.by_bin.take(cells[test.column])
        return shares

    def price(self, n_columns: int) -> float:
        """For the choice of its columns among so many, and of the condition on each."""
        choices = math.comb(n_columns, len(self.tests))
        return math.log(choices) + sum(test.price for test in self.tests)

    def plus(self, test: BinTest) -> "Conjunction":
        return Conjunction((*self.tests, test))

    def without(self, column: int) -> "Conjunction":
        return Conjunction(tuple(test for test in self.tests if test.column != column))


class Tests(NamedTuple):
    """Conditions on one column, as arrays by condition."""

    column: int
    by_bin: Floats
    prices: Floats
    corners: Floats  # [condition, start or end]: NaN, but for a slope

    @classmethod
    def flat(cls, column: int, by_bin: Floats | Flags, price: Floats | float) -> "Tests":
        n_tests = len(by_bin)
        return cls(column, 1.0 * by_bin, np.full(n_tests, price), np.full((n_tests, 2), np.nan))

    def at(self, index: int) -> BinTest:
        start, end = self.corners[index].tolist()
        return BinTest(self.column, self.by_bin[index], float(self.prices[index]), start, end)

    def take(self, indices: Ints | Flags | list[int]) -> "Tests":
        return Tests(self.column, *(each[indices] for each in self[1:]))

    def plus(self, *others: "Tests") -> "Tests":
        _, *arrays = zip(self, *others, strict=True)
        return Tests(self.column, *map(np.concatenate, arrays))


class Menu:
    """The conditions on one column."""

    def __init__(self, sample: Sample, column: int) -> None:
        self.column = column
        self.bins = sample.bins
        self.counts = self.bins.counts[column]
        self.in_order = bool(self.bins.in_order[column])
        excess = sample.weights * (
            sample.labels - np.average(sample.labels, weights=sample.weights)
        )
        # [bin]: its positives, less those that the base rate would give it.
        self.excess = sums_by(self.bins.by_column[column], excess, N_BINS)
        self.has_value = ordinary_bins(self.bins, column)
        if self.in_order:  # a level that training did not have is on neither side of a cut
            self.has_value[self.bins.sizes[column] :] = False
        self.filled = np.flatnonzero(self.has_value & (self.counts > 0))
        self.cut_price = math.log(min(MOST_DISTINCT_CUTS, max(1, len(self.filled) - 1)))

        apart = [each for each in apart_bins(self.bins, column) if self.counts[each] >= LEAST_ROWS]
        self.singles = Tests.flat(column, np.eye(N_BINS)[apart], 0.0)
        if self.in_order and len(self.filled) == 3:  # as the middle one of three years is
            middle = Tests.flat(column, np.eye(N_BINS)[self.filled[1:2]], self.cut_price)
            self.singles = self.singles.plus(middle)
        firsts = self.filled[1:] if self.in_order else self.filled[:0]
        is_above = self.has_value & (np.arange(N_BINS) >= firsts[:, None])
        self.cuts = Tests.flat(column, is_above, self.cut_price)
        self.slopes = self._slopes(sample.may_slope(column))

        self._flat = self.singles.plus(self.cuts, self._opposites(self.cuts))
        if MISSING_BIN in apart:
            self._flat = self._flat.plus(Tests.flat(column, _HAS_ANY_VALUE[None], 0.0))

    def flat(self, leads: Floats) -> Tests:
        """All that hold or do not. Levels go together if their `leads[bin]` are alike."""
        if self.in_order:
            return self._flat
        named = self.filled[self.filled != OTHER_BIN]
        ranked = np.eye(N_BINS)[named[np.argsort(leads[named], kind="stable")]]
        most = min(MOST_LISTED_LEVELS, max(0, len(self.filled) - 1))
        from_each_end = [each[:most].cumsum(axis=0) for each in (ranked, ranked[::-1])]
        lists = self._lists(np.vstack(from_each_end))
        return self._flat.plus(lists, self._opposites(lists))

    def screened(self) -> Tests:
        """A few that stand for all in a first look. Their opposites would tell nothing more."""
        if len(self.filled) < 2:
            return self.singles
        if not self.in_order:
            is_common = (self.counts[self.filled] >= LEAST_ROWS) & (self.filled != OTHER_BIN)
            return self.singles.plus(self._lists(np.eye(N_BINS)[self.filled[is_common]]))
        cuts = self.cuts.take(self._places(SCREENED_SHARES) - 1)
        starts, ends = self.slopes.corners.T
        widest = self.slopes.take(np.argsort(starts / 2 - ends / 2, kind="stable")[:1])
        return self.singles.plus(cuts, widest)

    def both_ways(self, test: BinTest) -> list[BinTest]:
        """It and its opposite. All but a middle value, or but a code, is not one condition."""
        if test.by_bin[MISSING_BIN]:
            return [test, replace(test, by_bin=1.0 * _HAS_ANY_VALUE)]
        if (self.singles.by_bin == test.by_bin).all(axis=1).any():
            return [test]
        others = self.has_value - test.by_bin
        return [test, replace(test, by_bin=others, start=test.end, end=test.start)]

    def _opposites(self, tests: Tests) -> Tests:
        return tests._replace(by_bin=self.has_value - tests.by_bin)

    def _lists(self, is_listed: Floats) -> Tests:
        n_levels = int(self.bins.n_levels[self.column])
        choices = [math.comb(n_levels, round(size)) for size in is_listed.sum(axis=1)]
        return Tests.flat(self.column, is_listed, np.log(np.array(choices, np.float64)))

    def _places(self, shares: Iterable[float]) -> Ints:
        """Among the filled bins, those of the first above these shares of the rows."""
        below = np.cumsum(self.counts[self.filled]) / self.counts[self.filled].sum()
        return np.unique((1 + np.searchsorted(below, list(shares))).clip(1, len(below) - 1))

    def _slopes(self, may_slope: bool) -> Tests:
        """None on a column with special codes, which a ramp would take for amounts."""
        ends = []
        if may_slope and len(self.filled) > 1 and not special_bins(self.bins, self.column):
            bins = self.filled[self._places(SLOPE_SHARES)].tolist()
            ends = [pair for pair in permutations(bins, 2) if has_room_for_slope(*pair)]
        corners = self.bins.edges[self.column, np.array(ends, np.int64).reshape(-1, 2)]
        shares = along(self.bins.means[self.column], corners[:, :1], corners[:, 1:])
        prices = np.full(len(corners), self.cut_price)
        return Tests(self.column, self.has_value * shares, prices, corners)


def has_room_for_slope(first_bin: int | Ints, last_bin: int | Ints) -> bool | Flags:
    """Over three values or fewer, it is plainer to give the points of each."""
    return (last_bin - first_bin > 3) | (first_bin - last_bin > 3)


def along(values: Floats, start: Floats | float, end: Floats | float) -> Floats:
    """0 at `start`, and evenly more up to 1 at `end`."""
    inside = values.clip(np.minimum(start, end), np.maximum(start, end))
    return np.asarray((inside / 2 - start / 2) / (end / 2 - start / 2))  # halves cannot overflow
