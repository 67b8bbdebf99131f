"""The binned rows that a search runs on, and its finds as conditions on the whole table."""

from dataclasses import replace

import numpy as np

from disjunct._arrays import Floats
from disjunct.rules.conditions import Condition, Levels, Missing, Range, Rule, merged
from disjunct.rules.factors import Ramp
from disjunct.search.beam import Beam
from disjunct.search.bins import MISSING_MASK, OTHER_BIN, bin_table
from disjunct.search.candidates import BinCondition
from disjunct.search.ramps import Slope
from disjunct.search.scan import Objective
from disjunct.table.table import Table

MOST_ROWS, MOST_COLUMNS = 20_000, 100


class Sample:
    """A large table's rare rows and some of the others, in a wide table's most telling columns."""

    def __init__(self, whole: Table) -> None:
        counts, chance = whole.class_counts(), np.ones(2)
        self.rows, table = np.arange(whole.n_rows), whole
        if whole.n_rows > MOST_ROWS:
            rarer = min(counts.min(), MOST_ROWS // 2)
            chance = np.where(counts == counts.min(), rarer, MOST_ROWS - rarer) / counts
            draws = np.random.default_rng(0).random(whole.n_rows)
            self.rows = np.flatnonzero(draws < chance[whole.labels])
            table = whole.take(self.rows)
        self.labels = 1.0 * table.labels
        self.weights = table.row_weights()
        self.stands_for: Floats = 1 / chance[table.labels]  # [row]: rows of the whole table
        n_bins = int(np.clip(table.n_rows**0.5, 8, OTHER_BIN))
        self.columns, self.bins = np.arange(len(table.schema)), bin_table(table, n_bins)
        if len(self.columns) > MOST_COLUMNS:
            g = self.weights * (self.labels - self.labels.mean())
            h = self.weights * self.labels.var()
            best = Beam(self.bins, g, h, Objective(), 1, MOST_COLUMNS).singles.filled()
            self.columns = np.unique([0, *best.columns[:, 0]])
            schema = tuple(table.schema[column] for column in self.columns)
            table = replace(table, schema=schema, values=table.values[self.columns])
            self.bins = bin_table(table, n_bins)
        self.table = table

    def rule(self, tests: tuple[BinCondition, ...]) -> Rule:
        return merged([self._condition(*test) for test in tests])

    def ramp(self, slope: Slope) -> Ramp:
        return Ramp(int(self.columns[slope.column]), slope.low, slope.high, slope.gap)

    def opposite(self, test: BinCondition) -> BinCondition:
        """The other bins. Where training had no gaps, a gap satisfies neither side."""
        column, mask = test
        return column, ~mask if self.bins.has_gaps[column] else ~mask & ~MISSING_MASK

    def _condition(self, place: int, mask: int) -> Condition:
        column, edges, size = (
            int(self.columns[place]),
            self.bins.edges[place],
            self.bins.sizes[place],
        )
        gaps, others = bool(mask & MISSING_MASK), bool(mask >> OTHER_BIN & 1)
        inside = [each for each in range(size) if mask >> each & 1]
        if self.bins.nominal[place]:
            listed = [each for each in range(size) if (each in inside) != others]
            if not listed:
                return Missing(column, present=not gaps)
            if others and len(inside) == 1 and size == len(self.table.schema[place].levels):
                listed, others = inside, False  # `= b` reads better than `!= a`
            return Levels(column, frozenset(int(edges[each]) for each in listed), others, gaps)
        if len(inside) in (0, size):
            return Missing(column, present=not gaps)
        if size == 2 and np.isin(np.nan_to_num(self.table.values[place]), (0, 1)).all():
            return Levels(column, frozenset(inside), or_missing=gaps)
        low, high = float(edges[inside[0]]), float(edges[inside[-1] + 1])
        return Range(column, low, high, includes_low=True, includes_high=False, or_missing=gaps)
