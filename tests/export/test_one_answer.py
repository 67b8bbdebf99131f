"""One model gives one answer: from the command, from Python, saved, and in each SQL engine."""

import datetime
import warnings
from functools import cache
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest
import sqlglot
from deployed import as_requests, by_pmml
from samples import ROOT, applicants, customers, split_off

from disjunct import (
    AlertClassifier,
    C45Classifier,
    ScorecardClassifier,
    TreatmentClassifier,
    load_model,
    save_model,
)

KINDS = ["scorecard", "alerts", "pruned", "smote", "soft", "c45"]
NO_FLOAT32 = ("sqlite", "bigquery")
LONG = "a name of sixty characters, which is nearly too long for one"
TYPES = {
    "row": "INT",
    "count": "INT",
    "tenths": "REAL",
    LONG: "DOUBLE",
    'say "why"': "TEXT",
    "Größe": "TEXT",
    "select": "BOOLEAN",
    "day": "DATE",
    "moment": "TIMESTAMP",
}
pytestmark = [
    pytest.mark.slow,
    pytest.mark.xdist_group("sql"),
    pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning"),
    pytest.mark.filterwarnings("ignore:The default date(time)? adapter"),
]


def generated(seed, n_rows=400):
    """Every kind of column, with gaps, odd names and odd levels. Most values repeat, so that new
    rows fall on the thresholds."""
    random, start = np.random.default_rng(seed), pd.Timestamp("2023-12-20")
    frame = pd.DataFrame(
        {
            "count": pd.array(random.integers(-3, 9, n_rows), "Int16"),
            "tenths": (random.integers(11, size=n_rows) / 10).astype("float32"),
            LONG: random.normal(size=n_rows).round(1) * 10.0 ** random.integers(-2, 7),
            'say "why"': random.choice(["it's", "back\\slash", "50%", "x;y", "-- no"], n_rows),
            "Größe": random.choice(["Écru", "ecru", "日本", "large"], n_rows),
            "select": pd.array(random.random(n_rows) < 0.4, "boolean"),
            "day": start + pd.to_timedelta(random.integers(90, size=n_rows), "D"),
            "moment": start + pd.to_timedelta(random.integers(40, size=n_rows) * 3_601_500, "ms"),
        }
    )
    ranks = frame.apply(lambda column: column.astype(object).rank(pct=True) - 0.5)
    risk = (
        np.sign(ranks) @ random.choice([-1, 0.7, 1], 8)
        + ranks[LONG] * 4
        + random.normal(size=n_rows)
    )
    return frame.mask(random.random(frame.shape) < 0.07), np.where(
        risk > risk.quantile(0.75), "it's bad", "ok"
    )


@cache
def case(kind, seed):
    """A model, new rows that hold an unseen level, and Python's answers."""
    X, y = generated(seed)
    model = C45Classifier() if kind == "c45" else TreatmentClassifier(kind, budget=0.2)
    new = X[250:].reset_index(drop=True)
    new.loc[::17, "Größe"] = "unseen"
    return model.fit(X[:250], y[:250]), new, model.explain(new, 0)


def assert_agree(found, expected, tolerance=1e-9):
    np.testing.assert_allclose(
        found["probability"].astype(float), expected["probability"], 0, tolerance
    )
    assert list(found["rule"]) == list(expected["rule"])
    assert list(found["prediction"]) == list(map(str, expected["prediction"]))


