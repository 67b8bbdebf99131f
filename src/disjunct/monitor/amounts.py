"""What a model that has an amount catches of it, on new rows."""

from dataclasses import replace

import numpy as np
from msgspec import structs

from disjunct._arrays import Floats
from disjunct.metrics.amounts import amount_caught_at, with_caught
from disjunct.metrics.gains import gains
from disjunct.models.model import Model
from disjunct.models.review.amounts import amount_result
from disjunct.models.review.scored import Scored, moved_to
from disjunct.monitor.records import Evaluation
from disjunct.monitor.totals import GroupTotals


def with_amount_results(
    found: Evaluation, scored: Scored, totals: GroupTotals | None, model: Model
) -> Evaluation:
    """The rows are all labelled. If they are a sample, the figures come from the `totals`."""
    assert scored.queue is not None
    assert scored.amounts is not None
    by_queue = replace(scored, scores=scored.queue)
    by_amount = replace(scored, scores=scored.amounts)
    if totals and totals.by_queue and totals.by_amount:
        by_queue = totals.by_queue.labelled()
        by_amount = totals.by_amount.labelled()

    cuts = gains(by_queue.positive, by_queue.scores, by_queue.weights)
    shares = np.array([cut.flagged for cut in cuts])
    cuts = with_caught(cuts, _amount_caught(shares, by_queue), _amount_caught(shares, by_amount))
    found = structs.replace(found, gains=cuts)
    result = amount_result(scored, model.roles.amount)
    if result is None:
        return found
    if totals:
        assert by_queue.amounts is not None
        at_stake = by_queue.weights * by_queue.amounts * by_queue.labels
        flagged = np.average(by_queue.flagged, weights=by_queue.weights, keepdims=True)
        result.caught = moved_to(
            result.caught, float(np.average(by_queue.flagged, weights=at_stake))
        )
        result.largest = float(_amount_caught(flagged, by_amount)[0])
    return structs.replace(
        found,
        amount_caught=result.caught.value,
        amount_caught_low=result.caught.low,
        amount_caught_high=result.caught.high,
        largest_amounts_caught=result.largest,
    )


def _amount_caught(shares: Floats, scored: Scored) -> Floats:
    """Of the positives' amount, in each share of the rows with the highest scores."""
    assert scored.amounts is not None
    return amount_caught_at(shares, scored.scores, scored.positive, scored.amounts, scored.weights)
