"""The binned rows that a search runs on."""

from copy import copy
from dataclasses import replace
from functools import cached_property

import numpy as np

from disjunct._arrays import Array, Floats, Ints
from disjunct._random import random_for
from disjunct.additive.bins import (
    MISSING_BIN,
    OTHER_BIN,
    bin_table,
    special_bins,
)
from disjunct.additive.sizes import FOR_A_CARD, SampleSize
from disjunct.additive.steering import steer
from disjunct.additive.strength import most_telling_first
from disjunct.policy.constraints import NO_CONSTRAINTS, Band, ColumnConstraints, Constraints
from disjunct.rules.tables import LEAST_ROWS
from disjunct.table.table import Table

MOST_COLUMNS = 100  # the time of a fit grows with their square


class Sample:
    """A large table's rare rows and some of the others, in a wide table's most telling columns.

    Those come first, so that nothing depends on their order in the table.
    """

    def __init__(
        self, whole: Table, size: SampleSize = FOR_A_CARD, constraints: Constraints = NO_CONSTRAINTS
    ) -> None:
        self.constraints = constraints
        chances = size.chances(whole.class_counts())
        draws = random_for("search").random(whole.n_rows)
        self.rows = np.flatnonzero(draws < chances[whole.labels])
        table = whole if len(self.rows) == whole.n_rows else whole.take(self.rows)
        self.schema = whole.schema
        self.values = table.values  # in all of the whole table's columns
        self.labels = 1.0 * table.labels
        self.weights = table.row_weights()
        self.offset: Floats | float = 0.0  # [row]: log-odds that are known, which a fit adds to
        self.stands_for: Floats = 1 / chances[table.labels]  # [row]: rows of the whole table
        self.shift = float(np.log(chances[0] / chances[1]))  # from our log-odds to the table's

        n_bins = size.n_bins(table.n_rows)
        table = _without_parts_of_rules(table)
        bins = bin_table(table, n_bins)
        self.n_varied_columns = max(1, int((bins.counts.max(axis=1) < table.n_rows).sum()))
        order = most_telling_first(bins, table)
        is_kept = (np.arange(len(order)) < MOST_COLUMNS) | np.isin(order, constraints.required)
        self.columns: Ints = order[is_kept]  # [our column]: the whole table's
        self.bins = bins.take(self.columns)
        schema = tuple(table.schema[column] for column in self.columns)
        self.table = replace(table, schema=schema, values=table.values[self.columns])

        self.bands: dict[int, list[Band]] = {}  # of each bin, where the policy sets the bins
        for column, whole_column in enumerate(self.columns.tolist()):
            if whole_column in constraints.by_column and not schema[column].is_part_of_rule:
                own = constraints.on(whole_column)
                if bands := steer(self.bins, column, whole_column, self.table, own, n_bins):
                    self.bands[column] = bands

    def with_offset(self, log_odds: Floats) -> "Sample":
        other = copy(self)
        other.offset = log_odds - log_odds.mean()
        return other

    def fingerprint(self) -> tuple[object, ...]:
        """Equal for two samples of one table that would get the same full model."""
        arrays = (self.columns, self.bins.by_column, self.bins.ordinary, self.bins.in_order)
        slopes = [self.may_slope(column) for column in range(len(self.columns))]
        return (*(hash(each.tobytes()) for each in arrays), *slopes)

    def constraints_on(self, column: int) -> ColumnConstraints:
        return self.constraints.on(int(self.columns[column]))

    @cached_property
    def required(self) -> list[int]:
        """The columns that must be on the card."""
        return np.flatnonzero(np.isin(self.columns, self.constraints.required)).tolist()

    def special_codes(self, column: int) -> list[float]:
        """Those that were found, and not declared by the policy."""
        if column in self.bands or self.bins.nominal[column]:
            return []
        return [float(self.bins.edges[column, each]) for each in special_bins(self.bins, column)]

    def may_slope(self, column: int) -> bool:
        """Whether it holds amounts, and the policy lets their points change evenly."""
        described = self.table.schema[column]
        is_amount = described.kind == "numeric" and not described.is_date
        return (
            is_amount and self.constraints.allows_slopes and not self.constraints_on(column).bands
        )

    def is_cycle(self, column: int) -> bool:
        """Whether its levels go round, as months do, and the policy gives them no other order."""
        return self.table.schema[column].is_cycle and column not in self.bands

    def has_own_line(self, column: int, index: int) -> bool:
        """Whether a bin that stands apart has the rows for one, or is a code of the policy's."""
        rows = self.bins.counts[column, index]
        is_declared = self.bins.edges[column, index] in (self.constraints_on(column).special or ())
        return bool(rows >= LEAST_ROWS or (rows and is_declared))

    def cells_of(self, values: Floats) -> Array:
        """[our column, row]: the bins of any rows of the whole table."""
        cells = np.full((len(self.columns), values.shape[1]), OTHER_BIN, np.uint8)
        for column, own in enumerate(values[self.columns]):
            edges = self.bins.edges[column, : self.bins.sizes[column]]
            if column in self.bands:
                for index, band in enumerate(self.bands[column]):
                    cells[column, band.has_cells(own)] = index
            elif self.bins.nominal[column]:
                is_known = np.isin(own, edges)
                cells[column, is_known] = np.searchsorted(edges, own[is_known])
            else:
                cells[column] = (np.searchsorted(edges, own, side="right") - 1).clip(0)
            cells[column, np.isnan(own)] = MISSING_BIN
        return cells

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


def _without_parts_of_rules(table: Table) -> Table:
    """Those columns serve the user's own rules. The search can make nothing of a blank one."""
    is_part = np.array([column.is_part_of_rule for column in table.schema])
    if not is_part.any():
        return table
    return replace(table, values=np.where(is_part[:, None], np.nan, table.values))
