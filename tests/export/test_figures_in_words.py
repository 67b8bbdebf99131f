"""A printed card says what the model does, with enough digits."""

import re

import numpy as np
import pandas as pd
import pytest
from by_hand import totals_by_hand
from samples import customers, split_off
from scipy.special import expit

from disjunct import AlertClassifier, ScorecardClassifier
from disjunct._text import with_interval

X, y = split_off(customers(600))
pytestmark = pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")


def least_flagged_total(text):
    return float(re.search(r"at a total of (-?[\d.]+) or more", " ".join(text.split()))[1])


@pytest.mark.slow
@pytest.mark.parametrize("budget", [None, 0.05, 0.3])
def test_the_stated_total_flags_the_rows_that_predict_does(budget):
    card = ScorecardClassifier(ramps=False, budget=budget).fit(X, y)
    totals = totals_by_hand(card.export(), X)
    least = least_flagged_total(card.export())
    assert least == round(least)
    assert (totals >= least).tolist() == (card.predict(X) == "yes").tolist()


def test_tiny_rates_get_digits_and_the_ladder_spans_the_cut():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"x": random.integers(10, size=60_000)})
    labels = random.random(60_000) < np.where(frame["x"] >= 7, 0.003, 0.0002)
    text = ScorecardClassifier(rules=["x >= 7"]).fit(frame, labels).export()
    assert re.search(r"0\.[23]\d% \(0\.\d+-0\.\d+\)", text)
    ladder = [float(total) for total in re.search(r"(?m)^total (.*)", text)[1].split()]
    assert min(ladder) < least_flagged_total(text) <= max(ladder)


@pytest.mark.parametrize("classifier", [ScorecardClassifier, AlertClassifier])
def test_a_rule_that_never_fires_has_no_figures(classifier):
    model = classifier(rules=["age < 35", "age > 200"]).fit(X, y)
    rule = model.rules_.iloc[1]
    assert rule[["precision", "precision_low", "precision_high", "lift"]].isna().all()
    line = next(line for line in model.export().splitlines() if "age > 200" in line)
    assert "(" not in line


@pytest.mark.parametrize(("likeness", "is_explained"), [(0.0, False), (1.0, True)])
def test_points_that_run_against_their_rates_are_explained(likeness, is_explained):
    """Savings lower the risk. But where they go with debt, the savers are the riskier rows."""
    random = np.random.default_rng(0)
    debt = random.normal(size=8_000).round(1)
    saves = likeness * debt + random.normal(size=8_000) > 0
    labels = random.random(8_000) < expit(-2 + 2 * debt - 1.5 * saves)
    card = ScorecardClassifier().fit(pd.DataFrame({"debt": debt, "saves": 1 * saves}), labels)
    number = card.rules_.set_index("factor")["rule"]["saves"]
    text = " ".join(card.export().split())
    assert (f"In rule {number}, a line has more points" in text) == is_explained


def test_an_interval_whose_ends_would_look_alike_gets_another_digit():
    assert with_interval(0.108, 0.1062, 0.1098) == "10.8% (10.6-11.0)"
    assert with_interval(0.108, 0.09, 0.13) == "11% (9-13)"


def test_a_wide_interval_of_a_low_rate_has_no_false_precision():
    assert with_interval(0.0059, 0.0001, 0.1626) == "0.59% (0.01-16)"
    assert with_interval(0.028, 0.024, 0.032) == "2.8% (2.4-3.2)"
