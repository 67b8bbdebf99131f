"""Plain nodes in PMML's functions. Each named part becomes a derived field."""

from xml.etree.ElementTree import Element

from disjunct.errors import DisjunctError, listing
from disjunct.export.nodes.amounts import PLAIN_NUMBER
from disjunct.export.nodes.dates import REAL_DAY
from disjunct.export.pmml.elements import apply, constant, element, field, first_of, joined
from disjunct.expressions.calendar import FIRST_YEAR, first_day, in_arithmetic
from disjunct.expressions.nodes import (
    MIRRORED,
    PART,
    Node,
    in_order,
    operation,
    pairs,
    rewritten,
)
from disjunct.expressions.patterns import as_regular, in_regular
from disjunct.io.writers import unused_name
from disjunct.table.schema import SECONDS_PER_DAY, Column

COMPARISONS = {
    "=": "equal",
    "<>": "notEqual",
    "<": "lessThan",
    "<=": "lessOrEqual",
    ">": "greaterThan",
    ">=": "greaterOrEqual",
    "IS NULL": "isMissing",
    "IS NOT NULL": "isNotMissing",
}
_FUNCTIONS = {
    **{sign: sign for sign in ("+", "-", "*", "/")},
    **{name: name.lower() for name in ("ABS", "SQRT", "EXP", "LN", "SUM", "MAX")},
    "POWER": "pow",
    "||": "concat",
    "LOWER": "lowercase",
    "UPPER": "uppercase",
    "TRIM": "trimBlanks",
    "LENGTH": "stringLength",
}
_ISO_PARTS = (
    r"^(\d{4})-(\d\d)-(\d\d)(?:[ T](\d\d):(\d\d)(?::([\d.]+))?)?(?:Z|([-+])(\d\d):?(\d\d)?)?$"
)


def arrives_as_number(column: Column) -> bool:
    """Otherwise it arrives as text, which the document cleans."""
    was_plain = not column.form and not column.open_ends and column.notation != ","
    return column.kind == "numeric" and not column.is_date and was_plain


class Expressions:
    """Evaluators differ on what a function makes of a missing value, so none is given one.

    A condition is therefore never missing.
    """

    def __init__(self, taken: set[str]) -> None:
        self.definitions: list[Element] = []  # each after those that it uses
        self._taken = taken
        self._elements: dict[Node, Element] = {}
        self._never_missing: set[Node] = set()
        self._simplified: dict[Node, Node] = {}

    def fresh(self, name: str) -> str:
        name = unused_name(name, self._taken)
        self._taken.add(name)
        return name

    def write(self, root: Node) -> Element:
        root = rewritten(root, _in_pmml_terms, self._simplified)
        for node in in_order([root], self._elements):
            self._elements[node] = self._element(node)
            values = [each for each in node.operands if each.kind != "condition"]
            is_sure = node.is_constant or node.operation in (*_FUNCTIONS, "case", "named", "exact")
            if is_sure and self._never_missing.issuperset(values):
                self._never_missing.add(node)
        return self._elements[root]

    def take_for(self, node: Node, name: str) -> None:
        """From now on it is this field, which is never missing."""
        node = rewritten(node, _in_pmml_terms, self._simplified)
        self._elements[node] = field(name)
        self._never_missing.add(node)

    def _define(self, value: Element, name: str, kind: str) -> Element:
        name = self.fresh(f"{name} (step {len(self.definitions) + 1})")
        optype = "categorical" if kind == "text" else "continuous"
        data_type = "string" if kind == "text" else "double"
        self.definitions.append(
            element("DerivedField", value, name=name, optype=optype, dataType=data_type)
        )
        return field(name)

    def _field(self, node: Node) -> Element:
        """So that it can be tested and then used, without being written twice."""
        if self._elements[node].tag not in ("FieldRef", "Constant"):
            self._elements[node] = self._define(self._elements[node], PART, node.kind)
        return self._elements[node]

    def _element(self, node: Node) -> Element:
        parts = [self._elements[each] for each in node.operands]
        match node.operation:
            case "constant":
                return constant(node.text if node.kind == "text" else node.number)
            case "null":
                return element("Constant", missing="true")
            case "text" | "typed":
                return field(node.column.table_name)
            case "named" if parts[0].tag == "FieldRef":
                return parts[0]
            case "named":
                return self._define(parts[0], node.text, node.kind)
            case "case":
                has_else = node.operands[-1].operation != "null"
                return first_of(pairs(parts), parts[-1] if has_else else None)
            case "COALESCE":
                fields = map(self._field, node.operands)
                return first_of([(apply("isNotMissing", each), each) for each in fields])
            case "lookup":
                return _mapped(self._field(node.operands[0]), node)
            case "AND" | "OR":
                return joined(node.operation.lower(), parts)
            case "IS NULL" | "IS NOT NULL":
                return apply(COMPARISONS[node.operation], *parts)
        doubtful = [each for each in node.operands if each not in self._never_missing]
        are_known = [apply("isNotMissing", self._field(each)) for each in doubtful]
        result = self._on_known(node, [self._elements[each] for each in node.operands])
        if not doubtful:
            return result
        otherwise = constant(False) if node.kind == "condition" else None
        return first_of([(joined("and", are_known), result)], otherwise)

    def _on_known(self, node: Node, parts: list[Element]) -> Element:
        first = parts[0]
        match node.operation:
            case "exact":
                return first
            case "FLOOR":  # its own has 32 bits. Its remainder has the sign of the divisor
                return apply("-", first, apply("modulo", first, 1.0))
            case "NULLIF":
                return first_of([(apply("notEqual", *parts), first)])
            case "groups":
                return apply("replace", first, f"(?={REAL_DAY}){_ISO_PARTS}", node.text)
            case "NUMBER":
                is_number = apply("matches", first, PLAIN_NUMBER)
                return self._define(first_of([(is_number, first)]), PART, "number")
            case "IN" | "NOT IN":
                return apply("isIn" if node.operation == "IN" else "isNotIn", first, *node.listed)
            case "LIKE" | "NOT LIKE":
                matches = apply("matches", first, as_regular(node.text))
                return matches if node.operation == "LIKE" else apply("not", matches)
            case "<" | "<=" | ">" | ">=" if node.operands[0].kind == "text":
                return _in_order(node, parts)
        if node.operation in COMPARISONS:
            return apply(COMPARISONS[node.operation], *parts)
        if node.operation in _FUNCTIONS:
            return apply(_FUNCTIONS[node.operation], *parts)
        return apply("replace", first, *_replacement(node))


