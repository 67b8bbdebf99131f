"""Folders of Parquet and Delta tables: just the rows that they hold, and none of them lost."""

import json
import shutil
import struct
import sys
import zlib
from datetime import date, datetime
from pathlib import Path

import pandas as pd
import polars as pl
import pytest
from deltalake import DeltaTable, write_deltalake
from polars.testing import assert_frame_equal
from samples import payments

from disjunct import DisjunctError, DisjunctWarning, read_table
from disjunct.io.formats import parquet
from disjunct.io.opening import open_table
from disjunct.io.read_options import ReadOptions

pytestmark = pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")

ROWS = pl.from_pandas(payments(2_000)[["calls", "fee", "plan", "age", "left"]])


def write_parts(folder, parts):
    for name, frame in parts.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        pl.DataFrame(frame).write_parquet(path)
    return folder


def snapshot(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.fixture
def lake(cli):
    write_parts("lake", {"p0.parquet": ROWS[:1_000], "sub/000001_0": ROWS[1_000:]})
    cli("fit lake --out m.json")


@pytest.mark.usefixtures("lake")
class TestOutputs:
    @pytest.mark.slow
    @pytest.mark.parametrize(
        "line",
        [
            "predict m.json lake --out lake/p0.parquet",
            "predict m.json lake --out lake/sub/000001_0",
            "predict m.json lake --out lake/scored.parquet",
            "predict m.json lake --out lake/new/../deeper/scored.PQ",
            "predict m.json lake --out link/scored.parquet",
            "predict m.json link --out lake/p0.parquet",
            "fit lake --out lake/p0.parquet",
            "fit haberman --test lake --out lake/p0.parquet",
            "resample lake --method smote --out lake/more.parquet",
            "evaluate m.json lake --out lake/p0.parquet",
            "errors lake --target left --prediction calls --out lake/p0.parquet",
            "rules m.json --test lake --out lake/p0.parquet",
            "report m.json --test lake --out lake/p0.parquet",
        ],
    )
    def test_none_replaces_a_part_or_becomes_one(self, cli, line):
        Path("link").symlink_to("lake")
        before = snapshot("lake")
        assert "a part of" in cli(line, status=2).err
        assert snapshot("lake") == before

    @pytest.mark.slow
    @pytest.mark.parametrize("out", ["lake/s.csv", "lake/_scored/s.parquet", "lake2/s.parquet"])
    def test_any_other_is_written_and_adds_no_rows(self, cli, out):
        for _ in range(2):
            assert "of 2,000 rows" in cli(f"predict m.json lake --out {out}").err


def test_every_part_is_read_or_named(tmp_path):
    names = ["000001_0", "a.parquet", "p.parquet.snappy", "_day=1/part", "../beside/linked"]
    write_parts(tmp_path / "t", {name: {"x": [number]} for number, name in enumerate(names)})
    write_parts(tmp_path / "t", {"_temporary/0.parquet": {"x": [9]}, "_metadata": {"x": [9]}})
    (tmp_path / "t/more").symlink_to(tmp_path / "beside")
    (tmp_path / "t/loop").symlink_to(tmp_path / "t")
    (tmp_path / "t/late.csv").write_text("x\n9\n")
    (tmp_path / "t/_SUCCESS").touch()
    with pytest.warns(DisjunctWarning) as told:
        assert sorted(read_table(tmp_path / "t")["x"]) == [0, 1, 2, 3, 4]
    said = " ".join(str(each.message) for each in told)
    assert "'late.csv'" in said
    assert "'_temporary/0.parquet'" in said
    assert "_SUCCESS" not in said


@pytest.mark.parametrize("kept_bytes", [0, 100])
def test_a_damaged_part_is_named(tmp_path, kept_bytes):
    write_parts(tmp_path, {"a.parquet": ROWS, "b.parquet": ROWS})
    (tmp_path / "b.parquet").write_bytes((tmp_path / "a.parquet").read_bytes()[:kept_bytes])
    with pytest.raises(DisjunctError, match=r"b\.parquet is damaged"):
        read_table(tmp_path)


NOON = datetime(2024, 3, 5, 12)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ([1], [2.5], [1, 2.5]),
        (pl.Series([0.3], dtype=pl.Float32), [0.7], [0.3, 0.7]),
        ([None], ["a"], [None, "a"]),
        (pl.Series([None], dtype=pl.Float64), [NOON], [None, NOON]),
        (pl.Series([None], dtype=pl.Int32), [date(2024, 3, 5)], [None, date(2024, 3, 5)]),
        (pl.Series([None], dtype=pl.String), [2.5], [None, 2.5]),
        ([date(2024, 3, 5)], [NOON], [datetime(2024, 3, 5), NOON]),
        ([NOON], pl.Series([NOON]).cast(pl.Datetime("ns", "UTC")), [NOON, NOON]),
        ([7], ["8"], [7, 8]),
        (
            pl.Series(["a"], dtype=pl.Enum(["a"])),
            pl.Series(["b"], dtype=pl.Categorical),
            ["a", "b"],
        ),
    ],
)
def test_parts_whose_types_differ_are_read_together(tmp_path, first, second, expected):
    write_parts(tmp_path, {"0.pq": {"x": first, "y": [0]}, "1.pq": {"y": [1], "x": second}})
    assert read_table(tmp_path)["x"].to_list() == expected


