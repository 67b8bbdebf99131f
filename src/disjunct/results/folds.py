"""What one learner did on one fold's test rows, and the measures of it."""

from typing import NamedTuple

import numpy as np

from disjunct._arrays import Flags, Floats, Ints
from disjunct.metrics.calibration import brier_score, calibration_error
from disjunct.metrics.concentration import error_concentration
from disjunct.metrics.confusion import Confusion
from disjunct.metrics.ranking import auc, average_precision


class Outcome(NamedTuple):
    """A learner without leaves keeps the defaults."""

    scores: Floats  # [row]: for ranking; above 0.5, the learner's own vote is positive
    probabilities: Floats  # [row]: at the real class balance
    threshold: float  # on the probabilities, chosen inside the training rows
    leaf: Ints = np.empty(0, np.int64)  # [row]
    node_class: Ints = np.empty(0, np.int64)
    node_size: Floats = np.empty(0)
    node_real_size: Floats = np.empty(0)
    leaves: float = np.nan
    rules: float = np.nan

    @property
    def has_leaves(self) -> bool:
        return len(self.leaf) > 0

    def correct(self, positive: Flags) -> Flags:
        return np.asarray((self.scores > 0.5) == positive)


class FoldResult(NamedTuple):
    repeat: int
    fold: int
    n_training: int
    positive: Flags  # [test row]
    outcomes: dict[str, Outcome]
    measures: dict[str, dict[str, float]]
    notes: list[str]


def measure(outcome: Outcome, positive: Flags) -> dict[str, float]:
    ec = ec_real = np.nan
    if outcome.has_leaves:
        ec = error_concentration(outcome.node_size[outcome.leaf], outcome.correct(positive))
        ec_real = error_concentration(
            outcome.node_real_size[outcome.leaf], outcome.correct(positive)
        )
    return {
        "auc": auc(positive, outcome.scores),
        "ec": ec,
        "ec_real": ec_real,
        "leaves": float(outcome.leaves),
        "rules": float(outcome.rules),
        "average_precision": average_precision(positive, outcome.scores),
        "brier": brier_score(positive, outcome.probabilities),
        "calibration_error": calibration_error(positive, outcome.probabilities),
        "threshold": float(outcome.threshold),
        **Confusion.of(positive, outcome.probabilities > outcome.threshold).rates(),
    }
