"""The user's own estimators and scikit-learn's settings never end a study with a raw error."""

import numpy as np
import pytest
import sklearn
from imblearn.pipeline import make_pipeline
from lightgbm import LGBMClassifier
from samples import customers, split_off
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

from disjunct import SMOTE, DisjunctError, DisjunctWarning, audit_rules, load_dataset, run_study

X, y = split_off(customers(300))
NUMBERS = X[["age", "member"]].astype(float)
QUICK = {"folds": 3, "repeats": 1}
pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")]


def aucs(study):
    return {name: each["auc"]["mean"] for name, each in study.to_dict()["treatments"].items()}


@pytest.mark.parametrize(
    "setting", [{"enable_metadata_routing": True}, {"transform_output": "pandas"}]
)
def test_scikit_learns_settings_change_nothing(setting):
    own = make_pipeline(StandardScaler(), DecisionTreeClassifier(max_depth=2))
    weights = 1 + np.arange(len(y)) % 3

    def results():
        study = run_study(X, y, "cart", learner="logistic", sample_weight=weights, **QUICK)
        with_own = run_study(NUMBERS, y, [own], sample_weight=weights, **QUICK)
        return aucs(study), aucs(with_own), list(audit_rules(own, NUMBERS, y)["rule"])

    expected = results()
    with sklearn.config_context(**setting):
        assert results() == expected


def test_a_learner_that_resamples_by_itself():
    learner = make_pipeline(SMOTE(), LogisticRegression())
    study = run_study(X, y, "pruned", learner=learner, **QUICK)
    assert aucs(study)["LogisticRegression"] > 0.7
    assert study.to_dict()["data"]["warnings"] == []


def test_xgboost_with_labels_of_text():
    model = XGBClassifier(n_estimators=5)
    study = run_study(NUMBERS, y, {"own": model}, learner=model, **QUICK)
    assert min(aucs(study)["own"], aucs(study)["XGBClassifier"]) > 0.6


class Picky(GaussianNB):
    def fit(self, X, y, sample_weight=None):
        if sample_weight is not None:
            raise RuntimeError("No weights, please.\nA long story.")
        return super().fit(X, y)


def test_an_arm_that_fails_is_named_and_left_out():
    with pytest.warns(DisjunctWarning, match=r"'Picky\+weighted' failed.*No weights, please.$"):
        study = run_study(X, y, ["pruned", ("raw", GaussianNB())], learner=Picky(), **QUICK)
    assert {"pruned", "Picky", "Picky+smote"} <= set(aucs(study))
    assert {"raw", "Picky+weighted"}.isdisjoint(aucs(study))
    assert "failed, and is left out" in study.to_html()
    with pytest.raises(DisjunctError, match=r"No treatment is left. 'GaussianNB' failed"):
        run_study(X, y, [GaussianNB()], **QUICK)


def test_a_learner_that_fails_alone_takes_its_other_arms_along():
    with pytest.warns(DisjunctWarning, match="failed") as said:
        study = run_study(X, y, "pruned", learner=LogisticRegression(C=-1), **QUICK)
    assert list(aucs(study)) == ["pruned"]
    assert sum("failed" in str(each.message) for each in said) == 1


def test_lightgbm_is_given_one_core(monkeypatch):
    asked = set()
    fit = LGBMClassifier.fit

    def watched(self, X, y, sample_weight=None):
        asked.add(self.n_jobs)
        return fit(self, X, y, sample_weight=sample_weight)

    monkeypatch.setattr(LGBMClassifier, "fit", watched)
    model = LGBMClassifier(n_estimators=3, verbose=-1)
    run_study(NUMBERS, y, [model], learner=model, n_jobs=1, **QUICK)
    assert (asked, model.n_jobs) == ({1}, None)


def test_later_repeats_only_rank_by_an_outside_estimator():
    X, y = load_dataset("haberman")
    once, twice = (run_study(X, y, ["pruned", "boosting"], folds=3, repeats=n) for n in (1, 2))
    first, both = (each.to_dict()["treatments"]["boosting"] for each in (once, twice))
    assert both["auc"]["folds"] == 6
    for key in ("brier", "calibration_error", "threshold", "tp_rate", "confusion", "cuts"):
        assert both[key] == first[key]
    assert twice.to_dict()["treatments"]["pruned"]["threshold"]["folds"] == 6


def test_small_folds_do_not_inflate_the_calibration_error():
    """The model is the true one. In folds of 50 rows, chance alone would give it about 14%."""
    random = np.random.default_rng(0)
    X = random.normal(size=(1_000, 1))
    y = random.random(len(X)) < 1 / (1 + np.exp(1 - X[:, 0]))
    study = run_study(X, y, ["logistic"], folds=20, repeats=1)
    assert study.to_dict()["treatments"]["logistic"]["calibration_error"]["mean"] < 0.05
