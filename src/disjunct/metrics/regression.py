"""Ridge logistic regression by Newton's method. Labels may be probabilities.

The first feature is the constant 1. Losses are deviances, so that a gain is a chi-square.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np
from scipy.linalg import lapack

from disjunct._arrays import Floats
from disjunct.metrics.calibration import sigmoid

BASE_RIDGE = 1e-6  # for the constant: only enough to keep the regression solvable
MOST_STEPS = 60  # Newton's method needs under ten, unless it starts far from its goal
# The information costs most of the time, and bears on the steps but not on their goal. It is kept
# until the rows' curvatures have changed by this share.
STALE_SHARE = 0.05
FINE_TOLERANCE = 1e-6  # of the deviance: a thousandth of a standard error
BLOCK_CELLS = 1_000_000  # few enough for the processor's cache


class Design(Protocol):
    """The features of some rows, however they are held."""

    def log_odds(self, coefficients: Floats) -> Floats:
        """[row]"""

    def sums(self, weights: Floats) -> Floats:
        """[feature]: its weighted sum over the rows."""

    def products(self, weights: Floats) -> Floats:
        """[feature, feature]: the weighted sum of their product."""


class Dense(NamedTuple):
    features: Floats  # [feature, row]

    def log_odds(self, coefficients: Floats) -> Floats:
        return coefficients @ self.features

    def sums(self, weights: Floats) -> Floats:
        return self.features @ weights

    def products(self, weights: Floats) -> Floats:
        n_features, n_rows = self.features.shape
        roots = np.sqrt(weights)
        block_rows = max(1, BLOCK_CELLS // n_features)
        products = np.zeros((n_features, n_features))
        for start in range(0, n_rows, block_rows):
            block = slice(start, start + block_rows)
            scaled = self.features[:, block] * roots[block]
            products += scaled @ scaled.T
        return products


@dataclass(frozen=True, eq=False)
class Regression:
    """Some coefficients, and the shape of the loss around them."""

    coefficients: Floats
    ridge: Floats  # [feature]: the precision of its prior, which is centred on 0
    deviance: float
    log_odds: Floats  # [row]
    gradients: Floats  # [row]: the label less its probability, weighted
    hessians: Floats  # [row]: the curvature
    scores: Floats  # [feature]: its sum of gradients
    information: Floats  # the Hessian of the data alone
    information_hessians: Floats  # [row]: the hessians that it was worked out from

    @property
    def loss(self) -> float:
        return self.deviance + float(self.ridge @ self.coefficients**2)

    @cached_property
    def root(self) -> Floats:
        """Of the penalised information. A step needs only this, and not the dearer inverse."""
        return cholesky_root(self.information, self.ridge)

    @cached_property
    def covariance(self) -> Floats:
        return inverse_from(self.root)

    @property
    def slope(self) -> Floats:
        """[feature]: of the penalised log-likelihood."""
        return self.scores - self.ridge * self.coefficients

    @cached_property
    def step(self) -> Floats:
        """To the best coefficients, if the loss were quadratic."""
        step, _ = lapack.dpotrs(self.root, self.slope, lower=True)
        return np.asarray(step)

    def with_ridge(self, ridge: Floats) -> "Regression":
        return replace(self, ridge=ridge)


class Logistic(NamedTuple):
    design: Design
    labels: Floats
    weights: Floats
    offset: Floats | float = 0.0  # added to each row's log-odds

    def fitted(self, ridge: Floats, start: Floats, tolerance: float) -> Regression:
        """Until a step would gain less than `tolerance`."""
        fit = self.at(start, ridge)
        for _ in range(MOST_STEPS):
            if fit.step @ fit.slope < tolerance:
                break
            fit = self.stepped(fit)
        return fit

    def at(self, coefficients: Floats, ridge: Floats) -> Regression:
        log_odds = self.offset + self.design.log_odds(coefficients)
        return self._around(coefficients, ridge, log_odds)

    def stepped(self, fit: Regression) -> Regression:
        """A step overshoots where a class is rare, so it is halved for as long as that helps."""
        step = fit.step
        move = self.design.log_odds(step)

        def loss(share: float) -> float:
            penalty = fit.ridge @ (fit.coefficients + share * step) ** 2
            return self._deviance(fit.log_odds + share * move) + float(penalty)

        share = 1.0
        current = loss(share)
        while (halved := loss(share / 2)) < current:
            share /= 2
            current = halved
        coefficients = fit.coefficients + share * step
        return self._around(coefficients, fit.ridge, fit.log_odds + share * move, earlier=fit)

    def _around(
        self,
        coefficients: Floats,
        ridge: Floats,
        log_odds: Floats,
        earlier: Regression | None = None,
    ) -> Regression:
        probabilities = sigmoid(log_odds)
        gradients = self.weights * (self.labels - probabilities)
        hessians = self.weights * probabilities * (1 - probabilities)
        if (
            earlier
            and np.abs(hessians - earlier.information_hessians).sum() < STALE_SHARE * hessians.sum()
        ):
            information, information_hessians = earlier.information, earlier.information_hessians
        else:
            information, information_hessians = self.design.products(hessians), hessians
        return Regression(
            coefficients=coefficients,
            ridge=ridge,
            deviance=self._deviance(log_odds),
            log_odds=log_odds,
            gradients=gradients,
            hessians=hessians,
            scores=self.design.sums(gradients),
            information=information,
            information_hessians=information_hessians,
        )

    def _deviance(self, log_odds: Floats) -> float:
        # This is log(1 + odds), in a form that cannot overflow and is quicker than `logaddexp`.
        softplus = np.maximum(0, log_odds) + np.log1p(np.exp(-np.abs(log_odds)))
        return float(2 * self.weights @ (softplus - self.labels * log_odds))


def regress(
    features: Floats,
    labels: Floats,
    weights: Floats,
    ridge: Floats,
    start: Floats,
    tolerance: float,
    offset: Floats | float = 0.0,
) -> Regression:
    """On `features[feature, row]`."""
    return Logistic(Dense(features), labels, weights, offset).fitted(ridge, start, tolerance)


def fit_logistic(
    features: Floats, hits: Floats, trials: Floats, prior: Floats, stiffness: Floats
) -> tuple[Floats, Floats]:
    """On counts by `features[row, feature]`, with each coefficient pulled toward its `prior`.

    Returns the coefficients and their covariance.
    """
    rates = np.divide(hits, trials, out=np.zeros(len(hits)), where=trials > 0)
    logistic = Logistic(Dense(features.T), rates, trials, offset=features @ prior)
    moves = logistic.fitted(stiffness, np.zeros(len(prior)), FINE_TOLERANCE).coefficients
    return prior + moves, logistic.at(moves, stiffness).covariance


def cholesky_root(information: Floats, ridge: Floats) -> Floats:
    """The lower triangle whose square is the information, with the ridge on its diagonal."""
    penalised = information.T.copy(order="F")  # as LAPACK holds it; it is symmetric
    penalised[np.diag_indices(len(ridge))] += ridge
    root, failure = lapack.dpotrf(penalised, lower=True, overwrite_a=True)
    if failure:
        raise np.linalg.LinAlgError("The matrix is not positive definite.")
    return np.asarray(root)


def inverse_from(root: Floats) -> Floats:
    """Three times as quick as a general inverse."""
    lower, _ = lapack.dpotri(root, lower=True)
    inverse = lower + lower.T
    inverse[np.diag_indices(len(root))] /= 2
    return np.asarray(inverse)
