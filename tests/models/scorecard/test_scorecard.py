"""The scorecard: short, literal and honest."""

import re

import numpy as np
import pandas as pd
import pytest
from by_hand import rows_by_line, totals_by_hand
from samples import customers, noise, selected, split_off
from sklearn.metrics import roc_auc_score

from disjunct import (
    DisjunctWarning,
    ScorecardClassifier,
    TreatmentClassifier,
)
from disjunct.rules.conditions import count_conditions

X, y = split_off(customers(2_000))
NEW_X, NEW_Y = split_off(customers(6_000, seed=1))
pytestmark = pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")


@pytest.fixture(scope="module")
def card():
    return ScorecardClassifier().fit(X, y)


@pytest.mark.slow
def test_it_is_short_and_beats_the_pruned_tree(card):
    tree = TreatmentClassifier().fit(X, y)
    ours, theirs = (roc_auc_score(NEW_Y, m.predict_proba(NEW_X)[:, 1]) for m in (card, tree))
    assert len(card.rules_) <= 12
    assert count_conditions(card._model.rules) <= 25
    assert ours > max(theirs, 0.94)


@pytest.mark.slow
@pytest.mark.parametrize("ramps", [True, False])
def test_the_printed_numbers_are_the_model(ramps):
    frame = X.assign(debt=np.random.default_rng(0).normal(size=2_000) + (y == "yes"))
    card = ScorecardClassifier(ramps=ramps).fit(frame, y)
    new = NEW_X.assign(debt=np.linspace(-5, 5, 6_000)).replace({"Zürich": "Bern"})
    new = new.mask(np.random.default_rng(0).random(new.shape) < 0.05)
    text = card.export()
    assert (" to +" in text or " to -" in text or " to 0" in text) == ramps
    offset = re.search(r"2\^\(\((-?\d+) - total\) / 10\)", " ".join(text.split()))[1]
    by_hand = 1 / (1 + 2 ** ((int(offset) - totals_by_hand(text, new)) / 10))
    np.testing.assert_allclose(card.predict_proba(new)[:, 1], by_hand, rtol=1e-9)


@pytest.mark.slow
def test_without_ramps_a_rule_gives_all_of_its_points_or_none():
    card = ScorecardClassifier(ramps=False).fit(X, y)
    totals = card.rules_["points"].to_numpy() @ selected(NEW_X, card.rules_["where"])
    np.testing.assert_array_equal(totals, totals_by_hand(card.export(), NEW_X))
    assert roc_auc_score(NEW_Y, totals) > 0.94


def test_a_lines_rows_and_rate_are_true(card):
    text = card.export()
    for (line, rows), (_, new) in zip(
        rows_by_line(text, X), rows_by_line(text, NEW_X), strict=True
    ):
        assert rows.sum() == line.rows
        if line.rows:
            assert line.low - 0.02 <= (NEW_Y[new] == "yes").mean() <= line.high + 0.02


@pytest.mark.slow
def test_a_rules_rows_are_those_that_its_condition_selects(card):
    assert selected(X, card.rules_["where"]).sum(axis=1).tolist() == list(card.rules_["real_rows"])


def test_stated_precisions_hold_on_new_rows(card):
    rules = card.rules_
    rows = selected(NEW_X, rules["where"])
    observed = [
        (NEW_Y[met] == label).mean() for met, label in zip(rows, rules["class"], strict=True)
    ]
    assert np.abs(rules["precision"] - observed).mean() < 0.03
    assert (rules["trust"] == "solid").sum() >= 4


def test_a_gap_can_be_the_condition():
    random = np.random.default_rng(0)
    labels = random.random(800) < 0.2
    debt = np.where(random.random(800) < np.where(labels, 0.7, 0.05), np.nan, random.random(800))
    frame = pd.DataFrame({"debt": debt, "other": random.random(800)})
    first = ScorecardClassifier().fit(frame, labels).rules_.iloc[0]
    assert (first["conditions"], first["trust"]) == ("debt is missing", "solid")


@pytest.mark.parametrize(("n_rows", "share"), [(600, 0.2), (200, 0.02)])
def test_noise_or_a_handful_of_positives_proves_nothing(n_rows, share):
    with pytest.warns(DisjunctWarning, match="Nothing is proven"):
        rules = ScorecardClassifier().fit(*noise(n_rows, share)).rules_
    assert len(rules) <= 3
    assert "solid" not in list(rules["trust"])


@pytest.mark.slow
def test_groups_keep_a_memorised_class_from_being_solid():
    random = np.random.default_rng(0)
    patient = np.repeat(np.arange(60), 10)
    cells = random.normal(size=(60, 3))[patient] + random.normal(0, 0.001, (600, 3))
    labels = (random.random(60) < 0.3)[patient]
    plain, grouped = (ScorecardClassifier().fit(cells, labels, groups=g) for g in (None, patient))
    assert "solid" in list(plain.rules_["trust"])
    assert "solid" not in list(grouped.rules_["trust"])


def test_time_is_no_feature_and_identifiers_are_left_out():
    with pytest.warns(DisjunctWarning, match="Ignored 'ref'"):
        card = ScorecardClassifier().fit(X.assign(ref=range(2_000)), y, time="joined")
    assert not card.rules_["conditions"].str.contains("joined|ref").any()
    assert "solid" in list(card.rules_["trust"])
