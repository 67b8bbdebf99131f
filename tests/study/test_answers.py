"""A study's answers say what was tried, and its thresholds fit the model that it suggests."""

import msgspec
import numpy as np
import pytest
from samples import accounts, customers, split_off

from disjunct import TreatmentClassifier, run_study
from disjunct.study.outcome import FoldResult
from disjunct.study.results import StudyResults
from disjunct.study.verdict import reach_verdict

X, y = split_off(customers(1_500))
pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")]


@pytest.mark.parametrize(
    ("treatment", "roles"),
    [("scorecard", {}), ("scorecard", {"time": "joined"}), ("soft", {})],
)
def test_a_threshold_flags_its_share_with_the_model_to_use(treatment, roles):
    study = run_study(X, y, [treatment], folds=4, repeats=1, **roles)
    assert study.verdict["use"] == treatment
    probabilities = TreatmentClassifier(treatment).fit(X, y, **roles).predict_proba(X)[:, 1]
    for gain in study.treatments[treatment]["gains"]:
        assert np.mean(probabilities > gain["threshold"]) == pytest.approx(gain["flagged"], rel=0.1)


def test_two_folds_give_no_interval():
    study = run_study(X[:300], y[:300], ["unpruned", "smote"], folds=2, repeats=1)
    assert "too few" in study.verdict["answers"]["rebalance"]
    assert "95% interval" not in study.verdict["text"]
    assert "Too few folds" in study.to_html()


def test_the_default_study_measures_the_cost_against_boosting():
    answers = run_study(X[:400], y[:400], folds=4, repeats=1).verdict["answers"]
    assert "boosting" in answers["cost"]
    assert "against unpruned" in answers["rebalance"]
    assert "not tried for scorecard and boosting" in answers["rebalance"]


def test_without_an_opaque_model_the_cost_is_not_measured():
    study = run_study(X[:300], y[:300], ["pruned", "soft"], folds=4, repeats=1)
    assert study.verdict["answers"]["cost"].startswith("Not measured")


@pytest.mark.parametrize(
    ("asked", "alone"),
    [(["pruned", "smote"], "unpruned"), (["smote_pruned"], "pruned"), (["cart+smote"], "cart")],
)
def test_a_sampler_is_judged_against_the_same_learner_alone(asked, alone):
    study = run_study(X[:400], y[:400], asked, folds=5, repeats=1)
    assert list(study.treatments) == [*asked, alone]
    (found,) = study.verdict["rebalancing"].values()
    assert found["against"] == alone
    assert any(f"Added {alone}" in note for note in study.data["notes"])


def test_the_gain_from_not_pruning_is_not_put_down_to_rebalancing():
    rows, labels, _ = accounts(3_000, base=-5)
    study = run_study(rows, labels, ["pruned", "smote"], repeats=1)
    aucs = {name: each["auc"]["mean"] for name, each in study.treatments.items()}
    assert aucs["smote"] > aucs["pruned"] + 0.1
    assert study.verdict["rebalancing"]["c45"]["gain"] == pytest.approx(
        aucs["smote"] - aucs["unpruned"]
    )


@pytest.mark.parametrize("has_lead", [False, True])
def test_a_verdict_of_chance_has_no_starred_model_under_it(has_lead):
    """The baseline swings with the others from fold to fold, so only the differences are clear."""
    study = run_study(X[:300], y[:300], ["pruned", "unpruned"], folds=6, repeats=1)
    results = msgspec.convert(study.to_dict(), StudyResults).treatments
    swings = 0.5 + np.array([-0.2, 0.2, -0.15, 0.15, -0.1, 0.1])
    leads = np.array([0.1, 0.11, 0.09, 0.1, 0.12, 0.08]) * has_lead
    aucs = {"pruned": swings, "unpruned": swings + leads}
    for name, result in results.items():
        result.auc.mean = aucs[name].mean()
    folds = [
        FoldResult(
            0, fold, 250, np.arange(50) < 10, {}, {n: {"auc": aucs[n][fold]} for n in aucs}, {}
        )
        for fold in range(6)
    ]
    verdict = reach_verdict(results, folds, "auc", 0.05)
    assert (bool(verdict.better), verdict.beats_chance) == (has_lead, has_lead)


def test_with_time_the_cut_offs_name_their_rows_and_have_intervals():
    rows, labels, _ = accounts(3_000)
    day = np.arange(3_000) // 30
    labels = labels.mask((day > 70) & (rows.calls >= 3), 0)
    study = run_study(rows, labels, ["scorecard", "pruned"], folds=5, time=day)
    card = study.treatments["scorecard"]
    since = int(card["cuts_source"]["since"].removeprefix("time >= "))
    assert card["cuts_rows"] == (day >= since).sum() < 1_000
    assert f"from {card['cuts_rows']} rows of held-out folds (time" in study.to_html()
    for gain in card["gains"]:
        assert gain["precision_low"] <= gain["precision"] < gain["precision_high"]
