"""A study's folds: nothing leaks across them, and they respect groups and time."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from samples import customers, noise, split_off

from disjunct import (
    DisjunctError,
    load_study,
    run_study,
)
from disjunct.api.problems import python_problem
from disjunct.models.registry import make_treatment
from disjunct.models.spec import FitSpec
from disjunct.models.training import Training
from disjunct.models.treatments import TREES
from disjunct.study.plan import Design, make_plan, run_fold
from disjunct.table.splits import Splitter
from disjunct.tree.sorting import sort_table

X, y = split_off(customers())
QUICK = "--treatments pruned,smote --repeats 1"


def problem_of(X, y, **splitters):
    return python_problem(X, y, None, None, None, **splitters)


def saved(folder="churn-study"):
    return load_study(folder).to_dict()


def flattened(outcome):
    own = outcome._asdict()
    return own.pop("disjuncts")._asdict() | own.pop("answers")._asdict() | own


@pytest.mark.slow
@pytest.mark.parametrize("amount", [None, "income"])
def test_nothing_from_a_test_fold_reaches_training(amount):
    """Wreck every label in the fold, and all of its rows but five: those five score as before."""
    problem = problem_of(X, y, amount=amount)
    learners = [make_treatment(name, FitSpec(), problem) for name in (*TREES, "cart", "logistic")]
    plan = make_plan(problem, learners, Design(3, 1), FitSpec())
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
        assert (outcome.answers.scores[5:] != other.answers.scores[5:]).any()
        for field, mine in flattened(outcome).items():
            theirs = flattened(other)[field]
            rows = slice(5) if np.ndim(mine) else ...
            np.testing.assert_allclose(
                np.asarray(mine)[rows],
                np.asarray(theirs)[rows],
                rtol=1e-12,
                err_msg=f"{name} {field}",
            )


@pytest.mark.parametrize("role", ["groups", "time"])
def test_outer_and_inner_folds_respect_groups_and_time(role):
    marks = np.random.default_rng(0).integers(40, size=len(y))
    problem = problem_of(X, y, **{role: marks})
    plan = make_plan(problem, [], Design(4, 2), FitSpec())
    assert len(plan.folds) == (8 if role == "groups" else 4)
    for fold in plan.folds:
        training = Training(plan.data, plan.splitter, (0,)).part(fold.training, 0)
        assert training.inner
        for train, test in [
            fold[2:],
            *((inner.training.rows, inner.held_out.rows) for inner in training.inner),
        ]:
            assert not set(marks[train]) & set(marks[test])
            assert role == "groups" or marks[train].max() < marks[test].min()


def six_rows_a_case(jitter):
    data, labels = noise(80, 0.3)
    cells = np.repeat(data, 6, 0) + np.random.default_rng(0).normal(0, jitter, (480, 5))
    frame = pd.DataFrame(cells).add_prefix("x")
    frame.assign(case=np.arange(480) // 6, y=np.repeat(labels, 6)).to_csv("t.csv", index=False)


def test_copies_stay_in_one_fold(cli):
    six_rows_a_case(jitter=0)
    assert "400 of 480 rows" in cli("study t.csv --treatments unpruned --ignore case").err
    assert saved("t-study")["treatments"]["unpruned"]["auc"]["mean"] < 0.65


@pytest.mark.slow
def test_groups_stop_a_leak_between_rows_that_are_alike(cli):
    six_rows_a_case(jitter=0.001)
    cli("study t.csv --treatments unpruned --ignore case")
    assert saved("t-study")["treatments"]["unpruned"]["auc"]["mean"] > 0.95
    cli("study t.csv --treatments unpruned --group case")
    assert saved("t-study")["treatments"]["unpruned"]["auc"]["mean"] < 0.65


def test_a_time_column_sets_the_folds_and_is_no_feature(cli, churn):
    cli(f"study churn.csv {QUICK} --time joined --folds 4")
    assert {"name": "joined", "kind": "ignored"} in saved()["data"]["columns"]


@pytest.mark.slow
def test_six_positives_get_six_folds():
    study = run_study(*noise(60, 0.1), "paper", repeats=1)
    assert study.settings["folds"] == 6
    assert "Using 6 folds" in " ".join(study.data["notes"])
    assert run_study(*noise(8, 0.25), "all", repeats=1).settings["folds"] == 2
    with pytest.raises(DisjunctError, match="class 'rare'"):
        run_study(noise(60, 0)[0], ["rare"] + ["usual"] * 59)
