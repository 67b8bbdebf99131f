"""A checked expression as a rule. What is more than a comparison becomes a derived column."""

from collections.abc import Iterator

from disjunct.expressions.inputs import level_meaning
from disjunct.expressions.nodes import COMPARISONS, MIRRORED, OPPOSITES, Node, in_order
from disjunct.expressions.scope import Scope
from disjunct.rules.conditions import Condition, Levels, Missing, Range, Rule
from disjunct.rules.joining import all_of, any_of


def computed_rule(node: Node, negated: bool, scope: Scope) -> Rule:
    """The rows where the condition is true or, if `negated`, false."""
    if node.operation == "not":
        return computed_rule(node.operands[0], not negated, scope)
    if node.operation in ("AND", "OR"):
        parts = [computed_rule(part, negated, scope) for part in node.operands]
        needs_all = (node.operation == "AND") != negated
        return all_of(parts) if needs_all else any_of(parts)
    if condition := _on_amount(node, negated, scope):
        return (condition,)
    position = scope.column_for(node)
    column = scope.columns[position]
    code = column.levels.index(level_meaning(column, not negated))
    return (Levels(position, frozenset([code])),)


def unmatched_texts(node: Node, scope: Scope) -> Iterator[tuple[int, str]]:
    """Each feature that is tested for equality with a text that it never holds, and that text."""
    for part in in_order([node]):
        if part.operation not in ("=", "<>", "IN") or part.operands[0].kind != "text":
            continue
        position = scope.position_of(part.operands[0])
        if position is None:
            continue
        column = scope.columns[position]
        constants = [each.text for each in part.operands if each.is_constant]
        for text in part.listed if part.operation == "IN" else constants:
            if text not in (*column.levels, *column.spellings):
                yield position, str(text)


def _on_amount(node: Node, negated: bool, scope: Scope) -> Condition | None:
    """A number or a date beside constants keeps a column, so that it can be watched and ramped."""
    if not node.operands or node.operands[0].kind not in ("number", "date"):
        return None
    amount = node.operands[0]
    if node.operation == "IS NULL":
        return Missing(scope.column_for(amount), present=negated)
    if node.operation == "IN":
        return Levels(scope.column_for(amount), frozenset(map(float, node.listed)), negated)

    assert node.operation in COMPARISONS
    sign = OPPOSITES[node.operation] if negated else node.operation
    other = node.operands[1]
    if amount.is_constant:
        amount, other = other, amount
        sign = MIRRORED[sign]
    if not other.is_constant:
        return None
    column = scope.column_for(amount)
    if sign in ("=", "<>"):
        return Levels(column, frozenset([other.number]), excluded=sign == "<>")
    if sign in (">", ">="):
        return Range(column, low=other.number, includes_low=sign == ">=")
    return Range(column, high=other.number, includes_high=sign == "<=")
