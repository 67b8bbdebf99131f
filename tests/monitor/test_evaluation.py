"""A model on new rows: decayed rules and drifted columns."""

import json

import numpy as np
import pandas as pd
import pytest
from samples import ROOT, customers, selected, split_off

from disjunct import TreatmentClassifier, evaluate_model, save_model

X, y = split_off(customers(2_000))
NEW_X, NEW_Y = split_off(customers(3_000, seed=1))
pytestmark = pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")


@pytest.fixture(scope="module", params=["scorecard", "alerts", "smote"])
def model(request):
    return TreatmentClassifier(request.param, budget=0.2).fit(X, y)


@pytest.mark.slow
def test_a_sound_model_raises_no_alarm_and_both_doors_agree(cli, model):
    save_model(model, "m.json")
    NEW_X.assign(churn=NEW_Y).to_csv("new.csv", index=False)
    found = evaluate_model(model, NEW_X, NEW_Y)
    assert found["verdict"][0] == "No sign of decay or drift."
    assert json.loads(cli("evaluate m.json new.csv --strict --json").out) == found.to_dict()
    assert len(cli("evaluate m.json new.csv").out.splitlines()) < 80


@pytest.mark.slow
def test_a_broken_rule_is_named_first(cli, model):
    rules = model.rules_
    is_minority = rules["real_rows"] < len(X) / 2  # or else it is the base rate that moves
    broken = rules[(rules["class"] == "yes") & is_minority].sort_values("real_size").iloc[-1]
    spoiled = NEW_Y.mask(selected(NEW_X, [broken["where"]])[0] & (NEW_X.index % 3 > 0), "no")
    found = evaluate_model(model, NEW_X, spoiled)
    assert found["rules"][broken["rule"] - 1]["status"] == "decayed"
    save_model(model, "m.json")
    NEW_X.assign(churn=spoiled).to_csv("new.csv", index=False)
    assert cli("evaluate m.json new.csv --strict", status=3).out.startswith("Needs attention")
    cli("evaluate m.json new.csv")


@pytest.mark.slow
def test_a_moved_base_rate_breaks_no_rule(model):
    kept = (NEW_Y == "no") | (NEW_X.index % 3 == 0)
    found = evaluate_model(model, NEW_X[kept], NEW_Y[kept])
    assert "the base rate moved" in found["verdict"][0]
    assert found["alarm"]
    assert "decayed" not in {rule["status"] for rule in found["rules"]}


@pytest.mark.parametrize(
    ("column", "cells", "kind"),
    [
        ("age", np.nan, "gaps"),
        ("age", NEW_X.age / 100, "range"),
        ("age", NEW_X.age.clip(upper=45), "distribution"),
        ("city", NEW_X.city.replace("Zürich", "Bern"), "unseen levels"),
    ],
)
def test_drift_needs_no_labels(model, column, cells, kind):
    found = evaluate_model(model, NEW_X.assign(**{column: cells}))
    assert [(each["column"], each["kinds"]) for each in found["drift"]] == [(column, [kind])]
    assert (found["alarm"], found["auc"]) == (True, None)


def test_a_slight_drift_in_many_rows_does_not_matter(model):
    many = split_off(customers(100_000, seed=2))[0]
    assert evaluate_model(model, many.assign(income=many.income * 1.02))["drift"] == []


@pytest.mark.slow
def test_by_month_and_by_group(model):
    months = evaluate_model(model, NEW_X, NEW_Y, by="joined")["groups"]
    assert {each["group"]: each["rows"] for each in months} == NEW_X.joined.dt.strftime(
        "%Y-%m"
    ).value_counts().to_dict()
    assert len(evaluate_model(model, NEW_X, NEW_Y, by="member")["groups"]) == 2


def test_no_target_one_class_and_a_version_1_model(cli):
    old = ROOT / "tests/fixtures/v1"
    rows = pd.read_csv(old / "rows.csv")
    rows.drop(columns="churn").to_csv("bare.csv", index=False)
    rows.assign(churn="no").to_csv("one.csv", index=False)
    bare = cli("evaluate", old / "model-smote.json", "bare.csv")
    assert "lacks the target" in bare.err
    assert "saved as version 1" in bare.out
    assert "all of one class" in cli("evaluate", old / "model-smote.json", "one.csv").out
