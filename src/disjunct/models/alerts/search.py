"""Search for alert rules that fill a review budget."""

import numpy as np

from disjunct._arrays import Floats
from disjunct.metrics.calibration import logit, sigmoid
from disjunct.metrics.evidence import scale_odds
from disjunct.metrics.gains import DEFAULT_BUDGET
from disjunct.models.rule_list.learner import sample_of
from disjunct.models.spec import RULE_CONDITIONS, FitSpec
from disjunct.models.training import Training
from disjunct.rules.conditions import Rule, coverage, first_rules
from disjunct.search.covering import FULL, Covering
from disjunct.search.sample import Sample
from disjunct.search.selection import Selection

# The search aims at a blend of each row's label and a large scorecard's probability, which is less
# noisy than the label alone. The size and the share were set by held-out catch.
GUIDE_RULES = 20
GUIDE_SHARE = 0.75
BUDGET_SLACK = 1.04  # on new rows, rules flag about this much less than on those that chose them


def search_alerts(
    training: Training, n_wanted: int, depth: int, given: tuple[Rule, ...], spec: FitSpec
) -> list[Rule]:
    """Up to `n_wanted` rules to follow those `given`, best first."""
    sample = sample_of(training, ())
    # A budget is a share of the population, so these are its weights and not the sample's.
    weights = training.evidence.effective_weights[sample.rows] * sample.stands_for
    already_flagged = first_rules(coverage(given, training.table.values[:, sample.rows])) > 0

    budget = BUDGET_SLACK * (spec.budget or DEFAULT_BUDGET) * weights.sum()
    spent = weights[already_flagged].sum()
    if spec.budget is None and spent > FULL * budget / 2:
        budget += spent  # the user set no limit, so make room beside their rules

    guide = scale_odds(_guide_probabilities(sample), training.evidence.odds_scale)
    targets = GUIDE_SHARE * guide + (1 - GUIDE_SHARE) * sample.labels
    covering = Covering(sample.bins, targets, weights, depth, already_flagged, budget)
    picks = covering.fill(n_wanted, least_price=spec.min_precision or 0.0)
    if not picks and not given:
        picks = covering.nearest_rule()
    return [sample.rule(pick.conditions) for pick in covering.best_first(picks, sample.labels)]


def _guide_probabilities(sample: Sample) -> Floats:
    """[row]: from a large scorecard, at the class balance of the table that was sampled."""
    may_ramp = ~sample.bins.nominal
    none_given = np.empty((0, len(sample.labels)))
    selection = Selection(
        sample.bins, sample.labels, sample.weights, RULE_CONDITIONS, may_ramp, none_given
    )
    draft = selection.grown(GUIDE_RULES, RULE_CONDITIONS * GUIDE_RULES)
    # The sample keeps more of one class than of the other.
    negative = sample.stands_for[sample.labels == 0][0]
    positive = sample.stands_for[sample.labels == 1][0]
    shift = logit(np.array(positive / (positive + negative)))
    return sigmoid(draft.fit.coefficients @ draft.features + shift)