def _in_pmml_terms(node: Node) -> Node:
    """A field has one type, which we declare. And evaluators differ on casting to a date."""
    if node.operation == "typed" and arrives_as_number(node.column):
        return Node("typed", "number", value=node.column)
    if node.operation in ("typed", "if text", "noted"):
        return node.operands[0]
    if node.operation == "exact" and node.operands[0].is_constant:
        return node.operands[0]
    if node.operation == "SECONDS":
        return rewritten(_seconds(node.operands[0]), in_arithmetic, {})
    return in_arithmetic(node)


def _seconds(iso: Node) -> Node:
    def part(groups: str) -> Node:
        """A 0 stands in for a group that is left out. The 7th is the sign of the zone."""
        return operation("NUMBER", Node("groups", "text", (iso,), groups))

    days = first_day((part("$1") - FIRST_YEAR) * 12 + part("$2") - 1) + part("$3") - 1
    hours = part("0$4") - part("$70$8")
    minutes = part("0$5") - part("$70$9")
    return days * SECONDS_PER_DAY + hours * 3_600 + minutes * 60 + part("0$6")


def _replacement(node: Node) -> tuple[str, str]:
    """By a pattern, since evaluators differ on a part that reaches past the end."""
    match node.operation, [each.value for each in node.operands[1:]]:
        case "REPLACE", [str(old), str(new)]:
            return in_regular(old), new.replace("\\", "\\\\").replace("$", "\\$")
        case "STRIP", [str(letter)]:
            return f"{in_regular(letter)}+$", ""
        case "SKIP", [str(characters)]:
            return f"^[{characters}]+", ""
        case "LEADING", [str(characters)]:
            return f"(?s)[^{characters}].*", ""
        case "SUBSTR", [float(start), float(length)]:
            return f"(?s)^.{{0,{start - 1:.0f}}}(.{{0,{length:.0f}}}).*$", "$1"
        case "REST", [float(start)]:
            return f"(?s)^.{{0,{start - 1:.0f}}}", ""
        case "RIGHT", [float(length)]:
            return f"(?s)^.*?(.{{0,{length:.0f}}})\\z", "$1"
    return {"LTRIM": r"^\s+", "RTRIM": r"\s+$"}[node.operation], ""


def _mapped(key: Element, node: Node) -> Element:
    rows = [
        element("row", element("key", text=each), element("result", text=result))
        for each, result in pairs(node.listed)
    ]
    return element(
        "MapValues",
        element("FieldColumnPair", field=key.get("field"), column="key"),
        element("InlineTable", *rows),
        outputColumn="result",
        dataType="string" if node.kind == "text" else "double",
    )


def _in_order(node: Node, parts: list[Element]) -> Element:
    """PMML has no order of texts, but a pattern can compare one with a constant."""
    sign = node.operation
    text, other = parts[0], node.operands[1]
    if node.operands[0].is_constant:
        text, other = parts[1], node.operands[0]
        sign = MIRRORED[sign]
    if not other.is_constant:
        names = [each.column.name for each in in_order([node]) if each.operation == "text"]
        raise DisjunctError(
            f"PMML cannot put texts in order, as an expression on {listing(names)} does.",
            "Compare a text only with a constant, or give {format=python} or {format=sql}.",
        )
    # The texts that go on from it, or have a later letter where they first differ.
    ways = [in_regular(other.text) + (".*" if sign in (">=", "<") else ".+")]
    for place, letter in enumerate(other.text):
        ways.append(f"{in_regular(other.text[:place])}[^\\x00-\\x{{{ord(letter):x}}}].*")
    is_after = apply("matches", text, f"(?s)^({'|'.join(ways)})$")
    return is_after if sign in (">", ">=") else apply("not", is_after)
