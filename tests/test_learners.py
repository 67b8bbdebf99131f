"""Studies of any learner, their three answers, and the guards against a faked result."""

import json
import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier
from samples import ROOT, SHARED, customers, needs_shared, noise, split_off

from disjunct import DisjunctError, run_study

X, y = split_off(customers(400))
QUICK = {"folds": 3, "repeats": 1}
WAYS = ["weighted", "random_over", "random_under", "smote", "smote_tomek", "smote_enn"]
pytestmark = pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")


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
    assert [round(each["rules"]) for each in sizes] == [3, 6, 12, 25]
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


def fit_says(cli, frame, *more):
    frame.to_csv("t.csv", index=False)
    return cli("fit t.csv --target y --out m.json", *more).err


def test_repeated_positives_are_warned_of_and_can_be_kept_together(cli):
    data, labels = noise(900, 50 / 900)
    frame = pd.DataFrame(data).add_prefix("x").assign(y=labels)
    assert "--group duplicates" in fit_says(cli, pd.concat([frame, frame[:50], frame[:50]]))
    cli("study t.csv --group duplicates --treatments soft --repeats 1 --folds 5 --out o")
    assert json.loads(Path("o/study.json").read_text())["treatments"]["soft"]["auc"]["mean"] < 0.65


def test_repeated_patients_suggest_a_group(cli):
    random, patient = np.random.default_rng(0), np.repeat(np.arange(100), 8)
    frame = pd.DataFrame({"patient_id": patient, "x": random.random(800)})
    frame["y"] = 1 * (random.random(100) < 0.3)[patient]
    assert "--group" in fit_says(cli, frame)
    assert "--group" not in fit_says(cli, frame, "--group", "patient_id")


def test_leaks_are_named(cli):
    data, labels = noise(1_000, 0.2)
    frame = pd.DataFrame(data).add_prefix("x").assign(y=labels)
    assert not re.search("leak|alone nearly|leans on", fit_says(cli, frame))
    assert "Possible leak in 'mode'" in fit_says(
        cli, frame.assign(mode=labels * (frame.index % 3 == 0))
    )
    assert "'copy' alone nearly" in fit_says(
        cli, frame.assign(copy=labels ^ (frame.index % 20 == 0))
    )
    assert "leans on 'late'" in fit_says(
        cli, frame.assign(late=frame.x0 * 0.1 + frame.x1[::-1].to_numpy() + 1.3 * labels)
    )


@needs_shared
@pytest.mark.parametrize("name", ["telco", "bank", "ai4i", "fraud", "hmeq", "stroke", "credit"])
def test_real_tables_are_accused_only_of_their_leaks(cli, name):
    entry = json.loads((SHARED / "data/real/datasets.json").read_text())[name]
    line = (
        "fit --treatment unpruned --out m.json",
        SHARED / "data/real" / entry["file"],
        "--target",
        entry["target"],
    )
    leaks = ["--ignore", ",".join(entry["leaks"])] if entry["leaks"] else []
    assert "Warning" not in cli(*line, *leaks).err
    if leaks:
        doubts = [
            each for each in cli(*line).err.splitlines() if each.startswith(("Warning", "Question"))
        ]
        assert entry["leaks"][0] in " ".join(doubts)
