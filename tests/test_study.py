"""Studies: honesty, agreement with the reference, splits, the verdict and the hard cases."""

import csv
import io
import json
from dataclasses import replace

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
    DisjunctError,
    DisjunctWarning,
    load_dataset,
    load_study,
    run_study,
)
from disjunct._files import jsonable
from disjunct.api.arguments import python_problem
from disjunct.models.training import Training, TrainingOptions
from disjunct.models.treatments import DEFAULT, PAPER, TREES, treatments_named
from disjunct.sampling import forecast
from disjunct.study.plan import Design, make_plan, run_fold
from disjunct.study.profile import minority_profile
from disjunct.table.splits import Splitter
from disjunct.tree.sorting import sort_table

X, y = split_off(customers())
QUICK = "--treatments pruned,smote --repeats 1"


def problem_of(X, y, **splitters):
    return python_problem(X, y, None, None, None, **splitters)


def saved(folder="churn-study"):
    return load_study(folder).to_dict()


def test_nothing_from_a_test_fold_reaches_training():
    """Wreck every label in the fold, and all of its rows but five: those five score as before."""
    problem = problem_of(X, y)
    learners = treatments_named([*TREES, "cart", "logistic"])
    plan = make_plan(problem, learners, Design(3, 1), TrainingOptions())
    test, table = plan.folds[0].test, problem.table
    values, labels = table.values.copy(), table.labels.copy()
    values[:, test[5:]] = np.where(
        table.n_levels[:, None] > 0, 0, values[:, test[5:]] * 1e3 + 0.123
    )
    labels[test] = 1 - labels[test]
    wrecked = replace(
        plan,
        data=sort_table(replace(table, values=values, labels=labels)),
        splitter=Splitter(labels),
    )
    before, after = run_fold(plan, 0), run_fold(wrecked, 0)
    for name, outcome in before.outcomes.items():
        other = after.outcomes[name]
        assert (outcome.scores[5:] != other.scores[5:]).any()
        fields = (*outcome._fields[:-1], *outcome.disjuncts._fields)
        flat = ((*each[:-1], *each.disjuncts) for each in (outcome, other))
        for field, mine, theirs in zip(fields, *flat, strict=True):
            rows = slice(5) if np.ndim(mine) else ...
            np.testing.assert_allclose(
                np.asarray(mine)[rows],
                np.asarray(theirs)[rows],
                rtol=1e-12,
                err_msg=f"{name} {field}",
            )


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


@pytest.mark.parametrize("role", ["groups", "time"])
def test_outer_and_inner_folds_respect_groups_and_time(role):
    marks = np.random.default_rng(0).integers(40, size=len(y))
    problem = problem_of(X, y, **{role: marks})
    plan = make_plan(problem, [], Design(4, 2), TrainingOptions())
    assert len(plan.folds) == (8 if role == "groups" else 4)
    for fold in plan.folds:
        training = Training(plan.data, plan.splitter, (0,), plan.options).part(fold.training, 0)
        assert training.inner
        for train, test in [
            fold[2:],
            *((training.rows[a], training.rows[b]) for *_, (a, b) in training.inner),
        ]:
            assert not set(marks[train]) & set(marks[test])
            assert role == "groups" or marks[train].max() < marks[test].min()


def test_groups_stop_a_leak_between_copies(cli):
    data, labels = noise(80, 0.3)
    pd.DataFrame(np.repeat(data, 6, 0)).add_prefix("x").assign(
        case=np.arange(480) // 6, y=np.repeat(labels, 6)
    ).to_csv("t.csv", index=False)
    assert "400 of 480 rows duplicate" in cli("study t.csv --treatments unpruned --ignore case").err
    assert saved("t-study")["treatments"]["unpruned"]["auc"]["mean"] > 0.95
    cli("study t.csv --treatments unpruned --group case")
    assert saved("t-study")["treatments"]["unpruned"]["auc"]["mean"] < 0.65


def test_a_time_column_sets_the_folds_and_is_no_feature(cli, churn):
    cli(f"study churn.csv {QUICK} --time joined --folds 4")
    assert {"name": "joined", "kind": "ignored"} in saved()["data"]["columns"]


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


def test_six_positives_get_six_folds():
    study = run_study(*noise(60, 0.1), "paper", repeats=1)
    assert study.settings["folds"] == 6
    assert "Using 6 folds" in " ".join(study.data["notes"])
    assert run_study(*noise(8, 0.25), "all", repeats=1).settings["folds"] == 2
    with pytest.raises(DisjunctError, match="class 'rare'"):
        run_study(noise(60, 0)[0], ["rare"] + ["usual"] * 59)


def test_identifiers_are_ignored_unless_kept(cli, churn):
    frame = churn.sort_values("churn")
    frame.insert(0, "n", range(len(frame)))
    frame.insert(1, "ref", [f"C-{n * 7919 % 1000}" for n in range(len(frame))])
    frame.to_csv("churn.csv", index=False)
    assert (
        "Ignored 'n', which looks like an identifier. To keep it, name it in --numeric"
        in cli(f"study churn.csv {QUICK}").err
    )
    assert [column["kind"] for column in saved()["data"]["columns"][:3]] == [
        "ignored",
        "ignored",
        "numeric",
    ]
    assert (
        "'n' alone gives the target away"
        in cli(f"study churn.csv {QUICK} --numeric n --nominal ref").err
    )
    assert [column["kind"] for column in saved()["data"]["columns"][:2]] == ["numeric", "nominal"]


@pytest.mark.parametrize(
    "leak",
    [y.map({"yes": "closed", "no": "open"}), X.age.where(y == "yes"), X.age + 100 * (y == "yes")],
)
def test_a_column_that_gives_the_target_away(leak):
    assert problem_of(X, y).notes == ()
    with pytest.warns(DisjunctWarning, match="'leak' alone gives the target away"):
        run_study(X.assign(leak=leak), y, "pruned", repeats=1)


def test_numbers_with_units_do_not_become_levels_unannounced():
    warnings = problem_of(X.assign(age=X.age.astype(str) + " years"), y).notes
    assert "'age' is read as 62 levels, such as '18 years'" in warnings[0].text


def test_rows_with_no_target_are_dropped_and_counted(cli, churn):
    churn.assign(churn=churn.churn.mask(churn.index % 50 == 3)).to_csv("churn.csv", index=False)
    assert "Dropped 6 rows" in cli(f"study churn.csv {QUICK}").err
    assert saved()["data"]["rows"] == 294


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
        ("churn.csv --group age --time joined", "not both"),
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
