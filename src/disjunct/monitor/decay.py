"""Which rules have decayed: less precise than promised, beyond chance and beyond the base rate."""

from typing import NamedTuple

import numpy as np

from disjunct.metrics.evidence import Counts
from disjunct.metrics.shares import (
    chance_of_so_few,
    chance_of_such_a_change,
    odds_ratio,
    with_odds_times,
)
from disjunct.rules.records import RuleRecord
from disjunct.rules.trust import Z_95, wilson_interval

HOLDS = "holds"
DECAYED = "decayed"
TOO_FEW = "too few rows"

LEAST_ROWS = 20  # with fewer, even a halved precision seldom shows
# A fall matters if the odds of being right drop by this factor, and the precision by these points
# or by half of the rare class's share. Smaller ones are real on large tables, but change no action.
LEAST_ODDS_RATIO = 1.5
LEAST_FALL = 0.05
# The allowed chance of a false alarm goes mostly to the rules that people act on: large and solid.
FULL_WEIGHT_ROWS = 200
SOLID_WEIGHT = 4
# A rule that covers more than this leaves too few other rows to measure the base rate on.
LARGEST_LEFT_OUT = 0.8
BASE_RATE_ALPHA = 0.05
# No promise is taken to be surer than this many rows make it, since the audit is approximate too.
MOST_EFFECTIVE_ROWS = 5_000.0


class ScoredRule(RuleRecord, kw_only=True):
    """`rows` and `correct` count the labelled rows, if there are any."""

    rows: int
    correct: int | None = None
    status: str = TOO_FEW
    share: float  # of all new rows
    trained_share: float
    expected: float | None = None  # the precision to expect, once the base rate is allowed for
    observed: float | None = None
    cost: float | None = None  # the rows that it gets wrong beyond its promise
    fell_with_base_rate: bool = False  # it is less precise, but the base rate explains that


class Seen(NamedTuple):
    """One rule's new labelled rows, weighted."""

    rate: float  # of the positive class
    share: float  # of all such rows
    rows: float  # the ordinary rows that would tell its rate as surely


class BaseRates(NamedTuple):
    """The positive share in training and now, each with the ordinary rows that it is worth."""

    trained: float
    trained_rows: float
    new: float
    rows: float

    def odds_ratio_outside(self, rule: ScoredRule, promised_rate: float, seen: Seen) -> float:
        """How the odds of the positive class have moved, or 1 if they have not clearly moved.

        A rule's own rows are left out, or its decay would excuse itself.
        """
        before = self.trained
        now = self.new
        n_rows = self.rows
        if max(rule.trained_share, rule.share, seen.share) < LARGEST_LEFT_OUT:
            outside = (before - rule.trained_share * promised_rate) / (1 - rule.trained_share)
            before = float(np.clip(outside, 1e-4, 1 - 1e-4))
            now = float(np.clip((now - seen.share * seen.rate) / (1 - seen.share), 0, 1))
            n_rows = max(1, round(n_rows * (1 - seen.share)))
        chance = chance_of_such_a_change(now * n_rows, n_rows, before, self.trained_rows)
        if chance > BASE_RATE_ALPHA:
            return 1.0
        return odds_ratio((now * n_rows + 0.5) / (n_rows + 1), before)


class _Promise(NamedTuple):
    precision: float
    effective_rows: float  # the number of rows that would make it as sure as it is


def judge_rules(
    rules: list[ScoredRule], counts: Counts, positive: str, rates: BaseRates, alpha: float
) -> None:
    """Fill in each rule's status. `alpha` is the chance that any sound rule is called decayed."""
    total_weight = sum(_weight(rule) for rule in rules)
    promised_rates = np.array([rule.rate(positive)[0] or rates.trained for rule in rules])
    figures = zip(counts.rates, counts.shares, counts.rows_for(promised_rates), strict=True)
    for rule, (rate, share, n_rows) in zip(rules, figures, strict=True):
        if rule.rows:
            seen = Seen(float(rate), float(share), max(1, round(n_rows)))
            own_alpha = alpha * _weight(rule) / total_weight
            _judge(rule, seen, rule.label == positive, rates, own_alpha)


def _judge(rule: ScoredRule, seen: Seen, is_positive: bool, rates: BaseRates, alpha: float) -> None:
    observed = seen.rate if is_positive else 1 - seen.rate
    rule.observed = observed
    promise = _promise(rule, is_positive)
    if promise is None:
        return
    hits = observed * seen.rows
    least_fall = min(LEAST_FALL, rates.trained / 2, (1 - rates.trained) / 2)

    def has_fallen_from(expected: float) -> bool:
        if expected - observed < least_fall or odds_ratio(expected, observed) < LEAST_ODDS_RATIO:
            return False
        return chance_of_so_few(hits, seen.rows, expected, promise.effective_rows) < alpha

    rule.expected = promise.precision
    rule.cost = max(0.0, promise.precision - observed) * rule.rows
    rule.status = HOLDS if rule.rows >= LEAST_ROWS else TOO_FEW
    if not has_fallen_from(promise.precision):
        return

    if is_positive:
        ratio = rates.odds_ratio_outside(rule, promise.precision, seen)
    else:
        ratio = 1 / rates.odds_ratio_outside(rule, 1 - promise.precision, seen)
    # A moved base rate can excuse a fall, but never raises what is expected.
    rule.expected = with_odds_times(promise.precision, min(1.0, ratio))
    if has_fallen_from(rule.expected):
        rule.status = DECAYED
    else:
        rule.fell_with_base_rate = True


def _weight(rule: ScoredRule) -> int:
    weight = min(rule.rows, FULL_WEIGHT_ROWS)
    return SOLID_WEIGHT * weight if rule.trust == "solid" else weight


def _promise(rule: RuleRecord, is_positive: bool) -> _Promise | None:
    """None for a rule that never fired in training, and so promised nothing."""
    if rule.precision is None or rule.precision_low is None or rule.precision_high is None:
        if rule.probability is None:
            return None
        # No audit: its training rows flatter it, so it is held to the low end of their interval.
        trained = rule.probability if is_positive else 1 - rule.probability
        low, _ = wilson_interval(np.array(trained), np.array(rule.real_rows))
        return _Promise(float(low), rule.real_rows)
    # Wilson's interval solved for its rows, from the end that lies toward a half.
    end = rule.precision_low if rule.precision > 0.5 else rule.precision_high
    rows = Z_95**2 * end * (1 - end) / max(1e-9, (rule.precision - end) ** 2)
    return _Promise(rule.precision, min(MOST_EFFECTIVE_ROWS, rows))
