"""Rules in each format, their SQL in real engines, and the audit."""

import csv
import io
import shutil
import sqlite3
import subprocess

import duckdb
import numpy as np
import pandas as pd
import pytest
from imblearn.pipeline import make_pipeline
from samples import customers, noise, split_off
from sklearn.model_selection import GridSearchCV
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from disjunct import (
    SMOTE,
    C45Classifier,
    DisjunctError,
    RandomOverSampler,
    TreatmentClassifier,
    audit_rules,
    ec_scorer,
    error_concentration,
    load_dataset,
)

HOSTILE = {
    "Zürich": "a, \"b\" 'c'",
    "New York": "<script>alert(1)</script>",
    "São Paulo": "=1+1\\",
    "Oslo": "x');--\x1b[31m\n*/",
}
NAME = 'ci"ty, <b>'


def hostile(frame):
    return frame.assign(city=frame.city.map(HOSTILE)).rename(columns={"city": NAME})


def records(model):
    return list(csv.DictReader(io.StringIO(model.export("csv"))))


def assert_sql_gives(model, frame):
    expected, query = model.predict_proba(frame)[:, 1], model.export("sql")
    data = frame.assign(position=range(len(frame)))
    stored = data.assign(joined=data.joined.dt.strftime("%Y-%m-%d")) if "joined" in data else data
    with sqlite3.connect(":memory:") as lite, duckdb.connect() as duck:
        stored.to_sql("data", lite, index=False)
        duck.register("data", data)
        for result in (pd.read_sql(query, lite), duck.sql(query).df()):
            np.testing.assert_allclose(
                result.sort_values("position").probability, expected, atol=1e-12
            )


@pytest.mark.parametrize(
    "model",
    [
        *(
            C45Classifier(**s)
            for s in (
                {},
                {"prune": False},
                {"prune": False, "subsets": True},
                {"max_depth": 0},
                {"nominal": ["age"], "prune": False},
            )
        ),
        *map(TreatmentClassifier, ("smote", "shrunk", "soft")),
    ],
    ids=repr,
)
def test_sql_gives_the_models_probabilities(model):
    model.fit(*split_off(hostile(customers(600))))
    new = hostile(customers(400, seed=1)).drop(columns="churn").astype({"member": "boolean"})
    new = new.mask(np.random.default_rng(0).random(new.shape) < 0.15)
    new.loc[::7, NAME] = "never seen"
    assert_sql_gives(model, new)


def test_sql_on_dates_stored_with_or_without_a_time():
    frame = pd.DataFrame({"day": pd.date_range("2024-01-01", periods=10)})
    tree = C45Classifier().fit(frame, np.arange(10) > 4)
    assert tree.export("tree").startswith("day <= 2024-01-05:")
    for stored in (frame, frame.astype(str), frame.assign(day=frame.day.dt.date)):
        assert_sql_gives(tree, stored)


def test_sql_for_thousands_of_leaves_and_many_levels():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"x": np.arange(1_200.0), "shop": random.integers(80, size=1_200).astype(str)}
    )
    weights = np.full(1_200, 100.0)
    deep = C45Classifier().fit(frame[["x"]], np.arange(1_200) % 2, weights)
    assert deep.get_n_leaves() > 1_000
    assert_sql_gives(deep, pd.DataFrame({"x": [0, 7, 600.5, np.nan]}))
    wide = C45Classifier().fit(frame[["shop"]], frame.shop.astype(int) % 3 == 0)
    assert_sql_gives(wide, pd.DataFrame({"shop": ["3", "4", "new", None]}))


@pytest.mark.filterwarnings("ignore:A hybrid model")
def test_a_hybrid_has_no_sql():
    with pytest.raises(DisjunctError, match="no SQL form"):
        TreatmentClassifier("hybrid").fit(*split_off(customers())).export("sql")


