"""Rates from weighted rows, and how much evidence stands behind them.

A weight says how much of the population a row stands for, so every rate uses it. It says nothing of
how sure that rate is: 100 rows of weight 10 are still 100 rows, and five copies are one case.

Each class's rows are therefore counted by Kish's effective number, (sum of w)^2 / (sum of w^2).
Those two counts form an ordinary sample, in which tests and intervals work as usual. Its odds
differ from the population's by a known factor, the odds scale. With a tenth of the negatives kept
and weighted by 10, a rule of 30 positives and 20 negatives has a sample rate of 60%, an odds scale
of 0.1, and a rate of 30 / 230 in the population.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Protocol, Self

import numpy as np

from disjunct._arrays import Flags, Floats, Ints, sums_by


class Segments(Protocol):
    """Sets of rows, which may overlap."""

    def sums(self, row_values: Floats) -> Floats:
        """[segment]: the total of its rows' values."""

    def take(self, rows: Ints) -> Self:
        """The same segments, among these rows alone."""


class Covered(NamedTuple):
    """A few segments, as a matrix."""

    matrix: Flags  # [segment, row]

    def sums(self, row_values: Floats) -> Floats:
        # One at a time, or the whole matrix would be copied as floats.
        return np.array([covered @ row_values for covered in self.matrix], np.float64)

    def take(self, rows: Ints) -> "Covered":
        return Covered(self.matrix[:, rows])


class Pairs(NamedTuple):
    """Any number of segments, as every pair of a segment and one of its rows."""

    segments: Ints
    rows: Ints
    n_segments: int
    n_rows: int

    @classmethod
    def of(cls, covered: Flags) -> "Pairs":
        # Several times as quick as `nonzero` on two dimensions.
        by_segment = [np.flatnonzero(each) for each in covered]
        segments = np.repeat(np.arange(len(covered)), [len(each) for each in by_segment])
        rows = np.concatenate([np.empty(0, np.int64), *by_segment])
        return cls(segments, rows, *covered.shape)

    def sums(self, row_values: Floats) -> Floats:
        return sums_by(self.segments, row_values[self.rows], self.n_segments)

    def take(self, rows: Ints) -> "Pairs":
        new_numbers = np.full(self.n_rows, -1)
        new_numbers[rows] = np.arange(len(rows))
        renumbered = new_numbers[self.rows]
        is_kept = renumbered >= 0
        return Pairs(self.segments[is_kept], renumbered[is_kept], self.n_segments, len(rows))


class Counts(NamedTuple):
    """Arrays by segment."""

    positives: Floats  # effective rows
    negatives: Floats
    odds_scale: Floats  # the population's odds of the positive class, over the sample's
    shares: Floats  # of the population
    base_rate: float  # of the whole population

    @classmethod
    def unweighted(cls, by_class: Floats, everything: Floats) -> "Counts":
        """From the rows [segment, class] and [class], where each is one case of weight 1."""
        n_rows = everything.sum()
        shares = by_class.sum(axis=1) / n_rows
        scale = np.ones(len(by_class))
        return cls(by_class[:, 1], by_class[:, 0], scale, shares, float(everything[1] / n_rows))

    @property
    def rows(self) -> Floats:
        return self.positives + self.negatives

    @property
    def sample_base_rates(self) -> Floats:
        """The base rate, at each segment's own odds scale."""
        return self.in_sample(np.full(len(self.rows), self.base_rate))

    @property
    def sample_rates(self) -> Floats:
        """The positive share of the effective rows. An empty segment gets the base rate's."""
        rates = self.sample_base_rates
        np.divide(self.positives, self.rows, out=rates, where=self.rows > 0)
        return rates

    @property
    def rates(self) -> Floats:
        """The positive share in the population."""
        return self.in_population(self.sample_rates)

    def in_population(self, sample_rates: Floats) -> Floats:
        return scale_odds(sample_rates, self.odds_scale)

    def in_sample(self, rates: Floats) -> Floats:
        return scale_odds(rates, 1 / self.odds_scale)

    def rows_for(self, rates: Floats) -> Floats:
        """The ordinary rows that would tell each segment's rate as surely, were it one of these."""
        factors = 1 / self.odds_scale
        return np.asarray(self.rows * factors / (1 + rates * (factors - 1)) ** 2)

    def of_class(self, is_positive: Flags) -> Floats:
        """The effective rows of the class that each segment speaks for."""
        return np.where(is_positive, self.positives, self.negatives)

    def divided(self, design_effects: Floats) -> "Counts":
        """The same rates, as if from so many times fewer rows."""
        return self._replace(
            positives=self.positives / design_effects, negatives=self.negatives / design_effects
        )

    def no_surer_than(self, sample: "Counts") -> "Counts":
        """These rates of all rows, with only the evidence that a sample of them holds.

        That is safe where rows are alike, since only the sample shows how alike they are.
        """
        rates = self.rates
        ratios = self.rows_for(rates) / np.maximum(1, sample.rows_for(rates))
        return self.divided(np.maximum(1, ratios))


