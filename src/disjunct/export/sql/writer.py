"""Plain nodes as SQL. Each named part becomes a working column of an earlier step."""

import re
from collections.abc import Callable
from typing import NamedTuple

from disjunct.export.sql.dialects import Dialect
from disjunct.expressions.calendar import in_arithmetic
from disjunct.expressions.nodes import COMPARISONS, PART, Node, as_node, in_order, pairs, rewritten
from disjunct.expressions.patterns import ESCAPE, respelled
from disjunct.expressions.standard import DATES, binding
from disjunct.io.inference.level_codes import LevelCodes
from disjunct.io.writers import unused_name
from disjunct.table.schema import Column, number_text

TERMS_PER_GROUP = 50  # well within every engine's limits, such as SQLite's 127 arguments
LONGEST_DECIMAL = 15  # characters. An engine may round a longer one on its way to a double
LARGEST_WHOLE = 1e9  # the sum of two such fits in 32 bits
_ARITHMETIC = ("+", "-", "*", "/")
_CHOICES = ("case", "COALESCE", "NULLIF", "SUM", "MAX", "noted", "named", "ABS", "FLOOR")
_TAKE_DOUBLES = ("SQRT", "EXP", "LN", "POWER")
_GIVE_DOUBLES = ("*", "/", "null", "typed", "NUMBER", "SECONDS", *_TAKE_DOUBLES)


class Step(NamedTuple):
    name: str
    columns: dict[str, str]  # each one's SQL, by its name


