"""The scorecard: literal, honest, and at home wherever a tree is."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from imblearn.pipeline import make_pipeline
from samples import customers, noise, selected, split_off
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_validate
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
    load_model,
    save_model,
)

X, y = split_off(customers(2_000))
NEW_X, NEW_Y = split_off(customers(6_000, seed=1))
pytestmark = pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")


@pytest.fixture(scope="module")
def card():
    return ScorecardClassifier().fit(X, y)


@parametrize_with_checks([ScorecardClassifier(max_rules=3), AlertClassifier(max_rules=2)])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_it_is_short_and_beats_the_pruned_tree(card):
    tree = TreatmentClassifier().fit(X, y)
    ours, theirs = (roc_auc_score(NEW_Y, m.predict_proba(NEW_X)[:, 1]) for m in (card, tree))
    assert len(card.rules_) <= 12
    assert card._model.count_conditions() <= 25
    assert ours > max(theirs, 0.94)


def test_the_printed_numbers_are_the_model():
    card = ScorecardClassifier(ramps=False).fit(X, y)
    offset = re.search(r"2\^\(\((-?\d+) - total\) / 10\)", " ".join(card.export().split()))[1]
    totals = card.rules_["points"].to_numpy() @ selected(NEW_X, card.rules_["where"])
    by_hand = 1 / (1 + 2 ** ((int(offset) - totals) / 10))
    np.testing.assert_allclose(card.predict_proba(NEW_X)[:, 1], by_hand, rtol=1e-12)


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


@pytest.mark.parametrize("treatment", ["scorecard", "alerts", "soft", "smote"])
def test_every_reason_is_true_of_its_row(treatment):
    model = TreatmentClassifier(treatment).fit(X[:500], y[:500])
    rules, told = model.rules_.set_index("rule"), model.explain(NEW_X[:400])
    met = dict(zip(rules.index, selected(NEW_X[:400], rules["where"]), strict=True))
    by_words, checked = dict(zip(rules["conditions"], rules.index, strict=True)), 0
    for row, answer in told.iterrows():
        assert answer.trust != "solid" or met[answer.rule][row]
        for reason in answer.filter(like="reason").dropna():
            if rule := by_words.get(re.sub(r" \([-+][\d.]+\)$", "", reason)):
                checked += 1
                assert met[rule][row]
            else:  # a tree's row with a gap is told only what it does meet
                assert treatment in ("soft", "smote")
                assert NEW_X.loc[row].isna().any() or answer.trust == "unproven"
    assert checked > 10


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


def test_weights_are_copies():
    weights = np.random.default_rng(0).integers(0, 4, 400)
    rows = np.repeat(np.arange(400), weights)
    weighted = ScorecardClassifier().fit(X[:400], y[:400], sample_weight=weights)
    copied = ScorecardClassifier().fit(X.iloc[rows], y.iloc[rows])
    np.testing.assert_allclose(weighted.predict_proba(NEW_X), copied.predict_proba(NEW_X))


def test_groups_keep_a_memorised_class_from_being_solid():
    random = np.random.default_rng(0)
    patient = np.repeat(np.arange(60), 10)
    cells = random.normal(size=(60, 3))[patient] + random.normal(0, 0.001, (600, 3))
    labels = (random.random(60) < 0.3)[patient]
    plain, grouped = (ScorecardClassifier().fit(cells, labels, groups=g) for g in (None, patient))
    assert "solid" in list(plain.rules_["trust"])
    assert "solid" not in list(grouped.rules_["trust"])


def test_time_is_no_feature_and_identifiers_are_left_out():
    with pytest.warns(DisjunctWarning, match="ref"):
        card = ScorecardClassifier().fit(X.assign(ref=range(2_000)), y, time="joined")
    assert not card.rules_["conditions"].str.contains("joined|ref").any()
    assert "solid" in list(card.rules_["trust"])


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
    pipeline = make_pipeline(SMOTE(random_state=0), ScorecardClassifier(max_rules=4))
    scores = cross_validate(pipeline, X[:400], y[:400], cv=2, scoring={"ec": ec_scorer})
    assert (np.abs(scores["test_ec"]) <= 1).all()
    assert f"{card.rules_['points'][0]:+}" in card._repr_html_()


def test_the_command_gives_the_same_card_on_one_screen(cli, churn):
    printed = cli("fit churn.csv --target churn --treatment scorecard --out m.json").out
    card = ScorecardClassifier().fit(*split_off(churn))
    assert cli("rules m.json").out == card.export()
    assert card.export() in printed
    assert len(printed.splitlines()) <= 32
    cli("predict m.json churn.csv --reasons 2 --out scored.csv")
    told = card.explain(split_off(churn)[0], 2)
    assert (
        pd.read_csv("scored.csv")["reason_1"].fillna("").tolist()
        == told["reason_1"].fillna("").tolist()
    )
    assert '"version": 2' in Path("m.json").read_text()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"max_rules": 0}, "most rules must be"),
        ({"max_conditions": 1.5}, "whole number"),
        ({"budget": "150%"}, "budget"),
        ({"budget": 0.1, "cost_ratio": 3}, "only one of"),
        ({"extend": True}, "no rules to extend"),
    ],
)
def test_bad_options(settings, message):
    with pytest.raises(DisjunctError, match=message):
        ScorecardClassifier(**settings).fit(X[:100], y[:100])


def test_options_of_another_treatment_are_refused(cli, churn):
    assert "--treatment scorecard" in cli("fit churn.csv --max-rules 3 --out m.json", status=2).err
