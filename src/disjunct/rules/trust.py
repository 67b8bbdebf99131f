"""What an audit found for each rule, and the word that sums it up."""

from typing import NamedTuple

import numpy as np

from disjunct._arrays import Flags, Floats, Ints

TRUST_WORDS = ("unproven", "fragile", "solid")
UNPROVEN, FRAGILE, SOLID = range(3)
LEAST_EVIDENCE = 5  # rows; with fewer, one row more or less changes the verdict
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
    precision: Floats, effective_rows: Floats, evidence: Floats, stability: Floats, bar: Floats
) -> Audit:
    """Put an interval and a word to each precision, which is as sure as so many `effective_rows`.

    A solid rule's interval lies above its `bar`. One with too few rows of `evidence` is unproven.
    """
    low, high = wilson_interval(precision, effective_rows)
    return Audit(stability, precision, low, high, trust_of(low > bar, evidence))


def trust_of(is_shown: Flags, evidence: Floats) -> Ints:
    """[rule]: solid where it `is_shown` to hold, unless its rows of `evidence` are too few."""
    trust = np.where(is_shown, SOLID, FRAGILE)
    trust[evidence < LEAST_EVIDENCE] = UNPROVEN
    return trust


def bars(is_positive: Flags, threshold: float, base_rate: float) -> Floats:
    """The precision that puts each rule on its own side of the threshold, and above a guess."""
    return np.where(is_positive, max(threshold, base_rate), 1 - min(threshold, base_rate))


def judge_on_test_rows(before: Audit, right: Floats, rows: Floats, bar: Floats) -> Audit:
    """Take each rule's precision from labelled rows that training never saw.

    A rule that none of them reach has no figures, and is unproven.
    """
    tested = judge(right / np.maximum(rows, 1), rows, rows, before.stability, bar)
    figures = Audit._make(np.where(rows > 0, each, np.nan) for each in tested)
    return figures._replace(stability=before.stability, trust=tested.trust)


def wilson_interval(share: Floats, rows: Floats) -> tuple[Floats, Floats]:
    """The 95% interval of a share seen in this many rows."""
    extra = Z_95**2
    centre = (share * rows + extra / 2) / (rows + extra)
    radius = Z_95 * np.sqrt(share * (1 - share) * rows + extra / 4) / (rows + extra)
    return np.clip(centre - radius, 0, share), np.clip(centre + radius, share, 1)
