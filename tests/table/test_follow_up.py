"""Cases that are not over yet: their labels, their weights, and what a model then states."""

import json
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from samples import accounts, split_off
from sklearn.naive_bayes import GaussianNB

from disjunct import (
    DisjunctError,
    DisjunctWarning,
    ScorecardClassifier,
    evaluate_model,
    load_model,
    run_study,
)
from disjunct.table.follow_up import Cases, outcomes_by
from disjunct.table.schema import Column

pytestmark = pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")

FLAGS = "--target left --follow-up months --horizon 12"


def loans(n_rows=8_000, seed=0, lost_by=None):
    """With each row's true chance by 12 months. About half are cut short."""
    X, _, truth = accounts(n_rows, seed)
    random = np.random.default_rng(seed + 1)
    until_event = np.ceil(-12 * random.exponential(size=n_rows) / np.log1p(-truth))
    until_lost = np.ceil(random.exponential(15, n_rows))
    if lost_by == "start":
        X["start"] = random.integers(24, size=n_rows)
        until_lost = 24 - X.start
    elif lost_by:
        until_lost = np.ceil(until_lost * np.where(X[lost_by] == X[lost_by].min(), 0.5, 1.5))
    months = np.minimum(until_event, until_lost)
    return X.assign(months=months, left=1 * (until_event <= until_lost)), truth


def fitted(table, max_rules=12, **options):
    X, y = split_off(table, "left")
    return ScorecardClassifier(max_rules).fit(X, y, follow_up="months", horizon=12, **options)


@given(st.lists(st.tuples(st.integers(0, 9), st.booleans(), st.integers(1, 3)), max_size=40))
def test_the_weights_and_the_rate_are_those_of_scikit_survival(drawn):
    """It takes no weights of the user's, so there a case is repeated."""
    kaplan_meier = pytest.importorskip("sksurv.nonparametric").kaplan_meier_estimator
    lengths, has_event, own = np.array([*drawn, *[(8, False, 1)] * 10]).T
    has_event = has_event == 1

    def chance_beyond(moments, reverse):
        times, chances = kaplan_meier(
            has_event.repeat(own), 1.0 * lengths.repeat(own), reverse=reverse
        )
        return np.append(1, chances)[np.searchsorted(times, moments, side="right")]

    assume(chance_beyond(5.9, reverse=True) >= 0.1)
    found = outcomes_by(6, Cases(Column("t"), 1.0 * lengths, has_event, 1.0 * own))
    is_over = has_event | (lengths >= 6)
    chances = chance_beyond(np.minimum(lengths, 6) - 0.1, reverse=True)
    np.testing.assert_allclose(found.weights, is_over / chances)
    rate = np.average(found.is_positive, weights=own * found.weights)
    assert rate == pytest.approx(1 - chance_beyond(6, reverse=False))


@pytest.mark.slow
@pytest.mark.parametrize("lost_by", [None, "start"])
def test_the_probabilities_are_right_where_plain_labels_make_them_too_low(lost_by):
    table, truth = loans(30_000, lost_by=lost_by)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        card = fitted(table, time="start" if lost_by else None)
    assert not [each for each in caught if "followed depends" in str(each.message)]
    assert card._model.recency is None
    assert "months" in card._model.left_out
    probabilities = card.predict_proba(table)[:, 1]
    assert card._model.baseline.base_rate == pytest.approx(truth.mean(), abs=0.01)
    assert probabilities.mean() == pytest.approx(truth.mean(), abs=0.01)
    assert np.abs(probabilities - truth).mean() < 0.02
    assert (table.left & (table.months <= 12)).mean() < truth.mean() - 0.025


@pytest.mark.slow
def test_the_command_says_what_it_did_and_later_rows_are_read_alike(cli):
    table, _ = loans()
    later, truth = loans(20_000, seed=7)
    table.to_csv("t.csv", index=False)
    later.to_csv("later.csv", index=False)
    said = cli(f"fit t.csv {FLAGS} --treatment scorecard --test later.csv --out m.json")
    n_lost = ((table.left == 0) & (table.months < 12)).sum()
    assert f"Left out {n_lost:,} of 8,000 cases" in said.err
    assert f"came later: {((table.left == 1) & (table.months > 12)).sum()} events" in said.err
    assert said.out.startswith("Scorecard for left = 1 by months = 12.")
    np.testing.assert_array_equal(
        load_model("m.json").predict_proba(later), fitted(table).predict_proba(later)
    )

    found = json.loads(cli("evaluate m.json later.csv --json").out)
    assert found["base_rate"] == pytest.approx(truth.mean(), abs=0.01)
    assert not found["alarm"]
    assert (
        json.loads(Path("m.json").read_text())["review"]["test"]["base_rate"] == found["base_rate"]
    )
    X, y = split_off(later, "left")
    by_array = evaluate_model("m.json", X.drop(columns="months"), y, follow_up=X.months.to_numpy())
    assert by_array.verdict == evaluate_model("m.json", X, y).verdict == found["verdict"]
    assert "These rows flatter the model" in cli("evaluate m.json t.csv").out

    cli("fit later.csv --from m.json --out new.json")
    assert load_model("new.json").predict_proba(X)[:, 1].mean() == pytest.approx(
        truth.mean(), abs=0.01
    )
    later.drop(columns="months").to_csv("bare.csv", index=False)
    assert "These rows lack that column" in cli("evaluate m.json bare.csv").err
    assert "by 12, and not by 6" in cli("evaluate m.json later.csv --horizon 6", status=2).err
    assert "Flagged" in cli("predict m.json bare.csv --out s.csv").err


