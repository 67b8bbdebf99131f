"""The share of the positives' amount that a model's flags catch, beside the largest amounts'."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from disjunct.assess.places import Places
from disjunct.assess.records import AmountResult, Estimate, value_of
from disjunct.assess.scored import Scored
from disjunct.metrics.evidence import effective_rows
from disjunct.metrics.shares import Share


def amount_caught(scored: Scored) -> Share | None:
    """None without an amount, or if no positive row has one."""
    if scored.amounts is None:
        return None
    at_stake = scored.amounts * scored.labels
    share = scored.share(scored.flagged, among=at_stake)
    if share is None:
        return None
    # A huge amount that was caught pulls the share toward itself, and so seems to vary little.
    # But it is one row, so the amounts are never worth more than their effective number.
    most_rows = effective_rows(scored.weights * at_stake, scored.clusters)
    return Share(share.value, min(share.rows, most_rows))


def largest_amounts_caught(scored: Scored) -> Callable[[float], float | None]:
    """What any share of the rows would catch, if it were those with the largest amounts."""
    rows = scored.by_amount or scored
    if rows.amounts is None:
        return lambda _: None
    places = Places.of(rows.amounts, rows.weights, np.zeros_like(rows.folds))
    return lambda share: value_of(amount_caught(replace(rows, flagged=places.within(share))))


def amount_result(scored: Scored, column: str | None) -> AmountResult | None:
    """The rows are all labelled."""
    caught = scored.estimate(amount_caught)
    if column is None or caught is None:
        return None
    flagged = float(np.average(scored.flagged, weights=scored.weights))
    largest = largest_amounts_caught(scored)(flagged)
    return AmountResult(column, _with_one_more(caught, scored.real_rows), largest or 0.0)


def _with_one_more(caught: Estimate, scored: Scored) -> Estimate:
    """Amounts have a long tail, which a sample seldom shows whole.

    So the interval allows for one more as large as the largest, missed or caught.
    """
    assert scored.amounts is not None
    by_row = np.bincount(scored.rows, scored.weights * scored.amounts * scored.labels)
    if not by_row.any():
        return caught
    largest = float(by_row.max() / by_row.sum())
    total = 1 + largest
    return Estimate(caught.value, caught.low / total, (caught.high + largest) / total)
