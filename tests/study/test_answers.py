"""A study's answers say what was tried, and its thresholds fit the model that it suggests."""

import numpy as np
import pytest
from samples import customers, split_off

from disjunct import TreatmentClassifier, run_study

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
