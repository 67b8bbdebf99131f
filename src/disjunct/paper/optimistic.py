"""Test-fold scoring, which takes each leaf's statistics from the very rows that it is judged on.

It reads test labels, so it flatters trees with many leaves. It exists only to be set beside the
published figures; import-linter keeps it out of reach of a user's study.
"""

import numpy as np

from disjunct._arrays import Flags
from disjunct.metrics.concentration import error_concentration
from disjunct.metrics.ranking import auc
from disjunct.study.outcome import Outcome


def score_on_test_fold(outcome: Outcome, positive: Flags) -> dict[str, float]:
    leaf, correct = outcome.disjuncts.rule, outcome.correct(positive)
    laplace = (np.bincount(leaf, positive) + 1) / (np.bincount(leaf) + 2)
    ec = error_concentration(np.bincount(leaf, correct)[leaf], correct)
    # Test rows are all real, so size and real size are one here.
    return {"auc": auc(positive, outcome.disjuncts.label + laplace[leaf]), "ec": ec, "ec_real": ec}
