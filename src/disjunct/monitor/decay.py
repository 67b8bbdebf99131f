"""Whether each rule is shown to hold, or has decayed beyond chance and beyond the base rate."""

from typing import NamedTuple

import numpy as np

from disjunct.metrics.evidence import Pairs
from disjunct.metrics.shares import Share, odds_ratio, with_odds_times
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
# A fall matters if the odds of being right drop by this factor, and the precision by these points
# or by half of the rare class's share. Smaller ones are real on large tables, but change no action.
LEAST_ODDS_RATIO = 1.5
LEAST_FALL = 0.05
# The allowed chance of a false alarm goes mostly to the rules that people act on: large and solid.
FULL_WEIGHT_ROWS = 200
SOLID_WEIGHT = 4
BANDS_PART = 0.5  # of a rule's chance, which its bands get again: they mostly repeat its rows
# A rule that covers more than this leaves too few other rows to measure the base rate on.
LARGEST_LEFT_OUT = 0.8
BASE_RATE_ALPHA = 0.05
# No promise is taken to be surer than this many rows make it, since the audit is approximate too.
MOST_EFFECTIVE_ROWS = 5_000.0


class _Claim(NamedTuple):
    """That the rows of a rule, or of a band, are mostly of one class. Rates are of that class."""

    is_positive: bool
    promised: Share | None  # None if it never fired in training
    observed: Share
    n_rows: int
    share: float  # of the labelled rows
    trained_share: float


class _Seen(NamedTuple):
    """The labelled rows of a rule or a band. Rates are of the positive class."""

    rate: Share
    predicted: float | None  # by the model, if no more than that is to be asked
    n_rows: int
    share: float

    def claim(self, is_positive: bool, promised: Share | None, trained_share: float) -> _Claim:
        if promised is not None and self.predicted is not None:
            predicted = _of_class(promised._replace(value=self.predicted), is_positive)
            promised = min(promised, predicted, key=lambda share: share.value)
        observed = _of_class(self.rate, is_positive)
        return _Claim(is_positive, promised, observed, self.n_rows, self.share, trained_share)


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
    seen = _seen(measured.members, sums, promised_rates, measured, allows_for_mix)
    bands = _claims_of_bands(model, measured, allows_for_mix)
    total_weight = sum(_weight(rule) for rule in found.rules)
    for rule, own in zip(found.rules, seen, strict=True):
        if not rule.rows:
            continue
        is_positive = rule.label == found.positive
        claim = own.claim(is_positive, _promise(rule, is_positive), rule.trained_share)
        own_alpha = alpha * _weight(rule) / total_weight
        _judge_whole_rule(rule, claim, found, own_alpha)
        _judge_bands(rule, bands.get(rule.rule, []), found, BANDS_PART * own_alpha)


def _judge_whole_rule(rule: ScoredRule, claim: _Claim, found: Evaluation, alpha: float) -> None:
    finding = _judge(claim, found, alpha)
    rule.observed = claim.observed.value
    rule.status = finding.status
    rule.expected = finding.expected
    rule.fell_with_base_rate = finding.fell_with_base_rate
    rule.cost = _cost(claim)
    if rule.status == HOLDS and _may_be_a_guess(claim, found):
        rule.status = UNCLEAR


def _judge_bands(
    rule: ScoredRule, bands: list[tuple[LineRecord, _Claim]], found: Evaluation, alpha: float
) -> None:
    """One band that has decayed is enough, and one that may have keeps the rule from holding."""
    for line, claim in bands:
        band = ScoredBand(line.conditions, line.points_text, claim.n_rows, line.rate)
        rule.bands.append(band)
        if not claim.n_rows:
            continue
        finding = _judge(claim, found, alpha / len(bands))
        band.rate = _of_class(claim.observed, claim.is_positive).value
        band.status = finding.status
        if band.status == DECAYED:
            rule.status = DECAYED
            rule.cost = max(rule.cost or 0.0, _cost(claim) or 0.0)
        elif band.status == UNCLEAR and finding.has_fallen and rule.status == HOLDS:
            rule.status = UNCLEAR


def _claims_of_bands(
    model: Model, measured: Measured, allows_for_mix: bool
) -> dict[int, list[tuple[LineRecord, _Claim]]]:
    """By the number of their rule. A band speaks for the class that it had more of than usual."""
    tables = model.tables()
    lines = [(number, line) for number, table in tables.items() for line in table]
    if not lines:
        return {}
    members = Pairs.of(model.rows_of_lines(measured.labelled.values))
    sums = measured.totals.lines if measured.totals else None
    seen = _seen(members, sums, [line.rate for _, line in lines], measured, allows_for_mix)
    claims: dict[int, list[tuple[LineRecord, _Claim]]] = {number: [] for number in tables}
    for (number, line), own in zip(lines, seen, strict=True):
        is_positive = (line.rate or 0) >= model.audited_base_rate()
        promised = None
        if line.rate is not None and line.rate_low is not None and line.rate_high is not None:
            stated = Share.from_interval(line.rate, line.rate_low, line.rate_high)
            promised = _of_class(stated, is_positive)
        # Training's weighted share of a band is not kept, so the new one stands in for it.
        claims[number].append((line, own.claim(is_positive, promised, own.share)))
    return claims


