"""An export gives `predict`'s answers on tables as users load them, or it warns."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from deployed import as_requests, by_module, by_pmml
from engines import duck, mariadb, postgres, sqlite
from samples import ROOT, SHARED, accounts, needs_shared

from disjunct import (
    DisjunctError,
    DisjunctWarning,
    ScorecardClassifier,
    TreatmentClassifier,
    read_table,
)
from disjunct.export import doubts

pytestmark = [
    pytest.mark.slow,
    pytest.mark.xdist_group("sql"),
    pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning"),
]


def fit_on(cli, cells, treatment="unpruned", options=""):
    """A model of one column, in which the first of its `cells` is the positive one."""
    labels = ["p", *["n"] * (len(cells) - 1)]
    pd.DataFrame({"x": cells * 20, "y": labels * 20}).to_csv("train.csv", index=False)
    cli(f"fit train.csv --positive p --treatment {treatment} --out m.json {options}")


def dialect_options(engine):
    return [f"--dialect {engine.dialect}", *[""] * (engine.dialect in ("sqlite", "duckdb"))]


def assert_same_as_predict(cli, engine, types, options="", quoted=True):
    """On new.csv, whose first column is `id`."""
    cli("predict m.json new.csv --out scored.csv")
    expected = pd.read_csv("scored.csv")
    assert expected.probability.nunique() > 1
    engine.import_csv(Path("new.csv").resolve(), {"id": "INT"} | types, quoted)
    for dialect in dialect_options(engine):
        found = engine.run(cli(f"rules m.json --format sql {dialect} {options}").out)
        found = found.sort_values("id", key=lambda ids: ids.astype(int))
        np.testing.assert_allclose(found.probability.astype(float), expected.probability, 0, 1e-9)


def write_new(cells, line_end="\n"):
    pd.DataFrame({"x": cells}).to_csv("new.csv", index_label="id", lineterminator=line_end)


@pytest.mark.parametrize("treatment", ["unpruned", "scorecard"])
@pytest.mark.parametrize(
    ("trained", "new", "kind"),
    [
        (["Yes", "No"], ["Yes", "No", "Yes\t", " no"], "TEXT"),
        (["bank", "card", "cash"], ["bank", "card\t", "\tcash"], "TEXT"),
        (["İzmir", "Ankara"], ["İzmir", "Ankara"], "TEXT"),
        (["ΟΔΟΣ", "élevé", "a\\b"], ["ΟΔΟΣ", "élevé", "Élevé"], "TEXT"),
        (["19:00", "9:30", "21:00"], ["19:00", "9:30", "21:00"], "TIME"),
        (["1", "2", "10"], ["01", "02", "10", "+1", "1.0"], "TEXT"),
        ([1.5, 7, 8, 9], ["1.5", "9", "8", "7", "unknown", "2abc", "1-2", "", "NaN"], "TEXT"),
        (["$1,200.50", "$30", "(5)"], ["$1,200.50", "$30", "(5)", "1300"], "TEXT"),
        (["1,25", "2,5", "1.200,5"], ["1,25", "2,5", "1.200", "", "1,2"], "TEXT"),
        (["1.200,5", "2,5", "30,25"], ["1200.5", "12.55", "2.5"], "TEXT"),
        (["13/01/2024", "02/03/2024"], ["13/01/2024", "02.03.2024", "03/02/2024", ""], "TEXT"),
        (["12%", "45.5%", "50%"], ["12%", "45.5%"], "TEXT"),
        (["Dec-99", "Jan-04", "Mar-2011"], ["Dec-99", "Jan-04", "Mar-2011"], "TEXT"),
        (
            ["7-Jun-31", "20-Jan-60", "5-Dec-75"],
            ["07-Jun-31", "8-JUN-1931", "20-Jan-60", "no-one-00"],
            "TEXT",
        ),
        (["Dec-31", "Jan-60", "Mar-75"], ["Dec-31", "Dec-1931", "Jan-75", "Mar-01"], "TEXT"),
        (["<2", *map(str, range(2, 14)), ">13"], ["<2", " <2", "2", ">13", "13", "<7"], "TEXT"),
    ],
)
def test_a_file_with_windows_line_ends_and_untidy_cells(cli, engine, trained, new, kind, treatment):
    fit_on(cli, trained, treatment, "--nominal x" if trained[0] == "1" else "")
    has_quotes = any("," in cell for cell in new)  # before a CR, MySQL would keep them
    write_new(new, "\n" if has_quotes else "\r\n")
    if (engine.dialect, kind) == ("spark", "TIME"):
        assert "has times of day" in cli("rules m.json --format sql --dialect spark").err
    else:  # BigQuery loads no time without its seconds
        assert_same_as_predict(cli, engine, {"x": "TEXT" if engine.dialect == "bigquery" else kind})


@pytest.mark.parametrize("case", ["open-ends", "ranges", "birth-years"])
@pytest.mark.parametrize("treatment", ["scorecard", "alerts"])
def test_pmml_and_the_module_read_a_files_cells_as_predict_does(cli, case, treatment):
    file = ROOT / f"tests/cases/{case}.csv"
    cli(f"fit {file} --treatment {treatment} --out m.json")
    cli(f"predict m.json {file} --out scored.csv")
    expected = pd.read_csv("scored.csv").probability[:200]
    assert expected.nunique() > 1
    rows = pd.read_csv(file)[:200]
    found = by_module(cli("rules m.json --format python").out, as_requests(rows))
    np.testing.assert_allclose(found.probability, expected, 0, 1e-9)
    found = by_pmml(cli("rules m.json --format pmml").out, as_requests(rows))
    np.testing.assert_allclose(found.probability, expected, 0, 1e-9)


@needs_shared
@pytest.mark.parametrize("treatment", ["scorecard", "pruned"])
def test_telco_as_each_engine_imports_it(cli, engine, treatment):
    listed = json.loads((SHARED / "data/real/datasets.json").read_text())["telco"]
    rows = pd.read_csv(SHARED / "data/real" / listed["file"], dtype=str, keep_default_na=False)
    rows = rows.drop(columns=[*listed.get("identifiers", ()), *listed.get("leaks", ())])
    rows = rows[[*rows.columns.drop("Contract"), "Contract"]][:2_000]
    rows.to_csv("new.csv", index_label="id", lineterminator="\r\n")
    cli(f"fit new.csv --treatment {treatment} --out m.json --target", listed["target"])
    assert_same_as_predict(cli, engine, dict.fromkeys(rows, "TEXT"))


@pytest.mark.parametrize("engine", [mariadb], indirect=True)
@pytest.mark.parametrize("levels", [["élevé", "bas"], ["a\\b", "c"]])
def test_mysql_through_a_latin1_client_and_without_escapes(cli, engine, levels):
    fit_on(cli, levels, "scorecard")
    engine.load(pd.DataFrame({"x": levels}), {"x": "TEXT"})
    query = cli("rules m.json --format sql --dialect mysql").out
    engine.run("SET character_set_client = latin1, sql_mode = 'NO_BACKSLASH_ESCAPES'")
    try:
        assert list(engine.run(query).prediction) == ["p", "n"]
    finally:
        engine.run("SET character_set_client = utf8mb4, sql_mode = DEFAULT")


@pytest.mark.parametrize("trained", [["Yes", "No"], [1, 0]])
def test_ones_and_zeros_stored_as_bits_or_booleans(cli, engine, trained):
    fit_on(cli, trained)
    kind = "BIT(1)" if engine.dialect == "mysql" else "BOOLEAN"
    engine.load(pd.DataFrame({"x": [True, False]}), {"x": kind})
    query = cli(f"rules m.json --format sql --dialect {engine.dialect}").out
    if engine.dialect in ("postgres", "bigquery") and trained == [1, 0]:
        with pytest.raises(Exception, match=r"(?i)cast.* bool"):  # these have no such cast
            engine.run(query)
    else:
        assert list(engine.run(query).prediction) == ["p", "n"]


@pytest.mark.parametrize("engine", [postgres], indirect=True)
@pytest.mark.parametrize("style", ["SQL, DMY", "Postgres, MDY", "German"])
def test_postgresqls_date_style(cli, engine, style):
    days = ["2024-01-02", "2024-02-01", "2024-03-15"]
    fit_on(cli, days)
    write_new(days)
    engine.run(f"SET DateStyle = '{style}'")
    try:
        assert_same_as_predict(cli, engine, {"x": "DATE"}, "--columns id")
    finally:
        engine.run("RESET DateStyle")


@pytest.fixture
def stray_spaces(cli):
    X, y, _ = accounts(1_500)
    rows = X.rename(columns={"fee": "monthly  fee ", "plan": "the\xa0plan"})
    rows.to_csv("new.csv", index_label="id")
    rows.assign(left=y).to_csv("train.csv", index=False)
    Path("rules.sql").write_text(
        "[monthly fee] > 50\n[the plan] = 'monthly'\nLENGTH([the plan]) * [monthly fee] > 400"
    )
    cli("fit train.csv --treatment scorecard --rules rules.sql --out m.json")
    return rows


def test_sql_uses_a_name_as_the_table_has_it(cli, engine, stray_spaces):
    if engine.dialect in ("mysql", "bigquery"):
        pytest.skip("It allows no such name")
    types = {
        name: "TEXT" if own.kind == "O" else "DOUBLE" for name, own in stray_spaces.dtypes.items()
    }
    assert_same_as_predict(cli, engine, types)
    engine.load(stray_spaces, types)  # DuckDB's own import has trimmed the name
    found = engine.run(cli(f"rules m.json --format sql --dialect {engine.dialect}").out)
    assert sorted(found.probability) == pytest.approx(sorted(pd.read_csv("scored.csv").probability))


def test_the_other_exports_use_a_name_as_the_table_has_it(cli, stray_spaces):
    cli("predict m.json new.csv --out scored.csv")
    expected = pytest.approx(list(pd.read_csv("scored.csv").probability[:50]))
    rows = as_requests(stray_spaces[:50])
    assert list(by_pmml(cli("rules m.json --format pmml").out, rows).probability) == expected
    tidy_rows = as_requests(read_table("new.csv", library="pandas")[:50])
    for own in (rows, tidy_rows):
        assert list(by_module(cli("rules m.json --format python").out, own).probability) == expected
    cli("rules m.json --format where --out rules.sql")
    assert '"monthly  fee " > 50' in Path("rules.sql").read_text(encoding="utf-8")
    assert (
        "3 rules" in cli("fit train.csv --treatment scorecard --rules rules.sql --out m.json").out
    )


def test_the_sql_of_a_segment_selects_its_rows(cli, engine):
    X, y, truth = accounts(6_000, base=-4.5)
    is_weak = (X.region == "west") & (X.age < 50)
    random = np.random.default_rng(7)  # not the seed by which `errors` draws outcomes
    rows = X.assign(
        region=X.region.where(random.random(len(X)) < 0.5, " " + X.region.str.upper() + " "),
        age=X.age.astype(str).mask(random.random(len(X)) < 0.03, "n/a"),
        left=y,
        score=np.where(is_weak, truth * 5, truth).clip(0, 0.99),
    )
    rows.to_csv("t.csv", index=False)
    engine.import_csv(Path("t.csv").resolve(), dict.fromkeys(rows, "TEXT"))
    for dialect in dialect_options(engine):
        found = json.loads(
            cli(f"errors t.csv --target left --prediction score --json {dialect}").out
        )
        segment = found["segments"][0]
        assert re.search("(?i)west.*age|age.*west", segment["conditions"])
        count = engine.run(f"SELECT COUNT(*) AS n FROM data WHERE {segment['where']}")
        assert count.n[0] == segment["rows"]


def test_the_sql_of_a_segment_on_padded_names_and_a_date(cli):
    X, y, truth = accounts(6_000, base=-4.5)
    day = pd.Timestamp("2024-01-01") + pd.to_timedelta(X.pop("age"), "D")
    scores = np.where((X.region == "west") & (day < "2024-02-20"), truth * 5, truth).clip(0, 0.99)
    rows = X.assign(day=day, left=y, score=scores).add_suffix(" ")
    rows.to_csv("t.csv", index=False)
    segment = json.loads(cli("errors t.csv --target left --prediction score --json").out)[
        "segments"
    ][0]
    assert "day" in segment["conditions"]
    for start in (sqlite, duck):
        with start() as engine:
            engine.import_csv(Path("t.csv").resolve(), {})
            assert (
                len(engine.run(f"SELECT 1 FROM data WHERE {segment['where']}")) == segment["rows"]
            )


@pytest.fixture
def capitals(cli):
    X, y, _ = accounts(1_500)
    rows = X.replace("monthly", "mensuel à").rename(columns=str.upper).assign(LEFT=y)
    rows.drop(columns="LEFT").to_csv("new.csv", index_label="id")
    rows.to_csv("train.csv", index=False)
    cli("fit train.csv --treatment scorecard --out m.json")
    return {"CALLS": "INT", "FEE": "DOUBLE", "PLAN": "TEXT", "AGE": "INT", "REGION": "TEXT"}


def test_a_table_made_without_quotes_around_its_names(cli, engine, capitals):
    assert_same_as_predict(cli, engine, capitals, "--names lower", quoted=False)
    assert "--names lower" in cli("rules m.json --format sql --dialect postgres").err


def test_bare_conditions_select_their_rows_in_each_dialect(cli, engine, capitals):
    rows = pd.read_csv("new.csv").rename(columns=str.lower)
    engine.load(rows, {"id": "INT"} | {name.lower(): kind for name, kind in capitals.items()})
    cli("rules m.json --format csv --out rules.csv")
    text = cli(f"rules m.json --format where --names lower --dialect {engine.dialect}").out
    counts = [
        engine.run(f"SELECT COUNT(*) FROM data WHERE {line}").iloc[0, 0]
        for line in text.splitlines()[1:]
    ]
    assert counts == list(pd.read_csv("rules.csv").real_rows)


def test_a_table_that_was_scored_before_can_be_scored_into_a_new_one(cli, engine, capitals):
    rows = pd.read_csv("new.csv").assign(rule=7, dj_total=0)
    engine.load(rows, {"id": "INT", "rule": "INT", "dj_total": "INT"} | capitals)
    query = cli(f"rules m.json --format sql --dialect {engine.dialect} --columns id,rule").out
    kind = "TEMPORARY VIEW" if engine.dialect == "spark" else "TABLE"
    engine.run(f"CREATE {kind} scored AS {query}")
    found = engine.run("SELECT * FROM scored ORDER BY id")
    engine.run(f"DROP {kind.split()[-1]} scored")
    assert list(found) == ["probability", "id", "input_rule", "prediction", "rule"]
    cli("predict m.json new.csv --out scored.csv")
    assert list(found.rule) == list(pd.read_csv("scored.csv").rule)
    bare = cli(f"rules m.json --format sql --dialect {engine.dialect} --columns", "").out
    assert list(engine.run(bare)) == ["probability", "prediction", "rule"]


@pytest.mark.parametrize(
    ("cells", "options", "warning"),
    [
        (["1/13/2024", "2 Feb 2024"], "", None),
        (["12 kr", "15 kr"], "", None),
        (["1.1", "1.100", "2"], "--nominal x", "may respell as numbers or dates"),
        (["01/02/2024", "13/02/2024"], "--nominal x", "may respell as numbers or dates"),
        (["1.5", "2.5"], "", None),
        (["2024-01-31 10:00", "2024-02-01"], "", None),
        (["31/01/2024", "01/02/2024"], "", None),
    ],
)
def test_the_export_warns_of_a_column_that_it_may_not_match(cli, cells, options, warning):
    fit_on(cli, cells, options=options)
    told = cli("rules m.json --format sql").err
    assert re.search(f"Warning: Column 'x' .*{warning}", told) if warning else told == ""


def test_durations_and_the_limits_of_other_engines(monkeypatch):
    X, y, _ = accounts(600)
    card = ScorecardClassifier().fit(X.assign(age=pd.to_timedelta(X.age, "h")), y)
    with pytest.warns(DisjunctWarning, match="'age' is a duration.*seconds"):
        card.export("sql")
    monkeypatch.setattr(doubts, "LONGEST_IN_BIGQUERY", 1_000)
    with pytest.warns(DisjunctWarning, match="over BigQuery's limit"):
        TreatmentClassifier().fit(X, y).export("sql", dialect="bigquery")
    with pytest.raises(DisjunctError, match="no case for names 'title'"):
        card.export("sql", names="title")
