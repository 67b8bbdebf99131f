"""What a card may spend. Prices are in deviance, against the full model's probabilities."""

from typing import NamedTuple

import numpy as np
from scipy.special import rel_entr

from disjunct.additive.full_model import FullModel
from disjunct.additive.variables import Variable

# As shares of all the deviance that the full model explains.
FACTOR_SHARE = 0.001
LINE_SHARE = 0.00025
TURN_SHARE = 0.01  # for a column that runs both ways, which is harder to defend
LEAST_TURN_PRICE = 5.0
DOUBTFUL_PRICE = 4.0  # for a factor that is more likely than not to be chance
MOST_LINES = 5  # of a table, beside its gaps and codes
# A card without a limit pays this share of each price, and has room for any curve.
UNLIMITED_SHARE = 0.1
UNLIMITED_LINES = 20


class Brevity(NamedTuple):
    most_factors: float
    most_lines: int
    factor_price: float
    doubtful_price: float
    line_price: float
    turn_price: float

    @classmethod
    def of(cls, model: FullModel, most_factors: float) -> "Brevity":
        explained = _explained_deviance(model)
        if most_factors == np.inf:
            price = UNLIMITED_SHARE * FACTOR_SHARE * explained
            line_price = UNLIMITED_SHARE * LINE_SHARE * explained
            return cls(most_factors, UNLIMITED_LINES, price, price, line_price, turn_price=0.0)
        return cls(
            most_factors=most_factors,
            most_lines=MOST_LINES,
            factor_price=FACTOR_SHARE * explained,
            doubtful_price=max(DOUBTFUL_PRICE, FACTOR_SHARE * explained),
            line_price=LINE_SHARE * explained,
            turn_price=max(LEAST_TURN_PRICE, TURN_SHARE * explained),
        )

    def price_of(self, model: FullModel, variable: Variable) -> float:
        return self.factor_price if model.is_likely(variable) else self.doubtful_price


def _explained_deviance(model: FullModel) -> float:
    targets = model.probabilities
    mean = np.average(targets, weights=model.sample.weights)
    by_row = rel_entr(targets, mean) + rel_entr(1 - targets, 1 - mean)
    return float(2 * model.sample.weights @ by_row)
