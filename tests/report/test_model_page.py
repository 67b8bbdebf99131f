"""A model's page, in headless Chromium."""

import re
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pages import (
    HOSTILE,
    PHONE,
    column,
    figure,
    is_inside_the_window,
    needs_poppler,
    printed_sheets,
)
from samples import ROOT, SHARED, applicants, needs_shared, split_off
from sklearn.metrics import roc_auc_score

from disjunct import C45Classifier, ScorecardClassifier, TreatmentClassifier

X, y = split_off(applicants(3_000).rename(columns={"zone": HOSTILE}), "bad")
NEW_X, NEW_Y = split_off(applicants(2_000, seed=1).rename(columns={"zone": HOSTILE}), "bad")
SECTIONS = ["summary", "rules", "columns", "policy", "results", "fairness", "stability", "limits"]
pytestmark = [
    pytest.mark.slow,
    pytest.mark.xdist_group("browser"),
    pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning"),
]


@pytest.fixture(scope="module")
def card():
    columns = {
        "income": {"direction": "up", "label": "<u>pay", "reason": "<i>High", "code": "P"},
        "sex": {"protected": True},
    }
    policy = {"scale": {}, "card": {"bands": [500, 540]}, "columns": columns}
    return ScorecardClassifier(policy=policy).fit(X, y, time="opened")


def section_ids(page):
    return page.locator("section[id]").evaluate_all("all => all.map(each => each.id)")


@pytest.mark.parametrize("viewport", [None, PHONE], ids=["wide", "phone"])
def test_every_part_is_there_and_users_text_is_text(visit, card, viewport):
    page = visit(card.to_html(NEW_X, NEW_Y), viewport=viewport)
    assert section_ids(page) == SECTIONS
    assert is_inside_the_window(page)
    assert page.locator("img, u, i").count() == 0
    assert "<img src=x onerror=alert(1)>" in page.inner_text("#rules")
    assert "<i>High" in page.inner_text("#policy")
    assert "The data contradict" in page.inner_text("#summary")
    assert page.locator("#results svg").count() == 2
    assert page.locator(".periods .source").all_inner_texts() == [
        "from the folds",
        "from the test file",
    ]


def test_the_test_files_figures_are_those_worked_by_hand(visit, card):
    page = visit(card.to_html(NEW_X, NEW_Y))
    measures = dict(zip(column(page, "#measures", 1), column(page, "#measures", 3), strict=True))
    risks = card.predict_proba(NEW_X)[:, 1]
    auc = 100 * roc_auc_score(NEW_Y, risks)
    assert figure(measures["AUC"]) == pytest.approx(auc, abs=0.051)
    assert figure(measures["Gini"]) == pytest.approx(2 * auc - 100, abs=0.051)
    caught = 100 * card.predict(NEW_X)[NEW_Y == 1].mean()
    assert figure(measures["Recall"]) == pytest.approx(caught, abs=0.051)

    totals = card.points(NEW_X)
    grades = [totals >= 540, (totals >= 500) & (totals < 540), totals < 500]
    for number, values in ((4, risks), (5, NEW_Y)):
        shown = [figure(text) for text in column(page, "#grades", number)]
        assert shown == pytest.approx([100 * values[rows].mean() for rows in grades], abs=0.051)

    cut_offs = zip(*(map(figure, column(page, "#cuts", n)) for n in (2, 4, 5)), strict=True)
    for flagged, total, precision in cut_offs:
        assert flagged == pytest.approx(100 * (totals <= total).mean(), abs=0.11)
        assert precision == pytest.approx(100 * NEW_Y[totals <= total].mean(), abs=1)


def test_without_a_test_file_no_figure_claims_one(visit, card):
    page = visit(card.to_html())
    assert "from the test file" not in page.inner_text("main").lower()
    assert "No test file was given" in page.inner_text("#limits")


@needs_poppler
def test_in_print_nothing_is_cut_off_and_no_sheet_is_blank(visit, card):
    *sheets, _ = printed_sheets(visit(card.to_html(NEW_X, NEW_Y)))
    assert all(len(sheet.split()) > 40 for sheet in sheets)
    text = " ".join(" ".join(sheets).split())
    for last_column in (
        "Trust",
        "Reason given",
        "From the test file",
        "Bad rate",
        "Status",
        "Limits",
    ):
        assert last_column in text
    assert "Scroll" not in text


LONG_NAME = "months since the last delinquency "


def test_a_wide_window_shows_all_of_a_cards_columns(visit, cli, tmp_path):
    cli("fit --treatment scorecard --target churn --out m.json", str(ROOT / "examples/churn.csv"))
    cli("report m.json --out m.html")
    text = (tmp_path / "m.html").read_text(encoding="utf-8")
    page = visit(text, viewport={"width": 1100, "height": 800})
    assert page.locator(".scroll:has(.card)").evaluate("box => box.scrollWidth <= box.clientWidth")


