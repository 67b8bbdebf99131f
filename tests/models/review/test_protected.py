"""Protected columns: never used, and results by their groups."""

import json

import numpy as np
import pandas as pd
import pytest
from samples import applicants, split_off

from disjunct import (
    AlertClassifier,
    DisjunctWarning,
    ScorecardClassifier,
    evaluate_model,
    load_model,
    run_study,
)

FRAME = applicants(3_000)
X, y = split_off(FRAME, "bad")
NEW = applicants(4_000, seed=1)
PROTECTS = {"columns": {"sex": {"protected": True}}}
pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")]


@pytest.mark.parametrize("treatment", ["scorecard", "alerts", "pruned", "smote"])
def test_a_protected_column_is_not_used_even_if_it_tells_all(cli, treatment):
    FRAME[:800].assign(sex=y.map({1: "F", 0: "M"}).mask(y.index % 7 == 0, "M")).to_csv(
        "t.csv", index=False
    )
    FRAME[:800].drop(columns="sex").to_csv("without.csv", index=False)
    said = cli(f"fit t.csv --target bad --treatment {treatment} --protected sex --out m.json")
    cli(f"fit without.csv --target bad --treatment {treatment} --out plain.json")
    assert "By sex, on held-out folds" in said.out
    assert cli("predict m.json without.csv").out == cli("predict plain.json without.csv").out


@pytest.mark.parametrize("is_weighted", [False, True])
def test_the_figures_by_group_are_those_worked_by_hand(is_weighted):
    model = ScorecardClassifier(policy=PROTECTS).fit(X, y)
    new = NEW.assign(sex=NEW.sex.mask(NEW.index < 20, "X").mask(NEW.index >= 3_800))
    weights = 1.0 + is_weighted * (new.index % 3).to_numpy()
    rows, labels = split_off(new, "bad")
    found = evaluate_model(model, rows, labels, sample_weight=weights)["fairness"]
    flagged = model.predict(rows)
    groups = new.sex.fillna("(missing)")

    def mean(values, among):
        return np.average(values[among], weights=weights[among])

    assert {each["group"] for each in found} == {"F", "M", "X", "(missing)"}
    for each in found:
        own = groups == each["group"]
        expected = {
            "rows": own.sum(),
            "flagged": mean(flagged, own),
            "impact_ratio": mean(1 - flagged, own) / mean(1 - flagged, groups == "M"),
            "fp_rate": mean(flagged, own & (labels == 0)),
            "fn_rate": mean(1 - flagged, own & (labels == 1)),
            "expected": mean(model.predict_proba(rows)[:, 1], own),
            "base_rate": mean(labels, own),
        }
        assert {key: each[key] for key in expected} == pytest.approx(expected)
        assert each["is_small"] == (each["group"] == "X")


def test_the_column_that_stands_in_is_named_and_tried_without(cli):
    FRAME.to_csv("t.csv", index=False)
    said = cli("fit t.csv --target bad --treatment scorecard --protected sex --out m.json")
    cli("fit t.csv --target bad --treatment scorecard --protected sex --ignore zone --out z.json")
    (gap,), (gap_without,) = (
        load_model(name)._model.review.folds.gaps for name in ("m.json", "z.json")
    )
    (stand_in,) = gap.stand_ins
    assert (gap.group, stand_in.column) == ("F", "zone")
    assert stand_in.share == pytest.approx(1, abs=0.15)
    assert gap.impact_ratio.value < 0.8 < 0.95 < stand_in.without.impact_ratio
    assert stand_in.without.impact_ratio == pytest.approx(gap_without.impact_ratio.value, abs=0.02)
    assert stand_in.without.auc < gap.as_fitted.auc
    assert "under 0.8" in said.err
    assert "Without each column that stands in for sex" in said.out


def test_the_command_and_python_evaluate_alike_even_without_labels(cli):
    FRAME.to_csv("t.csv", index=False)
    NEW.drop(columns="bad").to_csv("new.csv", index=False)
    cli("fit t.csv --target bad --treatment alerts --protected sex --out m.json")
    found = json.loads(cli("evaluate m.json new.csv --protected job --json").out)["fairness"]
    assert found == evaluate_model("m.json", NEW.drop(columns="bad"), protected="job")["fairness"]
    assert {each["column"] for each in found} == {"sex", "job"}
    assert "By job" in cli("evaluate m.json new.csv --protected job").out


@pytest.mark.parametrize("role", ["--group", "--time", "--weight"])
def test_it_works_beside_the_other_roles(cli, role):
    FRAME.assign(extra=1 + FRAME.index // 6).to_csv("t.csv", index=False)
    options = f"--treatment scorecard --protected sex {role} extra"
    assert "'zone' makes" in cli(f"fit t.csv --target bad {options} --out m.json").out
    cli("report m.json --test t.csv")


def test_a_study_reports_by_group_and_keeps_to_the_policy():
    policy = {"columns": PROTECTS["columns"] | {"debt": {"direction": "up", "label": "Debt"}}}
    study = run_study(X, y, ["pruned", "scorecard"], folds=3, repeats=1, policy=policy)
    document = study.to_dict()
    ratios = {each["group"]: each["impact_ratio"] for each in document["fairness"]}
    assert ratios["F"] < 0.8 < ratios["M"]
    assert not any("sex" in rule["conditions"] for rule in study.rules)
    assert study.verdict["use"] == "scorecard"
    assert "Debt" in str(document["models"][0]["rules"])
    assert "By sex" in study.to_html()


@pytest.mark.parametrize(
    ("name", "is_noted"),
    [("SEX", True), ("applicantRace", True), ("CODE_GENDER", True), ("Essex", False)],
)
@pytest.mark.parametrize("kind", [ScorecardClassifier, AlertClassifier])
def test_a_model_that_uses_a_plainly_named_column_gets_one_note(recwarn, kind, name, is_noted):
    kind().fit(pd.DataFrame({name: X.zone, "debt": X.debt}), y)
    notes = [each for each in recwarn if "may be protected" in str(each.message)]
    assert len(notes) == is_noted
    assert all(each.category is DisjunctWarning and name in str(each.message) for each in notes)
