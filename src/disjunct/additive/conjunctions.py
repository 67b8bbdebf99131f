"""Find the conjunctions whose evidence, given the whole model, outweighs the width of the search.

1. The screen ranks pairs of conditions, and then third conditions for the best pairs.
2. The best of both are refined: each condition in turn gives way to the best on its column.
3. Those that are worth their price are taken, each given the ones before it.

In the second step, the model's terms on a conjunction's own columns are free to move. In the third,
all are. A single cut is a step in its column's curve, and is tested in the same way.
"""

from itertools import chain
from typing import NamedTuple

import numpy as np

from disjunct._arrays import Flags, Floats, Ints, sums_by
from disjunct.additive.bins import MISSING_BIN, N_BINS
from disjunct.additive.conditions import BinTest, Conjunction, Tests
from disjunct.additive.design import Binned, rows_with
from disjunct.additive.model import FullModel
from disjunct.additive.quadratic import Quadratic
from disjunct.additive.screen import (
    RULE_VARIANCE,
    SEEDS,
    Candidate,
    Residuals,
    Screen,
    log_bayes_factor,
)
from disjunct.metrics.regression import cholesky_root, inverse_from
from disjunct.rules.tables import LEAST_ROWS

MOST_TAKEN = 4  # in one round, after which the score tests are too far from the fit
HOPELESS = -3.0  # evidence so far short of its price is not made up by refining
# Beside the columns' curves, "a and b raises" is nearly "a and not b lowers". The choice
# between them takes this share off the evidence for each condition that runs against its own rate.
AGAINST_RATE_SHARE = 0.03
LARGEST_SHARE = 0.5  # of the rows; a rule for more is better said by its exceptions

NO_CONDITIONS = Conjunction(())


class _BinSums(NamedTuple):
    """By the bins of one column, over the rows that a rule's other conditions let through."""

    rows: Floats
    gradients: Floats
    hessians: Floats
    covariance: Floats  # [bin, bin]: of the gradients, less what the model's own terms explain


