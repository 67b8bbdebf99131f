"""Compute an expression with polars."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import polars as pl

from disjunct._arrays import Floats
from disjunct.expressions.engine import MICROSECONDS
from disjunct.expressions.patterns import respelled
from disjunct.expressions.standalone import Standalone, input_name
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
    inputs = {input_name(index): read(each) for index, each in enumerate(expression.inputs)}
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
    layers, result = _Polars(expression).written()
    return _Plan(
        [[pl.sql_expr(sql).alias(name) for name, sql in each.items()] for each in layers],
        pl.sql_expr(result),
    )


class _Polars(Standalone):
    def divisor(self, value: str) -> str:
        """polars would multiply by the inverse of a constant, which can differ in the last bit."""
        return f"({value} + {_ZEROS})"

    def joined(self, *texts: str) -> str:
        return f"({' || '.join(texts)})"

    def like(self, text: str, pattern: str) -> str:
        regular = respelled(pattern, ".*", ".", re.escape)
        return f"({text} ~ {string(f'(?s)^{regular}$')})"
