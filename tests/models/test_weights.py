"""A weight is a share of the population. Evidence is counted in real rows."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from samples import customers, split_off
from sklearn.metrics import precision_score, roc_auc_score

from disjunct import (
    AlertClassifier,
    C45Classifier,
    ScorecardClassifier,
    TreatmentClassifier,
    evaluate_model,
    load_model,
    load_study,
    run_study,
)

pytestmark = pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")

X, y = split_off(customers(500))
WEIGHTS = np.random.default_rng(0).integers(1, 5, 500)


def sample_of_negatives(seed, n_rows=6_000):
    """All of the leavers, and a tenth of the others with a weight of 10."""
    frame = customers(n_rows, seed)
    is_positive = frame["churn"] == "yes"
    is_kept = is_positive | (np.random.default_rng(seed).random(n_rows) < 0.1)
    return frame.assign(w=np.where(is_positive, 1, 10))[is_kept]


@pytest.mark.slow
@pytest.mark.parametrize("treatment", ["scorecard", "alerts", "pruned", "smote"])
def test_the_scale_of_the_weights_changes_nothing(treatment):
    def fitted(weights):
        return TreatmentClassifier(treatment).fit(X, y, sample_weight=weights)

    first = fitted(WEIGHTS)
    for factor in (0.001, 20.5):
        scaled = fitted(factor * WEIGHTS)
        pd.testing.assert_frame_equal(scaled.rules_, first.rules_)
        np.testing.assert_allclose(scaled.predict_proba(X), first.predict_proba(X))
    pd.testing.assert_frame_equal(fitted(np.full(500, 1_000)).rules_, fitted(None).rules_)


def test_a_few_heavy_rows_prove_no_rule():
    frame = pd.DataFrame({"x": np.arange(300)})
    labels = 1 * ((frame["x"] < 3) | (frame["x"] % 10 == 5))
    weights = np.where(frame["x"] < 3, 1_000, 1)
    own = AlertClassifier(rules=["x < 3"], keep=["x"])
    rule = own.fit(frame, labels, sample_weight=weights).rules_.iloc[0]
    assert (rule["real_rows"], rule["trust"]) == (3, "unproven")


def test_a_plain_tree_still_takes_weights_as_repeats():
    rows = np.repeat(np.arange(500), WEIGHTS)
    weighted = C45Classifier().fit(X, y, sample_weight=WEIGHTS)
    repeated = C45Classifier().fit(X.iloc[rows], y.iloc[rows])
    np.testing.assert_allclose(weighted.predict_proba(X), repeated.predict_proba(X))


@pytest.mark.slow
def test_the_command_and_python_fit_and_evaluate_alike(cli):
    old, new = sample_of_negatives(0), sample_of_negatives(1)
    old.to_csv("old.csv", index=False)
    new.to_csv("new.csv", index=False)
    cli("fit old.csv --target churn --weight w --treatment scorecard --out m.json")
    card = ScorecardClassifier().fit(*split_off(old.drop(columns="w")), sample_weight=old["w"])
    assert load_model("m.json").export() == card.export()

    new_x, new_y = split_off(new.drop(columns="w"))
    from_python = evaluate_model(card, new_x, new_y, sample_weight=new["w"]).to_dict()
    from_command = json.loads(cli("evaluate m.json new.csv --weight w --json --strict").out)
    assert from_command["gains"] == from_python["gains"]
    assert from_command["precision"] == pytest.approx(
        precision_score(new_y, card.predict(new_x), pos_label="yes", sample_weight=new["w"])
    )
    assert from_command["auc"] == pytest.approx(
        roc_auc_score(new_y, card.predict_proba(new_x)[:, 1], sample_weight=new["w"])
    )


@pytest.mark.slow
def test_the_whole_population_shows_no_drift_from_a_weighted_sample(cli):
    sample_of_negatives(0).to_csv("old.csv", index=False)
    customers(6_000, seed=1).to_csv("new.csv", index=False)
    cli("fit old.csv --target churn --weight w --treatment scorecard --out m.json")
    assert "No sign of decay or drift" in cli("evaluate m.json new.csv --strict").out


def test_a_study_is_weighted_at_both_doors(cli):
    frame = sample_of_negatives(0, 3_000)
    frame.to_csv("t.csv", index=False)
    cli("study t.csv --target churn --weight w --treatments pruned --folds 4 --repeats 1")
    results = load_study("t-study/study.json").treatments["pruned"]
    features, labels = split_off(frame.drop(columns="w"))
    study = run_study(features, labels, ["pruned"], folds=4, repeats=1, sample_weight=frame["w"])
    assert study.treatments["pruned"]["precision"] == results["precision"]
    assert study.data["weighted_rate"] == pytest.approx(0.22, abs=0.02)  # unweighted, it is 0.74
    assert "Weighted by" in Path("t-study/report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("cell", "message"),
    [(-1, "is negative in 1 row"), (None, "has no number in 1 row")],
)
def test_a_bad_weight_is_named(cli, churn, cell, message):
    churn.assign(w=[cell, *range(1, 300)]).to_csv("t.csv", index=False)
    assert message in cli("fit t.csv --target churn --weight w --out m.json", status=2).err
