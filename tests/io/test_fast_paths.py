"""Shortcuts of reading and writing, against the plain way."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from disjunct import DisjunctError
from disjunct.io.inference.numbers import plain_numbers, typed_numbers
from disjunct.io.raw import as_text
from disjunct.io.writers import OutputRows, write_frames

STORED_NUMBERS = {
    pl.Int8: st.integers(-128, 127),
    pl.Int64: st.integers(-(2**63), 2**63 - 1),
    pl.Float32: st.floats(width=32, allow_infinity=False),
    pl.Float64: st.floats(allow_infinity=False),
}
CELLS = st.sampled_from(
    ["1", "-2.5", "-1e-3", "", "-", "=1", "-2+3", "+4", "@a", "NA", " =2", None]
)


@pytest.mark.slow
@pytest.mark.parametrize("dtype", STORED_NUMBERS)
@given(data=st.data())
def test_stored_numbers_are_what_their_text_says(dtype, data):
    cells = data.draw(st.lists(st.none() | STORED_NUMBERS[dtype], min_size=1))
    column = pl.Series(cells, dtype=dtype)
    from_text = [float(text or "nan") for text in as_text(column)]
    assert np.array_equal(typed_numbers(column).point, from_text, equal_nan=True)


@pytest.mark.slow
@given(st.lists(CELLS, min_size=1, max_size=3))
def test_a_column_of_plain_numbers_needs_no_search_for_formulas(tmp_path_factory, cells):
    frame = pl.DataFrame({"cells": cells}, schema={"cells": pl.String})
    plain = frame.columns if plain_numbers(frame.get_columns())[0] else []
    folder = tmp_path_factory.mktemp("written")
    write_frames([OutputRows(frame, plain)], folder / "spared.csv", raw=False)
    write_frames([OutputRows(frame)], folder / "searched.csv", raw=False)
    assert (folder / "spared.csv").read_text() == (folder / "searched.csv").read_text()


@pytest.mark.parametrize("has_final_types", [True, False])
class TestWritingParquet:
    def test_all_batches_arrive_in_order(self, tmp_path, has_final_types):
        frame = pl.DataFrame({"row": range(100)})
        batches = [OutputRows(part, (), has_final_types) for part in frame.iter_slices(7)]
        write_frames(batches, tmp_path / "out.parquet", raw=False)
        assert pl.read_parquet(tmp_path / "out.parquet").equals(frame)

    def test_an_error_in_a_later_batch_leaves_the_old_file(self, tmp_path, has_final_types):
        def batches():
            yield OutputRows(pl.DataFrame({"row": [0]}), (), has_final_types)
            raise DisjunctError("Line 2 is damaged.")

        path = tmp_path / "out.parquet"
        path.write_text("earlier")
        with pytest.raises(DisjunctError, match="Line 2 is damaged"):
            write_frames(batches(), path, raw=False)
        assert path.read_text() == "earlier"
        assert list(tmp_path.iterdir()) == [path]
