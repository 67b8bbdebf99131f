"""The share of the positives' amount that a model's flags catch, beside the largest amounts'."""

from dataclasses import replace

import numpy as np

from disjunct._arrays import sums_by
from disjunct.metrics.amounts import amount_caught_at
from disjunct.models.review.records import AmountResult, Estimate
from disjunct.models.review.scored import Scored, as_estimate


def amount_result(scored: Scored, column: str | None) -> AmountResult | None:
    """None without an amount, or if no positive row has one."""
    if column is None or scored.amounts is None:
        return None
    scored = scored.take(~np.isnan(scored.flagged + scored.labels))
    assert scored.amounts is not None
    by_amount = replace(scored, weights=scored.weights * scored.amounts)
    positives = by_amount.take(by_amount.positive & (by_amount.weights > 0))
    if not len(positives.rows):
        return None

    weights = positives.weights / positives.weights.sum()
    caught = float(np.clip(weights @ positives.flagged, 0, 1))
    by_cluster = sums_by(positives.clusters, weights * (positives.flagged - caught))
    # A huge amount that was caught pulls the share toward itself, and so seems to vary little.
    # But it is one row, so the amounts are never worth more than their effective number.
    least_variance = caught * (1 - caught) / positives.independent_rows
    variance = max(float(by_cluster @ by_cluster), least_variance)

    share = np.average(scored.flagged, weights=scored.weights, keepdims=True)
    largest = amount_caught_at(
        share, scored.amounts, scored.positive, scored.amounts, scored.weights
    )
    estimate = as_estimate(caught, variance, positives.independent_rows)
    return AmountResult(column, _with_one_more(estimate, float(weights.max())), float(largest[0]))


def _with_one_more(estimate: Estimate, largest: float) -> Estimate:
    """Amounts have a long tail, which a sample seldom shows whole.

    So the interval allows for one more as large as the `largest` share, missed or caught.
    """
    total = 1 + largest
    return Estimate(estimate.value, estimate.low / total, (estimate.high + largest) / total)
