"""A card that is written as a policy, and fitted again."""

import tomllib

import numpy as np
import pandas as pd
import pytest
from samples import ROOT, applicants, split_off
from sklearn.base import clone

from disjunct import ScorecardClassifier, load_model, save_model

X, y = split_off(applicants(3_000), "bad")
OTHER_X, OTHER_Y = split_off(applicants(1_000, seed=1), "bad")
ODD_X = OTHER_X.mask(np.random.default_rng(0).random(OTHER_X.shape) < 0.2)
ODD_X.loc[::9, "job"] = "unseen"
STEERED = {
    "debt": {"direction": "up", "missing": "worst", "label": 'Debt "ratio"', "code": 4},
    "income": {"direction": "down", "cuts": [30_000, 60_000], "missing": "average"},
    "months": {"special": [-9], "direction": "up"},
    "job": {"order": ["manager", "office", "sales"], "direction": "up"},
    "opened": {"cuts": ["2021-09-01"]},
    "sex": {"protected": True},
}
CARDS = {
    "free": ScorecardClassifier(),
    "no ramps": ScorecardClassifier(ramps=False),
    "steered": ScorecardClassifier(policy={"columns": STEERED}),
    "scale": ScorecardClassifier(policy={"columns": STEERED, "scale": {"odds": 19}}),
    "pocket": ScorecardClassifier(6, policy={"card": {"max_points": 3}}),
    "steered pocket": ScorecardClassifier(policy={"columns": STEERED, "card": {"max_points": 5}}),
    "groups": ScorecardClassifier(
        policy={"columns": {"job": {"groups": [["office", "manager"], ["none"]]}}}
    ),
    "own rules": ScorecardClassifier(rules=["debt > 40 OR job = 'none'"], extend=True),
}
pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")]


@pytest.mark.parametrize("kind", CARDS)
def test_read_back_it_gives_the_same_scores_whatever_the_rows(kind):
    card = clone(CARDS[kind]).fit(X, y)
    policy = tomllib.loads(card.export("policy"))
    again = ScorecardClassifier(policy=policy).fit(OTHER_X, OTHER_Y)
    np.testing.assert_allclose(again.points(ODD_X), card.points(ODD_X), atol=1e-9)
    np.testing.assert_allclose(again.predict_proba(ODD_X), card.predict_proba(ODD_X), atol=1e-9)
    assert sorted(again.export("policy").splitlines()) == sorted(card.export("policy").splitlines())


@pytest.mark.parametrize("version", ["v2", "v3"])
def test_a_saved_card_reads_back_too(cli, churn, version):
    path = ROOT / "tests/fixtures" / version / "model-scorecard.json"
    cli("rules --format policy --out p.toml", path)
    cli("fit churn.csv --target churn --policy p.toml --out m.json")
    cli("predict m.json churn.csv --out new.csv")
    cli("predict --out old.csv", path, "churn.csv")
    np.testing.assert_allclose(*(pd.read_csv(f"{n}.csv").probability for n in ("new", "old")))


def test_an_edit_changes_what_it_says_and_no_more():
    card = clone(CARDS["scale"]).fit(X, y)
    policy = tomllib.loads(card.export("policy"))
    policy["columns"]["income"]["points"][0] -= 10
    edited = ScorecardClassifier(policy=policy).fit(X, y)
    np.testing.assert_allclose(
        edited.points(X) - card.points(X), -10 * (X.income < 30_000), 0, 1e-9
    )


@pytest.mark.parametrize("kind", ["scale", "steered pocket"])
def test_a_saved_model_keeps_its_policy(tmp_path, kind):
    card = clone(CARDS[kind]).fit(X, y)
    save_model(card, tmp_path / "m.json")
    loaded = load_model(tmp_path / "m.json")
    assert loaded.export("policy") == card.export("policy")
    assert loaded.explain(ODD_X, 4).equals(card.explain(ODD_X, 4))
    assert clone(loaded).fit(X, y).points(X).tolist() == card.points(X).tolist()
