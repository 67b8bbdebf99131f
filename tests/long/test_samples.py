"""The sample of a long table, against a twin that sees all rows at once."""

from unittest.mock import patch

import numpy as np
import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from disjunct._random import random_for
from disjunct.table import long_tables

LONG_ROWS = 60
SAMPLE_ROWS = 40


def drawn(classes, part_rows):
    positions = np.arange(len(classes))
    parts = [
        (positions[start : start + part_rows], pl.Series(classes[start : start + part_rows]))
        for start in range(0, len(classes), part_rows)
    ]
    with patch.multiple(long_tables, LONG_ROWS=LONG_ROWS, SAMPLE_ROWS=SAMPLE_ROWS):
        return long_tables.draw_sample(parts, np.take, np.concatenate)


def twin_sample(classes):
    """Every class gets one more place for as long as the sample has room for that."""
    _, counts = np.unique(classes, return_counts=True)
    places = 1
    while np.minimum(counts, places + 1).sum() <= SAMPLE_ROWS:
        places += 1
    keys = random_for("long table").random(len(classes))
    kept = []
    for name in set(classes):
        rows = np.flatnonzero(classes == name)
        kept += sorted(rows, key=lambda row: keys[row])[:places]
    return sorted(kept)


@given(st.integers(0, 10_000), st.integers(LONG_ROWS + 1, 600), st.integers(1, 700), st.booleans())
def test_the_sample_is_the_twins_however_the_table_is_cut(seed, n_rows, part_rows, is_sorted):
    random = np.random.default_rng(seed)
    classes = random.choice(["no", "yes", ""], n_rows, p=random.dirichlet([3, 0.5, 0.2]))
    if is_sorted:
        classes.sort()
    rows, sampling = drawn(classes, part_rows)
    assert rows.tolist() == sampling.rows.tolist() == twin_sample(classes)
    assert sampling.n_rows == n_rows
    for name in set(classes):
        stood_for = sampling.stands_for[classes[rows] == name].sum()
        assert np.isclose(stood_for, (classes == name).sum())


def test_a_rare_class_is_kept_whole_even_if_it_comes_last():
    classes = np.array(["no"] * 990 + ["yes"] * 10)
    rows, sampling = drawn(classes, part_rows=50)
    assert rows[-10:].tolist() == list(range(990, 1_000))
    assert sampling.stands_for.tolist() == [33] * 30 + [1] * 10


def test_a_table_that_is_not_long_comes_back_whole():
    rows, sampling = drawn(np.array(["no", "yes"] * (LONG_ROWS // 2)), part_rows=7)
    assert rows.tolist() == list(range(LONG_ROWS))
    assert sampling is None
