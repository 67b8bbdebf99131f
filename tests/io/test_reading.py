"""Tables saved in many ways give the result of their clean twin, or a message."""

import csv
import gzip
import io
import json
import warnings
from datetime import date, datetime

import arff
import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from samples import SHARED, customers, needs_shared

from disjunct import DisjunctError, DisjunctWarning, limits, read_table

FRAME = customers(40).astype({"member": str})
CLEAN = FRAME.to_csv(index=False)
HEADER, BODY = CLEAN.split("\n", 1)


@pytest.fixture
def read(tmp_path):
    def read(content, name="table.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", DisjunctWarning)
            frame = read_table(tmp_path / name, **options)
        read.notes = " ".join(str(each.message) for each in caught)
        return frame

    return read


def respelled(column, spell, **options):
    return FRAME.assign(**{column: FRAME[column].map(spell, na_action="ignore")}).to_csv(
        index=False, **options
    )


def saved_by(method, frame=FRAME, **options):
    getattr(frame, method)(buffer := io.BytesIO(), **options)
    return buffer.getvalue()


def european(value):
    return f"{value:,.2f}".translate(str.maketrans(",.", ".,"))


TWINS = {
    **{f"separator {s!r}": FRAME.to_csv(index=False, sep=s) for s in ";\t| "[:3]},
    "whitespace": FRAME.to_csv(index=False, sep=" ", na_rep="?").replace("e ", "e \t "),
    "decimal comma": FRAME.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal comma": FRAME.to_csv(index=False, decimal=","),
    "thousands": respelled("income", "{:,.2f}".format),
    "thousands points": respelled("income", european, sep=";"),
    "thousands spaces": respelled(
        "income", lambda v: european(v).replace(".", "\xa0") + " €", sep=";"
    ),
    "currency": respelled("income", "${:,.2f}".format),
    "whole numbers with a point": respelled("age", "{:.1f}".format),
    **{
        code: CLEAN.encode(code)
        for code in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
    },
    **{f"line end {end!r}": CLEAN.replace("\n", end) for end in ("\r\n", "\r")},
    "gzip": gzip.compress(CLEAN.encode()),
    "title": f"Customers, spring\n\n{CLEAN}",
    "padded title": f"Customers,,,,,\n,,,,,\n{CLEAN},,,,,\n,,,,,\n",
    "units": f"{HEADER}\nyears,EUR,,,,\n{BODY}",
    "groups above": f"person,,place,status,,\n{CLEAN}",
    "blank lines": CLEAN.replace("\n", "\n\n"),
    "blank columns": "".join(f",{line},\n" for line in CLEAN.splitlines()),
    "trailing separator": f"{HEADER}\n" + BODY.replace("\n", ",\n"),
    "sep line": "sep=;\n" + FRAME.to_csv(index=False, sep=";"),
    "index": FRAME.to_csv(),
    "R row names": f"{HEADER}\n"
    + "".join(f"{n},{line}\n" for n, line in enumerate(BODY.splitlines(), 1)),
    "all quoted": FRAME.to_csv(index=False, quoting=csv.QUOTE_ALL).replace(",", ", "),
    **{
        f"gap {gap}": FRAME.to_csv(index=False, na_rep=gap)
        for gap in ("?", "NA", "N/A", "null", "NaN", "#N/A")
    },
    "case and spaces": CLEAN.replace(",yes\n", ",Yes \n", 2).replace("Oslo", " OSLO", 1),
    **{
        f"dates {form}": FRAME.to_csv(index=False, date_format=form)
        for form in (
            "%d/%m/%Y",
            "%m/%d/%y",
            "%d.%m.%Y",
            "%Y/%m/%d",
            "%d %b %Y",
            "%B %d, %Y",
            "%d-%b-%y",
            "%Y-%m-%dT%H:%M:%SZ",
            "%m/%d/%Y %I:%M %p",
        )
    },
    "excel": saved_by("to_excel", index=False),
    "excel with an offset and an index": saved_by("to_excel", startrow=2, startcol=1),
    "parquet": saved_by("to_parquet"),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", TWINS)
def test_a_file_reads_as_its_clean_twin(read, name):
    assert_frame_equal(read(TWINS[name]), read(CLEAN))


def test_the_clean_file(read):
    expected = pl.from_pandas(FRAME).cast({"joined": pl.Date})
    assert_frame_equal(read(CLEAN), expected)
    assert read.notes == ""
    assert read(CLEAN, library="pandas").income.equals(FRAME.income)


@pytest.mark.parametrize("columns", [FRAME.columns, ["city", "member", "churn"], ["age", "income"]])
def test_no_header(read, columns):
    frame = read(FRAME[columns].to_csv(index=False, header=False))
    assert frame.rows() == read(FRAME[columns].to_csv(index=False)).rows()
    assert frame.columns[0] == "column_1"


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("a,a,,A ,a_2,churn", ["a", "a_3", "column_3", "A", "a_2", "churn"]),
        ("a,,,,,y", ["a", "column_2", "column_3", "column_4", "column_5", "y"]),
        ("0,1,2,3,4,5", list("012345")),
        ("2019,2020,city,x,y,z", ["2019", "2020", "city", "x", "y", "z"]),
    ],
)
def test_awkward_headers(read, header, names):
    frame = read(f"{header}\n{BODY}")
    assert (frame.columns, len(frame)) == (names, 40)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("EU|NA|APAC|", ["EU", "NA", "APAC", None]),
        ("red|NA|blue", ["red", None, "blue"]),
        ("YES|NA|NO", ["YES", None, "NO"]),
        ("None|Mild|Severe", ["None", "Mild", "Severe"]),
        ("True|None|False", ["True", None, "False"]),
        ("1.5|None|-|2", [1.5, None, None, 2]),
        ("+|-|+", ["+", "-", "+"]),
        ("01234|20500|00501", ["01234", "20500", "00501"]),
        ("12%|7.5 %|100%", [0.12, 0.075, 1]),
        ("($1,200.50)|$3|-$4|\u22125", [-1200.5, 3, -4, -5]),
        ("1,234|999|12,345", [1234, 999, 12345]),
        ("1.234|999|12.345", [1.234, 999, 12.345]),
        ("1|2|2.0|5+|5+", ["1", "2", "2", "5+", "5+"]),
        ("1.2.10|1.3.11", ["1.2.10", "1.3.11"]),
        (">50K|>50K.|\uff1e50K|low", [">50K", ">50K", ">50K", "low"]),
        ("10-19|20-29", ["10-19", "20-29"]),
        ("2024-03|2023-12", [date(2024, 3, 1), date(2023, 12, 1)]),
        (
            "2024-03-01 23:30:00-02:00|2024-03-01",
            [datetime(2024, 3, 2, 1, 30), datetime(2024, 3, 1)],
        ),
    ],
)
def test_one_column(read, cells, expected):
    text = "n,x\n" + "".join(f'{n},"{cell}"\n' for n, cell in enumerate(cells.split("|")))
    assert read(text)["x"].to_list() == expected


