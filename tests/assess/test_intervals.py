"""The judge's figures against scikit-learn, and its intervals against a known truth."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import ks_2samp
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, roc_auc_score

from disjunct.assess.ranking import auc_difference
from disjunct.assess.records import Source
from disjunct.assess.results import assess
from disjunct.assess.scored import Answers, Scored
from disjunct.metrics.cuts import Cuts

TRUE_SLOPE = 0.8
DRAWS = 300
CUTS = Cuts(np.array([1, 0.4, 0]), np.array([0, 0.1, 1]))


def drawn(seed, n_people, copies=1, is_weighted=False):
    """A person's rows are all alike."""
    random = np.random.default_rng(seed)
    log_odds = random.normal(-1.75, 1.3, n_people)
    labels = random.random(n_people) < expit(TRUE_SLOPE * log_odds)
    weights = random.uniform(0.2, 3, n_people) if is_weighted else np.ones(n_people)
    people = np.repeat(np.arange(n_people), copies)
    answers = Answers(log_odds[people], expit(log_odds[people]), log_odds[people] > -1.2)
    rows = np.arange(len(people))
    return Scored.of(answers, Source("new"), rows, labels[people], weights[people], people)


def estimates(scored):
    results = assess(scored, CUTS)
    ranking = results.ranking
    found = [ranking.auc, ranking.ks, ranking.average_precision]
    found += [results.calibration.slope, results.calibration.intercept]
    found += [results.flagged, results.precision, results.recall]
    found.append(auc_difference(scored, replace(scored, scores=scored.probabilities // 0.2)))
    cut = results.cuts[0]
    at_cut = cut.precision, cut.precision_low, cut.precision_high
    return np.array([*((each.value, each.low, each.high) for each in found), at_cut])


def test_the_figures_are_scikit_learns_and_scipys():
    scored = drawn(0, 3_000)
    by_class = [scored.scores[scored.labels == label] for label in (0, 1)]
    line = LogisticRegression(C=1e9, tol=1e-9).fit(scored.scores[:, None], scored.labels)
    expected = [
        roc_auc_score(scored.labels, scored.scores),
        ks_2samp(*by_class).statistic,
        average_precision_score(scored.labels, scored.scores),
        line.coef_.item(),
    ]
    *found, intercept = estimates(scored)[:5, 0]
    assert found == pytest.approx(expected, abs=1e-3)
    assert expit(scored.scores + intercept).mean() == pytest.approx(scored.labels.mean(), abs=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize("design", [{}, {"copies": 4}, {"is_weighted": True}], ids=str)
def test_the_intervals_hold_the_truth_about_95_times_in_100(design):
    truth = estimates(drawn(DRAWS, 1_000_000))[:, 0]
    assert truth[3] == pytest.approx(TRUE_SLOPE, abs=0.01)
    found = np.array([estimates(drawn(seed, 1_000, **design)) for seed in range(DRAWS)])
    coverage = ((found[:, :, 1] <= truth) & (truth <= found[:, :, 2])).mean(axis=0)
    assert coverage.min() >= 0.9
    assert coverage.max() <= 0.985


@pytest.mark.parametrize("times", [2, 3])
def test_a_row_that_is_held_out_again_is_no_further_evidence(times):
    once = drawn(0, 1_000)
    again = Scored.pooled([replace(once, folds=once.folds + fold) for fold in range(times)])
    assert (again.n_rows, assess(again, CUTS).positives) == (1_000, once.labels.sum())
    assert estimates(again) == pytest.approx(estimates(once), abs=2e-3)


def test_rows_without_a_flag_leave_one_confusion_matrix():
    scored = drawn(0, 1_000)
    is_unlike = (scored.rows % 2 == 0) & scored.positive
    results = assess(replace(scored, flagged=np.where(is_unlike, np.nan, scored.flagged)), CUTS)
    assert results.base_rate == pytest.approx(scored.labels.mean())
    assert results.recall.value == pytest.approx(
        scored.flagged[scored.positive & ~is_unlike].mean()
    )
    caught = results.flagged.value * results.precision.value
    assert caught == pytest.approx(results.recall.value * results.base_rate)


def test_the_folds_base_rates_give_no_lift_and_no_auc():
    """Each fold's model knows nothing, and gives every row that fold's own base rate."""
    folds = []
    for fold, rate in enumerate([0.05, 0.1, 0.4]):
        labels = np.tile(np.arange(100) < 100 * rate, 3)
        answers = Answers(np.full(100, rate), np.full(100, rate), np.zeros(100, bool))
        rows = 100 * fold + np.arange(100)
        folds.append(Scored.of(answers, Source("folds"), rows, labels, np.ones(300), fold=fold))
    results = assess(Scored.pooled(folds), CUTS)
    assert [cut.lift for cut in results.cuts] == pytest.approx([1] * 12)
    assert results.ranking.auc.value == pytest.approx(0.5)


def test_the_auc_of_folds_is_their_mean_however_many_rows_tie():
    """As with alerts, nearly all rows of a fold share its lowest score."""
    random = np.random.default_rng(0)
    labels = np.tile(np.arange(200) < 30, 5)
    is_flagged = random.random(1_000) < np.where(labels, 0.3, 0.02)
    folds = []
    for fold, rows in enumerate(np.split(np.arange(1_000), 5)):
        answers = Answers(1.0 * is_flagged[rows], np.full(200, 0.15), is_flagged[rows])
        folds.append(Scored.of(answers, Source("folds"), rows, labels, np.ones(1_000), fold=fold))
    found = assess(Scored.pooled(folds), CUTS).ranking.auc.value
    assert found == pytest.approx(roc_auc_score(labels, is_flagged))
