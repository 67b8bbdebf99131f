"""Scorecards and alerts among scikit-learn's tools, and their settings."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from imblearn.pipeline import Pipeline
from samples import customers, selected, split_off
from sklearn.utils.estimator_checks import parametrize_with_checks

from disjunct import (
    SMOTE,
    AlertClassifier,
    DisjunctError,
    DisjunctWarning,
    ScorecardClassifier,
    TreatmentClassifier,
    audit_rules,
    ec_scorer,
    error_concentration,
    load_model,
    save_model,
)

X, y = split_off(customers(2_000))
NEW_X, NEW_Y = split_off(customers(6_000, seed=1))
pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")]


@pytest.fixture(scope="module")
def card():
    return ScorecardClassifier().fit(X, y)


NOT_REPEATS = {"check_sample_weight_equivalence_on_dense_data": "a weight is not more evidence"}


@parametrize_with_checks(
    [ScorecardClassifier(max_rules=3), AlertClassifier(max_rules=2)],
    expected_failed_checks=lambda _: NOT_REPEATS,
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_it_is_saved_audited_and_scored_like_a_tree(card, tmp_path):
    save_model(card, tmp_path / "card.json")
    loaded = load_model(tmp_path / "card.json")
    assert (type(loaded), loaded.export()) == (ScorecardClassifier, card.export())
    np.testing.assert_array_equal(loaded.predict_proba(NEW_X), card.predict_proba(NEW_X))
    pd.testing.assert_frame_equal(audit_rules(card, X, y), card.rules_)
    tested = audit_rules(card, X, y, X_test=NEW_X, y_test=NEW_Y).iloc[0]
    assert tested["precision"] == pytest.approx(
        (NEW_Y[selected(NEW_X, [tested["where"]])[0]] == tested["class"]).mean()
    )
    assert f"{card.rules_['points'][0]:+}" in card._repr_html_()


def test_a_cards_error_concentration_is_that_of_its_rules_sizes(card):
    """A rule's size is the training rows that it is named for and gets right."""
    trained, new = card.explain(X, 0), card.explain(NEW_X, 0)
    sizes = trained["rule"][trained["prediction"] == y].value_counts()
    by_hand = error_concentration(new["rule"].map(sizes).fillna(0), new["prediction"] == NEW_Y)
    assert ec_scorer(card, NEW_X, NEW_Y) == pytest.approx(by_hand)
    assert ec_scorer(Pipeline([("smote", SMOTE()), ("card", card)]), NEW_X, NEW_Y) == by_hand


def test_the_command_gives_the_same_card_on_one_screen(cli, churn):
    printed = cli("fit churn.csv --target churn --treatment scorecard --out m.json").out
    card = ScorecardClassifier().fit(*split_off(churn))
    assert cli("rules m.json").out == card.export()
    assert card.export() in printed
    assert len(printed.splitlines()) - printed.count("anything else") <= 32
    cli("predict m.json churn.csv --reasons 2 --out scored.csv")
    told = card.explain(split_off(churn)[0], 2)
    assert (
        pd.read_csv("scored.csv")["reason_1"].fillna("").tolist()
        == told["reason_1"].fillna("").tolist()
    )
    assert '"version": 4' in Path("m.json").read_text()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"max_rules": 0}, "most rules must be"),
        ({"max_conditions": 1.5}, "whole number"),
        ({"budget": "150%"}, "budget must be a share between 0 and 1"),
        ({"budget": 0.1, "cost_ratio": 3}, "only one of"),
        ({"extend": True}, "no rules to extend"),
    ],
)
def test_bad_options(settings, message):
    with pytest.raises(DisjunctError, match=message):
        ScorecardClassifier(**settings).fit(X[:100], y[:100])


def test_a_treatment_classifier_has_the_methods_of_what_it_holds(churn, tmp_path):
    X, y = split_off(churn)
    card = ScorecardClassifier().fit(X, y)
    save_model(TreatmentClassifier("scorecard").fit(X, y), tmp_path / "m.json")
    same = load_model(tmp_path / "m.json")
    assert isinstance(same, TreatmentClassifier)
    assert same.points(X, by_rule=True).tolist() == card.points(X, by_rule=True).tolist()
    assert same.what_if(X, ["age"]).equals(card.what_if(X, ["age"]))
    assert same._repr_html_() == card._repr_html_()
    assert hasattr(TreatmentClassifier("scorecard+smote"), "points")
    for other in (TreatmentClassifier(), TreatmentClassifier("alerts").fit(X, y)):
        assert not hasattr(other, "points")
        assert not hasattr(other, "what_if")


def test_a_fit_warns_at_the_callers_line_and_not_of_a_result(churn):
    X, y = split_off(churn)
    X["ref"] = [f"r{number}" for number in range(len(X))]
    with pytest.warns(DisjunctWarning) as caught:
        TreatmentClassifier("scorecard").fit(X, y)
    said = " ".join(str(each.message) for each in caught)
    assert "Ignored 'ref'" in said
    assert "full model" not in said
    assert {each.filename for each in caught} == {__file__}
    assert "ref" not in TreatmentClassifier("scorecard", keep=["ref"]).fit(X, y)._model.left_out


def test_options_of_another_treatment_are_refused(cli, churn):
    refused = cli("fit churn.csv --treatment pruned --max-rules 3", status=2)
    assert "--treatment scorecard" in refused.err
