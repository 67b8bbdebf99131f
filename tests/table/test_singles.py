"""A float32 stands for the shortest decimal that gives it."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from disjunct.table.singles import as_doubles


@given(st.lists(st.floats(width=32, allow_infinity=False), min_size=1, max_size=50))
def test_a_float32_is_read_as_it_prints(values):
    singles = np.array(values, np.float32)
    np.testing.assert_array_equal(as_doubles(singles), [float(str(each)) for each in singles])