@dataclass(frozen=True, eq=False)
class WeightedRows:
    labels: Ints  # 1 is positive
    weights: Floats
    case_weights: Floats  # the weight of the row and its copies together
    class_scales: Floats  # [class]: the weight that is as much evidence as one ordinary row
    copies: Ints | None = None  # rows that share a number are one case
    groups: Ints | None = None  # rows that share a number may be alike, as one customer's are

    @classmethod
    def of(
        cls,
        labels: Ints,
        weights: Floats | None = None,
        copies: Ints | None = None,
        groups: Ints | None = None,
    ) -> "WeightedRows":
        if weights is None:
            weights = np.ones(len(labels))
        case_weights = weights
        if copies is not None:
            of_other_copies = sums_by(copies, weights)[copies] - weights
            case_weights = weights + _likeness_of_copies(labels, copies) * of_other_copies
        totals = sums_by(labels, weights, 2)
        scales = np.ones(2)
        np.divide(sums_by(labels, weights * case_weights, 2), totals, out=scales, where=totals > 0)
        return cls(labels, weights, case_weights, scales, copies, groups)

    def take(self, rows: Ints) -> "WeightedRows":
        """Some of the rows. They keep the scales, so that all folds learn at one class balance."""
        return replace(
            self,
            labels=self.labels[rows],
            weights=self.weights[rows],
            case_weights=self.case_weights[rows],
            copies=None if self.copies is None else self.copies[rows],
            groups=None if self.groups is None else self.groups[rows],
        )

    @cached_property
    def is_plain(self) -> bool:
        """Whether every row is one case of weight 1."""
        return bool((self.case_weights == 1).all())

    @property
    def clusters(self) -> Ints | None:
        """Rows that share a number are not independent evidence."""
        return self.copies if self.groups is None else self.groups

    @cached_property
    def base_rate(self) -> float:
        return float(np.average(self.labels, weights=self.weights))

    @property
    def odds_scale(self) -> float:
        return float(self.class_scales[1] / self.class_scales[0])

    @cached_property
    def sample_weights(self) -> Floats:
        """Each class's weights add up to its effective rows. Learners learn from these."""
        return self.weights / self.class_scales[self.labels]

    @cached_property
    def effective_weights(self) -> Floats:
        """The weights, scaled to add up to the ordinary rows that would fix the base rate."""
        negative_scale, positive_scale = self.class_scales
        scale = (1 - self.base_rate) * positive_scale + self.base_rate * negative_scale
        return np.asarray(self.weights / scale)

    def counts(self, segments: Segments) -> Counts:
        positive_weights = self.weights * self.labels
        negative_weights = self.weights - positive_weights
        positives = segments.sums(positive_weights)
        negatives = segments.sums(negative_weights)
        shares = (positives + negatives) / self.weights.sum()
        if self.is_plain:
            return Counts(positives, negatives, np.ones(len(shares)), shares, self.base_rate)

        # Each segment has scales of its own, since one heavy row may be most of it. Where it lacks
        # a class, that class is taken to stand to the other as it does in the whole table.
        with np.errstate(invalid="ignore"):
            positive_scales = segments.sums(positive_weights * self.case_weights) / positives
            negative_scales = segments.sums(negative_weights * self.case_weights) / negatives
        odds_scale = np.nan_to_num(positive_scales / negative_scales, nan=self.odds_scale)
        return Counts(
            positives=np.nan_to_num(positives / positive_scales),
            negatives=np.nan_to_num(negatives / negative_scales),
            odds_scale=odds_scale,
            shares=shares,
            base_rate=self.base_rate,
        )

    def total(self) -> Counts:
        """The counts of one segment that has every row."""
        return self.counts(Covered(np.ones((1, len(self.labels)), np.bool_)))

    def base_rate_design_effect(self) -> float:
        """How many times less sure the base rate is because the rows come in groups."""
        return design_effect(self.weights * (self.labels - self.base_rate), self.groups)

    def independent_counts(self, pairs: Pairs) -> Counts:
        """The counts, as if from fewer rows where those of a group are alike."""
        counts = self.counts(pairs)
        if self.groups is None:
            return counts
        return counts.divided(self.design_effects(pairs))

    def design_effects(self, pairs: Pairs) -> Floats:
        """[segment]: how many times less sure its rate is because its rows come in groups.

        A segment's own groups show that, unless they are few. So it is never taken to be less than
        what the likeness within the whole table's groups gives.
        """
        assert self.groups is not None
        group_of_pair = self.groups[pairs.rows]
        keys = pairs.segments.astype(np.int64) * (self.groups.max() + 1) + group_of_pair
        _, first_pair, cell_of_pair = np.unique(keys, return_index=True, return_inverse=True)

        def inflation(values: Floats) -> Floats:
            """The variance of a segment's sum over its groups, against that over its rows."""
            by_cell = sums_by(cell_of_pair, values)
            grouped = sums_by(pairs.segments[first_pair], by_cell**2, pairs.n_segments)
            single = sums_by(pairs.segments, values**2, pairs.n_segments)
            return np.divide(grouped, single, out=np.ones(len(single)), where=single > 1e-12)

        weights = self.weights[pairs.rows]
        rates = self.counts(pairs).rates
        observed = inflation(weights * (self.labels[pairs.rows] - rates[pairs.segments]))
        expected = 1 + self._likeness_within_groups() * (inflation(weights) - 1)
        return np.maximum(observed, expected)

    def _likeness_within_groups(self) -> float:
        """The correlation between the labels of two rows of one group."""
        assert self.groups is not None
        residuals = self.weights * (self.labels - self.base_rate)
        products = (sums_by(self.groups, residuals) ** 2).sum() - residuals @ residuals
        pairs = (sums_by(self.groups, self.weights) ** 2).sum() - self.weights @ self.weights
        variance = self.base_rate * (1 - self.base_rate)
        if pairs * variance < 1e-9:
            return 0.0
        return float(np.clip(products / pairs / variance, 0, 1))


