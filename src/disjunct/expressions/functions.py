"""The functions that an expression may call. None reads anything but its own arguments."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from disjunct.errors import DisjunctError
from disjunct.expressions import dates, nodes
from disjunct.expressions.kinds import alike, as_kind, whole_constant
from disjunct.expressions.nodes import MOST_NODES, Kind, Node
from disjunct.table.cell_options import numeric_codes

MOST_DECIMALS = 15  # a double has no more digits
LONGEST_TEXT = 1_000_000  # a position in it must fit every engine's whole numbers
MOST_LENGTHENINGS = 2  # inside a REPLACE; each would multiply the length of the text again


class Function(NamedTuple):
    make: Callable[..., Node]
    least_arguments: int = 1
    most_arguments: int = 1


def call(name: str, arguments: list[Node]) -> Node:
    make, least, most = FUNCTIONS[name]
    if not least <= len(arguments) <= most:
        wanted = str(least) if least == most else f"{least} or more"
        if least < most < MOST_NODES:
            wanted = f"{least} to {most}"
        raise DisjunctError(f"{name} takes {wanted} argument(s), and not {len(arguments)}.")
    return make(*arguments)


def arithmetic(sign: str, left: Node, right: Node) -> Node:
    left = as_kind(left, "number")
    right = as_kind(right, "number")
    # Users guard against whole-number division and zero in these ways, as our own SQL does.
    if sign == "*" and left == nodes.number(1):
        return right
    is_guarded = right.operation == "NULLIF" and right.operands[1] == nodes.number(0)
    if sign in ("/", "MOD") and is_guarded:
        right = right.operands[0]
    return Node(sign, "number", (left, right))


def case(whens: list[tuple[Node, Node]], otherwise: Node) -> Node:
    *results, otherwise = alike([*(result for _, result in whens), otherwise])
    tests = [as_kind(test, "condition") for test, _ in whens]
    # We write a condition as a number by such a CASE, and it must be read back as the same nodes.
    is_zero_or_one = results == [nodes.number(1), nodes.number(0)] and otherwise.operation == "null"
    if is_zero_or_one and tests[1] == nodes.negation(tests[0]):
        return as_kind(tests[0], "number")
    return nodes.case(zip(tests, results, strict=True), otherwise)


def _of_one(name: str, takes: Kind, gives: Kind, argument: Node) -> Node:
    return Node(name, gives, (as_kind(argument, takes),))


def _of_several(name: str, *arguments: Node) -> Node:
    operands = alike(arguments)
    return operands[0] if len(operands) == 1 else Node(name, operands[0].kind, operands)


def _null_if(first: Node, second: Node) -> Node:
    if first.operation == "column" and second.is_constant:
        codes = first.column.gap_codes
        if second.value in codes or second.value in numeric_codes(codes):
            return first  # that code is read as missing anyway
    return _of_several("NULLIF", first, second)


def _if(test: Node, result: Node, otherwise: Node) -> Node:
    return case([(test, result)], otherwise)


def _round(argument: Node, decimals: Node | None = None) -> Node:
    count = whole_constant(decimals, "ROUND's decimals") if decimals else 0
    if abs(count) > MOST_DECIMALS:
        raise DisjunctError(f"ROUND takes up to {MOST_DECIMALS} decimals.")
    return Node("ROUND", "number", (as_kind(argument, "number"), nodes.number(count)))


def _power(base: Node, exponent: Node) -> Node:
    if not exponent.is_constant:
        raise DisjunctError("POWER's exponent must be a constant, such as 2.")
    return Node("POWER", "number", (as_kind(base, "number"), as_kind(exponent, "number")))


def _substring(argument: Node, start: Node, length: Node | None = None) -> Node:
    first = whole_constant(start, "SUBSTR's start")
    if not 1 <= first <= LONGEST_TEXT:
        raise DisjunctError("SUBSTR counts from 1. To count from the end, use RIGHT.")
    lengths = [_length_of_part(length)] if length else []
    return Node("SUBSTR", "text", (as_kind(argument, "text"), start, *lengths))


def _left(argument: Node, length: Node) -> Node:
    return _substring(argument, nodes.number(1), length)


def _right(argument: Node, length: Node) -> Node:
    return Node("RIGHT", "text", (as_kind(argument, "text"), _length_of_part(length)))


def _length_of_part(length: Node) -> Node:
    if not 1 <= whole_constant(length, "the length of a part of a text") <= LONGEST_TEXT:
        raise DisjunctError(f"the length of a part of a text must be from 1 to {LONGEST_TEXT:,}.")
    return length


def _replace(argument: Node, old: Node, new: Node) -> Node:
    operands = tuple(as_kind(each, "text") for each in (argument, old, new))
    if not (old.is_constant and new.is_constant and operands[1].text):
        raise DisjunctError("REPLACE takes constants after its text, as in REPLACE(zip, '-', '').")
    if sum(_is_lengthening(node) for node in nodes.in_order([argument])) > MOST_LENGTHENINGS:
        raise DisjunctError(nodes.TOO_COMPLEX)
    return Node("REPLACE", "text", operands)


def _is_lengthening(node: Node) -> bool:
    return node.operation == "REPLACE" and len(node.operands[2].text) > len(node.operands[1].text)


def _joined(*arguments: Node) -> Node:
    parts: list[Node] = []
    for argument in arguments:
        parts += argument.operands if argument.operation == "||" else [as_kind(argument, "text")]
    return Node("||", "text", tuple(parts))


def _on_numbers(name: str) -> Function:
    return Function(partial(_of_one, name, "number", "number"))


def _on_text(name: str, gives: Kind = "text") -> Function:
    return Function(partial(_of_one, name, "text", gives))


FUNCTIONS = {
    **{name: _on_numbers(name) for name in ("ABS", "FLOOR", "CEIL", "SIGN", "SQRT", "LN", "EXP")},
    "ROUND": Function(_round, 1, 2),
    "POWER": Function(_power, 2, 2),
    "MOD": Function(partial(arithmetic, "MOD"), 2, 2),
    "COALESCE": Function(partial(_of_several, "COALESCE"), 1, MOST_NODES),
    "GREATEST": Function(partial(_of_several, "GREATEST"), 2, MOST_NODES),
    "LEAST": Function(partial(_of_several, "LEAST"), 2, MOST_NODES),
    "NULLIF": Function(_null_if, 2, 2),
    "IF": Function(_if, 3, 3),
    **{name: _on_text(name) for name in ("LOWER", "UPPER", "TRIM", "LTRIM", "RTRIM")},
    "LENGTH": _on_text("LENGTH", gives="number"),
    "SUBSTR": Function(_substring, 2, 3),
    "LEFT": Function(_left, 2, 2),
    "RIGHT": Function(_right, 2, 2),
    "REPLACE": Function(_replace, 3, 3),
    "CONCAT": Function(_joined, 2, MOST_NODES),
    "DATE": Function(dates.day_of),
    "DATEDIFF": Function(dates.difference, 2, 3),
    "DATEADD": Function(dates.added, 3, 3),
    "DATE_PART": Function(dates.named_part, 2, 2),
    **{unit: Function(partial(dates.part, unit)) for unit in ("YEAR", "MONTH", "DAY", "HOUR")},
}
# What other engines call them.
OTHER_NAMES = {
    "CEILING": "CEIL",
    "POW": "POWER",
    "IFNULL": "COALESCE",
    "NVL": "COALESCE",
    "IIF": "IF",
    "IFF": "IF",
    "LCASE": "LOWER",
    "UCASE": "UPPER",
    "LEN": "LENGTH",
    "CHAR_LENGTH": "LENGTH",
    "SUBSTRING": "SUBSTR",
    "DATE_DIFF": "DATEDIFF",
    "DATEPART": "DATE_PART",
}
