"""What one treatment did on one fold's test rows, and the measures of it."""

from typing import NamedTuple

import numpy as np

from disjunct._arrays import Flags, Floats
from disjunct.errors import Note
from disjunct.metrics.amounts import amount_caught_at
from disjunct.metrics.calibration import brier_score, calibration_error
from disjunct.metrics.concentration import weighted_concentration
from disjunct.metrics.confusion import Confusion
from disjunct.metrics.gains import recall_at
from disjunct.metrics.ranking import auc, average_precision
from disjunct.models.scorer import Disjuncts
from disjunct.models.stakes import NO_STAKES, Stakes


class Outcome(NamedTuple):
    scores: Floats  # [row]: for ranking; above 0.5, the learner's own vote is positive
    probabilities: Floats  # [row]: at the real class balance
    threshold: float  # on the probabilities, chosen inside the training rows
    disjuncts: Disjuncts
    stakes: Stakes = NO_STAKES

    @property
    def has_amounts(self) -> bool:
        return len(self.stakes.amounts) > 0

    @property
    def flagged(self) -> Flags:
        return self.stakes.flagged if self.has_amounts else self.probabilities > self.threshold

    @property
    def queue(self) -> Floats:
        """[row]: what a budget takes the rows by."""
        return self.stakes.queue if self.has_amounts else self.scores

    @property
    def has_rules(self) -> bool:
        return len(self.disjuncts.rule) > 0

    def correct(self, positive: Flags) -> Flags:
        """By the class of each row's rule."""
        return np.asarray(self.disjuncts.label == positive)


class FoldResult(NamedTuple):
    repeat: int
    fold: int
    n_training: int
    positive: Flags  # [test row]
    outcomes: dict[str, Outcome]
    measures: dict[str, dict[str, float]]
    notes: dict[str, list[Note]]
    weights: Floats | None = None  # [test row]

    @property
    def base_rate(self) -> float:
        return float(np.average(self.positive, weights=self.weights))

    def joined(self, other: "FoldResult | None") -> "FoldResult":
        """With the treatments that another run of the same fold has done."""
        parts = ("outcomes", "measures", "notes")
        return self._replace(
            **{part: getattr(other, part, {}) | getattr(self, part) for part in parts}
        )


def measure(
    outcome: Outcome, positive: Flags, weights: Floats | None, budget: float
) -> dict[str, float]:
    disjuncts = outcome.disjuncts
    ec = np.nan
    ec_real = np.nan
    if outcome.has_rules:
        ec = weighted_concentration(disjuncts.size, outcome.correct(positive), weights)
        ec_real = weighted_concentration(disjuncts.real_size, outcome.correct(positive), weights)
    measures = {
        "auc": auc(positive, outcome.scores, weights),
        "ec": ec,
        "ec_real": ec_real,
        "leaves": float(disjuncts.leaves),
        "rules": float(disjuncts.rules),
        "average_precision": average_precision(positive, outcome.scores, weights),
        "brier": brier_score(positive, outcome.probabilities, weights),
        "calibration_error": calibration_error(positive, outcome.probabilities, weights),
        "threshold": float(outcome.threshold),
        **Confusion.of(positive, outcome.flagged, weights).rates(),
        "conditions": float(disjuncts.conditions),
        "recall": recall_at(positive, outcome.queue, budget, weights),
    }
    if outcome.has_amounts:
        amounts = outcome.stakes.amounts
        measures["threshold"] = np.nan  # no one probability decides
        for key, queue in (("amount_caught", outcome.queue), ("largest_amounts_caught", amounts)):
            caught = amount_caught_at(np.array([budget]), queue, positive, amounts, weights)
            measures[key] = float(caught[0])
    return measures
