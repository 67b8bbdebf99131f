"""The columns that a user's SQL may name, and those that it adds to them."""

from collections.abc import Iterable
from dataclasses import replace

from disjunct._text import without_controls
from disjunct.errors import DisjunctError, shortened, unknown
from disjunct.expressions.checking import node_of
from disjunct.expressions.inputs import as_input, column_node
from disjunct.expressions.nodes import Node, with_floors
from disjunct.expressions.standard import in_sql, in_words
from disjunct.table.schema import TRUTH_LEVELS, Column, Expression, Schema, loose_key, underived


class Scope:
    """`others` may be read although they are no features, as the time column is.

    `left_out` names all the columns that are no features, for errors.
    """

    def __init__(self, schema: Schema, left_out: Iterable[str] = (), others: Schema = ()) -> None:
        self.columns = list(schema)
        self._left_out = list(left_out)
        self._plain = {column.name: column for column in (*others, *underived(schema))}
        # A column that an expression reads already is read in that way by every other.
        self._inputs: dict[str, Column] = {}
        for column in schema:
            if column.expression is not None:
                self._inputs |= {each.name: each for each in column.expression.inputs}

    def has(self, name: str) -> bool:
        return self._own_name(name) is not None

    def node(self, name: str) -> Node:
        own_name = self._own_name(name)
        if own_name is None:
            raise self._why_unknown(name)
        if own_name in self._named():
            return node_of(self._named()[own_name])
        if own_name not in self._inputs:
            self._inputs[own_name] = as_input(self._plain[own_name])
        return column_node(self._inputs[own_name])

    def position_of(self, node: Node) -> int | None:
        """Of the column that holds this node's values, if any does."""
        name = node.column.name if node.operation == "column" else None
        sql = in_sql(node)
        for position, column in enumerate(self.columns):
            own = column.expression
            if own is None and column.name == name:
                return position
            if own is not None and own.sql == sql:
                return position
            if own and own.floored and own.sql == in_sql(with_floors(node, own.floored)):
                return position
        return None

    def column_for(self, node: Node) -> int:
        """The same. If none does, one is added for the rule that it is a part of."""
        position = self.position_of(node)
        if position is not None:
            return position
        self.columns.append(derived_column(in_words(node), node, in_rule=True))
        return len(self.columns) - 1

    def add_named(self, name: str, node: Node) -> None:
        taken = [*self._names(), *self._left_out]
        if loose_key(name) in map(loose_key, taken):
            raise DisjunctError(f"there is a column called {name!r} already. Choose another name.")
        self.columns.append(derived_column(name, node))

    def add_level(self, position: int, level: str) -> int:
        """Returns its code."""
        column = self.columns[position]
        self.columns[position] = replace(column, levels=(*column.levels, level))
        return len(column.levels)

    def _named(self) -> dict[str, Expression]:
        return {
            column.name: column.expression
            for column in self.columns
            if column.expression is not None and not column.is_part_of_rule
        }

    def _names(self) -> list[str]:
        return list(dict.fromkeys([*self._plain, *self._inputs, *self._named()]))

    def _own_name(self, name: str) -> str | None:
        """This very name, or the only one that is like it."""
        names = self._names()
        if name in names:
            return name
        key = loose_key(name)
        alike = [n for n in names if key in (loose_key(n), loose_key(without_controls(n)))]
        return alike[0] if len(alike) == 1 else None

    def _why_unknown(self, name: str) -> DisjunctError:
        if loose_key(name) in map(loose_key, self._left_out):
            return DisjunctError(
                f"{name!r} is not learned from: it is the target, protected, the weight or "
                "ignored. Remove it."
            )
        return unknown("column", name, self._names())


def derived_column(name: str, node: Node, in_rule: bool = False) -> Column:
    """One of text has no levels until it is computed."""
    if not node.inputs():
        words = shortened(in_words(node))
        raise DisjunctError(f"{words} names no column, so all rows are alike in it.")
    is_condition = node.kind == "condition"
    expression = Expression(in_sql(node), node.inputs(), in_words(node), is_condition, in_rule)
    if is_condition:
        return Column(name, "nominal", TRUTH_LEVELS, is_ordered=True, expression=expression)
    if node.kind == "text":
        return Column(name, "nominal", expression=expression)
    return Column(name, is_date=node.kind == "date", expression=expression)
