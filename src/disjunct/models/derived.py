"""Add to a problem the columns that the policy derives, and those that the user's rules need.

An expression learns nothing from the rows, so it is computed once, for every fold.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from disjunct import limits
from disjunct._arrays import Floats
from disjunct.errors import DisjunctError, Note
from disjunct.expressions.inputs import from_text, from_values, kind_of
from disjunct.io.inference.cells import TextColumn
from disjunct.models.spec import FitSpec
from disjunct.models.treatments import for_treatment
from disjunct.policy.binding import with_own_names
from disjunct.policy.places import at, derived_place, rule_place
from disjunct.policy.records import NO_POLICY, Policy
from disjunct.table.problem import Problem
from disjunct.table.schema import Column, Schema

if TYPE_CHECKING:  # sqlglot is slow to import, so only a fit that has SQL to read waits for it
    from disjunct.rules.parse import Parser


@dataclass(frozen=True)
class InputTable:
    """The user's whole table, before any row or column was left out."""

    schema: Schema
    values_at: Callable[[int], Floats]
    text_at: Callable[[int], TextColumn]

    def read(self, column: Column) -> pl.Series:
        position = [each.name for each in self.schema].index(column.name)
        if kind_of(column) == "text":
            return from_text(column, self.text_at(position))
        return from_values(column, self.values_at(position))


def parser_for(problem: Problem, others: Schema = ()) -> "Parser":
    from disjunct.expressions.scope import Scope
    from disjunct.rules.parse import Parser

    return Parser(Scope(problem.table.schema, problem.not_features, others))


def with_derived(problem: Problem, spec: FitSpec, source: InputTable) -> Problem:
    policy = spec.policy or NO_POLICY
    if not policy.derived and not policy.rules and spec.rules is None:
        return problem
    from disjunct.expressions.checking import Checker
    from disjunct.expressions.syntax import one_statement
    from disjunct.policy.inheritance import Inheritance
    from disjunct.rules.rules_file import parse_factors

    others = _usable_beside_features(problem, source)
    scope = parser_for(problem, others).scope
    for name, sql in policy.derived.items():
        with at(derived_place(name)):
            scope.add_named(name, Checker(scope).node(one_statement(sql)))
    # These come first, since a rule may name one of their levels.
    problem = _with_columns(problem, scope.columns, spec, source)

    parser = parser_for(problem, others)
    if spec.rules is not None:
        parse_factors(spec.rules, parser, bool(for_treatment(spec, spec.treatment).ramps))
    for index, rule in enumerate(policy.rules):
        with at(rule_place(index)):
            parser.line(rule.where)
    problem = _with_columns(problem, parser.scope.columns, spec, source)
    schema = problem.table.schema
    implied = Inheritance(_spelled(policy, schema, problem), schema).notes()
    return replace(problem, notes=(*problem.notes, *parser.notes, *implied))


def _spelled(policy: Policy, schema: Schema, problem: Problem) -> Policy:
    return with_own_names(policy, schema, problem.not_features)


def _usable_beside_features(problem: Problem, source: InputTable) -> Schema:
    """The time, the group and identifiers. None is learned from, but a team's rule may read one."""
    barred = {problem.target.name, problem.roles.weight, problem.roles.follow_up}
    barred |= set(problem.roles.protected)
    usable = set(problem.left_out) - barred
    return tuple(each for each in source.schema if each.name in usable and each.kind != "ignored")


def _with_columns(
    problem: Problem, columns: list[Column], spec: FitSpec, source: InputTable
) -> Problem:
    """`columns` are the problem's own, perhaps with more levels, and then those to compute."""
    from disjunct.policy.floors import with_needed_floors

    def read(column: Column) -> pl.Series:
        return source.read(column).gather(problem.rows)

    table = problem.table
    policy = _spelled(spec.policy or NO_POLICY, tuple(columns), problem)
    schema = columns[: len(table.schema)]
    new_cells = []
    notes = []
    for column in columns[len(table.schema) :]:
        column, cells = _computed(with_needed_floors(column, policy, tuple(columns), table), read)
        schema.append(column)
        new_cells.append(cells)
        if np.isnan(cells).all():
            notes.append(Note(f"{column.name!r} is missing in every row.", kind="warning"))
    values = np.vstack([table.values, *new_cells]) if new_cells else table.values
    table = replace(table, schema=tuple(schema), values=values)
    return replace(problem, table=table, notes=(*problem.notes, *notes))


def _computed(column: Column, read: Callable[[Column], pl.Series]) -> tuple[Column, Floats]:
    from disjunct.expressions.computing import as_cells, computed, text_column

    assert column.expression is not None
    result = computed(column.expression, read)
    if result.dtype != pl.String:
        return column, as_cells(column, result)
    with_levels, cells = text_column(column.name, result).as_levels(keep_case=True)
    if not 1 <= len(with_levels.levels) <= limits.LEVELS:
        with at(derived_place(column.name)):
            raise DisjunctError(
                f"It has {len(with_levels.levels):,} levels, and a column may have from 1 to "
                f"{limits.LEVELS:,}. Change it."
            )
    return replace(with_levels, expression=column.expression), cells
