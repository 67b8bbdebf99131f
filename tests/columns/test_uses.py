"""Why a model does without a column, and whether that can be checked."""

import html
import re
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from planted import drawn, normal_columns
from samples import ROOT, applicants, split_off
from sklearn.metrics import roc_auc_score

from disjunct import AlertClassifier, ScorecardClassifier, TreatmentClassifier, review_columns

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")]

POLICY = {"columns": {"backward": {"direction": "up"}, "sex": {"protected": True}}}


def planted(seed=0, n_rows=6_000):
    random = np.random.default_rng(seed)
    X = normal_columns(7, seed, n_rows)
    X.columns = ["first", "second", "third", "fourth", "backward", "noise", "blur"]
    y = drawn(X.iloc[:, :5] @ [1.5, 1.1, 0.7, 0.4, -0.8] - 2.5, seed)
    return X.assign(
        twin=X["first"] * 10 + X.blur,
        echo=X.second + X.pop("blur"),
        total=X["first"] + X.second + random.normal(size=n_rows),
        same=1,
        sex=random.choice(["F", "M"], n_rows),
        customer_id=np.arange(n_rows) + 1_000,
    ), pd.Series(1 * y, name="bad")


X, y = planted()


@pytest.fixture(scope="module")
def card():
    return ScorecardClassifier(2, policy=POLICY).fit(X, y)


def reviewed(*arguments, **options):
    return review_columns(*arguments, **options).set_index("column")


def test_noise_that_is_fixed_for_each_group_is_no_evidence():
    person = np.repeat(np.arange(300), 15)
    X = normal_columns(20, n_rows=300).iloc[person]
    X["visit"] = np.random.default_rng(1).normal(size=len(person))
    y = (np.random.default_rng(2).random(300) < 0.3)[person]
    card = ScorecardClassifier(1).fit(X, y, groups=person)
    why = reviewed(X, y, card, groups=person).why
    assert why.str.startswith("No evidence").sum() >= 15


def on_page(page):
    section = re.search('<section id="columns">.*?</section>', page, re.DOTALL)[0]
    rows = [
        [html.unescape(re.sub("<.*?>", "", cell)) for cell in re.findall("<td.*?</td>", row)]
        for row in re.findall("<tr.*?</tr>", section, re.DOTALL)[1:]
    ]
    return {name: (used == "yes", why) for name, used, why, *_ in rows}


def test_each_reason(card):
    review = reviewed(X, y, card)
    assert set(review.index[review.used]) == {"first", "second"}
    starts = {
        "first": "In rule 1.",
        "third": "Would be the next rule, and add about",
        "fourth": "Would be a later rule, and add about",
        "backward": 'Against its direction: the policy says "up", but the risk falls along it.',
        "noise": "No evidence: chance could part its bins as far (p = ",
        "same": "No evidence: all rows have the same value.",
        "twin": "Says the same as 'first'.",
        "echo": "Says the same as 'second'.",
        "total": "Says the same as 'first' and 'second' together.",
        "sex": "Protected",
        "customer_id": "An identifier",
    }
    assert {name: review.why[name][: len(text)] for name, text in starts.items()} == starts


def test_the_next_rule_is_next_and_adds_what_was_said(card):
    stated = float(re.search(r"([\d.]+) points", reviewed(X, y, card).why["third"])[1])
    larger = ScorecardClassifier(3, policy=POLICY).fit(X, y)
    assert reviewed(X, y, larger).used["third"]
    new, truth = planted(seed=1, n_rows=50_000)
    before, after = (roc_auc_score(truth, each.predict_proba(new)[:, 1]) for each in (card, larger))
    assert 100 * (after - before) == pytest.approx(stated, abs=0.5)
    assert stated > 1


def test_a_column_that_matters_only_in_a_conjunction_is_not_called_noise():
    table = normal_columns(5, n_rows=12_000)
    both = (table.x1 > 0.5) & (table.x2 > 0.5)
    labels = drawn(2.5 * table.x0 + 2.5 * both - 3)
    why = reviewed(table, labels, ScorecardClassifier(1).fit(table, labels)).why
    assert why.x1.startswith("Would be the next rule, with 'x2', and add")
    assert why.x2.startswith("Would be the next rule, with 'x1', and add")


def test_noise_is_nearly_always_called_so():
    reasons = []
    for seed in range(8):
        random = np.random.default_rng(seed)
        table = normal_columns(12, seed, n_rows=1_500)
        for n_levels in (4, 40, 400):
            table[f"{n_levels} levels"] = random.integers(n_levels, size=len(table)).astype(str)
        labels = drawn(1.5 * table.x0 - 3.5, seed)
        review = reviewed(table, labels, ScorecardClassifier().fit(table, labels)).drop("x0")
        reasons += list(review.why[~review.used])
    assert np.mean([each.startswith("No evidence") for each in reasons]) > 0.95


