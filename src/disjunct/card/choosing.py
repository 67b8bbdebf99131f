"""Choose the card's factors: drop the one that is missed least, again and again."""

from collections.abc import Hashable, Mapping
from typing import NamedTuple, TypeVar

import numpy as np

from disjunct._arrays import Floats, Ints
from disjunct.additive.model import FullModel, design_of
from disjunct.additive.quadratic import Quadratic
from disjunct.additive.variables import Variable
from disjunct.metrics.regression import Logistic, Regression

Key = TypeVar("Key", bound=Hashable)

# The targets are shrunk already. This share of the prior only keeps a curve from going astray.
KEPT_RIDGE = 0.1
TOLERANCE = 0.05  # of the deviance; far below what rounding to whole points costs
# Before the last drops the loss is worked out again, since one quadratic does not serve for all.
LAST_DROPS = 6


class Chosen(NamedTuple):
    variables: list[Variable]
    effects: list[Floats]  # [variable][bin]: in log-odds
    fit: Regression


def chosen_variables(model: FullModel, prices: Mapping[Variable, float], most: float) -> Chosen:
    """At most so many of those that have a price, each worth it; and all that have none."""
    variables = list(model.variables)
    design = model.design
    ridge = KEPT_RIDGE * model.fit.ridge
    best = Quadratic(model.fit.coefficients, model.fit.with_ridge(ridge).covariance)
    for most_for_now in (most + LAST_DROPS, most):
        features = {each: design.features_of(index) for index, each in enumerate(variables)}
        best, dropped = without_weakest(best, features, prices, most_for_now)
        variables = [each for each in variables if each not in dropped]
        own = np.concatenate([[0], *(features[each] for each in variables)]).astype(np.int64)
        design = design_of(model.sample, variables)
        ridge = ridge[own]
        logistic = Logistic(design, model.probabilities, model.sample.weights, model.sample.offset)
        fit = logistic.fitted(ridge, best.coefficients[own], TOLERANCE)
        best = Quadratic.of(fit)
    effects = [design.effect_of(index, fit.coefficients) for index in range(len(variables))]
    return Chosen(variables, effects, fit)


def without_weakest(
    best: Quadratic, features: Mapping[Key, Ints], prices: Mapping[Key, float], most: float
) -> tuple[Quadratic, set[Key]]:
    """Drop factors with prices until at most so many are left, and each is worth its own.

    A card's last factor stays unless its price is infinite. A drop seldom lowers the cost of
    another, so only that of the weakest is worked out again each time.
    """

    def margin(key: Key) -> float:
        return best.cost(features[key]) - prices[key]

    margins = {key: margin(key) for key in features if key in prices}
    dropped: set[Key] = set()
    while margins:
        weakest = min(margins, key=margins.__getitem__)
        margins[weakest] = margin(weakest)
        if margins[weakest] > min(margins.values()):
            continue
        is_last = len(dropped) == len(features) - 1 and prices[weakest] < np.inf
        if len(margins) <= most and (margins[weakest] >= 0 or is_last):
            break
        best = best.without(features[weakest])
        dropped.add(weakest)
        del margins[weakest]
    return best, dropped
