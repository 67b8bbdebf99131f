"""Layouts and columns that public credit, claims and hospital files have."""

from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from samples import ROOT, accounts, customers, split_off

from disjunct import DisjunctError, DisjunctWarning, ScorecardClassifier, load_model, read_table
from disjunct.io import raw

CASES = ROOT / "tests/cases"
pytestmark = pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")


def test_identifiers_are_ignored_with_a_note(cli):
    told = cli("fit --treatment scorecard --out m.json", CASES / "identifiers.csv").err
    names = ["policy_number", "SK_ID_CURR", "claim_no", "patient_nbr", "customer_id"]
    assert all(f"Ignored {name!r}, which looks like an identifier" in told for name in names)
    assert list(load_model("m.json").feature_names_in_) == ["amount"]


def test_a_patient_who_recurs_is_an_identifier_and_a_count_is_not():
    X, y, _ = accounts(600)
    random = np.random.default_rng(0)
    X = X.assign(
        patientNbr=random.choice(random.integers(10**6, size=600), 600),
        number_of_calls=random.integers(10**6, size=600),
        education_num=random.integers(16, size=600),
        paid=random.integers(10**6, size=600),
    )
    assert ScorecardClassifier().fit(X, y)._model.left_out == ("patientNbr",)


@pytest.mark.parametrize("padding", ["", ",,,,,"])
def test_totals_under_a_table_are_skipped_and_short_months_are_dates(tmp_path, padding):
    *lines, _, _, first, second = (CASES / "footer.csv").read_text().splitlines()
    footer = [f"{line}{padding}" for line in ("", "", first, second)]
    (tmp_path / "t.csv").write_text("\n".join([*lines, *footer, ""]))
    with pytest.warns(DisjunctWarning, match="Skipped line 405.*totals"):
        table = read_table(tmp_path / "t.csv")
    assert table.shape == (400, 6)
    assert [str(each) for each in table["first_line"][:3]] == [
        "1999-06-01",
        "1989-10-01",
        "2001-09-01",
    ]


@pytest.mark.parametrize(
    "ending",
    ["cut short\n", "\na note\n1,2,3,4\n", "\n1,2,3\n", "\n1,2", "\n" + "a note\n" * 21],
)
def test_a_short_row_that_is_no_footer_is_still_an_error(tmp_path, ending):
    (tmp_path / "t.csv").write_text("a,b,c,d\n" + "1,2,3,4\n" * 40 + ending)
    with pytest.raises(DisjunctError, match=r"line 4[23] has"):
        read_table(tmp_path / "t.csv")


@pytest.mark.parametrize("footer", ["(40 rows affected)", "Source: the ledger\nEND", "Total,80"])
def test_notes_under_a_table_are_skipped(tmp_path, footer):
    (tmp_path / "t.csv").write_text("a,b,c,d\n" + "1,2,3,4\n" * 40 + f"\n{footer}\n")
    with pytest.warns(DisjunctWarning, match="Skipped line 43"):
        assert read_table(tmp_path / "t.csv").shape == (40, 4)


def test_diagnosis_codes_are_levels():
    with pytest.warns(DisjunctWarning, match="'diag' holds codes such as '[VE]"):
        codes = read_table(CASES / "diagnosis-codes.csv")["diag"]
    assert {"428", "250.01", "V58"} <= set(codes)
    assert codes.null_count() == 0
    assert read_table(CASES / "diagnosis-codes.csv", numeric=["diag"])["diag"].dtype == pl.Float64


def test_a_header_that_does_not_name_the_class():
    with pytest.warns(DisjunctWarning, match="one name short"):
        table = read_table(CASES / "class-unnamed.data")
    assert (table.height, table.columns) == (30, ["column_1", "WIDTH", "HEIGHT"])
    assert table.row(0) == ("WALL", 0.5, 0)


