"""Rows with a model's answers, and shares of them that know how sure they are."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from disjunct._arrays import Flags, Floats, Ints, sums_by
from disjunct.assess.places import Places
from disjunct.assess.records import Estimate, Source
from disjunct.metrics.evidence import effective_rows
from disjunct.metrics.shares import Share


class Answers(NamedTuple):
    """Arrays by row: all that a model says of it. The last two are empty without an amount."""

    scores: Floats  # for ranking
    probabilities: Floats
    flagged: Flags
    amounts: Floats = np.empty(0)  # at stake
    queue: Floats = np.empty(0)  # the expected amounts, by which rows are then reviewed


@dataclass(frozen=True, eq=False, kw_only=True)
class Scored:
    """Arrays by entry. An entry is a row, one of the times that a row was held out, or a bin."""

    source: Source
    rows: Ints  # as numbered in their table
    labels: Floats  # 1 is positive, and NaN is unknown
    scores: Floats
    probabilities: Floats
    # 1 or 0; a part, for rows that tie at a cut; or NaN, from a fold that cuts unlike the model.
    flagged: Floats
    weights: Floats  # the population that it stands for
    counts: Floats  # the real rows that it stands for
    clusters: Ints  # entries that share one are not independent: a row, its copies, or its group
    folds: Ints  # the model that scored it. Each has a scale of its own
    amounts: Floats | None = None
    queue: Floats | None = None
    # Of a long table, whose entries are bins of rows:
    sample: "Scored | None" = None  # some real rows, which tell how sure each figure is
    by_amount: "Scored | None" = None  # the same rows in bins of their amount

    @classmethod
    def of(
        cls,
        answers: Answers,
        source: Source,
        rows: Ints,
        labels: Floats | Ints,
        weights: Floats,
        clusters: Ints | None = None,
        fold: int = 0,
    ) -> "Scored":
        """The `answers` are for these `rows`, of a table that has the other three arrays."""
        has_amounts = len(answers.amounts) > 0
        return cls(
            source=source,
            rows=rows,
            labels=1.0 * labels[rows],
            scores=answers.scores,
            probabilities=answers.probabilities,
            flagged=1.0 * answers.flagged,
            weights=weights[rows],
            counts=np.ones(len(rows)),
            clusters=rows if clusters is None else clusters[rows],
            folds=np.full(len(rows), fold),
            amounts=answers.amounts if has_amounts else None,
            queue=answers.queue if has_amounts else None,
        )

    @classmethod
    def pooled(cls, folds: Sequence["Scored"]) -> "Scored":
        """A row that was held out three times counts a third each time, so that counts add up.

        A score becomes its rank within its fold. Otherwise a model that knows nothing would seem to
        rank rows, wherever the base rate differs from fold to fold.
        """
        arrays = {
            name: np.concatenate([getattr(fold, name) for fold in folds])
            for name in folds[0]._arrays()
        }
        times = np.bincount(arrays["rows"])[arrays["rows"]]
        arrays["weights"] = arrays["weights"] / times
        arrays["counts"] = arrays["counts"] / times
        places = Places.of(arrays["scores"], arrays["weights"], arrays["folds"])
        arrays["scores"] = (1 - places.ahead - places.tied / 2).round(12)  # so that ties stay
        return cls(source=folds[0].source, **arrays)  # type: ignore[arg-type]

    def take(self, entries: Ints | Flags) -> "Scored":
        arrays = {name: each[entries] for name, each in self._arrays().items()}
        return Scored(source=self.source, **arrays)  # type: ignore[arg-type]

    def among(self, rows: Ints) -> "Scored":
        return self.take(np.isin(self.rows, rows))

    def changed(self, change: Callable[["Scored"], "Scored"]) -> "Scored":
        """The same change to it, and to any sample of it."""
        sample = change(self.sample) if self.sample else None
        return replace(change(self), sample=sample, by_amount=self.by_amount)

    def labelled(self) -> "Scored":
        if not np.isnan(self.labels).any():
            return self
        labelled = self.changed(lambda each: each.take(~np.isnan(each.labels)))
        if self.by_amount is None:
            return labelled
        return replace(labelled, by_amount=self.by_amount.labelled())

    def decided(self) -> "Scored":
        """The entries that have a flag, each class's standing for all of that class.

        So the share flagged, the precision and the recall always fit the base rate of all entries.
        """
        has_flag = ~np.isnan(self.flagged)
        if has_flag.all():
            return self
        classes = self.positive.astype(np.int64)
        of_all = sums_by(classes, self.weights, 2)
        with_flag = sums_by(classes, self.weights * has_flag, 2)
        kept = self.take(has_flag)
        classes = classes[has_flag]
        return replace(kept, weights=kept.weights * of_all[classes] / with_flag[classes])

    @property
    def real_rows(self) -> "Scored":
        """Those that tell how sure a figure is."""
        return self.sample or self

    @property
    def compared_with_threshold(self) -> Floats:
        """The expected amounts, where rows are reviewed by those, or else the probabilities."""
        return self.probabilities if self.queue is None else self.queue

    @property
    def n_rows(self) -> int:
        return round(float(self.counts.sum()))

    @property
    def positive(self) -> Flags:
        return np.asarray(self.labels == 1)

    @property
    def has_both_classes(self) -> bool:
        return bool((self.labels == 0).any() and (self.labels == 1).any())

    @property
    def expected(self) -> float:
        return float(np.average(self.probabilities, weights=self.weights))

    @cached_property
    def independent_rows(self) -> float:
        """The equal rows that it is worth at least: as if each cluster were one."""
        return effective_rows(self.weights, self.clusters) if len(self.rows) else 0.0

    def share(self, values: Floats, among: Floats | Flags | None = None) -> Share | None:
        """The weighted mean of values from 0 to 1, in all entries or only `among` some."""
        weights = self.weights if among is None else self.weights * among
        entries = np.flatnonzero((weights > 0) & ~np.isnan(values))
        if not len(entries):
            return None
        values = values[entries]
        clusters = self.clusters[entries]
        weights = weights[entries] / weights[entries].sum()
        share = float(np.clip(weights @ values, 0, 1))
        by_cluster = sums_by(clusters, weights * (values - share))
        n_rows = ordinary_rows(share, float(by_cluster @ by_cluster))
        return Share(share, n_rows or effective_rows(weights, clusters))

    def measured(self, measure: Callable[["Scored"], Share | None]) -> Share | None:
        """The figure of all rows, as sure as any sample's is. All rows are at least that sure."""
        share = measure(self)
        if share is None or self.sample is None:
            return share
        in_sample = measure(self.sample)
        return Share(share.value, in_sample.rows if in_sample else 0.0)

    def estimate(self, measure: Callable[["Scored"], Share | None]) -> Estimate | None:
        share = self.measured(measure)
        return Estimate.of(share) if share else None

    def _arrays(self) -> dict[str, Floats]:
        return {name: each for name, each in vars(self).items() if isinstance(each, np.ndarray)}


def ordinary_rows(share: float, variance: float) -> float | None:
    """The independent, equal rows that would give a share this variance, if it has any."""
    is_varied = variance > 1e-18 and 1e-9 < share < 1 - 1e-9
    return share * (1 - share) / variance if is_varied else None