def test_a_column_tested_twice_gives_one_range():
    values = np.arange(90)[:, None]
    tree = C45Classifier().fit(values, values[:, 0] // 30 == 1)
    assert [rule["conditions"] for rule in records(tree)] == [
        "x0 <= 29",
        "29 < x0 <= 59",
        "x0 > 59",
    ]


def test_empty_leaves_are_not_rules():
    tree = C45Classifier(prune=False).fit(*load_dataset("german"))
    rules = records(tree)
    assert len(rules) < tree.get_n_leaves()
    assert min(float(rule["real_size"]) for rule in rules) > 0
    assert sum(float(rule["real_rows"]) for rule in rules) == 1_000


def test_hostile_text_stays_text():
    tree = C45Classifier(prune=False).fit(*split_off(hostile(customers(600))))
    for form in ("text", "tree", "csv", "dot"):
        assert "<script>alert(1)</script>" in tree.export(form)
        assert "\x1b" not in tree.export(form)
    assert len(tree.export("text").splitlines()) == 2 * len(records(tree))


@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")
def test_graphviz_draws_hostile_text_as_text():
    tree = C45Classifier(prune=False).fit(*split_off(hostile(customers(600))))
    drawn = subprocess.run(
        ["dot", "-Tsvg"], input=tree.export("dot").encode(), capture_output=True, check=True
    )
    assert b"&lt;script&gt;alert(1)" in drawn.stdout
    assert drawn.stdout.count(b'class="node"') == len(tree.export("tree").splitlines()) + 1


@pytest.mark.parametrize(
    "estimator",
    [
        make_pipeline(SMOTE(random_state=0), C45Classifier(prune=False)),
        make_pipeline(
            StandardScaler(),
            RandomOverSampler(random_state=0),
            DecisionTreeClassifier(random_state=0),
        ),
        GridSearchCV(DecisionTreeClassifier(random_state=0), {"max_depth": [9, 12]}, cv=2),
    ],
    ids=["ours", "cart", "search"],
)
def test_the_audit_foretells_held_out_precision(estimator):
    X, y = load_dataset("satimage", library="pandas")
    train = np.random.default_rng(0).random(len(y)) < 0.4
    rules = audit_rules(estimator, X[train], y[train], repeats=1)
    tested = audit_rules(
        estimator, X[train], y[train], repeats=1, X_test=X[~train], y_test=y[~train]
    )
    fitted = estimator.fit(X[train], y[train])
    if hasattr(fitted, "steps"):
        leaves = fitted[-1].apply(fitted[0].transform(X[~train]) if len(fitted) == 3 else X[~train])
        assert rules.synthetic_share.max() > 0.8
    else:
        leaves = fitted.best_estimator_.apply(X[~train])
    own = rules.set_index("leaf").loc[leaves]
    correct, positive, solid = (
        own["class"].to_numpy() == y[~train],
        own["class"] == 1,
        own.trust == "solid",
    )
    assert (own["class"] == fitted.predict(X[~train])).all()
    assert own.precision[positive].mean() == pytest.approx(correct[positive].mean(), abs=0.07)
    assert (~correct[~solid]).mean() > 2 * (~correct[solid]).mean()
    assert rules.precision.between(rules.precision_low, rules.precision_high).all()
    assert rules.conditions.str.startswith(("pixel", *"-0123456789")).all()
    observed = pd.Series(correct).groupby(leaves).mean()
    np.testing.assert_allclose(tested.set_index("leaf").precision[observed.index], observed)
    assert ec_scorer(fitted, X[~train], y[~train]) == pytest.approx(
        error_concentration(own["size"], correct)
    )


def test_no_positive_rule_of_noise_is_solid():
    rules = audit_rules(
        make_pipeline(SMOTE(random_state=0), C45Classifier(prune=False)), *noise(1_000, 0.1)
    )
    positive = rules.filter(rules["class"] == 1)
    assert len(positive) > 10
    assert "solid" not in set(positive["trust"])
    assert positive["precision"].mean() < 0.2


def test_only_single_trees_can_be_audited():
    with pytest.raises(DisjunctError, match="no leaves"):
        audit_rules(make_pipeline(StandardScaler()), *noise(50, 0.3))