def scored_by(engine, model, frame, types, dialect=True, **options):
    frame = frame.assign(row=range(len(frame)))
    for name in frame.select_dtypes(["datetime", "datetimetz"]):
        convert = pd.Timestamp.date if types[name] == "DATE" else pd.Timestamp.isoformat
        frame[name] = frame[name].map(convert, na_action="ignore").astype(object)
    engine.load(frame, {"row": "INT"} | types)
    query = model.export("sql", dialect=engine.dialect if dialect else None, **options)
    return engine.run(query).sort_values("row")


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("kind", [*KINDS, "hybrid"])
def test_files_frames_and_saved_models_agree(cli, kind, seed):
    model, new, expected = case(kind, seed)
    save_model(model, "m.json")
    assert_agree(load_model("m.json").explain(new[new.columns[::-1]], 0), expected)
    assert_agree(model.explain(pl.from_pandas(new), 0).to_pandas(), expected)
    assert_agree(model.explain(new.convert_dtypes(dtype_backend="pyarrow"), 0), expected)
    new.to_csv("new.csv", index=False)
    new.to_parquet("new.parquet")
    for name in ("new.csv", "new.parquet"):
        cli(f"predict m.json {name} --out scored.parquet")
        assert_agree(pd.read_parquet("scored.parquet"), expected)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("kind", KINDS)
def test_each_engine_agrees(engine, kind, seed):
    model, new, expected = case(kind, seed)
    if engine.dialect in NO_FLOAT32:  # so a file's 0.3 arrives as 0.3
        new = new.assign(tenths=new.tenths.astype(float).round(1))
    assert_agree(scored_by(engine, model, new, TYPES), expected)
    if engine.dialect in ("sqlite", "duckdb"):
        assert_agree(scored_by(engine, model, new, TYPES, dialect=False), expected)


@pytest.mark.parametrize("dialect", ["spark", "bigquery", "snowflake", "tsql"])
@pytest.mark.parametrize("kind", ["scorecard", "alerts", "smote"])
def test_the_other_dialects_parse(dialect, kind):
    query = sqlglot.parse_one(case(kind, 0)[0].export("sql", dialect=dialect, table="a.b"), dialect)
    assert query.named_selects == ["probability", "*", "prediction", "rule"]
    assert query.find(sqlglot.exp.Table).db == "a"


@cache
def case_with_reasons(kind):
    X, y = generated(0, 2_500)
    wording = {"reason": "It's 100% \\ bad", "missing_reason": "Not given", "required": True}
    columns = {name: wording | {"code": f"R'{index}"} for index, name in enumerate(X)}
    columns["count"] |= {"special": [-3], "label": "the 'count'"}
    models = {
        "card": ScorecardClassifier(),
        "scale": ScorecardClassifier(policy={"scale": {}, "columns": columns}),
        "pocket": ScorecardClassifier(policy={"card": {"max_points": 5}}),
        "own": ScorecardClassifier(
            rules=[
                '"count" < 0 OR (tenths > 0.55 AND "select")',
                "day > '2024-02-01' AND count > 2",
            ]
        ),
        "alerts": AlertClassifier("30%", policy={"columns": columns}),
    }
    new = X[2_200:].reset_index(drop=True)
    new.loc[::17, "Größe"] = "unseen"
    return models[kind].fit(X[:2_200], y[:2_200]), new


def assert_same_reasons(found, expected):
    reasons = expected.filter(like="reason")
    assert reasons["reason_2"].notna().sum() > 10
    assert list(found.filter(regex="^reason")) == list(reasons)
    for name in reasons:
        assert list(found[name].fillna("")) == list(reasons[name].fillna(""))


REASONS = [
    ("card", "average"),
    ("scale", "average"),
    ("scale", "cutoff"),
    ("pocket", "average"),
    ("own", "average"),
    ("alerts", "average"),
]


@pytest.mark.parametrize(("kind", "against"), REASONS)
def test_each_engine_gives_the_same_reasons_and_points(engine, kind, against):
    model, new = case_with_reasons(kind)
    expected = model.explain(new, 4, reasons_from=against)
    stored = new
    if engine.dialect in NO_FLOAT32:
        stored = new.assign(tenths=new.tenths.astype(float).round(1))
    found = scored_by(engine, model, stored, TYPES, reasons=4, reasons_from=against)
    assert_agree(found, expected)
    assert_same_reasons(found, expected)
    if kind != "alerts":
        np.testing.assert_allclose(found["points"].astype(float), model.points(new), 0, 1e-6)


