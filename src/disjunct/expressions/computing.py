"""Compute an expression with polars."""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import count
from typing import NamedTuple

import numpy as np
import polars as pl

from disjunct._arrays import Floats
from disjunct.expressions.checking import node_of
from disjunct.expressions.engine import MICROSECONDS, Layers
from disjunct.expressions.kinds import as_kind
from disjunct.expressions.patterns import respelled
from disjunct.expressions.portable import Portable
from disjunct.expressions.standard import string
from disjunct.io.inference.cells import TextColumn
from disjunct.io.inference.level_codes import LevelCodes
from disjunct.table.schema import Column, Expression

ReadInput = Callable[[Column], pl.Series]  # as `inputs.py` makes them

_ZEROS = "zeros"


class _Plan(NamedTuple):
    layers: list[list[pl.Expr]]
    result: pl.Expr


def computed(expression: Expression, read: ReadInput) -> pl.Series:
    """Text or doubles, with a condition as 1 or 0."""
    plan = _plan_of(expression)
    inputs = {_input_name(index): read(each) for index, each in enumerate(expression.inputs)}
    frame = pl.DataFrame(inputs)
    frame = frame.with_columns(pl.Series(_ZEROS, np.zeros(frame.height)))
    for layer in plan.layers:
        frame = frame.with_columns(layer)
    return frame.with_columns(result=plan.result)["result"]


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
def _plan_of(expression: Expression) -> _Plan:
    node = node_of(expression)
    if node.kind == "condition":
        node = as_kind(node, "number")
    layers = Layers(_Polars(expression.inputs))
    result = Portable(node, layers).write(node)
    return _Plan(
        [[pl.sql_expr(sql).alias(name) for name, sql in each.items()] for each in layers.layers],
        pl.sql_expr(result.text),
    )


def _input_name(index: int) -> str:
    return f"input_{index}"


class _Polars:
    """No name of the user's reaches polars, and their text only as constants."""

    def __init__(self, inputs: tuple[Column, ...]) -> None:
        self.inputs = inputs
        self.numbers = count()

    def fresh(self, stem: str) -> str:
        return f"{stem}_{next(self.numbers)}"

    def read(self, column: Column) -> str:
        return _input_name(self.inputs.index(column))

    def number(self, value: float) -> str:
        return f"({value:.17e})"

    def string(self, text: str) -> str:
        return string(text)

    def spell(self, template: str, *parts: str) -> str:
        return template.format(*parts)

    def divisor(self, value: str) -> str:
        """polars would multiply by the inverse of a constant, which can differ in the last bit."""
        return f"({value} + {_ZEROS})"

    def joined(self, *texts: str) -> str:
        return f"({' || '.join(texts)})"

    def comparable(self, text: str) -> str:
        return text

    def like(self, text: str, pattern: str) -> str:
        regular = respelled(pattern, ".*", ".", re.escape)
        return f"({text} ~ {string(f'(?s)^{regular}$')})"
