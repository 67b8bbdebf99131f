"""Work out from its tree how an expression follows one of its inputs, on every possible row."""

import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from itertools import pairwise

import numpy as np
import polars as pl

from disjunct.expressions import courses
from disjunct.expressions.bounds import ANY, EMPTY, ZERO_OR_ONE, Bounds, exactly, where_true
from disjunct.expressions.computing import computed
from disjunct.expressions.courses import BOTH, RISES, STILL, Course, Moves, opposite
from disjunct.expressions.nodes import COMPARISONS, OPPOSITES, Node, pairs
from disjunct.expressions.scope import derived_column

Known = Mapping[Node, Bounds]  # what the tests of a CASE say of some values, inside a branch

_ON_OPERANDS: dict[str, Callable[..., Course]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "negative": operator.neg,
    "ABS": abs,
    "LN": Course.log,
    "EXP": Course.exp,
    "SQRT": lambda value: value.power(0.5),
    "POWER": lambda base, exponent: _power(base, exponent.bounds),
    "ROUND": lambda value, decimals: value.rising_with_sign(),
    "FLOOR": Course.rising_with_sign,
    "CEIL": Course.rising_with_sign,
    "SIGN": Course.rising_with_sign,
    "MOD": lambda value, divisor: courses.unknown([value, divisor.inverse()]),
    "NULLIF": lambda value, other: _null_if(value, other),
    "DATE": Course.rising_with_sign,
    "DATEADD": lambda date, count: replace(date, bounds=ANY),
    "DATEDIFF": lambda start, end: replace(end - start, bounds=ANY),
    "as_number": lambda test: test,
    "not": Course.negation,
    "IS NULL": Course.is_gap,
}
_ON_PAIRS: dict[str, Callable[[Course, Course], Course]] = {
    "COALESCE": courses.first_known,
    "GREATEST": courses.greatest,
    "LEAST": lambda first, second: -courses.greatest(-first, -second),
    "AND": courses.both_true,
    "OR": lambda first, second: courses.both_true(first.negation(), second.negation()).negation(),
}


def course_of(root: Node, name: str, levels: pl.Series | None = None) -> Course:
    """As the input of this name rises: through any numbers, or else through these `levels`."""
    return _Proof(name, levels).course(root, {})


def keeps_gaps(node: Node, name: str) -> bool:
    """Whether it is missing wherever this input is."""
    if not node.operands:
        return node.operation == "null" or (node.operation == "column" and node.column.name == name)
    keeps = [keeps_gaps(operand, name) for operand in node.operands]
    match node.operation:
        case "IS NULL":
            return False
        case "NULLIF":
            return keeps[0]
        case "case":  # a test that is a gap passes over its branch
            return keeps[-1] and all(test or result for test, result in pairs(keeps))
        case "COALESCE" | "GREATEST" | "LEAST" | "AND" | "OR":
            return all(keeps)
    return any(keeps)


class _Proof:
    def __init__(self, name: str, levels: pl.Series | None) -> None:
        self.name = name
        self.levels = levels

    def course(self, node: Node, known: Known) -> Course:
        course = self._unbounded(node, known)
        return replace(course, bounds=course.bounds & known.get(node, ANY))

    def _unbounded(self, node: Node, known: Known) -> Course:
        if self.levels is not None and [each.name for each in node.inputs()] == [self.name]:
            return _through_levels(node, self.levels)
        if not node.operands:
            return self._leaf(node)
        if node.operation == "case":
            return self._case(node, known)
        operands = [self.course(operand, known) for operand in node.operands]
        if node.operation in _ON_OPERANDS:
            return _ON_OPERANDS[node.operation](*operands)
        if node.operation in _ON_PAIRS:
            return reduce(_ON_PAIRS[node.operation], operands)
        if node.operation in COMPARISONS:
            return _compared(node.operation, operands[0] - operands[1])
        if node.operation == "EXTRACT" and node.text == "YEAR":
            return replace(operands[0], bounds=ANY)
        return courses.unknown(operands, ZERO_OR_ONE if node.kind == "condition" else ANY)

    def _leaf(self, node: Node) -> Course:
        if node.operation == "null":
            return Course(EMPTY, may_be_gap=True)
        if node.is_constant:
            return Course(ANY if node.kind == "text" else exactly(node.number))
        bounds = ZERO_OR_ONE if node.kind == "condition" else ANY
        if node.column.name != self.name:
            return Course(bounds, may_be_gap=True)
        return Course(bounds, RISES if node.column.kind == "numeric" else BOTH)

    def _case(self, node: Node, known: Known) -> Course:
        branches = []
        for test, result in pairs(node.operands):
            then = self.course(result, _given(test, True, known))
            branches.append((self._truth_moves(test, known), then))
            known = _given(test, False, known)
        course = self.course(node.operands[-1], known)
        for test_moves, then in reversed(branches):
            course = courses.chosen(test_moves, then, course)
        return course

    def _truth_moves(self, test: Node, known: Known) -> Moves:
        """1 if it can come true, and -1 if it can cease to be. A gap is not true."""
        if test.operation in ("AND", "OR"):
            return STILL.union(*(self._truth_moves(each, known) for each in test.operands))
        course = self.course(test, known)
        return course.moves | opposite(course.gap_moves)


def _given(test: Node, is_true: bool, known: Known) -> Known:
    """With what follows from a comparison with a number."""
    if test.operation not in COMPARISONS:
        return known
    value, limit = test.operands
    if not limit.is_constant or limit.kind == "text":
        return known
    sign = test.operation if is_true else OPPOSITES[test.operation]
    return {**known, value: known.get(value, ANY) & where_true(sign, limit.number)}


def _compared(sign: str, difference: Course) -> Course:
    if sign == "=":
        return difference.is_zero()
    if sign == "<>":
        return difference.is_zero().negation()
    above = replace(difference, bounds=ZERO_OR_ONE)
    return above if sign.startswith(">") else above.negation()


def _power(base: Course, exponent: Bounds) -> Course:
    return base.power(exponent.low) if exponent.low == exponent.high else courses.unknown([base])


def _null_if(value: Course, other: Course) -> Course:
    is_equal = (value - other).is_zero()
    return value.missing_where(replace(is_equal, moves=is_equal.moves | opposite(other.gap_moves)))


def _through_levels(node: Node, levels: pl.Series) -> Course:
    """A part that reads nothing else is simply worked out for each of them."""
    expression = derived_column("", node).expression
    assert expression is not None
    results = computed(expression, lambda column: levels)
    gap_moves = _moves_along(results.is_null().cast(pl.Float64).to_list())
    values = results.drop_nulls().to_list()
    if results.dtype == pl.String:  # text has no order
        return Course(ANY, BOTH if len(set(values)) > 1 else STILL, gap_moves, results.has_nulls())
    bounds = Bounds(min(values), max(values)) if values and node.kind != "date" else ANY
    return Course(bounds, _moves_along(values), gap_moves, results.has_nulls())


def _moves_along(values: Sequence[float]) -> Moves:
    return frozenset(int(np.sign(later - earlier)) for earlier, later in pairwise(values)) - {0}
