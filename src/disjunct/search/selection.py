"""Choose a scorecard's terms: add the best again and again, then drop those that are not needed.

Tables come first, so that a conjunction has to add to them. Worths and prices are in chi-square
units. The constants were set by held-out accuracy on public tables.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from disjunct._arrays import Flags, Floats, Ints, Singles
from disjunct.search import pruning
from disjunct.search.conjunctions import find_conjunctions, find_single_conditions
from disjunct.search.draft import FURTHER_TERM_PRICE, Draft
from disjunct.search.histograms import column_sums
from disjunct.search.sample import Sample
from disjunct.search.table_terms import Offer, TableTerms
from disjunct.search.terms import Conjunction, TableTerm, Term

TABLE_FINALISTS = 12  # the columns whose best terms are offered together
SPARE_FACTORS = 3  # tried beyond the card's size, since the first are often not the best
MOST_ROUNDS = 3  # of seeking conjunctions; each can refine those of the one before
MOST_OFFERS = 4  # in a round; later ones add only terms that are soon dropped again
# A card takes the terms on offer whose margin is this share of the best's, less the slack.
# The others wait for the next offer, which may have better ones.
SHARE_OF_BEST = 0.5
SLACK = 3.0
AGAINST_RATES_PENALTY = 4.0  # for a factor that runs against its rows' rate, however little
# Of a new factor's variance. A near copy of another would gain just by sharing its ridge.
LEAST_NEW_SHARE = 0.05

# In the end a weak term is shrunk more than in the search, and a strong one less. It keeps a share
# of its ridge, and gains its doubt over its squared coefficient.
KEPT_RIDGE = 0.3
LEAST_DOUBT = 0.5
DOUBT_PER_PENALTY = 0.15
WEAKEST_SQUARE = 0.05  # added to that square, so that the ridge stays finite


class Selection:
    """A conjunction has at most `depth` conditions. Every card holds the `given` features.

    Without `has_tables`, a rule on one column is one condition, and gives all its points or none.
    """

    def __init__(
        self, sample: Sample, depth: int, has_tables: bool = True, given: Floats | None = None
    ) -> None:
        self.sample = sample
        self.depth = depth
        self.tables = []
        if has_tables:
            self.tables = [TableTerms(sample, column) for column in range(len(sample.columns))]
        self.empty = Draft.empty(sample, given)

    def full_card(self, n_factors: int, most_rounds: int = MOST_ROUNDS) -> Draft:
        """At most so many factors, some of which may be mere hints."""
        draft = self._improved(self.empty, n_factors, [])
        for _ in range(most_rounds):
            before = draft.factors.keys()
            conjunctions = find_conjunctions(draft, self.depth) if self.depth > 1 else []
            draft = self._improved(draft, n_factors, conjunctions)
            if draft.factors.keys() == before:
                break
        return draft

    def _improved(self, draft: Draft, n_factors: int, conjunctions: list[Conjunction]) -> Draft:
        for column in draft.lacking:
            if terms := self._first_terms(draft, column):
                draft = draft.with_terms(terms)
        return _pruned(self._grown(draft, n_factors, conjunctions), n_factors)

    def _first_terms(self, draft: Draft, column: int) -> list[Term]:
        """For a column that the policy requires, however little they are worth."""
        if not self.tables:
            return [*find_single_conditions(draft, column)[:1]]
        table = self.tables[column]
        if table.constraints.has_own_table:
            return [*table.users_terms()]
        fit = draft.pool.fit
        gradients, hessians = column_sums(self.sample.bins, fit.gradients, fit.hessians)
        offer = table.best([], gradients[column], hessians[column])
        return [offer.term] if offer else []

    def _grown(self, draft: Draft, n_factors: int, conjunctions: list[Conjunction]) -> Draft:
        """Offer the best terms again and again, until the card takes none of them."""
        for _ in range(MOST_OFFERS if self.tables else n_factors):
            terms: list[Term] = [*self._best_table_terms(draft, n_factors)]
            singles = [] if self.tables else find_single_conditions(draft)
            terms += [
                each for each in (*singles, *conjunctions) if each.factor not in draft.factors
            ]
            if not terms:
                break
            larger = self._with_best_of(draft, terms, n_factors)
            added = larger.terms[len(draft.terms) :]
            if not added:
                break
            if not any(term in conjunctions for term in added):
                conjunctions = []  # they are many, and slow to test
            draft = larger.refitted()
        return draft

    def _best_table_terms(self, draft: Draft, n_factors: int) -> list[TableTerm]:
        """One for each of the best columns, judged given that column's table alone."""
        own = defaultdict(list)
        for term in draft.terms:
            if isinstance(term, TableTerm):
                own[term.column].append(term)
        fit = draft.pool.fit
        gradients, hessians = column_sums(self.sample.bins, fit.gradients, fit.hessians)
        new_price = _new_factor_price(draft, n_factors)

        offers: list[Offer] = []
        for column, table in enumerate(self.tables):
            price = FURTHER_TERM_PRICE if own[column] else new_price
            if price == np.inf:
                continue
            if offer := table.best(own[column], gradients[column], hessians[column]):
                offers.append(offer._replace(worth=offer.worth - price))
        offers.sort(key=lambda offer: -offer.worth)
        return [offer.term for offer in offers[:TABLE_FINALISTS]]

    def _with_best_of(self, draft: Draft, terms: list[Term], n_factors: int) -> Draft:
        """Add these terms one by one, while they are worth their price and are near the best."""
        features = np.array([term.activations(self.sample.bins) for term in terms])
        n_earlier = len(draft.terms)
        draft = replace(draft, pool=draft.pool.extended(terms, features))

        signs = np.array([term.sign for term in terms])
        starts_factor = np.array([term.factor not in draft.factors for term in terms])
        penalties = np.array([term.penalty for term in terms])
        penalties += self._penalties_against_rates(features, signs, starts_factor)
        is_open = np.ones(len(terms), np.bool_)
        least_margin = 0.0
        while True:
            coefficients, gains, new_shares = draft.score_tests(first=n_earlier)
            is_open &= ~starts_factor | (new_shares > LEAST_NEW_SHARE)
            worths = gains - penalties
            prices = np.where(
                starts_factor, _new_factor_price(draft, n_factors), FURTHER_TERM_PRICE
            )
            margins = np.where(is_open & (signs * coefficients > 0), worths - prices, -np.inf)
            best = int(margins.argmax())
            if margins[best] <= least_margin:
                return draft
            is_open[best] = False
            if not starts_factor[best] or pruning.would_prevail(draft, terms[best], worths[best]):
                draft = draft.with_term(n_earlier + best)
                least_margin = max(least_margin, SHARE_OF_BEST * margins[best] - SLACK)

    def _penalties_against_rates(
        self, features: Singles, signs: Ints, starts_factor: Flags
    ) -> Floats:
        """Points that run against their own rows' positive rate are hard to defend.

        So such a term has to gain more, given the card, than it would by itself the other way.
        """
        alone = self.empty.pool.fit
        hessians = alone.hessians.astype(np.float32)
        scores = features @ alone.gradients.astype(np.float32)
        is_against = signs * scores < 0
        against = features[is_against]
        variances = against**2 @ hessians - (against @ hessians) ** 2 / hessians.sum()
        penalties = AGAINST_RATES_PENALTY * (is_against & starts_factor)
        penalties[is_against] += scores[is_against] ** 2 / (variances + 1)
        return np.asarray(penalties)


