"""`evaluate` on a long table, against the same table held whole."""

import json
from functools import cache

import polars as pl
import pytest
from samples import payments

from disjunct import TreatmentClassifier, evaluate_model, save_model

pytestmark = pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")

CAUSES = ["calls", "fee", "plan", "age", "region"]
EXACT = ["rows", "positives", "flagged", "base_rate", "precision", "tp_rate", "confusion"]
OF_BINNED_SCORES = ["auc", "average_precision", "brier", "expected_base_rate", "expected_auc"]


@cache
def fitted(treatment, amount=None):
    frame = payments(3_000, seed=5)[[*CAUSES, *filter(None, [amount]), "left"]]
    return TreatmentClassifier(treatment, budget=0.1).fit(frame, "left", amount=amount)


def whole_and_streamed(shortened, model, frame, y="left", **options):
    whole = evaluate_model(model, frame, y, **options)
    shortened()
    streamed = evaluate_model(model, frame, y, **options)
    assert whole["sample_rows"] is None
    assert streamed["sample_rows"] <= 4_000
    return whole, streamed


def assert_same(whole, streamed, names, tolerance=1e-7):
    for name in names:
        assert streamed[name] == pytest.approx(whole[name], abs=tolerance), name


def assert_same_figures(whole, streamed):
    assert_same(whole, streamed, EXACT)
    assert_same(whole, streamed, OF_BINNED_SCORES, tolerance=5e-4)
    for ours, theirs in zip(streamed["rules"], whole["rules"], strict=True):
        assert_same(theirs, ours, ["rows", "correct", "share", "observed"])
        for band, their_band in zip(ours["bands"], theirs["bands"], strict=True):
            assert_same(their_band, band, ["rows", "rate"])


@pytest.mark.slow
@pytest.mark.parametrize("treatment", ["scorecard", "alerts", "pruned"])
@pytest.mark.parametrize("weight", [None, "weight"])
def test_counts_and_rates_are_those_of_all_rows(shortened, treatment, weight):
    whole, streamed = whole_and_streamed(
        shortened, fitted(treatment), payments(), by="day", sample_weight=weight, groups="customer"
    )
    assert_same_figures(whole, streamed)
    assert len(whole["groups"]) == 6
    for ours, theirs in zip(streamed["groups"], whole["groups"], strict=True):
        assert ours["group"] == theirs["group"]
        assert_same_figures(theirs, ours)


@pytest.mark.slow
@pytest.mark.parametrize("labelled_share", [0, 0.7])
def test_rows_without_labels(shortened, labelled_share):
    frame = payments()
    frame["left"] = frame["left"].where(frame.index < labelled_share * len(frame))
    y = "left" if labelled_share else None
    assert_same_figures(*whole_and_streamed(shortened, fitted("scorecard"), frame, y))


@pytest.mark.slow
def test_amounts_protected_columns_and_a_rival(shortened):
    whole, streamed = whole_and_streamed(
        shortened,
        fitted("scorecard", amount="owed"),
        payments(),
        protected="sex",
        against=fitted("alerts"),
    )
    assert_same(whole, streamed, ["amount_caught", "largest_amounts_caught"], tolerance=1e-3)
    assert streamed["amount_caught_low"] < whole["amount_caught"] < streamed["amount_caught_high"]
    swapped = ["newly_flagged", "newly_flagged_rate", "no_longer_flagged", "flagged", "recall"]
    assert_same(whole["against"], streamed["against"], swapped)
    assert_same(whole["against"], streamed["against"], ["auc", "auc_gain"], tolerance=5e-4)
    assert len(whole["fairness"]) == 2
    for ours, theirs in zip(streamed["fairness"], whole["fairness"], strict=True):
        assert_same(theirs, ours, ["rows", "flagged", "impact_ratio", "fp_rate", "fn_rate"])


def test_a_decayed_rule_raises_the_alarm_and_steady_rows_do_not(shortened):
    model = fitted("scorecard")
    frame = payments()
    shortened()
    assert not evaluate_model(model, frame, "left")["alarm"]
    frame["calls"] = frame["calls"].to_numpy()[::-1]
    decayed = [
        rule["conditions"]
        for rule in evaluate_model(model, frame, "left")["rules"]
        if rule["status"] == "decayed"
    ]
    assert any("calls" in conditions for conditions in decayed)


def test_the_command_and_a_lazy_frame_agree(shortened, cli):
    save_model(fitted("scorecard"), "card.json")
    payments().to_csv("long.csv", index=False)
    shortened()
    command = json.loads(cli("evaluate card.json long.csv --by plan --json").out)
    lazy = evaluate_model("card.json", pl.scan_csv("long.csv"), "left", by="plan")
    assert command["sample_rows"] == lazy["sample_rows"] == 4_000
    assert command["verdict"] == lazy["verdict"]
    assert_same_figures(command, lazy)
