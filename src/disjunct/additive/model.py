"""A fitted full model."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import get_args

import numpy as np

from disjunct._arrays import Floats, Ints
from disjunct.additive.conditions import Conjunction
from disjunct.additive.design import Binned, add_up
from disjunct.additive.priors import USUAL_VARIANCE
from disjunct.additive.sample import Sample
from disjunct.additive.variables import (
    Block,
    Kind,
    Variable,
    share_cells,
)
from disjunct.metrics.calibration import sigmoid
from disjunct.metrics.regression import Regression

LIKELY = 0.55  # a little over even, since a column has several blocks and so several chances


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

    @cached_property
    def relaxed_fit(self) -> Regression:
        """With at least the usual variance for each column's plain effect. Rules are tested on it.

        Otherwise a rule with a token condition could stand in for an effect that was shrunk away.
        """
        ridge = self.fit.ridge.copy()
        for block, own in self.features_by_block.items():
            if block.kind != "bend":
                ridge[own] = np.minimum(ridge[own], 1 / USUAL_VARIANCE)
        return self.fit.with_ridge(ridge)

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
    def marginal_deviance(self) -> float:
        """Minus twice its log marginal likelihood, by Laplace's method, with its rules' prices."""
        _, log_volume = np.linalg.slogdet(self.fit.covariance * self.fit.ridge)
        return float(self.fit.loss - log_volume + 2 * sum(self.prices.values()))

    def is_likely(self, variable: Variable, kinds: Sequence[Kind] = get_args(Kind)) -> bool:
        """Whether any of its blocks of these kinds is likely to have a notable effect."""
        return any(self.chances[each] > LIKELY for each in variable.blocks if each.kind in kinds)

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


def blocks_of(variables: Sequence[Variable]) -> list[Block]:
    return [block for variable in variables for block in variable.blocks]


def design_of(sample: Sample, variables: Sequence[Variable]) -> Binned:
    cells = [each.cells for each in variables]
    return Binned(len(sample.labels), cells, [each.features for each in variables])
