"""Score a finished model on new rows, labelled or not, and compare them with its training."""

import numpy as np
from msgspec import Struct
from msgspec.structs import asdict, replace

from disjunct._arrays import Flags, Floats, none_if_nan
from disjunct.metrics.calibration import brier_score
from disjunct.metrics.concentration import error_concentration
from disjunct.metrics.confusion import Confusion
from disjunct.metrics.gains import Gain, gains
from disjunct.metrics.ranking import auc, average_precision
from disjunct.models.baseline import Promise
from disjunct.models.model import Members, Model, Predictions
from disjunct.monitor.decay import DECAYED, BaseRates, ScoredRule, judge_rules
from disjunct.monitor.drift import Drift, find_drift
from disjunct.monitor.groups import Groups
from disjunct.rules.records import RuleRecord
from disjunct.scoring.new_rows import NewRows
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
    alarm: bool = False  # whether a rule decayed, or a column that the model uses drifted
    verdict: list[str] = []
    by: str | None = None  # the column that makes the `groups`
    groups: "list[Evaluation]" = []
    group: str | None = None

    def decayed(self) -> list[ScoredRule]:
        """The most costly first."""
        decayed = [rule for rule in self.rules if rule.status == DECAYED]
        return sorted(decayed, key=lambda rule: -(rule.cost or 0))


def evaluate(model: Model, new: NewRows, groups: Groups | None = None) -> Evaluation:
    """The figures for all of the new rows, and for each group of them."""
    records = model.records()
    if new.labels is None:
        new = new._replace(labels=np.full(new.values.shape[1], np.nan))
    found = _evaluate(model, records, new, ALPHA)
    if groups is None:
        return found

    # Within a group, the column that makes it has moved by definition.
    by_key = loose_key(groups.column)
    compared = {each for each in new.present if loose_key(model.schema[each].name) != by_key}
    found.by = groups.column
    for name, rows in groups.members.items():
        own_rows = new.take(rows)._replace(present=compared)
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

    shares = np.bincount(members.rules, minlength=len(records)) / len(new.labels)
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
        threshold=model.threshold,
        rules=rules,
        drift=find_drift(model, new.values, new.present, alpha * (1 - RULES_PART)),
        kind=model.kind,
        flagged=float((predictions.classes == model.positive).mean()),
        promised=model.baseline.promise if model.baseline else None,
        trained_base_rate=trained.base_rate,
        trained_rows=trained.rows,
    )
    if is_labelled.any():
        labelled = Predictions._make(array[is_labelled] for array in predictions)
        found = _with_measures(found, labelled, new.labels[is_labelled] == 1, model)
        _judge(found, members, new.labels, alpha * RULES_PART)
    found.alarm = bool(found.decayed()) or any(drift.used for drift in found.drift)
    return found


def _count_by_rule(members: Members, is_counted: Flags, n_rules: int) -> list[int]:
    counts: list[int] = np.bincount(members.rules[is_counted], minlength=n_rules).tolist()
    return counts


def _judge(found: Evaluation, members: Members, labels: Floats, alpha: float) -> None:
    """Fill in each rule's correct rows and its status."""
    member_labels = labels[members.rows]
    n_rules = len(found.rules)
    correct = _count_by_rule(members, member_labels == members.says_positive, n_rules)
    for rule, count in zip(found.rules, correct, strict=True):
        rule.correct = count
    positives = _count_by_rule(members, member_labels == 1, n_rules)
    rates = BaseRates(found.trained_base_rate, found.trained_rows, found.positives or 0, found.rows)
    judge_rules(found.rules, positives, found.positive, rates, alpha)


def _with_measures(
    found: Evaluation, predictions: Predictions, positive: Flags, model: Model
) -> Evaluation:
    probabilities = predictions.probabilities[:, model.positive]
    flagged = predictions.classes == model.positive
    is_correct = flagged == positive
    ec = error_concentration(predictions.size, is_correct)
    ec_real = ec
    if not np.array_equal(predictions.size, predictions.real_size):
        ec_real = error_concentration(predictions.real_size, is_correct)
    confusion = Confusion.of(positive, flagged)
    measures = confusion.rates() | {
        "auc": auc(positive, probabilities),
        "average_precision": average_precision(positive, probabilities),
        "brier": brier_score(positive, probabilities),
        "ec": ec,
        "ec_real": ec_real,
        "base_rate": float(positive.mean()),
    }
    return replace(
        found,
        positives=int(positive.sum()),
        confusion=confusion,
        gains=gains(positive, probabilities),
        **{name: none_if_nan(value) for name, value in measures.items()},
    )
