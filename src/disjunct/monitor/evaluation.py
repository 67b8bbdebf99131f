"""Score a finished model on new rows, labelled or not, and compare them with its training."""

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from disjunct._arrays import Flags, Floats
from disjunct.metrics.calibration import brier_score
from disjunct.metrics.concentration import error_concentration
from disjunct.metrics.confusion import Confusion
from disjunct.metrics.gains import Gain, gains
from disjunct.metrics.ranking import auc, average_precision
from disjunct.models.baseline import Promise
from disjunct.models.model import Model, Predictions
from disjunct.models.new_rows import NewRows
from disjunct.models.tree_model import TreeModel
from disjunct.monitor.decay import DECAYED, Rates, ScoredRule, judge_rules, with_rows
from disjunct.monitor.drift import Drift, find_drift
from disjunct.monitor.groups import Groups
from disjunct.rules.records import RuleRecord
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
        return sorted((r for r in self.rules if r.status == DECAYED), key=lambda r: -(r.cost or 0))


def evaluate(model: Model, new: NewRows, groups: Groups | None = None) -> Evaluation:
    records = model.records()
    labels = np.full(new.values.shape[1], np.nan) if new.labels is None else new.labels
    found = _evaluate(model, records, new.values, labels, new.present, ALPHA)
    if groups is None:
        return found
    # Within a group, the column that makes it has moved by definition.
    columns = {
        place
        for place in new.present
        if loose_key(model.schema[place].name) != loose_key(groups.column)
    }
    alpha = ALPHA / len(groups.members)
    found.by = groups.column
    for name, rows in groups.members.items():
        part = _evaluate(model, records, new.values[:, rows], labels[rows], columns, alpha)
        found.groups.append(
            replace(part, group=name, rules=[rule for rule in part.rules if rule.share])
        )
    return found


def _evaluate(
    model: Model,
    records: list[RuleRecord],
    values: Floats,
    labels: Floats,
    columns: set[int],
    alpha: float,
) -> Evaluation:
    predictions, n_rules, known = model.predict(values), len(records), ~np.isnan(labels)
    (places, rows), flagged = (
        model.members(values, predictions),
        predictions.classes == model.positive,
    )
    trained_rows, trained_rate, trained_shares = _training_facts(model)

    def count(marked: Flags) -> list[int]:
        counts: list[int] = np.bincount(places[marked[rows]], minlength=n_rules).tolist()
        return counts

    shares = (np.bincount(places, minlength=n_rules) / len(labels)).tolist()
    counted_rows = known if known.any() else ~known
    found = Evaluation(
        rows=int(counted_rows.sum()),
        positive=model.target.positive,
        negative=model.target.negative,
        threshold=model.threshold,
        rules=list(map(with_rows, records, count(counted_rows), shares, trained_shares)),
        drift=find_drift(model, values, columns, alpha * (1 - RULES_PART)),
        kind=model.kind,
        flagged=float(flagged.mean()),
        promised=model.baseline.promise if model.baseline else None,
        trained_base_rate=trained_rate,
        trained_rows=trained_rows,
    )
    if known.any():
        found = _with_measures(
            found, Predictions._make(each[known] for each in predictions), labels[known] == 1, model
        )
        positives, right = count(labels == 1), count(labels == flagged)
        for rule, n_positive, n_right in zip(found.rules, positives, right, strict=True):
            in_class = n_positive if rule.label == found.positive else rule.rows - n_positive
            rule.correct = n_right if model.kind == "tree" else in_class
        rates = Rates(trained_rate, trained_rows, found.positives or 0, found.rows)
        judge_rules(found.rules, positives, found.positive, rates, alpha * RULES_PART)
    found.alarm = bool(found.decayed()) or any(drift.used for drift in found.drift)
    return found


def _with_measures(
    found: Evaluation, predictions: Predictions, positive: Flags, model: Model
) -> Evaluation:
    probability, predicted = (
        predictions.probabilities[:, model.positive],
        predictions.classes == model.positive,
    )
    confusion, correct = Confusion.of(positive, predicted), predicted == positive
    ec = error_concentration(predictions.size, correct)
    is_real = np.array_equal(predictions.size, predictions.real_size)
    measures = confusion.rates() | {
        "auc": auc(positive, probability),
        "average_precision": average_precision(positive, probability),
        "brier": brier_score(positive, probability),
        "ec": ec,
        "ec_real": ec if is_real else error_concentration(predictions.real_size, correct),
        "base_rate": float(positive.mean()),
    }
    defined = {name: value for name, value in measures.items() if not np.isnan(value)}
    return replace(
        found,
        positives=int(positive.sum()),
        confusion=confusion,
        gains=gains(positive, probability),
        **defined,
    )


def _training_facts(model: Model) -> tuple[int, float, list[float]]:
    """Its rows, the positive share of them, and each rule's share."""
    if model.baseline:
        return model.baseline.rows, model.baseline.base_rate, model.baseline.rule_shares
    assert isinstance(model, TreeModel)  # from a version 1 file
    total = float(model.real[0].sum())
    shares = model.real[model.leaves].sum(axis=1) / total
    return round(total), float(model.real[0, model.positive]) / total, shares.tolist()
