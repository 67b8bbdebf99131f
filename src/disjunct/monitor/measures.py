"""A model's figures on new rows, labelled or not. Nothing here is judged yet."""

from typing import NamedTuple

import numpy as np
from msgspec.structs import asdict, replace

from disjunct._arrays import Flags, none_if_nan
from disjunct.assess import measures
from disjunct.assess.cuts import REVIEW_BUDGETS
from disjunct.assess.ranking import auc_of
from disjunct.assess.records import Results, ends_of, value_of
from disjunct.assess.scored import Scored
from disjunct.metrics.calibration import brier_score
from disjunct.metrics.concentration import weighted_concentration
from disjunct.metrics.evidence import Pairs, effective_rows
from disjunct.models.baseline import RowEvidence
from disjunct.models.model import Members, Model, Predictions
from disjunct.models.review.results import results_of
from disjunct.monitor.records import Evaluation, ScoredRule
from disjunct.monitor.second_pass import GroupTotals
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
    results: Results | None = None  # of them, or of all that they are a sample of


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
    whole = totals.tally.scored(scored, totals.group) if totals else scored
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
    as_predicted = measures.as_predicted(counted)
    found = Evaluation(
        rows=counted.n_rows,
        all_rows=whole.n_rows,
        flagged_of_all=float(np.average(whole.flagged, weights=whole.weights)),
        positive=model.target.positive,
        negative=model.target.negative,
        threshold=model.threshold if model.amount_threshold is None else None,
        amount_threshold=model.amount_threshold,
        expected_base_rate=counted.expected,
        expected_precision=value_of(measures.precision(as_predicted)),
        expected_recall=value_of(measures.recall(as_predicted)),
        expected_auc=auc_of(as_predicted),
        rules=rules,
        rules_promised_in="the fit's test file" if model.observed else "training",
        kind=model.kind,
        flagged=float(np.average(counted.flagged, weights=counted.weights)),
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

    results = results_of(model, counted)
    found = _with_results(found, results)
    found.brier = brier_score(counted.positive, counted.probabilities, counted.weights)
    found = _with_concentration(
        found, measured, Predictions._make(each[rows] for each in predictions)
    )
    found.evidence = RowEvidence.of(measured.labelled.evidence())
    return measured._replace(found=found, results=results)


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


def _with_results(found: Evaluation, results: Results) -> Evaluation:
    """Under the keys that `evaluate --json` has for them."""
    assert results.confusion is not None
    ranking = results.ranking
    amount = results.amount
    estimates = {
        "auc": ranking.auc if ranking else None,
        "average_precision": ranking.average_precision if ranking else None,
        "flagged": results.flagged,
        "precision": results.precision,
        "recall": results.recall,
        "calibration_slope": results.calibration.slope if results.calibration else None,
        "amount_caught": amount.caught if amount else None,
    }
    gains = [each for each in results.cuts if each.higher_is_safer or each.budget in REVIEW_BUDGETS]
    figures = {name: none_if_nan(rate) for name, rate in results.confusion.rates().items()}
    figures |= {name: value_of(estimate) for name, estimate in estimates.items()}
    found = replace(
        found,
        positives=results.positives,
        base_rate=results.base_rate,
        confusion=results.confusion,
        gains=gains,
        intervals={name: (each.low, each.high) for name, each in estimates.items() if each},
        largest_amounts_caught=amount.largest if amount else None,
        **figures,
    )
    found.amount_caught_low, found.amount_caught_high = ends_of(estimates["amount_caught"])
    return found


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
