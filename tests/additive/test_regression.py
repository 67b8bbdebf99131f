"""The one solver, on features held densely and by bin. The dense ones are the kernels' twin."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression

from disjunct.additive.design import Binned, rows_with
from disjunct.additive.quadratic import Quadratic
from disjunct.metrics.regression import Dense, regress


@given(st.integers(0, 10_000))
def test_sums_from_histograms_are_those_over_the_rows(seed):
    random = np.random.default_rng(seed)
    n_rows, n_variables = random.integers(1, 200), random.integers(5)
    cells = [random.integers(random.integers(1, 65), size=n_rows) for _ in range(n_variables)]
    features = [random.normal(size=(random.integers(1, 6), 64)) for _ in cells]
    for each in features[::2]:
        each[:, 0] = 0  # as a rule has
    binned = Binned(n_rows, [each.astype(np.uint8) for each in cells], features)
    rows = np.vstack([np.ones(n_rows), *(f[:, c] for f, c in zip(features, cells, strict=True))])
    dense = Dense(rows)
    weights = random.random(n_rows) * (random.random(n_rows) < 0.7)
    coefficients = random.normal(size=len(rows))
    others = random.integers(64, size=n_rows).astype(np.uint8)

    assert binned.log_odds(coefficients) == pytest.approx(dense.log_odds(coefficients))
    assert binned.sums(weights) == pytest.approx(dense.sums(weights))
    assert binned.products(weights) == pytest.approx(dense.products(weights))
    some = rows_with(weights)
    by_other = binned.sums_by(some, others[some], weights[some])
    assert by_other == pytest.approx(rows * weights @ np.eye(64)[others])


def test_a_drop_by_the_quadratic_loss_is_nearly_a_refit():
    random = np.random.default_rng(0)
    features = np.vstack([np.ones(5_000), random.normal(size=(3, 5_000)) + random.random(5_000)])
    labels = 1.0 * (features[1] + 0.3 * features[2] + random.logistic(size=5_000) > 2)

    def fitted(own):
        return regress(
            own, labels, np.ones(5_000), np.full(len(own), 0.1), np.zeros(len(own)), 1e-9
        )

    whole, refitted = fitted(features), fitted(features[:2])
    dropped = np.array([2, 3])
    best = Quadratic.of(whole)
    assert best.cost(dropped) == pytest.approx(refitted.loss - whole.loss, rel=0.05)
    expected = [*refitted.coefficients, 0, 0]
    assert best.without(dropped).coefficients == pytest.approx(expected, abs=0.04)


def test_the_regression_recovers_from_a_wild_start():
    random = np.random.default_rng(0)
    rare = 1.0 * (random.random((3, 5_000)) < 0.01)
    labels = 1.0 * (random.random(5_000) < np.where(rare.any(axis=0), 0.9, 0.01))
    features, ridge = np.vstack([np.ones(5_000), rare]), np.array([1e-6, 0.1, 0.1, 0.1])
    fits = [
        regress(features, labels, np.ones(5_000), ridge, start, 1e-6)
        for start in (np.zeros(4), np.array([-25.0, 5, 5, 5]), np.array([20.0, -40, 40, 0]))
    ]
    assert [fit.loss for fit in fits] == pytest.approx([fits[0].loss] * 3)


@pytest.mark.parametrize("block_cells", [35, 10_000])
def test_the_regression_is_scikit_learns(monkeypatch, block_cells):
    monkeypatch.setattr("disjunct.metrics.regression.BLOCK_CELLS", block_cells)
    random = np.random.default_rng(0)
    features, weights = 1.0 * (random.random((4, 300)) < 0.3), random.uniform(0.5, 2, 300)
    labels = 1.0 * (features[0] - features[1] + random.normal(size=300) > 0.8)
    ridge, with_one = np.array([1e-9, 2, 2, 2, 2]), np.vstack([np.ones(300), features])
    fit = regress(with_one, labels, weights, ridge, np.zeros(5), 1e-12)
    np.testing.assert_allclose(
        fit.information, with_one * fit.information_hessians @ with_one.T, rtol=1e-5
    )
    ours = fit.coefficients
    theirs = LogisticRegression(C=0.5, tol=1e-10).fit(features.T, labels, weights)
    np.testing.assert_allclose(ours, [*theirs.intercept_, *theirs.coef_[0]], atol=1e-5)
