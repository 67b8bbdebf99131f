"""Put in how each column is read from a table, or computed, as `predict` would do it."""

from collections import defaultdict
from dataclasses import replace

from disjunct.export.nodes import amounts
from disjunct.export.nodes.answers import lookup
from disjunct.export.nodes.levels import LevelReader, are_numbers
from disjunct.expressions.inputs import kind_of, level_meaning, text_gaps, value_of
from disjunct.expressions.nodes import (
    MICROSECONDS,
    Node,
    among,
    case,
    condition,
    in_order,
    joined,
    named,
    operation,
    pairs,
    rewritten,
)
from disjunct.expressions.plain import negated, on_text, plain
from disjunct.io.inference.level_codes import as_number
from disjunct.table.cell_options import numeric_codes
from disjunct.table.schema import TRUTH_LEVELS, Column, Expression, Schema

OTHER_NUMBER = -1e300  # stands for a word among levels that are numbers


class Cells:
    """Reads the columns of these `roots`. `missing` are the user's own codes for a gap.

    To a tree, a new level is a gap, so `unseen_as_gaps`. An engine that `widens_singles` has no
    float32.
    """

    def __init__(
        self,
        roots: list[Node],
        schema: Schema,
        missing: tuple[str, ...],
        unseen_as_gaps: bool = False,
        widens_singles: bool = False,
    ) -> None:
        self.missing = missing
        self.unseen_as_gaps = unseen_as_gaps
        self.widens_singles = widens_singles
        self.read_columns: list[Node] = []  # the named parts, once they are bound
        self.derived_columns: list[Node] = []
        self._schema = schema
        self._done: dict[Node, Node] = {}
        self._readers: dict[Node, LevelReader] = {}
        # Only some of a column's levels matter, and few rules tell a new one from a gap.
        self._constants: dict[Column, set[float | str]] = defaultdict(set)
        self._tested_for_gaps: set[Column] = set()
        for node in in_order(roots):
            if node.operands and node.operands[0].operation == "value":
                self._note_use(node, node.operands[0].column)

    def _note_use(self, node: Node, column: Column) -> None:
        self._constants[column].update(node.value if isinstance(node.value, tuple) else ())
        self._constants[column].update(each.number for each in node.operands if each.is_constant)
        if node.operation != "IN":
            self._tested_for_gaps.add(column)

    def bound(self, root: Node) -> Node:
        """With its reading in place of each column."""
        return rewritten(root, self._bind, self._done)

    def bare(self, root: Node) -> Node:
        """The same for a condition that must stand alone, without named parts."""

        def shortened(node: Node) -> Node:
            reader = self._readers.get(node.operands[0]) if node.operands else None
            if reader and node.operation == "IN":
                return reader.is_among(list(map(str, node.listed)))
            if reader and node.operation == "IS NULL":
                return joined("OR", [condition("IS NULL", reader.text), negated(reader.is_filled)])
            return node

        return rewritten(self.bound(root), shortened, {})

    def _bind(self, node: Node) -> Node:
        if node.operation == "value":
            expression = node.column.expression
            return self._derived(node.column, expression) if expression else self._read(node.column)
        if node.operation == "input":
            return self._input(node.column)
        if node.operation == "has text":
            return amounts.is_filled(node.column, self.missing)
        # Levels that are read as numbers are compared with numbers.
        if node.operation in ("IN", "NOT IN") and node.operands[0].kind == "number":
            return replace(node, value=tuple(map(_as_double, node.listed)))
        if node.operation == "lookup" and node.operands[0].kind == "number":
            results = [(_as_double(key), result) for key, result in pairs(node.listed)]
            return lookup(node.operands[0], results)
        return node

    def _input(self, column: Column) -> Node:
        """Text as an expression takes it."""
        text = on_text("TRIM", amounts.text_of(column))
        gaps = sorted({*text_gaps(column), *self.missing, *column.gap_codes})
        value = named(case([(among(text, gaps, "NOT IN"), text)]), f"text {column.name}")
        self.read_columns.append(value)
        return value

    def _read(self, column: Column) -> Node:
        if column.is_date:
            value = named(amounts.read_moment(column, self.missing), column.name)
        elif column.kind == "numeric" or are_numbers(column):
            value = named(self._number(column), column.name)
        else:
            value = self._level(self._level_reader(column))
        self.read_columns.append(value)
        return value

    def _derived(self, column: Column, expression: Expression) -> Node:
        value = self.bound(derived_value(column, self._schema))
        if column.kind == "nominal" and not expression.is_condition:
            reader = LevelReader(column, named(value), missing=())
            if are_numbers(column):
                value = self._numbered_level(operation("NUMBER", reader.trimmed), reader)
                value = named(value, column.name)
            else:
                value = self._level(reader)
        else:
            value = named(value, column.name)
        self.derived_columns.append(value)
        return value

    def _number(self, column: Column) -> Node:
        number = amounts.read_number(column, self.missing)
        if self.widens_singles:
            cuts = column.levels or self._constants[column]
            number = amounts.with_singles_mended(number, column, map(_as_double, cuts))
        if column.levels:
            number = self._numbered_level(number, self._level_reader(column))
        return amounts.without_codes(number, numeric_codes(self.missing))

    def _level_reader(self, column: Column) -> LevelReader:
        return LevelReader(column, amounts.text_of(column), (*self.missing, *column.gap_codes))

    def _level(self, reader: LevelReader) -> Node:
        column = reader.column
        levels = set(map(str, self._constants[column]))
        if self.unseen_as_gaps or reader.codes.is_two_way:  # an expression may read yes or no
            levels = set(column.levels)
        tells_others = column in self._tested_for_gaps and not self.unseen_as_gaps
        value = named(reader.level(levels, tells_others), column.name)
        self._readers[value] = reader
        return value

    def _numbered_level(self, number: Node, reader: LevelReader) -> Node:
        if self.unseen_as_gaps:
            return case([(among(number, map(_as_double, reader.column.levels)), number)])
        return operation("COALESCE", number, case([(reader.is_filled, OTHER_NUMBER)]))


def has_text(column: Column) -> Node:
    """Whether a cell among numbers or dates holds anything but a word or a code for a gap."""
    return Node("has text", "condition", value=column)


def derived_value(column: Column, schema: Schema) -> Node:
    """A derived column, from the values of the others and the "input" of any that is text."""
    from disjunct.expressions.checking import node_of  # sqlglot is slow to import

    assert column.expression is not None
    own_columns = {each.name: each for each in schema if each.expression is None}

    def read(node: Node) -> Node:
        if node.operation != "column":
            return node
        if kind_of(node.column) == "text":
            return replace(node, operation="input")
        value = value_of(own_columns[node.column.name])
        if kind_of(node.column) == "condition":
            yes, no = (among(value, [level_meaning(node.column, each)]) for each in (True, False))
            return named(case([(yes, 1), (no, 0)]))
        if node.column.is_date:
            return named(operation("FLOOR", value * MICROSECONDS + 0.5))
        return value

    value = rewritten(plain(node_of(column.expression)), read, {})
    if value.kind == "condition":
        return case([(value, TRUTH_LEVELS[1]), (negated(value), TRUTH_LEVELS[0])])
    return value / MICROSECONDS if column.is_date else value


def _as_double(listed: float | str) -> float:
    return float(as_number(listed) or 0) if isinstance(listed, str) else listed
