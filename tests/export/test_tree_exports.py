"""A tree's rules in each format, and their SQL in real engines."""

import csv
import io
import shutil
import sqlite3
import subprocess

import duckdb
import numpy as np
import pandas as pd
import pytest
from samples import customers, split_off

from disjunct import (
    C45Classifier,
    DisjunctError,
    TreatmentClassifier,
    load_dataset,
)

pytestmark = pytest.mark.slow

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