@pytest.mark.parametrize(("kind", "against"), REASONS)
def test_the_command_gives_the_same_reasons_and_the_same_columns_as_sql(cli, kind, against):
    model, new = case_with_reasons(kind)
    save_model(model, "m.json")
    new.to_parquet("new.parquet")
    options = f"--reasons 4 --reasons-from {against}"
    points = "" if kind == "alerts" else "--points"
    cli(f"predict m.json new.parquet {options} {points} --out scored.parquet")
    scored = pd.read_parquet("scored.parquet")
    assert_same_reasons(scored, model.explain(new, 4, reasons_from=against))

    sql = cli(f"rules m.json --format sql --dialect duckdb {options}").out
    found = duckdb.connect().execute(f"CREATE TABLE data AS FROM 'new.parquet'; {sql}").df()
    assert {name for name in found if not name.startswith("dj_")} == set(scored) - {"trust"}
    assert kind == "alerts" or list(found["band"]) == list(scored["band"])


def test_a_cell_that_is_no_number_is_not_said_to_be_blank(engine):
    X, y = split_off(applicants(), "bad")
    income = {"cuts": [30_000], "points": [20, 0], "missing": "worst"}
    income["missing_reason"] = "No income was stated"
    model = ScorecardClassifier(policy={"columns": {"income": income}}).fit(
        X[["income"]], y | X.income.isna()
    )
    cells = ["250k", "lots", None, " ", "n/a", "-", "12000", "13000", "14000", "15000"]
    new = pd.DataFrame({"income": cells})
    expected = list(model.explain(new, 1).reason_1)
    assert [each.split(" (")[0] for each in expected[:6]] == [
        *["income could not be read as a number"] * 2,
        *["No income was stated: income is missing"] * 4,
    ]
    assert list(scored_by(engine, model, new, {"income": "TEXT"}, reasons=1).reason_1) == expected
    module = {}
    exec(model.export("python", reasons=1), module)
    assert [module["predict"]({"income": cell})["reasons"][0] for cell in cells] == expected


@pytest.mark.parametrize("dialect", ["spark", "bigquery", "snowflake", "tsql"])
def test_reasons_parse_in_the_other_dialects(dialect):
    query = case_with_reasons("scale")[0].export("sql", dialect=dialect, reasons=2)
    assert "reason_code_2" in sqlglot.parse_one(query, dialect).named_selects


def on_one_column(cells, is_positive, name="x"):
    frame = pd.DataFrame({name: cells * 12})
    model = TreatmentClassifier("unpruned").fit(frame, np.where(is_positive * 12, "p", "n"))
    assert len(model.rules_) > 1
    return model, model.explain(frame[: len(cells)], 0)


@pytest.mark.parametrize(
    ("levels", "stored", "kind"),
    [
        (["Yes", "No"], [True, False], "BOOLEAN"),
        (["-1", "2", "3"], [-1.0, 2.0, 3.0], "DOUBLE"),
        (["1", "2", "10"], [1, 2, 10], "DECIMAL(6, 2)"),
        (["a", "A", "á"], ["a", "A", "á"], "TEXT"),
        ([True, False], [1, 0], "INT"),
        ([2**53 + 1, 2**53], [2**53 + 1, 2**53], "BIGINT"),
    ],
)
def test_levels_match_however_the_engine_types_them(engine, levels, stored, kind):
    levels = [each if isinstance(each, bool) else str(each) for each in levels]
    model, expected = on_one_column(levels, [True] + [False] * (len(levels) - 1))
    assert_agree(scored_by(engine, model, pd.DataFrame({"x": stored}), {"x": kind}), expected)


def test_times_as_text_and_with_zones(engine):
    times = list(pd.date_range("2024-02-28 20:00", periods=8, freq="7h", tz="UTC"))
    model, expected = on_one_column(times, [False] * 5 + [True] * 3)
    east = datetime.timezone(datetime.timedelta(hours=9))
    for kind in ["TEXT"] + ["TIMESTAMPTZ"] * (engine.dialect != "mysql"):
        frame = pd.DataFrame({"x": [each.tz_convert(east).isoformat() for each in times]})
        assert_agree(scored_by(engine, model, frame, {"x": kind}, columns=["row"]), expected)


