"""What a model states, against fresh rows from a known population.

These are a few of the tables of `benchmarks/stated_figures.py`, and some hard ones.
"""

import numpy as np
import pandas as pd
import pytest
from samples import ROOT, split_off
from simulations import compare, draw

from disjunct import AlertClassifier, DisjunctWarning, ScorecardClassifier, TreatmentClassifier

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")]


@pytest.mark.parametrize(
    ("setting", "treatment"),
    [
        ("sampled negatives", "scorecard"),
        ("sampled negatives", "alerts"),
        ("sampled negatives", "pruned"),
        ("uneven weights", "scorecard"),
        ("copied negatives", "scorecard"),
        ("copied positives", "alerts"),
        ("a block of identical rows", "scorecard"),
        ("groups", "alerts"),
        ("a pattern that stops", "scorecard"),
        ("groups that come and go", "scorecard"),
        ("half of the cases lost", "scorecard"),
    ],
)
def test_the_promise_and_the_rules_hold(setting, treatment):
    tables = [
        compare(TreatmentClassifier(treatment, positive=1), draw(setting, seed))
        for seed in range(8)
    ]
    # Eight tables leave a standard error of up to 1.6 points. The faults were of 15 to 50.
    errors = pd.DataFrame([each.errors for each in tables]).mean()
    assert errors.abs().max() < 0.05
    rules = pd.concat([each.rules for each in tables])
    assert rules["is_covered"].mean() >= 0.8
    solid = rules[rules["trust"] == "solid"]
    assert len(solid) >= 2
    assert solid["is_wrong"].sum() <= 1


def test_the_lines_of_a_solid_table_state_their_own_rates_among_faint_rules():
    """The safest lines have a few dozen rows each, so it takes many tables to see their mean."""
    tables = [compare(ScorecardClassifier(), draw("faint causes", seed)) for seed in range(16)]
    lines = pd.concat([each.lines for each in tables])
    assert lines["is_covered"].mean() >= 0.9
    safest = lines[(lines["trust"] == "solid") & (lines["truth"] < 0.015)]
    assert len(safest) >= 4
    assert safest["rate"].mean() < 1.5 * safest["truth"].mean()


def test_a_block_of_identical_rows_counts_in_full():
    table = pd.read_csv(ROOT / "tests/cases/no-record-rows.csv")
    X, y = split_off(table, "bad")
    in_block = X.duplicated(keep=False).to_numpy()
    assert in_block.sum() == 300
    card = ScorecardClassifier().fit(X, y)
    predicted = card.predict_proba(X[in_block])[:, 1].mean()
    assert predicted == pytest.approx(y[in_block].mean(), abs=0.03)
    assert (card.rules_["trust"] == "solid").sum() >= 3


@pytest.mark.parametrize("treatment", ["scorecard", "alerts", "pruned"])
def test_a_rule_that_stopped_working_is_not_solid_and_says_when(treatment):
    random = np.random.default_rng(0)
    X = pd.DataFrame({"fee": random.random(6_000), "debt": random.random(6_000)}).round(2)
    day = np.arange(6_000) // 60
    works = (X["fee"] > 0.95) & (day < 60)
    y = 1 * (random.random(6_000) < np.where(works, 0.9, 0.02 + 0.15 * (X["debt"] > 0.7)))
    with pytest.warns(DisjunctWarning, match=r"fee.*stopped working around \w+ = (55|60|65)"):
        model = TreatmentClassifier(treatment).fit(X, y, time=day)
    rules = model.rules_
    on_fee = rules[rules["conditions"].str.contains("fee >") & (rules["class"] == 1)]
    assert "solid" not in list(on_fee["trust"])
    assert on_fee["precision"][on_fee["real_rows"].idxmax()] < 0.2


def test_alerts_on_noise_state_about_the_base_rate_and_one_figure():
    stated = []
    for seed in range(3):
        drawn = draw("nothing but noise", seed)
        rules = AlertClassifier().fit(drawn.X, drawn.y).rules_
        assert rules["precision"][0] == pytest.approx(rules["cumulative_precision"][0])
        assert "solid" not in list(rules["trust"])
        stated.append(rules["cumulative_precision"].iloc[-1] - drawn.y.mean())
    assert np.mean(stated) < 0.04
