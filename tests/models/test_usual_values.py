"""The values of training that a card keeps, for a what-if."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from disjunct.models.usual_values import _usual_values
from disjunct.policy.records import ColumnPolicy
from disjunct.table.schema import Column
from disjunct.table.table import Table


def usual(cells):
    table = Table((Column("x"),), np.array([cells], float), np.zeros(len(cells), np.int64))
    return _usual_values(table, 0, ColumnPolicy())


@pytest.mark.filterwarnings("error")
@given(st.lists(st.floats(allow_infinity=False) | st.integers(-9, 10**6), min_size=1, max_size=80))
def test_they_rise_within_the_cells_and_whole_numbers_stay_whole(cells):
    found = usual(cells)
    ordinary = [each for each in cells if each == each and each not in found.codes]
    assert found.values == sorted(set(found.values))
    assert found.ranks == sorted(found.ranks)
    assert all(min(ordinary) <= each <= max(ordinary) for each in found.values)
    if all(float(each).is_integer() for each in ordinary):
        assert all(each.is_integer() for each in [*found.values, found.step])


def test_a_column_of_few_values_gets_no_others():
    assert usual([36, 60] * 20).values == [36, 60]


def test_a_short_scale_gets_every_step_however_few_the_rows():
    assert usual(range(20, 80, 3)).values == list(range(20, 78))


def test_amounts_of_a_small_table_are_not_given_away():
    cells = np.random.default_rng(0).lognormal(10, 1, 150).round()
    found = usual(cells)
    assert len(found.values) >= 30
    assert len(set(found.values) & set(cells)) <= 1