MODELS = {
    "card": lambda: ScorecardClassifier(4, policy=POLICY),
    "own rules": lambda: ScorecardClassifier(rules=["first > 1", "second + third > 1"]),
    "derived": lambda: ScorecardClassifier(2, policy={"derived": {"sum": "first + second"}}),
    "alerts": AlertClassifier,
    "tree": lambda: TreatmentClassifier("smote"),
}


@pytest.mark.parametrize("kind", MODELS)
def test_the_models_page_has_the_same_table(kind):
    table = X[:2_000] if kind != "tree" else X[:2_000].drop(columns="customer_id")
    model = MODELS[kind]().fit(table, y[:2_000])
    review = reviewed(table, y[:2_000], model)
    assert on_page(model.to_html()) == {
        name: (own.used, own.why) for name, own in review.iterrows()
    }
    for name in table.select_dtypes("number"):
        moved = model.predict_proba(table.assign(**{name: table[name][::-1].to_numpy()}))
        assert review.used[name] == (moved != model.predict_proba(table)).any()
    if kind == "derived":
        assert review.why["second"].endswith("through 'sum'.")


def test_a_column_that_a_refresh_retired():
    table = normal_columns(3, n_rows=6_000)
    labels = drawn(table.x0 + table.x1 - 2)
    card = ScorecardClassifier().fit(table, labels)
    later = normal_columns(3, seed=1, n_rows=6_000)
    refreshed = card.refresh(later, drawn(later.x0 - later.x1 - 2, seed=1))
    assert "a refresh retired it" in on_page(refreshed.to_html())["x1"][1]


def test_the_command_reads_the_table_as_the_model_did(cli):
    table = applicants(3_000).assign(shop=lambda rows: rows.index % 7, extra=1.5, weight=2)
    table["income"] = table.income.fillna(-1)
    table.drop(columns="extra").to_csv("rows.csv", index=False)
    table.to_csv("wider.csv", index=False)
    options = "--ignore zone --nominal shop --protected sex --weight weight --missing -1"
    cli(f"fit rows.csv --target bad --treatment scorecard --positive 0 {options} --out m.json")
    said = cli("columns wider.csv --model m.json --out c.csv")
    review = pd.read_csv("c.csv").set_index("column")
    assert "Positive class: '0'" in said.err
    assert "shop (7)" in said.err
    assert review.missing.income == pytest.approx((table.income == -1).mean())
    assert review.why[["zone", "extra", "weight", "sex"]].tolist() == [
        "Ignored, or empty.",
        "Not in the model's training table.",
        "The weight of each row.",
        "Protected, so never learned from.",
    ]
    assert review.auc.zone > 0.6
    cli("report m.json")
    page = on_page(Path("m.html").read_text("utf-8"))
    assert page == {name: (own.used, own.why) for name, own in review.drop("extra").iterrows()}

    table.drop(columns="debt").to_csv("narrow.csv", index=False)
    assert "lacks the column(s) 'debt'" in cli("columns narrow.csv --model m.json", status=2).err


def test_both_doors_give_one_table(cli):
    table = applicants(2_000).rename(columns={"zone": "=zone"})
    table.to_csv("rows.csv", index=False)
    cli("fit rows.csv --treatment scorecard --max-rules 3 --out m.json")
    shown = cli("columns rows.csv --target bad --model m.json --time opened --raw --out c.csv").out
    in_python = review_columns(*split_off(table, "bad"), "m.json", time="opened")
    pd.testing.assert_frame_equal(pd.read_csv("c.csv", dtype={"special_codes": str}), in_python)
    assert all(why in shown for why in in_python.why)
    from_polars = review_columns(pl.read_csv("rows.csv", try_parse_dates=True), "bad")
    assert from_polars.columns[:4] == ["column", "information_value", "auc", "missing"]
    cli("columns rows.csv --out c.csv")
    assert "\n'=zone," in Path("c.csv").read_text()
    assert "weight of evidence" in cli("columns rows.csv").out


@pytest.mark.parametrize("path", sorted(ROOT.glob("tests/fixtures/v[123]/model-*.json")), ids=str)
def test_a_model_of_any_release_is_accounted_for(cli, path):
    cli("columns --out c.csv --model", path, path.with_name("rows.csv"))
    review = pd.read_csv("c.csv")
    assert review.used.any()
    assert review.why.notna().all()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--out c.pdf", "End --out in .html or .csv"),
        ("--out churn.csv", "churn.csv"),
        ("--time city", "city"),
    ],
)
def test_refusals(cli, churn, flags, message):
    assert message in cli(f"columns churn.csv {flags}", status=2).err
    assert pd.read_csv("churn.csv").shape == churn.shape
