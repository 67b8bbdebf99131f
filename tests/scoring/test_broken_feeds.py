"""`predict` warns of a broken feed, and hardly ever of rows like those of training."""

import warnings

import numpy as np
import pytest
from samples import accounts

from disjunct import AlertClassifier, ScorecardClassifier, TreatmentClassifier, save_model

X, y, _ = accounts(4_000)
NEW = accounts(2_000, seed=1)[0]
pytestmark = pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")

BREAKS = {
    "all 0": lambda cells: 0 * cells,
    "blank but for one": lambda cells: cells.where(cells.index == 7),
    "a hundredfold": lambda cells: 100 * cells,
    "a hundredth": lambda cells: cells / 100,
    "half blank": lambda cells: cells.where(cells.index % 2 == 0),
}


def warnings_of(model, rows):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        model.predict(rows)
    return [str(each.message) for each in caught]


@pytest.fixture(scope="module", params=["scorecard", "alerts", "smote"])
def model(request):
    return TreatmentClassifier(request.param).fit(X, y)


@pytest.mark.slow
@pytest.mark.parametrize("fault", BREAKS)
def test_the_column_is_named_with_the_share_flagged_beside_the_promise(model, fault):
    rows = NEW.assign(calls=BREAKS[fault](NEW.calls))
    column, share = warnings_of(model, rows)
    assert column.startswith("Column 'calls'")
    assert "where it promised" in share
    assert float(share.split()[3][:-1]) == pytest.approx(100 * model.predict(rows).mean(), abs=0.6)


def test_a_level_that_is_stuck(model):
    assert "100% of its cells are 'annual'" in warnings_of(model, NEW.assign(plan="annual"))[0]


def test_a_column_that_was_mostly_0_and_now_always_is():
    rare = X.assign(calls=X.calls * (X.calls >= 4))
    card = ScorecardClassifier().fit(rare, y)
    assert "Column 'calls'" in warnings_of(card, NEW.assign(calls=0))[0]


@pytest.mark.slow
@pytest.mark.parametrize("fault", BREAKS)
def test_an_input_of_an_expression_is_named(fault):
    alerts = AlertClassifier(rules=["fee / age > 2 AND calls * 2 + age > 30"]).fit(X, y)
    column, _ = warnings_of(alerts, NEW.assign(fee=BREAKS[fault](NEW.fee)))
    assert column.startswith("Column 'fee'")


def test_the_share_flagged_is_told_when_no_one_column_is_far():
    alerts = AlertClassifier(rules=["calls >= 4 AND age < 35"]).fit(X, y)
    both = NEW.assign(calls=np.sort(NEW.calls), age=np.sort(NEW.age)[::-1])
    (share,) = warnings_of(alerts, both)
    assert "where it promised" in share


def test_the_command_says_the_same_as_it_streams(cli, model):
    save_model(model, "m.json")
    rows = NEW.assign(calls=0)
    rows.to_csv("new.csv", index=False)
    said = " ".join(cli("predict m.json new.csv").err.split())
    assert all(text in said for text in warnings_of(model, rows))
    NEW.to_csv("new.csv", index=False)
    assert cli("predict m.json new.csv").err == ""


@pytest.mark.slow
def test_unchanged_rows_seldom_get_a_warning():
    warned = []
    for fit, n_trained in enumerate([300, 300, 1_000, 4_000]):
        card = ScorecardClassifier().fit(*accounts(n_trained, fit, base=-3)[:2])
        for run, n_rows in enumerate([3, 10, 30, 300, 5_000] * 20):
            warned.append(bool(warnings_of(card, accounts(n_rows, 100 * (fit + 1) + run)[0])))
    assert np.mean(warned) <= 0.01
