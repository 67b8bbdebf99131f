"""Rows with a model's answers, and shares of them with intervals."""

from dataclasses import dataclass

import numpy as np

from disjunct._arrays import Flags, Floats, Ints, sums_by
from disjunct.metrics.evidence import effective_rows
from disjunct.models.review.records import Estimate
from disjunct.rules.trust import wilson_interval


@dataclass(frozen=True, eq=False)
class Scored:
    """Arrays by entry. Repeated folds hold a row out several times, and each time is an entry."""

    rows: Ints  # as numbered in their table
    labels: Floats  # 1 is positive, and NaN is unknown
    scores: Floats  # for ranking
    probabilities: Floats
    flagged: Floats  # 1 or 0; or NaN, from a fold whose decisions are unlike the model's
    weights: Floats
    clusters: Ints  # entries that share one are not independent: a row, its copies, or its group
    amounts: Floats | None = None  # at stake, if the model has an amount
    queue: Floats | None = None  # and then, what it reviews the rows by
    counts: Ints | None = None  # the rows in each entry, if like rows have been added up

    def take(self, entries: Ints | Flags) -> "Scored":
        arrays = {name: each for name, each in vars(self).items() if each is not None}
        return Scored(**{name: each[entries] for name, each in arrays.items()})

    def among(self, rows: Ints) -> "Scored":
        return self.take(np.isin(self.rows, rows))

    def labelled(self) -> "Scored":
        return self.take(~np.isnan(self.labels))

    @property
    def n_rows(self) -> int:
        if self.counts is not None:
            return int(self.counts.sum())
        return int(np.count_nonzero(np.bincount(self.rows)))

    @property
    def positive(self) -> Flags:
        return np.asarray(self.labels == 1)

    @property
    def has_both_classes(self) -> bool:
        return bool((self.labels == 0).any() and (self.labels == 1).any())

    @property
    def expected(self) -> float:
        return float(np.average(self.probabilities, weights=self.weights))

    @property
    def independent_rows(self) -> float:
        """The equal rows that it is worth at least: as if each cluster were one."""
        return effective_rows(self.weights, self.clusters)

    def share(self, values: Floats) -> Estimate | None:
        """Of the entries whose value is 1, among those that have one."""
        is_known = ~np.isnan(values)
        if not is_known.any():
            return None
        known = self if is_known.all() else self.take(is_known)
        values = values[is_known]
        weights = known.weights / known.weights.sum()
        share = float(np.clip(weights @ values, 0, 1))
        by_cluster = sums_by(known.clusters, weights * (values - share))
        return as_estimate(share, float(by_cluster @ by_cluster), known.independent_rows)

    def flagged_share(self, label: int | None = None) -> Estimate | None:
        """Of all rows, or of one class."""
        own = self if label is None else self.take(self.labels == label)
        return own.share(own.flagged)


def as_estimate(share: float, variance: float, rows_if_unvaried: float) -> Estimate:
    """With Wilson's interval, for as many ordinary rows as would give this variance."""
    is_varied = variance > 1e-18 and 1e-9 < share < 1 - 1e-9
    n_rows = share * (1 - share) / variance if is_varied else rows_if_unvaried
    low, high = wilson_interval(np.array(share), np.array(n_rows))
    return Estimate(share, float(low), float(high))


def moved_to(estimate: Estimate, value: float, least: float = 0.0) -> Estimate:
    """A sample's interval, around the figure of all rows. They are at least as sure."""
    shift = value - estimate.value
    return Estimate(value, max(least, estimate.low + shift), min(1.0, estimate.high + shift))
