"""What a card may spend. Prices are in deviance, against the full model's probabilities."""

from typing import NamedTuple

import numpy as np
from scipy.special import rel_entr

from disjunct.additive.model import FullModel
from disjunct.additive.variables import Variable

# As shares of all the deviance that the full model explains.
FACTOR_SHARE = 0.001
LINE_SHARE = 0.00025
HARD_TO_DEFEND_SHARE = 0.015  # for a turn, or for parting bands that chance alone could part
# For what may well be chance, and at the least for a turn: about a z of 2.
DOUBTFUL_PRICE = 4.0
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
    band_price: float  # for a line of a column that has no slopes, such as levels or dates
    turn_price: float  # for a column that runs both ways

    @classmethod
    def of(cls, model: FullModel, most_factors: float) -> "Brevity":
        explained = _explained_deviance(model)
        factor_price = FACTOR_SHARE * explained
        line_price = LINE_SHARE * explained
        if most_factors == np.inf:
            return cls(
                most_factors=most_factors,
                most_lines=UNLIMITED_LINES,
                factor_price=UNLIMITED_SHARE * factor_price,
                doubtful_price=UNLIMITED_SHARE * factor_price,
                line_price=UNLIMITED_SHARE * line_price,
                band_price=UNLIMITED_SHARE * line_price,
                turn_price=0.0,
            )
        hard_to_defend = HARD_TO_DEFEND_SHARE * explained
        return cls(
            most_factors=most_factors,
            most_lines=MOST_LINES,
            factor_price=factor_price,
            doubtful_price=max(DOUBTFUL_PRICE, factor_price),
            line_price=line_price,
            band_price=max(line_price, min(DOUBTFUL_PRICE, hard_to_defend)),
            turn_price=max(DOUBTFUL_PRICE, hard_to_defend),
        )

    def price_of(self, model: FullModel, variable: Variable) -> float:
        return self.factor_price if model.is_likely(variable) else self.doubtful_price


def _explained_deviance(model: FullModel) -> float:
    targets = model.probabilities
    mean = np.average(targets, weights=model.sample.weights)
    by_row = rel_entr(targets, mean) + rel_entr(1 - targets, 1 - mean)
    return float(2 * model.sample.weights @ by_row)
