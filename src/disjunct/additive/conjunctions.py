"""Find the conjunctions whose evidence, given the whole model, outweighs the width of the search.

1. A rough screen ranks pairs of conditions by how far their product goes with the residuals.
2. Another ranks third conditions, by how far each splits the residuals of a good pair's rows.
3. The best of both are refined: each condition in turn gives way to the best on its column.
4. Those that are worth their price are taken, each given the ones before it.

The last two steps use exact score tests, in which every coefficient of the model is free to move.
A single cut is a step in its column's curve, and is tested in the same way.
"""

from itertools import chain, product
from typing import NamedTuple

import numpy as np

from disjunct._arrays import Floats, sums_by
from disjunct.additive.bins import MISSING_BIN, N_BINS
from disjunct.additive.conditions import BinTest, Conjunction, Menu
from disjunct.additive.design import Binned, sums_by_bin
from disjunct.additive.sample import Sample
from disjunct.additive.variables import MOST_KNOTS
from disjunct.rules.tables import LEAST_ROWS

RULE_VARIANCE = 1.0  # of a rule's log-odds, before any evidence
SEEDS = 8  # of each length, in one round
MOST_TAKEN = 4  # in one round, after which the score tests are too far from the fit
HOPELESS = -4.0  # a worth that refining does not make up
LARGEST_SHARE = 0.5  # of the rows; a rule for more is better said by its exceptions

NO_CONDITIONS = Conjunction(())


class Candidate(NamedTuple):
    conjunction: Conjunction
    worth: float  # its log Bayes factor, less its price


class Residuals(NamedTuple):
    """What a model leaves unexplained, and how sure it is of its coefficients."""

    gradients: Floats  # [row]
    hessians: Floats  # [row]
    covariance: Floats


def log_bayes_factor(scores: Floats, variances: Floats) -> Floats:
    """For one more feature, with this score and this variance of the score."""
    gains = scores**2 / (variances + 1 / RULE_VARIANCE)
    return np.asarray((gains - np.log1p(variances * RULE_VARIANCE)) / 2)


class Screen:
    """A few conditions on each of the columns that may be paired."""

    def __init__(self, sample: Sample, columns: list[int]) -> None:
        menus = {column: Menu(sample, column) for column in sorted(columns)}
        screened = {column: menu.screened() for column, menu in menus.items()}
        self.menus = {column: menu for column, menu in menus.items() if screened[column]}
        self.cells = sample.bins.by_column[list(self.menus)]
        self.tests = [test for column in self.menus for test in screened[column]]
        self.by_bin = np.array([test.by_bin for test in self.tests]).reshape(-1, N_BINS)
        self.prices = np.array([test.price for test in self.tests])
        sizes = [len(screened[column]) for column in self.menus]
        self.starts = np.cumsum([0, *sizes])  # [menu]: its first test
        self.menu_of = np.repeat(np.arange(len(sizes)), sizes)  # [test]

    def pairs(self, fit: Residuals) -> list[tuple[BinTest, BinTest]]:
        """The best on each of the best pairs of columns."""
        hessians = sums_by_bin(self.cells, fit.hessians)[self.menu_of]
        means = np.vecdot(self.by_bin, hessians) / fit.hessians.sum()
        centred = self.by_bin - means[:, None]
        scores = self._products(centred, fit.gradients)
        variances = self._products(centred**2, fit.hessians)
        worths = log_bayes_factor(scores, variances) - self.prices - self.prices[:, None]
        worths[self.menu_of[:, None] >= self.menu_of] = -np.inf

        pairs = []
        for _ in range(SEEDS):
            first, second = np.unravel_index(worths.argmax(), worths.shape)
            if worths[first, second] == -np.inf:
                break
            pairs.append((self.tests[first], self.tests[second]))
            worths[self._on_same_column(first), self._on_same_column(second)] = -np.inf
        return pairs

    def extended(self, parent: Conjunction, shares: Floats, fit: Residuals) -> Candidate:
        """With the condition that best splits the residuals of its rows, which have `shares`."""
        gradients = sums_by_bin(self.cells, shares * fit.gradients)[self.menu_of]
        hessians = sums_by_bin(self.cells, shares**2 * fit.hessians)[self.menu_of]
        means = np.vecdot(self.by_bin, hessians) / (hessians.sum(axis=1) + 1e-9)
        centred = self.by_bin - means[:, None]
        worths = log_bayes_factor(np.vecdot(centred, gradients), np.vecdot(centred**2, hessians))
        worths -= self.prices
        for column in parent.columns:
            worths[self.menu_of == list(self.menus).index(column)] = -np.inf
        best = int(worths.argmax())
        return Candidate(parent.plus(self.tests[best]), float(worths[best]))

    def both_ways(self, test: BinTest) -> list[BinTest]:
        menu = self.menus[test.column]
        return [test, menu.opposite(test)] if menu.can_oppose(test) else [test]

    def _on_same_column(self, test: int | np.intp) -> slice:
        return slice(self.starts[self.menu_of[test]], self.starts[self.menu_of[test] + 1])

    def _products(self, by_bin: Floats, weights: Floats) -> Floats:
        design = Binned(len(weights), list(self.cells), np.split(by_bin, self.starts[1:-1]))
        return design.products(weights)[1:, 1:]


