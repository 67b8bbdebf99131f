"""A model's figures on new rows, labelled or not. Nothing here is judged yet."""

from typing import NamedTuple

import numpy as np
from msgspec.structs import asdict, astuple, replace

from disjunct._arrays import Flags, none_if_nan
from disjunct.metrics.calibration import brier_score
from disjunct.metrics.concentration import weighted_concentration
from disjunct.metrics.confusion import Confusion
from disjunct.metrics.evidence import Pairs, WeightedRows, effective_rows
from disjunct.metrics.gains import gains
from disjunct.metrics.ranking import auc, average_precision
from disjunct.models.baseline import RowEvidence
from disjunct.models.model import Members, Model, Predictions
from disjunct.models.review.scored import Scored
from disjunct.monitor.amounts import with_amount_results
from disjunct.monitor.records import Evaluation, ScoredRule
from disjunct.monitor.totals import GroupTotals
from disjunct.rules.records import RuleRecord
from disjunct.scoring.new_rows import NewRows
from disjunct.scoring.roles import scored_rows


class Measured(NamedTuple):
    """The figures, and what it takes to judge them."""

    found: Evaluation
    labelled: NewRows  # the rows that have a label; there may be none
    scored: Scored  # the same rows
    members: Pairs  # of each rule, among them
    totals: GroupTotals | None  # if those rows are a sample


class _RuleCounts(NamedTuple):
    """Lists by rule."""

    shares: list[float]
    rows: list[int]  # the labelled ones, if there are any
    correct: list[int]


def measure(
    model: Model, records: list[RuleRecord], new: NewRows, totals: GroupTotals | None = None
) -> Measured:
    """Every row has some weight. If they are a sample, the figures come from the `totals`."""
    predictions = model.predict(new.values)
    members = model.members(new.values, predictions)
    scored = scored_rows(model, new, predictions)
    pairs = Pairs(members.rules, members.rows, len(records), len(scored.rows))
    rows = np.flatnonzero(~np.isnan(scored.labels))
    has_labels = len(rows) > 0
    whole = totals.scored if totals else scored
    counted = whole.labelled() if has_labels else whole
    counts = _from_totals(totals, has_labels) if totals else _rule_counts(members, pairs, scored)
    trained = model.training_facts()

    rules = [
        ScoredRule(
            **asdict(record),
            rows=counts.rows[index],
            correct=counts.correct[index] if has_labels else None,
            share=counts.shares[index],
            trained_share=trained.rule_shares[index],
        )
        for index, record in enumerate(records)
    ]
    as_predicted = _as_predicted(counted)
    expected_rates = Confusion.of(
        as_predicted.positive, as_predicted.flagged == 1, as_predicted.weights
    ).rates()
    found = Evaluation(
        rows=counted.n_rows,
        positive=model.target.positive,
        negative=model.target.negative,
        threshold=model.threshold if model.amount_threshold is None else None,
        amount_threshold=model.amount_threshold,
        expected_base_rate=counted.expected,
        expected_precision=none_if_nan(expected_rates["precision"]),
        expected_recall=none_if_nan(expected_rates["tp_rate"]),
        expected_auc=none_if_nan(
            auc(as_predicted.positive, as_predicted.scores, as_predicted.weights)
        ),
        rules=rules,
        kind=model.kind,
        flagged=float(np.average(whole.flagged, weights=whole.weights)),
        promised=model.baseline.promise if model.baseline else None,
        trained_base_rate=trained.base_rate,
        trained_rows=trained.rows,
        weighted=new.weights is not None and new.weight_name is not None,
        evidence=RowEvidence(effective_rows(scored.weights, new.clusters), 0, 0),
        trained_evidence=trained.evidence,
        sample_rows=scored.n_rows if totals else None,
    )
    measured = Measured(found, new.take(rows), scored.take(rows), pairs.take(rows), totals)
    if not has_labels:
        return measured

    found = _with_results(found, counted)
    found = _with_concentration(
        found, measured, Predictions._make(each[rows] for each in predictions)
    )
    found.evidence = RowEvidence.of(as_evidence(measured.labelled))
    if model.amount:
        found = with_amount_results(found, measured.scored, totals, model)
    return measured._replace(found=found)


def as_evidence(labelled: NewRows) -> WeightedRows:
    assert labelled.labels is not None
    labels = labelled.labels.astype(np.int64)
    return WeightedRows.of(labels, labelled.weights, groups=labelled.clusters)


def _as_predicted(scored: Scored) -> Scored:
    """Each row twice: as a positive by its probability, and as a negative by the rest."""
    n_rows = len(scored.rows)
    twice = scored.take(np.tile(np.arange(n_rows), 2))
    twice.labels[:n_rows] = 1
    twice.labels[n_rows:] = 0
    twice.weights[:n_rows] *= scored.probabilities
    twice.weights[n_rows:] *= 1 - scored.probabilities
    return twice


def _rule_counts(members: Members, pairs: Pairs, scored: Scored) -> _RuleCounts:
    def count(is_counted: Flags) -> list[int]:
        counts: list[int] = np.bincount(members.rules[is_counted], None, pairs.n_segments).tolist()
        return counts

    is_counted = ~np.isnan(scored.labels)
    if not is_counted.any():  # then the figures that need no labels are of all rows
        is_counted = ~is_counted
    return _RuleCounts(
        shares=(pairs.sums(scored.weights) / scored.weights.sum()).tolist(),
        rows=count(is_counted[members.rows]),
        correct=count(scored.labels[members.rows] == members.says_positive),
    )


def _from_totals(totals: GroupTotals, has_labels: bool) -> _RuleCounts:
    counted = totals.labelled_rules if has_labels else totals.rules
    return _RuleCounts(
        totals.rules.shares.tolist(), counted.segment_rows, totals.correct.segment_rows
    )


def _with_results(found: Evaluation, scored: Scored) -> Evaluation:
    """The rows are all labelled."""
    positive = scored.positive
    weights = scored.weights * (found.rows / scored.weights.sum())
    confusion = Confusion.of(positive, scored.flagged == 1, weights)
    if not found.weighted:
        confusion = Confusion(*(round(count) for count in astuple(confusion)))
    measures = confusion.rates() | {
        "auc": auc(positive, scored.scores, weights),
        "average_precision": average_precision(positive, scored.scores, weights),
        "brier": brier_score(positive, scored.probabilities, weights),
        "base_rate": float(np.average(scored.labels, weights=scored.weights)),
    }
    return replace(
        found,
        positives=scored.take(positive).n_rows,
        confusion=confusion,
        gains=gains(positive, scored.scores, weights),
        **{name: none_if_nan(value) for name, value in measures.items()},
    )


def _with_concentration(
    found: Evaluation, measured: Measured, predictions: Predictions
) -> Evaluation:
    scored = measured.scored
    weights = None if measured.labelled.weights is None else scored.weights / scored.weights.mean()
    is_correct = (scored.flagged == 1) == scored.positive
    ec = weighted_concentration(predictions.size, is_correct, weights)
    ec_real = ec
    if not np.array_equal(predictions.size, predictions.real_size):
        ec_real = weighted_concentration(predictions.real_size, is_correct, weights)
    return replace(found, ec=none_if_nan(ec), ec_real=none_if_nan(ec_real))