def _likeness_of_copies(labels: Ints, copies: Ints) -> float:
    """The correlation between the labels of two copies, which is 1 unless some differ.

    Copies that were labelled afresh are that much more evidence than one case.
    """
    sizes = sums_by(copies, None)
    positives = sums_by(copies, 1.0 * labels)
    differing_pairs = positives @ (sizes - positives)
    if not differing_pairs:
        return 1.0
    n_pairs = sizes @ (sizes - 1)
    rate = positives @ (sizes - 1) / n_pairs
    return max(0.0, float(1 - differing_pairs / n_pairs / (rate * (1 - rate))))


def scale_odds(rates: Floats, factors: Floats | float) -> Floats:
    """The rates whose odds are so many times as large."""
    return np.asarray(rates * factors / (1 + rates * (factors - 1)))


def short_of_certain(rates: Floats, n_rows: Floats, base_rate: float) -> Floats:
    """No rate is taken to be nearer 0 or 1 than one more row, an average one, would leave it."""
    return np.clip(rates, base_rate / (n_rows + 1), 1 - (1 - base_rate) / (n_rows + 1))


def effective_rows(weights: Floats, clusters: Ints | None = None) -> float:
    """Kish's number: the equal rows that would give a share of the rows as surely.

    Each of the `clusters` counts as one row.
    """
    if clusters is not None:
        weights = sums_by(clusters, weights)
    return float(weights.sum() ** 2 / (weights @ weights))


def design_effect(values: Floats, clusters: Ints | None) -> float:
    """How many times as much the sum of these centred values varies, because rows are alike."""
    if clusters is None or values @ values < 1e-18:
        return 1.0
    by_cluster = sums_by(clusters, values)
    return max(1.0, float(by_cluster @ by_cluster / (values @ values)))


def design_effect_of_bins(bins: Ints, weights: Floats | None, clusters: Ints | None) -> float:
    """The same for the shares of rows in some bins, on average: Rao and Scott's correction."""
    if clusters is None or not len(bins):
        return 1.0
    if weights is None:
        weights = np.ones(len(bins))
    shares = (sums_by(bins, weights) / weights.sum())[bins]
    among_rows = weights**2 @ (1 / shares - 1)
    if among_rows < 1e-9:
        return 1.0
    _, cell_of_row = np.unique(clusters * (bins.max() + 1) + bins, return_inverse=True)
    by_cell = sums_by(cell_of_row, weights / np.sqrt(shares))
    by_cluster = sums_by(clusters, weights)
    return max(1.0, float((by_cell @ by_cell - by_cluster @ by_cluster) / among_rows))
