"""Score a finished model on new rows, labelled or not, and compare them with its training."""

import numpy as np
from msgspec import Struct
from msgspec.structs import asdict, replace

from disjunct._arrays import Flags, Floats, none_if_nan
from disjunct.metrics.amounts import with_amounts
from disjunct.metrics.calibration import brier_score
from disjunct.metrics.concentration import weighted_concentration
from disjunct.metrics.confusion import Confusion
from disjunct.metrics.evidence import Pairs, WeightedRows, effective_rows
from disjunct.metrics.gains import Gain, gains
from disjunct.metrics.ranking import auc, average_precision
from disjunct.models.baseline import Promise, RowEvidence
from disjunct.models.model import Members, Model, Predictions
from disjunct.models.review.amounts import amount_result
from disjunct.models.review.records import Gap, GroupResult
from disjunct.monitor.decay import DECAYED, BaseRates, ScoredRule, judge_rules
from disjunct.monitor.drift import Drift, find_drift
from disjunct.rules.records import RuleRecord
from disjunct.scoring.new_rows import NewRows
from disjunct.scoring.roles import NewRoles, scored_rows
from disjunct.table.groups import Groups
from disjunct.table.schema import loose_key

ALPHA = 0.05  # the chance of any false alarm
RULES_PART = 0.8  # of that; the columns get the rest, since they have every row to show a change


class Evaluation(Struct, kw_only=True):
    """The keys of `evaluate --json`. A measure that needs labels is None without them."""

    rows: int  # the labelled ones, if there are any
    positives: int | None = None
    positive: str
    negative: str
    threshold: float | None
    confusion: Confusion | None = None
    tp_rate: float | None = None
    fn_rate: float | None = None
    fp_rate: float | None = None
    tn_rate: float | None = None
    precision: float | None = None
    balanced_accuracy: float | None = None
    auc: float | None = None
    average_precision: float | None = None
    brier: float | None = None
    ec: float | None = None
    ec_real: float | None = None
    rules: list[ScoredRule]
    gains: list[Gain] = []
    drift: list[Drift]
    kind: str
    flagged: float
    promised: Promise | None
    base_rate: float | None = None
    trained_base_rate: float
    trained_rows: int
    weighted: bool = False
    evidence: RowEvidence  # the ordinary rows that the new ones are worth
    trained_evidence: RowEvidence
    alarm: bool = False  # whether a rule decayed, or a column that the model uses drifted
    verdict: list[str] = []
    fairness: list[GroupResult] = []
    fairness_gaps: list[Gap] = []
    # With an amount: shares of the positive rows' amount, and any cut of the expected amount.
    amount_caught: float | None = None
    amount_caught_low: float | None = None
    amount_caught_high: float | None = None
    largest_amounts_caught: float | None = None  # by as many rows with the largest amounts
    amount_threshold: float | None = None
    by: str | None = None  # the column that makes the `groups`
    groups: "list[Evaluation]" = []
    group: str | None = None

    def base_rates(self) -> BaseRates:
        assert self.base_rate is not None
        trained_rows = self.trained_evidence.rows_for_rate(self.trained_base_rate)
        n_rows = max(1, round(self.evidence.rows_for_rate(self.base_rate)))
        return BaseRates(self.trained_base_rate, trained_rows, self.base_rate, n_rows)

    def decayed(self) -> list[ScoredRule]:
        """The most costly first."""
        decayed = [rule for rule in self.rules if rule.status == DECAYED]
        return sorted(decayed, key=lambda rule: -(rule.cost or 0))


def evaluate(model: Model, new: NewRows, groups: Groups | None = None) -> Evaluation:
    """The figures for all of the new rows, and for each group of them."""
    records = model.records()
    if new.labels is None:
        new = new._replace(labels=np.full(new.values.shape[1], np.nan))
    found = _evaluate(model, records, new.with_some_weight(), ALPHA)
    if groups is None:
        return found

    # Within a group, the column that makes it has moved by definition.
    by_key = loose_key(groups.column)
    compared = {each for each in new.present if loose_key(model.schema[each].name) != by_key}
    found.by = groups.column
    for name, rows in groups.members.items():
        own_rows = new.take(rows).with_some_weight()._replace(present=compared)
        if not own_rows.values.shape[1]:
            continue
        part = _evaluate(model, records, own_rows, ALPHA / len(groups.members))
        rules_that_fire = [rule for rule in part.rules if rule.share]
        found.groups.append(replace(part, group=name, rules=rules_that_fire))
    return found


