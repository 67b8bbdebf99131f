"""Which rules have decayed: less precise than promised, beyond chance and beyond the base rate."""

from typing import NamedTuple

import numpy as np
from msgspec.structs import asdict

from disjunct.metrics.shares import (
    chance_of_so_few,
    chance_of_such_a_change,
    odds_ratio,
    with_odds_times,
)
from disjunct.rules.records import RuleRecord
from disjunct.rules.trust import Z_95, wilson_interval

HOLDS, DECAYED, TOO_FEW = "holds", "decayed", "too few rows"
LEAST_ROWS = 20
# A fall matters if the odds of being right drop by this factor, and the precision by these points
# or by half of the rare class's share.
LEAST_RATIO, LEAST_FALL = 1.5, 0.05
# The allowed chance of a false alarm goes mostly to the rules that people act on: large and solid.
FULL_WEIGHT_ROWS, SOLID_WEIGHT = 200, 4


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


class Rates(NamedTuple):
    """The positive class in training, and in the new labelled rows."""

    trained: float
    trained_rows: float
    positives: int
    rows: int

    def ratio_outside(self, rule: ScoredRule, promised: float, positives: int) -> float:
        """How the odds of the positive class have moved, if they clearly have.

        A rule's own rows are left out, or its decay would excuse itself.
        """
        before, worth, hits, rows = self
        if max(rule.trained_share, rule.share) < 0.8 and rule.rows < rows:
            before = float(
                np.clip(
                    (before - rule.trained_share * promised) / (1 - rule.trained_share),
                    1e-4,
                    1 - 1e-4,
                )
            )
            hits, rows = hits - positives, rows - rule.rows
        if chance_of_such_a_change(hits, rows, before, worth) > 0.05:
            return 1.0
        return odds_ratio((hits + 0.5) / (rows + 1), before)


def with_rows(record: RuleRecord, rows: int, share: float, trained_share: float) -> ScoredRule:
    return ScoredRule(**asdict(record), rows=rows, share=share, trained_share=trained_share)


def judge_rules(
    rules: list[ScoredRule], positives: list[int], positive: str, rates: Rates, alpha: float
) -> None:
    """Fill in each rule's status. `alpha` is the chance that any sound rule is called decayed."""
    total = sum(map(_weight, rules))
    least_fall = min(LEAST_FALL, rates.trained / 2, (1 - rates.trained) / 2)
    for rule, count in zip(rules, positives, strict=True):
        if not rule.rows:
            continue
        is_positive = rule.label == positive
        promised, worth = _promise(rule, is_positive)
        hits = count if is_positive else rule.rows - count
        rule.observed, rule.expected = hits / rule.rows, promised
        rule.cost = max(0.0, promised * rule.rows - hits)
        rule.status = HOLDS if rule.rows >= LEAST_ROWS else TOO_FEW
        own_alpha = alpha * _weight(rule) / total
        if _has_fallen(hits, rule.rows, promised, worth, least_fall, own_alpha):
            ratio = rates.ratio_outside(rule, promised if is_positive else 1 - promised, count)
            rule.expected = with_odds_times(promised, min(1.0, ratio if is_positive else 1 / ratio))
            if _has_fallen(hits, rule.rows, rule.expected, worth, least_fall, own_alpha):
                rule.status = DECAYED
            else:
                rule.fell_with_base_rate = True


def _weight(rule: ScoredRule) -> int:
    return min(rule.rows, FULL_WEIGHT_ROWS) * (SOLID_WEIGHT if rule.trust == "solid" else 1)


def _has_fallen(
    hits: int, rows: int, expected: float, worth: float, least_fall: float, alpha: float
) -> bool:
    matters = (
        expected - hits / rows >= least_fall and odds_ratio(expected, hits / rows) >= LEAST_RATIO
    )
    return matters and chance_of_so_few(hits, rows, expected, worth) < alpha


def _promise(rule: RuleRecord, is_positive: bool) -> tuple[float, float]:
    """The precision that was stated, and the number of rows that it is as sure as."""
    if rule.precision is None or rule.precision_low is None or rule.precision_high is None:
        # No audit: its training rows flatter it, so it is held to the low end of their interval.
        own = np.array(rule.probability if is_positive else 1 - rule.probability)
        return float(wilson_interval(own, np.array(rule.real_rows))[0]), rule.real_rows
    share, low = rule.precision, rule.precision_low
    end = low if share > 0.5 else rule.precision_high
    return share, min(5_000.0, Z_95**2 * end * (1 - end) / max(1e-9, (share - end) ** 2))