class Search:
    """One round, on the residuals of one fit."""

    def __init__(self, sample: Sample, screen: Screen, design: Binned, fit: Residuals) -> None:
        self.cells = sample.bins.by_column
        self.n_columns = sample.n_varied_columns
        self.screen = screen
        self.design = design
        self.fit = fit

    def found(self, present: list[Conjunction], depth: int) -> list[Conjunction]:
        """Each has at most `depth` conditions. Those `present` are in the model already."""
        candidates = self._steps()
        if depth > 1 and len(self.screen.menus) > 1:
            pairs = self.screen.pairs(self.fit)
            candidates += [self._best_of_pair(*pair) for pair in pairs]
            candidates += self._longer(self._parents(pairs, present), depth)
        hopeful = [each.conjunction for each in candidates if each.worth > HOPELESS]
        finalists = [self._refined(each) for each in hopeful]
        return self._taken([*finalists, *chain(*map(self._shorter, finalists))])

    def polished(self, conjunction: Conjunction) -> Conjunction:
        """The best version of one that the model has, on residuals that lack it.

        It was found at the curvature of a model without it, which overrates a needless condition.
        """
        refined = self._refined(conjunction)
        versions = [refined, *self._shorter(refined)]
        scores, covariance, prices = self._score_tests(versions)
        return versions[(log_bayes_factor(scores, covariance.diagonal().clip(0)) - prices).argmax()]

    def _shorter(self, conjunction: Conjunction) -> list[Conjunction]:
        if len(conjunction.tests) < 3:
            return []
        return [conjunction.without(column) for column in sorted(conjunction.columns)]

    def _steps(self) -> list[Candidate]:
        """A curve with a knot at each of its bins has every step already."""
        columns = [
            column for column, menu in self.screen.menus.items() if len(menu.cuts) >= MOST_KNOTS
        ]
        return [self._with_best_of(NO_CONDITIONS, column) for column in columns]

    def _best_of_pair(self, first: BinTest, second: BinTest) -> Candidate:
        parents = [Conjunction((each,)) for each in self.screen.both_ways(first)]
        candidates = [self._with_best_of(parent, second.column) for parent in parents]
        return max(candidates, key=lambda each: each.worth)

    def _parents(
        self, pairs: list[tuple[BinTest, BinTest]], present: list[Conjunction]
    ) -> list[Conjunction]:
        parents = [*present, *chain(*map(self._shorter, present))]
        for pair in pairs:
            corners = product(*map(self.screen.both_ways, pair))
            parents += [Conjunction(each) for each in corners if not all(t.is_slope for t in each)]
        return parents

    def _longer(self, parents: list[Conjunction], depth: int) -> list[Candidate]:
        """With one more condition: the best on each of the best sets of columns."""
        children = [
            self.screen.extended(parent, parent.shares(self.cells), self.fit)
            for parent in parents
            if len(parent.tests) < min(depth, len(self.screen.menus))
        ]
        best: dict[frozenset[int], Conjunction] = {}
        for child, _ in sorted(children, key=lambda each: -each.worth):
            best.setdefault(child.columns, child)
        seeds = list(best.values())[:SEEDS]
        return [self._exchanged(seed, seed.tests[-1].column) for seed in seeds]

    def _refined(self, conjunction: Conjunction) -> Conjunction:
        if len(conjunction.tests) > 1:
            for column in [test.column for test in conjunction.tests]:
                conjunction = self._exchanged(conjunction, column).conjunction
        return conjunction

    def _exchanged(self, conjunction: Conjunction, column: int) -> Candidate:
        return self._with_best_of(conjunction.without(column), column)

    def _with_best_of(self, parent: Conjunction, column: int) -> Candidate:
        """With the best condition on this column. One set of sums by its bins tests them all."""
        fit = self.fit
        cells = self.cells[column]
        shares = parent.shares(self.cells)
        rows = sums_by(cells, 1.0 * (shares > 0), N_BINS)
        gradients = sums_by(cells, shares * fit.gradients, N_BINS)
        hessians = sums_by(cells, shares**2 * fit.hessians, N_BINS)
        shared = self.design.sums_by(cells, shares * fit.hessians)
        covariance = np.diag(hessians) - shared.T @ fit.covariance @ shared

        menu = self.screen.menus[column]
        tests = menu.cuts
        if parent.tests:
            tests = menu.flat(gradients / (hessians + 1 / RULE_VARIANCE))
            tests = tests if parent.has_slope else [*tests, *menu.slopes]
        by_bin = np.array([test.by_bin for test in tests])
        variances = np.vecdot(by_bin @ covariance, by_bin).clip(0)
        worths = log_bayes_factor(by_bin @ gradients, variances) - [test.price for test in tests]

        n_met = (by_bin > 0) @ rows
        n_short = (by_bin < 1) @ rows
        # A cut must leave out some values, or it only says in disguise that there is one.
        is_about_gaps = np.ptp(by_bin[:, :MISSING_BIN], axis=1) == 0
        n_short[~is_about_gaps] -= rows[MISSING_BIN]
        worths[np.minimum(n_met, n_short) < LEAST_ROWS] = -np.inf
        if parent.tests:
            worths[n_met > LARGEST_SHARE * len(cells)] = -np.inf
        best = int(worths.argmax())
        child = parent.plus(tests[best])
        return Candidate(child, worths[best] + tests[best].price - child.price(self.n_columns))

    def _score_tests(self, conjunctions: list[Conjunction]) -> tuple[Floats, Floats, Floats]:
        """Their scores, the covariance of those, and their prices."""
        fit = self.fit
        shares = np.array([each.shares(self.cells) for each in conjunctions])
        weighted = shares * fit.hessians
        shared = np.array([self.design.sums(each) for each in weighted])
        covariance = weighted @ shares.T - shared @ fit.covariance @ shared.T
        prices = np.array([each.price(self.n_columns) for each in conjunctions])
        n_met = np.count_nonzero(shares, axis=1)
        is_step = np.array([len(each.tests) == 1 for each in conjunctions])
        is_too_wide = (n_met > LARGEST_SHARE * shares.shape[1]) & ~is_step
        prices[(n_met < LEAST_ROWS) | is_too_wide] = np.inf
        return shares @ fit.gradients, covariance, prices

    def _taken(self, finalists: list[Conjunction]) -> list[Conjunction]:
        if not finalists:
            return []
        scores, covariance, prices = self._score_tests(finalists)
        taken: list[Conjunction] = []
        while len(taken) < MOST_TAKEN:
            worths = log_bayes_factor(scores, covariance.diagonal().clip(0)) - prices
            best = int(worths.argmax())
            if worths[best] <= 0:
                break
            taken.append(finalists[best])
            prices[best] = np.inf
            explained = covariance[best] / (covariance[best, best] + 1 / RULE_VARIANCE)
            scores = scores - explained * scores[best]
            covariance = covariance - np.outer(explained, covariance[best])
        return taken
