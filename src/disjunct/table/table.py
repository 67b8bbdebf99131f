"""The encoded, columnar table that every algorithm works on."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from disjunct._arrays import Floats, Ints
from disjunct.table.schema import Schema


@dataclass(frozen=True, eq=False)
class Table:
    """Labelled rows. `values[column, row]` is a number, a level's code, or NaN for a gap.

    In a two-class study, label 1 is the positive class.
    """

    schema: Schema
    values: Floats
    labels: Ints
    n_classes: int = 2
    weights: Floats | None = None  # None gives every row a weight of 1

    @property
    def n_rows(self) -> int:
        return len(self.labels)

    @cached_property
    def n_levels(self) -> Ints:
        """Levels per column: 0 for a numeric column, and at least 1 for a nominal one."""
        counts = [max(1, len(c.levels)) if c.kind == "nominal" else 0 for c in self.schema]
        return np.array(counts, np.int64)

    def class_counts(self) -> Ints:
        return np.bincount(self.labels, minlength=self.n_classes)

    def take(self, rows: Ints) -> "Table":
        weights = None if self.weights is None else self.weights[rows]
        values = self.values.take(rows, axis=1)
        return replace(self, values=values, labels=self.labels[rows], weights=weights)

    def row_weights(self) -> Floats:
        return np.ones(self.n_rows) if self.weights is None else self.weights

    def spreads(self) -> Floats:
        """Each column's standard deviation over its known values; 0 if it is constant."""
        return np.array([_spread(column) for column in self.values])


class Unlabelled(NamedTuple):
    """Rows to score. A learner is never shown their labels."""

    values: Floats
    rows: Ints  # as numbered in the whole problem


def rarest(counts: Ints) -> int:
    """The class with the fewest rows. On a tie the later wins: 1 over 0, and yes over no."""
    return len(counts) - 1 - int(counts[::-1].argmin())


def _spread(column: Floats) -> float:
    known = column[~np.isnan(column)] if np.isnan(column.min()) else column
    if len(known) == 0 or (low := known.min()) == (high := known.max()):
        return 0.0
    # A power of two keeps the squares in range and loses no digit.
    unit = 2.0 ** (np.frexp(max(-low, high))[1] - 1)
    return float((known / unit).std() * unit)


def sampled(n_rows: int, most: int) -> Ints | slice:
    """At most this many rows, and always the same ones. Every k-th could follow a cycle."""
    if n_rows <= most:
        return slice(None)
    return np.sort(np.random.default_rng(0).choice(n_rows, most, replace=False, shuffle=False))


def values_on(values: Floats, rows: Ints | slice) -> Floats:
    """[column, row]. Unlike an index, this keeps each column's cells together in memory."""
    return values[:, rows] if isinstance(rows, slice) else values.take(rows, axis=1)
