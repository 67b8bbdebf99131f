"""The one test of whether a rule has changed: between periods of a fit, on new rows, in a refresh.

A rule's rows were right at some rate before, and are at another now. Both rates are estimates. If
the rate of all other rows has clearly moved, the rule's odds are expected to move by as much:

                   before   now   expected
    the rule       40%      25%   24%        so it has not weakened
    other rows     10%      5%

It has weakened if it falls short of that by enough to act on, and by more than chance.
"""

from typing import NamedTuple

import numpy as np

from disjunct.assess import limits
from disjunct.metrics.shares import Share, odds_ratio, with_odds_times

# A rule that covers more than this leaves too few other rows to measure the base rate on.
LARGEST_LEFT_OUT = 0.8
BASE_RATE_ALPHA = 0.05
# No earlier rate is taken to be surer than this many rows make it, since an audit is approximate.
MOST_EFFECTIVE_ROWS = 5_000.0
SUREST_RATE = 1e-4  # the other rows' rate is a difference of estimates, and can come out below 0


class Segment(NamedTuple):
    """Some rows of one period. Both rates are of the class that they speak for."""

    rate: Share
    share: float  # of the period's rows
    overall: Share  # the rate of all of those

    def of_other_class(self) -> "Segment":
        return Segment(self.rate.complement(), self.share, self.overall.complement())

    def of_class(self, is_positive: bool) -> "Segment":
        """From the positive class's rates."""
        return self if is_positive else self.of_other_class()

    @property
    def others(self) -> Share:
        """The rate of the other rows."""
        rest = max(1 - self.share, 1e-9)
        rate = (self.overall.value - self.share * self.rate.value) / rest
        return Share(float(np.clip(rate, SUREST_RATE, 1 - SUREST_RATE)), self.overall.rows * rest)


def has_weakened(before: Segment, now: Segment, alpha: float) -> bool:
    """`alpha` is the chance that one which has not is said to have."""
    return falls_short(now.rate, expected_rate(before, now), alpha)


def has_strengthened(before: Segment, now: Segment, alpha: float) -> bool:
    return has_weakened(before.of_other_class(), now.of_other_class(), alpha)


def falls_short(observed: Share, expected: Share, alpha: float) -> bool:
    if not observed.rows or odds_ratio(expected.value, observed.value) < limits.RULE_RATIO:
        return False
    expected = expected._replace(rows=min(MOST_EFFECTIVE_ROWS, expected.rows))
    return observed.chance_of_so_low(expected) < alpha


def expected_rate(before: Segment, now: Segment) -> Share:
    """The earlier rate, at the new base rate.

    That is measured without the segment's own rows, or its change would excuse itself.
    """
    base_before, base_now = before.overall, now.overall
    if max(before.share, now.share) < LARGEST_LEFT_OUT:
        base_before, base_now = before.others, now.others
    if not base_now.differs_from(base_before, least_odds_ratio=1, alpha=BASE_RATE_ALPHA):
        return before.rate
    smoothed = (base_now.value * base_now.rows + 0.5) / (base_now.rows + 1)
    ratio = odds_ratio(smoothed, base_before.value)
    return before.rate._replace(value=with_odds_times(before.rate.value, ratio))
