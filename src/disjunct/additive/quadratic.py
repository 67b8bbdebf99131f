"""A regression whose loss is taken to be quadratic, so that a drop needs no pass over the rows."""

from typing import NamedTuple

import numpy as np

from disjunct._arrays import Floats, Ints
from disjunct.metrics.regression import Regression


class Quadratic(NamedTuple):
    coefficients: Floats
    covariance: Floats

    @classmethod
    def of(cls, fit: Regression) -> "Quadratic":
        return cls(fit.coefficients + fit.step, fit.covariance)

    def cost(self, features: Ints) -> float:
        """What the loss rises by without these features, once the others have made up for them."""
        own = self.coefficients[features]
        return float(own @ np.linalg.solve(self.covariance[features[:, None], features], own))

    def without(self, features: Ints) -> "Quadratic":
        """They keep their places, with coefficients of 0."""
        shared = self.covariance[features]
        pull = np.linalg.solve(shared[:, features], shared).T
        coefficients = self.coefficients - pull @ self.coefficients[features]
        coefficients[features] = 0.0
        return Quadratic(coefficients, self.covariance - pull @ shared)
