"""Frames that once gave a wrong answer, or none."""

import subprocess
import sys

import joblib
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from samples import customers, noise, selected, split_off
from sklearn.tree import DecisionTreeClassifier

import disjunct
from disjunct import C45Classifier, DisjunctWarning, TreatmentClassifier

X, y = split_off(customers())


def test_float32_thresholds_print_as_they_were_typed():
    tenths = pd.DataFrame({"x": np.tile(np.arange(11) / 10, 9)})
    tree = C45Classifier().fit(tenths.astype("float32"), tenths.x > 0.7)
    assert "x <= 0.7" in tree.export().splitlines()[0] + tree.export("tree")
    assert tree.predict(tenths).tolist() == (tenths.x > 0.7).tolist()


def test_names_that_are_not_text_are_still_names():
    frame = X.set_axis([10, 11, 12, 13, 14], axis=1)
    tree = C45Classifier().fit(frame, y)
    assert tree.predict(frame[[14, 12, 10, 13, 11]]).tolist() == tree.predict(frame).tolist()


def test_blanks_do_not_turn_numbers_into_levels():
    hidden = X.assign(income=X.income.map(str, na_action="ignore").fillna(" "))
    with pytest.warns(DisjunctWarning, match="read as numbers"):
        model = TreatmentClassifier().fit(hidden, y)
    assert model.export() == TreatmentClassifier().fit(X, y).export()


def test_an_identifier_and_a_one_rule_model_are_announced():
    with pytest.warns(DisjunctWarning, match="'ref' looks like an identifier"):
        TreatmentClassifier().fit(X.assign(ref=range(300)), y)
    with pytest.warns(DisjunctWarning, match="single rule"):
        TreatmentClassifier().fit(*noise(300, 0.04))


@pytest.mark.slow
def test_your_own_estimator_is_said_to_see_the_identifier():
    data, labels = noise(100, 0.3)
    frame = pd.DataFrame(data).add_prefix("x").assign(id=range(100))
    with pytest.warns(DisjunctWarning, match="still sees 'id'"):
        study = disjunct.run_study(
            frame, labels, [("own", DecisionTreeClassifier())], learner="cart", folds=3, repeats=1
        )
    assert (
        study.treatments["own"]["auc"]["mean"] > 0.9 > 0.7 > study.treatments["cart"]["auc"]["mean"]
    )


def test_large_whole_numbers_stay_exact():
    frame = pd.DataFrame({"account": 2**53 + np.arange(40) % 2, "x": np.arange(40.0) // 2})
    labels = np.arange(40) % 2
    assert C45Classifier(nominal=["account"]).fit(frame, labels).score(frame, labels) == 1
    new = disjunct.RandomOverSampler().fit_resample(frame, np.arange(40) % 4 == 1)[0]
    assert set(new.account[40:]) == {2**53 + 1}


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_the_largest_numbers_as_a_mark_for_no_data():
    data, labels = noise(200, 0.3)
    data[::7, 0], data[1::7, 0] = sys.float_info.max, -sys.float_info.max
    assert len(disjunct.SMOTEENN(random_state=0).fit(data, labels).removed_indices_) > 10
    for name in ("soft", "smote", "scorecard", "alerts"):
        assert np.isfinite(TreatmentClassifier(name).fit(data, labels).predict_proba(data)).all()


def test_another_trees_gaps_are_in_its_conditions():
    frame = X[["age", "income"]]
    labels = frame.income.isna() | (frame.age < 25)
    rules = disjunct.audit_rules(DecisionTreeClassifier(random_state=0), frame, labels)
    assert rules["conditions"].str.contains("missing").any()
    assert selected(frame, rules["where"]).sum(axis=1).tolist() == list(rules["real_rows"])


def test_arrow_columns_are_read_as_their_numpy_equals():
    plain = X.assign(wait=X.joined - X.joined.min())
    arrow = plain.astype(
        {
            "joined": "date32[pyarrow]",
            "wait": "duration[us][pyarrow]",
            "city": pd.ArrowDtype(pa.dictionary(pa.int8(), pa.string())),
        }
    )
    first, second = (C45Classifier().fit(each, y).predict_proba(each) for each in (plain, arrow))
    np.testing.assert_allclose(first, second)
    infinite = disjunct.RandomOverSampler().fit_resample([[np.inf], [1], [2]], [1, 0, 0])[0]
    assert infinite[-1, 0] == np.inf


def test_a_sampler_forgets_its_old_names():
    sampler = disjunct.RandomOverSampler().fit(X, y).fit(*noise(30, 0.3))
    assert not hasattr(sampler, "feature_names_in_")


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_study_under_joblibs_multiprocessing():
    settings = {"treatments": ["pruned"], "folds": 3, "repeats": 1}
    with joblib.parallel_config(backend="multiprocessing"):
        found = disjunct.run_study(X, y, n_jobs=2, **settings)
    assert found.folds == disjunct.run_study(X, y, **settings).folds


FORKED = """
import multiprocessing, disjunct
disjunct.load_dataset("german")
with multiprocessing.get_context("fork").Pool(1) as pool:
    pool.apply(disjunct.load_dataset, ["german"])
"""


@pytest.mark.slow
def test_reading_in_a_forked_child_fails_at_once():
    ended = subprocess.run(
        [sys.executable, "-c", FORKED], capture_output=True, text=True, timeout=120
    )
    assert "spawn" in ended.stderr
