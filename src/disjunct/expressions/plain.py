"""An expression in the few operations on which all engines agree, polars among them.

Whatever engines differ on, such as ROUND, GREATEST or a division by zero, is spelled out here once.
So a writer has only to translate these, all of which give a gap for a gap:

    numbers     + - * /  ABS FLOOR SQRT EXP LN POWER, and the calendar's MONTHS and FIRST_DAY
    text        ||  LOWER UPPER TRIM LTRIM RTRIM STRIP LENGTH SUBSTR REST RIGHT REPLACE
    choices     case  COALESCE  NULLIF
    conditions  = <> < <= > >=  IN  LIKE  IS NULL, their opposites, AND and OR

STRIP takes a letter off the end of a text, as often as it stands there. REST is SUBSTR to the end.

Every number is a double. There is no NOT, so a writer may take "unknown" for "false". "exact" marks
text that is to be compared character by character, and "named" a value that is used again.
"""

from dataclasses import replace
from functools import partial

from disjunct.expressions import calendar
from disjunct.expressions.inputs import CODES
from disjunct.expressions.nodes import (
    COMPARISONS,
    MICROSECONDS,
    OPPOSITES,
    Node,
    case,
    condition,
    in_order,
    joined,
    named,
    number,
    operation,
    rewritten,
)

DEEPEST_PART = 8  # a deeper one is named, since SQL Server nests only ten CASEs
LARGEST_EXPONENT = 700  # beyond it, EXP leaves the range of a double and PostgreSQL stops


def plain(root: Node) -> Node:
    """A date becomes a number of microseconds, and a column of yes or no 1 or 0."""
    return rewritten(root, partial(_plain, letters=_accented_letters(root)), {})


def negated(node: Node) -> Node:
    """True where this plain condition is false."""
    operands = node.operands
    if node.operation in ("AND", "OR"):
        operands = tuple(map(negated, operands))
    return replace(node, operation=OPPOSITES[node.operation], operands=operands)


def _plain(node: Node, letters: list[str]) -> Node:
    if node.kind == "condition":
        return _condition(node)
    if node.operation == "constant" and node.kind == "date":
        return number(round(node.number * MICROSECONDS))
    if node.kind != "text":
        node = replace(node, kind="number")
    value = _on_text(node, letters) if node.kind == "text" else _on_numbers(node)
    return named(value) if value.depth > DEEPEST_PART else value


def _condition(node: Node) -> Node:
    if node.operation == "column":
        return condition("=", replace(node, kind="number"), 1)
    if node.operation == "not":
        return negated(node.operands[0])
    if node.operation in (*COMPARISONS, "IN"):
        return replace(node, operands=tuple(map(_exact, node.operands)))
    return node


def _exact(node: Node) -> Node:
    return operation("exact", node, kind="text") if node.kind == "text" else node


def _choice(node: Node) -> Node:
    """One of its operands. GREATEST and LEAST pass over missing ones."""
    if node.operation == "case" and node.operands[-1].operation == "case":  # a chain of IFs
        return replace(node, operands=node.operands[:-1] + node.operands[-1].operands)
    if node.operation not in ("NULLIF", "GREATEST", "LEAST"):
        return node
    parts = [named(each) for each in node.operands]
    if node.operation == "NULLIF":
        differs = condition("<>", _exact(parts[0]), _exact(parts[1]))
        return case([(joined("OR", [differs, condition("IS NULL", parts[1])]), parts[0])])
    sign = ">=" if node.operation == "GREATEST" else "<="
    whens = []
    for index, own in enumerate(parts[:-1]):
        rivals = [operation("COALESCE", later, own, kind=own.kind) for later in parts[index + 1 :]]
        tests = [condition(sign, _exact(own), _exact(rival)) for rival in rivals]
        whens.append((joined("AND", tests), own))
    return case(whens, parts[-1])


