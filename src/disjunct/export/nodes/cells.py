"""How each column is read from a table, as `predict` would read it.

A cell that has a type is taken as it is. Only one that is text is cleaned. An export cannot know
which it will get, so a "typed" node holds the way from text, and the engine's type decides. The
leaf "text" is a cell's text. NUMBER and SECONDS read a plain number and an ISO date, or give a gap.
"""

import re
from collections import defaultdict
from dataclasses import replace

import numpy as np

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
    named,
    operation,
    pairs,
    rewritten,
)
from disjunct.expressions.plain import like, negated, on_text, plain
from disjunct.io.inference.dates import read_date
from disjunct.io.inference.level_codes import as_number
from disjunct.table.cell_options import numeric_codes
from disjunct.table.schema import TRUTH_LEVELS, Column, Schema

READ_FORMS = ("aaa-99", "aaa-9999")  # of dates, beside those of padded digits
LARGEST_SINGLE = 1e38  # roughly, of a float32
OTHER_NUMBER = -1e300  # stands for a word among levels that are numbers
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


class Cells:
    """Reads the columns of these `roots`. `missing` are the user's own codes for a gap.

    To a tree, a new level is a gap, so `unseen_as_gaps`. And an engine that `widens_singles` keeps
    a float32's 0.3 as 0.30000001, which would be past a cut at 0.3.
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
            reader = self._readers.get(node.operands[0]) if node.operation == "IN" else None
            return reader.is_among(list(map(str, node.listed))) if reader else node

        return rewritten(self.bound(root), shortened, {})

    def _bind(self, node: Node) -> Node:
        if node.operation == "value":
            return self._value(node.column)
        if node.operation == "input":
            column = node.column
            text = on_text("TRIM", text_of(column))
            gaps = sorted({*text_gaps(column), *self.missing, *column.gap_codes})
            self.read_columns.append(
                named(case([(among(text, gaps, "NOT IN"), text)]), f"text {column.name}")
            )
            return self.read_columns[-1]
        if node.operation in ("IN", "NOT IN") and node.operands[0].kind == "number":
            return replace(node, value=tuple(map(_as_double, node.listed)))
        if node.operation == "lookup" and node.operands[0].kind == "number":
            results = [(_as_double(key), result) for key, result in pairs(node.listed)]
            return lookup(node.operands[0], results)
        return node

    def _value(self, column: Column) -> Node:
        is_derived = column.expression is not None
        reader = None
        if is_derived:
            value = self.bound(derived_value(column, self._schema))
        if column.kind == "nominal" and not (column.expression and column.expression.is_condition):
            gap_codes = () if is_derived else (*self.missing, *column.gap_codes)
            reader = LevelReader(column, named(value) if is_derived else text_of(column), gap_codes)
            value = self._level(reader)
        elif not is_derived:
            value = self._date(column) if column.is_date else self._number(column)
        value = named(value, column.name)
        if reader and value.kind == "text":
            self._readers[value] = reader
        (self.derived_columns if is_derived else self.read_columns).append(value)
        return value

    def _level(self, reader: LevelReader) -> Node:
        column = reader.column
        tells_new_levels = column in self._tested_for_gaps and not self.unseen_as_gaps
        if not are_numbers(column):
            # An expression may read either level of a yes or no.
            needs_all = self.unseen_as_gaps or reader.codes.is_two_way
            levels = column.levels if needs_all else set(map(str, self._constants[column]))
            return reader.level(levels, tells_new_levels)
        number = operation("NUMBER", reader.trimmed)
        if column.expression is None:
            number = self._typed_number(column, number, set(map(_as_double, column.levels)))
        if self.unseen_as_gaps:
            return case([(among(number, map(_as_double, column.levels)), number)])
        if tells_new_levels:
            number = operation("COALESCE", number, case([(reader.is_filled, OTHER_NUMBER)]))
        return number if column.expression else _without(number, numeric_codes(self.missing))

    def _typed_number(self, column: Column, from_text: Node, cuts: set[float]) -> Node:
        number = Node("typed", "number", (from_text,), column)
        singles = _widened_singles(cuts) if self.widens_singles else []
        if not singles:
            return number
        return operation(
            "COALESCE", lookup(Node("stored", "number", value=column), singles), number
        )

    def _number(self, column: Column) -> Node:
        text = self._uncoded_text(column)
        changes = {}
        if column.form:
            thousands = "." if column.notation == "," else ","
            changes = dict.fromkeys([*"$€£¥ \xa0)", thousands], "") | {"(": "-", "%": "e-2"}
        if column.notation == ",":
            changes[","] = "."
        digits = text
        for old, new in changes.items():
            digits = on_text("REPLACE", digits, old, new)
        from_text = operation(
            "NUMBER", named(digits, f"digits {column.name}") if column.form else digits
        )
        if column.open_ends:
            from_text = operation("COALESCE", lookup(text, column.open_ends), from_text)
        number = self._typed_number(column, from_text, set(map(float, self._constants[column])))
        return _without(number, numeric_codes(self.missing))

    def _date(self, column: Column) -> Node:
        iso = Node("if text", "text", (_as_iso(self._uncoded_text(column), column),), column)
        from_text = operation("SECONDS", named(iso, f"iso {column.name}"))
        moments = [read_date(code, column.notation or "dmy") for code in self.missing]
        codes = [moment for moment in moments if moment is not None]
        return _without(Node("typed", "number", (from_text,), column), codes)

    def _uncoded_text(self, column: Column) -> Node:
        """Other codes are words, which are gaps anyway, or numbers, which are matched as such."""
        text = on_text("TRIM", text_of(column))
        codes = [
            code for code in self.missing if re.search("[0-9]", code) and not numeric_codes([code])
        ]
        return case([(among(text, codes, "NOT IN"), text)]) if codes else text


def text_of(column: Column) -> Node:
    return Node("text", "text", value=column)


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


def _without(value: Node, codes: list[float]) -> Node:
    for code in codes:
        value = operation("NULLIF", value, code)
    return value


def _widened_singles(cuts: set[float]) -> list[tuple[float, float]]:
    """What a float32 makes of each cut that it cannot hold exactly, with that cut."""
    numbers = sorted(cut for cut in cuts if abs(cut) < LARGEST_SINGLE)
    singles = {cut: np.float32(cut) for cut in numbers}
    return [
        (float(own), cut) for cut, own in singles.items() if float(str(own)) == cut != float(own)
    ]


def _as_iso(text: Node, column: Column) -> Node:
    """ISO text as it is, other dates turned round if training had such ones, and else a gap."""

    def part(start: int, length: int) -> Node:
        return on_text("SUBSTR", text, start, length)

    whens = []
    if "a" in column.form:  # Dec-2011 and Dec-11
        numbers = [(name, f"-{number:02}-01") for number, name in enumerate(_MONTHS, start=1)]
        month = lookup(on_text("LOWER", part(1, 3)), numbers)
        is_late = condition("<", operation("NUMBER", part(5, 2)), column.first_year % 100)
        whens.append((like(text, "___-____"), on_text("||", part(5, 4), month)))
        whens.append(
            (like(text, "___-__"), on_text("||", case([(is_late, "20")], "19"), part(5, 2), month))
        )
    dashed = on_text("REPLACE", text, "/", "-")
    if column.notation:
        day, month = (
            (part(4, 2), part(1, 2)) if column.notation == "mdy" else (part(1, 2), part(4, 2))
        )
        turned = on_text("||", part(7, 4), "-", month, "-", day, on_text("REST", text, 11))
        whens.append((like(on_text("REPLACE", dashed, ".", "-"), "__-__-____%"), turned))
    whens.append((like(dashed, "____-__-__%"), dashed))
    whens.append((like(text, "____-__"), on_text("||", text, "-01")))
    return case(whens)
