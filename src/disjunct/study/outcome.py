"""What one treatment did on one fold's test rows, and the measures of it."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from disjunct._arrays import Flags, Floats
from disjunct.assess import measures
from disjunct.assess.amounts import amount_caught, largest_amounts_caught
from disjunct.assess.cuts import places_in_queue
from disjunct.assess.records import value_of
from disjunct.assess.scored import Answers, Scored
from disjunct.errors import Note
from disjunct.metrics.concentration import weighted_concentration
from disjunct.models.scorer import Disjuncts

# The first columns of folds.csv, in order. Those of a decision need a calibration and a threshold.
RANKING_MEASURES = ("auc", "ec", "ec_real", "leaves", "rules", "average_precision")
DECISION_MEASURES = (
    *("brier", "calibration_error", "threshold"),
    *("tp_rate", "fn_rate", "fp_rate", "tn_rate", "precision", "balanced_accuracy"),
)


class Outcome(NamedTuple):
    answers: Answers
    threshold: float  # on the probabilities, chosen inside the training rows; NaN if none was
    disjuncts: Disjuncts

    @property
    def is_decided(self) -> bool:
        """Otherwise its answers only rank the rows."""
        return not np.isnan(self.threshold)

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


def measure(outcome: Outcome, scored: Scored, budget: float) -> dict[str, float]:
    """`scored` are the fold's test rows, with the outcome's answers. NaN is undefined."""
    disjuncts = outcome.disjuncts
    ec = np.nan
    ec_real = np.nan
    if outcome.has_rules:
        is_correct = outcome.correct(scored.positive)
        weights = None if (scored.weights == 1).all() else scored.weights
        ec = weighted_concentration(disjuncts.size, is_correct, weights)
        ec_real = weighted_concentration(disjuncts.real_size, is_correct, weights)
    at_budget = replace(scored, flagged=places_in_queue(scored).within(budget))
    figures: dict[str, float | None] = {
        **measures.without_intervals(scored),
        "ec": ec,
        "ec_real": ec_real,
        "leaves": disjuncts.leaves,
        "rules": disjuncts.rules,
        "conditions": disjuncts.conditions,
        "threshold": outcome.threshold,
        "recall": value_of(measures.recall(at_budget)),
    }
    if scored.amounts is not None:
        figures["threshold"] = None  # no one probability decides
        figures["amount_caught"] = value_of(amount_caught(at_budget))
        figures["largest_amounts_caught"] = largest_amounts_caught(scored)(budget)
    if not outcome.is_decided:
        figures |= dict.fromkeys(DECISION_MEASURES)
    in_order = dict.fromkeys([*RANKING_MEASURES, *DECISION_MEASURES]) | figures
    return {name: np.nan if each is None else float(each) for name, each in in_order.items()}