def test_an_added_column_is_named_and_is_not_the_default_target(cli, monkeypatch):
    monkeypatch.setattr(parquet, "TYPED_BATCH_CELLS", 100)  # so that reads straddle the parts
    later = ROWS[700:].with_columns(channel=pl.lit("web"))
    write_parts("lake", {"0.parquet": ROWS[:700], "1.parquet": later})
    told = cli("fit lake --out m.json").err
    assert "Target: 'left'" in told
    assert "Some parts of lake lack 'channel'" in told
    assert_frame_equal(read_table("lake"), pl.concat([ROWS[:700], later], how="diagonal"))


def test_files_with_nothing_in_common_are_not_one_table(tmp_path):
    write_parts(tmp_path, {"a.parquet": {"x": [1]}, "b.parquet": {"y": [1]}})
    with pytest.raises(DisjunctError, match="no column in common"):
        read_table(tmp_path)


def test_a_partition_keeps_its_text_and_is_not_the_default_target(cli):
    folders = [
        "year=2023/branch=007/city=S%C3%A3o%20Paulo",
        "year=2024/branch=120/city=__HIVE_DEFAULT_PARTITION__",
    ]
    write_parts("run=1/lake", {f"{each}/p.parquet": ROWS for each in folders})
    assert "Target: 'left'" in cli("fit run=1/lake --out m.json").err
    cli("predict m.json run=1/lake --out s.parquet")
    found = pl.read_parquet("s.parquet").select("year", "branch", "city")
    assert found.unique(maintain_order=True).rows() == [
        (2023, "007", "São Paulo"),
        (2024, "120", None),
    ]
    assert "run" not in read_table("run=1/lake").columns
    assert read_table("run=1/lake/year=2024")["year"].unique().to_list() == [2024]


@pytest.fixture
def delta(tmp_path):
    """The live rows of the Delta table `loans`, after a delete and an update."""
    path = tmp_path / "loans"
    for part in (ROWS[:900], ROWS[900:]):
        write_deltalake(path, part.to_arrow(), mode="append", partition_by=["plan"])
    DeltaTable(path).delete("age > 60")
    DeltaTable(path).update({"`left`": "1"}, predicate="calls > 3")
    relabelled = pl.when(pl.col("calls") > 3).then(1).otherwise("left")
    return ROWS.filter(pl.col("age") <= 60).with_columns(left=relabelled)


@pytest.mark.slow
def test_a_delta_table_gives_its_live_rows_and_the_same_card_as_a_file(cli, delta):
    assert_frame_equal(read_table("loans"), delta, check_row_order=False)
    delta.write_csv("loans.csv")
    from_delta, from_file = (
        cli(f"fit {data} --treatment scorecard --out m.json").out for data in ("loans", "loans.csv")
    )
    assert from_delta == from_file
    cli("predict m.json loans --out s.csv")
    assert len(pd.read_csv("s.csv")) == delta.height


