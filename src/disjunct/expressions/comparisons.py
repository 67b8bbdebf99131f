"""The nodes that are true or false. Most are neither where an operand is missing, as in SQL."""

from collections.abc import Sequence

from disjunct.errors import DisjunctError, shortened
from disjunct.expressions import functions, nodes
from disjunct.expressions.kinds import alike, as_kind
from disjunct.expressions.nodes import Node, joined
from disjunct.expressions.patterns import with_our_escape
from disjunct.io.inference.level_codes import truth
from disjunct.table.schema import level_text


def compared(left: Node, sign: str, right: Node) -> Node:
    if "null" in (left.kind, right.kind):
        raise DisjunctError("a comparison with NULL is never true. Write IS NULL.")
    if sign in ("=", "<>") and left.kind == "condition" and right.is_constant:
        is_equal = _means(left, right)
        return is_equal if sign == "=" else nodes.negation(is_equal)
    if sign not in ("=", "<>") and {left.kind, right.kind} == {"text", "number"}:
        # In the order of text, '9' would come after '10'.
        return nodes.condition(sign, as_kind(left, "number"), as_kind(right, "number"))
    return nodes.condition(sign, *alike([left, right]))


def between(operand: Node, low: Node, high: Node) -> Node:
    return joined("AND", [compared(operand, ">=", low), compared(operand, "<=", high)])


def among(operand: Node, items: Sequence[Node]) -> Node:
    is_plain_list = operand.kind in ("number", "text") and all(each.is_constant for each in items)
    if not is_plain_list or len(items) == 1:
        return joined("OR", [compared(operand, "=", item) for item in items])
    constants = [as_kind(item, operand.kind) for item in items]
    listed = [each.text if each.kind == "text" else each.number for each in constants]
    return nodes.among(operand, listed)


def is_missing(operand: Node) -> Node:
    if operand.kind in ("condition", "null"):
        operand = as_kind(operand, "number")
    return nodes.condition("IS NULL", operand)


def surely(condition: Node) -> Node:
    """IS TRUE: false where the condition is neither."""
    one_or_zero = functions.case([(condition, nodes.number(1))], nodes.number(0))
    return compared(one_or_zero, "=", nodes.number(1))


def same(left: Node, right: Node) -> Node:
    """IS, which takes two missing values for equal."""
    if right.kind == "null":
        return is_missing(left)
    both_missing = joined("AND", [is_missing(left), is_missing(right)])
    return surely(joined("OR", [compared(left, "=", right), both_missing]))


def like(operand: Node, pattern: Node, escape: str | None, any_case: bool) -> Node:
    if not pattern.is_constant:
        raise DisjunctError("LIKE takes a constant pattern, such as '%driver%'.")
    written = with_our_escape(as_kind(pattern, "text").text, escape)
    if any_case:
        return Node("LIKE", "condition", (functions.call("LOWER", [operand]),), written.lower())
    return Node("LIKE", "condition", (operand,), written)


def _means(condition: Node, constant: Node) -> Node:
    """`member = 'yes'` is `member`, and `member = 0` is `NOT member`."""
    text = level_text(constant.value)
    if truth(text) is None:
        raise DisjunctError(
            f"{shortened(text)!r} is compared with what is only ever true or false."
        )
    return condition if truth(text) else nodes.negation(condition)
