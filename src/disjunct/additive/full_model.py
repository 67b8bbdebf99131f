"""Logistic regression with a Gaussian prior on each block, whose variance is learned too.

A block whose coefficients are small for their errors gets a small variance, which shrinks them
further, until a column of noise all but drops out. Nothing is cross-validated.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from disjunct._arrays import Flags, Floats, Ints
from disjunct.additive.bins import N_BINS, centred
from disjunct.additive.conditions import Conjunction
from disjunct.additive.conjunctions import RULE_VARIANCE, Residuals, Screen, Search
from disjunct.additive.design import Binned, add_up
from disjunct.additive.priors import USUAL_VARIANCE, learned_priors
from disjunct.additive.quadratic import Quadratic
from disjunct.additive.regression import BASE_RIDGE, Logistic, Regression
from disjunct.additive.sample import Sample
from disjunct.additive.variables import (
    Block,
    Variable,
    column_variable,
    rule_variable,
    share_cells,
)
from disjunct.metrics.calibration import logit, sigmoid
from disjunct.rules.factors import Factor

SETTLING_STEPS = 2  # of Newton's method, before the curvature is fit to learn variances from
LEARNING_STEPS = 5
LIKELY = 0.55  # a little over even, since a column has several blocks and so several chances
ROUNDS = 4  # of the search for conjunctions
MOST_CURVES = 24  # the strongest columns, which may bend and be paired; the time grows as its cube


@dataclass(frozen=True, eq=False)
class FullModel:
    sample: Sample
    variables: tuple[Variable, ...]
    design: Binned
    fit: Regression
    chances: dict[Block, float]  # that its effect is notable

    @cached_property
    def blocks(self) -> list[Block]:
        return blocks_of(self.variables)

    @cached_property
    def features_by_block(self) -> dict[Block, Ints]:
        ends = 1 + np.cumsum([len(block.features) for block in self.blocks], dtype=np.int64)
        return {
            block: np.arange(end - len(block.features), end)
            for block, end in zip(self.blocks, ends, strict=True)
        }

    @cached_property
    def probabilities(self) -> Floats:
        """[row of the sample]: at the sample's class balance."""
        return sigmoid(self.fit.log_odds)

    @property
    def conjunctions(self) -> list[Conjunction]:
        return [each.source for each in self.variables if isinstance(each.source, Conjunction)]

    @property
    def prices(self) -> dict[Block, float]:
        """Of the steps and conjunctions that the search found."""
        n_columns = self.sample.n_varied_columns
        prices = {block: block.cut.price(n_columns) for block in self.blocks if block.cut}
        for variable in self.variables:
            if isinstance(variable.source, Conjunction):
                prices[variable.blocks[0]] = variable.source.price(n_columns)
        return prices

    @property
    def surprise(self) -> float:
        """Minus twice its log marginal likelihood, by Laplace's method, with its rules' prices."""
        _, log_volume = np.linalg.slogdet(self.fit.covariance * self.fit.ridge)
        return float(self.fit.loss - log_volume + 2 * sum(self.prices.values()))

    def likely_bins(self, variable: Variable) -> Flags:
        """[bin]: whether it is in a block, other than a step, that likely has a notable effect."""
        is_likely = np.zeros(N_BINS, np.bool_)
        for block in variable.blocks:
            if self.chances[block] > LIKELY and block.cut is None:
                is_likely |= block.features.any(axis=0)
        return is_likely

    def is_likely(self, variable: Variable) -> bool:
        return any(self.chances[block] > LIKELY for block in variable.blocks)

    def log_odds(self, values: Floats) -> Floats:
        """Of any rows, at the class balance of the table that was sampled."""
        binned = self.sample.cells_of(values)
        cells = [np.zeros(values.shape[1], np.uint8)]
        effects = [self.fit.coefficients[0] * self.design.features[0]]
        for index, variable in enumerate(self.variables):
            if isinstance(variable.source, int):
                cells.append(binned[variable.source])
            elif isinstance(variable.source, Conjunction):
                cells.append(share_cells(variable.source.shares(binned)))
            else:
                cells.append(share_cells(variable.source.activations(values)))
            effects.append(self.design.effect_of(index, self.fit.coefficients))
        return add_up(np.array(cells), np.array(effects)) + self.sample.shift


