"""How far a rule's training rows flatter it, and its rate once that is taken off.

A rule is chosen because it looks good on its rows, partly by chance, and that part grows with its
standard error. The whole search is repeated on folds, which show how many standard errors their
rules fall on held-out rows. That is the optimism.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from disjunct._arrays import Flags, Floats, Ints
from disjunct.metrics.calibration import logit, sigmoid
from disjunct.models.rule_list.counts import AuditedRows, Counts

# What is assumed before any fold is seen, and the weight of that: about one rule in five folds.
PRIOR_OPTIMISM = 1.0
PRIOR_WEIGHT = 1.0
LEAST_BASE_RATE = 1e-3  # keeps the log-odds of a fold with one class finite


class FoldRules(NamedTuple):
    """The rules that one fold found."""

    covered: Flags  # [rule, row], over all of the audited rows
    signs: Floats  # [rule]: 1 or -1 for the way that it points, or 0 to leave it out
    training_rows: Ints
    held_out_rows: Ints


def measure_optimism(folds: Iterable[FoldRules], rows: AuditedRows) -> float:
    """The mean fall from training to held-out rows, in standard errors; never below 0."""
    total_fall = PRIOR_OPTIMISM * PRIOR_WEIGHT
    total_weight = PRIOR_WEIGHT
    for fold in folds:
        trained = rows.counts(fold.covered, fold.training_rows)
        held_out = rows.counts(fold.covered, fold.held_out_rows)
        # A base rate that moves between periods is not the search's doing.
        shift = _log_odds(held_out.base_rate) - _log_odds(trained.base_rate)
        expected = sigmoid(logit(trained.rates) + shift)
        falls = fold.signs * (expected - held_out.rates) / trained.standard_errors
        # In these units, a fall's variance is the ratio of its training rows to its held-out ones.
        weights = np.abs(fold.signs) * held_out.rows / (trained.rows + 1)
        total_fall += float(falls @ weights)
        total_weight += weights.sum()
    return max(0.0, float(total_fall / total_weight))


def corrected_rates(counts: Counts, signs: Floats, optimism: Floats) -> Floats:
    """[rule]: the positive rate to expect. It can fall back to the base rate, but not past it."""
    lead = np.maximum(0, signs * (counts.rates - counts.base_rate))
    correction = np.minimum(lead, optimism * counts.standard_errors)
    return np.asarray(counts.rates - signs * correction)


def _log_odds(base_rate: float) -> Floats:
    return logit(np.clip(base_rate, LEAST_BASE_RATE, 1 - LEAST_BASE_RATE))
