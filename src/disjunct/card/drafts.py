"""A card in the making: each factor's terms, fitted together."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from disjunct._arrays import Floats, Ints
from disjunct.additive.bins import Bins
from disjunct.additive.conditions import Conjunction
from disjunct.additive.design import Binned
from disjunct.additive.model import FullModel
from disjunct.additive.quadratic import Quadratic
from disjunct.additive.variables import Variable
from disjunct.card.brevity import Brevity
from disjunct.card.choosing import TOLERANCE, without_weakest
from disjunct.card.terms import Term
from disjunct.metrics.regression import BASE_RIDGE, Logistic

LEAST_LOG_ODDS = 0.05  # less would seldom round to a whole point
TERM_RIDGE = 0.02  # only enough to keep the points finite where the targets are nearly 0 or 1


class Draft(NamedTuple):
    """One factor."""

    variable: Variable
    terms: list[Term]
    coefficients: Floats

    @classmethod
    def following(
        cls, variable: Variable, terms: list[Term], effects: Floats, weights: Floats
    ) -> "Draft":
        """With the coefficients that come nearest these `effects[bin]`."""
        features = np.array([term.by_bin for term in terms])
        products = features * weights @ features.T + TERM_RIDGE * np.eye(len(terms))
        return cls(variable, terms, np.linalg.solve(products, features * weights @ effects))

    def ways(self, bins: Bins) -> set[tuple[int, int]]:
        """Each column that has an order, with 1 if the risk rises along it and -1 if it falls."""
        source = self.variable.source
        if isinstance(source, Conjunction):
            sign = self.terms[0].sign
            ways = {(test.column, sign * test.way(bins)) for test in source.tests}
        elif isinstance(source, int) and bins.in_order[source]:
            ways = {(source, term.sign) for term in self.terms}
        else:
            ways = set()
        return {(column, way) for column, way in ways if way}


def settled(
    model: FullModel,
    drafts: list[Draft],
    base: float,
    prices: Mapping[Variable, float],
    brevity: Brevity,
) -> list[Draft]:
    """Fit all points together, and drop what is not worth its price, until nothing has to go."""
    while True:
        cells = [draft.variable.cells for draft in drafts]
        by_bin = [np.array([term.by_bin for term in draft.terms]) for draft in drafts]
        design = Binned(len(model.probabilities), cells, by_bin)
        terms = [term for draft in drafts for term in draft.terms]
        ridge = np.append(BASE_RIDGE, np.full(len(terms), TERM_RIDGE))
        start = np.concatenate([[base], *(draft.coefficients for draft in drafts)])
        logistic = Logistic(design, model.probabilities, model.sample.weights, model.sample.offset)
        best = Quadratic.of(logistic.fitted(ridge, start, TOLERANCE))

        best, unwanted = _without_needless_terms(best, drafts)
        if not unwanted:
            features = {each.variable: design.features_of(n) for n, each in enumerate(drafts)}
            dearer = _with_turn_prices(best, features, drafts, prices, model, brevity)
            best, dropped = without_weakest(best, features, dearer, brevity.most_factors)
            unwanted = {term for each in drafts if each.variable in dropped for term in each.terms}

        base = best.coefficients[0]
        drafts = _without(drafts, unwanted, dict(zip(terms, best.coefficients[1:], strict=True)))
        if not unwanted:
            return drafts


def _without(drafts: list[Draft], unwanted: set[Term], points: dict[Term, float]) -> list[Draft]:
    left = []
    for draft in drafts:
        if terms := [term for term in draft.terms if term not in unwanted]:
            left.append(Draft(draft.variable, terms, np.array([points[term] for term in terms])))
    return left


def _without_needless_terms(best: Quadratic, drafts: list[Draft]) -> tuple[Quadratic, set[Term]]:
    """Those that have turned round go first, and then those that are not worth a line.

    A factor's last term is left to the factor's own price.
    """
    terms = [term for draft in drafts for term in draft.terms]
    factor_of = np.repeat(np.arange(len(drafts)), [len(draft.terms) for draft in drafts])
    signs = np.array([term.sign for term in terms])
    prices = np.array([term.price for term in terms])
    is_optional = np.array([not term.is_users for term in terms], np.bool_)
    left = np.arange(len(terms))
    unwanted = set()
    while len(left):
        coefficients = best.coefficients[1 + left]
        costs = coefficients**2 / best.covariance.diagonal()[1 + left]
        has_turned = signs[left] * coefficients < 0
        is_further = np.bincount(factor_of[left])[factor_of[left]] > 1
        is_slight = (is_further & (costs < prices[left])) | (np.abs(coefficients) < LEAST_LOG_ODDS)
        is_needless = has_turned | (is_slight & is_optional[left])
        if not is_needless.any():
            break
        weakest = np.where(is_needless, np.where(has_turned, -costs, costs), np.inf).argmin()
        best = best.without(1 + left[[weakest]])
        unwanted.add(terms[left[weakest]])
        left = np.delete(left, weakest)
    return best, unwanted


def _with_turn_prices(
    best: Quadratic,
    features: Mapping[Variable, Ints],
    drafts: list[Draft],
    prices: Mapping[Variable, float],
    model: FullModel,
    brevity: Brevity,
) -> dict[Variable, float]:
    """A factor that runs against a stronger one on some column pays for a turn."""
    dearer = dict(prices)
    taken: set[tuple[int, int]] = set()
    for draft in sorted(drafts, key=lambda each: -best.cost(features[each.variable])):
        ways = draft.ways(model.sample.bins)
        is_against = any(
            (column, -way) in taken and (column, way) not in taken for column, way in ways
        )
        if is_against and draft.variable in prices:
            dearer[draft.variable] += brevity.turn_price
        else:
            taken |= ways
    return dearer
