"""The rows that an audit counts, and what each rule covers of them."""

from typing import NamedTuple

import numpy as np

from disjunct._arrays import Flags, Floats, Ints
from disjunct.models.training import Training
from disjunct.table.table import effective_weights

EVERY_ROW = slice(None)


class Counts(NamedTuple):
    positives: Floats  # [rule]
    rows: Floats  # [rule]
    base_rate: float

    @property
    def rates(self) -> Floats:
        """[rule]: its positive rate, or the base rate if it has no rows."""
        rates = np.full(len(self.rows), self.base_rate)
        np.divide(self.positives, self.rows, out=rates, where=self.rows > 0)
        return rates.clip(0, 1)

    @property
    def standard_errors(self) -> Floats:
        """Of the rates, with an imagined row of each class so that none is zero."""
        smoothed = (self.positives + 1) / (self.rows + 2)
        return np.asarray(np.sqrt(smoothed * (1 - smoothed) / (self.rows + 1)))

    def of_class(self, is_positive: Flags) -> Floats:
        """[rule]: its rows of the class that it speaks for."""
        return np.where(is_positive, self.positives, self.rows - self.positives)


class AuditedRows(NamedTuple):
    """The weights sum to the number of equal rows that would be as much evidence."""

    labels: Ints
    weights: Floats
    groups: Ints | None = None

    @classmethod
    def of(cls, training: Training) -> "AuditedRows":
        weights = effective_weights(training.table.row_weights())
        return cls(training.table.labels, weights, training.splitter.groups)

    def base_rate(self, rows: Ints | slice = EVERY_ROW) -> float:
        return float(np.average(self.labels[rows], weights=self.weights[rows]))

    def counts(self, covered: Flags, rows: Ints | slice = EVERY_ROW) -> Counts:
        """Among these rows, given `covered[rule, row]` for all of them."""
        weights = self.weights[rows]
        covered = covered[:, rows]
        positives = covered @ (weights * self.labels[rows])
        return Counts(positives, covered @ weights, self.base_rate(rows))