class Writer:
    """`prefix` stands before the table's own columns, of which none may be called as in `taken`.

    The tree's numbers are doubles, but SQL's may be whole or decimal, and those divide otherwise.
    So it follows which are doubles for certain, and casts where an operation has none.
    """

    def __init__(self, dialect: Dialect, prefix: str = "", taken: set[str] | None = None) -> None:
        self.dialect = dialect
        self.spell = dialect.spell
        self.steps: list[Step] = []
        self._prefix = prefix
        self._taken = taken or set()
        self._first_open_step = 0
        self._texts: dict[Node, str] = {}
        self._steps_needed: dict[Node, int] = {}
        self._doubles: set[Node] = set()
        self._with_calendar: dict[Node, Node] = {}

    def write(self, root: Node) -> str:
        root = self.prepared(root)
        for node in in_order([root], self._texts):
            needed = max((self._steps_needed[each] for each in node.operands), default=0)
            if node.operation == "named":
                self._add_column(node, max(needed, self._first_open_step))
                continue
            self._texts[node] = self._text(node)
            self._steps_needed[node] = needed
            self._note_type(node)
        return self._texts[root]

    def add_step(self, name: str, parts: list[Node]) -> None:
        """Keep these named parts together, after all that was written before."""
        parts = [self.prepared(part) for part in parts]
        for part in parts:
            self.write(part.operands[0])
        if new := [part for part in dict.fromkeys(parts) if part not in self._texts]:
            self.steps.append(Step(name, {}))
            for part in new:
                self._add_column(part, len(self.steps) - 1)
        self._first_open_step = len(self.steps)

    def prepared(self, node: Node) -> Node:
        """With the calendar in arithmetic, unless the dialect has functions for it."""
        has_calendar = "MONTHS" in self.dialect.spellings
        return node if has_calendar else rewritten(node, in_arithmetic, self._with_calendar)

    def _add_column(self, node: Node, step: int) -> None:
        if step == len(self.steps):
            self.steps.append(Step(f"working_{step + 1}", {}))
        stem = f"{PART} {len(self._taken)}" if node.text == PART else node.text
        slug = re.sub("[^a-z0-9]+", "_", stem.lower()).strip("_")[:30]  # short enough for all
        name = unused_name(f"dj_{slug or len(self._taken)}", self._taken)
        self._taken.add(name)
        self.steps[step].columns[name] = self._texts[node.operands[0]]
        self._texts[node] = name
        self._steps_needed[node] = step + 1
        self._note_type(node)

    def _note_type(self, node: Node) -> None:
        are_doubles = [each in self._doubles for each in node.operands if each.kind != "condition"]
        if node.is_constant:
            is_double = node.kind != "text" and not _is_whole(node.number)
        elif node.operation in ("+", "-"):
            is_double = any(are_doubles)
        elif node.operation in _CHOICES:
            is_double = all(are_doubles)  # in SQLite, each row's result has its own type
        else:
            is_double = node.operation in _GIVE_DOUBLES
        if is_double:
            self._doubles.add(node)

    def _text(self, node: Node) -> str:
        operation = node.operation
        parts = [self._texts[each] for each in node.operands]
        if node.kind == "condition":
            return self._condition(node, parts)
        if isinstance(node.value, Column):
            return self._cell(operation, node.value, parts)
        if operation in _ARITHMETIC:
            return self._infix(node)
        match operation:
            case "constant":
                return self._constant(node)
            case "null":  # a bare NULL has no type, which some engines need
                return self.spell("text" if node.kind == "text" else "double", "NULL")
            case "case":
                return f"CASE {' '.join(self._case_lines(node))} END"
            case "lookup":
                listed = [self._constant(as_node(each)) for each in node.listed]
                whens = [f"WHEN {key} THEN {result}" for key, result in pairs(listed)]
                return f"CASE {parts[0]} {' '.join(whens)} END"
            case "noted" if node.operands[0].operation == "case":
                lines = "\n    ".join(self._case_lines(node.operands[0]))
                return f"/* {node.text} */ CASE\n    {lines} END"
            case "noted":
                return f"/* {node.text} */ {parts[0]}"
            case "SUM":
                plus = "\n  + " if node.operands[0].operation == "noted" else " + "
                parts = [
                    f"({text})" if each.operation in ("+", "-") else text
                    for each, text in zip(node.operands, parts, strict=True)
                ]
                return _grouped(parts, lambda group: f"({plus.join(group)})")
            case "MAX":
                return _grouped(parts, lambda group: self.spell("MAX", ", ".join(group)))
            case "||":
                return self.spell("||", self.spell("between texts").join(parts))
            case "DIGITS":
                return self.spell("text", self.spell("whole", parts[0]))
            case "MONTHS":
                return self.spell("MONTHS", self.spell("day", f"({parts[0]})"))
            case "FIRST_DAY":
                return self.spell("FIRST_DAY", f"({parts[0]})")
        if operation in _TAKE_DOUBLES:
            parts[0] = self._as_double(node.operands[0])
        return self.spell(operation, *parts)

    def _condition(self, node: Node, parts: list[str]) -> str:
        word = node.operation
        if word in ("AND", "OR"):
            tests = [
                f"({text})" if each.operation in ("AND", "OR") else text
                for each, text in zip(node.operands, parts, strict=True)
            ]
            return f" {word} ".join(tests) or ("1 = 1" if word == "AND" else "1 = 0")
        if word in COMPARISONS:
            return self._infix(node)
        if word in ("IN", "NOT IN"):
            operand = node.operands[0]
            listed = [self._beside(operand, as_node(each)) for each in node.listed]
            if operand.operation == "exact":
                listed = [self.spell("exact", each) for each in listed]
            if len(listed) == 1:
                return f"{parts[0]} {'=' if word == 'IN' else '<>'} {listed[0]}"
            return f"{parts[0]} {word} ({', '.join(listed)})"
        if word in ("LIKE", "NOT LIKE"):
            like = self.spell("LIKE", parts[0], *map(self.dialect.string, _patterns(node.text)))
            return like if word == "LIKE" else f"NOT ({like})"
        return f"{parts[0]} {word}"

    def _infix(self, node: Node) -> str:
        left, right = node.operands
        texts = [self._beside(right, left), self._beside(left, right)]
        if node.operation in ("*", "/") and not self._doubles.intersection(node.operands):
            texts[0] = self._as_double(left)
        elif binding(left) < binding(node):
            texts[0] = f"({texts[0]})"
        if binding(right) <= binding(node):
            texts[1] = f"({texts[1]})"
        return f" {node.operation} ".join(texts)

    def _beside(self, other: Node, node: Node) -> str:
        """Beside a double, a constant is written as a person would."""
        if not node.is_constant:
            return self._texts[node]
        if node.kind != "text" and other in self._doubles and not other.is_constant:
            text = number_text(node.number)
            if len(text) <= LONGEST_DECIMAL:
                return text + _date_comment(node)
        return self._constant(node)

    def _as_double(self, node: Node) -> str:
        if node.is_constant:
            return self._literal(node)
        text = self._texts[node]
        return text if node in self._doubles else self.spell("double", text)

    def _constant(self, node: Node) -> str:
        if node.kind == "text":
            return self.dialect.string(node.text)
        if _is_whole(node.number):
            return number_text(node.number) + _date_comment(node)
        return self._literal(node)

    def _literal(self, node: Node) -> str:
        """With an exponent, which makes it a double."""
        text = repr(node.number)
        text = text if "e" in text else f"{text.removesuffix('.0')}e0"
        return self.spell("literal", text) + _date_comment(node)

    def _case_lines(self, node: Node) -> list[str]:
        parts = [self._texts[each] for each in node.operands]
        lines = [f"WHEN {test} THEN {result}" for test, result in pairs(parts)]
        if node.operands[-1].operation != "null":
            lines.append(f"ELSE {parts[-1]}")
        return lines

    def _cell(self, operation: str, column: Column, from_text: list[str]) -> str:
        cell = self.dialect.column(column.table_name, self._prefix)
        if operation == "stored":
            return self.spell("stored", cell)
        if operation == "text":
            text = self.spell("text", cell)
            is_yes_or_no = column.levels and LevelCodes(column).is_two_way
            return self.spell("yes or no", text) if is_yes_or_no else text
        has_own_test = column.is_date and "is date text" in self.dialect.spellings
        is_text = self.spell("is date text" if has_own_test else "is text", cell)
        if operation == "if text":
            return f"CASE WHEN {is_text} THEN {from_text[0]} END"
        typed = self.spell("typed date" if column.is_date else "typed number", cell)
        if column.unit:
            typed = self.spell("typed duration", cell, typed)
        value = f"CASE WHEN {is_text} THEN {from_text[0]} ELSE {typed} END"
        return value if column.is_date else self.spell("without NaN", value)


def _is_whole(value: float) -> bool:
    return value.is_integer() and abs(value) < LARGEST_WHOLE


def _date_comment(constant: Node) -> str:
    return f" /* {DATES.show(constant.number)} */" if constant.kind == "date" else ""


def _patterns(pattern: str) -> list[str]:
    """As it is kept, for GLOB, with a backslash as its escape, and where [ would open a set."""
    return [
        pattern,
        respelled(pattern, "*", "?", lambda each: f"[{each}]" if each in "*?[" else each),
        respelled(pattern, "%", "_", lambda each: f"\\{each}" if each in "%_\\" else each),
        pattern.replace("[", f"{ESCAPE}["),
    ]


def _grouped(terms: list[str], join: Callable[[list[str]], str]) -> str:
    """Engines limit both the depth of an expression and a function's arguments."""
    while len(terms) > 1:
        starts = range(0, len(terms), TERMS_PER_GROUP)
        groups = [terms[start : start + TERMS_PER_GROUP] for start in starts]
        terms = [join(group) if len(group) > 1 else group[0] for group in groups]
    return terms[0]
