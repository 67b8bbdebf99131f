"""Several classes can be joined into the positive one."""

import json

import numpy as np
import pandas as pd
import pytest
from samples import customers

from disjunct import run_study


@pytest.fixture
def outcomes(tmp_path):
    frame = customers()
    bad = np.where(frame.age % 2 == 0, "late", "lost")
    good = np.where(frame.age % 3 == 0, "early", "paid, in full")
    frame = frame.assign(churn=np.where(frame.churn == "yes", bad, good))
    frame.to_csv(tmp_path / "loans.csv", index=False)
    return frame.churn


@pytest.mark.slow
@pytest.mark.parametrize("flags", ["--positive late,lost", "--positive lost --positive Late"])
def test_joined_classes_are_positive_from_fitting_to_monitoring(cli, outcomes, flags):
    n_positives = int(outcomes.isin(["late", "lost"]).sum())
    said = cli(f"fit loans.csv {flags} --treatment scorecard --out m.json").err
    assert f"Positive class: 'late or lost', {n_positives} rows" in said
    assert json.loads(cli("evaluate m.json loans.csv --json").out)["positives"] == n_positives
    cli("predict m.json loans.csv --out scored.csv")
    assert set(pd.read_csv("scored.csv").prediction) == {"late or lost", "not (late or lost)"}
    cli(f"errors scored.csv --target churn --prediction prediction {flags}")
    cli(f"resample loans.csv {flags} --method random_over --out even.csv")
    assert pd.read_csv("even.csv").churn.isin(["late", "lost"]).mean() == 0.5


def test_a_class_may_have_a_comma_in_its_name(cli, outcomes):
    said = cli("fit loans.csv --treatment pruned --out m.json --positive", "paid, in full").err
    assert "Positive class: 'paid, in full'" in said


@pytest.mark.parametrize(
    ("classes", "message"),
    [(["late,lots"], "Did you mean 'lost'"), (["late,lost,early", "paid, in full"], "Every class")],
)
def test_classes_that_cannot_be_joined_are_refused(cli, outcomes, classes, message):
    flags = [part for each in classes for part in ("--positive", each)]
    assert message in cli("fit loans.csv --out m.json", *flags, status=2).err


@pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")
@pytest.mark.parametrize("positive", [[1, 0], "1,0"])
def test_python_joins_them_too(positive):
    X = customers().drop(columns="churn")
    study = run_study(X, X.age % 5, "pruned", positive=positive, folds=2, repeats=1)
    assert study.data["positives"] == (X.age % 5 <= 1).sum()