def proven_part(draft: Draft) -> Draft:
    """Without what could well be chance. A card keeps one factor, if the user gave it none."""
    least_factors = 1 if draft.pool.n_fixed == 1 else 0
    return _dropping(draft, partial(pruning.unproven, least_factors=least_factors))


def shrunk(draft: Draft) -> Draft:
    """The same terms, fitted for prediction."""
    penalties = np.array([term.penalty for term in draft.terms])
    doubts = LEAST_DOUBT + DOUBT_PER_PENALTY * penalties
    squares = draft.coefficients**2 + WEAKEST_SQUARE
    draft = draft.refitted(KEPT_RIDGE * draft.ridges + doubts / squares)
    while turned := pruning.turned_term(draft):
        draft = draft.without(turned)
    return draft


def _pruned(draft: Draft, n_factors: int) -> Draft:
    return _dropping(draft, partial(pruning.unwanted, n_factors=n_factors))


def _dropping(draft: Draft, next_to_drop: Callable[[Draft], list[int]]) -> Draft:
    """Drop terms while any have to go, by the quadratic loss and then by the exact one."""
    is_exact = True
    while True:
        if terms := next_to_drop(draft):
            draft = draft.without(terms)
            is_exact = False
        elif is_exact:
            return draft
        else:
            draft = draft.refitted()
            is_exact = True


def _new_factor_price(draft: Draft, n_factors: int) -> float:
    """For a term that starts a factor. On a full card, that will have to replace another."""
    if len(draft.factors) >= n_factors + SPARE_FACTORS:
        return np.inf
    if len(draft.factors) < n_factors:
        return 0.0
    # Half of the weakest that would stay, since its later terms may make up the rest.
    return max(0.0, sorted(draft.worths.values())[-n_factors] / 2)
