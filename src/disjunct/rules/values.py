"""A value as a user writes it in a rule or a policy, encoded as its column's cells are."""

import numpy as np

from disjunct._text import without_controls
from disjunct.errors import DisjunctError, unknown
from disjunct.io.inference import dates
from disjunct.io.inference.gaps import GAPS
from disjunct.io.inference.level_codes import LevelCodes, as_number
from disjunct.table.schema import Column


def cell_value(column: Column, text: str) -> float:
    if column.kind == "nominal":
        return _level_code(column, text)
    if column.is_date:
        return _date(column, text)
    return _number(column, text)


def could_be_new_level(column: Column, text: str) -> bool:
    """Whether the column lacks this level, but new rows might have it."""
    has_declared_scale = column.is_ordered and column.scale_length is None
    if column.kind != "nominal" or has_declared_scale or _find_level(column, text) is not None:
        return False
    codes = LevelCodes(column)
    if codes.is_two_way and len(column.levels) == 2:
        return False
    if codes.is_numbers and as_number(text) is None:
        return False
    return text.strip() not in (*GAPS, *column.gap_codes)


def _find_level(column: Column, text: str) -> int | None:
    level = next((each for each in column.levels if without_controls(each) == text), text)
    return LevelCodes(column).find(level)


def _level_code(column: Column, text: str) -> float:
    code = _find_level(column, text)
    if code is None:
        raise unknown(f"level of {column.name!r} called", text, column.levels)
    return code


def _date(column: Column, text: str) -> float:
    readings = {dates.read_date(text, order) for order in ("dmy", "mdy")}
    moments = [moment for moment in readings if moment is not None]
    if len(moments) != 1:
        raise DisjunctError(f"{column.name!r} holds dates. Write {text!r} as '2024-01-31'.")
    return float(moments[0])


def _number(column: Column, text: str) -> float:
    try:
        value = float({"true": "1", "false": "0"}.get(text, text))
    except ValueError:
        value = np.nan
    if not np.isfinite(value):
        raise DisjunctError(f"{column.name!r} holds numbers, and {text!r} is not one.")
    return value