def fit_full_model(sample: Sample, depth: int, given: Sequence[Factor] = ()) -> FullModel:
    """Its conjunctions have at most `depth` conditions. The `given` rules are among its terms."""
    rules = [rule_variable(each, each.activations(sample.values)) for each in given]
    columns = [
        column_variable(sample.bins, column, bends=column < MOST_CURVES)
        for column in range(len(sample.columns))
    ]
    model = _model_of(sample, [*rules, *(each for each in columns if each.blocks)])
    model = _learned(model, SETTLING_STEPS, LEARNING_STEPS)

    screen = Screen(sample, _strongest_columns(model)[:MOST_CURVES])
    for _ in range(ROUNDS):
        residuals = Residuals(model.fit.gradients, model.fit.hessians, model.fit.covariance)
        found = Search(sample, screen, model.design, residuals).found(model.conjunctions, depth)
        if not found:
            break
        larger = _learned(_with_rules(model, found), settling_steps=2, learning_steps=0)
        larger = _learned(_polished(larger, found, screen), settling_steps=0, learning_steps=2)
        larger = _without_idle_rules(larger)
        if larger.blocks == model.blocks:
            break
        model = larger
    return model


def blocks_of(variables: Sequence[Variable]) -> list[Block]:
    return [block for variable in variables for block in variable.blocks]


def design_of(sample: Sample, variables: Sequence[Variable]) -> Binned:
    cells = [each.cells for each in variables]
    return Binned(len(sample.labels), cells, [each.features for each in variables])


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
    logistic = Logistic(design, sample.labels, sample.weights)
    fit = logistic.at(np.concatenate(start), np.concatenate(ridge))
    return FullModel(sample, tuple(variables), design, fit, earlier.chances if earlier else {})


def _learned(model: FullModel, settling_steps: int, learning_steps: int) -> FullModel:
    logistic = Logistic(model.design, model.sample.labels, model.sample.weights)
    fit = model.fit
    for _ in range(settling_steps):
        fit = logistic.stepped(fit)
    chances = model.chances
    for _ in range(learning_steps):
        priors = learned_priors(model.features_by_block, fit)
        chances = dict(zip(model.blocks, priors.chances.tolist(), strict=True))
        fit = logistic.stepped(fit.with_ridge(priors.ridge))
    return replace(model, fit=fit, chances=chances)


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
            variables.append(rule_variable(each, each.shares(bins.by_column)))
            continue
        (cut,) = each.tests
        step = Block("rule", centred(bins, cut.column, cut.by_bin[None]), cut=each)
        index = [variable.source for variable in variables].index(cut.column)
        variables[index] = replace(variables[index], blocks=(*variables[index].blocks, step))
    return _model_of(model.sample, variables, model, model.fit.coefficients)


def _polished(model: FullModel, found: list[Conjunction], screen: Screen) -> FullModel:
    """With each new conjunction in its best version, now that the curvature allows for it."""
    fit = model.fit
    variables = list(model.variables)
    for index, variable in enumerate(variables):
        if not isinstance(variable.source, Conjunction) or variable.source not in found:
            continue
        rest = Quadratic.of(fit).without(model.design.features_of(index))
        move = model.design.log_odds(rest.coefficients - fit.coefficients)
        residuals = Residuals(fit.gradients - fit.hessians * move, fit.hessians, rest.covariance)
        best = Search(model.sample, screen, model.design, residuals).polished(variable.source)
        cells = share_cells(best.shares(model.sample.bins.by_column))
        variables[index] = Variable(best, cells, variable.blocks)
    return _model_of(model.sample, variables, model, fit.coefficients)


def _without_idle_rules(model: FullModel) -> FullModel:
    """An early find may only have stood in for later ones, and then no longer earns its price."""
    best = Quadratic.of(model.fit)
    prices = model.prices

    def worth(block: Block) -> float:
        (own,) = model.features_by_block[block]
        variance = best.covariance[own, own]
        evidence = best.coefficients[own] ** 2 / variance + np.log(variance * model.fit.ridge[own])
        return float(evidence / 2 - prices[block])

    idle = []
    while prices and worth(weakest := min(prices, key=worth)) < 0:
        best = best.without(model.features_by_block[weakest])
        idle.append(weakest)
        del prices[weakest]
    if not idle:
        return model
    variables = [
        replace(variable, blocks=tuple(block for block in variable.blocks if block not in idle))
        for variable in model.variables
    ]
    kept = [variable for variable in variables if variable.blocks]
    smaller = _model_of(model.sample, kept, model, best.coefficients)
    return _learned(smaller, settling_steps=1, learning_steps=0)