@needs_poppler
@pytest.mark.parametrize("n_columns", [3, 12])
def test_in_print_a_card_has_one_sheet_and_no_small_type(visit, n_columns):
    """Each column has a long name, five ranges and a line for anything else."""
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.random((1_000, n_columns)).round(2)).add_prefix(LONG_NAME)
    columns = {name: {"cuts": [0.2, 0.4, 0.6, 0.8]} for name in table}
    labels = random.random(1_000) < table.mean(axis=1) ** 2
    card = ScorecardClassifier(policy={"scale": {}, "columns": columns}).fit(table, labels)
    page = visit(card.to_html())
    (sheet,) = (each for each in printed_sheets(page) if "Start from" in each)
    assert all(name in sheet for name in table)
    assert "held-out rows." in " ".join(sheet.split())  # the end of its footnote
    words = subprocess.check_output(["pdftotext", "-bbox", "-", "-"], input=page.pdf()).decode()
    tops_and_bottoms = re.findall(r'yMin="(.*?)".*?yMax="(.*?)">[^<]{4}', words)
    assert min(float(bottom) - float(top) for top, bottom in tops_and_bottoms) > 7


def test_a_lender_sees_the_share_approved_and_its_bad_rate_over_the_whole_range(visit, card):
    page = visit(card.to_html(NEW_X, NEW_Y))
    totals = card.points(NEW_X)
    assert page.locator("#cuts th").all_inner_texts()[-2:] == ["Approved", "Bad rate"]
    lines = list(zip(*(map(figure, column(page, "#cuts", n)) for n in (4, 8, 9)), strict=True))
    assert (lines[0][1] > 98, lines[-1][1] < 15) == (True, True)
    for total, approved, bad_rate in lines:
        assert approved == pytest.approx(100 * (totals > total).mean(), abs=0.11)
        assert bad_rate == pytest.approx(100 * NEW_Y[totals > total].mean(), abs=0.11)
    ladder = [int(text) for text in page.locator(".ladder b").all_inner_texts()[1:]]
    assert max(ladder) >= np.quantile(totals, 0.999)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, "None was given, so the data alone chose the rules."),
        ({"rules": ["debt > 40"]}, "You gave every rule, and the data chose none."),
        ({"rules": ["debt > 40"], "extend": True}, "You gave the first rule, and the data chose"),
        ({"policy": {"derived": {"ratio": "debt / income"}}}, "It derives ratio as debt / income."),
    ],
)
def test_it_says_who_chose_the_rules(visit, options, words):
    card = ScorecardClassifier(**options).fit(X[:1_000], y[:1_000])
    text = visit(card.to_html()).inner_text("#policy")
    assert words in text
    assert ("None was given" in text) == (not options)


@pytest.mark.parametrize(
    "model",
    [TreatmentClassifier(name) for name in ("alerts", "smote", "hybrid")] + [C45Classifier()],
    ids=repr,
)
def test_alerts_and_trees(visit, model):
    page = visit(model.fit(X[:800], y[:800]).to_html(NEW_X, NEW_Y), viewport=PHONE)
    absent = ["fairness", "columns"] if isinstance(model, C45Classifier) else ["fairness"]
    assert section_ids(page) == [each for each in SECTIONS if each not in absent]
    assert is_inside_the_window(page)
    assert "Gini" in page.inner_text("#measures")


@pytest.mark.parametrize(
    "path", sorted(ROOT.glob("tests/fixtures/v[12]/model-*.json")), ids=lambda path: str(path)[-20:]
)
def test_an_older_model_gets_what_can_be_said(visit, cli, churn, path):
    cli("report --out alone.html", path)
    cli("report --test churn.csv --out tested.html", path)
    alone, tested = (Path(f"{name}.html").read_text("utf-8") for name in ("alone", "tested"))
    assert "saved without the results of its folds" in visit(alone).inner_text("#limits")
    assert visit(tested).locator("#measures th").all_inner_texts()[1:] == ["From the test file"]


def test_a_test_file_of_one_class_or_of_training_rows(cli, churn):
    cli("fit churn.csv --target churn --treatment scorecard --out m.json")
    churn[churn.churn == "no"].to_csv("safe.csv", index=False)
    churn.drop(columns="churn").to_csv("bare.csv", index=False)
    cli("report m.json --test safe.csv")
    assert "churn" in cli("report m.json --test bare.csv", status=2).err
    assert "train" in cli("report m.json --test churn.csv").err
    assert "In the test file:" in Path("m.html").read_text("utf-8")


@needs_shared
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("more/heloc", "--target RiskPerformance --positive Bad"),
        ("real/hmeq", "--target BAD"),
        ("more/simucredit", "--target Approved --positive 0"),
    ],
)
def test_from_a_raw_file_to_a_card_four_reasons_and_the_page(visit, cli, name, options):
    data = SHARED / f"data/{name}.csv.gz"
    policy = ROOT / f"benchmarks/policy_files/{Path(name).name}.toml"
    assert "The policy cost" in cli(f"fit {options} --out m.json --policy", policy, data).out
    cli("predict m.json --reasons 4 --points --out scored.csv", data)
    scored = pd.read_csv("scored.csv")
    declined = scored[scored.points <= scored.points.quantile(0.1)]
    assert declined["reason_1"].notna().all()
    assert declined["reason_4"].notna().any()
    cli("report m.json")
    assert "Gini" in visit(Path("m.html").read_text("utf-8")).inner_text("#measures")
