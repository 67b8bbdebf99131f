"""Pocket scores: a few yes/no items of small whole points."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from by_hand import totals_by_hand
from samples import applicants, split_off

from disjunct import ScorecardClassifier
from disjunct.models.scorecard.pocket import whole_points

pytestmark = pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")


def loss_at_best_stretch(points, ideal, curvature):
    if not points.any():
        return ideal @ curvature @ ideal
    stretch = max(0, points @ curvature @ ideal / (points @ curvature @ points))
    miss = stretch * points - ideal
    return miss @ curvature @ miss


def test_the_whole_points_are_nearly_always_the_best_and_beat_rounding():
    found, best, rounded = [], [], []
    for seed in range(40):
        random = np.random.default_rng(seed)
        ideal = random.normal(size=4)
        curvature = np.cov(random.normal(size=(4, 8)))
        points = whole_points(ideal, curvature, np.full(4, -2.0), np.full(4, 2.0))
        every = np.array(list(product(range(-2, 3), repeat=4)))
        found.append(loss_at_best_stretch(points, ideal, curvature))
        best.append(min(loss_at_best_stretch(each, ideal, curvature) for each in every))
        plain = (2 * ideal / np.abs(ideal).max()).round()
        rounded.append(loss_at_best_stretch(plain, ideal, curvature))
    assert np.isclose(found, best).mean() >= 0.95
    assert sum(found) < 0.7 * sum(rounded)


def test_a_true_pocket_score_is_found():
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.random((20_000, 8)) < 0.4).add_prefix("x")
    totals = X.to_numpy() @ [3, 2, 1, -2, 0, 0, 0, 0]
    truth = 1 / (1 + np.exp(2.5 - 0.6 * totals))
    policy = {"card": {"max_points": 3}}
    card = ScorecardClassifier(5, max_conditions=1, policy=policy)
    card.fit(X, random.random(20_000) < truth)
    assert np.ptp(card.points(X) - totals) == 0
    np.testing.assert_allclose(card.predict_proba(X)[:, 1], truth, atol=0.02)


@pytest.mark.slow
def test_it_can_be_added_up_from_its_print():
    X, y = split_off(applicants(3_000), "bad")
    card = ScorecardClassifier(5, max_conditions=1, policy={"card": {"max_points": 4}}).fit(X, y)
    assert len(card.rules_) == 5
    assert card.rules_["points"].abs().between(1, 4).all()
    assert totals_by_hand(card.export(), X).tolist() == card.points(X).tolist()
