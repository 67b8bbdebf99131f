"""Look for derived columns, and admit one only on strong evidence.

Offered freely, such columns are mostly nonsense. So they are ranked by their best cut on what the
columns' own curves leave unexplained, and the best few are each tried in a whole new full model.
As for a conjunction, the evidence for one must outweigh the number of those on offer.
"""

from dataclasses import replace

import numpy as np

from disjunct._arrays import Floats
from disjunct.additive.bins import MOST_ORDINARY_BINS, bin_table
from disjunct.additive.full_model import fit_full_model
from disjunct.additive.sample import Sample
from disjunct.additive.sizes import ALL_ROWS, FOR_FORMULAS
from disjunct.additive.strength import strengths
from disjunct.expressions.scope import derived_column
from disjunct.io.writers import unused_name
from disjunct.policy.constraints import Constraints
from disjunct.search.formulas import Formula, family_formulas, pair_formulas
from disjunct.search.found import Found
from disjunct.table.schema import Column
from disjunct.table.table import Table

MOST_FOUND = 4  # each is a formula that the card's reader must learn
MOST_PAIRED = 10  # the most telling numeric columns, which make some 150 formulas
LEAST_BINS = 4  # a column of fewer values is a flag or a grade, which conjunctions serve
FINALISTS = 3  # each costs a whole full model
TRIAL_CONDITIONS = 3
# On a large table, many a formula is beyond chance. It is worth learning if it gains this share of
# the deviance too.
LEAST_SHARE = 0.03


def find_derived(whole: Table, constraints: Constraints) -> Found:
    sample = Sample(whole, FOR_FORMULAS, constraints)
    table = whole.take(sample.rows)
    usable = _usable_columns(sample)
    paired = sorted(usable[:MOST_PAIRED])
    formulas = [*pair_formulas(table, paired), *family_formulas(table, sorted(usable))]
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
        self.cells = cells
        only_offered = replace(table, schema=tuple(cells), values=np.array(list(cells.values())))
        self.bins = bin_table(only_offered, MOST_ORDINARY_BINS)
        self._costs: dict[tuple[tuple[Column, ...], int], float] = {}

    @property
    def price(self) -> float:
        """In deviance."""
        return float(2 * np.log(len(self.offered)))

    def next_to_admit(self, admitted: list[Column]) -> Column | None:
        curves = fit_full_model(self._sample(admitted), depth=1)
        self._costs[tuple(admitted), 1] = curves.marginal_deviance  # spares fitting it again
        gains = strengths(self.bins, curves.fit.gradients, curves.fit.hessians)
        ranked = [index for index in np.argsort(-gains) if self.offered[index] not in admitted]
        finalists = [self.offered[i] for i in ranked[:FINALISTS] if gains[i] >= self.price]
        finalists.sort(key=lambda column: self._cost([*admitted, column], depth=1))
        return next((each for each in finalists if self.is_worth_adding(each, admitted)), None)

    def is_worth_adding(self, column: Column, admitted: list[Column]) -> bool:
        """Beside the curves alone, where a search has no luck; and beside conjunctions too."""
        for depth in (1, TRIAL_CONDITIONS):
            without = self._cost(admitted, depth)
            gain = without - self._cost([*admitted, column], depth)
            if gain <= max(self.price, LEAST_SHARE * without):
                return False
        return True

    def _cost(self, columns: list[Column], depth: int) -> float:
        key = (tuple(columns), depth)
        if key not in self._costs:
            self._costs[key] = fit_full_model(self._sample(columns), depth).marginal_deviance
        return self._costs[key]

    def _sample(self, columns: list[Column]) -> Sample:
        values = np.vstack([self.table.values, *(self.cells[column] for column in columns)])
        table = replace(self.table, schema=(*self.table.schema, *columns), values=values)
        return Sample(table, ALL_ROWS, self.constraints)  # they are a sample already


def _usable_columns(sample: Sample) -> list[int]:
    """Plain amounts, the most telling first. A formula could undo what a policy asks."""
    usable = []
    for own, whole_column in enumerate(sample.columns.tolist()):
        column = sample.table.schema[own]
        is_amount = column.kind == "numeric" and not column.is_date and column.expression is None
        is_free = whole_column not in sample.constraints.by_column and not sample.special_codes(own)
        if is_amount and is_free and sample.bins.sizes[own] >= LEAST_BINS:
            usable.append(whole_column)
    return usable


def _as_columns(formulas: list[Formula], table: Table) -> tuple[Column, ...]:
    taken = {column.name for column in table.schema}
    columns = []
    for formula in formulas:
        column = derived_column(unused_name(formula.name, taken), formula.node)
        taken.add(column.name)
        assert column.expression is not None
        columns.append(replace(column, expression=replace(column.expression, is_found=True)))
    return tuple(columns)
