"""Give each rule and each band its status: whether it is shown to hold, or has decayed."""

from typing import NamedTuple

import numpy as np

from disjunct.assess import limits
from disjunct.assess.change import (
    LARGEST_LEFT_OUT,
    Segment,
    expected_rate,
    falls_short,
    has_weakened,
)
from disjunct.metrics.evidence import Pairs
from disjunct.metrics.shares import Share, with_odds_times
from disjunct.metrics.sums import ClassSums
from disjunct.models.model import Model
from disjunct.monitor.measures import Measured
from disjunct.monitor.records import (
    DECAYED,
    HOLDS,
    TOO_FEW,
    UNCLEAR,
    Evaluation,
    ScoredBand,
    ScoredRule,
)
from disjunct.rules.records import LineRecord
from disjunct.rules.trust import wilson_interval

LEAST_ROWS = 20  # with fewer, even a halved precision seldom shows
# The allowed chance of a false alarm goes mostly to the rules that people act on: large and solid.
FULL_WEIGHT_ROWS = 200
SOLID_WEIGHT = 4
BANDS_PART = 0.5  # of a rule's chance, which its bands get again: they mostly repeat its rows


class _Claim(NamedTuple):
    """That the rows of a rule, or of a band, are mostly of one class."""

    is_positive: bool
    promised: Segment | None  # None if it never fired in training
    observed: Segment
    n_rows: int


class _Seen(NamedTuple):
    """The labelled rows of a rule or a band. Rates are of the positive class."""

    rate: Share
    predicted: float  # by the model
    n_rows: int
    share: float

    def claim(
        self, is_positive: bool, promised: Share | None, trained_share: float, found: Evaluation
    ) -> _Claim:
        observed = Segment(self.rate, self.share, found.positive_share()).of_class(is_positive)
        if promised is None:
            return _Claim(is_positive, None, observed, self.n_rows)
        before = Segment(promised, trained_share, found.trained_positive_share())
        return _Claim(is_positive, before.of_class(is_positive), observed, self.n_rows)

    def no_more_than_predicted(self, promised: Share | None, is_positive: bool) -> Share | None:
        if promised is None or not self.n_rows:
            return promised
        if is_positive:
            return promised._replace(value=min(promised.value, self.predicted))
        return promised._replace(value=max(promised.value, self.predicted))


class _Finding(NamedTuple):
    status: str
    expected: float | None = None
    has_fallen: bool = False  # by enough to matter, though perhaps by chance
    fell_with_base_rate: bool = False


def judge_rules(
    model: Model, measured: Measured, alpha: float, allows_for_mix: bool = False
) -> None:
    """Fill in each rule's status. `alpha` is the chance that any sound rule is called decayed.

    If it `allows_for_mix`, no more is asked of a rule than the model predicted for its rows.
    """
    found = measured.found
    promised_rates = [rule.rate(found.positive)[0] for rule in found.rules]
    sums = measured.totals.labelled_rules if measured.totals else None
    seen = _seen(measured.members, sums, promised_rates, measured)
    bands = _claims_of_bands(model, measured, allows_for_mix)
    total_weight = sum(_weight(rule) for rule in found.rules)
    for rule, own in zip(found.rules, seen, strict=True):
        if not rule.rows:
            continue
        is_positive = rule.label == found.positive
        promised = _promise(rule, is_positive)
        if allows_for_mix:
            promised = own.no_more_than_predicted(promised, is_positive)
        claim = own.claim(is_positive, promised, rule.trained_share, found)
        own_alpha = alpha * _weight(rule) / total_weight
        finding = _judge(claim, found, own_alpha)
        rule.observed = claim.observed.rate.value
        rule.status = finding.status
        rule.expected = finding.expected
        rule.fell_with_base_rate = finding.fell_with_base_rate
        rule.cost = _cost(claim)
        if rule.rule in bands:
            _judge_bands(rule, bands[rule.rule], found, BANDS_PART * own_alpha)
        if rule.status == HOLDS and _may_be_a_guess(claim.observed):
            rule.status = UNCLEAR


def _judge_bands(
    rule: ScoredRule, bands: list[tuple[LineRecord, _Claim]], found: Evaluation, alpha: float
) -> None:
    """They cover every row, and have the last word on the rule's status.

    One that has decayed is enough, and one that may have keeps the rule from holding. If none has
    even fallen, a fall of the whole only says that its rows are spread otherwise among them.
    """
    findings = []
    for line, claim in bands:
        band = ScoredBand(line.conditions, line.points_text, claim.n_rows, line.rate)
        rule.bands.append(band)
        if not claim.n_rows:
            continue
        findings.append(_judge(claim, found, alpha / len(bands)))
        band.rate = claim.observed.of_class(claim.is_positive).rate.value
        band.status = findings[-1].status
        if band.status == DECAYED:
            rule.cost = max(rule.cost or 0.0, _cost(claim) or 0.0)

    statuses = {each.status for each in findings} - {TOO_FEW}
    fallen = {each.status for each in findings if each.has_fallen}
    if DECAYED in statuses or (fallen and rule.status == DECAYED):
        rule.status = DECAYED
    elif statuses == {HOLDS}:
        rule.status = HOLDS
    elif UNCLEAR in fallen or rule.status == DECAYED:
        rule.status = UNCLEAR


