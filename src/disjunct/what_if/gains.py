"""What each move would take off a row's risk, in points.

A rule that is on one named column alone gives every row the same points after a move. Any other
rule needs a table for each row, with an axis for each named column that it reads. Moves that the
rule cannot tell apart share a place on that axis, and place 0 is for no move:

    late >= 2 and fee >= 50, for 20 points          fee:  stays  < 50  >= 50
    on a row with late = 3 and fee = 80      late: stays    0     20     0
                                                     < 2   20     20    20
                                                    >= 2    0     20     0
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from math import prod
from typing import NamedTuple

import numpy as np
import polars as pl
from msgspec import structs

from disjunct._arrays import Array, Flags, Floats, Ints
from disjunct.expressions.inputs import from_values, kind_of
from disjunct.expressions.sources import Inputs, derived_cells
from disjunct.rules.conditions import Condition, Either, Rule, column_conditions, columns_of
from disjunct.rules.factors import Factor, Flat, Ramp
from disjunct.rules.tables import PointsTable
from disjunct.table.schema import Schema
from disjunct.what_if.moves import Moves

Cells = dict[int, Floats]  # by column. They broadcast to [row, a place on each axis]


class Rows(NamedTuple):
    values: Floats
    inputs: Inputs

    def take(self, rows: Ints) -> "Rows":
        inputs = {name: cells.gather(rows) for name, cells in self.inputs.items()}
        return Rows(self.values.take(rows, axis=1), inputs)


class Axis(NamedTuple):
    number: int  # of the column, among those that are named
    moves: Moves
    cells: Floats  # [place - 1]: one move's
    places: Ints  # [move]


@dataclass(frozen=True, eq=False)
class JointRule:
    """A rule whose gain depends on the row. Its factor's points count toward the risk."""

    factor: Factor
    schema: Schema
    axes: list[Axis]

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(1 + len(axis.cells) for axis in self.axes)

    @property
    def size(self) -> int:
        return prod(self.shape)

    def gains(self, rows: Rows) -> Floats:
        """[row, a place on each axis]"""
        cells = {each: self._cells(each, rows) for each in columns_of([self.factor.rule])}
        n_rows = rows.values.shape[1]
        activations = np.broadcast_to(_activations(self.factor, cells), (n_rows, *self.shape))
        unmoved = activations[(slice(None), *(slice(1) for _ in self.axes))]
        return np.asarray((unmoved - activations) * self.factor.points)

    def _cells(self, column: int, rows: Rows) -> Floats:
        if self.schema[column].expression is not None:
            return self._derived_cells(column, rows)
        own = rows.values[column]
        for index, axis in enumerate(self.axes):
            if axis.moves.column == column:
                return self._along(index, own, axis.cells)
        return self._by_row(own)

    def _derived_cells(self, column: int, rows: Rows) -> Floats:
        """Its expression is computed for every row and every combination of its inputs' moves."""
        expression = self.schema[column].expression
        assert expression is not None
        n_rows = rows.values.shape[1]
        index_of = {axis.moves.described.name: index for index, axis in enumerate(self.axes)}
        series = {}
        positions = {}  # in that series
        for each in expression.inputs:
            series[each.name] = rows.inputs[each.name]
            positions[each.name] = self._by_row(np.arange(n_rows))
            if each.name in index_of:
                index = index_of[each.name]
                moved = as_input(self.axes[index].moves, self.axes[index].cells)
                series[each.name] = pl.concat([series[each.name], moved])
                added = n_rows + np.arange(len(moved))
                positions[each.name] = self._along(index, np.arange(n_rows), added)

        shape = np.broadcast_shapes(*(each.shape for each in positions.values()))
        inputs = {
            name: series[name].gather(np.broadcast_to(own, shape).ravel())
            for name, own in positions.items()
        }
        return derived_cells(self.schema[column], inputs).reshape(shape)

    def _by_row(self, own: Array) -> Array:
        return own.reshape(-1, *(1 for _ in self.axes))

    def _along(self, index: int, own: Array, moved: Array) -> Array:
        """Each row's own cell, and then the moved ones, along one axis."""
        both = np.column_stack([own, np.broadcast_to(moved, (len(own), len(moved)))])
        shape = [-1 if each == index else 1 for each in range(len(self.axes))]
        return both.reshape(len(own), *shape)


def as_input(moves: Moves, cells: Floats) -> pl.Series:
    """These cells of a named column, as an expression reads them."""
    if kind_of(moves.described) == "text":
        return pl.Series(moves.described.levels).gather(cells.astype(np.int64))
    return from_values(moves.described, cells)


def joint_rule(factor: Factor, schema: Schema, named: Sequence[Moves]) -> JointRule:
    """Without axes, if it reads none of the named columns."""
    columns = columns_of([factor.rule])
    derived = [schema[each] for each in columns if schema[each].expression is not None]
    inputs = {name for each in derived for name in each.source_names}
    axes = []
    for number, moves in enumerate(named):
        if moves.described.name in inputs:
            axes.append(Axis(number, moves, moves.cells, 1 + np.arange(len(moves))))
        elif moves.column in columns:
            seen = _as_seen_by(factor, moves)
            _, firsts, kinds = np.unique(seen, axis=1, return_index=True, return_inverse=True)
            axes.append(Axis(number, moves, moves.cells[firsts], 1 + kinds))
    return JointRule(factor, schema, axes)


def points_on(factor: Factor, column: int, cells: Floats) -> Floats:
    """Of a rule that reads this column alone."""
    return factor.points * _activations(factor, {column: cells})


def _as_seen_by(factor: Factor, moves: Moves) -> Floats:
    """[each thing that the rule asks of this column, move]"""
    cells = {moves.column: moves.cells}
    asked = [each for each in column_conditions([factor.rule]) if each.column == moves.column]
    seen = [1.0 * _holds(each, cells) for each in asked]
    if isinstance(factor, Ramp) and factor.column == moves.column:
        seen.append(_activations(structs.replace(factor, within=()), cells))
    return np.array(seen)


def _activations(factor: Factor, cells: Cells) -> Floats:
    """As a factor's own, but each condition is worked out only along its own axis."""
    if isinstance(factor, Flat):
        return 1.0 * _all_hold(factor.rule, cells)
    if isinstance(factor, PointsTable):
        return _on_one_column(factor.activations, factor.column, cells)
    slope = structs.replace(factor, within=())
    return _on_one_column(slope.activations, factor.column, cells) * _all_hold(factor.within, cells)


def _all_hold(rule: Rule, cells: Cells) -> Flags:
    return reduce(np.logical_and, (_holds(each, cells) for each in rule), np.array(True))


def _holds(condition: Condition, cells: Cells) -> Flags:
    if isinstance(condition, Either):
        return reduce(np.logical_or, (_all_hold(each, cells) for each in condition.options))
    return _on_one_column(condition.holds, condition.column, cells)


def _on_one_column(function: Callable[[Floats], Array], column: int, cells: Cells) -> Array:
    own = cells[column]
    rows = np.broadcast_to(own.ravel(), (column + 1, own.size))  # as `rows_with`, but no copy
    return function(rows).reshape(own.shape)
