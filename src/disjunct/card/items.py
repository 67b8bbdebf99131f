"""A card of yes/no items, each of which gives all of its points or none.

Any cut of any column may be an item, so there are too many to start from all. The best is added
again and again. With only a few, the first is often not one of the best few together, so each may
then be exchanged for another.
"""

from typing import NamedTuple

import numpy as np

from disjunct._arrays import Floats, Ints
from disjunct.additive.bins import MISSING_BIN, N_BINS, ordinary_bins
from disjunct.additive.conditions import BinTest, Conjunction, Menu
from disjunct.additive.conjunctions import LARGEST_SHARE
from disjunct.additive.design import sums_by_bin
from disjunct.additive.model import FullModel
from disjunct.additive.sample import Sample
from disjunct.additive.variables import SHARE_BY_BIN
from disjunct.card.brevity import Brevity
from disjunct.card.choosing import TOLERANCE
from disjunct.card.factors import Learned, as_token, factor_of, within_policy
from disjunct.card.terms import TableTerms
from disjunct.metrics.regression import BASE_RIDGE, Regression, regress
from disjunct.rules.tables import LEAST_ROWS

ITEM_RIDGE = 0.1  # keeps the score test of an item that all but copies another from being wild
MOST_PASSES = 3  # over all items; later ones hardly ever change any
FINALISTS = 2  # by their score tests, which are then fitted exactly


class Item(NamedTuple):
    conjunction: Conjunction
    sign: int
    price: float
    met: Floats  # [row]


class Items(NamedTuple):
    """A card, fitted."""

    items: list[Item]
    features: Floats  # the constant, the user's rules, and then the items
    fit: Regression

    @property
    def cost(self) -> float:
        return self.fit.loss + sum(item.price for item in self.items)

    @property
    def points(self) -> Floats:
        return self.fit.coefficients[len(self.features) - len(self.items) :]

    @property
    def keeps_signs(self) -> bool:
        return bool((self.points * [item.sign for item in self.items] > 0).all())


def choose_items(model: FullModel, sample: Sample, brevity: Brevity) -> list[Learned]:
    """The items to add to the model's given rules. `sample` is its own, under the policy."""
    offers = _Offers(model, sample, brevity)
    card = offers.empty_card()
    required: dict[int, int] = {}  # by the place of an item: the column that it stands for
    tokens = []
    for column in sample.required:
        if larger := offers.best_added(card, column):
            required[len(card.items)] = column
            card = larger
        elif token := _token(sample, column):
            tokens.append(token)

    for _ in range(MOST_PASSES):
        before = card
        while len(card.items) + len(tokens) < brevity.most_factors:
            larger = offers.best_added(card)
            if larger is None or (larger.cost >= card.cost and len(card.features) > 1):
                break
            card = larger
        for place in reversed(range(len(card.items))):
            card = offers.exchanged(card, place, required.get(place))
        if card is before:
            break
    learned = [
        Learned(factor_of(sample, item.conjunction, points), place in required)
        for place, (item, points) in enumerate(zip(card.items, card.points.tolist(), strict=True))
    ]
    return [*learned, *tokens]


