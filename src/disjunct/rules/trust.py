"""What an audit found for each rule, and the word that sums it up."""

from typing import NamedTuple

import numpy as np

from disjunct._arrays import Flags, Floats, Ints
from disjunct.metrics.evidence import Counts

TRUST_WORDS = ("unproven", "fragile", "solid")
UNPROVEN, FRAGILE, SOLID = range(3)
LEAST_EVIDENCE = 5  # rows; with fewer, one row more or less changes the verdict
ONE_ROW = 1 - 1e-9  # so that a row that was counted is never less than one
Z_95 = 1.959964  # standard errors on either side of a 95% interval


class Audit(NamedTuple):
    """Arrays by rule. NaN is 'not measured'."""

    stability: Floats
    precision: Floats
    precision_low: Floats
    precision_high: Floats
    trust: Ints

    @classmethod
    def absent(cls, n_rules: int) -> "Audit":
        nothing = np.full(n_rules, np.nan)
        return cls(nothing, nothing, nothing, nothing, np.full(n_rules, UNPROVEN))

    def take(self, rules: Ints) -> "Audit":
        return Audit._make(figures[rules] for figures in self)


def judge(
    rates: Floats,
    is_positive: Flags,
    counts: Counts,
    sure_rows: Floats,
    stability: Floats,
    bar: Floats,
) -> Audit:
    """Put an interval and a word to each rule's positive rate, which is NaN if it has no rows.

    A rate is as sure as so many `sure_rows`. A solid rule's interval lies above its `bar`.
    """
    precision, low, high = _precision_with_interval(rates, is_positive, counts, sure_rows)
    return Audit(stability, precision, low, high, trust_of(low > bar, counts.of_class(is_positive)))


def judge_on_test_rows(before: Audit, is_positive: Flags, counts: Counts, bar: Floats) -> Audit:
    """Take each rule's precision from labelled rows that training never saw.

    A rule that none of them reach has no figures, and is unproven.
    """
    rates = np.where(counts.rows > 0, counts.rates, np.nan)
    precision, low, high = _precision_with_interval(rates, is_positive, counts, counts.rows)
    return Audit(before.stability, precision, low, high, trust_of(low > bar, counts.rows))


def trust_of(is_shown: Flags, evidence: Floats) -> Ints:
    """[rule]: solid where it `is_shown` to hold, unless its rows of `evidence` are too few."""
    trust = np.where(is_shown, SOLID, FRAGILE)
    trust[evidence < LEAST_EVIDENCE] = UNPROVEN
    return trust


def bars(is_positive: Flags, threshold: float, base_rate: float) -> Floats:
    """The precision that puts each rule on its own side of the threshold, and above a guess."""
    return np.where(is_positive, max(threshold, base_rate), 1 - min(threshold, base_rate))


def _precision_with_interval(
    rates: Floats, is_positive: Flags, counts: Counts, sure_rows: Floats
) -> tuple[Floats, Floats, Floats]:
    sample_rates = counts.in_sample(rates)
    sample_low, sample_high = wilson_interval(sample_rates, sure_rows)
    # Wilson's interval is too sure of a class of which less than one row is to be expected.
    sample_low = np.where(sample_rates * sure_rows < ONE_ROW, 0.0, sample_low)
    sample_high = np.where((1 - sample_rates) * sure_rows < ONE_ROW, 1.0, sample_high)
    low = np.minimum(counts.in_population(sample_low), rates)  # rounding must not pass the rate
    high = np.maximum(counts.in_population(sample_high), rates)
    return (
        np.where(is_positive, rates, 1 - rates),
        np.where(is_positive, low, 1 - high),
        np.where(is_positive, high, 1 - low),
    )


def wilson_interval(share: Floats, rows: Floats, z: float = Z_95) -> tuple[Floats, Floats]:
    """The interval of a share seen in this many rows; by default, of 95%."""
    extra = z**2
    centre = (share * rows + extra / 2) / (rows + extra)
    radius = z * np.sqrt(share * (1 - share) * rows + extra / 4) / (rows + extra)
    return np.clip(centre - radius, 0, share), np.clip(centre + radius, share, 1)
