"""The binned rows that a search runs on, and its finds as conditions on the whole table."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from disjunct._arrays import Floats, Ints
from disjunct.policy.constraints import NO_CONSTRAINTS, Band, ColumnConstraints, Constraints
from disjunct.rules.conditions import Condition, Levels, Missing, Range, Rule, merged
from disjunct.search.beam import Beam
from disjunct.search.bins import (
    MISSING_MASK,
    MOST_ORDINARY_BINS,
    OTHER_BIN,
    bin_table,
    special_bins,
)
from disjunct.search.candidates import BinCondition, passes
from disjunct.search.histograms import column_sums
from disjunct.search.scan import Objective
from disjunct.search.steering import rule_on_bands, steer
from disjunct.table.table import Table

# More of either make the search slower, and the rules no better on held-out rows.
MOST_ROWS = 12_000
MOST_COLUMNS = 100
LEAST_BINS = 8


class Sample:
    """A large table's rare rows and some of the others, in a wide table's most telling columns."""

    def __init__(
        self, whole: Table, is_coarse: bool = False, constraints: Constraints = NO_CONSTRAINTS
    ) -> None:
        """Slopes gain from fine bins. Rules of cuts alone would fit noise with them."""
        self.constraints = constraints
        table = whole
        chance = np.ones(2)
        self.rows = np.arange(whole.n_rows)
        if whole.n_rows > MOST_ROWS:
            counts = whole.class_counts()
            n_rare = min(counts.min(), MOST_ROWS // 2)
            chance = np.where(counts == counts.min(), n_rare, MOST_ROWS - n_rare) / counts
            draws = np.random.default_rng(0).random(whole.n_rows)
            self.rows = np.flatnonzero(draws < chance[whole.labels])
            table = whole.take(self.rows)
        table = _without_parts_of_rules(table)
        self.labels = 1.0 * table.labels
        self.weights = table.row_weights()
        self.stands_for: Floats = 1 / chance[table.labels]  # [row]: rows of the whole table

        n_bins = MOST_ORDINARY_BINS
        if is_coarse:
            n_bins = int(np.clip(table.n_rows**0.5, LEAST_BINS, MOST_ORDINARY_BINS))
        self.bins = bin_table(table, n_bins)
        self.n_table_columns = len(table.schema)
        self.columns = np.arange(len(table.schema))  # [our column]: the whole table's
        if len(self.columns) > MOST_COLUMNS:
            self.columns = self._most_telling_columns()
            schema = tuple(table.schema[column] for column in self.columns)
            table = replace(table, schema=schema, values=table.values[self.columns])
            self.bins = bin_table(table, n_bins)
        self.table = table
        self.bands: dict[int, list[Band]] = {}  # of each bin, where the policy sets the bins
        for column, whole_column in enumerate(self.columns.tolist()):
            if whole_column in constraints.by_column and not table.schema[column].is_part_of_rule:
                own = constraints.on(whole_column)
                if bands := steer(self.bins, column, whole_column, table, own, n_bins):
                    self.bands[column] = bands

    def constraints_on(self, column: int) -> ColumnConstraints:
        return self.constraints.on(int(self.columns[column]))

    @cached_property
    def required(self) -> list[int]:
        """The columns that must be on the card."""
        return np.flatnonzero(np.isin(self.columns, self.constraints.required)).tolist()

    def rule(self, conditions: tuple[BinCondition, ...]) -> Rule:
        """In the order of the columns, so that rules which are alike look it."""
        return merged(part for each in sorted(conditions) for part in self._on_column(*each))

    def special_codes(self, column: int) -> list[float]:
        """Those that were found, and not declared by the policy."""
        if column in self.bands or self.bins.nominal[column]:
            return []
        return [float(self.bins.edges[column, each]) for each in special_bins(self.bins, column)]

    def lone_z(self, column: int, by_bin: Floats) -> float:
        """How clearly the positive rate rises with this feature of a column, taken by itself."""
        gradients, hessians = (sums[column] for sums in self._lone_sums)
        variance = by_bin**2 @ hessians - (by_bin @ hessians) ** 2 / hessians.sum()
        return float(by_bin @ gradients / np.sqrt(variance + 1))

    @cached_property
    def _lone_sums(self) -> tuple[Floats, Floats]:
        rate = np.average(self.labels, weights=self.weights)
        gradients = self.weights * (self.labels - rate)
        return column_sums(self.bins, gradients, self.weights * (rate * (1 - rate) + 1e-9))

    def two_values(self, column: int) -> list[float]:
        """A numeric column's values, if it has just two whole ones. Those are named, not cut."""
        if self.bins.sizes[column] != 2 or self.table.schema[column].is_date:
            return []
        if column in self.bands:  # a direction must also hold for any third value
            return []
        cells = self.table.values[column]
        values = np.unique(cells[~np.isnan(cells)])
        if len(values) != 2 or (values % 1).any():
            return []
        return [float(value) for value in values]

    def lone_lowest(self, column: int) -> float | None:
        """A numeric column's lowest ordinary value, if it has its bin to itself."""
        start, _ = self.bins.ordinary[column]
        cells = self.table.values[column, self.bins.by_column[column] == start]
        if len(cells) and cells.min() == cells.max():
            return float(cells[0])
        return None

    def is_cut_above_zero(self, column: int, cut: float) -> bool:
        """Whether `>= cut` is a fraction that only says `> 0`, as 0.01 does of an amount."""
        start, _ = self.bins.ordinary[column]
        is_first_cut = np.isfinite(cut) and cut == self.bins.edges[column, start + 1]
        return bool(is_first_cut and cut % 1 and self.lone_lowest(column) == 0)

    def _most_telling_columns(self) -> Ints:
        gradients = self.weights * (self.labels - self.labels.mean())
        hessians = self.weights * self.labels.var()
        best = Beam(self.bins, gradients, hessians, Objective(), 1, MOST_COLUMNS).singles.filled()
        return np.unique([0, *best.columns[:, 0], *self.constraints.required])  # never none

    def _on_column(self, column: int, mask: int) -> Rule:
        if column in self.bands:
            return rule_on_bands(self.bands[column], self.bins.ordinary[column, 1], mask)
        if self.bins.nominal[column]:
            return (self._on_levels(column, mask),)
        return (self._on_numbers(column, mask),)

    def _on_levels(self, column: int, mask: int) -> Condition:
        whole_column = int(self.columns[column])
        size = self.bins.sizes[column]
        takes_gaps = bool(mask & MISSING_MASK)
        inside = [each for each in range(size) if passes(mask, each)]
        outside = [each for each in range(size) if not passes(mask, each)]
        is_excluded = bool(passes(mask, OTHER_BIN))
        if not (outside if is_excluded else inside):
            return Missing(whole_column, present=not takes_gaps)
        # `= b` reads better than `!= a`, and a stretch of a scale better than all but the rest.
        has_every_level = size == len(self.table.schema[column].levels)
        if has_every_level and (len(inside) == 1 or self.bins.in_order[column]):
            is_excluded = False
        listed = outside if is_excluded else inside
        codes = frozenset(int(self.bins.edges[column, each]) for each in listed)
        return Levels(whole_column, codes, is_excluded, takes_gaps)

    def _on_numbers(self, column: int, mask: int) -> Condition:
        whole_column = int(self.columns[column])
        edges = self.bins.edges[column]
        size = self.bins.sizes[column]
        start, _ = self.bins.ordinary[column]
        takes_gaps = bool(mask & MISSING_MASK)
        inside = [each for each in range(size) if passes(mask, each)]
        if len(inside) in (0, size):
            return Missing(whole_column, present=not takes_gaps)
        first = inside[0]
        if first in special_bins(self.bins, column):
            return Levels(whole_column, frozenset([float(edges[first])]))
        if values := self.two_values(column):
            return Levels(whole_column, frozenset([values[first]]), or_missing=takes_gaps)
        if len(inside) == 1 and start < first < size - 1:
            cells = self.table.values[column, self.bins.by_column[column] == first]
            if cells.min() == cells.max() and not self.table.schema[column].is_date:
                return Levels(whole_column, frozenset([float(cells[0])]), or_missing=takes_gaps)

        low = float(edges[first])
        includes_low = True
        if first == start > 0:  # leave the codes out, but no amount that new rows might have
            highest_code = float(edges[start - 1])
            low = max(highest_code, 0.0) if low >= 0 else highest_code
            includes_low = low > highest_code
        elif self.is_cut_above_zero(column, low):
            low = 0.0
            includes_low = False
        high = float(edges[inside[-1] + 1])
        includes_high = self.is_cut_above_zero(column, high)
        if includes_high:
            high = 0.0
        return Range(whole_column, low, high, includes_low, includes_high, takes_gaps)


def _without_parts_of_rules(table: Table) -> Table:
    """Those columns serve the user's own rules. The search can make nothing of a blank one."""
    is_part = np.array([column.is_part_of_rule for column in table.schema])
    if not is_part.any():
        return table
    return replace(table, values=np.where(is_part[:, None], np.nan, table.values))