def _seen(
    members: Pairs,
    sums: ClassSums | None,
    promised_rates: list[float | None],
    measured: Measured,
    allows_for_mix: bool,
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
    predicted = members.sums(scored.weights * scored.probabilities) / weights.clip(1e-300)
    return [
        _Seen(
            rate=Share(float(rate), float(sure_rows[index])),
            predicted=float(predicted[index]) if allows_for_mix and weights[index] else None,
            n_rows=n_rows[index],
            share=float(counts.shares[index]),
        )
        for index, rate in enumerate(counts.rates)
    ]


def _judge(claim: _Claim, found: Evaluation, alpha: float) -> _Finding:
    undecided = UNCLEAR if claim.n_rows >= LEAST_ROWS else TOO_FEW
    if claim.promised is None:
        return _Finding(undecided)
    promised = claim.promised._replace(rows=min(MOST_EFFECTIVE_ROWS, claim.promised.rows))
    observed = claim.observed
    bar = _lowest_that_holds(promised.value, found)
    if claim.n_rows >= LEAST_ROWS and _low_end(observed) > bar:
        return _Finding(HOLDS, promised.value)
    if observed.value > bar:
        return _Finding(undecided, promised.value)
    if observed.chance_of_so_low(promised) >= alpha:
        return _Finding(undecided, promised.value, has_fallen=True)

    # A moved base rate can excuse a fall, but never raises what is expected.
    ratio = min(1.0, _odds_ratio_outside(claim, promised.value, found))
    expected = promised._replace(value=with_odds_times(promised.value, ratio))
    is_low = observed.value <= _lowest_that_holds(expected.value, found)
    if is_low and observed.chance_of_so_low(expected) < alpha:
        return _Finding(DECAYED, expected.value, has_fallen=True)
    return _Finding(undecided, expected.value, has_fallen=True, fell_with_base_rate=True)


def _lowest_that_holds(promised: float, found: Evaluation) -> float:
    rare_share = min(found.trained_base_rate, 1 - found.trained_base_rate)
    by_points = promised - min(LEAST_FALL, rare_share / 2)
    return min(by_points, with_odds_times(promised, 1 / LEAST_ODDS_RATIO))


def _may_be_a_guess(claim: _Claim, found: Evaluation) -> bool:
    """Whether a rule that beat its class's share of the rows is not shown to do so still."""
    assert claim.promised is not None
    before = _of_class(found.trained_positive_share(), claim.is_positive).value
    now = _of_class(found.positive_share(), claim.is_positive).value
    if claim.share > LARGEST_LEFT_OUT:  # then its own rows make the base rate
        return False
    return claim.promised.value > before and _low_end(claim.observed) <= now


def _odds_ratio_outside(claim: _Claim, promised: float, found: Evaluation) -> float:
    """How the odds of the claim's class have moved, or 1 if they have not clearly moved.

    A rule's own rows are left out, or its decay would excuse itself.
    """
    before = _of_class(found.trained_positive_share(), claim.is_positive)
    now = _of_class(found.positive_share(), claim.is_positive)
    if max(claim.trained_share, claim.share) < LARGEST_LEFT_OUT:
        outside = (before.value - claim.trained_share * promised) / (1 - claim.trained_share)
        before = before._replace(value=float(np.clip(outside, 1e-4, 1 - 1e-4)))
        outside = (now.value - claim.share * claim.observed.value) / (1 - claim.share)
        now = Share(float(np.clip(outside, 0, 1)), now.rows * (1 - claim.share))
    if not now.differs_from(before, least_odds_ratio=1, alpha=BASE_RATE_ALPHA):
        return 1.0
    return odds_ratio((now.value * now.rows + 0.5) / (now.rows + 1), before.value)


def _of_class(rate: Share, is_positive: bool) -> Share:
    """From the positive class's share to that of the claim's class, or back."""
    return rate if is_positive else rate.complement()


def _low_end(share: Share) -> float:
    low, _ = wilson_interval(np.array(share.value), np.array(share.rows))
    return float(low)


def _cost(claim: _Claim) -> float | None:
    if claim.promised is None:
        return None
    return max(0.0, claim.promised.value - claim.observed.value) * claim.n_rows


def _weight(rule: ScoredRule) -> int:
    weight = min(rule.rows, FULL_WEIGHT_ROWS)
    return SOLID_WEIGHT * weight if rule.trust == "solid" else weight


def _promise(rule: ScoredRule, is_positive: bool) -> Share | None:
    """None for a rule that never fired in training, and so promised nothing."""
    if rule.precision is None or rule.precision_low is None or rule.precision_high is None:
        if rule.probability is None:
            return None
        # No audit: its training rows flatter it, so it is held to the low end of their interval.
        trained = _of_class(Share(rule.probability, rule.real_rows), is_positive)
        return Share(_low_end(trained), rule.real_rows)
    return Share.from_interval(rule.precision, rule.precision_low, rule.precision_high)
