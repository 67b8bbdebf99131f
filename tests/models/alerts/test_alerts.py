"""Alert rules fill their budget, and keep their word."""

import numpy as np
import pandas as pd
import pytest
from samples import customers, selected, split_off

from disjunct import (
    AlertClassifier,
    DisjunctWarning,
    TreatmentClassifier,
)

NEW_X, NEW_Y = split_off(customers(6_000, seed=1))
pytestmark = pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")


def rare_table():
    """A 5% class, and one segment in which it is about 35%."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"kind": random.choice(list("abcdefghij"), 4_000), "x": random.random(4_000)}
    )
    return frame, random.random(4_000) < np.where(frame.kind == "a", 0.35, 0.02)


@pytest.mark.slow
def test_alerts_fill_the_budget_and_keep_their_word():
    errors = []
    for seed in (0, *range(2, 11)):
        alerts = AlertClassifier(budget="10%").fit(*split_off(customers(2_000, seed)))
        flagged = alerts.predict(NEW_X) == "yes"
        assert flagged.tolist() == selected(NEW_X, alerts.rules_["where"]).any(axis=0).tolist()
        assert 0.08 < flagged.mean() < 0.115
        stated = alerts.rules_.iloc[-1][["cumulative_precision", "cumulative_recall"]]
        observed = [(NEW_Y[flagged] == "yes").mean(), flagged[NEW_Y == "yes"].mean()]
        errors.append(stated.to_numpy(float) - observed)
    assert np.abs(np.mean(errors, axis=0)).max() < 0.025


def test_a_precision_out_of_reach_is_said_and_the_best_rule_kept():
    with pytest.warns(DisjunctWarning, match="No rule reaches a precision of 90%"):
        alerts = AlertClassifier(budget=0.12, min_precision=0.9).fit(*rare_table())
    assert list(alerts.rules_["conditions"]) == ["kind = a"]


@pytest.mark.slow
@pytest.mark.parametrize("treatment", ["alerts", "scorecard", "smote"])
def test_a_rule_below_half_precision_can_be_solid(treatment):
    rules = TreatmentClassifier(treatment, budget=0.1).fit(*rare_table()).rules_
    solid = rules[rules["class"] & (rules["trust"] == "solid")]
    assert 0.25 < solid["precision"].max() < 0.5


def coarse_table(shares):
    """Yes-or-no columns, of which the first holds nearly all of the positives."""
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.random((1500, len(shares))) < shares).add_prefix("x")
    return X, 1 * (random.random(1500) < np.where(X["x0"], 0.9, 0.01))


def test_a_good_rule_just_over_the_budget_beats_useless_ones_within_it():
    X, y = coarse_table([0.08, 0.04, 0.03])
    with pytest.warns(DisjunctWarning, match="over the budget of 5%"):
        model = AlertClassifier(max_conditions=1).fit(X, y)
    assert model.predict(X).tolist() == (1 * X["x0"]).tolist()


def test_where_no_rule_fits_the_budget_the_nearest_is_taken():
    X, y = coarse_table([0.5] * 5)
    with pytest.warns(DisjunctWarning, match="over the budget of 5%"):
        model = AlertClassifier().fit(X, y)
    assert 0.1 < model.predict(X).mean() < 0.15  # three conditions, and not the first alone


def test_one_columns_levels_are_not_split_over_two_rules():
    random = np.random.default_rng(0)
    X = pd.DataFrame({"shop": random.choice([f"s{n:02}" for n in range(50)], 10_000)})
    y = random.random(10_000) < np.where(X["shop"] < "s09", 0.6, 0.02)
    rules = AlertClassifier(budget=0.18).fit(X, y).rules_
    assert list(rules["conditions"]) == ["shop in {s00, s01, s02, s03, s04, s05, s06, s07, s08}"]


def test_a_column_of_hundreds_of_noise_levels_is_left_alone():
    random = np.random.default_rng(0)
    X = pd.DataFrame(
        {"place": random.integers(800, size=5_000).astype(str), "x": random.random(5_000)}
    )
    y = random.random(5_000) < 0.4 * X["x"] ** 2
    rules = AlertClassifier().fit(X, y).rules_
    assert not rules["conditions"].str.contains("place").any()


def test_a_special_code_is_not_taken_in_with_the_low_values():
    random = np.random.default_rng(0)
    months = np.where(random.random(4_000) < 0.02, -9, random.integers(60, size=4_000))
    y = random.random(4_000) < np.where(months < 3, 0.6, 0.03)
    rules = AlertClassifier(budget=0.075).fit(pd.DataFrame({"months": months}), y).rules_
    assert {"0 <= months < 3", "months = -9"} <= set(rules["conditions"])
