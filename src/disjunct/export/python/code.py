"""Plain nodes as Python. The user's text only ever stands in it as a literal."""

from disjunct.expressions.calendar import in_arithmetic
from disjunct.expressions.nodes import Node, in_order, pairs, rewritten
from disjunct.expressions.patterns import as_regular
from disjunct.expressions.standard import DATES, binding

LARGEST_WHOLE = 1e9  # products of larger ints would be exact, where those of `predict` are rounded
_INFIX = {sign: sign for sign in ("+", "-", "*", "/", "<", "<=", ">", ">=")} | {"=": "=="}
_FUNCTIONS = {
    **{name: name.lower() for name in ("ABS", "FLOOR", "POWER", "COALESCE", "NULLIF")},
    "SQRT": "math.sqrt",
    "EXP": "math.exp",
    "LN": "math.log",
    "<>": "differs",
    "IS NULL": "is_missing",
    "IS NOT NULL": "not is_missing",
}
_ON_TEXT = {
    **{name: f"str.{name.lower()}" for name in ("LOWER", "UPPER", "REPLACE")},
    "TRIM": "str.strip",
    "LTRIM": "str.lstrip",
    "RTRIM": "str.rstrip",
    "STRIP": "str.rstrip",
    "LENGTH": "len",
    "SUBSTR": "substring",
    "REST": "substring",
    "RIGHT": "right",
    "||": "concat",
}


def literal(value: object) -> str:
    if isinstance(value, float):
        number = float(value) + 0.0  # NumPy's would be written with its type
        return repr(number).removesuffix(".0") if abs(number) < LARGEST_WHOLE else repr(number)
    if isinstance(value, tuple):
        items = [literal(each) for each in value]
        return f"({items[0]},)" if len(items) == 1 else f"({', '.join(items)})"
    return repr(value)


def function_lines(root: Node) -> list[str]:
    """The body of a function of `x`, which has a row's values, and of `texts`, its text inputs."""
    root = rewritten(root, in_arithmetic, {})
    lines, code = _written(root)
    if root.operation != "case":
        return [*lines, f"return {code[root]}"]
    for test, result in pairs(root.operands):
        lines += [f"if {code[test]}:", f"    return {code[result]}"]
    return [*lines, f"return {code[root.operands[-1]]}"]


def expression(root: Node) -> str:
    """Of a node without named parts, such as a rule."""
    _, code = _written(root)
    return code[root]


def _written(root: Node) -> tuple[list[str], dict[Node, str]]:
    """An assignment for each named part, and the code of every node."""
    assignments: list[str] = []
    code: dict[Node, str] = {}
    for node in in_order([root]):
        parts = [code[each] for each in node.operands]
        if node.operation == "named":
            code[node] = f"step_{len(assignments) + 1}"
            assignments.append(f"{code[node]} = {parts[0]}")
        else:
            code[node] = _code(node, parts)
    return assignments, code


def _code(node: Node, parts: list[str]) -> str:
    name = node.operation
    match name:
        case "value" | "input":
            return f"{'x' if name == 'value' else 'texts'}[{literal(node.column.name)}]"
        case "constant" if node.kind == "date" and node.number.is_integer():
            return f"moment({literal(DATES.show(node.number))})"
        case "constant":
            return literal(node.value)
        case "null":
            return "math.nan"
        case "exact":
            return parts[0]
        case "case":
            choices = [f"{result} if {test} else " for test, result in pairs(parts)]
            return f"({''.join(choices)}{parts[-1]})"
        case "AND" | "OR":
            tests = [_bracketed(*each, node) for each in zip(node.operands, parts, strict=True)]
            return f" {name.lower()} ".join(tests) or str(name == "AND")
        case "IN" if len(node.listed) == 1:
            return f"{parts[0]} == {literal(node.listed[0])}"
        case "IN":
            return f"{parts[0]} in {literal(node.listed)}"
        case "NOT IN":
            return f"is_none_of({parts[0]}, {literal(node.listed)})"
        case "LIKE" | "NOT LIKE":
            function = "matches" if name == "LIKE" else "mismatches"
            return f"{function}({parts[0]}, {literal(as_regular(node.text))})"
        case "<" | "<=" | ">" | ">=" if node.operands[0].kind == "text":
            return f"texts_compare({parts[0]}, {name!r}, {parts[1]})"
    if name in _INFIX:
        left = parts[0] if binding(node.operands[0]) >= binding(node) else f"({parts[0]})"
        return f"{left} {_INFIX[name]} {_bracketed(node.operands[1], parts[1], node)}"
    if name in _ON_TEXT:
        return f"on_text({_ON_TEXT[name]}, {', '.join(parts)})"
    return f"{_FUNCTIONS[name]}({', '.join(parts)})"


def _bracketed(operand: Node, code: str, parent: Node) -> str:
    return code if binding(operand) > binding(parent) else f"({code})"