def _claims_of_bands(
    model: Model, measured: Measured, allows_for_mix: bool
) -> dict[int, list[tuple[LineRecord, _Claim]]]:
    """By the number of their rule. A band speaks for the class that it had more of than usual.

    One that had too few rows in training for a rate is held to what the model predicts for it.
    """
    found = measured.found
    tables = model.tables()
    lines = [(number, line) for number, table in tables.items() for line in table]
    if not lines:
        return {}
    members = Pairs.of(model.rows_of_lines(measured.labelled.values))
    sums = measured.totals.lines if measured.totals else None
    seen = _seen(members, sums, [line.rate for _, line in lines], measured)
    claims: dict[int, list[tuple[LineRecord, _Claim]]] = {number: [] for number in tables}
    for (number, line), own in zip(lines, seen, strict=True):
        promised = Share(own.predicted, own.share * found.trained_positive_share().rows)
        if line.rate is not None and line.rate_low is not None and line.rate_high is not None:
            promised = Share.from_interval(line.rate, line.rate_low, line.rate_high)
        is_positive = promised.value >= model.audited_base_rate()
        asked = own.no_more_than_predicted(promised, is_positive) if allows_for_mix else promised
        # Training's weighted share of a band is not kept, so the new one stands in for it.
        claims[number].append((line, own.claim(is_positive, asked, own.share, found)))
    return claims


def _seen(
    members: Pairs, sums: ClassSums | None, promised_rates: list[float | None], measured: Measured
) -> list[_Seen]:
    """If the `members` are a sample's, `sums` are those of the same segments on all rows."""
    scored = measured.scored
    counts = measured.labelled.evidence().independent_counts(members)
    n_rows = np.bincount(members.segments, minlength=members.n_segments).tolist()
    if sums is not None:
        is_clustered = measured.labelled.clusters is not None
        counts = sums.counts().no_surer_than(counts) if is_clustered else sums.counts()
        n_rows = sums.segment_rows
    base_rate = measured.found.trained_base_rate
    sure_rows = counts.rows_for(np.array([rate or base_rate for rate in promised_rates]))
    weights = members.sums(scored.weights)
    predicted = np.array(counts.rates)  # stays only where the sample of a long table has no row
    expected = members.sums(scored.weights * scored.probabilities)
    np.divide(expected, weights, out=predicted, where=weights > 0)
    return [
        _Seen(
            rate=Share(float(rate), float(sure_rows[index])),
            predicted=float(predicted[index]),
            n_rows=n_rows[index],
            share=float(counts.shares[index]),
        )
        for index, rate in enumerate(counts.rates)
    ]


def _judge(claim: _Claim, found: Evaluation, alpha: float) -> _Finding:
    """A moved base rate can excuse a fall, but never raises what is asked."""
    undecided = UNCLEAR if claim.n_rows >= LEAST_ROWS else TOO_FEW
    if claim.promised is None:
        return _Finding(undecided)
    promised = claim.promised.rate
    observed = claim.observed.rate
    bar = _lowest_that_holds(promised.value, found)
    if claim.n_rows >= LEAST_ROWS and _low_end(observed) > bar:
        return _Finding(HOLDS, promised.value)
    if observed.value > bar:
        return _Finding(undecided, promised.value)
    if not falls_short(observed, promised, alpha):
        return _Finding(undecided, promised.value, has_fallen=True)

    expected = min(promised.value, expected_rate(claim.promised, claim.observed).value)
    if has_weakened(claim.promised, claim.observed, alpha):
        return _Finding(DECAYED, expected, has_fallen=True)
    return _Finding(undecided, expected, has_fallen=True, fell_with_base_rate=True)


def _lowest_that_holds(promised: float, found: Evaluation) -> float:
    rare_share = min(found.trained_base_rate, 1 - found.trained_base_rate)
    by_points = promised - min(limits.RULE_FALL, rare_share / 2)
    return min(by_points, with_odds_times(promised, 1 / limits.RULE_RATIO))


def _may_be_a_guess(observed: Segment) -> bool:
    """Whether it is not shown to be right more often than its class's share of the rows."""
    if observed.share > LARGEST_LEFT_OUT:  # then its own rows make that share
        return observed.rate.value <= observed.overall.value
    return _low_end(observed.rate) <= observed.overall.value


def _low_end(share: Share) -> float:
    low, _ = wilson_interval(np.array(share.value), np.array(share.rows))
    return float(low)


def _cost(claim: _Claim) -> float | None:
    if claim.promised is None:
        return None
    return max(0.0, claim.promised.rate.value - claim.observed.rate.value) * claim.n_rows


def _weight(rule: ScoredRule) -> int:
    weight = min(rule.rows, FULL_WEIGHT_ROWS)
    return SOLID_WEIGHT * weight if rule.trust == "solid" else weight


def _promise(rule: ScoredRule, is_positive: bool) -> Share | None:
    """Of the positive class. None for a rule that never fired in training."""
    if rule.precision is not None and rule.precision_low is not None and rule.precision_high:
        precision = Share.from_interval(rule.precision, rule.precision_low, rule.precision_high)
    elif rule.probability is not None:
        # No audit: its training rows flatter it, so it is held to the low end of their interval.
        trained = rule.probability if is_positive else 1 - rule.probability
        precision = Share(_low_end(Share(trained, rule.real_rows)), rule.real_rows)
    else:
        return None
    return precision if is_positive else precision.complement()
