"""The table's columns as an expression reads them: numbers, dates, yes or no, and text."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import polars as pl

from disjunct._arrays import Floats
from disjunct.expressions.nodes import MICROSECONDS, Kind, Node
from disjunct.io.inference.cells import TextColumn
from disjunct.io.inference.gaps import GAPS
from disjunct.io.inference.level_codes import LevelCodes, truth
from disjunct.table.schema import Column

CODES = "."  # the notation of text whose levels are all numbers, so that 60.0 is read as 60


def as_input(column: Column) -> Column:
    """Text keeps only the levels that look like gaps, since it may be people's addresses."""
    if column.kind != "nominal" or kind_of(column) == "condition":
        return replace(column, label="")
    is_codes = bool(column.levels) and LevelCodes(column).is_numbers
    return Column(
        column.name,
        "nominal",
        levels=tuple(level for level in column.levels if level in GAPS),
        notation=CODES if is_codes else "",
        gap_codes=column.gap_codes,
        header=column.header,
    )


def kind_of(column: Column) -> Kind:
    if column.kind != "nominal":
        return "date" if column.is_date else "number"
    if len(column.levels) == 2 and LevelCodes(column).is_two_way:
        return "condition"
    return "text"


def column_node(column: Column) -> Node:
    return Node("column", kind_of(column), value=column)


def value_of(column: Column) -> Node:
    """A column as a model has it: a number, a date in seconds, or the name of a level."""
    return Node("value", "text" if column.kind == "nominal" else "number", value=column)


def level_meaning(column: Column, wanted: bool) -> str:
    """The level of a yes-or-no column that means yes, or no."""
    return next(level for level in column.levels if truth(level) == wanted)


def text_gaps(column: Column) -> Collection[str]:
    return GAPS - set(column.levels)


def from_text(column: Column, cells: TextColumn) -> pl.Series:
    return cells.text.set(cells.text.is_in(list(text_gaps(column))).fill_null(False), None)


def from_values(column: Column, values: Floats) -> pl.Series:
    """A date becomes microseconds, as in the exported SQL, and yes or no becomes 1 or 0."""
    if column.is_date:
        values = np.round(values * MICROSECONDS)
    if column.kind == "nominal":
        yes = column.levels.index(level_meaning(column, True))
        values = np.where(values >= 0, values == yes, np.nan)
    return pl.Series(values, dtype=pl.Float64, nan_to_null=True)
