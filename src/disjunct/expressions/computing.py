"""Compute an expression with polars."""

import operator
from collections.abc import Callable
from functools import lru_cache

import numpy as np
import polars as pl

from disjunct._arrays import Floats
from disjunct.expressions.calendar import in_arithmetic
from disjunct.expressions.checking import node_of
from disjunct.expressions.kinds import as_kind
from disjunct.expressions.nodes import MICROSECONDS, Node, in_order, pairs, rewritten
from disjunct.expressions.patterns import as_regular
from disjunct.expressions.plain import plain
from disjunct.io.inference.cells import TextColumn
from disjunct.io.inference.level_codes import LevelCodes
from disjunct.table.schema import Column, Expression

ReadInput = Callable[[Column], pl.Series]  # as `inputs.py` makes them

_ZEROS = "zeros"
_ON_OPERANDS: dict[str, Callable[..., pl.Expr]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    # polars would multiply by the inverse of a constant, which can differ in the last bit.
    "/": lambda dividend, divisor: dividend / (divisor + pl.col(_ZEROS)),
    "=": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "AND": pl.all_horizontal,
    "OR": pl.any_horizontal,
    "IS NULL": pl.Expr.is_null,
    "IS NOT NULL": pl.Expr.is_not_null,
    "COALESCE": pl.coalesce,
    "NULLIF": lambda value, other: pl.when(value != other).then(value),
    "ABS": pl.Expr.abs,
    "FLOOR": pl.Expr.floor,
    "SQRT": pl.Expr.sqrt,
    "EXP": pl.Expr.exp,
    "LN": pl.Expr.log,
    "POWER": pl.Expr.pow,
    "exact": lambda text: text,
    "||": pl.concat_str,
    "LOWER": lambda text: text.str.to_lowercase(),
    "UPPER": lambda text: text.str.to_uppercase(),
    "TRIM": lambda text: text.str.strip_chars(),
    "LTRIM": lambda text: text.str.strip_chars_start(),
    "RTRIM": lambda text: text.str.strip_chars_end(),
    "STRIP": lambda text, letter: text.str.strip_chars_end(letter),
    "LENGTH": lambda text: text.str.len_chars().cast(pl.Float64),
    "SUBSTR": lambda text, start, length: text.str.slice(start.cast(int) - 1, length.cast(int)),
    "REST": lambda text, start: text.str.slice(start.cast(int) - 1),
    "RIGHT": lambda text, length: text.str.tail(length.cast(int)),
    "REPLACE": lambda text, old, new: text.str.replace_all(old, new, literal=True),
}


def computed(expression: Expression, read: ReadInput) -> pl.Series:
    """Text or doubles, with a condition as 1 or 0."""
    frame = pl.DataFrame({f"input {each.name}": read(each) for each in expression.inputs})
    frame = frame.with_columns(pl.Series(_ZEROS, np.zeros(frame.height)))
    for step in _steps_of(expression):
        frame = frame.with_columns(step)
    return frame["result"]


def as_cells(column: Column, result: pl.Series) -> Floats:
    """A result as the cells of its derived column."""
    if result.dtype == pl.String:
        return text_column(column.name, result).coded(LevelCodes(column))
    cells = result.cast(pl.Float64).to_numpy()
    if column.is_date:
        cells = cells / MICROSECONDS
    return np.where(np.isfinite(cells), cells, np.nan)


def text_column(name: str, result: pl.Series) -> TextColumn:
    return TextColumn(name, result, np.arange(len(result)), "row", missing=())


@lru_cache(maxsize=256)
def _steps_of(expression: Expression) -> list[pl.Expr]:
    """A column for each named part, and last the result."""
    root = node_of(expression)
    if root.kind == "condition":
        root = as_kind(root, "number")
    root = rewritten(plain(root), in_arithmetic, {})
    steps: list[pl.Expr] = []
    done: dict[Node, pl.Expr] = {}
    for node in in_order([root]):
        operands = [done[each] for each in node.operands]
        if node.operation == "named":
            name = f"part {len(steps)}"
            steps.append(operands[0].alias(name))
            done[node] = pl.col(name)
        else:
            done[node] = _in_polars(node, operands)
    return [*steps, done[root].alias("result")]


def _in_polars(node: Node, operands: list[pl.Expr]) -> pl.Expr:
    match node.operation:
        case "column":
            return pl.col(f"input {node.column.name}")
        case "constant" | "null":
            return pl.lit(node.value, pl.String if node.kind == "text" else pl.Float64)
        case "case":
            result = operands[-1]
            for test, then in reversed(pairs(operands)):
                result = pl.when(test).then(then).otherwise(result)
            return result
        case "IN" | "NOT IN":
            return operands[0].is_in(node.listed) == (node.operation == "IN")
        case "LIKE" | "NOT LIKE":
            return operands[0].str.contains(as_regular(node.text)) == (node.operation == "LIKE")
    return _ON_OPERANDS[node.operation](*operands)
