"""The measures, against scikit-learn and cases worked by hand."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

from disjunct import DisjunctError, error_concentration
from disjunct.metrics.calibration import brier_score, calibration_error
from disjunct.metrics.comparison import corrected_difference, holm, paper_ranks
from disjunct.metrics.confusion import Confusion, choose_threshold
from disjunct.metrics.cuts import Cuts
from disjunct.metrics.ranking import auc, average_precision
from disjunct.metrics.regression import fit_logistic
from disjunct.rules.trust import wilson_interval


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 6)), max_size=40))
def test_ranking_measures_agree_with_scikit_learn(rows):
    positive, scores = map(np.array, zip(*rows, (True, 3), (False, 3), strict=True))
    scores = scores / 6
    assert auc(positive, scores) == pytest.approx(metrics.roc_auc_score(positive, scores))
    assert average_precision(positive, scores) == pytest.approx(
        metrics.average_precision_score(positive, scores)
    )
    assert brier_score(positive, scores) == pytest.approx(
        metrics.brier_score_loss(positive, scores)
    )


@pytest.mark.parametrize(
    ("sizes", "correct", "expected"),
    [
        ([1, 2, 8, 9], [0, 0, 1, 1], 1),
        ([1, 2, 8, 9], [1, 1, 0, 0], -1),
        ([4, 4, 4, 4], [0, 1, 1, 0], 0),
        ([1, 5, 5, 9], [0, 1, 1, 0], 0),
        ([1, 1, 5, 9], [0, 1, 0, 1], 0.25),  # (0, 0), (1/2, 1/2), (1/2, 1), (1, 1): area 5/8
        ([0.1 + 0.2, 0.3], [0, 1], 0),
        ([1, 2], [1, 1], np.nan),
        ([1, 2], [0, 0], np.nan),
    ],
)
def test_error_concentration_by_hand(sizes, correct, expected):
    assert error_concentration(sizes, correct) == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize(
    ("sizes", "correct"), [([1], [1, 0]), ([], []), ([np.nan], [1]), ([1], [2])]
)
def test_error_concentration_refuses_bad_input(sizes, correct):
    with pytest.raises(DisjunctError):
        error_concentration(sizes, correct)


def test_confusion_rates():
    confusion = Confusion.of(
        np.array([1, 1, 1, 1, 0, 0, 0, 0, 0]) == 1, np.array([1, 1, 1, 0, 1, 0, 0, 0, 0]) == 1
    )
    assert confusion == Confusion(tp=3, fn=1, fp=1, tn=4)
    rates = confusion.rates()
    assert [rates[f"{name}_rate"] for name in ("tp", "fn", "fp", "tn")] == pytest.approx(
        [0.75, 0.25, 0.2, 0.8]
    )


def test_the_threshold_follows_the_cost_and_mends_miscalibration():
    random = np.random.default_rng(0)
    truth = random.random(20_000)
    positive = random.random(20_000) < truth
    assert choose_threshold(positive, truth, 4) == pytest.approx(0.2, abs=0.02)
    assert choose_threshold(positive, truth / 4, 1) == pytest.approx(0.125, abs=0.02)
    assert calibration_error(positive, truth) < 0.015
    assert calibration_error(positive, truth / 2) == pytest.approx(0.25, abs=0.01)


def test_logistic_regression_agrees_with_scikit_learn():
    random = np.random.default_rng(0)
    X = random.normal(size=(200, 3))
    y = X @ [1, -2, 0] + random.logistic(size=200) > 0
    ours, _ = fit_logistic(X, y * 1.0, np.ones(200), np.zeros(3), np.ones(3))
    np.testing.assert_allclose(
        ours, LogisticRegression(fit_intercept=False, tol=1e-9).fit(X, y).coef_[0], atol=1e-3
    )


def test_the_corrected_interval_is_the_t_interval_widened():
    differences = np.random.default_rng(0).normal(0.02, 0.03, 20)
    plain, usual = corrected_difference(differences, 0), stats.ttest_1samp(differences, 0)
    assert (plain.p, plain.low, plain.high) == pytest.approx(
        (usual.pvalue, *usual.confidence_interval())
    )
    corrected = corrected_difference(differences, 1 / 9)
    assert (corrected.high - corrected.low) / (plain.high - plain.low) == pytest.approx(
        (1 + 20 / 9) ** 0.5
    )
    assert corrected_difference(np.zeros(10), 1 / 9).p == 1


def test_holm_by_hand():
    assert holm({"a": 0.04, "b": 0.01, "c": 0.03}) == pytest.approx(
        {"a": 0.06, "b": 0.03, "c": 0.06}
    )


def test_wilson_interval_agrees_with_scipy():
    expected = stats.binomtest(7, 20).proportion_ci(method="wilson")
    assert np.ravel(wilson_interval(np.array([0.35]), np.array([20.0]))) == pytest.approx(
        tuple(expected)
    )


def test_the_papers_ranking():
    means = {
        "pruned": 0.99,
        "unpruned": 0.80,
        "random_over": 0.795,
        "smote": 0.785,
        "smote_enn": 0.776,
        "smote_tomek": 0.7,
    }
    assert paper_ranks(means, True) == {"unpruned": 1, "random_over": 1, "smote": 2, "smote_enn": 2}
    assert paper_ranks(means, False) == {"smote_tomek": 1, "smote_enn": 2, "smote": 2}


@pytest.mark.parametrize(
    ("share", "chances"),
    [(0, [0, 0, 0, 0]), (0.1, [1, 1, 0, 0]), (0.25, [1, 1, 0.25, 0]), (1, [1, 1, 1, 1])],
)
def test_rows_that_tie_at_a_share_are_flagged_in_part(share, chances):
    """A tenth of the training rows score 0.9, and six tenths 0.5. A new row may score otherwise."""
    cuts = Cuts.of(np.repeat([0.9, 0.5, 0.1], [1, 6, 3]))
    new_scores = np.array([0.9, 0.75, 0.5, 0.1])
    assert cuts.chances_within(share, new_scores) == pytest.approx(chances)