def test_both_passes_see_one_version_of_a_delta_table(tmp_path, delta, monkeypatch):
    monkeypatch.setattr(parquet, "TYPED_BATCH_CELLS", 100)
    with open_table(str(tmp_path / "loans"), ReadOptions()) as raw:
        first = pl.DataFrame(raw.read_all().columns)
        DeltaTable(tmp_path / "loans").delete("age < 40")
        assert_frame_equal(pl.DataFrame(raw.reopen().read_all().columns), first)
    assert_frame_equal(first, delta, check_row_order=False)


def test_rows_that_a_deletion_vector_marks_are_gone(tmp_path, monkeypatch):
    """Spark deletes in this way, which the Python writer cannot yet."""
    write_deltalake(
        tmp_path, ROWS.to_arrow(), configuration={"delta.enableDeletionVectors": "true"}
    )
    deleted = range(0, ROWS.height, 3)
    # The protocol's magic number, then one roaring bitmap with one container, which is an array.
    bitmap = struct.pack("<iqi", 1681511377, 1, 0)
    bitmap += struct.pack(f"<IIHHI{len(deleted)}H", 12346, 1, 0, len(deleted) - 1, 16, *deleted)
    file = tmp_path / "deleted.bin"
    file.write_bytes(struct.pack(">Bi", 1, len(bitmap)) + bitmap + zlib.crc32(bitmap).to_bytes(4))
    vector = {"storageType": "p", "pathOrInlineDv": file.as_uri(), "offset": 1}
    vector |= {"sizeInBytes": len(bitmap), "cardinality": len(deleted)}
    log = (tmp_path / f"_delta_log/{0:020}.json").read_text().splitlines()
    added = next(action["add"] for action in map(json.loads, log) if "add" in action)
    actions = [
        {"remove": {"path": added["path"], "dataChange": True}},
        {"add": added | {"deletionVector": vector}},
    ]
    (tmp_path / f"_delta_log/{1:020}.json").write_text("\n".join(map(json.dumps, actions)))
    monkeypatch.setattr(parquet, "TYPED_BATCH_CELLS", 100)
    monkeypatch.setattr(parquet, "BATCHES_PER_READ", 1)
    assert_frame_equal(read_table(tmp_path), ROWS.filter(pl.row_index() % 3 > 0))


def test_a_delta_table_is_never_read_as_plain_files_or_written_into(cli, delta):
    for folder in ("loans/plan=annual", "."):
        assert "Give the table's own folder" in cli(f"fit {folder} --out m.json", status=2).err
    assert "inside the Delta table" in cli("fit loans --out loans/_delta_log/9.json", status=2).err


def test_a_delta_table_that_is_not_whole_or_lacks_its_extra(cli, delta, monkeypatch):
    shutil.rmtree("loans/plan=annual")
    assert "loans" in cli("fit loans --out m.json", status=2).err
    for log in Path("loans/_delta_log").glob("*.json"):
        log.write_text("{")
    assert "Cannot read the Delta table" in cli("fit loans --out m.json", status=2).err
    monkeypatch.setitem(sys.modules, "deltalake", None)
    assert "pip install deltalake" in cli("fit loans --out m.json", status=2).err


@pytest.mark.parametrize(
    ("name", "log"),
    [("Iceberg", "metadata/v1.metadata.json"), ("Hudi", ".hoodie/hoodie.properties")],
)
def test_other_formats_with_a_log_are_refused(tmp_path, name, log):
    write_parts(tmp_path / "t", {"data/0.parquet": ROWS})
    (tmp_path / "t" / log).parent.mkdir()
    (tmp_path / "t" / log).touch()
    for folder in (tmp_path, tmp_path / "t", tmp_path / "t/data"):
        with pytest.raises(DisjunctError, match=f"the {name} table"):
            read_table(folder)
