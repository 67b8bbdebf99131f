"""A model knows every table that shaped it, and gives no verdict on those."""

import json
from pathlib import Path

import pandas as pd
import pytest
from samples import ROOT, accounts

from disjunct import evaluate_model, load_model

FLATTER = "These rows flatter the model"
pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")]


@pytest.fixture(params=["whole", "long"])
def card(request, cli, shortened):
    """old.json is fitted on first.csv. In later.csv, calls no longer matter."""
    if request.param == "long":
        shortened()
    n_rows = 7_000 if request.param == "long" else 3_000
    for seed, (name, calls) in enumerate([("first", 1.5), ("later", 0), ("last", 0)]):
        X, y, _ = accounts(n_rows, seed, calls=calls)
        X.assign(left=y).to_csv(f"{name}.csv", index=False)
    pd.read_csv("first.csv").sample(frac=1, random_state=0).to_csv("shuffled.csv", index=False)
    cli("fit first.csv --treatment scorecard --out old.json")


def checked(cli, arguments):
    return json.loads(cli(f"evaluate {arguments} --json").out)


def test_its_own_rows_in_any_order(cli, card):
    found = checked(cli, "old.json shuffled.csv")
    assert found["verdict"][0].startswith(f"No verdict. {FLATTER}")
    assert {rule["status"] for rule in found["rules"]} == {"not judged"}
    assert not checked(cli, "old.json later.csv")["seen"]


def write_window(share):
    """window.csv has this share of the first rows, and later ones in place of the others."""
    first, later = pd.read_csv("first.csv"), pd.read_csv("later.csv")
    n_rows = int(share * len(first))
    pd.concat([first[:n_rows], later[n_rows:]]).to_csv("window.csv", index=False)


def test_a_rolling_window_is_not_new(cli, card):
    write_window(0.6)
    found = checked(cli, "old.json window.csv")
    assert f"{FLATTER}: many of them trained it" in found["verdict"][0]
    assert "holds" not in {rule["status"] for rule in found["rules"]}
    assert "solid" not in cli("rules old.json --test window.csv").out

    assert "many of them" in cli("fit window.csv --from old.json --out new.json").err
    new = load_model("new.json")
    assert set(new.rules_["trust"]) == {"unproven"}
    assert checked(cli, "new.json last.csv")["promised"]["auc"] is None
    assert "flatter" not in cli("fit last.csv --from old.json --out honest.json").err

    cli("rules old.json --format policy --out card.toml")
    assert "many of them" in cli("fit window.csv --policy card.toml --out again.json").err
    assert "no fold can judge it" in cli("study window.csv --policy card.toml", status=2).err


def test_a_marked_column_that_no_rule_uses_may_be_absent_or_broken(cli, card):
    first = pd.read_csv("first.csv")
    first.assign(noise=first.index * 0.371 % 1).to_csv("wide.csv", index=False)
    cli("fit wide.csv --target left --max-rules 1 --out few.json")
    assert "noise" in json.loads(Path("few.json").read_text())["baseline"]["marks"]["columns"]
    assert not checked(cli, "few.json later.csv")["seen"]
    pd.read_csv("later.csv").assign(noise=float("inf")).to_csv("broken.csv", index=False)
    assert not checked(cli, "few.json broken.csv")["seen"]
    assert "flatter" not in cli("fit later.csv --from few.json --out new.json").err


def test_a_refresh_says_so_where_rows_are_too_coarse_to_be_known(cli):
    for seed, name in enumerate(["first", "later"]):
        X, y, _ = accounts(seed=seed)
        X[["calls", "plan"]].assign(left=y).to_csv(f"{name}.csv", index=False)
    cli("fit first.csv --out old.json")
    assert "taken to be new" in cli("fit later.csv --from old.json --out new.json").err


def test_a_refreshed_card_knows_the_rows_of_all_before_it(cli, card):
    assert "Retired" in cli("fit later.csv --from old.json --out new.json").out
    cli("fit last.csv --from new.json --out newest.json")
    for name in ("shuffled", "later", "last"):
        assert FLATTER in checked(cli, f"newest.json {name}.csv")["seen"]
    assert not checked(cli, "new.json last.csv")["seen"]
    assert "solid" not in cli("rules new.json --test first.csv").out
    cli("report new.json --test first.csv")
    page = Path("new.html").read_text("utf-8")
    assert "From the test file (already seen)" in page
    assert 'Grades, the safest first <span class="tag source">from the folds<' in page


@pytest.mark.parametrize(
    ("rows", "seen"), [("first", "the other model"), ("later", "the model"), ("last", "")]
)
def test_two_models_are_compared_only_on_rows_that_neither_saw(cli, card, rows, seen):
    cli("fit later.csv --treatment scorecard --out fresh.json")
    found = checked(cli, f"fresh.json {rows}.csv --against old.json")
    verdict = " ".join(found["verdict"])
    assert (found["against"]["auc_gain"] is None) == bool(seen)
    assert ("this one ranks" in verdict) == (not seen)
    assert (f"is better. These rows flatter {seen}" in verdict) == bool(seen)


def test_a_card_exported_as_a_policy_is_not_new_to_its_own_rows(cli, card):
    cli("rules old.json --format policy --out card.toml")
    said = cli("fit shuffled.csv --policy card.toml --out again.json")
    assert FLATTER in said.err
    assert "On folds of rows already seen" in said.out
    assert not any(words in said.out for words in ("held-out", "estimates for new rows"))
    again = load_model("again.json")
    assert set(again.rules_["trust"]) == {"unproven"}
    assert evaluate_model(again, pd.read_csv("last.csv"), "left").promised["auc"] is None
    cli("report again.json")
    assert "unseen rows</h2>" not in Path("again.html").read_text("utf-8")
    assert "no fold can judge it" in cli("study first.csv --policy card.toml", status=2).err

    elsewhere = cli("fit later.csv --policy card.toml --test last.csv --out moved.json")
    assert "flatter" not in elsewhere.err
    assert "solid" in set(load_model("moved.json").rules_["trust"])
    assert FLATTER in checked(cli, "moved.json first.csv")["seen"]


def test_the_fits_test_file_is_not_compared_with_itself(cli, card):
    cli("fit first.csv --treatment scorecard --test later.csv --out m.json")
    found = checked(cli, "m.json later.csv")
    assert {rule["status"] for rule in found["rules"]} == {"not judged"}
    assert found["promised"] == checked(cli, "old.json later.csv")["promised"]  # still the folds'
    assert "holds" in {rule["status"] for rule in checked(cli, "m.json last.csv")["rules"]}
    assert "% in the fit's test file" in cli("evaluate m.json last.csv --all").out
    cli("report m.json --test last.csv")
    page = Path("m.html").read_text("utf-8")
    for words in ("From the fit&#39;s test file", "Precision, from the fit&#39;s", "From the test"):
        assert words in page


@pytest.mark.parametrize("name", ["amount", "long", "policy", "refreshed"])
def test_a_version_3_review_gets_grades_that_add_up_and_a_word_on_its_slope(name):
    review = load_model(ROOT / f"tests/fixtures/v3/model-{name}.json")._model.review
    assert sum(grade.rows for grade in review.folds.grades) == review.folds.rows
    assert "slope and intercept prove nothing" in review.remarks[-1].text
