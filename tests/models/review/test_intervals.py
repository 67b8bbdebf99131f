"""A review's figures against scikit-learn, and its intervals against a known truth."""

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import ks_2samp
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, roc_auc_score

from disjunct.assess.calibration import calibration_of
from disjunct.assess.fairness import group_results
from disjunct.assess.ranking import ranking_of
from disjunct.assess.scored import Scored
from disjunct.table.groups import Groups

TRUE_SLOPE = 0.8
DRAWS = 300


def drawn(seed, n_people, copies=1, is_weighted=False):
    """Every other person is of a riskier group. A person's rows are all alike."""
    random = np.random.default_rng(seed)
    log_odds = random.normal(-2 + 0.5 * (np.arange(n_people) % 2), 1.3)
    labels = random.random(n_people) < expit(TRUE_SLOPE * log_odds)
    weights = random.uniform(0.2, 3, n_people) if is_weighted else np.ones(n_people)
    people = np.repeat(np.arange(n_people), copies)
    return Scored(
        rows=np.arange(len(people)),
        labels=1.0 * labels[people],
        scores=log_odds[people],
        probabilities=expit(log_odds[people]),
        flagged=1.0 * (log_odds[people] > -1.2),
        weights=weights[people],
        clusters=people,
    )


def estimates(scored):
    ranking = ranking_of(scored)
    calibration = calibration_of(scored)
    members = {str(group): np.flatnonzero(scored.clusters % 2 == group) for group in (0, 1)}
    riskier = group_results(scored, Groups("group", members))[1]
    found = [ranking.auc, ranking.ks, ranking.average_precision]
    found += [calibration.slope, calibration.intercept]
    ratio = riskier.impact_ratio, riskier.impact_ratio_low, riskier.impact_ratio_high
    return np.array([*((each.value, each.low, each.high) for each in found), ratio])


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
    *found, intercept, _ = estimates(scored)[:, 0]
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