class _Offers:
    """Every condition on one column, and the full model's conjunctions."""

    def __init__(self, model: FullModel, sample: Sample, brevity: Brevity) -> None:
        self.model = model
        self.sample = sample
        self.cells = sample.bins.by_column
        self.singles: list[BinTest] = []
        prices = []
        for index, variable in enumerate(model.variables):
            if isinstance(variable.source, int):
                effects = model.design.effect_of(index, model.fit.coefficients)
                tests = _tests_on(sample, variable.source, effects)
                self.singles += tests
                prices += [brevity.price_of(model, variable)] * len(tests)
        self.by_bin = np.array([test.by_bin for test in self.singles]).reshape(-1, N_BINS)
        self.columns = np.array([test.column for test in self.singles], np.int64)

        flat = [Conjunction(tuple(map(_as_cut, each.tests))) for each in model.conjunctions]
        self.longer = [each for each in flat if each.shares(self.cells).sum() >= LEAST_ROWS]
        met = [each.shares(self.cells) for each in self.longer]
        self.met = np.array(met).reshape(-1, len(sample.labels))
        self.prices = np.array([*prices, *[brevity.factor_price] * len(self.longer)])

    def empty_card(self) -> Items:
        given = [SHARE_BY_BIN[each.cells] for each in self.model.variables if each.is_given]
        features = np.array([np.ones(len(self.sample.labels)), *given])
        return self._fitted([], features, np.zeros(len(features)))

    def best_added(self, card: Items, column: int | None = None) -> Items | None:
        """With one more, on any column or on this one, that turns no other round."""
        scores, variances = self._score_tests(card)
        worths = scores**2 / variances - self.prices
        candidates = np.argsort(-worths, kind="stable")
        if column is not None:
            candidates = candidates[np.isin(candidates, self._on_values_of(column))]
        finalists = []
        for index in candidates:
            if item := self._item(index, 1 if scores[index] > 0 else -1):
                features = np.vstack([card.features, item.met])
                start = np.append(card.fit.coefficients, 0.0)
                finalists.append(self._fitted([*card.items, item], features, start))
            if len(finalists) == FINALISTS:
                break
        sound = [each for each in finalists if each.keeps_signs]
        return min(sound, key=lambda each: each.cost, default=None)

    def exchanged(self, card: Items, place: int, column: int | None) -> Items:
        """With a better item in this place, or with none; or else as it is."""
        feature = len(card.features) - len(card.items) + place
        others = [*card.items[:place], *card.items[place + 1 :]]
        features = np.delete(card.features, feature, axis=0)
        rest = self._fitted(others, features, np.delete(card.fit.coefficients, feature))
        rival = self.best_added(rest, column)
        if rival is not None and rival.cost < card.cost - 2 * TOLERANCE:
            *_, item = rival.items
            features = np.insert(features, feature, item.met, axis=0)
            start = np.insert(rival.fit.coefficients[:-1], feature, rival.points[-1])
            card = self._fitted([*others[:place], item, *others[place:]], features, start)
        may_go = column is None and len(rest.features) > 1 and rest.keeps_signs
        return rest if may_go and rest.cost < card.cost else card

    def _on_values_of(self, column: int) -> Ints:
        """The offers that tell some of its ordinary values from others."""
        filled = TableTerms(self.sample, column).filled
        return np.flatnonzero((self.columns == column) & (self.by_bin[:, filled].std(axis=1) > 0))

    def _item(self, index: int, sign: int) -> Item | None:
        if index < len(self.singles):
            conjunction = Conjunction((self.singles[index],))
        else:
            conjunction = self.longer[index - len(self.singles)]
        allowed = within_policy(self.sample, conjunction, sign)
        if allowed is None:
            return None
        return Item(allowed, sign, self.prices[index], allowed.shares(self.cells))

    def _score_tests(self, card: Items) -> tuple[Floats, Floats]:
        """[offer]: its score, and the variance of that which the card leaves unexplained."""
        fit = card.fit
        shared = np.array([self._sums(each * fit.hessians) for each in card.features])
        explained = (shared * (fit.covariance @ shared)).sum(axis=0)
        return self._sums(fit.gradients), (shared[0] - explained).clip(0) + ITEM_RIDGE

    def _sums(self, weights: Floats) -> Floats:
        """[offer]: over the rows that meet it."""
        by_bin = sums_by_bin(self.cells, weights)[self.columns]
        return np.append(np.vecdot(self.by_bin, by_bin), self.met @ weights)

    def _fitted(self, items: list[Item], features: Floats, start: Floats) -> Items:
        ridge = np.append(BASE_RIDGE, np.full(len(features) - 1, ITEM_RIDGE))
        targets = self.model.probabilities
        sample = self.sample
        fit = regress(features, targets, sample.weights, ridge, start, TOLERANCE, sample.offset)
        return Items(items, features, fit)


def _tests_on(sample: Sample, column: int, effects: Floats) -> list[BinTest]:
    """Those that a minority of the rows meet, with and without the gaps."""
    counts = sample.bins.counts[column]
    tests = Menu(sample, column).flat(effects)
    if counts[MISSING_BIN] >= LEAST_ROWS:
        is_apart = ~ordinary_bins(sample.bins, column)
        ordinary = tests.take(np.flatnonzero(tests.by_bin @ is_apart == 0))
        is_gap = np.arange(N_BINS) == MISSING_BIN
        tests = tests.plus(ordinary._replace(by_bin=ordinary.by_bin + is_gap))
    n_met = tests.by_bin @ counts
    is_kept = (n_met >= LEAST_ROWS) & (n_met <= LARGEST_SHARE * counts.sum())
    return [tests.at(index) for index in np.flatnonzero(is_kept).tolist()]


def _as_cut(test: BinTest) -> BinTest:
    """A slope becomes a step, half way along."""
    return BinTest(test.column, 1.0 * (test.by_bin >= 0.5), test.price)


def _token(sample: Sample, column: int) -> Learned | None:
    term = TableTerms(sample, column).token()
    if term is None:
        return None
    halves = Conjunction((BinTest(column, 1.0 * (term.by_bin > 0), 0.0),))
    allowed = within_policy(sample, halves, term.sign) or halves
    return as_token(factor_of(sample, allowed, 1.0), term.sign)
