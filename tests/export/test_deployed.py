"""PMML and the Python module, held with the command, Python and SQL to one answer."""

import ast
import subprocess
import sys
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest
from deployed import as_requests, by_module, by_pmml, module_of
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from samples import ROOT, accounts, applicants, split_off

from disjunct import (
    AlertClassifier,
    DisjunctError,
    DisjunctWarning,
    ScorecardClassifier,
    TreatmentClassifier,
    load_model,
    save_model,
)
from disjunct.export.python.cells import number_in
from disjunct.io.inference.numbers import read_numbers

pytestmark = [
    pytest.mark.slow,
    pytest.mark.xdist_group("sql"),
    pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning"),
]
N_REASONS = 4
X, y = split_off(applicants(2_500), "bad")
X = X.drop(columns="sex").assign(owner=np.where(X.zone.rank() % 3 == 0, "Yes", "No"))
CODES = {name: {"code": f"R{index}"} for index, name in enumerate(X)}
WORDED = CODES | {"months": {"code": "M", "special": [-9], "reason": 'Too "long" <ago>'}}
OWN_RULES = [
    "debt > 40 OR (job = 'none' AND owner)",
    "zone > 0.5 -- ramp to 2, solid",
    "opened >= '2021-09-01' AND months <> -9",
    "job NOT IN ('office', 'manager')",
]
DERIVED = {
    "derived": {"load": "debt * 1000 / income", "age": "DATEDIFF('month', opened, '2023-01-01')"},
    "columns": CODES | {name: {"code": name, "required": True} for name in ("load", "age")},
}
KINDS = {
    "card": lambda: ScorecardClassifier(policy={"columns": WORDED}),
    "scale": lambda: ScorecardClassifier(policy={"scale": {}, "columns": CODES}, budget=0.1),
    "pocket": lambda: ScorecardClassifier(policy={"card": {"max_points": 5}, "columns": CODES}),
    "own": lambda: ScorecardClassifier(rules=OWN_RULES, policy={"columns": CODES}),
    "derived": lambda: ScorecardClassifier(policy=DERIVED),
    "amount": lambda: ScorecardClassifier(policy={"columns": CODES}, budget=0.1),
    "alerts": lambda: AlertClassifier("25%", policy={"columns": CODES}),
}


@cache
def fitted(kind):
    return KINDS[kind]().fit(X, y, amount="income" if kind == "amount" else None)


def cells_of(name):
    """Training's own values, which fall on the cuts, and others; and gaps."""
    seen = st.sampled_from([row[name] for row in as_requests(X[:300])])
    if name in ("job", "owner"):
        others = st.sampled_from(["pilot", "SALES", " none", "yes", "N/A", "TRUE"])
    elif name == "opened":
        others = st.datetimes(pd.Timestamp("2019"), pd.Timestamp("2024")).map(
            lambda moment: moment.isoformat(timespec="seconds")
        )
    else:
        others = st.integers(-20, 100_000) | st.floats(-100, 100).map(lambda each: round(each, 3))
    return st.one_of(seen, seen, others, st.none())


ROWS = st.lists(
    st.fixed_dictionaries({name: cells_of(name) for name in X}), min_size=1, max_size=25
)


def assert_same(found, expected):
    """In every column that both have."""
    assert {"probability", "prediction", "rule", "reason_code_4"} <= set(found)
    for name in expected.columns.intersection(found.columns):
        if name in ("probability", "points", "expected_amount"):
            np.testing.assert_allclose(found[name].astype(float), expected[name], 1e-12, 1e-9)
        else:
            ours, theirs = (
                list(each[name].astype(object).fillna("").map(str)) for each in (found, expected)
            )
            assert ours == theirs, name


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=12, suppress_health_check=list(HealthCheck))
@given(rows=ROWS, against=st.sampled_from(["average", "cutoff"]))
def test_the_command_python_sql_pmml_and_the_module_give_one_answer(cli, kind, rows, against):
    model = fitted(kind)
    rows = [*rows, *as_requests(X[:20])]
    if kind in ("alerts", "amount"):
        against = "average"
    save_model(model, "m.json")
    frame = pd.DataFrame(rows)
    frame.to_csv("new.csv", index=False)
    options = f"--reasons {N_REASONS} --reasons-from {against}"
    points = "" if kind == "alerts" else "--points"
    cli(f"predict m.json new.csv {options} {points} --out scored.parquet")
    expected = pd.read_parquet("scored.parquet").drop(columns=list(X))

    def exported(form):
        return cli(f"rules m.json --format {form} {options}").out

    table = "CREATE TABLE data AS FROM read_csv('new.csv', all_varchar = true);"
    assert_same(model.explain(frame, N_REASONS, reasons_from=against), expected)
    assert_same(duckdb.connect().execute(table + exported("sql")).df(), expected)
    assert_same(by_pmml(exported("pmml"), rows), expected)
    assert_same(by_module(exported("python"), rows, N_REASONS), expected)


