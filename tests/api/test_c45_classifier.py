"""C45Classifier among scikit-learn's tools, and the hard cases of trees."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from samples import customers, noise, split_off
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import load_iris
from sklearn.ensemble import AdaBoostClassifier, BaggingClassifier
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from disjunct import C45Classifier, DisjunctError, load_model, save_model

X, y = split_off(customers())


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings", [{}, {"prune": False, "subsets": True, "class_weight": "balanced"}]
)
def test_scikit_learns_own_checks(settings):
    results = check_estimator(C45Classifier(**settings), on_skip=None, on_fail=None)
    assert [(r["check_name"], r["exception"]) for r in results if r["status"] == "failed"] == []


def test_columns_are_matched_by_name():
    # scikit-learn's separate check of names wants reordered columns refused; ours are accepted.
    tree = C45Classifier().fit(X, y)
    assert tree.feature_names_in_.tolist() == list(X.columns)
    np.testing.assert_array_equal(tree.predict_proba(X.assign(extra=1)), tree.predict_proba(X))
    with pytest.raises(ValueError, match="seen at fit time, yet now missing:\n- age"):
        tree.predict(X.rename(columns={"age": "years"}))
    assert not hasattr(tree.fit(X.to_numpy(), y), "feature_names_in_")


@pytest.mark.parametrize(
    "estimator",
    [
        make_pipeline(StandardScaler(), C45Classifier()),
        GridSearchCV(C45Classifier(), {"confidence": [0.1, 0.5], "max_depth": [1, None]}, cv=3),
        BaggingClassifier(C45Classifier(), random_state=0),
        AdaBoostClassifier(C45Classifier(max_depth=1), n_estimators=10, random_state=0),
        CalibratedClassifierCV(C45Classifier(), cv=3),
    ],
)
def test_inside_other_estimators(estimator):
    assert cross_val_score(estimator, *load_iris(return_X_y=True), cv=3).mean() > 0.88


def test_pandas_polars_and_object_arrays_give_one_tree():
    expected = C45Classifier().fit(X, y).predict_proba(X)
    as_polars = pl.from_pandas(X)
    for other in (
        as_polars,
        as_polars.cast({"city": pl.Categorical}),
        X.to_numpy(),
        X.convert_dtypes(),
        X.set_axis(range(5), axis=1),
    ):
        np.testing.assert_array_equal(
            C45Classifier().fit(other, pl.Series(y.tolist())).predict_proba(other), expected
        )
    np.testing.assert_array_equal(C45Classifier().fit(X, y).predict_proba(as_polars), expected)


def test_declared_levels_and_their_order_hold():
    frame = pd.DataFrame({"size": pd.Categorical(list("SSSLLL"), ["S", "M", "L"])})
    for data in (
        frame,
        pl.DataFrame({"size": pl.Series(list("SSSLLL"), dtype=pl.Enum(["S", "M", "L"]))}),
    ):
        tree = C45Classifier().fit(data, [1, 1, 1, 0, 0, 0])
        assert tree.get_n_leaves() == 3
        assert [line.split(":")[0] for line in tree.export("tree").splitlines()] == [
            "size = S",
            "size = L",
        ]


def test_weights():
    weights = np.random.default_rng(0).integers(0, 4, len(y))
    rows = np.repeat(np.arange(len(y)), weights)

    def fitted(*data, **settings):
        return C45Classifier(**settings).fit(*data).predict_proba(X)

    np.testing.assert_allclose(fitted(X, y, weights), fitted(X.iloc[rows], y.iloc[rows]))
    np.testing.assert_allclose(fitted(X, y, np.full(len(y), 1 / len(y))), fitted(X, y))
    np.testing.assert_allclose(
        fitted(X, y, class_weight={"yes": 3}), fitted(X, y, 1 + 2 * (y == "yes"))
    )


def test_importances_point_at_the_column_that_matters():
    data, _ = noise(300, 0.5)
    importances = C45Classifier().fit(data, data[:, 2] > 0.3).feature_importances_
    assert importances.tolist() == [0, 0, 1, 0, 0]


def test_subsets_keep_hundreds_of_levels_from_shattering_the_data():
    random = np.random.default_rng(0)
    codes = random.integers(300, size=6_000)
    labels = random.random(6_000) < np.where(codes % 3 == 0, 0.85, 0.1)
    plain, merged = (
        C45Classifier(nominal=[0], subsets=s).fit(codes[:4_500, None], labels[:4_500])
        for s in (False, True)
    )
    assert plain.get_n_leaves() == 300
    assert merged.get_n_leaves() < 10
    assert merged.score(codes[4_500:, None], labels[4_500:]) > 0.85


def test_max_depth():
    assert [
        C45Classifier(prune=False, max_depth=depth).fit(X, y).get_depth() for depth in (0, 2)
    ] == [0, 2]


def test_an_unseen_level_is_a_gap_and_a_row_of_gaps_gets_the_base_rate():
    tree = C45Classifier(smoothing="none").fit(X, y)
    np.testing.assert_array_equal(
        tree.predict_proba(X.assign(city="Lima")), tree.predict_proba(X.assign(city=None))
    )
    blank = pd.DataFrame([[None] * 5], columns=X.columns)
    np.testing.assert_allclose(
        tree.predict_proba(blank), [[(y == "no").mean(), (y == "yes").mean()]]
    )


def test_a_batch_with_one_level_or_reordered_columns_predicts_as_in_the_full_batch():
    tree, oslo = C45Classifier().fit(X, y), (X.city == "Oslo").to_numpy()
    batch = X[oslo].astype({"city": "category"}).iloc[:, ::-1]
    np.testing.assert_array_equal(tree.predict_proba(batch), tree.predict_proba(X)[oslo])


@pytest.mark.parametrize(
    "values",
    [np.arange(40) * 1e-7 / 3, np.repeat([-999.0, -998], 20), 1 + np.arange(40) * 2.0**-52],
)
def test_any_scale_splits_and_the_printed_threshold_is_exact(values):
    labels = np.arange(40) >= 20
    tree = C45Classifier().fit(values[:, None], labels)
    printed = float(tree.export("tree").split("<= ")[1].split(":")[0])
    assert (tree.predict(values[:, None]) == labels).all()
    assert ((values > printed) == labels).all()


def test_a_large_min_cases_moves_the_cut():
    tree = C45Classifier(min_cases=50).fit(np.arange(2_000)[:, None], np.arange(2_000) < 30)
    assert tree.export("tree").startswith("x0 <= 49:")


@pytest.mark.slow
def test_a_tree_2000_levels_deep(tmp_path):
    values = np.arange(2_100.0)[:, None]
    labels = np.arange(2_100) % 2
    tree = C45Classifier().fit(values, labels, sample_weight=np.full(2_100, 100.0))
    assert tree.get_depth() >= 2_000
    assert all(
        len(tree.export(form).splitlines()) > 2_000
        for form in ("text", "tree", "csv", "sql", "dot")
    )
    save_model(tree, tmp_path / "deep.json")
    for copy in (pickle.loads(pickle.dumps(tree)), load_model(tmp_path / "deep.json")):
        assert (copy.predict(values) == labels).all()


def test_infinity_is_named_by_column_and_row():
    broken = X.assign(income=X.income.where(X.index != 7, np.inf))
    for attempt in (
        lambda: C45Classifier().fit(broken, y),
        lambda: C45Classifier().fit(X, y).predict(broken),
    ):
        with pytest.raises(DisjunctError, match="'income' is infinite in row 7"):
            attempt()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"confidence": 0}, "confidence must be above 0"),
        ({"min_cases": 0}, "min_cases must be a positive number"),
        ({"criterion": "gini"}, "no criterion 'gini'"),
        ({"smoothing": "m"}, "no smoothing 'm'"),
        ({"max_depth": -1}, "max_depth must be a whole number"),
        ({"nominal": ["agee"]}, "Did you mean 'age'"),
        ({"n_jobs": 0}, "jobs cannot be 0"),
    ],
)
def test_bad_parameters_are_refused(settings, message):
    with pytest.raises(DisjunctError, match=message):
        C45Classifier(**settings).fit(X, y)
