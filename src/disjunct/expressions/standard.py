"""An expression on the table's own columns: as standard SQL, and as people read it.

The SQL is what a model saves, and what `where` shows. Read back, it gives the same nodes.
"""

import re

from disjunct.expressions.inputs import level_meaning
from disjunct.expressions.nodes import COMPARISONS, Node, floored, pairs
from disjunct.expressions.patterns import ESCAPE
from disjunct.table.cell_options import numeric_codes
from disjunct.table.schema import Column, loose_key, number_text

# How tightly each operation binds. Any other is written as a function, and needs no brackets.
_BINDING = {
    "OR": 1,
    "AND": 2,
    "not": 3,
    **dict.fromkeys([*COMPARISONS, "IN", "LIKE", "IS NULL"], 4),
    **dict.fromkeys(["+", "-", "||", "DATEADD"], 5),
    **dict.fromkeys(["*", "/"], 6),
    "negative": 7,
}
_TIGHTEST = 8
DATES = Column("", is_date=True)


def in_sql(node: Node) -> str:
    return _Sql().write(node)


def in_words(node: Node) -> str:
    return _Words().write(node)


def binding(node: Node) -> int:
    if node.operation == "column" and node.kind == "condition":
        return _BINDING["="]
    return _BINDING.get(node.operation, _TIGHTEST)


def string(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def one_or_zero(condition: str) -> str:
    return f"CASE WHEN {condition} THEN 1 WHEN NOT ({condition}) THEN 0 END"


def without_gap_codes(column: Column) -> str:
    """The column, made NULL where it holds one of the user's codes for a missing value."""
    text = identifier(column.table_name)
    if column.kind == "numeric" and not column.is_date:
        codes = [number_text(code) for code in numeric_codes(column.gap_codes)]
    else:
        codes = [string(code) for code in column.gap_codes]
    for code in codes:
        text = f"NULLIF({text}, {code})"
    return text


def level_spellings(column: Column, code: int) -> list[str]:
    level = column.levels[code]
    texts = [level, *(text for text in column.spellings if column.code(text) == code)]
    is_boolean = all(loose_key(each) in ("true", "false") for each in column.levels)
    if is_boolean:  # SQLite stores these as 1 and 0
        texts.append("1" if loose_key(level) == "true" else "0")
    return texts


class _Words:
    """Without the quotes and guards that only an engine needs."""

    def write(self, node: Node) -> str:
        operation = node.operation
        operands = node.operands
        own = binding(node)
        match operation:
            case "column":
                return self.column(node)
            case "constant":
                return _constant(node)
            case "null":
                return "NULL"
            case "as_number":
                return self.as_number(operands[0])
            case "/" | "MOD":
                return self.division(node)
            case "not":
                return f"NOT {self.operand(operands[0], _BINDING['+'])}"
            case "negative":
                return f"-{self.operand(operands[0], own + 1)}"
            case "IS NULL":
                return f"{self.operand(operands[0], own + 1)} IS NULL"
            case "IN":
                listed = ", ".join(_literal(each) for each in node.listed)
                return f"{self.operand(operands[0], own + 1)} IN ({listed})"
            case "LIKE":
                escape = f" ESCAPE '{ESCAPE}'" if ESCAPE in node.text else ""
                return f"{self.operand(operands[0], own + 1)} LIKE {string(node.text)}{escape}"
            case "case":
                return self.case(node)
            case "EXTRACT" | "DATEDIFF" | "DATEADD":
                return self._on_dates(node)
        if operation not in _BINDING:
            return f"{operation}({', '.join(self.write(each) for each in operands)})"
        rest = [self.operand(each, own + 1) for each in operands[1:]]
        return f" {operation} ".join([self.operand(operands[0], own), *rest])

    def case(self, node: Node) -> str:
        value = node.operands[-1]
        if value.kind == "number" and node == floored(value):
            return f"MAX({self.write(value)}, 0)"
        return self._case(node.operands)

    def operand(self, node: Node, least_binding: int) -> str:
        text = self.write(node)
        return text if binding(node) >= least_binding else f"({text})"

    def column(self, node: Node) -> str:
        name = node.column.name
        if not re.fullmatch(r"\w+", name):
            name = identifier(name)
        if node.kind == "condition":
            return f"{name} = {level_meaning(node.column, True)}"
        return name

    def as_number(self, condition: Node) -> str:
        return f"({self.write(condition)})"

    def division(self, node: Node) -> str:
        left, right = node.operands
        if node.operation == "MOD":
            return f"MOD({self.write(left)}, {self.write(right)})"
        own = binding(node)
        return f"{self.operand(left, own)} / {self.operand(right, own + 1)}"

    def _case(self, operands: tuple[Node, ...]) -> str:
        otherwise = operands[-1]
        parts = ["CASE"]
        for test, result in pairs(operands):
            parts.append(f"WHEN {self.write(test)} THEN {self.write(result)}")
        if otherwise.operation != "null":
            parts.append(f"ELSE {self.write(otherwise)}")
        return " ".join([*parts, "END"])

    def _on_dates(self, node: Node) -> str:
        unit = node.text
        first = self._date(node.operands[0])
        if node.operation == "EXTRACT":
            return f"EXTRACT({unit} FROM {first})"
        if node.operation == "DATEDIFF":
            return f"DATEDIFF('{unit.lower()}', {first}, {self._date(node.operands[1])})"
        count = node.operands[1].number
        return f"{first} {'-' if count < 0 else '+'} INTERVAL '{number_text(abs(count))}' {unit}"

    def _date(self, node: Node) -> str:
        return f"TIMESTAMP {_constant(node)}" if node.is_constant else self.write(node)


class _Sql(_Words):
    def case(self, node: Node) -> str:
        return self._case(node.operands)

    def column(self, node: Node) -> str:
        column = node.column
        if node.kind != "condition":
            return without_gap_codes(column)
        yes = column.levels.index(level_meaning(column, True))
        spellings = ", ".join(string(each) for each in level_spellings(column, yes))
        return f"{without_gap_codes(column)} IN ({spellings})"

    def as_number(self, condition: Node) -> str:
        return one_or_zero(self.write(condition))

    def division(self, node: Node) -> str:
        """Some engines would drop the fraction of whole numbers, and some stop at a zero."""
        left, right = node.operands
        divisor = self.write(right)
        if not right.is_constant or right.number == 0:
            divisor = f"NULLIF({divisor}, 0)"
        if node.operation == "MOD":
            return f"MOD({self.write(left)}, {divisor})"
        return f"1.0 * {self.operand(left, binding(node))} / {divisor}"


def _constant(node: Node) -> str:
    if node.kind == "date":
        return string(DATES.show(node.number))
    return _literal(node.text if node.kind == "text" else node.number)


def _literal(value: float | str) -> str:
    return string(value) if isinstance(value, str) else number_text(value)
