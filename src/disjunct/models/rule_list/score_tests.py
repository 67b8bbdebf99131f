"""Tests of whether something foretells the labels of held-out rows, pooled over folds."""

from collections.abc import Iterable

import numpy as np

from disjunct._arrays import Floats, Ints
from disjunct.metrics.evidence import WeightedRows

# The z from which scores are taken to rank better than chance. Folds share their training rows, so
# it varies more than a normal z does: on random labels, about one table in fifty passes this.
Z_BEATS_CHANCE = 2.6


class ScoreTests:
    """Several score tests, each added up over folds. A row counts once, however often held out."""

    def __init__(self, n_tests: int, rows: WeightedRows) -> None:
        self.rows = rows
        self._times_held_out = np.zeros((n_tests, len(rows.labels)), np.int16)
        self._row_scores = np.zeros((n_tests, len(rows.labels)))
        self._variances = np.zeros(n_tests)

    def add(
        self, test: int, rows: Ints, feature: Floats, others: Floats, probabilities: Floats
    ) -> None:
        """Add what a feature foretells of these rows, beyond `others[feature, row]`.

        `probabilities` are those of a model without the feature, at the sample's class balance.
        """
        weights = self.rows.sample_weights[rows]
        variances = probabilities * (1 - probabilities)
        weighted_others = others * (weights * variances)
        gram = weighted_others @ others.T + 1e-6 * np.eye(len(others))  # others may be collinear
        explained = np.linalg.solve(gram, weighted_others @ feature) @ others
        unexplained = weights * (feature - explained)
        self._row_scores[test, rows] += unexplained * (self.rows.labels[rows] - probabilities)
        self._variances[test] += unexplained**2 @ variances
        self._times_held_out[test, rows] += 1

    def z(self, robust: bool = True) -> Floats:
        """[test]. `robust` also asks that the evidence comes from many rows, as it must groups."""
        # A row that is held out n times gives the same evidence n times. That adds n squared to
        # the variance, where only n has been added. `repeats` is the mean n that makes up for it.
        times = self._times_held_out
        repeats = (times * times).sum(axis=1) / np.maximum(1, times.sum(axis=1))
        variances = self._variances * repeats
        groups = self.rows.clusters
        if robust or groups is not None:
            observed = []
            for row_scores in self._row_scores:
                scores = row_scores if groups is None else np.bincount(groups, row_scores)
                observed.append(scores @ scores)
            variances = np.maximum(variances, observed)
        return np.asarray(self._row_scores.sum(axis=1) / np.sqrt(variances + 1e-9))


def ranking_z(
    folds: Iterable[tuple[Floats, Ints]], rows: WeightedRows, robust: bool = True
) -> float:
    """Whether scores rank better than chance, given each fold's scores and its held-out rows."""
    tests = ScoreTests(1, rows)
    for scores, held_out in folds:
        _, tie_group, tie_sizes = np.unique(scores, return_inverse=True, return_counts=True)
        mid_ranks = np.cumsum(tie_sizes) - tie_sizes / 2
        ranks = mid_ranks[tie_group] / len(held_out)
        ones = np.ones(len(held_out))
        sample_rate = np.average(rows.labels[held_out], weights=rows.sample_weights[held_out])
        tests.add(0, held_out, ranks, ones[None], sample_rate * ones)
    return float(tests.z(robust)[0])