@pytest.mark.parametrize("kind", KINDS)
def test_on_many_rows(kind):
    model = fitted(kind)
    expected = model.explain(X[:600], N_REASONS)
    rows = as_requests(X[:600])
    assert expected["reason_code_2"].notna().sum() > 10
    assert_same(by_pmml(model.export("pmml", reasons=N_REASONS), rows), expected)
    source = model.export("python", reasons=N_REASONS)
    assert_same(by_module(source, rows, N_REASONS), expected)
    assert_same(by_module(source, X[:600].to_dict("records"), N_REASONS), expected)


def test_pmml_is_a_scorecard_with_its_points_and_reason_codes():
    document = ElementTree.fromstring(fitted("pocket").export("pmml"))
    card = document.find("{http://www.dmg.org/PMML-4_4}Scorecard")
    assert (document.get("version"), card.get("useReasonCodes")) == ("4.4", "true")
    assert {each.get("partialScore") for each in card.findall(".//{*}Attribute")} > {None, "0"}
    ranks = [each.get("rank") for each in card.findall(".//{*}OutputField[@feature='reasonCode']")]
    assert ranks == ["1", "2", "3"]


def test_without_codes_pmml_names_the_column_and_a_shared_code_is_warned_of():
    card = ScorecardClassifier().fit(X, y)
    found = by_pmml(card.export("pmml"), as_requests(X[:100]))
    cited = card.explain(X[:100])["reason_1"].str.split().str[0]
    assert list(found["reason_code_1"].fillna("")) == list(cited.fillna(""))
    card = ScorecardClassifier(policy={"columns": {name: {"code": "R"} for name in X}}).fit(X, y)
    with pytest.warns(DisjunctWarning, match="Several columns have the reason code 'R'"):
        card.export("pmml")


@pytest.mark.parametrize("treatment", ["scorecard", "alerts"])
def test_a_code_for_a_gap_is_a_gap(cli, treatment):
    path = ROOT / "tests/cases/special-code.csv"
    cli(f"fit --missing 999999999 --treatment {treatment} --out m.json", path)
    model = load_model("m.json")
    coded = pd.read_csv(path, nrows=200)
    expected = model.predict_proba(coded.mask(coded == 999999999))[:, 1]
    rows = as_requests(coded)
    assert list(by_pmml(model.export("pmml"), rows).probability) == pytest.approx(expected)
    for own in (rows, coded.astype(str).to_dict("records")):
        assert list(by_module(model.export("python"), own).probability) == pytest.approx(expected)


@pytest.mark.parametrize("name", ["scorecard", "alerts"])
def test_a_version_2_model_is_exported_too(name):
    folder = ROOT / "tests/fixtures/v2"
    model = load_model(folder / f"model-{name}.json")
    rows = as_requests(pd.read_csv(folder / "rows.csv"))
    expected = pd.read_csv(folder / f"model-{name}.predictions.csv")
    for found in (by_pmml(model.export("pmml"), rows), by_module(model.export("python"), rows)):
        assert list(found.probability) == pytest.approx(list(expected.probability), abs=1e-9)
        assert list(found.rule) == list(expected.rule)


def test_names_and_levels_stay_text(tmp_path):
    marker = tmp_path / "ran"
    code = f"open({str(marker)!r}, 'w')"
    texts = [f"'+{code}+'", f'"""\n{code}\n"""', f"x\r{code}", "\\", "]]></Constant>&amp;", "{0}%s"]
    rows, labels, _ = accounts(1_500)
    rows = rows.replace({"monthly": texts[0], "annual": texts[1], "two-year": texts[4]})
    rows.columns = texts[:2] + texts[3:]
    rows[texts[2]] = rows.pop(texts[0])
    labels = labels.map({0: texts[3], 1: texts[0]}).rename(texts[1])
    for model in (ScorecardClassifier().fit(rows, labels), AlertClassifier().fit(rows, labels)):
        expected = model.explain(rows[:100], 2).drop(columns="trust")
        found = by_module(model.export("python"), as_requests(rows[:100]), 2)
        assert found[expected.columns].drop(columns="probability").fillna("").values.tolist() == (
            expected.drop(columns="probability").fillna("").values.tolist()
        )
        found = by_pmml(model.export("pmml"), as_requests(rows[:100]))
        assert list(found.probability) == pytest.approx(list(expected.probability), abs=1e-9)
    assert not marker.exists()