ISO_FORMS = [
    ("%F %R", 0),
    ("%Y/%m/%d %T", 0),
    ("%FT%T.%fZ", 0),
    ("%F %T+02", 2),
    ("%F %T-0330", -3.5),
    ("%FT%R+05:30", 5.5),
]


@pytest.mark.parametrize(("form", "hours"), ISO_FORMS)
def test_each_spelling_of_an_iso_time(engine, form, hours):
    times = list(pd.date_range("2024-02-28 23:58", periods=4, freq="min"))
    model, expected = on_one_column(times, [False, False, True, True])
    texts = [(each + pd.Timedelta(hours=hours)).strftime(form) for each in times]
    for dialect in {True, engine.dialect not in ("sqlite", "duckdb")}:
        found = scored_by(engine, model, pd.DataFrame({"x": texts}), {"x": "TEXT"}, dialect)
        assert_agree(found, expected)


@pytest.mark.parametrize(("form", "hours"), [*ISO_FORMS, ("%d/%m/%Y %R", 0)])
def test_each_spelling_of_a_time_in_pmml(cli, form, hours):
    times = pd.date_range("2024-02-28 23:58", periods=4, freq="min") + pd.Timedelta(hours=hours)
    rows = pd.DataFrame({"x": list(times.strftime(form)) * 5, "y": list("nnpp") * 5})
    rows.to_csv("t.csv", index=False)
    Path("rules.sql").write_text("x >= '2024-02-29'")
    cli("fit t.csv --positive p --rules rules.sql --out m.json")
    found = by_pmml(cli("rules m.json --format pmml").out, as_requests(rows))
    assert list(found.prediction) == list(rows.y)


def test_a_float32_keeps_its_seventh_digit(engine):
    cells = [1_000_044.0, 1_000_046.0, 1_000_048.0, 1_000_050.0]
    model, expected = on_one_column(cells, [False, False, True, True])
    assert_agree(scored_by(engine, model, pd.DataFrame({"x": cells}), {"x": "REAL"}), expected)


def test_a_float32_at_a_cut_stays_on_its_side(engine):
    model, expected = on_one_column([0.1, 0.3, 0.4, 0.7], [False, False, True, True])
    widened = pd.DataFrame({"x": np.float32([0.1, 0.3, 0.4, 0.7]).astype(float)})
    assert_agree(scored_by(engine, model, widened, {"x": "REAL"}), expected)


def test_nan_is_a_gap(engine):
    if engine.dialect == "mysql":
        pytest.skip("It cannot store NaN")
    model, _ = on_one_column([1.0, 2.0, 3.0], [False, False, True])
    found = scored_by(engine, model, pd.DataFrame({"x": ["NaN", "3"]}), {"x": "DOUBLE"})
    assert_agree(found, model.explain(pd.DataFrame({"x": [np.nan, 3]}), 0))


def test_an_input_called_probability_can_go_in_a_view(engine):
    model, expected = on_one_column([0.1, 0.2, 0.8], [False, False, True], "probability")
    engine.load(pd.DataFrame({"probability": [0.1, 0.2, 0.8]}), {"probability": "DOUBLE"})
    view = "TEMPORARY VIEW" if engine.dialect == "spark" else "VIEW"
    engine.run(f"CREATE {view} scored AS {model.export('sql', dialect=engine.dialect)}")
    found = engine.run("SELECT probability, prediction, rule FROM scored")
    engine.run("DROP VIEW scored")
    assert_agree(found, expected)


def test_a_long_name_and_the_largest_numbers(engine):
    name = "n" * (64 if engine.dialect == "mysql" else 69)
    cells = [-1.7976931348623157e308, 1.0, 2.0, 1.7976931348623157e308]
    model, expected = on_one_column(cells, [True, False, False, True], name)
    assert_agree(scored_by(engine, model, pd.DataFrame({name: cells}), {name: "DOUBLE"}), expected)


