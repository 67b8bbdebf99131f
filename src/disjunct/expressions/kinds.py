"""Bring operands to the kind that an operation takes, or say why that cannot be."""

from collections.abc import Sequence

from disjunct.errors import DisjunctError, shortened
from disjunct.expressions import nodes
from disjunct.expressions.inputs import level_meaning
from disjunct.expressions.nodes import Kind, Node
from disjunct.expressions.standard import in_words
from disjunct.io.inference.dates import read_date
from disjunct.io.inference.level_codes import as_number as read_number
from disjunct.table.schema import number_text

_NOUNS = {"number": "a number", "text": "text", "date": "a date", "condition": "true or false"}
_ADVICE = {
    ("text", "number"): "If a column holds amounts, name it in {numeric}.",
    ("number", "text"): "If a column holds codes, name it in {nominal}.",
}


def as_kind(node: Node, kind: Kind) -> Node:
    if node.kind == kind:
        return node
    if node.kind == "null" and kind != "condition":
        return Node("null", kind)
    converted = _CONVERSIONS[kind](node)
    if converted is None:
        raise DisjunctError(
            f"{shortened(in_words(node))} is {_NOUNS[node.kind]}, where {_NOUNS[kind]} is needed.",
            _ADVICE.get((node.kind, kind), ""),
        )
    return converted


def alike(operands: Sequence[Node]) -> tuple[Node, ...]:
    """In one kind. Constants take that of the others, as '2024-01-31' does beside a date."""
    deciding = [node for node in operands if not node.is_constant and node.kind != "null"]
    kinds = {node.kind for node in deciding}
    if kinds <= {"condition"} or any(node.kind == "date" for node in operands):
        kinds = {node.kind for node in operands}
    kind: Kind = "number"
    if "date" in kinds:
        kind = "date"
    elif "text" in kinds:
        kind = "text"
    return tuple(as_kind(node, kind) for node in operands)


def whole_constant(node: Node, what: str) -> int:
    if not node.is_constant or node.kind != "number" or not node.number.is_integer():
        raise DisjunctError(f"{what} must be a whole number, and not {shortened(in_words(node))}.")
    return int(node.number)


def _to_number(node: Node) -> Node | None:
    if node.kind == "condition":
        return Node("as_number", "number", (node,))
    if node.is_constant and node.kind == "text" and (found := read_number(node.text)) is not None:
        return nodes.number(float(found))
    return None


def _to_text(node: Node) -> Node | None:
    if node.is_constant and node.kind == "number":
        return nodes.text(number_text(node.number))
    if node.operation == "column" and node.kind == "condition":
        yes, no = (level_meaning(node.column, truth) for truth in (True, False))
        return nodes.case([(node, yes), (nodes.negation(node), no)])
    return None


def _to_date(node: Node) -> Node | None:
    if not node.is_constant or node.kind != "text":
        return None
    readings = {read_date(node.text, order) for order in ("dmy", "mdy")}
    moments = [moment for moment in readings if moment is not None]
    if len(moments) != 1:
        raise DisjunctError(f"{shortened(node.text)!r} is not clearly a date. Write '2024-01-31'.")
    return nodes.moment(moments[0])


def _to_condition(node: Node) -> Node | None:
    """As in the engines that allow it, a number is true unless it is 0."""
    if node.operation == "as_number":
        return node.operands[0]
    if node.kind in ("number", "null"):
        return nodes.condition("<>", as_kind(node, "number"), nodes.number(0))
    return None


_CONVERSIONS = {
    "number": _to_number,
    "text": _to_text,
    "date": _to_date,
    "condition": _to_condition,
}
