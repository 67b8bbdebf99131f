"""A rough first look for conjunctions, with a few conditions on each column.

It tests the product of conditions, each less its mean, against the residuals. That allows for their
own effects, but not for the rest of the model, and so costs only a few histograms.
"""

import math
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from disjunct._arrays import Floats
from disjunct.additive.bins import N_BINS
from disjunct.additive.conditions import BinTest, Conjunction, Menu
from disjunct.additive.design import Binned, rows_with, sums_by_bin, sums_on_rows
from disjunct.additive.sample import Sample

RULE_VARIANCE = 1.0  # of a rule's log-odds, before any evidence
SEEDS = 8  # of each length, in one round


class Residuals(NamedTuple):
    """What a model leaves unexplained, by row."""

    gradients: Floats
    hessians: Floats


class Candidate(NamedTuple):
    conjunction: Conjunction
    evidence: float  # its log Bayes factor


def log_bayes_factor(scores: Floats, variances: Floats) -> Floats:
    """For one more feature, with this score and this variance of the score."""
    gains = scores**2 / (variances + 1 / RULE_VARIANCE)
    return np.asarray((gains - np.log1p(variances * RULE_VARIANCE)) / 2)


class Screen:
    def __init__(self, sample: Sample, columns: list[int], hessians: Floats) -> None:
        """The `hessians[row]` change too little from round to round to be worked out again."""
        menus = [Menu(sample, column) for column in sorted(columns)]
        screened = [each for each in map(Menu.screened, menus) if len(each.prices)]
        self.columns = [each.column for each in screened]
        self.menus = {menu.column: menu for menu in menus if menu.column in self.columns}
        self.all_cells = sample.bins.by_column
        self.cells = sample.bins.by_column[self.columns]
        self.tests = [each.at(index) for each in screened for index in range(len(each.prices))]
        self.by_bin = np.array([test.by_bin for test in self.tests]).reshape(-1, N_BINS)
        self.prices = np.array([test.price for test in self.tests])
        sizes = [len(each.prices) for each in screened]
        self.starts = np.cumsum([0, *sizes])  # [our column]: its first test
        self.column_of = np.repeat(np.arange(len(sizes)), sizes)  # [test]: our column
        self.centred = self._centred(sums_by_bin(self.cells, hessians)[self.column_of])
        self.hessians = hessians

    @cached_property
    def variances(self) -> Floats:
        """[test, test]: of the score of their product."""
        return self._products(self.centred**2, self.hessians)

    def pairs(self, residuals: Residuals) -> list[Candidate]:
        """The best on each of the best pairs of columns."""
        scores = self._products(self.centred, residuals.gradients)
        evidence = log_bayes_factor(scores, self.variances)
        worths = evidence - self.prices - self.prices[:, None]
        worths[self.column_of[:, None] >= self.column_of] = -np.inf

        pairs = []
        for _ in range(min(SEEDS, math.comb(len(self.columns), 2))):
            first, second = divmod(int(worths.argmax()), len(worths))
            both = Conjunction((self.tests[first], self.tests[second]))
            pairs.append(Candidate(both, float(evidence[first, second])))
            worths[self._on_same_column(first), self._on_same_column(second)] = -np.inf
        return pairs

    def corners(self, pair: Candidate) -> list[Candidate]:
        """With each condition either way. Beside their own effects, all four say the same."""
        options = product(*map(self.both_ways, pair.conjunction.tests))
        with_a_cut = [each for each in options if not all(test.is_slope for test in each)]
        return [Candidate(Conjunction(each), pair.evidence) for each in with_a_cut]

    def extended(self, parent: Candidate, residuals: Residuals) -> Candidate:
        """With the condition on another column that best splits the residuals of its rows."""
        shares = parent.conjunction.shares(self.all_cells)
        rows = rows_with(shares)
        shares = shares[rows]
        gradients = sums_on_rows(self.cells, rows, shares * residuals.gradients[rows])
        hessians = sums_on_rows(self.cells, rows, shares**2 * residuals.hessians[rows])
        centred = self._centred(hessians[self.column_of])
        scores = np.vecdot(centred, gradients[self.column_of])
        evidence = log_bayes_factor(scores, np.vecdot(centred**2, hessians[self.column_of]))
        worths = evidence - self.prices
        for column in parent.conjunction.columns:
            worths[self.column_of == self.columns.index(column)] = -np.inf
        best = int(worths.argmax())
        return Candidate(
            parent.conjunction.plus(self.tests[best]), parent.evidence + evidence[best]
        )

    def both_ways(self, test: BinTest) -> list[BinTest]:
        return self.menus[test.column].both_ways(test)

    def _centred(self, hessians: Floats) -> Floats:
        """[test, bin], from the `hessians[test, bin]` of its column."""
        means = np.vecdot(self.by_bin, hessians) / (hessians.sum(axis=1) + 1e-9)
        return np.asarray(self.by_bin - means[:, None])

    def _on_same_column(self, test: int) -> slice:
        return slice(self.starts[self.column_of[test]], self.starts[self.column_of[test] + 1])

    def _products(self, by_bin: Floats, weights: Floats) -> Floats:
        design = Binned(len(weights), list(self.cells), np.split(by_bin, self.starts[1:-1]))
        return design.products(weights)[1:, 1:]
