"""Where any model goes wrong."""

import json
from pathlib import Path

import numpy as np
import pytest
from samples import customers, selected, split_off

from disjunct import DisjunctError, find_errors

NEW_X, NEW_Y = split_off(customers(3_000, seed=1))
pytestmark = pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")


def predictions(weak):
    """Wrong in 5% of the rows, and in half of the weak ones."""
    wrong = np.random.default_rng(0).random(len(NEW_Y)) < np.where(weak, 0.5, 0.05)
    return np.where((NEW_Y == "yes") != wrong, "yes", "no")


def test_a_planted_segment_comes_first(cli):
    weak = ((NEW_X.city == "Zürich") & (NEW_X.age >= 50)).to_numpy()
    found = find_errors(NEW_X, NEW_Y, predictions(weak))
    first = found["segments"][0]
    assert (selected(NEW_X, [first["where"]])[0] == weak).mean() > 0.98
    assert first["error_rate_low"] < 0.5 < first["error_rate_high"]
    NEW_X.assign(churn=NEW_Y, said=predictions(weak)).to_csv("t.csv", index=False)
    line = "errors t.csv --target churn --prediction said"
    assert json.loads(cli(f"{line} --json --out page.html").out) == found.to_dict()
    assert "Zürich" in cli(line).out
    assert "Zürich" in Path("page.html").read_text(encoding="utf-8")


def test_even_errors_are_called_even():
    found = find_errors(NEW_X, NEW_Y, predictions(False))
    assert found["segments"] == []
    assert all("spread evenly" in sentence for sentence in found["verdict"])


@pytest.mark.parametrize(
    ("cells", "message"),
    [("maybe", "not a class"), (3.5, "neither classes"), (np.nan, "no values")],
)
def test_predictions_that_do_not_fit(cells, message):
    with pytest.raises(DisjunctError, match=message):
        find_errors(NEW_X, NEW_Y, np.full(len(NEW_Y), cells))
