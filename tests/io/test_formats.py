"""Sound files that other programs write in their own ways, read as their formats declare."""

import csv
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
from samples import ROOT

from disjunct import DisjunctWarning, read_table

CASES = ROOT / "tests/cases"
pytestmark = pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")


def days(column):
    return column.cast(pl.Date).to_list()


def test_single_quotes_are_not_part_of_a_level():
    assert set(read_table(CASES / "single-quotes.csv")["label"]) == {"yes", "no"}


def test_a_header_one_cell_short_leaves_room_for_row_names():
    frame = read_table(CASES / "r-row-names.txt")
    assert (frame.height, frame.select("weight", "kind", "ill").row(0)) == (8, (1.5, "a", "yes"))


def test_oranges_types_and_roles_are_not_rows():
    frame = read_table(CASES / "three-header-lines.tab")
    assert (frame.height, set(frame["left"])) == (12, {"yes", "no"})


def test_letters_among_numbered_codes_are_levels():
    gate = read_table(CASES / "letter-codes.csv")["gate"]
    assert gate.null_count() == 0
    assert {"A", "2"} < set(gate)


def test_a_names_file_may_open_with_prose_and_rows_may_have_comments(tmp_path):
    names = "| Loans of a small bank, by size.\n| Kindly cite us.\n\ngood, bad.\n"
    (tmp_path / "loans.names").write_text(names + "size: continuous.\nkind: a, b.\n")
    (tmp_path / "loans.data").write_text("1, a, good | the first\n2, b, bad | a, late, one\n")
    assert read_table(tmp_path / "loans.data").rows() == [(1, "a", "good"), (2, "b", "bad")]


@pytest.mark.parametrize(("pattern", "cell"), [("yy-MM-dd", "24-03-05"), ("yyyyMMdd", "20240305")])
def test_an_arff_date_is_read_by_its_pattern(tmp_path, pattern, cell):
    head = f'@relation r\n@attribute day date "{pattern}"\n@attribute c {{p,q}}\n@data\n'
    (tmp_path / "t.arff").write_text(f"{head}{cell},p\n?,q\n")
    assert days(read_table(tmp_path / "t.arff")["day"]) == [date(2024, 3, 5), None]


def test_arff_as_loose_as_weka_allows(tmp_path):
    head = "@relation r\n@attribute a {p q r}\n@attribute b {'caf\\351', 'x y'}\n@data\n"
    (tmp_path / "t.arff").write_text(head + "p\t'x y'\nq,'caf\\351',\n")
    assert read_table(tmp_path / "t.arff").rows() == [("p", "x y"), ("q", "café")]


@pytest.mark.parametrize(
    "odd",
    [
        pa.array(pd.Series(pd.period_range("2024-01", periods=2, freq="M"))),
        pa.array(['{"a": 1}', "[]"], pa.json_()),
        pa.array([Decimal(10**45), Decimal(2)], pa.decimal256(60, 2)),
        pa.array([[1], [2, 3]]),
    ],
    ids=["period", "json", "wide decimal", "list"],
)
def test_one_odd_parquet_column_does_not_cost_the_file(tmp_path, odd, recwarn):
    pq.write_table(pa.table({"odd": odd, "x": [1.5, 2.5]}), tmp_path / "t.parquet")
    frame = read_table(tmp_path / "t.parquet")
    assert frame["x"].to_list() == [1.5, 2.5]
    is_read = "odd" in frame.columns and frame["odd"].null_count() == 0
    assert is_read or any("'odd'" in str(each.message) for each in recwarn)


def test_parquet_times_with_an_offset_or_in_the_last_year(tmp_path):
    noon, path = datetime(2024, 3, 5, 12, tzinfo=UTC), tmp_path / "t.parquet"
    pq.write_table(pa.table({"at": pa.array([noon], pa.timestamp("us", "+05:30"))}), path)
    assert read_table(path)["at"][0].replace(tzinfo=UTC) == noon
    ends = pa.array([datetime(9999, 12, 31), datetime(2024, 3, 5)], pa.timestamp("us"))
    pq.write_table(pa.table({"at": ends}), path, use_deprecated_int96_timestamps=True)
    assert days(read_table(path)["at"]) == [date(9999, 12, 31), date(2024, 3, 5)]


def test_a_workbook_with_a_hidden_sheet_merged_cells_and_a_stray_cell(tmp_path):
    book = openpyxl.Workbook()
    sheet, hidden = book.active, book.create_sheet("lookup")
    for row in [("region", "fee"), ("north", 1), (None, 2), ("south", 3), (None, 4)]:
        sheet.append(row)
    sheet.merge_cells("A2:A3")
    sheet.merge_cells("A4:A5")
    sheet["XFD1000000"] = " "
    for number in range(50):
        hidden.append([number, number, number])
    hidden.sheet_state = "hidden"
    book.save(tmp_path / "t.xlsx")
    expected = [("north", 1), ("north", 2), ("south", 3), ("south", 4)]
    assert read_table(tmp_path / "t.xlsx").rows() == expected


def test_a_row_of_totals_is_left_out(tmp_path):
    (tmp_path / "t.csv").write_text("city,fee\n" + "a,1\nb,2\n" * 5 + "Total,15\n")
    with pytest.warns(DisjunctWarning, match="(?i)total"):
        assert read_table(tmp_path / "t.csv")["fee"].to_list() == [1, 2] * 5


@pytest.mark.parametrize("ending", ["sav", "dta"])
def test_spss_and_stata_files_come_with_their_labels(tmp_path, ending):
    frame, path = pd.DataFrame({"fee": [1.5, None], "ill": [0, 1]}), tmp_path / f"t.{ending}"
    write = getattr(pyreadstat, f"write_{ending}")
    write(frame, path, variable_value_labels={"ill": {0: "no", 1: "yes"}})
    assert read_table(path).rows() == [(1.5, "no"), (None, "yes")]


def test_a_sas_transport_file(tmp_path):
    pyreadstat.write_xport(
        pd.DataFrame({"fee": [1.5, 2], "ill": ["no", "yes"]}), tmp_path / "t.xpt"
    )
    assert read_table(tmp_path / "t.xpt").rows() == [(1.5, "no"), (2, "yes")]


def test_a_read_only_output_is_refused(cli):
    Path("model.json").write_text("mine")
    Path("model.json").chmod(0o444)
    assert "read-only" in cli("fit haberman --out model.json", status=2).err
    assert Path("model.json").read_text() == "mine"


@pytest.mark.slow
@pytest.mark.parametrize("width", [997, 2_100])
def test_wide_rows_are_written_whole(cli, width):
    cells = np.random.default_rng(0).integers(9, size=(30, width))
    frame = pd.DataFrame(cells).add_prefix("x").assign(y=["a", "b", "b"] * 10)
    frame.to_csv("wide.csv", index=False)
    cli("fit wide.csv --treatment pruned --out model.json")
    cli("predict model.json wide.csv --out scored.csv")
    given, written = (
        list(csv.reader(Path(name).read_text().splitlines())) for name in ("wide.csv", "scored.csv")
    )
    assert [row[:-4] for row in written] == given