@pytest.mark.slow
def test_each_group_of_an_evaluation_has_its_own_chances():
    card = fitted(loans()[0])
    later, truth = loans(60_000, seed=3, lost_by="region")
    found = evaluate_model(card, *split_off(later, "left"), by="region")
    for group in found.groups:
        assert group["base_rate"] == pytest.approx(
            truth[later.region == group["group"]].mean(), abs=0.012
        )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("column", "is_told"), [("plan", True), ("calls", True), ("region", False)]
)
def test_follow_up_that_depends_on_a_column_of_the_card_is_warned_of(column, is_told):
    table, _ = loans(lost_by=column)
    with pytest.warns(DisjunctWarning) as caught:
        card = fitted(table, max_rules=3)
    assert (column in card.export()) == is_told
    told = [str(each.message) for each in caught if "followed depends on" in str(each.message)]
    assert [text.split(".")[0].split()[-1] for text in told] == [repr(column)] * is_told


@pytest.mark.slow
def test_models_of_different_horizons_are_not_compared():
    table, _ = loans(2_000)
    X, y = split_off(table, "left")
    sooner = ScorecardClassifier().fit(X, y, follow_up="months", horizon=6)
    with pytest.raises(DisjunctError, match="by 12 and the other predicts the event by 6"):
        evaluate_model(fitted(table), X, y, against=sooner)


def test_cases_without_a_start_still_count():
    table, truth = loans(20_000)
    starts = np.where(np.arange(len(table)) % 2, np.arange(len(table)), np.nan)
    has_event = (table.left == 1).to_numpy()
    ones = np.ones(len(table))
    cases = Cases(Column("months", "numeric"), table.months.to_numpy(), has_event, ones, starts)
    found = outcomes_by(12, cases)
    undated = np.isnan(starts)
    rate = np.average(found.is_positive[undated], weights=found.weights[undated])
    assert rate == pytest.approx(truth.mean(), abs=0.015)


def test_a_study(cli):
    table, truth = loans(3_000)
    table.to_csv("t.csv", index=False)
    said = cli(f"study t.csv {FLAGS} --treatments pruned --folds 3 --repeats 1 --out study")
    assert "--follow-up months --horizon 12" in said.out
    X, y = split_off(table[["fee", "age", "months", "left"]], "left")
    options = {"horizon": 12, "folds": 3, "repeats": 1}
    study = run_study(X.drop(columns="months"), y, [GaussianNB()], follow_up=X.months, **options)
    assert study.to_dict()["data"]["weighted_rate"] == pytest.approx(truth.mean(), abs=0.02)
    with pytest.raises(DisjunctError, match="with 'months', which"):
        run_study(X, y, [GaussianNB()], follow_up="months", **options)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--follow-up months", "Give --follow-up and --horizon"),
        ("--horizon 12", "Give --follow-up and --horizon"),
        ("--follow-up months --horizon 0", "above 0"),
        ("--follow-up months --horizon 48", "too few to stand for the rest"),
        ("--follow-up months --horizon 900", "Only 0 of 2,000 cases reach"),
        ("--follow-up plan --horizon 12", "does not hold numbers"),
        ("--follow-up fee --horizon 12", "missing or negative in 1 row"),
        ("--follow-up left --horizon 12", "cannot also be the length"),
    ],
)
def test_refusals(cli, flags, message):
    table, _ = loans(2_000)
    table.loc[3, "fee"] = np.nan
    table.to_csv("t.csv", index=False)
    assert message in cli(f"fit t.csv --target left {flags} --out m.json", status=2).err


@pytest.mark.slow
def test_finished_cases_change_nothing():
    X, y, _ = accounts()
    plain = ScorecardClassifier().fit(X, y)
    followed = ScorecardClassifier().fit(X, y, follow_up=pd.Series(np.where(y, 3, 12)), horizon=12)
    np.testing.assert_array_equal(followed.predict_proba(X), plain.predict_proba(X))
