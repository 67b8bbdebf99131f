"""What is chosen on the bins, as factors of a card that read the whole table."""

from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from disjunct.additive.bins import MISSING_BIN, as_mask
from disjunct.additive.conditions import BinTest, Conjunction
from disjunct.additive.literal import literal_rule
from disjunct.additive.sample import Sample
from disjunct.policy.constraints import RAISES, WORST
from disjunct.rules.factors import Factor, Flat, Ramp

TOKEN_LOG_ODDS = 1e-6  # next to nothing, but it keeps a factor's sign


class Learned(NamedTuple):
    factor: Factor  # with its points in log-odds
    is_required: bool = False


def factor_of(sample: Sample, conjunction: Conjunction, log_odds: float) -> Flat | Ramp:
    flat = [test for test in conjunction.tests if not test.is_slope]
    rule = literal_rule(sample, tuple((test.column, as_mask(test.by_bin > 0)) for test in flat))
    for test in conjunction.tests:
        if test.is_slope:
            column = int(sample.columns[test.column])
            return Ramp(column, test.start, test.end, 0.0, log_odds, within=rule)
    return Flat(rule, log_odds)


def within_policy(sample: Sample, conjunction: Conjunction, sign: int) -> Conjunction | None:
    """The same as a rule of this sign, if the policy allows one.

    Where a gap is to be the worst, it meets each condition that adds to the risk.
    """
    if not sample.constraints.pairs:
        return conjunction
    tests = []
    for test in conjunction.tests:
        if sample.constraints_on(test.column).gaps == WORST and not test.is_slope:
            by_bin = test.by_bin.copy()
            by_bin[MISSING_BIN] = sign == RAISES
            test = BinTest(test.column, by_bin, test.price)
        if np.ptp(test.by_bin[sample.bins.counts[test.column] > 0]) == 0:
            return None
        tests.append(test)
    bound = Conjunction(tuple(tests))
    allowed = sample.constraints.allowed_signs(factor_of(sample, bound, sign).rule)
    return bound if sign in allowed else None


def as_token(factor: Factor, sign: int) -> Learned:
    """For a required column that the data give no points, or only against its direction."""
    return Learned(replace(factor, points=sign * TOKEN_LOG_ODDS), is_required=True)
