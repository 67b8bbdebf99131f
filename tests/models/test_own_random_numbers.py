"""A column from NumPy's seed 0 is noise like any other, wherever rows are drawn at random."""

import numpy as np
import pytest
from samples import accounts

from disjunct import find_errors, load_model

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")]


def with_noise(n_rows, **effects):
    X, y, truth = accounts(n_rows, seed=5, **effects)
    return X.assign(noise=np.random.default_rng(0).random(n_rows)), y, truth


def conditions():
    return " ".join(load_model("m.json").rules_["conditions"])


def test_in_the_sample_of_a_long_table(cli, shortened):
    shortened()
    X, y, _ = with_noise(7_000)
    X.assign(left=y).to_csv("t.csv", index=False)
    assert "The table is long" in cli("fit t.csv --out m.json").err
    assert "calls" in conditions()
    assert "noise" not in conditions()


def test_in_the_rows_that_a_card_searches(cli):
    X, y, _ = with_noise(20_000, base=-4.5)
    X.assign(week=X.index // 500, left=y).to_csv("t.csv", index=False)
    cli("fit t.csv --time week --out m.json")  # which keeps the rows in their order
    assert "calls" in conditions()
    assert "noise" not in conditions()


@pytest.mark.parametrize("n_rows", [6_000, 20_000])
def test_in_the_search_for_errors(n_rows):
    X, y, truth = with_noise(n_rows)
    scores = np.where(X.region == "east", truth / 4, truth)
    segments = find_errors(X, y, scores)["segments"]
    assert "east" in segments[0]["where"]
    assert not any("noise" in each["where"] for each in segments)
