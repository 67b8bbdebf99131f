"""Marks show an overlap with the training rows, and neither invent one nor give a row away."""

import numpy as np
import pytest

from disjunct.models.marks import has_seen_many, marks_of
from disjunct.table.hashes import row_hashes
from disjunct.table.schema import Column
from disjunct.table.table import Table

COLUMNS = set(range(6))


def fine(random, n_rows):
    return random.normal(size=(6, n_rows))


def with_a_block(random, n_rows):
    return np.where(random.random(n_rows) < 0.3, np.nan, fine(random, n_rows))


def related(random, n_rows):
    """They repeat far more often than independent columns would."""
    count = random.poisson(20, n_rows)
    others = random.integers(0, 5, (2, n_rows))
    return 1.0 * np.array([count, count // 2, 3 * count, count + 1, *others])


def with_a_long_tail(random, n_rows):
    kind = random.zipf(1.3, n_rows) % 100_000
    return 1.0 * np.array([kind, *(kind % prime for prime in (11, 13, 17, 19, 23))])


def table(values):
    schema = tuple(Column(f"x{index}") for index in range(len(values)))
    return Table(schema, values, np.ones(values.shape[1], np.int64))


def times_seen(draw, n_rows, n_old, n_new):
    """Of 40 tables."""
    n_seen = 0
    for seed in range(40):
        random = np.random.default_rng(seed)
        old = draw(random, n_rows)
        marks = marks_of(table(old), COLUMNS, COLUMNS)
        n_seen += has_seen_many(marks, table(np.hstack([old[:, :n_old], draw(random, n_new)])))
    return n_seen


@pytest.mark.parametrize("draw", [fine, with_a_block, related, with_a_long_tail])
@pytest.mark.parametrize(("n_rows", "n_new"), [(100, 2_000), (300, 300), (2_000, 100)])
def test_new_rows_are_not_called_seen(draw, n_rows, n_new):
    assert times_seen(draw, n_rows, 0, n_new) == 0


@pytest.mark.parametrize("draw", [fine, with_a_block])
@pytest.mark.parametrize(
    ("n_rows", "n_old", "n_new"), [(100, 70, 30), (1_000, 300, 700), (5_000, 500, 0)]
)
def test_an_overlap_is_noticed(draw, n_rows, n_old, n_new):
    assert times_seen(draw, n_rows, n_old, n_new) == 40


def test_a_few_repeats_among_many_rows_do_not_count():
    assert times_seen(fine, 600, 600, 10_000) == 0


def test_rows_that_were_negative_may_recur():
    random = np.random.default_rng(0)
    idle = fine(random, 3_000)
    values = np.hstack([idle, fine(random, 300)])
    old = Table(table(idle).schema, values, np.repeat([0, 1], [3_000, 300]))
    marks = marks_of(old, COLUMNS, COLUMNS)
    assert not has_seen_many(marks, Table(old.schema, idle, np.repeat([0, 1], [2_700, 300])))


def test_one_rows_answer_is_often_wrong_either_way():
    random = np.random.default_rng(0)
    old, new = table(fine(random, 600)), table(fine(random, 600))
    marks = marks_of(old, COLUMNS, COLUMNS)
    bits = np.unpackbits(np.frombuffer(bytes.fromhex(marks.bits), np.uint8))
    assert 0.75 < bits[row_hashes(old) % marks.n_bits].mean() < 0.85
    assert 0.17 < bits[row_hashes(new) % marks.n_bits].mean() < 0.27


def test_the_order_of_the_rows_changes_no_mark():
    values = fine(np.random.default_rng(0), 5_000)
    marks = marks_of(table(values), COLUMNS, COLUMNS)
    assert marks == marks_of(table(values[:, ::-1]), COLUMNS, COLUMNS)
    assert len(marks.bits) == 512


def test_further_columns_are_marked_only_where_those_in_use_are_too_coarse():
    values = fine(np.random.default_rng(0), 300)
    values[:2] = values[:2].round()
    assert marks_of(table(values), {2}, COLUMNS).columns == ("x2",)
    assert len(marks_of(table(values), {0}, COLUMNS).columns) == 6
    assert marks_of(table(values), {0}, {0, 1}) is None
