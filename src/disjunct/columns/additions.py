"""What a rule on each unused column would add to the columns that a model has.

It is asked as a card asks it. The full model gives the probabilities to aim at. The model's own
columns are fitted to those, and each further rule is worth the deviance that it would then save.
"""

from collections.abc import Collection
from copy import copy
from typing import NamedTuple

import numpy as np

from disjunct._arrays import Floats, sums_by
from disjunct.additive.bins import N_BINS
from disjunct.additive.conditions import Conjunction
from disjunct.additive.model import FullModel
from disjunct.additive.sample import Sample
from disjunct.additive.variables import Variable
from disjunct.card.brevity import Brevity
from disjunct.card.choosing import KEPT_RIDGE, TOLERANCE
from disjunct.card.drafts import Draft
from disjunct.card.factors import within_policy
from disjunct.card.terms import TableTerms
from disjunct.metrics.ranking import auc
from disjunct.metrics.regression import Logistic, Regression
from disjunct.policy.constraints import NO_CONSTRAINTS


class Addition(NamedTuple):
    """One rule. A worth is the deviance that it saves, less its price."""

    columns: frozenset[int]  # of the whole table
    worth: float  # as the policy would have it
    free_worth: float  # without the policy's directions and gaps
    auc_gain: float


def additions_to(full: FullModel, used: Collection[int], most_rules: float) -> list[Addition]:
    """Each of the full model's rules that is on an unused column, the best first."""
    sample = full.sample
    design = full.design
    on = [frozenset(sample.columns[list(each.columns)].tolist()) for each in full.variables]
    had = [index for index, columns in enumerate(on) if columns.issubset(used)]
    kept = np.concatenate([[0], *map(design.features_of, had)]).astype(np.int64)
    ridge = KEPT_RIDGE * full.relaxed_fit.ridge
    logistic = Logistic(design, full.probabilities, sample.weights)
    coefficients = np.zeros(len(ridge))
    coefficients[kept] = (
        logistic._replace(design=design.only(had))
        .fitted(ridge[kept], full.fit.coefficients[kept], TOLERANCE)
        .coefficients
    )
    fit = logistic.at(coefficients, ridge)
    information = fit.information + np.diag(ridge)
    # [kept feature, any feature]: how the kept ones make way for another
    giving_way = np.linalg.solve(information[np.ix_(kept, kept)], information[kept])

    brevity = Brevity.of(full, most_rules)
    free_sample = copy(sample)
    free_sample.constraints = NO_CONSTRAINTS
    auc_without = _expected_auc(full, fit.log_odds)
    additions = []
    for index, variable in enumerate(full.variables):
        if index in had:
            continue
        own = design.features_of(index)
        own_information = information[np.ix_(own, own)]
        new_information = own_information - information[np.ix_(own, kept)] @ giving_way[:, own]
        slope = fit.slope[own] - fit.slope[kept] @ giving_way[:, own]
        step = np.zeros(len(ridge))
        step[own] = np.linalg.solve(new_information, slope)
        step[kept] = -giving_way[:, own] @ step[own]

        saved = float(slope @ step[own])
        effects = design.effect_of(index, step)
        share = _share_said(full, sample, variable, effects, fit, brevity)
        free_share = share
        if sample.constraints.pairs:
            free_share = _share_said(full, free_sample, variable, effects, fit, brevity)
        price = brevity.price_of(full, variable)
        gain = _expected_auc(full, fit.log_odds + design.log_odds(step)) - auc_without
        additions.append(
            Addition(on[index], share * saved - price, free_share * saved - price, share * gain)
        )
    return sorted(additions, key=lambda each: -each.worth)


def _share_said(
    full: FullModel,
    sample: Sample,
    variable: Variable,
    effects: Floats,
    fit: Regression,
    brevity: Brevity,
) -> float:
    """Of these `effects[bin]`, what a card's few lines could say within the sample's policy."""
    source = variable.source
    if isinstance(source, Conjunction):
        return float(within_policy(sample, source, 1 if effects[-1] > 0 else -1) is not None)
    assert isinstance(source, int)
    weights = sums_by(variable.cells, fit.hessians, N_BINS)
    is_likely = full.is_likely(variable, kinds=("trend", "bend", "levels"))
    terms = TableTerms(sample, source).following(effects, weights, is_likely, brevity)
    if not terms:
        return 0.0
    draft = Draft.following(variable, terms, effects, weights)
    signs = np.array([term.sign for term in terms])
    coefficients = np.where(signs * draft.coefficients < 0, 0.0, draft.coefficients)
    unsaid = effects - coefficients @ np.array([term.by_bin for term in terms])
    left, whole = (np.cov(each, aweights=weights, ddof=0) for each in (unsaid, effects))
    return max(0.0, float(1 - left / whole)) if whole else 0.0


def _expected_auc(full: FullModel, scores: Floats) -> float:
    """If the full model's probabilities are right. Unlike the labels, they flatter no rule."""
    weights = full.sample.weights * np.array([1 - full.probabilities, full.probabilities])
    return auc(np.repeat([False, True], len(scores)), np.tile(scores, 2), weights.ravel())
