"""What flagging the riskiest rows gives, at each of several budgets.

A cut-off is always the model's own, the one that `predict --budget` applies. New rows are cut at
its threshold. Each fold's model has a scale of its own, which no threshold fits, so a fold is cut
at the share of rows that the threshold flags.
"""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import numpy as np

from disjunct._arrays import Floats
from disjunct.assess import measures
from disjunct.assess.amounts import amount_caught, largest_amounts_caught
from disjunct.assess.places import Places
from disjunct.assess.records import Gain, ends_of, value_of
from disjunct.assess.scored import Scored
from disjunct.metrics.cuts import Cuts

REVIEW_BUDGETS = (0.01, 0.02, 0.05, 0.1, 0.2)
# A lender may decline most applicants.
BUDGETS = (*REVIEW_BUDGETS, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
# The decision curve runs to the first of these that is so many times the base rate.
CURVE_ENDS = (0.002, 0.004, 0.01, 0.02, 0.04, 0.1, 0.2, 0.4, 0.6, 0.8)
CURVE_REACH = 5
CURVE_STEPS = 40


def cut_offs(scored: Scored, cuts: Cuts, budgets: Iterable[float] = BUDGETS) -> list[Gain]:
    """The rows are all labelled. `cuts` are the model's."""
    places = places_in_queue(scored) if scored.source.kind == "folds" else None
    largest = largest_amounts_caught(scored)
    gains = []
    for budget in budgets:
        nearest = cuts.nearest(budget)
        threshold = float(cuts.thresholds[nearest])
        if places is None:
            cut = scored.changed(partial(_cut_above, threshold))
        else:
            cut = replace(scored, flagged=places.within(float(cuts.shares[nearest])))
        gain = _gain(cut, budget, threshold)
        if scored.amounts is not None:
            gain.by_amount = True
            gain.amount_caught = value_of(amount_caught(cut))
            gain.largest_amounts_caught = largest(gain.flagged)
        gains.append(gain)
    return gains


def places_in_queue(scored: Scored) -> Places:
    queue = scored.scores if scored.queue is None else scored.queue
    return Places.of(queue, scored.weights, scored.folds)


def net_benefits(scored: Scored, base_rate: float) -> list[tuple[float, float]]:
    """Vickers and Elkin's: the positives caught, less the false alarms at the threshold's odds."""
    end = next((each for each in CURVE_ENDS if each >= CURVE_REACH * base_rate), CURVE_ENDS[-1])
    thresholds = np.linspace(0, end, CURVE_STEPS + 1)
    steps = np.searchsorted(thresholds, scored.probabilities)  # the thresholds that each is above
    weights = scored.weights / scored.weights.sum()

    def above(row_weights: Floats) -> Floats:
        by_steps = np.bincount(steps, row_weights, len(thresholds) + 1)
        return np.asarray(by_steps[::-1].cumsum()[::-1][1:])

    odds = thresholds / (1 - thresholds)
    benefits = above(weights * scored.labels) - odds * above(weights * (1 - scored.labels))
    return list(zip(thresholds.round(6).tolist(), benefits.round(7).tolist(), strict=True))


def _cut_above(threshold: float, scored: Scored) -> Scored:
    queue = scored.compared_with_threshold
    return replace(scored, flagged=1.0 * (queue > threshold))


def _gain(cut: Scored, budget: float, threshold: float) -> Gain:
    flagged = float(np.average(cut.flagged, weights=cut.weights))
    precision = cut.estimate(measures.precision)
    recall = cut.estimate(measures.recall)
    gain = Gain(budget, threshold, flagged, value_of(precision), value_of(recall))
    gain.precision_low, gain.precision_high = ends_of(precision)
    gain.recall_low, gain.recall_high = ends_of(recall)
    gain.lift = recall.value / flagged if recall and flagged else None
    gain.unflagged_rate = value_of(measures.unflagged_rate(cut))
    return gain