def _evaluate(model: Model, records: list[RuleRecord], new: NewRows, alpha: float) -> Evaluation:
    assert new.labels is not None
    predictions = model.predict(new.values)
    members = model.members(new.values, predictions)
    trained = model.training_facts()
    is_labelled = ~np.isnan(new.labels)
    is_counted = is_labelled if is_labelled.any() else ~is_labelled

    weights = np.ones(len(new.labels)) if new.weights is None else new.weights
    pairs = Pairs(members.rules, members.rows, len(records), len(weights))
    shares = pairs.sums(weights) / weights.sum()
    rule_rows = _count_by_rule(members, is_counted[members.rows], len(records))
    rules = [
        ScoredRule(**asdict(record), rows=rows, share=share, trained_share=trained_share)
        for record, rows, share, trained_share in zip(
            records, rule_rows, shares.tolist(), trained.rule_shares, strict=True
        )
    ]
    found = Evaluation(
        rows=int(is_counted.sum()),
        positive=model.target.positive,
        negative=model.target.negative,
        threshold=model.threshold if model.amount_threshold is None else None,
        amount_threshold=model.amount_threshold,
        rules=rules,
        drift=find_drift(model, new, alpha * (1 - RULES_PART)),
        kind=model.kind,
        flagged=float(np.average(predictions.classes == model.positive, weights=new.weights)),
        promised=model.baseline.promise if model.baseline else None,
        trained_base_rate=trained.base_rate,
        trained_rows=trained.rows,
        weighted=new.weights is not None,
        evidence=RowEvidence(effective_rows(weights), 0, 0),
        trained_evidence=trained.evidence,
    )
    if is_labelled.any():
        labelled = Predictions._make(array[is_labelled] for array in predictions)
        rows = WeightedRows.of(new.labels[is_labelled].astype(np.int64), weights[is_labelled])
        found = _with_measures(found, labelled, rows, model)
        if model.amount:
            found = _with_amounts(found, model, new)
        _count_correct(found.rules, members, new.labels)
        counts = rows.counts(pairs.take(np.flatnonzero(is_labelled)))
        judge_rules(found.rules, counts, found.positive, found.base_rates(), alpha * RULES_PART)
    found.alarm = bool(found.decayed()) or any(drift.used for drift in found.drift)
    return found


def _with_amounts(found: Evaluation, model: Model, new: NewRows) -> Evaluation:
    scored = scored_rows(model, new, NewRoles())[0].labelled()
    assert scored.queue is not None
    assert scored.amounts is not None
    cuts = gains(scored.positive, scored.queue, scored.weights)
    cuts = with_amounts(cuts, scored.queue, scored.positive, scored.amounts, scored.weights)
    found = replace(found, gains=cuts)
    result = amount_result(scored, model.roles.amount)
    if result is None:
        return found
    return replace(
        found,
        amount_caught=result.caught.value,
        amount_caught_low=result.caught.low,
        amount_caught_high=result.caught.high,
        largest_amounts_caught=result.largest,
    )


def _count_by_rule(members: Members, is_counted: Flags, n_rules: int) -> list[int]:
    counts: list[int] = np.bincount(members.rules[is_counted], minlength=n_rules).tolist()
    return counts


def _count_correct(rules: list[ScoredRule], members: Members, labels: Floats) -> None:
    correct = _count_by_rule(members, labels[members.rows] == members.says_positive, len(rules))
    for rule, count in zip(rules, correct, strict=True):
        rule.correct = count


def _with_measures(
    found: Evaluation, predictions: Predictions, rows: WeightedRows, model: Model
) -> Evaluation:
    positive = rows.labels == 1
    weights = rows.weights / rows.weights.mean() if found.weighted else None
    probabilities = predictions.probabilities[:, model.positive]
    flagged = predictions.classes == model.positive
    is_correct = flagged == positive
    ec = weighted_concentration(predictions.size, is_correct, weights)
    ec_real = ec
    if not np.array_equal(predictions.size, predictions.real_size):
        ec_real = weighted_concentration(predictions.real_size, is_correct, weights)
    confusion = Confusion.of(positive, flagged, weights)
    measures = confusion.rates() | {
        "auc": auc(positive, probabilities, weights),
        "average_precision": average_precision(positive, probabilities, weights),
        "brier": brier_score(positive, probabilities, weights),
        "ec": ec,
        "ec_real": ec_real,
        "base_rate": rows.base_rate,
    }
    return replace(
        found,
        positives=int(positive.sum()),
        evidence=RowEvidence.of(rows),
        confusion=confusion,
        gains=gains(positive, probabilities, weights),
        **{name: none_if_nan(value) for name, value in measures.items()},
    )
