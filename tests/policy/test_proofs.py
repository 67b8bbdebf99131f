"""What is worked out from an expression's tree is true of its values on every row."""

from itertools import product

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from disjunct.expressions.checking import Checker
from disjunct.expressions.computing import as_cells, computed
from disjunct.expressions.proofs import course_of, keeps_gaps
from disjunct.expressions.scope import Scope, derived_column
from disjunct.expressions.syntax import one_statement
from disjunct.table.schema import Column

VALUES = [-900, -3, -2, -1, -0.5, 0, 0.25, 0.5, 1, 1.5, 2, 3, 900]
ON_ONE = [
    *(f"{name}({{}})" for name in ("ABS", "LN", "SQRT", "EXP", "FLOOR", "CEIL", "SIGN", "ROUND")),
    *(f"POWER({{}}, {exponent})" for exponent in (2, 3, 0.5, -1, -2, 0)),
    "(-({}))",
    "GREATEST({}, 0)",
    "GREATEST({}, 1)",
    "CASE WHEN {0} < 0 THEN 0 ELSE {0} END",
    "CASE WHEN {0} > 1 THEN {0} END",
    "CASE WHEN {} IS NULL THEN 1 ELSE 0 END",
]
ON_TWO = [
    *(f"({{}} {sign} {{}})" for sign in ("+", "-", "*", "/", "%")),
    *(f"CAST({{}} {sign} {{}} AS INT)" for sign in ("<", ">=", "=", "<>")),
    *(f"{name}({{}}, {{}})" for name in ("COALESCE", "GREATEST", "LEAST", "NULLIF")),
    "CASE WHEN {} <= 1 THEN {} END",
    "CASE WHEN {} > 0 THEN {} ELSE 2 END",
    "CASE WHEN {} > 0 AND NOT {} > 1 THEN 1 ELSE 0 END",
    "CAST({} > 0 AND {} > 1 AS INT)",
    "CAST({} > 0 OR {} < 1 AS INT)",
]


def larger(parts):
    one = st.builds(str.format, st.sampled_from(ON_ONE), parts)
    return one | st.builds(str.format, st.sampled_from(ON_TWO), parts, parts)


def expressions(depth=3):
    parts = st.sampled_from(["x", "x", "y", "1", "-2"])
    for _ in range(depth):
        parts = parts | larger(parts)
    return parts.filter(lambda sql: "x" in sql)


def tree_of(sql):
    return Checker(Scope((Column("x"), Column("y")))).node(one_statement(sql))


def on_grid(tree):
    """[y, x]. The last of each is a gap."""
    ys, xs = zip(*product([*VALUES, None], repeat=2), strict=True)
    cells = {"x": pl.Series(xs, dtype=pl.Float64), "y": pl.Series(ys, dtype=pl.Float64)}
    column = derived_column("d", tree)
    result = computed(column.expression, lambda each: cells[each.name])
    return as_cells(column, result).reshape(len(VALUES) + 1, -1), result.is_infinite().any()


def moves_in(rows):
    steps = np.concatenate([np.diff(row[~np.isnan(row)]) for row in rows])
    return set(np.sign(steps)) - {0}


@pytest.mark.slow
@settings(max_examples=600)
@given(sql=expressions())
def test_a_course_allows_all_that_happens(sql):
    tree = tree_of(sql)
    grid, overflows = on_grid(tree)
    if overflows:
        return
    course = course_of(tree, "x")
    known = grid[:, :-1]
    assert moves_in(known) <= course.moves
    assert moves_in(1.0 * np.isnan(known)) <= course.gap_moves
    assert course.may_be_gap or not np.isnan(known).any()
    assert not (known < course.bounds.low - 1e-9).any()
    assert not (known > course.bounds.high + 1e-9).any()
    assert np.isnan(grid[:, -1]).all() or not keeps_gaps(tree, "x")


@pytest.mark.parametrize(
    ("sql", "moves", "gap_moves"),
    [
        ("y - 2 * x", {-1}, set()),
        ("y / x", {1, -1}, {1, -1}),
        ("GREATEST(y, 0) / GREATEST(x, 1)", {-1}, set()),
        ("1 / GREATEST(x, 0)", {-1}, {-1}),
        ("LN(x)", {1}, {-1}),
        ("LN(1 + GREATEST(x, 0))", {1}, set()),
        ("SQRT(5 - x)", {-1}, {1}),
        ("CASE WHEN x < 5 THEN x END", {1}, {1}),
        ("CASE WHEN x < 1 THEN 0 WHEN x < 5 THEN 1 ELSE x END", {1}, set()),
        ("CASE WHEN x > 5 OR y > 5 THEN 0 ELSE 1 END", {-1}, set()),
        ("COALESCE(LN(x), 0)", {1, -1}, set()),
        ("ABS(x - 30)", {1, -1}, set()),
    ],
)
def test_it_allows_no_more_in_the_usual_cases(sql, moves, gap_moves):
    course = course_of(tree_of(sql), "x")
    assert (course.moves, course.gap_moves) == (moves, gap_moves)