@pytest.mark.parametrize("kind", ["DOUBLE", "TEXT"])
@pytest.mark.parametrize("treatment", ["scorecard", "pruned"])
def test_a_code_for_a_gap_is_a_gap_in_each_engine(cli, engine, treatment, kind):
    path = ROOT / "tests/cases/special-code.csv"
    cli(f"fit --missing 999999999 --treatment {treatment} --out m.json", path)
    model = load_model("m.json")
    coded = pd.read_csv(path, nrows=100, usecols=["income"])
    expected = model.explain(coded.mask(coded == 999999999), 0)
    stored = coded.astype(str) if kind == "TEXT" else coded
    assert_agree(scored_by(engine, model, stored, {"income": kind}), expected)


@cache
def card_of_every_form():
    """A turn, slopes, special codes, a cut at zero, two-valued numbers and many levels."""
    random = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "torque": random.normal(40, 10, 3_000).round(1),
            "months": random.choice([-9, -8, *range(40)], 3_000),
            "overdue": np.maximum(0, random.normal(-1, 1, 3_000)).round(2),
            "term": random.choice([36, 60], 3_000),
            "shop": random.choice(list("abcdefghijklmnopqrstuvwxyz"), 3_000),
        }
    )
    risk = 0.15 * (X.torque - 40).abs() - 0.05 * X.months.clip(0) + 2 * (X.months == -9)
    risk += 1.5 * (X.overdue > 0) + (X.term == 60) + 1.5 * (X.shop < "e")
    y = np.where(risk + random.logistic(size=3_000) > 3.5, "bad", "good")
    new = X[:300].mask(random.random((300, 5)) < 0.1)
    new.loc[:4] = [[40.0, months, 0.005, 48, "unseen"] for months in (-10, -9, -8.5, -1, 99)]
    return TreatmentClassifier("scorecard").fit(X, y), new


def test_each_form_of_table_agrees_in_each_engine(engine):
    model, new = card_of_every_form()
    text = model.export()
    assert all(each in text for each in ("months = -9", "overdue <= 0", "term = 60", "shop not in"))
    types = dict.fromkeys(new, "DOUBLE") | {"shop": "TEXT"}
    assert_agree(scored_by(engine, model, new, types), model.explain(new, 0))


def test_duckdbs_own_reading_of_a_file(cli, churn):
    churn.assign(member=churn.member.map({True: "Yes", False: "No"})).to_csv("t.csv", index=False)
    cli("fit t.csv --target churn --treatment scorecard --out m.json")
    cli("predict m.json t.csv --out scored.csv")
    cli("rules m.json --format sql --table customers --out m.sql")
    sql = Path("m.sql").read_text(encoding="utf-8")
    found = duckdb.connect().execute(f"CREATE TABLE customers AS FROM 't.csv'; {sql}").df()
    assert_agree(found, pd.read_csv("scored.csv"))
    assert sum("/* rule" in line for line in sql.splitlines()) == len(load_model("m.json").rules_)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda X: X.assign(income=np.nan), "'income', which the model uses, is blank"),
        (lambda X: X.assign(income=X.income / 100), "'income' ran from .* units"),
        (lambda X: X.replace({"Zürich": "Bern"}), "Bern.*'city'"),
    ],
)
def test_python_and_the_command_give_the_same_warning(cli, churn, change, message):
    cli("fit churn.csv --target churn --treatment scorecard --out m.json")
    (new := change(split_off(churn)[0])).to_csv("new.csv", index=False)
    with pytest.warns(match=message) as said:
        load_model("m.json").predict(new)
    assert str(said[0].message)[:30] in cli("predict m.json new.csv").err


def test_other_spellings_of_the_same_cells_match_quietly():
    X, y = split_off(customers())
    model = TreatmentClassifier("unpruned").fit(X, y)
    other = X.assign(
        member=X.member * 1, city=X.city.str.upper(), joined=X.joined.dt.strftime("%F")
    )
    with warnings.catch_warnings(action="error"):
        np.testing.assert_array_equal(model.predict_proba(other), model.predict_proba(X))
