"""An expression in the little SQL on which all engines agree, polars among them.

Both `predict` and the exported query run what is written here, so they give one answer.
"""

from disjunct.expressions.calendar import Calendar
from disjunct.expressions.engine import MICROSECONDS, Layers, Sql, filled
from disjunct.expressions.inputs import CODES
from disjunct.expressions.nodes import Node
from disjunct.expressions.standard import COMPARISONS

LONGEST_PART = 400  # characters; a longer one becomes a working column, which keeps nesting shallow
LARGEST_EXPONENT = 700  # beyond it, EXP leaves the range of a double and PostgreSQL stops

# Each of these names its operand more than once, or guards it.
_ON_NUMBERS = {
    "CEIL": "(0 - FLOOR(0 - {0}))",
    "SIGN": "CASE WHEN {0} > 0 THEN {0} / {0} WHEN {0} < 0 THEN 0 - {0} / {0} ELSE {0} END",
    "SQRT": "SQRT(CASE WHEN {0} >= 0 THEN {0} END)",
    "EXP": f"EXP(CASE WHEN ABS({{0}}) <= {LARGEST_EXPONENT} THEN {{0}} END)",
}
_AS_THEY_ARE = ("ABS", "FLOOR", "COALESCE")


class Portable:
    """Writes the nodes of one expression, adding any working columns to `layers`."""

    def __init__(self, root: Node, layers: Layers) -> None:
        self.layers = layers
        self.engine = layers.engine
        self.named = layers.named
        self.calendar = Calendar(layers)
        self.letters = _accented_letters(root)

    def write(self, node: Node) -> Sql:
        if node.kind == "condition":
            return self._condition(node)
        value = self._value(node)
        return self.named(value) if len(value.text) > LONGEST_PART else value

    def _condition(self, node: Node) -> Sql:
        operation = node.operation
        if operation == "column":
            return Sql(f"{self.engine.read(node.column)} = 1")
        parts = [self.write(each) for each in node.operands]
        if operation in ("AND", "OR"):
            return _listed(parts, f" {operation} ", "({0})")
        if operation == "not":
            return filled("NOT ({0})", *parts)
        if operation == "IS NULL":
            return filled("({0} IS NULL)", *parts)
        if operation == "LIKE":
            return parts[0]._replace(text=self.engine.like(parts[0].text, node.text))
        if operation == "IN":
            parts += [self._constant(each) for each in node.listed]
        if node.operands[0].kind == "text":
            parts = [self._comparable(part) for part in parts]
        if operation in COMPARISONS:
            return filled(f"{{0}} {operation} {{1}}", *parts)
        return filled("{0} IN {1}", parts[0], _listed(parts[1:], ", ", "({0})"))

    def _value(self, node: Node) -> Sql:
        operation = node.operation
        if operation == "column":
            return self._column(node)
        if operation == "constant":
            if node.kind == "date":
                return self.layers.number(round(node.number * MICROSECONDS))
            return self._constant(node.text if node.kind == "text" else node.number)
        if operation == "null":  # a bare NULL has no type, which some engines need
            some = self._constant("" if node.kind == "text" else 0.0)
            return filled("NULLIF({0}, {0})", some)

        parts = [self.write(each) for each in node.operands]
        if operation in _AS_THEY_ARE:
            return _listed(parts, ", ", f"{operation}({{0}})")
        if operation == "case":
            return _case(parts)
        if operation in ("NULLIF", "GREATEST", "LEAST"):
            return self._choice(node, [self.named(part) for part in parts])
        operand_kind = node.operands[0].kind
        if operand_kind == "date":
            return self._on_dates(node, parts)
        if operand_kind == "text":
            return self._on_text(node, parts)
        return self._on_numbers(node, parts)

    def _column(self, node: Node) -> Sql:
        cells = Sql(self.engine.read(node.column))
        if node.kind != "text" or node.column.notation != CODES:
            return cells
        has_point = Sql(self.engine.like(cells.text, "%.0"))
        whole = self._spelled("RTRIM(RTRIM({0}, '0'), '.')", cells)
        return self.named(_case([has_point, whole, cells]))

    def _constant(self, value: float | str) -> Sql:
        if isinstance(value, str):
            return Sql(self.engine.string(value))
        return self.layers.number(value)

    def _choice(self, node: Node, parts: list[Sql]) -> Sql:
        """One of its operands. GREATEST and LEAST pass over missing ones."""

        def test(left: Sql, sign: str, right: Sql) -> Sql:
            if node.kind == "text":
                left = self._comparable(left)
                right = self._comparable(right)
            return filled(f"{{0}} {sign} {{1}}", left, right)

        if node.operation == "NULLIF":
            is_kept = filled("{0} OR {1} IS NULL", test(parts[0], "<>", parts[1]), parts[1])
            return filled("CASE WHEN {0} THEN {1} END", is_kept, parts[0])
        sign = ">=" if node.operation == "GREATEST" else "<="
        whens = []
        for index, part in enumerate(parts[:-1]):
            rivals = [filled("COALESCE({0}, {1})", later, part) for later in parts[index + 1 :]]
            whens += [_listed([test(part, sign, rival) for rival in rivals], " AND "), part]
        return _case([*whens, parts[-1]])

    def _on_numbers(self, node: Node, parts: list[Sql]) -> Sql:
        number = self.layers.number
        match node.operation:
            case "+" | "-" | "*":
                return filled(f"({{0}} {node.operation} {{1}})", *parts)
            case "/":
                return filled("({0})", self.layers.quotient(*parts))
            case "negative":
                return filled("(0 - {0})", *parts)
            case "as_number":
                template = "CASE WHEN {0} THEN {1} WHEN NOT ({0}) THEN {2} END"
                return self.named(filled(template, parts[0], number(1), number(0)))
        first = self.named(parts[0])
        match node.operation:
            case "MOD":
                return self._remainder(first, self.named(parts[1]))
            case "ROUND":
                return self._rounded(first, node.operands[1].number)
            case "POWER":
                return self._power(first, node.operands[1].number)
            case "LN":
                return self._spelled("LN(CASE WHEN {0} > 0 THEN {0} END)", first)
        return filled(_ON_NUMBERS[node.operation], first)

    def _remainder(self, dividend: Sql, divisor: Sql) -> Sql:
        """With the sign of the dividend."""
        times = filled("FLOOR(ABS({0}))", self.layers.quotient(dividend, divisor))
        return _signed_as(dividend, filled("(ABS({0}) - {1} * ABS({2}))", dividend, times, divisor))

    def _rounded(self, value: Sql, decimals: float) -> Sql:
        """A half goes away from zero. A power of ten is exact only from 1 up."""
        unit = self.layers.number(10 ** abs(decimals))
        size = filled("ABS({0})", value)
        if decimals >= 0:
            units = filled("FLOOR({0} * {1} + 0.5)", size, unit)
            return _signed_as(value, filled("({0})", self.layers.quotient(units, unit)))
        units = filled("FLOOR({0} + 0.5)", self.layers.quotient(size, unit))
        return _signed_as(value, filled("({0} * {1})", units, unit))

    def _power(self, base: Sql, exponent: float) -> Sql:
        if not exponent.is_integer():
            base = filled("CASE WHEN {0} >= 0 THEN {0} END", base)
        if exponent < 0:
            base = filled("NULLIF({0}, {1})", base, self.layers.number(0))
        return filled("POWER({0}, {1})", base, self.layers.number(exponent))

    def _on_text(self, node: Node, parts: list[Sql]) -> Sql:
        operation = node.operation
        counts = [int(each.number) for each in node.operands if each.kind == "number"]
        match operation:
            case "LOWER" | "UPPER":
                return self._in_one_case(parts[0], operation)
            case "LENGTH":
                length = self._spelled("LENGTH({0})", parts[0])
                return filled("({0} * {1})", self.layers.number(1), length)
            case "SUBSTR" if len(counts) == 2:
                return self._spelled(f"SUBSTRING({{0}}, {counts[0]}, {counts[1]})", parts[0])
            case "SUBSTR":
                template = f"SUBSTRING({{0}}, {counts[0]}, LENGTH({{0}}))"
                return self._spelled(template, self.named(parts[0]))
            case "RIGHT":
                start = (
                    f"CASE WHEN LENGTH({{0}}) > {counts[0]} THEN LENGTH({{0}}) - {counts[0]} + 1"
                )
                template = f"SUBSTRING({{0}}, {start} ELSE 1 END, {counts[0]})"
                return self._spelled(template, self.named(parts[0]))
            case "REPLACE":
                return self._spelled("REPLACE({0}, {1}, {2})", *parts)
            case "||":
                return self._joined([self.named(part) for part in parts])
        return self._spelled(f"{operation}({{0}})", parts[0])  # the trims

    def _in_one_case(self, text: Sql, operation: str) -> Sql:
        """SQLite changes only ASCII letters. The others matter only if a constant has them."""
        for letter in self.letters:
            old = letter.upper() if operation == "LOWER" else letter
            new = letter if operation == "LOWER" else letter.upper()
            if len(old) == 1:
                constants = [self._constant(old), self._constant(new)]
                text = self._spelled("REPLACE({0}, {1}, {2})", text, *constants)
            if len(text.text) > LONGEST_PART:
                text = self.named(text)
        return self._spelled(f"{operation}({{0}})", text)

    def _joined(self, parts: list[Sql]) -> Sql:
        all_known = _listed([filled("{0} IS NOT NULL", part) for part in parts], " AND ")
        whole = Sql(self.engine.joined(*(part.text for part in parts)))
        return filled("CASE WHEN {0} THEN {1} END", all_known, whole)

    def _on_dates(self, node: Node, parts: list[Sql]) -> Sql:
        match node.operation:
            case "DATE":
                return self.calendar.midnight(parts[0])
            case "EXTRACT":
                return self.calendar.part(parts[0], node.text)
            case "DATEADD":
                return self.calendar.moved(parts[0], node.operands[1].number, node.text)
        start, end = (self.calendar.count(part, node.text) for part in parts)
        return filled("({0} - {1})", end, start)

    def _comparable(self, text: Sql) -> Sql:
        return text._replace(text=self.engine.comparable(text.text))

    def _spelled(self, template: str, *parts: Sql) -> Sql:
        text = self.engine.spell(template, *(part.text for part in parts))
        return Sql(text, max(part.layer for part in parts))


def _listed(parts: list[Sql], separator: str, template: str = "{0}") -> Sql:
    text = separator.join(part.text for part in parts)
    return filled(template, Sql(text, max(part.layer for part in parts)))


def _case(parts: list[Sql]) -> Sql:
    """From each test and its result, and last the result where no test holds."""
    *rest, otherwise = parts
    pairs = zip(rest[::2], rest[1::2], strict=True)
    whens = _listed([filled("WHEN {0} THEN {1}", *pair) for pair in pairs], " ")
    return filled("CASE {0} ELSE {1} END", whens, otherwise)


def _signed_as(value: Sql, size: Sql) -> Sql:
    return filled("CASE WHEN {0} < 0 THEN 0 - {1} ELSE {1} END", value, size)


def _accented_letters(root: Node) -> list[str]:
    """Those of its constants that are beyond ASCII and have two cases, in lower case."""
    texts: list[object] = []
    for node in root.walk():
        texts += node.value if isinstance(node.value, tuple) else [node.value]
    letters = "".join(text for text in texts if isinstance(text, str)).lower()
    return sorted({each for each in letters if not each.isascii() and each != each.upper()})
