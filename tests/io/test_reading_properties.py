"""Seeded property tests of the parsers: round trips, and mutated files."""

import csv
import gzip
import io
from contextlib import suppress

import arff
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import customers

from disjunct import DisjunctError, read_table
from disjunct.io.formats.arff import arff_lines
from disjunct.io.opening import open_table
from disjunct.io.read_options import ReadOptions
from disjunct.table.schema import Column

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")]
TEXT = st.text("ab ,;\t|'\"\\%{}\n=é中", max_size=6).map("x{}x".format)
NUMBER = st.floats(allow_nan=False, allow_infinity=False)
ROWS = st.lists(st.tuples(NUMBER, TEXT, st.integers(-999, 999)), min_size=1, max_size=12)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("properties") / "table"


@settings(max_examples=200)
@given(
    ROWS,
    st.sampled_from(",;\t|"),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["utf-8", "utf-16"]),
)
def test_csv_round_trips(path, rows, separator, end, encoding):
    csv.writer(text := io.StringIO(), delimiter=separator, lineterminator=end).writerows(
        [("n", "t", "i"), *rows]
    )
    path.write_bytes(text.getvalue().encode(encoding))
    assert read_table(path, decimal=".", keep_case=True).rows() == rows


@given(ROWS)
def test_arff_round_trips_and_agrees_with_another_parser(path, rows):
    schema = (
        Column("n"),
        Column("the 't'", "nominal", tuple({row[1] for row in rows})),
        Column("i"),
    )
    path.write_text(
        "".join(arff_lines("r", schema, ([str(cell) for cell in row] for row in rows))),
        encoding="utf-8",
    )
    assert read_table(path, keep_case=True).rows() == rows
    path.write_text(
        arff.dumps(
            {
                "relation": "r",
                "attributes": [("n", "REAL"), ("t", "STRING"), ("i", "REAL")],
                "data": rows,
            }
        ),
        encoding="utf-8",
    )
    assert read_table(path, keep_case=True).rows() == rows


def originals():
    frame = customers(12)
    frame.to_excel(book := io.BytesIO(), index=False)
    header = "@relation r\n@attribute a real\n@attribute b {x,'y z'}\n@attribute d date\n@data\n"
    texts = [
        frame.to_csv(),
        frame.to_csv(sep=";", decimal=","),
        header + "1,x,2024-01-02\n{0 2,1 'y z',2 ?}\n",
    ]
    return [
        *(text.encode() for text in texts),
        gzip.compress(texts[0].encode(), mtime=0),
        book.getvalue(),
        frame.to_parquet(),
    ]


ORIGINALS = originals()
EDIT = st.tuples(
    st.floats(0, 1),
    st.integers(0, 30),
    st.binary(max_size=3) | st.sampled_from([b'"', b"\n", b",", b"'", b"{", b"\r"]),
)


@settings(max_examples=600)
@given(st.integers(0, len(ORIGINALS) - 1), st.lists(EDIT, min_size=1, max_size=4), st.booleans())
def test_a_mutated_file_is_read_or_raises_our_error(path, which, edits, truncate):
    content = ORIGINALS[which]
    for place, removed, inserted in edits:
        start = int(place * len(content))
        content = content[:start] + inserted + (b"" if truncate else content[start + removed % 4 :])
    path.write_bytes(content)
    with suppress(DisjunctError):
        frame = read_table(path)
        with open_table(str(path), ReadOptions()) as raw:
            assert frame.width == 0 or len(frame) == len(raw.read_all().lines)
