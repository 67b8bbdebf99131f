"""Choose a scorecard's rules and ramps: add the best again and again, then try to replace each."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from disjunct._arrays import Flags, Floats
from disjunct.search.beam import Beam
from disjunct.search.bins import Bins
from disjunct.search.candidates import BinCondition, Candidates
from disjunct.search.ramps import Ramps, Slope
from disjunct.search.regression import Regression, regress
from disjunct.search.scan import Objective

RIDGE, RAMP_RIDGE = 2.0, 1.0
WIDTH, FINALISTS, RAMP_FINALISTS = 6, 5, 4
# Each condition after the first multiplies a gain by the one, and takes off the other.
LENGTH_FACTOR, LENGTH_CHARGE = 0.85, 5.0
RAMP_BONUS = 2.5
LEAST_ROWS = 5
NEAR_COPY = 0.9  # a squared correlation
TOLERANCE = 0.05


class Term(NamedTuple):
    """A rule's tests and the charge for the levels that they list, or else a ramp."""

    tests: tuple[BinCondition, ...] = ()
    charge: float = 0.0
    slope: Slope | None = None

    @property
    def length(self) -> int:
        return max(1, len(self.tests))

    @property
    def ridge(self) -> float:
        return RAMP_RIDGE if self.slope else RIDGE

    def worth(self, gain: float) -> float:
        """Its gain in chi-square units, less what it costs to read and to have searched for."""
        extra, bonus = self.length - 1, RAMP_BONUS if self.slope else 0.0
        return gain * LENGTH_FACTOR**extra - LENGTH_CHARGE * extra - self.charge + bonus


class Draft(NamedTuple):
    terms: list[Term]
    features: Floats  # [1 + term, row]
    fit: Regression

    @property
    def n_conditions(self) -> int:
        return sum(term.length for term in self.terms)


class Selection:
    """`ramps` marks the columns that may have one. `given` are features that every card holds."""

    def __init__(
        self, bins: Bins, labels: Floats, weights: Floats, depth: int, ramps: Flags, given: Floats
    ) -> None:
        self.bins, self.labels, self.weights, self.depth = bins, labels, weights, depth
        self.ramps, self.n_fixed = Ramps(bins, ramps), 1 + len(given)
        rate, start = np.average(labels, weights=weights), np.zeros(self.n_fixed)
        start[0] = np.log((rate + 1e-9) / (1 - rate + 1e-9))
        self.empty = self._fitted([], np.vstack([np.ones(len(labels)), given]), start)

    def grown(self, n_terms: int, n_conditions: int) -> Draft:
        card = self.empty
        while (wanted := n_terms - len(card.terms)) > 0:
            best = self._best_term(card, n_conditions - card.n_conditions - (wanted - 1))
            if best is None:
                break
            card = self._with(card, *best)
        return card

    def revised(self, card: Draft, n_conditions: int) -> Draft:
        """Drop each term in turn, and keep the best replacement if it is worth more."""
        for term in list(card.terms):
            place = card.terms.index(term)
            rest = self._without(card, place)
            best = self._best_term(rest, n_conditions - rest.n_conditions, term)
            if best is None or best[0] == term:
                continue
            other, before = self._with(rest, *best), rest.fit.loss
            if best[0].worth(before - other.fit.loss) > term.worth(before - card.fit.loss):
                card = other
        return card

    def _fitted(self, terms: list[Term], features: Floats, start: Floats) -> Draft:
        ridge = np.array([1e-6, *[RIDGE] * (self.n_fixed - 1), *(term.ridge for term in terms)])
        fit = regress(features, self.labels, self.weights, ridge, start, TOLERANCE)
        return Draft(terms, features, fit)

    def _with(self, card: Draft, term: Term, feature: Floats) -> Draft:
        features, start = np.vstack([card.features, feature]), np.append(card.fit.coefficients, 0)
        return self._fitted([*card.terms, term], features, start)

    def _without(self, card: Draft, place: int) -> Draft:
        row, coefficients = place + self.n_fixed, card.fit.coefficients
        covariance, kept = card.fit.covariance[row], np.arange(len(coefficients)) != row
        start = coefficients - covariance * coefficients[row] / covariance[row]
        terms = card.terms[:place] + card.terms[place + 1 :]
        return self._fitted(terms, card.features[kept], start[kept])

    def _best_term(
        self, card: Draft, spare: int, dropped: Term | None = None
    ) -> tuple[Term, Floats] | None:
        """The term of at most `spare` conditions that adds most to the card, and its feature."""
        fit, depth = card.fit, min(self.depth, spare)
        beam = Beam(self.bins, fit.g, fit.h, Objective(RIDGE), self.depth, FINALISTS)
        ramps = self.ramps.best(beam.histograms, RAMP_RIDGE, RAMP_FINALISTS)
        rules = self._rules_on_offer(beam, [*card.terms, *filter(None, [dropped])], depth)
        terms = [Term(slope=slope) for slope, _ in ramps] + rules
        if not terms:
            return None
        covered = Candidates.of([rule.tests for rule in rules], self.depth).coverage(self.bins)
        features = np.vstack([*(levels for _, levels in ramps), covered], dtype=np.float32)
        gains = _gains(card, terms, features).tolist()
        worth = [t.worth(g) if g > 1e-3 else -np.inf for t, g in zip(terms, gains, strict=True)]
        best = int(np.argmax(worth))
        return (terms[best], features[best]) if worth[best] > -np.inf else None

    def _rules_on_offer(self, beam: Beam, known: list[Term], depth: int) -> list[Term]:
        """The beam's finds, and the known rules with one condition added or changed."""
        offers, nominal = beam.search(depth, WIDTH), self.bins.nominal
        parts = {
            part: term.charge * any(nominal[column] for column, _ in part)
            for term in known
            for length in (len(term.tests), len(term.tests) - 1)
            if 0 < length < depth
            for part in combinations(term.tests, length)
        }
        if parts:
            parents = Candidates.of(list(parts), self.depth)
            parents.penalty[:] = list(parts.values())
            offers = Candidates.concatenate(
                [offers, beam.extended(parents, within_parent=True).filled()]
            )
        return list(map(Term, offers.conjunctions(), offers.penalty.tolist()))


def _gains(card: Draft, terms: list[Term], features: Floats) -> Floats:
    """Each term's score test, given the card's terms. Ramps come first."""
    fit, n_ramps = card.fit, sum(term.slope is not None for term in terms)
    rows = np.vstack([card.features * fit.h, fit.g, np.ones(len(fit.g))], dtype=np.float32)
    sums = (features @ rows.T).astype(np.float64)
    shared, g, count = sums[:, :-2], sums[:, -2], sums[:, -1]
    h = np.concatenate([features[:n_ramps] ** 2 @ rows[0], shared[n_ramps:, 0]])
    unexplained = np.maximum(h - (shared @ fit.covariance * shared).sum(axis=1), 0)
    is_large = np.minimum(count, len(fit.g) - count) >= min(LEAST_ROWS, len(fit.g) / 4)

    # A near copy of a strong rule would gain just by sharing its ridge penalty.
    means = fit.information[0] / fit.information[0, 0]
    covariances = (shared - shared[:, :1] * means)[:, 1:]
    theirs = (fit.information.diagonal() - fit.information[0] * means)[1:]
    ours = h - shared[:, 0] ** 2 / fit.information[0, 0]
    is_new = (covariances**2 <= NEAR_COPY * np.outer(ours, theirs) + 1e-12).all(axis=1)
    return np.asarray(g**2 / (unexplained + [term.ridge for term in terms]) * is_large * is_new)
