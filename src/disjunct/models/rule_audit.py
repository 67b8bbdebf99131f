"""The audit of rules that overlap. The whole search is repeated on folds, to see how it flatters.

A rule is chosen because it looks good on its rows, by luck that grows with its standard error. The
folds show how many standard errors that is worth, and so many are taken off each precision.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from disjunct._arrays import Flags, Floats, Ints
from disjunct.metrics.calibration import logit, sigmoid
from disjunct.table.splits import Split
from disjunct.table.table import effective_weights

PRIOR_OPTIMISM, PRIOR_WEIGHT = 1.0, 1.0
# Folds share their training rows, so held-out evidence varies more than a normal z does.
Z_SIGNAL, Z_LEARNED = 2.6, 3.0
SAME_RULE = 0.6  # the correlation from which a fold's rule stands for a final one


class Rows(NamedTuple):
    """The audited rows. Their weights sum to the number of equal rows that they are worth."""

    labels: Ints
    weights: Floats
    groups: Ints | None = None

    @classmethod
    def of(cls, labels: Ints, weights: Floats, groups: Ints | None = None) -> "Rows":
        return cls(labels, effective_weights(weights), groups)

    def rate(self, rows: Ints | slice = slice(None)) -> float:
        return float(np.average(self.labels[rows], weights=self.weights[rows]))

    def counts(self, covered: Flags, rows: Ints | slice = slice(None)) -> "Counts":
        weights, covered = self.weights[rows], covered[:, rows]
        return Counts(covered @ (weights * self.labels[rows]), covered @ weights, self.rate(rows))


class Counts(NamedTuple):
    positives: Floats  # [rule]
    rows: Floats
    base_rate: float

    @property
    def rates(self) -> Floats:
        rates = np.full(len(self.rows), self.base_rate)
        np.divide(self.positives, self.rows, out=rates, where=self.rows > 0)
        return rates.clip(0, 1)

    @property
    def errors(self) -> Floats:
        shrunk = (self.positives + 1) / (self.rows + 2)
        return np.asarray(np.sqrt(shrunk * (1 - shrunk) / (self.rows + 1)))

    def discounted(self, signs: Floats, optimism: Floats) -> Floats:
        """Positive rates to expect. Luck can take a rule back to the base rate, but not past it."""
        lead = np.maximum(0, signs * (self.rates - self.base_rate))
        return np.asarray(self.rates - signs * np.minimum(lead, optimism * self.errors))


def optimism(folds: Iterable[tuple[Flags, Floats, Split]], rows: Rows) -> float:
    """From each fold's [rule, row] coverage, and its rules' signs: 0 to leave one out."""
    total, weight = PRIOR_OPTIMISM * PRIOR_WEIGHT, PRIOR_WEIGHT
    for covered, signs, (train, test) in folds:
        before, after = rows.counts(covered, train), rows.counts(covered, test)
        # A base rate that moves between periods is not the search's doing.
        moved = np.diff(logit(np.array([before.base_rate, after.base_rate]).clip(1e-3, 1 - 1e-3)))
        fall = signs * (sigmoid(logit(before.rates) + moved) - after.rates) / before.errors
        worth = np.abs(signs) * after.rows / (before.rows + 1)
        total, weight = total + float(fall @ worth), weight + worth.sum()
    return max(0.0, float(total / weight))


class Evidence:
    """Score tests that add up over folds. A row counts once, however often it is held out."""

    def __init__(self, n_tests: int, rows: Rows) -> None:
        self.rows, self.times = rows, np.zeros(len(rows.labels))
        self.scores, self.variances = np.zeros((n_tests, len(rows.labels))), np.zeros(n_tests)

    def add(self, test: int, rows: Ints, feature: Floats, others: Floats, p: Floats) -> None:
        """Whether the feature foretells these rows' labels, beyond `others` and the chances `p`."""
        weights, curvature = self.rows.weights[rows], p * (1 - p)
        scaled = others * (weights * curvature)
        gram = scaled @ others.T + 1e-6 * np.eye(len(others))
        own = weights * (feature - np.linalg.solve(gram, scaled @ feature) @ others)
        self.scores[test, rows] += own * (self.rows.labels[rows] - p)
        self.variances[test] += own**2 @ curvature

    def z(self, robust: bool = True) -> Floats:
        """`robust` also asks that the evidence comes from many rows or groups."""
        variances, groups = self.variances * max(1, self.times.max()), self.rows.groups
        if robust or groups is not None:
            sums = [row if groups is None else np.bincount(groups, row) for row in self.scores]
            variances = np.maximum(variances, [each @ each for each in sums])
        return np.asarray(self.scores.sum(axis=1) / np.sqrt(variances + 1e-9))


def signal(folds: Iterable[tuple[Floats, Ints]], rows: Rows, robust: bool = True) -> float:
    """A z for whether each fold's scores rank its held-out rows better than chance."""
    evidence = Evidence(1, rows)
    for scores, test in folds:
        _, group, counts = np.unique(scores, return_inverse=True, return_counts=True)
        ranks, ones = (np.cumsum(counts) - counts / 2)[group] / len(test), np.ones(len(test))
        evidence.add(0, test, ranks, ones[None], rows.rate(test) * ones)
        evidence.times[test] += 1
    return float(evidence.z(robust)[0])


def likeness(ours: Floats, theirs: Floats) -> Floats:
    """[our rule, their rule]: the correlation of two sets of [rule, row] levels."""
    step = ours.shape[1] // 100_000 + 1
    a, b = (
        each[:, ::step] - each[:, ::step].mean(axis=1, keepdims=True) for each in (ours, theirs)
    )
    return np.asarray(
        a @ b.T / (np.sqrt(np.outer((a * a).sum(axis=1), (b * b).sum(axis=1))) + 1e-9)
    )