def test_a_spreadsheets_numbers_for_dates(cli):
    churn = customers(1_000)
    churn.to_csv("churn.csv", index=False)
    cli("fit churn.csv --target churn --treatment scorecard --out m.json")
    model = load_model("m.json")
    assert "joined" in model.export("where")
    serials = churn.assign(joined=(churn.joined - pd.Timestamp("1899-12-30")).dt.days)
    serials.to_csv("t.csv", index=False)
    example = f"{serials.joined.min()} is {churn.joined.min():%F}"
    assert example in cli("predict m.json t.csv --out s.csv").err
    expected = model.predict_proba(churn)[:, 1]
    assert pd.read_csv("s.csv").probability.to_numpy() == pytest.approx(expected)
    with pytest.warns(DisjunctWarning, match=example):
        assert np.array_equal(model.predict_proba(serials)[:, 1], expected)
    with pytest.raises(DisjunctError, match="held dates"):
        model.predict(churn.assign(joined=churn.joined.dt.year))


@pytest.mark.slow
@pytest.mark.parametrize("partitions", [None, ["member"]])
def test_a_folder_of_parquet(cli, churn, partitions):
    Path("parts").mkdir()
    for number, part in enumerate([churn[:100], churn[100:]]):
        path = "parts" if partitions else f"parts/{number}.parquet"
        part.to_parquet(path, index=False, partition_cols=partitions)
    Path("parts/_SUCCESS").touch()
    for data in ("churn.csv", "parts"):
        cli(f"fit {data} --target churn --treatment scorecard --out m.json")
        assert "Read 300 rows" in cli(f"fit {data} --target churn --out m.json").err
    cli("predict m.json parts --out s.csv")
    expected = load_model("m.json").predict_proba(churn)[:, 1]
    assert np.sort(pd.read_csv("s.csv").probability) == pytest.approx(np.sort(expected))
    Path("empty").mkdir()
    assert "folder without Parquet files" in cli("predict m.json empty", status=2).err


def test_a_named_pandas_index_is_not_the_default_target(cli, churn):
    churn.set_index("city").to_parquet("t.parquet")
    assert "Target: 'churn'" in cli("fit t.parquet --out m.json").err


@pytest.mark.slow
@pytest.mark.parametrize("row", [0, 2_999])
def test_a_stray_cell_is_kept_in_parquet(cli, churn, monkeypatch, row):
    monkeypatch.setattr(raw, "BATCH_CELLS", 100)
    cli("fit churn.csv --target churn --out m.json")
    rows = customers(3_000).astype({"income": object, "joined": str})
    rows.loc[row, ["income", "joined"]] = ["<0.5", "unknown"]
    rows.to_csv("t.csv", index=False)
    cli("predict m.json t.csv --out s.parquet")
    scored = pd.read_parquet("s.parquet")
    assert list(scored.loc[row, ["income", "joined"]]) == ["<0.5", "unknown"]
    assert scored.income.drop(row).astype(float).equals(rows.income.drop(row).astype(float))
    assert scored.age.dtype == float


def test_a_budget_on_shifted_rows_names_the_cause(cli):
    X, y, _ = accounts(4_000)
    X.assign(left=y).to_csv("t.csv", index=False)
    X.assign(calls=X.calls + 2).to_csv("shifted.csv", index=False)
    cli("fit t.csv --treatment scorecard --out m.json")
    assert "Warning" not in cli("predict m.json t.csv --budget 5% --out s.csv").err
    told = cli("predict m.json shifted.csv --budget 5% --out s.csv").err
    assert "Warning: These rows score higher than the training rows did" in told
    assert "equal scores" not in told
    with pytest.warns(DisjunctWarning, match="score higher"):
        load_model("m.json").predict(X.assign(calls=X.calls + 2), budget="5%")


@pytest.mark.slow
def test_a_card_gives_a_durations_unit(cli):
    X, y = split_off(customers(600))
    X = X.assign(age=pd.to_timedelta(X.age, "h"))
    assert '"age (seconds)" <' in ScorecardClassifier().fit(X, y).export()
    X.assign(churn=y).to_parquet("t.parquet")
    assert '"age (seconds)" <' in cli("fit t.parquet --treatment scorecard --out m.json").out
