"""Look for derived columns, and admit one only on strong evidence.

Offered freely, such columns are mostly nonsense. So they are ranked by their best cut on what a
card of tables leaves unexplained, and the best few are each tried in a whole new card.
"""

from dataclasses import replace

import numpy as np

from disjunct._arrays import Floats
from disjunct.expressions.scope import derived_column
from disjunct.io.writers import unused_name
from disjunct.policy.constraints import Constraints
from disjunct.search.bins import MISSING_BIN, MOST_ORDINARY_BINS, Bins, bin_table
from disjunct.search.formulas import Formula, family_formulas, pair_formulas
from disjunct.search.found import Found
from disjunct.search.histograms import column_sums
from disjunct.search.sample import Sample
from disjunct.search.selection import Selection
from disjunct.search.terms import columns_of_term
from disjunct.table.schema import Column
from disjunct.table.table import Table

MOST_FOUND = 4  # each is a formula that the card's reader must learn
MOST_PAIRED = 10  # the most telling numeric columns, which make some 150 formulas
LEAST_BINS = 4  # a column of fewer values is a flag or a grade, which conjunctions serve
FINALISTS = 3  # each costs the search for a whole card
# A trial card is of the default size.
TRIAL_FACTORS = 12
TRIAL_CONDITIONS = 3
# A column is admitted if the card's deviance falls by this much and by this share of itself, once
# each condition has paid its price. Its best cut must promise that much too.
LEAST_GAIN = 25.0
LEAST_SHARE = 0.02
CONDITION_PRICE = 5.0


def find_derived(whole: Table, constraints: Constraints) -> Found:
    sample = Sample(whole, constraints=constraints)
    table = whole.take(sample.rows)
    usable = _usable_columns(sample)
    paired = sorted(_by_own_strength(sample, usable)[:MOST_PAIRED])
    formulas = [*pair_formulas(table, paired), *family_formulas(table, usable)]
    offered = Found(whole.schema, _as_columns(formulas, whole))
    if not formulas:
        return offered

    cells = offered.in_values(table.values)[len(whole.schema) :]
    trials = _Trials(table, constraints, dict(zip(offered.columns, cells, strict=True)))
    admitted: list[Column] = []
    while len(admitted) < MOST_FOUND and (best := trials.next_to_admit(admitted)):
        admitted.append(best)
    # One that came early may only have stood in for those that came later.
    for column in admitted[:-1]:
        others = [each for each in admitted if each != column]
        if not trials.is_worth_adding(column, others):
            admitted = others
    return Found(whole.schema, tuple(admitted))


class _Trials:
    def __init__(self, table: Table, constraints: Constraints, cells: dict[Column, Floats]) -> None:
        self.table = table
        self.constraints = constraints
        self.offered = list(cells)
        self.cells = cells | dict(zip(table.schema, table.values, strict=True))
        only_offered = replace(table, schema=tuple(cells), values=np.array(list(cells.values())))
        self.bins = bin_table(only_offered, MOST_ORDINARY_BINS)
        self._costs: dict[tuple[Column, ...], float] = {}

    def next_to_admit(self, admitted: list[Column]) -> Column | None:
        fit = Selection(self._sample(admitted), depth=1).full_card(TRIAL_FACTORS).pool.fit
        gains = best_cut_gains(self.bins, fit.gradients, fit.hessians)
        ranked = [index for index in np.argsort(-gains) if self.offered[index] not in admitted]
        finalists = [self.offered[i] for i in ranked[:FINALISTS] if gains[i] >= LEAST_GAIN]
        finalists.sort(key=lambda column: self._cost([*admitted, column]))
        return next((each for each in finalists if self.is_worth_adding(each, admitted)), None)

    def is_worth_adding(self, column: Column, admitted: list[Column]) -> bool:
        """It must also beat a second table on its nearest input, for which it could stand in."""
        cost = self._cost([*admitted, column])
        for rivals in ([], [self._nearest_input(column)]):
            rival_cost = self._cost([*admitted, *rivals])
            if rival_cost - cost < max(LEAST_GAIN, LEAST_SHARE * rival_cost):
                return False
        return True

    def _nearest_input(self, column: Column) -> Column:
        inputs = [each for each in self.table.schema if each.name in column.source_names]
        return max(inputs, key=lambda each: _agreement(self.cells[each], self.cells[column]))

    def _cost(self, columns: list[Column]) -> float:
        key = tuple(columns)
        if key not in self._costs:
            card = Selection(self._sample(columns), TRIAL_CONDITIONS).full_card(TRIAL_FACTORS)
            n_conditions = sum(len(columns_of_term(term)) for term in card.terms)
            self._costs[key] = card.pool.fit.loss + CONDITION_PRICE * n_conditions
        return self._costs[key]

    def _sample(self, columns: list[Column]) -> Sample:
        values = np.vstack([self.table.values, *(self.cells[column] for column in columns)])
        table = replace(self.table, schema=(*self.table.schema, *columns), values=values)
        return Sample(table, constraints=self.constraints)


def best_cut_gains(bins: Bins, gradients: Floats, hessians: Floats) -> Floats:
    """[column]: the score test of its best cut, among the rows that have a value."""
    by_bin = column_sums(bins, gradients, hessians)
    below, weight_below = (np.delete(sums, MISSING_BIN, axis=1).cumsum(axis=1) for sums in by_bin)
    total = below[:, -1:]
    weight = weight_below[:, -1:] + 1e-9
    share = weight_below / weight
    # The 1 keeps a few rows that the card was sure of from deciding.
    gains = (below - share * total) ** 2 / (weight * share * (1 - share) + 1)
    return np.asarray(gains.max(axis=1))


def _usable_columns(sample: Sample) -> list[int]:
    """Plain amounts. A special code is none, and a formula could undo what a policy asks."""
    usable = []
    for own, whole_column in enumerate(sample.columns.tolist()):
        column = sample.table.schema[own]
        is_amount = column.kind == "numeric" and not column.is_date and column.expression is None
        is_free = whole_column not in sample.constraints.by_column and not sample.special_codes(own)
        if is_amount and is_free and sample.bins.sizes[own] >= LEAST_BINS:
            usable.append(whole_column)
    return usable


def _by_own_strength(sample: Sample, columns: list[int]) -> list[int]:
    rate = np.average(sample.labels, weights=sample.weights)
    gradients = sample.weights * (sample.labels - rate)
    gains = best_cut_gains(sample.bins, gradients, sample.weights * rate * (1 - rate))
    gain_of = dict(zip(sample.columns.tolist(), gains.tolist(), strict=True))
    return sorted(columns, key=gain_of.__getitem__, reverse=True)


def _as_columns(formulas: list[Formula], table: Table) -> tuple[Column, ...]:
    taken = {column.name for column in table.schema}
    columns = []
    for formula in formulas:
        column = derived_column(unused_name(formula.name, taken), formula.node)
        taken.add(column.name)
        assert column.expression is not None
        columns.append(replace(column, expression=replace(column.expression, is_found=True)))
    return tuple(columns)


def _agreement(first: Floats, second: Floats) -> float:
    """The size of their rank correlation."""
    is_known = ~np.isnan(first + second)
    ranks = [cells[is_known].argsort(kind="stable").argsort() for cells in (first, second)]
    correlations = np.asarray(np.corrcoef(np.array(ranks, np.float64)))
    return float(abs(correlations[0, 1]))
