"""Search for alert rules that fill a review budget.

They aim at the full model's probabilities, which are less noisy than the labels.
"""

import numpy as np

from disjunct._arrays import Floats
from disjunct.additive.bins import OTHER_BIN, Bins
from disjunct.additive.literal import literal_rule
from disjunct.additive.model import FullModel
from disjunct.additive.sample import Sample
from disjunct.metrics.calibration import sigmoid
from disjunct.metrics.cuts import DEFAULT_BUDGET
from disjunct.metrics.evidence import scale_odds
from disjunct.models.amounts import at_stake
from disjunct.models.rule_list.learner import full_model_of
from disjunct.models.spec import RULE_CONDITIONS, FitSpec
from disjunct.models.training import Training
from disjunct.rules.conditions import Rule, coverage, first_rules
from disjunct.search.covering import FULL, Covering

CAPPED_SHARE = 0.25  # of the budget: so many of the largest amounts all count alike in the search
BUDGET_SLACK = 1.04  # on new rows, rules flag about this much less than on those that chose them


def search_alerts(
    training: Training,
    sample: Sample,
    n_wanted: int,
    depth: int,
    given: tuple[Rule, ...],
    spec: FitSpec,
    amount: int | None,
) -> tuple[Rule, ...]:
    """Up to `n_wanted` rules to follow those `given`, best first."""
    # A budget is a share of the population, so these are its weights and not the sample's.
    weights = training.evidence.effective_weights[sample.rows] * sample.stands_for
    already_flagged = first_rules(coverage(given, training.table.values[:, sample.rows])) > 0

    budget = BUDGET_SLACK * (spec.budget or DEFAULT_BUDGET) * weights.sum()
    spent = weights[already_flagged].sum()
    if spec.budget is None and spent > FULL * budget / 2:
        budget += spent  # the user set no limit, so make room beside their rules

    guide = full_model_of(training, (), sample, RULE_CONDITIONS)
    targets = scale_odds(sigmoid(guide.fit.log_odds + sample.shift), training.evidence.odds_scale)
    least_price = spec.min_precision or 0.0
    worths: Floats = np.ones(len(targets))
    if amount is not None:
        amounts = at_stake(training.table.values[amount, sample.rows])
        worths = _capped_worths(amounts, weights, budget / weights.sum())
        least_price = 0.0  # a target is no longer a precision
    bins = _searched_bins(sample.bins, guide)
    covering = Covering(bins, targets * worths, weights, depth, already_flagged, budget)
    picks = covering.fill(n_wanted, least_price)
    if not picks and not given:
        picks = covering.nearest_rule()
    picks = covering.without_repeats(covering.joined(picks))
    picks = covering.best_first(picks, sample.labels * worths)
    return tuple(literal_rule(sample, pick.conditions) for pick in picks)


def _capped_worths(amounts: Floats, weights: Floats, budget: float) -> Floats:
    """[row]: its amount on a scale from 0 to 1, so that a few huge ones cannot make a rule."""
    uncapped = 1 - CAPPED_SHARE * min(1.0, budget)
    cap = np.quantile(amounts, uncapped, weights=weights, method="inverted_cdf") or amounts.max()
    return np.minimum(1.0, amounts / cap) if cap else amounts


def _searched_bins(bins: Bins, guide: FullModel) -> Bins:
    """A few of very many levels can always fill a budget, so such a column must seem to matter."""
    is_searched = bins.in_order | (bins.n_levels <= OTHER_BIN)
    for variable in guide.variables:
        if isinstance(variable.source, int) and guide.is_likely(variable):
            is_searched[variable.source] = True
    if not is_searched.any():
        return bins
    return bins._replace(is_searched=is_searched)
