"""A card in the making: its terms, their regression, and what each factor is worth.

Fitting the regression takes several passes over the rows. So between fits its loss is taken to be
quadratic, and then terms can be added and dropped from a few sums alone.
"""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from disjunct._arrays import Floats, Ints, Singles
from disjunct.search.bins import N_BINS
from disjunct.search.regression import BASE_RIDGE, Regression, regress
from disjunct.search.sample import Sample
from disjunct.search.terms import RIDGE, Term, columns_of_term

TOLERANCE = 0.5  # of the deviance; the points are fitted again more exactly
LARGEST_START = 5.0  # in log-odds
FURTHER_TERM_PRICE = 1.0  # in chi-square units: what one more coefficient gains by chance


class ScoreTests(NamedTuple):
    """Arrays by term, were it added to a card."""

    coefficients: Floats
    gains: Floats
    new_shares: Floats  # of its variance, that the card's terms do not have


@dataclass(frozen=True, eq=False)
class Pool:
    """Terms, with the quadratic loss that a fit left. The constant and the user's factors lead."""

    terms: list[Term]
    features: Singles  # [fixed feature or term, row]
    ridges: Floats  # [feature]
    fit: Regression
    information: Floats  # [feature, feature]
    moments: Floats  # [feature]: its product with the working response

    @classmethod
    def fitted(
        cls, sample: Sample, terms: list[Term], features: Singles, ridges: Floats, start: Floats
    ) -> "Pool":
        fit = regress(features, sample.labels, sample.weights, ridges, start, TOLERANCE)
        moments = fit.slope + fit.information @ fit.coefficients + ridges * fit.coefficients
        return cls(terms, features, ridges, fit, fit.information, moments)

    @property
    def n_fixed(self) -> int:
        return len(self.features) - len(self.terms)

    def extended(self, terms: list[Term], features: Singles) -> "Pool":
        every_feature = np.vstack([self.features, features])
        products = (features * self.fit.hessians.astype(np.float32)) @ every_feature.T
        with_old = products[:, : len(self.features)]
        response = self.fit.gradients + self.fit.hessians * self.fit.log_odds
        return Pool(
            terms=[*self.terms, *terms],
            features=every_feature,
            ridges=np.append(self.ridges, [term.ridge for term in terms]),
            fit=self.fit,
            information=np.vstack([np.hstack([self.information, with_old.T]), products]),
            moments=np.append(self.moments, features @ response.astype(np.float32)),
        )


