"""Where a fitted scorer cuts by expected amount, and what it then does with held-out rows."""

from typing import NamedTuple

import numpy as np

from disjunct._arrays import Flags, Floats
from disjunct.metrics.amounts import at_stake
from disjunct.metrics.gains import Cuts
from disjunct.models.amounts import AmountCut
from disjunct.models.decision import ROWS_FOR_CUTS
from disjunct.models.learner import Learner
from disjunct.models.scorer import Fitted, Scorer
from disjunct.table.table import Unlabelled, sampled

# These score their own training rows as they would new ones, unless the rows were resampled.
_SCORE_OWN_ROWS_AS_NEW = ("tree", "scorecard", "alerts")


class Stakes(NamedTuple):
    """Arrays by row. They are empty where there is no amount."""

    amounts: Floats = np.empty(0)
    queue: Floats = np.empty(0)  # the expected amounts, by which rows are reviewed
    flagged: Flags = np.empty(0, np.bool_)


NO_STAKES = Stakes()


def amount_cut(learner: Learner, fitted: Fitted[Scorer], column: int | None) -> AmountCut | None:
    """It flags the budget or, without one, as many rows as the probability's threshold would."""
    if column is None:
        return None
    training = fitted.training
    if fitted.inner and (fitted.chain or learner.kind not in _SCORE_OWN_ROWS_AS_NEW):
        rows = np.concatenate([fold.held_out_rows for fold in training.inner])
        by_fold = [fitted.fold_probabilities(index) for index in range(len(fitted.inner))]
        probabilities = np.concatenate(by_fold)
    else:
        rows = np.arange(training.table.n_rows)[sampled(training.table.n_rows, ROWS_FOR_CUTS)]
        own = Unlabelled(training.table.values[:, rows], training.rows[rows])
        probabilities = fitted.scorer.probabilities(fitted.scorer.scores(own))

    weights = training.table.row_weights()[rows]
    queue = probabilities * at_stake(training.table.values[column, rows])
    by_rules = learner.rule_flags(fitted.scorer, training.table.values[:, rows])
    if by_rules is not None:
        return AmountCut.of(column, Cuts.of(queue * by_rules, weights), share=None)
    share = learner.spec.budget or np.average(probabilities > fitted.threshold, weights=weights)
    return AmountCut.of(column, Cuts.of(queue, weights), float(share))


def stakes_of(
    learner: Learner, scorer: Scorer, values: Floats, probabilities: Floats, cut: AmountCut
) -> Stakes:
    amounts = cut.amounts(values)
    queue = probabilities * amounts
    by_rules = learner.rule_flags(scorer, values)
    if by_rules is not None:
        return Stakes(amounts, queue * by_rules, by_rules)
    assert cut.threshold is not None
    return Stakes(amounts, queue, queue > cut.threshold)