def _on_numbers(node: Node) -> Node:
    if not node.operands:
        return node
    first, *others = node.operands
    match node.operation:
        case "/":
            return _quotient(first, others[0])
        case "negative":
            return -first
        case "CEIL":
            return -operation("FLOOR", -first)
        case "as_number":
            return named(case([(first, 1), (negated(first), 0)]))
        case "DATE":
            return calendar.count(first, "DAY") * calendar.DAY
        case "EXTRACT":
            return calendar.part(first, node.text)
        case "DATEADD":
            return calendar.moved(first, others[0].number, node.text)
        case "DATEDIFF":
            return calendar.count(others[0], node.text) - calendar.count(first, node.text)
        case "SIGN":
            x = named(first)
            return case([(condition(">", x, 0), 1), (condition("<", x, 0), -1)], x)
        case "SQRT" | "LN" | "EXP":
            return _where_defined(node.operation, named(first))
        case "POWER":
            return _power(named(first), others[0].number)
        case "MOD":
            x = named(first)
            divisor = named(others[0])
            times = operation("FLOOR", abs(_quotient(x, divisor)))
            return _with_sign_of(x, abs(x) - times * abs(divisor))
        case "ROUND":
            x = named(first)
            return _with_sign_of(x, _rounded(abs(x), others[0].number))
    return _choice(node)


def _where_defined(function: str, x: Node) -> Node:
    domains = {
        "SQRT": condition(">=", x, 0),
        "LN": condition(">", x, 0),
        "EXP": condition("<=", abs(x), LARGEST_EXPONENT),
    }
    return operation(function, case([(domains[function], x)]))


def _power(base: Node, exponent: float) -> Node:
    if not exponent.is_integer():
        base = case([(condition(">=", base, 0), base)])
    if exponent < 0:
        base = operation("NULLIF", base, 0)
    return operation("POWER", base, exponent)


def _with_sign_of(x: Node, size: Node) -> Node:
    return case([(condition("<", x, 0), -size)], size)


def _rounded(size: Node, decimals: float) -> Node:
    """A half goes up. A power of ten is exact only from 1 up."""
    unit = 10 ** abs(decimals)
    if decimals >= 0:
        return operation("FLOOR", size * unit + 0.5) / unit
    return operation("FLOOR", size / unit + 0.5) * unit


def _quotient(dividend: Node, divisor: Node) -> Node:
    if divisor.is_constant and divisor.number:
        return dividend / divisor
    return dividend / operation("NULLIF", divisor, 0)


def _on_text(node: Node, letters: list[str]) -> Node:
    match node.operation:
        case "column" if node.column.notation == CODES:
            whole = on_text("STRIP", on_text("STRIP", node, "0"), ".")
            return named(case([(like(node, "%.0"), whole)], node))
        case "LOWER" | "UPPER":
            return _in_one_case(node.operands[0], node.operation, letters)
        case "SUBSTR" if len(node.operands) == 2:
            return replace(node, operation="REST")
        case "||":  # some engines would pass over a gap
            parts = [named(each) for each in node.operands]
            known = [condition("IS NOT NULL", each) for each in parts if not each.is_constant]
            return case([(joined("AND", known), on_text("||", *parts))])
    return _choice(node)


def on_text(name: str, *operands: Node | float | str) -> Node:
    return operation(name, *operands, kind="text")


def like(text: Node, pattern: str) -> Node:
    return Node("LIKE", "condition", (text,), pattern)


def _in_one_case(text: Node, name: str, letters: list[str]) -> Node:
    """SQLite changes only ASCII letters. The others matter only if a constant has them."""
    for letter in letters:
        old = letter.upper() if name == "LOWER" else letter
        new = letter if name == "LOWER" else letter.upper()
        if len(old) == 1:
            text = on_text("REPLACE", text, old, new)
        if text.depth > DEEPEST_PART:
            text = named(text)
    return on_text(name, text)


def _accented_letters(root: Node) -> list[str]:
    """Those of its constants that are beyond ASCII and have two cases, in lower case."""
    texts: list[object] = []
    for node in in_order([root]):
        texts += node.value if isinstance(node.value, tuple) else [node.value]
    letters = "".join(text for text in texts if isinstance(text, str)).lower()
    return sorted({each for each in letters if not each.isascii() and each != each.upper()})
