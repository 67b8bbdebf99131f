"""Where any model goes wrong."""

import json
from pathlib import Path

import numpy as np
import pytest
from samples import accounts, customers, selected, split_off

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


@pytest.mark.slow
def test_true_probabilities_seldom_get_a_segment():
    n_found = sum(bool(find_errors(*accounts(2_000, seed)).segments) for seed in range(60))
    assert n_found <= 3


@pytest.mark.slow
@pytest.mark.parametrize(("factor", "kind"), [(1 / 4, "misses"), (3, "false alarms")])
def test_scores_that_are_off_in_one_segment(cli, factor, kind):
    X, y, truth = accounts(6_000, base=-4.5)
    weak = ((X.region == "west") & (X.age < 50)).to_numpy()
    scores = np.where(weak, truth * factor, truth).clip(0, 0.99)
    found = find_errors(X, y, scores)
    first = found.segments[0]
    inside = selected(X, [first["where"]])[0]
    assert first["kind"] == kind
    assert (inside & weak).sum() / (inside | weak).sum() > 0.8
    assert (first["rows"], first["observed"]) == (inside.sum(), y[inside].sum())
    assert first["expected"] == pytest.approx(scores[inside].sum())

    X.assign(left=y, score=scores).to_csv("t.csv", index=False)
    line = "errors t.csv --target left --prediction score"
    assert json.loads(cli(f"{line} --json").out)["segments"][0]["where"] == first["where"]
    assert f"{first['observed']} of its {first['rows']} are positive" in cli(line).out.replace(
        " rows", ""
    )


@pytest.mark.parametrize("scale", ["balanced", "points"])
def test_scores_that_are_no_probabilities_are_mapped_first(scale):
    X, y, truth = accounts(6_000)

    def segments(probabilities):
        odds = probabilities / (1 - probabilities)
        if scale == "points":
            return find_errors(X, y, 500 + 30 * np.log(odds), threshold=450).segments
        return find_errors(X, y, 7 * odds / (1 + 7 * odds)).segments

    assert segments(truth) == []
    assert segments(np.where(X.region == "west", truth / 4, truth))[0]["conditions"] == (
        "region = west"
    )


def test_a_long_table_is_searched_on_a_sample_without_bias():
    X, y, truth = accounts(60_000, base=-5.5)
    assert find_errors(X, y, truth).segments == []
    too_low = np.where(X.region == "west", truth / 3, truth)
    assert find_errors(X, y, too_low).segments[0]["conditions"] == "region = west"
