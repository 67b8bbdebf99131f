"""Carry a policy's directions and gaps over to the columns that are derived from its columns.

Otherwise a ratio could undo what the policy promises of its parts. How an expression follows an
input is found by trying it: each training row is given other rows' values of that input.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import polars as pl

from disjunct._arrays import Floats
from disjunct.errors import DisjunctError
from disjunct.expressions.computing import computed
from disjunct.policy.binding import constraints_of, with_own_names
from disjunct.policy.constraints import ColumnConstraints
from disjunct.policy.places import column_place
from disjunct.policy.records import Policy
from disjunct.rules.conditions import Levels
from disjunct.table.problem import Problem
from disjunct.table.schema import Column, Expression, underived

TRIED_PAIRS = 50_000  # of rows; a reversal that is rarer than this is missed


def with_inherited_demands(
    column: Column, policy: Policy, problem: Problem, read: Callable[[Column], pl.Series]
) -> Column:
    """`read` gives an input's cells on the problem's rows."""
    expression = column.expression
    assert expression is not None
    features = underived(problem.table.schema)
    with_derived = (*features, *map(Column, policy.derived))
    policy = with_own_names(policy, with_derived, problem.not_features)
    own = policy.on(column.name)
    directions = {own.direction} - {"any"}
    gap_rules = {own.missing} & {"worst", "average"}

    for position, bound in constraints_of(policy, features, has_tables=False).pairs:
        name = features[position].name
        if name not in column.source_names:
            continue
        trial = _Trial(expression, name, read, problem.table.n_rows)
        if bound.direction:
            ranks = _ranks(problem.table.values[position], bound)
            moves = trial.moves(ranks * bound.direction)
            directions |= {"up" if move > 0 else "down" for move in moves}
            if len(directions) > 1 or (moves and trial.is_text):
                raise _clash(column, "direction", name)
        missing = policy.on(name).missing
        if missing in ("worst", "average"):
            gap_rules.add(missing)
            if len(gap_rules) > 1 or not trial.keeps_gaps():
                raise _clash(column, "missing", name)
            expression = replace(expression, missing=missing)

    if directions:
        expression = replace(expression, direction=directions.pop())
    return replace(column, expression=expression)


class _Trial:
    """The expression on some rows, with one input changed."""

    def __init__(
        self, expression: Expression, name: str, read: Callable[[Column], pl.Series], n_rows: int
    ) -> None:
        self.expression = expression
        self.name = name
        self.inputs = {column.name: read(column) for column in expression.inputs}
        self.rows, self.donors = np.random.default_rng(0).integers(n_rows, size=(2, TRIED_PAIRS))
        self.before = self._with(self.inputs[name].gather(self.rows))
        self.is_text = self.before.dtype == pl.String

    def moves(self, risks: Floats) -> set[int]:
        """1 if it ever rises as the input gets riskier, and -1 if it ever falls."""
        after = self._with(self.inputs[self.name].gather(self.donors))
        rises = (after > self.before).cast(pl.Float64) - (after < self.before).cast(pl.Float64)
        agreement = rises.to_numpy() * np.sign(risks[self.donors] - risks[self.rows])
        return {move for move in (1, -1) if (agreement == move).any()}

    def keeps_gaps(self) -> bool:
        """Whether it is missing wherever the input is."""
        after = self._with(self.inputs[self.name].clear(TRIED_PAIRS))
        return after.null_count() == TRIED_PAIRS

    def _with(self, cells: pl.Series) -> pl.Series:
        def read(column: Column) -> pl.Series:
            return cells if column.name == self.name else self.inputs[column.name].gather(self.rows)

        return computed(self.expression, read)


def _ranks(cells: Floats, bound: ColumnConstraints) -> Floats:
    """The cells in the policy's order. A special code or an unlisted level has no place in it."""
    ranks = cells.copy()
    if bound.bands and isinstance(bound.bands[0], Levels):
        ranks[:] = np.nan
        for rank, band in enumerate(bound.bands):
            ranks[band.has_cells(cells)] = rank
    ranks[np.isin(cells, bound.special or ())] = np.nan
    return ranks


def _clash(column: Column, key: str, name: str) -> DisjunctError:
    return DisjunctError(
        f"With {column.name!r}, a model could not keep to the policy's {key} at "
        f"{column_place(name)} along with its other demands. Change the expression, or the policy."
    )
