"""A tree's one reason for a row: its rule, saying what the row lacks where a condition fails."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from disjunct._arrays import Array, Floats, Ints
from disjunct.rules.conditions import OnOneColumn, Rule, column_conditions
from disjunct.rules.words import Words
from disjunct.table.schema import Schema

# How a row stands to one condition of its own rule.
HOLDS = 0
NEW_LEVEL = 1
MISSING = 2


def reasons_for(rules: Sequence[Rule], numbers: Ints, values: Floats, schema: Schema) -> pl.Series:
    """`numbers` gives each row's rule. Each distinct reason is worded only once."""
    words = Words(schema)
    texts: list[str] = []
    text_of_row = np.empty(values.shape[1], np.int64)
    order = np.argsort(numbers, kind="stable")
    starts = np.flatnonzero(np.diff(numbers[order])) + 1
    for rows in np.split(order, starts):
        conditions = list(column_conditions([rules[numbers[rows[0]] - 1]]))
        patterns, pattern_of_row = _distinct_rows(_states(conditions, values[:, rows]))
        text_of_row[rows] = len(texts) + pattern_of_row
        texts += [_reason(conditions, pattern, words) for pattern in patterns]
    return pl.Series(texts).gather(text_of_row)


def _states(conditions: list[OnOneColumn], values: Floats) -> Array:
    """[row, condition]. A rule without conditions still gets a column, to have rows to compare."""
    states = np.full((values.shape[1], max(1, len(conditions))), HOLDS, np.uint8)
    for index, condition in enumerate(conditions):
        failure = np.where(np.isnan(values[condition.column]), MISSING, NEW_LEVEL)
        states[:, index] = np.where(condition.holds(values), HOLDS, failure)
    return states


def _distinct_rows(states: Array) -> tuple[Array, Ints]:
    """As `np.unique(axis=0)`, but many times quicker for taking each row as one string of bytes."""
    keys = states.view(f"V{states.shape[1]}").ravel()
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return states[first], inverse


def _reason(conditions: list[OnOneColumn], states: Array, words: Words) -> str:
    parts = []
    for condition, state in zip(conditions, states, strict=False):
        if state == HOLDS:
            parts.append(words.condition(condition))
        elif state == MISSING:
            parts.append(f"{words.name(condition.column)} is missing")
        else:
            parts.append(f"{words.name(condition.column)} has a level new to this rule")
    return " and ".join(parts) or "always"
