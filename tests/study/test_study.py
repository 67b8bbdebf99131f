"""Studies: agreement with the reference, repeatability, the verdict and bad input."""

import csv
import io
import json

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
from samples import ROOT, customers, noise, split_off
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from disjunct import (
    C45Classifier,
    load_dataset,
    load_study,
    run_study,
)
from disjunct._files import jsonable
from disjunct.api.problems import python_problem
from disjunct.models.treatments import DEFAULT, PAPER, TREES
from disjunct.sampling import forecast
from disjunct.study.profile import minority_profile

pytestmark = pytest.mark.slow

X, y = split_off(customers())
QUICK = "--treatments pruned,smote --repeats 1"


def problem_of(X, y, **splitters):
    return python_problem(X, y, None, None, None, **splitters)


def saved(folder="churn-study"):
    return load_study(folder).to_dict()


def test_on_noise_every_auc_is_near_a_half_and_nothing_is_shown_to_help():
    study = run_study(*noise(1_500, 0.2), list(TREES), folds=5, repeats=1)
    assert [t["auc"]["mean"] for t in study.treatments.values()] == pytest.approx(
        [0.5] * len(TREES), abs=0.05
    )
    assert (study.verdict["better"], study.verdict["recommended"]) == ([], "pruned")
    assert "Nothing is shown to beat chance" in study.verdict["text"]


def test_german_agrees_with_the_original_program(cli):
    shown = cli("study german --repeats 5").out
    study = saved("german-study")
    with (ROOT / "tests/reference/study.csv").open() as file:
        expected = {
            r["treatment"]: float(r["auc"])
            for r in csv.DictReader(file)
            if r["dataset"] == "german"
        }
    assert {
        name: 100 * study["treatments"][name]["auc"]["mean"] for name in PAPER
    } == pytest.approx(expected, abs=2.5)
    assert list(study["treatments"]) == list(DEFAULT)
    assert study["verdict"]["recommended"] == "soft"
    assert len(pd.read_csv("german-study/folds.csv")) == 50 * len(DEFAULT)
    assert "test_fold" not in json.dumps(study)
    assert study["verdict"]["command"] in shown
    cli(study["verdict"]["command"].removeprefix("disjunct "))
    assert study["verdict"]["use"] == "scorecard"
    listed = pd.read_csv(io.StringIO(cli("rules model.json --format csv").out))
    assert list(listed.conditions) == [rule["conditions"] for rule in study["models"][0]["rules"]]


def test_jobs_and_other_treatments_change_nothing(cli, churn):
    for jobs in (1, 2):
        cli(f"study churn.csv --treatments all --folds 3 --repeats 1 --jobs {jobs} --out {jobs}")
    assert saved("1") == saved("2")
    assert saved("1")["verdict"]["recommended"] in TREES
    cli("study churn.csv --treatments smote_enn --folds 3 --repeats 1")
    assert (
        saved()["treatments"]["smote_enn"]["curves"]
        == saved("1")["treatments"]["smote_enn"]["curves"]
    )
    cli("study churn.csv --treatments smote_enn --folds 3 --repeats 1 --seed 1")
    assert (
        saved()["treatments"]["smote_enn"]["curves"]
        != saved("1")["treatments"]["smote_enn"]["curves"]
    )


def test_the_recorded_command_repeats_the_run(cli, churn):
    cli(
        f"study churn.csv {QUICK} --ignore column_1 --no-header --skip-rows 1 "
        "--seed 3 --cost-ratio 2"
    )
    first = saved()
    cli(first["settings"]["command"].removeprefix("disjunct "), "--out", "again")
    assert saved("again") == first


def test_the_users_own_estimators():
    pima, labels = load_dataset("pima", library="pandas")
    own = {
        "pruned": "pruned",
        "same": C45Classifier(),
        "piped": make_pipeline(SMOTE(), DecisionTreeClassifier(class_weight={"ill": 2})),
        "margin": LinearSVC(),
    }
    found = run_study(pima, np.where(labels, "ill", "well"), own, folds=4, repeats=1).treatments
    for measure in ("auc", "ec", "ec_real", "leaves", "threshold"):
        assert found["same"][measure]["mean"] == pytest.approx(found["pruned"][measure]["mean"])
    assert found["piped"]["ec"]["mean"] != found["piped"]["ec_real"]["mean"]
    assert found["margin"]["auc"]["mean"] > 0.8
    assert found["margin"]["ec"]["mean"] is None


def test_a_costlier_miss_lowers_the_threshold():
    low, high = (
        run_study(X, y, "shrunk", repeats=1, cost_ratio=r).treatments["shrunk"] for r in (0.5, 20)
    )
    assert high["threshold"]["mean"] < low["threshold"]["mean"]
    assert high["tp_rate"]["mean"] > low["tp_rate"]["mean"] + 0.2


def test_the_profile_by_hand():
    places = (
        [*range(6), 100, 101, 102, 200, 201, 300],
        [*range(103, 108), *range(202, 207), *range(301, 306)],
    )
    problem = problem_of(np.concatenate(places)[:, None] + 0.5, [1] * 12 + [0] * 15)
    expected = {
        "safe": 6 / 12,
        "borderline": 3 / 12,
        "rare": 2 / 12,
        "outlier": 1 / 12,
        "examined": 12,
    }
    assert jsonable(minority_profile(problem.table, 0)) == expected


def test_a_long_search_is_announced_and_a_short_one_is_not():
    table = problem_of(*noise(2_000, 0.2)).table
    assert forecast.search_forecast(table, 10, 1) == []
    assert "To go faster" in forecast.search_forecast(table, 1e7, 1)[0].advice


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("absent.csv", "no file 'absent.csv'"),
        ("churn.csv --target chrun", "Did you mean 'churn'"),
        ("churn.csv --ignore height", "no column 'height'"),
        ("churn.csv --target income", "Likely ones: 'member', 'churn', 'city'"),
        ("churn.csv --target age", "looks continuous"),
        ("churn.csv --positive maybe", "'no', 'yes'"),
        ("churn.csv --treatments smoat", "Did you mean 'smote'"),
        ("churn.csv --folds 1", "2 or more"),
        ("churn.csv --cost-ratio 0", "positive number"),
        ("churn.csv --time city", "no value in"),
        ("churn.csv --time member", "holds text"),
        (
            "same.csv",
            "only one class, 'no'. Choose a column of classes with --target. Likely ones: 'member'",
        ),
        ("lone.csv", "Too few rows of class 'yes'"),
    ],
)
def test_bad_input_gets_a_message_and_status_2(cli, churn, tmp_path, arguments, message):
    churn.assign(churn="no").to_csv("same.csv", index=False)
    churn.assign(churn=["yes"] + ["no"] * 299).to_csv("lone.csv", index=False)
    assert message in cli(f"study {arguments}", status=2).err
    assert not list(tmp_path.glob("*-study"))
