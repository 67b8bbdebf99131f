"""Let a ratio of amounts keep to a direction, even on a row where an amount is negative.

`debt / income` falls as income rises only while both are positive. So where that is all that stands
in the way, the expression reads a negative value as 0. That is done only for an input that had no
negative value in training, other than its special codes.
"""

from dataclasses import replace

import numpy as np

from disjunct.expressions.checking import node_of
from disjunct.expressions.courses import BOTH
from disjunct.expressions.nodes import with_floors
from disjunct.expressions.proofs import course_of
from disjunct.expressions.scope import derived_column
from disjunct.policy.records import Policy
from disjunct.table.schema import Column, Schema
from disjunct.table.table import Table


def with_needed_floors(derived: Column, policy: Policy, schema: Schema, table: Table) -> Column:
    """`schema` has all derived columns, and the policy's columns are spelled as in it."""
    expression = derived.expression
    assert expression is not None
    directed = {
        name
        for column in schema
        if policy.on(column.name).direction != "any"
        for name in column.source_names
    }
    if directed.isdisjoint(derived.source_names):
        return derived
    tree = node_of(expression)

    def proved(floors: list[str]) -> list[bool]:
        floored = with_floors(tree, floors)
        courses = [course_of(floored, name) for name in derived.source_names if name in directed]
        return [moves != BOTH for each in courses for moves in (each.moves, each.gap_moves)]

    floors = [name for name in derived.source_names if _is_amount(name, policy, table)]
    with_all = proved(floors)
    for name in derived.source_names:
        fewer = [each for each in floors if each != name]
        if proved(fewer) == with_all:
            floors = fewer
    if not floors:
        return derived
    floored = derived_column(derived.name, with_floors(tree, floors), expression.in_rule).expression
    assert floored is not None
    return replace(derived, expression=replace(floored, floored=tuple(floors)))


def _is_amount(name: str, policy: Policy, table: Table) -> bool:
    """Whether it holds numbers, of which none but its special codes is negative."""
    for column, cells in zip(table.schema, table.values, strict=True):
        if column.name == name and column.kind == "numeric" and not column.is_date:
            codes = [each for each in policy.on(name).special or () if not isinstance(each, str)]
            return bool(np.isin(cells[cells < 0], codes).all())
    return False