@pytest.mark.parametrize(
    ("first", "rows", "note"),
    [("1.5,2,new", 21, "No header"), ("7,2,new", 20, "`header=False`"), ("x,y,z\n-,-,new", 21, "")],
)
def test_a_doubtful_first_row_is_kept_or_announced(read, first, rows, note):
    assert len(read(first + "\n" + "".join(f"{n},{3 * n},no\n" for n in range(20)))) == rows
    assert note in read.notes


def test_a_stray_word_is_named_and_becomes_a_gap(read):
    frame = read(
        FRAME.assign(age=FRAME.age.astype(object).mask(FRAME.index == 5, "forty")).to_csv(
            index=False
        )
    )
    assert "'forty' on line 7 of column 'age' is not a number" in read.notes
    assert frame["age"].to_list() == [None if n == 5 else age for n, age in enumerate(FRAME.age)]


@pytest.mark.parametrize(
    ("text", "message", "options", "expected"),
    [
        (
            "x,y\n01/02/2024,a\n03/04/2024,b\n",
            "`date_order=",
            {"date_order": "mdy"},
            date(2024, 1, 2),
        ),
        ("x;y\n1,234;a\n17;b\n", "`decimal=", {"decimal": ","}, 1.234),
        ("x;y\n1.234;a\n17;b\n", "`decimal=", {"decimal": ","}, 1234),
        (
            "x,y\ninf,a\n1,b\n",
            "'inf' on line 2 of column 'x' is infinite",
            {"missing": ["inf"]},
            None,
        ),
    ],
)
def test_what_is_ambiguous_names_the_option_that_settles_it(read, text, message, options, expected):
    with pytest.raises(DisjunctError, match=message):
        read(text)
    assert read(text, **options)["x"][0] == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "1,2\n", "line 42 has 2 cell"),
        (CLEAN.replace(",no\n", ",no,extra\n", 1), "has 7 cell"),
        (f"{HEADER}\n1,2\n{BODY}", "line 2 has 2 cell"),
        (f"age,income\n{BODY}", "line 2 has 6 cell"),
        (CLEAN.replace(",no\n", ',"no\n', 1), "quote opens on line"),
        ('a,b\n"two\nlines",1\n\nc\n', "line 5"),
        (HEADER, "no data rows"),
        ("", "is empty"),
        (gzip.compress(CLEAN.encode())[:-20], "cut short"),
        (saved_by("to_excel")[:900], "not a workbook"),
        (saved_by("to_parquet")[:900], "damaged"),
        (np.random.default_rng(0).bytes(3_000), "not text"),
        (CLEAN.encode() + b"\xff", "not utf-8 text throughout"),
        ("a,b\n" + "x" * 1_000_005 + ",1\n", "longer than the limit"),
        (",".join(["a"] * 20_001) + "\n" + ",".join(["1"] * 20_001), "over the limit"),
        ("@relation r\n@attribute a {x,y}\n@data\nx\nz\n", "'z' on line 5"),
        ("@relation r\n@attribute a real\n@attribute b real\n@data\n1,2\n3\n", "line 6"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_broken_files_are_refused(read, content, message):
    with pytest.raises(DisjunctError, match=message):
        read(content)


def test_the_limits_on_decompressed_size(read, monkeypatch):
    with pytest.raises(DisjunctError, match="past the limit of 64 MiB"):
        read(gzip.compress(b"1,2\n" * 2**20) * 17)
    monkeypatch.setattr(limits, "DECOMPRESSED_BYTES", 1_000)
    for content in (gzip.compress(CLEAN.encode()), saved_by("to_excel")):
        with pytest.raises(DisjunctError, match="expands past the limit"):
            read(content)


def test_sheets(read):
    book = openpyxl.Workbook()
    book.active.append(["Notes on this file"])
    sheet = book.create_sheet("Data")
    for row in (["a", "b"], [1.234, "1,5"], [2, "2,25"]):
        sheet.append(row)
    book.save(buffer := io.BytesIO())
    for options in ({}, {"sheet": "data"}, {"sheet": 2}):
        assert read(buffer.getvalue(), **options).rows() == [(1.234, 1.5), (2, 2.25)]


def test_sparse_arff_keel_and_c45(read, tmp_path):
    expected = [(0, "it's", "no"), (2.5, "a, b", "yes"), (None, "it's", "yes")]
    head = "% note\n@RELATION r\n@attribute 'the x' REAL\n"
    head += "@attribute t {'it\\'s', \"a, b\"}\n@attribute y {no,yes}\n@data\n"
    assert read(head + "{}\n{0 2.5, 1 'a, b', 2 yes}\n{0 ?,2 yes}\n").rows() == expected
    keel = "@relation r\n@attribute x real[0.0, 9]\n@attribute y{no, yes}\n"
    keel += "@inputs x\n@outputs y\n@data\n1.5, no \n<null>, yes\n"
    assert read(keel, "t.dat").rows() == [(1.5, "no"), (None, "yes")]
    (tmp_path / "t.names").write_text(
        "| about\nno, yes.\n\nx: continuous.\nt: it's,\n a\\, b.\nid: ignore.\n"
    )
    rows = "0, it's, 1, no.\n2.5, a\\, b, 2, yes | why\n?, it's, 3, yes\n"
    for name in ("t.data", "t.test"):
        assert read(rows, name).drop("id").rows() == expected
    assert len(read_table(tmp_path / "t.names")) == 3


@needs_shared
@pytest.mark.filterwarnings("ignore:No header")
def test_every_shared_file():
    for path in (SHARED / "data/arff").iterdir():
        oracle, frame = arff.loads(path.read_text()), read_table(path)
        assert frame.columns == [name for name, _ in oracle["attributes"]]
        assert frame.rows() == list(map(tuple, oracle["data"]))
    for name in json.loads((SHARED / "data/paper/datasets.json").read_text()):
        path = SHARED / f"data/paper/{name}.csv"
        assert_frame_equal(read_table(path), pl.from_pandas(pd.read_csv(path)), check_dtypes=False)
    assert (
        read_table(SHARED / "data/uci/flag.data")[:, 1:].rows()
        == read_table(SHARED / "data/paper/flag.csv").rows()
    )