def test_the_module_needs_only_the_standard_library(cli):
    save_model(fitted("derived"), "m.json")
    cli("rules m.json --format python --out scorer.py")
    row = as_requests(X[:1])[0]
    program = f"import sys; sys.path.append('.'); import scorer; print(scorer.predict({row}))"
    printed = subprocess.check_output([sys.executable, "-I", "-S", "-c", program], text=True)
    answers = ast.literal_eval(printed)
    assert answers["probability"] == pytest.approx(fitted("derived").predict_proba(X[:1])[0, 1])
    assert answers["prediction"] in (0, 1)
    assert {"points", "reasons"} < set(answers)
    names = [getattr(node, "name", None) for node in ast.parse(Path("scorer.py").read_text()).body]
    names = list(filter(None, names))
    assert (names[0], len(set(names))) == ("predict", len(names))


def test_the_module_says_what_is_wrong_with_a_row():
    predict = module_of(fitted("card").export("python"))["predict"]
    row = as_requests(X[:1])[0]
    wrong_rows = {
        r"lacks \['debt'\]": {name: cell for name, cell in row.items() if name != "debt"},
        "'debt': it is infinite": row | {"debt": "inf"},
        "'opened': .* day or the month first": row | {"opened": "01/02/2021"},
    }
    for message, wrong in wrong_rows.items():
        with pytest.raises(ValueError, match=message):
            predict(wrong)
    for same in ("13/01/2022", "13 Jan 2022", 44574):
        assert predict(row | {"opened": same}) == predict(row | {"opened": "2022-01-13"})


@settings(max_examples=500)
@given(st.lists(st.sampled_from([*"1250.,-+%$() e", "000", "€", "kr", "\u2212"]), max_size=7))
def test_the_module_reads_numbers_as_predict_does(pieces):
    text = "".join(pieces).strip()
    readings = read_numbers(pl.Series([text]))
    expected = readings.under(readings.evident_mark() or ".")[0]
    assert number_in(text, ".") == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize("rule", ["g >= 'B+'", "g > 'B+'", "g < 'B+'", "NOT g <= 'B'", "'é' > g"])
def test_pmml_compares_a_text_with_a_constant(rule):
    grades = ["A", "AA", "B", "B*", "B+", "B++", "B-", "C", "a", "é", "ö", None]
    rows = pd.DataFrame({"g": grades * 10})
    alerts = AlertClassifier(rules=[rule]).fit(rows, [0, 0, 0, 0, 1] * 24)
    expected = duckdb.sql(f"SELECT COALESCE({rule}, false) FROM rows").fetchall()
    found = by_pmml(alerts.export("pmml"), as_requests(rows))
    assert list(found.rule == 1) == [holds for (holds,) in expected]


@pytest.mark.parametrize("kind", ["card", "alerts"])
def test_no_reasons_are_given_if_none_are_asked_for(cli, kind):
    model = fitted(kind)
    save_model(model, "m.json")
    rows = as_requests(X[:50])
    expected = pytest.approx(list(model.predict_proba(X[:50])[:, 1]))
    for source in (
        model.export("python", reasons=0),
        cli("rules m.json --format python --reasons 0").out,
    ):
        assert not any(module_of(source)["predict"](row)["reasons"] for row in rows)
    assert any(module_of(model.export("python"))["predict"](row)["reasons"] for row in rows)
    found = by_pmml(model.export("pmml", reasons=0), rows)
    assert (list(found.probability), list(found.filter(like="reason"))) == (expected, [])


def test_a_card_without_rules():
    data = pd.DataFrame({"x": [1.0, 2.0] * 100})
    model = ScorecardClassifier().fit(data, np.arange(200) % 10 < 2)
    assert len(model.rules_) == 0
    expected = model.explain(data[:2], 0)
    for found in (
        duckdb.sql(model.export("sql", reasons=2)).df()[:2],
        by_pmml(model.export("pmml"), as_requests(data[:2])),
        by_module(model.export("python"), as_requests(data[:2])),
    ):
        assert list(found.probability) == pytest.approx(list(expected.probability))
        assert list(found.rule) == [0, 0]


def test_refusals():
    tree = TreatmentClassifier().fit(X[:300], y[:300])
    for form in ("pmml", "python"):
        with pytest.raises(DisjunctError, match="Only a scorecard or an alert list"):
            tree.export(form)
        with pytest.raises(DisjunctError, match="Only SQL has a dialect"):
            fitted("card").export(form, dialect="mysql")
    with pytest.raises(DisjunctError, match=r"cannot put texts in order, as .* on 'job'"):
        AlertClassifier(rules=["LOWER(job) < UPPER(job)"]).fit(X, y).export("pmml")
    with pytest.raises(DisjunctError, match="cannot hold the control character"):
        AlertClassifier("30%").fit(X.add_suffix("\x01"), y).export("pmml")
