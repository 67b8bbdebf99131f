"""Rules are found on a sample of a long table, and counted on all of it."""

import gzip
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from by_hand import printed_lines, rows_by_line
from samples import accounts, payments, selected
from simulations import compare, draw

from disjunct import (
    AlertClassifier,
    ScorecardClassifier,
    TreatmentClassifier,
    load_model,
)
from disjunct.api.long_frames import Frame

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")]

CAUSES = ["calls", "fee", "plan", "age", "region"]
POLICY = {"columns": {"fee": {"direction": "up", "cuts": [40, 80], "required": True}}}


@pytest.fixture(autouse=True)
def _long(shortened):
    shortened()


def row_outside_the_sample(frame):
    sampled = Frame(frame, "left", is_training=True).sampling.rows
    return np.setdiff1d(frame.index, sampled)[0]


@pytest.mark.parametrize("kind", [ScorecardClassifier, AlertClassifier])
@pytest.mark.parametrize(
    ("settings", "roles"),
    [
        ({}, {}),
        ({"policy": POLICY}, {"groups": "customer"}),
        ({"rules": ["calls >= 3 AND age < 35"], "extend": True}, {"time": "day"}),
        ({"budget": 0.1}, {"sample_weight": "weight", "amount": "owed"}),
    ],
    ids=["plain", "policy and groups", "own rules and time", "weights and amounts"],
)
def test_each_rules_counts_are_a_databases(kind, settings, roles):
    frame = payments()[[*CAUSES, *roles.values(), "left"]]
    model = kind(**settings).fit(frame, "left", **roles)
    if "sample_weight" in roles:
        frame = frame[frame["weight"] > 0]
    rules = model.rules_
    assert len(rules) >= 2
    assert model._model.review.sample_rows <= 4_000
    rows = selected(frame, rules["where"])
    is_of_its_class = rules["class"].to_numpy()[:, None] == frame["left"].to_numpy()
    assert rows.sum(axis=1).tolist() == rules["real_rows"].tolist()
    assert (rows & is_of_its_class).sum(axis=1).tolist() == rules["real_size"].tolist()


def test_each_printed_line_has_the_rows_and_the_rate_of_the_whole_file(cli):
    frame = payments()[[*CAUSES, "left"]]
    frame.to_csv("long.csv", index=False)
    finished = cli("fit long.csv --treatment scorecard --out card.json")
    assert "20,000 rows" in finished.out + finished.err
    assert finished.err.count("Counting: 100% done.") == 1
    for line, rows in rows_by_line(finished.out, frame):
        assert (rows.sum(), frame["left"][rows].sum()) == (line.rows, line.positives)
        assert not line.rows or line.low <= line.positives / line.rows <= line.high


def test_every_format_and_frame_gives_one_card(cli):
    frame = payments()[[*CAUSES, "left"]]
    typed = pl.DataFrame(frame.to_dict("list"), nan_to_null=True)
    frame.to_csv("long.csv", index=False)
    Path("long.csv.gz").write_bytes(gzip.compress(Path("long.csv").read_bytes()))
    typed.write_parquet("long.parquet")
    Path("parts").mkdir()
    for number, part in enumerate(typed.iter_slices(7_000)):
        part.write_parquet(f"parts/{number}.parquet")

    cards = []
    for name in ("long.csv", "long.csv.gz", "long.parquet", "parts"):
        cli(f"fit {name} --treatment scorecard --out card.json")
        cards.append(load_model("card.json"))
    for X in (frame, typed, pl.scan_parquet("parts")):
        cards.append(ScorecardClassifier().fit(X, "left"))
    cards.append(ScorecardClassifier().fit(frame[CAUSES], frame["left"].to_numpy()))

    figures = ["where", "points", "real_rows", "precision", "trust"]
    new = frame[CAUSES].head(500)
    for card in cards[1:]:
        for name in figures:
            assert list(card.rules_[name]) == list(cards[0].rules_[name])
        assert printed_lines(card.export("text")) == printed_lines(cards[0].export("text"))
        assert np.array_equal(card.predict_proba(new), cards[0].predict_proba(new))


def test_the_probabilities_are_those_of_the_table_and_not_of_the_sample():
    X, y, _ = accounts(40_000, base=-5)
    new, _, truth = accounts(20_000, seed=1, base=-5)
    probabilities = ScorecardClassifier().fit(X, y).predict_proba(new)[:, 1]
    assert probabilities.mean() == pytest.approx(truth.mean(), rel=0.07)
    assert np.corrcoef(probabilities, truth)[0, 1] > 0.95


@pytest.mark.parametrize("treatment", ["scorecard", "alerts"])
@pytest.mark.parametrize("setting", ["independent rows", "uneven weights", "groups"])
def test_the_stated_figures_hold_on_fresh_rows(monkeypatch, setting, treatment):
    monkeypatch.setattr("simulations.N_ROWS", 24_000)
    tables = [
        compare(TreatmentClassifier(treatment, positive=1), draw(setting, seed))
        for seed in range(12)
    ]
    errors = pd.DataFrame([each.errors for each in tables]).mean()
    assert errors.abs().max() < 0.03
    rules = pd.concat([each.rules for each in tables])
    assert rules["is_covered"].mean() >= 0.85
    assert rules[rules["trust"] == "solid"]["is_wrong"].sum() <= 1


def test_a_counter_is_left_out_although_the_sample_has_holes_in_it(cli):
    frame = payments()[[*CAUSES, "left"]]
    frame.insert(0, "line", np.arange(len(frame)))
    frame.to_csv("long.csv", index=False)
    assert "'line'" in cli("fit long.csv --treatment alerts --out alerts.json").err
    assert "line" in load_model("alerts.json")._model.left_out


def test_a_rule_on_a_level_that_the_sample_lacks_is_still_counted():
    frame = payments()[[*CAUSES, "left"]]
    frame.loc[row_outside_the_sample(frame), "region"] = "island"
    rules = ["calls >= 3", "region = 'island'"]
    model = AlertClassifier(rules=rules).fit(frame, "left")
    assert model.rules_["real_rows"].tolist()[1] == 1


def test_a_bad_weight_outside_the_sample_is_refused(cli):
    frame = payments()[[*CAUSES, "weight", "left"]]
    frame.loc[row_outside_the_sample(frame), "weight"] = -1
    frame.to_csv("long.csv", index=False)
    error = cli("fit long.csv --treatment alerts --weight weight --out m.json", status=2).err
    assert "weight" in error
    assert "lines 2 to" in error
    assert not Path("m.json").exists()