@dataclass(frozen=True, eq=False)
class Draft:
    sample: Sample
    pool: Pool
    chosen: tuple[int, ...]  # of the pool's terms

    @classmethod
    def empty(cls, sample: Sample, given: Floats | None) -> "Draft":
        features = np.ones((1, len(sample.labels)), np.float32)
        if given is not None:
            features = np.vstack([features, given], dtype=np.float32)
        rate = np.average(sample.labels, weights=sample.weights)
        start = np.zeros(len(features))
        start[0] = np.log((rate + 1e-9) / (1 - rate + 1e-9))
        ridges = np.array([BASE_RIDGE, *[RIDGE] * (len(features) - 1)])
        return cls(sample, Pool.fitted(sample, [], features, ridges, start), ())

    @cached_property
    def terms(self) -> list[Term]:
        return [self.pool.terms[index] for index in self.chosen]

    @property
    def coefficients(self) -> Floats:
        """[term]"""
        return self._solution[self.pool.n_fixed :]

    @property
    def ridges(self) -> Floats:
        """[term]"""
        return self.pool.ridges[self._features[self.pool.n_fixed :]]

    @cached_property
    def term_gains(self) -> Floats:
        """[term]: Wald's test, which is about what the deviance would rise by without it."""
        return np.asarray(self.coefficients**2 / self._covariance.diagonal()[self.pool.n_fixed :])

    @cached_property
    def factors(self) -> dict[object, list[int]]:
        """The indices of each factor's terms."""
        indices = defaultdict(list)
        for index, term in enumerate(self.terms):
            indices[term.factor].append(index)
        return dict(indices)

    @cached_property
    def worths(self) -> dict[object, float]:
        """Each factor's gain in chi-square units, less what chance gains from so wide a choice.

        One that the policy requires is worth more than any other.
        """
        worths = {}
        for factor, indices in self.factors.items():
            penalty = sum(self.terms[index].penalty for index in indices)
            penalty += FURTHER_TERM_PRICE * (len(indices) - 1)
            worths[factor] = self._gain_of(indices) - penalty
        for column in self.sample.required:
            if own := self._factors_on(column):
                worths[max(own, key=worths.__getitem__)] = np.inf
        return worths

    @property
    def lacking(self) -> list[int]:
        """The required columns that have no factor of their own."""
        return [column for column in self.sample.required if not self._factors_on(column)]

    @cached_property
    def effects(self) -> dict[int, dict[object, Floats]]:
        """By column and factor: how its log-odds vary over that column's bins."""
        effects: dict[int, dict[object, Floats]] = defaultdict(dict)
        for term, coefficient in zip(self.terms, self.coefficients, strict=True):
            for column, by_bin in term.by_column():
                so_far = effects[column].get(term.factor, np.zeros(N_BINS))
                effects[column][term.factor] = so_far + coefficient * by_bin
        return dict(effects)

    def opposed_to(self, column: int, effect: Floats) -> list[object]:
        """The factors that run against this effect on a column."""
        counts = self.sample.bins.counts[column]
        centred = (effect - effect @ counts / counts.sum()) * counts
        on_column = self.effects.get(column, {})
        return [factor for factor, theirs in on_column.items() if centred @ theirs < 0]

    def score_tests(self, first: int) -> ScoreTests:
        """Of the pool's terms from `first` on."""
        pool = self.pool
        tested = slice(pool.n_fixed + first, None)
        overlaps = pool.information[tested, self._features]
        squares = pool.information.diagonal()[tested]
        variances = squares - overlaps[:, 0] ** 2 / pool.information[0, 0]
        explained = (overlaps @ self._covariance * overlaps).sum(axis=1)
        unexplained = np.maximum(0, squares - explained)
        scores = pool.moments[tested] - overlaps @ self._solution
        coefficients = scores / (unexplained + pool.ridges[tested])

        # The ridges would leave a part even of an exact copy unexplained.
        own = pool.information[self._features[:, None], self._features]
        regressed = np.linalg.solve(own + 1e-3 * np.eye(len(own)), overlaps.T).T
        new_shares = (squares - (regressed * overlaps).sum(axis=1)) / (variances + 1e-9)
        return ScoreTests(coefficients, coefficients * scores, new_shares)

    def with_term(self, index_in_pool: int) -> "Draft":
        return replace(self, chosen=(*self.chosen, index_in_pool))

    def with_terms(self, terms: list[Term]) -> "Draft":
        """With these too, which are not in the pool, and fitted again."""
        features = np.array([term.activations(self.sample.bins) for term in terms])
        first = len(self.pool.terms)
        chosen = (*self.chosen, *range(first, first + len(terms)))
        return Draft(self.sample, self.pool.extended(terms, features), chosen).refitted()

    def without(self, unwanted: list[int]) -> "Draft":
        kept = (each for index, each in enumerate(self.chosen) if index not in unwanted)
        return replace(self, chosen=tuple(kept))

    def refitted(self, term_ridges: Floats | None = None) -> "Draft":
        """With its terms alone in the pool, and the loss exact again."""
        pool = self.pool
        ridges = pool.ridges[self._features]
        if term_ridges is not None:
            ridges[pool.n_fixed :] = term_ridges
        features = pool.features[self._features]
        # A quadratic loss overshoots for a rare term that is nearly pure.
        start = self._solution.copy()
        start[1:] = start[1:].clip(-LARGEST_START, LARGEST_START)
        fitted = Pool.fitted(self.sample, self.terms, features, ridges, start)
        return Draft(self.sample, fitted, tuple(range(len(self.terms))))

    @cached_property
    def _features(self) -> Ints:
        """The indices of its own in the pool."""
        n_fixed = self.pool.n_fixed
        return np.array([*range(n_fixed), *(n_fixed + index for index in self.chosen)])

    @cached_property
    def _covariance(self) -> Floats:
        own = self._features
        information = self.pool.information[own[:, None], own]
        return np.linalg.inv(information + np.diag(self.pool.ridges[own]))

    @cached_property
    def _solution(self) -> Floats:
        return self._covariance @ self.pool.moments[self._features]

    def _factors_on(self, column: int) -> list[object]:
        """Those on this column alone."""
        return [term.factor for term in self.terms if columns_of_term(term) == [column]]

    def _gain_of(self, indices: list[int]) -> float:
        if len(indices) == 1:
            return float(self.term_gains[indices[0]])
        rows = np.array(indices) + self.pool.n_fixed
        coefficients = self._solution[rows]
        covariance = self._covariance[rows[:, None], rows]
        return float(coefficients @ np.linalg.solve(covariance, coefficients))
