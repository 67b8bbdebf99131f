"""What an audit found for each rule, and the word that sums it up."""

from typing import NamedTuple

import numpy as np

from disjunct._arrays import Floats, Ints

TRUST_WORDS = ("unproven", "fragile", "solid")
UNPROVEN, FRAGILE, SOLID = range(3)
LEAST_EVIDENCE = 5
Z_95 = 1.959964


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
    precision: Floats, worth_rows: Floats, evidence: Floats, stability: Floats, base_rate: Floats
) -> Audit:
    """Put an interval and a word to each precision, which is as sure as `worth_rows` rows.

    A solid rule is shown to be right more often than wrong, and more often than a guess of its
    class would be (`base_rate`). A rule with too few rows of `evidence` is unproven.
    """
    low, high = wilson_interval(precision, worth_rows)
    solid = low > np.maximum(0.5, base_rate)
    trust = np.where(evidence < LEAST_EVIDENCE, UNPROVEN, np.where(solid, SOLID, FRAGILE))
    return Audit(stability, precision, low, high, trust)


def judge_on_test_rows(before: Audit, right: Floats, rows: Floats, base_rate: Floats) -> Audit:
    """Take each rule's precision from labelled rows that training never saw.

    A rule that none of them reach keeps its earlier estimate, and is unproven.
    """
    tested = judge(right / np.maximum(rows, 1), rows, rows, before.stability, base_rate)
    figures = (np.where(rows > 0, new, old) for new, old in zip(tested, before, strict=True))
    return Audit._make(figures)._replace(trust=tested.trust)


def wilson_interval(share: Floats, rows: Floats) -> tuple[Floats, Floats]:
    """The 95% interval of a share seen in this many rows."""
    extra = Z_95**2
    centre = (share * rows + extra / 2) / (rows + extra)
    radius = Z_95 * np.sqrt(share * (1 - share) * rows + extra / 4) / (rows + extra)
    return np.clip(centre - radius, 0, share), np.clip(centre + radius, share, 1)
