"""Frames of other libraries, lazy ones, and one row of pandas."""

import duckdb
import numpy as np
import polars as pl
import pyarrow as pa
import pytest
from samples import customers, split_off

from disjunct import SMOTE, C45Classifier, ScorecardClassifier, evaluate_model, find_errors

X, y = split_off(customers(600))
LIBRARIES = {
    "pyarrow": pa.Table.from_pandas,
    "lazy polars": lambda frame: pl.from_pandas(frame).lazy(),
    "duckdb": duckdb.from_df,
}
pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")]


@pytest.mark.parametrize("make", LIBRARIES.values(), ids=LIBRARIES)
@pytest.mark.parametrize("kind", [ScorecardClassifier, C45Classifier])
def test_they_are_matched_by_name(make, kind):
    model = kind().fit(X, y)
    expected = model.predict_proba(X)
    turned = make(X[X.columns[::-1]])
    assert np.array_equal(model.predict_proba(turned), expected)
    assert np.array_equal(kind().fit(make(X), pa.array(y)).predict_proba(X), expected)
    assert evaluate_model(model, turned, y, by="city") == evaluate_model(model, X, y, by="city")
    assert list(model.explain(turned)["rule"]) == list(model.explain(X)["rule"])


@pytest.mark.parametrize("make", LIBRARIES.values(), ids=LIBRARIES)
def test_samplers_and_errors_take_them(make):
    rows, _ = SMOTE(random_state=0).fit_resample(make(X), y)
    assert list(rows.columns) == list(X)
    assert find_errors(make(X), y, y).rows == len(y)


def test_one_row_of_pandas():
    card = ScorecardClassifier().fit(X, y)
    for row in range(30):
        assert card.explain(X.iloc[row]).fillna("").values.tolist() == (
            card.explain(X[row : row + 1]).fillna("").values.tolist()
        )
    assert list(card.explain(X.iloc[7]).index) == [7]
