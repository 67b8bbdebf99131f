"""What a fitted scorer says of rows that it did not train on, in a study's fold or a fit's."""

import numpy as np

from disjunct.assess.scored import Answers
from disjunct.metrics.cuts import Cuts
from disjunct.models.amounts import AmountCut, at_stake
from disjunct.models.decision import ROWS_FOR_CUTS
from disjunct.models.learner import Learner
from disjunct.models.scorer import Fitted, Scorer
from disjunct.table.table import Unlabelled, sampled

# These score their own training rows as they would new ones, unless the rows were resampled.
_SCORE_OWN_ROWS_AS_NEW = ("tree", "scorecard", "alerts")


def answers_of(
    learner: Learner, scorer: Scorer, rows: Unlabelled, threshold: float, cut: AmountCut | None
) -> Answers:
    scores = scorer.scores(rows)
    probabilities = scorer.probabilities(scores)
    by_rules = learner.rule_flags(scorer, rows.values)
    if cut is None:
        flagged = probabilities > threshold if by_rules is None else by_rules
        return Answers(scores, probabilities, flagged)
    amounts = cut.amounts(rows.values)
    queue = probabilities * amounts
    if by_rules is not None:
        return Answers(scores, probabilities, by_rules, amounts, queue * by_rules)
    assert cut.threshold is not None
    return Answers(scores, probabilities, queue > cut.threshold, amounts, queue)


def amount_cut(learner: Learner, fitted: Fitted[Scorer]) -> AmountCut | None:
    """It flags the budget or, without one, as many rows as the probability's threshold would."""
    column = learner.amount
    if column is None:
        return None
    training = fitted.training
    pairs = fitted.scorers_with_folds()
    if pairs and (fitted.chain or learner.kind not in _SCORE_OWN_ROWS_AS_NEW):
        rows = np.concatenate([fold.held_out_rows for _, fold in pairs])
        by_fold = [scorer.probabilities(scorer.scores(fold.held_out)) for scorer, fold in pairs]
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
