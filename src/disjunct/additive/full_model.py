"""Logistic regression with a Gaussian prior on each block, whose variance is learned too.

A block whose coefficients are small for their errors gets a small variance, which shrinks them
further, until a column of noise all but drops out. Nothing is cross-validated.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from disjunct._arrays import Floats
from disjunct.additive.bins import N_BINS, centred
from disjunct.additive.conditions import Conjunction
from disjunct.additive.conjunctions import Search
from disjunct.additive.model import FullModel, blocks_of, design_of
from disjunct.additive.priors import USUAL_VARIANCE, learned_priors
from disjunct.additive.quadratic import Quadratic
from disjunct.additive.sample import Sample
from disjunct.additive.screen import RULE_VARIANCE, Screen
from disjunct.additive.variables import (
    Block,
    Variable,
    column_variable,
    knots_for,
    rule_variable,
)
from disjunct.metrics.calibration import logit
from disjunct.metrics.regression import BASE_RIDGE, Logistic
from disjunct.rules.factors import Factor

SETTLING_STEPS = 2  # of Newton's method, before the curvature is fit to learn variances from
LEARNING_STEPS = 5  # each updates the variances too; eight rank new rows no better
RELEARNING_STEPS = 2  # after new rules; one leaves a strong rule shrunk too far
SHARP_BEND = 20.0  # its variance, at which the log-odds wander by 4 or 5 along the column
ROUNDS = 3  # of the search for conjunctions
MOST_CURVES = 24  # the strongest columns, which may bend and be paired; the time grows as its cube


def fit_full_model(sample: Sample, depth: int, given: Sequence[Factor] = ()) -> FullModel:
    """Its conjunctions have at most `depth` conditions. The `given` rules are among its terms."""
    rules = [rule_variable(each, each.activations(sample.values)) for each in given]
    n_knots = knots_for(sample.labels)
    columns = [
        column_variable(sample.bins, column, n_knots, bends=column < MOST_CURVES)
        for column in range(len(sample.columns))
    ]
    model = _model_of(sample, [*rules, *(each for each in columns if each.blocks)])
    model = _learned(model, SETTLING_STEPS, LEARNING_STEPS)
    model = _searched(model, depth)
    finer = _with_finer_knots(model)
    return model if finer is model else _searched(finer, depth=1)


def _searched(model: FullModel, depth: int) -> FullModel:
    """With the steps and conjunctions that earn their price."""
    sample = model.sample
    n_knots = knots_for(sample.labels)
    screen = Screen(sample, _strongest_columns(model)[:MOST_CURVES], model.fit.hessians)
    stepping = [column for column, menu in screen.menus.items() if len(menu.filled) > n_knots]
    for _ in range(ROUNDS):
        search = Search(model, screen)
        steps = search.hopeful_steps(stepping)
        stepping = [step.tests[0].column for step in steps]
        found = search.taken([*steps, *search.hopeful_conjunctions(model.conjunctions, depth)])
        if not found:
            break
        larger = _learned(_with_rules(model, found), SETTLING_STEPS, learning_steps=0)
        larger = _revised(larger, found, screen)
        larger = _learned(larger, settling_steps=0, learning_steps=RELEARNING_STEPS)
        if larger.blocks == model.blocks:
            break
        model = larger
    return model


def _model_of(
    sample: Sample,
    variables: Sequence[Variable],
    earlier: FullModel | None = None,
    coefficients: Floats | None = None,
) -> FullModel:
    """A block that the `earlier` model has keeps its variance, and its `coefficients` there."""
    start = [logit(np.array([np.average(sample.labels, weights=sample.weights)]))]
    if coefficients is not None:
        start = [coefficients[:1]]
    ridge = [np.array([BASE_RIDGE])]
    for block in blocks_of(variables):
        if earlier and coefficients is not None and block in earlier.features_by_block:
            start.append(coefficients[earlier.features_by_block[block]])
            ridge.append(earlier.fit.ridge[earlier.features_by_block[block]])
        else:
            start.append(np.zeros(len(block.features)))
            variance = RULE_VARIANCE if block.kind == "rule" else USUAL_VARIANCE
            ridge.append(np.full(len(block.features), 1 / variance))
    design = design_of(sample, variables)
    logistic = Logistic(design, sample.labels, sample.weights, sample.offset)
    fit = logistic.at(np.concatenate(start), np.concatenate(ridge))
    return FullModel(sample, tuple(variables), design, fit, earlier.chances if earlier else {})


def _learned(model: FullModel, settling_steps: int, learning_steps: int) -> FullModel:
    sample = model.sample
    logistic = Logistic(model.design, sample.labels, sample.weights, sample.offset)
    fit = model.fit
    for _ in range(settling_steps):
        fit = logistic.stepped(fit)
    chances = model.chances
    for _ in range(learning_steps):
        priors = learned_priors(model.features_by_block, fit)
        chances = dict(zip(model.blocks, priors.chances.tolist(), strict=True))
        fit = logistic.stepped(fit.with_ridge(priors.ridge))
    return replace(model, fit=fit, chances=chances)


def _with_finer_knots(model: FullModel) -> FullModel:
    """A curve that bends very much may jump between two knots, so it gets one at every bin.

    Conjunctions come first, or the curve would take over a jump that is theirs.
    """
    variables = list(model.variables)
    for index, variable in enumerate(variables):
        bends = [model.features_by_block[each] for each in variable.blocks if each.kind == "bend"]
        is_sharp = any(1 / model.fit.ridge[own[0]] > SHARP_BEND for own in bends)
        if is_sharp and isinstance(variable.source, int):
            bins = model.sample.bins
            variables[index] = column_variable(bins, variable.source, n_knots=N_BINS, bends=True)
    if variables == list(model.variables):
        return model
    finer_model = _model_of(model.sample, variables, model, model.fit.coefficients)
    return _learned(finer_model, SETTLING_STEPS, LEARNING_STEPS)


def _strongest_columns(model: FullModel) -> list[int]:
    best = Quadratic.of(model.fit)
    strengths = {
        variable.source: best.cost(model.design.features_of(index))
        for index, variable in enumerate(model.variables)
        if isinstance(variable.source, int)
    }
    return sorted(strengths, key=strengths.__getitem__, reverse=True)


def _with_rules(model: FullModel, found: list[Conjunction]) -> FullModel:
    """A single cut is a step, which joins its column."""
    bins = model.sample.bins
    variables = list(model.variables)
    for each in found:
        if len(each.tests) > 1:
            # Rules come first, since the sums of their products are quickest that way.
            variables.insert(0, rule_variable(each, each.shares(bins.by_column)))
            continue
        (cut,) = each.tests
        step = Block("rule", centred(bins, cut.column, cut.by_bin[None]), cut=each)
        index = [variable.source for variable in variables].index(cut.column)
        variables[index] = replace(variables[index], blocks=(*variables[index].blocks, step))
    return _model_of(model.sample, variables, model, model.fit.coefficients)


def _revised(model: FullModel, found: list[Conjunction], screen: Screen) -> FullModel:
    """Without its idle rules, and with each new conjunction in its best version."""
    best, idle = _idle_rules(model)
    variables = []
    for index, variable in enumerate(model.variables):
        blocks = tuple(block for block in variable.blocks if block not in idle)
        if not blocks:
            continue
        if isinstance(variable.source, Conjunction) and variable.source in found:
            polished = Search(model, screen, without=index).polished(variable.source)
            variable = rule_variable(polished, polished.shares(model.sample.bins.by_column))
        variables.append(replace(variable, blocks=blocks))
    return _model_of(model.sample, variables, model, best.coefficients)


def _idle_rules(model: FullModel) -> tuple[Quadratic, list[Block]]:
    """An early find may only have stood in for later ones, and then no longer earns its price."""
    best = Quadratic.of(model.relaxed_fit)
    prices = model.prices

    def worth(block: Block) -> float:
        """Its log Bayes factor is that of its prior over its posterior, at 0."""
        (own,) = model.features_by_block[block]
        variance = best.covariance[own, own]
        prior_variance = 1 / model.relaxed_fit.ridge[own]
        chi_square = best.coefficients[own] ** 2 / variance
        return float((chi_square + np.log(variance / prior_variance)) / 2 - prices[block])

    idle = []
    while prices:
        weakest = min(prices, key=worth)
        if worth(weakest) >= 0:
            break
        best = best.without(model.features_by_block[weakest])
        idle.append(weakest)
        del prices[weakest]
    return best, idle