class Search:
    """One round, on the residuals of one fit. It may be told to do `without` one variable."""

    def __init__(self, model: FullModel, screen: Screen, without: int | None = None) -> None:
        self.cells = model.sample.bins.by_column
        self.n_columns = model.sample.n_varied_columns
        self.model = model
        self.screen = screen
        self.without = without
        fit = model.relaxed_fit
        best = Quadratic.of(fit)
        if without is not None:
            best = best.without(model.design.features_of(without))
        move = model.design.log_odds(best.coefficients - fit.coefficients)
        self.covariance = best.covariance
        self.residuals = Residuals(
            fit.gradients - fit.information_hessians * move, fit.information_hessians
        )
        self._parts: dict[frozenset[int], tuple[Binned, Floats]] = {}

    def hopeful_steps(self, columns: list[int]) -> list[Conjunction]:
        ordered = [column for column in columns if self.screen.menus[column].in_order]
        return self._hopeful([self._with_best_of(NO_CONDITIONS, column) for column in ordered])

    def hopeful_conjunctions(self, present: list[Conjunction], depth: int) -> list[Conjunction]:
        """Each has at most `depth` conditions. Those `present` are in the model already."""
        depth = min(depth, len(self.screen.columns))
        if depth < 2:
            return []
        pairs = self.screen.pairs(self.residuals)
        parents = [Candidate(each, 0.0) for each in (*present, *chain(*map(_shorter, present)))]
        parents += chain(*map(self.screen.corners, pairs))
        longer = self._longer([each for each in parents if len(each.conjunction.tests) < depth])
        tested = [self._best_of_pair(each) for each in self._hopeful(pairs)]
        tested += [self._exchanged(each, each.tests[-1].column) for each in self._hopeful(longer)]
        refined = [self._refined(each, each.tests[:-1]) for each in self._hopeful(tested)]
        return _distinct([*refined, *chain(*map(_shorter, refined))])

    def taken(self, finalists: list[Conjunction]) -> list[Conjunction]:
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

    def polished(self, conjunction: Conjunction) -> Conjunction:
        """The best version of one that the model has, on residuals that lack it.

        It was found at the curvature of a model without it, which overrates a needless condition.
        """
        refined = self._refined(conjunction, conjunction.tests)
        versions = [conjunction, refined, *_shorter(refined)]
        scores, covariance, prices = self._score_tests(versions)
        worths = log_bayes_factor(scores, covariance.diagonal().clip(0)) - prices
        return versions[int(worths.argmax())]

    def _worth(self, candidate: Candidate) -> float:
        return candidate.evidence - candidate.conjunction.price(self.n_columns)

    def _hopeful(self, candidates: list[Candidate]) -> list[Conjunction]:
        return [each.conjunction for each in candidates if self._worth(each) > HOPELESS]

    def _best_of_pair(self, pair: Conjunction) -> Candidate:
        first, second = pair.tests
        parents = [Conjunction((each,)) for each in self.screen.both_ways(first)]
        return max((self._with_best_of(each, second.column) for each in parents), key=self._worth)

    def _longer(self, parents: list[Candidate]) -> list[Candidate]:
        """With one more condition: the best on each of the best sets of columns."""
        children = [self.screen.extended(parent, self.residuals) for parent in parents]
        best: dict[frozenset[int], Candidate] = {}
        for child in sorted(children, key=self._worth, reverse=True):
            best.setdefault(child.conjunction.columns, child)
        return list(best.values())[:SEEDS]

    def _refined(self, conjunction: Conjunction, tests: tuple[BinTest, ...]) -> Conjunction:
        for test in tests:
            conjunction = self._exchanged(conjunction, test.column).conjunction
        return conjunction

    def _exchanged(self, conjunction: Conjunction, column: int) -> Candidate:
        return self._with_best_of(conjunction.without(column), column)

    def _with_best_of(self, parent: Conjunction, column: int) -> Candidate:
        """With the best condition on this column. One set of sums by its bins tests them all."""
        sums = self._sums_within(parent, column)
        menu = self.screen.menus[column]
        tests = menu.cuts
        most_rows = np.inf
        if parent.tests:
            tests = menu.flat(leads=sums.gradients / (sums.hessians + 1 / RULE_VARIANCE))
            most_rows = LARGEST_SHARE * self.cells.shape[1]
            if not parent.has_slope:
                tests = tests.plus(menu.slopes)

        scores = tests.by_bin @ sums.gradients
        variances = np.vecdot(tests.by_bin @ sums.covariance, tests.by_bin).clip(0)
        evidence = log_bayes_factor(scores, variances)
        n_against = self._n_against_rate(parent, tests, scores)
        evidence -= AGAINST_RATE_SHARE * n_against * np.abs(evidence)
        evidence[~_are_fair(tests.by_bin, sums.rows, most_rows)] = -np.inf
        best = int((evidence - tests.prices).argmax())
        return Candidate(parent.plus(tests.at(best)), float(evidence[best]))

    def _sums_within(self, parent: Conjunction, column: int) -> _BinSums:
        shares = parent.shares(self.cells)
        rows = rows_with(shares)
        shares = shares[rows]
        cells = self.cells[column, rows]
        weighted = shares * self.residuals.hessians[rows]
        hessians = sums_by(cells, shares * weighted, N_BINS)
        design, own_covariance = self._part_on(parent.columns | {column})
        shared = design.sums_by(rows, cells, weighted)
        return _BinSums(
            rows=sums_by(cells, None, N_BINS),
            gradients=sums_by(cells, shares * self.residuals.gradients[rows], N_BINS),
            hessians=hessians,
            covariance=np.diag(hessians) - shared.T @ own_covariance @ shared,
        )

    def _n_against_rate(self, parent: Conjunction, tests: Tests, scores: Floats) -> Ints:
        """[test]: the rule's conditions whose own rows lean the other way than it would."""
        menus = self.screen.menus
        n_against = 1 * (scores * (tests.by_bin @ menus[tests.column].excess) < 0)
        for test in parent.tests:
            n_against += scores * (test.by_bin @ menus[test.column].excess) < 0
        return np.asarray(n_against)

    def _part_on(self, columns: frozenset[int]) -> tuple[Binned, Floats]:
        """The variables on these columns, and their covariance while all others are held."""
        if columns not in self._parts:
            model = self.model
            own = [
                index
                for index, variable in enumerate(model.variables)
                if index != self.without and (variable.is_given or variable.columns & columns)
            ]
            features = np.concatenate([[0], *map(model.design.features_of, own)])
            information = model.fit.information[features[:, None], features]
            covariance = inverse_from(cholesky_root(information, model.relaxed_fit.ridge[features]))
            self._parts[columns] = model.design.only(own), covariance
        return self._parts[columns]

    def _score_tests(self, conjunctions: list[Conjunction]) -> tuple[Floats, Floats, Floats]:
        """Their scores, the covariance of those, and their prices."""
        shares = np.array([each.shares(self.cells) for each in conjunctions])
        weighted = shares * self.residuals.hessians
        shared = np.array([self.model.design.sums(each) for each in weighted])
        covariance = weighted @ shares.T - shared @ self.covariance @ shared.T

        prices = np.array([each.price(self.n_columns) for each in conjunctions])
        n_met = (shares > 0).sum(axis=1)
        is_step = np.array([len(each.tests) == 1 for each in conjunctions])
        is_too_wide = (n_met > LARGEST_SHARE * shares.shape[1]) & ~is_step
        prices[(n_met < LEAST_ROWS) | is_too_wide] = np.inf
        return shares @ self.residuals.gradients, covariance, prices


def _shorter(conjunction: Conjunction) -> list[Conjunction]:
    """Without each condition in turn, if two are then left."""
    if len(conjunction.tests) < 3:
        return []
    return [conjunction.without(column) for column in sorted(conjunction.columns)]


def _distinct(conjunctions: list[Conjunction]) -> list[Conjunction]:
    """Many are refined into the same one, and each costs a pass over the rows to test."""
    by_conditions: dict[frozenset[tuple[int, bytes]], Conjunction] = {}
    for each in conjunctions:
        conditions = frozenset((test.column, test.by_bin.tobytes()) for test in each.tests)
        by_conditions.setdefault(conditions, each)
    return list(by_conditions.values())


def _are_fair(by_bin: Floats, rows: Floats, most_rows: float) -> Flags:
    """[condition]: whether enough of these `rows[bin]` meet it, and enough do not."""
    n_met = (by_bin > 0) @ rows
    n_short = (by_bin < 1) @ rows
    # A cut must leave out some values, or it only says in disguise that there is one.
    is_about_gaps = np.ptp(by_bin[:, :MISSING_BIN], axis=1) == 0
    n_short[~is_about_gaps] -= rows[MISSING_BIN]
    return np.asarray((np.minimum(n_met, n_short) >= LEAST_ROWS) & (n_met <= most_rows))
