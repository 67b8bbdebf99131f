"""A model's figures on new rows, labelled or not. Nothing here is judged yet."""

from typing import NamedTuple

import numpy as np
from msgspec.structs import asdict, replace

from disjunct._arrays import Flags, none_if_nan
from disjunct.metrics.amounts import with_amounts
from disjunct.metrics.calibration import brier_score
from disjunct.metrics.concentration import weighted_concentration
from disjunct.metrics.confusion import Confusion
from disjunct.metrics.evidence import Pairs, WeightedRows, effective_rows
from disjunct.metrics.gains import gains
from disjunct.metrics.ranking import auc, average_precision
from disjunct.models.baseline import RowEvidence
from disjunct.models.model import Members, Model, Predictions
from disjunct.models.review.amounts import amount_result
from disjunct.models.review.scored import Scored
from disjunct.monitor.records import Evaluation, ScoredRule
from disjunct.rules.records import RuleRecord
from disjunct.scoring.new_rows import NewRows
from disjunct.scoring.roles import scored_rows


class Measured(NamedTuple):
    """The figures, and what it takes to judge them."""

    found: Evaluation
    labelled: NewRows  # the rows that have a label; there may be none
    scored: Scored  # the same rows
    members: Pairs  # of each rule, among them


def measure(model: Model, records: list[RuleRecord], new: NewRows) -> Measured:
    """Every row has some weight."""
    predictions = model.predict(new.values)
    members = model.members(new.values, predictions)
    scored = scored_rows(model, new, predictions)
    is_labelled = ~np.isnan(scored.labels)
    is_counted = is_labelled
    if not is_labelled.any():  # then the figures that need no labels are of all rows
        is_counted = np.ones_like(is_labelled)
    trained = model.training_facts()

    pairs = Pairs(members.rules, members.rows, len(records), len(is_labelled))
    shares = pairs.sums(scored.weights) / scored.weights.sum()
    rule_rows = _count_by_rule(members, is_counted[members.rows], len(records))
    rules = [
        ScoredRule(**asdict(record), rows=rows, share=share, trained_share=trained_share)
        for record, rows, share, trained_share in zip(
            records, rule_rows, shares.tolist(), trained.rule_shares, strict=True
        )
    ]
    counted = scored.take(is_counted)
    as_predicted = _as_predicted(counted)
    expected_rates = Confusion.of(
        as_predicted.positive, as_predicted.flagged == 1, as_predicted.weights
    ).rates()
    found = Evaluation(
        rows=int(is_counted.sum()),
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
        flagged=float(np.average(scored.flagged, weights=new.weights)),
        promised=model.baseline.promise if model.baseline else None,
        trained_base_rate=trained.base_rate,
        trained_rows=trained.rows,
        weighted=new.weights is not None,
        evidence=RowEvidence(effective_rows(scored.weights, new.clusters), 0, 0),
        trained_evidence=trained.evidence,
    )
    rows = np.flatnonzero(is_labelled)
    measured = Measured(found, new.take(rows), scored.take(rows), pairs.take(rows))
    if not len(rows):
        return measured

    is_correct = scored.labels[members.rows] == members.says_positive
    for rule, count in zip(rules, _count_by_rule(members, is_correct, len(rules)), strict=True):
        rule.correct = count
    labelled_predictions = Predictions._make(array[rows] for array in predictions)
    found = _with_results(found, measured, labelled_predictions)
    if model.amount:
        found = _with_amounts(found, measured.scored, model)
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


def _count_by_rule(members: Members, is_counted: Flags, n_rules: int) -> list[int]:
    counts: list[int] = np.bincount(members.rules[is_counted], minlength=n_rules).tolist()
    return counts


def _with_results(found: Evaluation, measured: Measured, predictions: Predictions) -> Evaluation:
    scored = measured.scored
    rows = as_evidence(measured.labelled)
    positive = scored.positive
    probabilities = scored.probabilities
    weights = scored.weights / scored.weights.mean() if found.weighted else None
    flagged = scored.flagged == 1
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


def _with_amounts(found: Evaluation, scored: Scored, model: Model) -> Evaluation:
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
