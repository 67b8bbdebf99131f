"""Studies of any learner, and their three answers."""

import json
import sys
from pathlib import Path

import numpy as np
import pytest
from lightgbm import LGBMClassifier
from samples import ROOT, customers, split_off

from disjunct import DisjunctError, run_study

X, y = split_off(customers(400))
QUICK = {"folds": 3, "repeats": 1}
WAYS = ["weighted", "random_over", "random_under", "smote", "smote_tomek", "smote_enn"]
pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")]


def test_a_learner_takes_the_raw_table_alone_and_after_each_sampler():
    learner = LGBMClassifier(n_estimators=20, verbose=-1)
    study = run_study(X, y, ["scorecard"], learner=learner, metric="average_precision", **QUICK)
    assert list(study.treatments)[1:] == ["LGBMClassifier", *(f"LGBMClassifier+{w}" for w in WAYS)]
    assert min(each["auc"]["mean"] for each in study.treatments.values()) > 0.8
    assert max(each["brier"]["mean"] for each in study.treatments.values()) < 0.14
    assert study.verdict["rebalancing"]["LGBMClassifier"]["helps"] is False
    assert list(study.verdict["answers"]) == ["rebalance", "model", "cost"]


@pytest.mark.parametrize(
    "learner", ["boosting", "lightgbm", "xgboost", "forest", "logistic", "cart"]
)
def test_each_named_learner(learner):
    study = run_study(X, y, [f"{learner}+weighted"], folds=2, repeats=1)
    assert study.treatments[f"{learner}+weighted"]["auc"]["mean"] > 0.65


def test_a_missing_extra_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "xgboost", None)
    with pytest.raises(DisjunctError, match="pip install"):
        run_study(X, y, ["xgboost"], **QUICK)


def test_the_default_study_advises_the_scorecard_and_shows_its_sizes():
    study = run_study(X, y, folds=5, repeats=1)
    assert study.verdict["use"] == "scorecard"
    assert study.treatments[study.verdict["recommended"]]["kind"] == "tree"
    sizes = study.to_dict()["sizes"]
    assert [each["most_rules"] for each in sizes] == [3, 6, 12, 25]
    assert sizes[0]["rules"] == 3 < sizes[3]["rules"] < 8  # the table has five causes
    assert sizes[0]["auc"] < sizes[2]["auc"]


def test_a_model_far_behind_is_never_advised():
    data = np.random.default_rng(0).normal(size=(600, 25))
    verdict = run_study(
        data, data.sum(axis=1) > 6, ["pruned", "logistic"], folds=5, repeats=1
    ).verdict
    assert (verdict["use"], verdict["best"]) == (None, "logistic")
    assert "far behind" in verdict["text"]


def test_two_periods_are_too_few_to_tell(cli, churn):
    churn.assign(year=np.arange(300) // 100, half=np.arange(300) // 150).to_csv(
        "t.csv", index=False
    )
    line = "t.csv --target churn --time"
    assert "too few to tell" in cli(f"study {line} year --treatments unpruned,smote").out
    assert "only 2 distinct time" in cli(f"fit {line} half --out m.json").err


def test_an_added_treatment_redoes_no_other_and_an_interrupted_study_is_kept(cli, churn):
    line = "study churn.csv --target churn --repeats 1 --out o --treatments pruned"
    cli(f"{line} --folds 3")
    assert "pruned need not be run again" in cli(f"{line},adasyn,ncr --folds 3").err
    (folder,) = Path("o/.folds").iterdir()
    (folder / "other.unfinished").touch()
    cli(f"{line} --folds 2")
    assert len(list(folder.glob("*.npz"))) == 3


def test_a_rules_class_has_one_meaning(cli):
    cli(
        "study --target churn --treatments unpruned,shrunk --repeats 1 --out o",
        ROOT / "examples/churn.csv",
    )
    for result in json.loads(Path("o/study.json").read_text())["treatments"].values():
        smallest = result["errors"]["size"][0]["positive"]
        assert smallest["errors"] >= 0.5 * smallest["rows"]
