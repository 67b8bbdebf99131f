"""A refresh changes what the new rows ask for, and nothing else."""

import copy
import json
import tomllib
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from samples import ROOT, SHARED, accounts, applicants, needs_shared, selected, split_off
from sklearn.metrics import roc_auc_score

from disjunct import (
    AlertClassifier,
    DisjunctError,
    DisjunctWarning,
    ScorecardClassifier,
    TreatmentClassifier,
    evaluate_model,
    load_model,
    save_model,
)
from disjunct.policy.reading import read_policy

X, y, _ = accounts(5_000)
pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")]


@pytest.fixture(scope="module")
def card():
    return ScorecardClassifier().fit(X, y)


@pytest.fixture(scope="module")
def alerts():
    return AlertClassifier("10%", max_conditions=2).fit(X, y)


def later(**changed):
    return accounts(5_000, seed=1, **changed)[:2]


def lines(model):
    return list(zip(model.rules_["conditions"], model.rules_["points"], strict=True))


def changed_rules(model):
    return [(each["change"], each["conditions"]) for each in model.changes_ if each["conditions"]]


@pytest.mark.parametrize("kind", [ScorecardClassifier, AlertClassifier])
def test_rows_like_the_earlier_ones_change_nothing(kind):
    is_same = []
    for seed in range(10):
        old = kind().fit(*accounts(1_500, seed)[:2])
        new = old.refresh(*accounts(1_500, 100 + seed)[:2])
        is_same.append(new.changes_ == [])
        if not new.changes_:
            assert new.explain(X).drop(columns="trust").equals(old.explain(X).drop(columns="trust"))
    assert np.mean(is_same) >= 0.9


@pytest.mark.parametrize(
    ("changed", "change", "column"),
    [
        ({"calls": 0}, "retired", "calls"),
        ({"plan": 2.6, "base": -4.8}, "points", "plan"),
        ({"region": 1.5}, "added", "region"),
    ],
)
def test_only_what_changed_is_changed(card, changed, change, column):
    new = card.refresh(*later(**changed))
    ((found, conditions),) = changed_rules(new)
    assert (found, column in conditions) == (change, True)
    others = [line for line in lines(card) if column not in line[0]]
    assert [line for line in lines(new) if column not in line[0]] == others

    rows, labels, _ = accounts(40_000, seed=2, **changed)
    fresh = ScorecardClassifier().fit(*later(**changed))
    aucs = [roc_auc_score(labels, each.predict_proba(rows)[:, 1]) for each in (new, fresh)]
    assert aucs[0] > aucs[1] - 0.005
    found = evaluate_model(new, rows, labels)
    assert not found.alarm
    assert found.auc == pytest.approx(new._model.review.folds.ranking.auc.value, abs=0.025)


def test_a_rule_that_has_reversed_is_retired_and_no_stand_in_brings_it_back():
    def with_a_stand_in(seed, **changed):
        rows, labels, _ = accounts(5_000, seed, **changed)
        return rows.assign(born=2025 - rows.age + rows.index % 3), labels

    rows, labels = with_a_stand_in(0)
    old = ScorecardClassifier().fit(rows.assign(born=0), labels)
    new = old.refresh(*with_a_stand_in(1, young=-1.5))
    assert [change for change, _ in changed_rules(new)] == ["retired"]
    assert "reversed" in new.changes_[0]["text"]
    assert not {"age", "born"} & set(" ".join(new.rules_["factor"]).split())

    # If the next period bears it out, it has lasted.
    again = new.refresh(*with_a_stand_in(2, young=-1.5))
    assert [change for change, _ in changed_rules(again)] == ["added"]
    swung_back = new.refresh(*with_a_stand_in(2))
    assert changed_rules(swung_back) == []
    assert changed_rules(swung_back.refresh(*with_a_stand_in(3))) != []


def test_the_promise_allows_for_how_the_earlier_card_fared(card):
    rows, labels = later(young=-1.5)
    with pytest.warns(DisjunctWarning, match="may change as much again"):
        new = card.refresh(rows, labels)
    fared = roc_auc_score(labels, card.predict_proba(rows)[:, 1])
    in_folds = new._model.review.folds.ranking.auc.value
    assert in_folds > fared + 0.05
    promised = evaluate_model(new, *accounts(500, 2)[:2]).promised["auc"]
    assert promised == pytest.approx((fared + in_folds) / 2)


@needs_shared
def test_fraud_is_not_ruined_by_its_months():
    frame = pd.read_excel(SHARED / "data/real/fraud.xlsx").drop(columns="PolicyNumber")
    first, second, third = (
        split_off(frame[frame.Year == year].drop(columns="Year"), "FraudFound_P")
        for year in (1994, 1995, 1996)
    )
    found = evaluate_model(ScorecardClassifier().fit(*first).refresh(*second), *third)
    assert found.auc > 0.77
    assert found.promised["auc"] < found.auc + 0.02


@pytest.mark.parametrize("keep", [None, "rules"])
@pytest.mark.parametrize("new_name", ["month to month", None])
@pytest.mark.parametrize("level", ["monthly", "annual"])
def test_points_without_rows_stay_as_they_were(card, level, new_name, keep):
    rows, labels = later()
    new = card.refresh(rows.assign(plan=rows.plan.replace({level: new_name})), labels, keep)
    plans = rows[:1].loc[[0, 0, 0]].assign(plan=["monthly", "annual", "two-year"])
    assert np.diff(new.points(plans)) == pytest.approx(np.diff(card.points(plans)), abs=3)
    if keep is None and level == "monthly":
        assert new.predict_proba(plans) == pytest.approx(card.predict_proba(plans), abs=0.02)
        assert new.points(plans.assign(plan=new_name))[0] == pytest.approx(
            new.points(plans)[0], abs=4
        )


def test_a_column_without_rows_keeps_its_rules_while_others_change(card, alerts):
    rows, labels = later(region=1.5)
    rows = rows.assign(calls=np.nan)
    new = card.refresh(rows, labels)
    assert "region" in set(new.rules_["factor"])
    assert next(line for line in lines(card) if "calls" in line[0]) in lines(new)
    kept = alerts.refresh(rows, labels, keep="rules")
    first = selected(X, alerts.rules_["where"])[0]
    assert "calls" in alerts.rules_["where"][0]
    assert kept.predict_proba(X[first]) == pytest.approx(alerts.predict_proba(X[first]))


def test_a_card_whose_every_rule_has_reversed(card):
    changed = {"calls": -1.5, "fee": -1.5, "plan": -1.5, "young": -1.5, "base": 0}
    rows, labels = later(**changed)
    new = card.refresh(rows, labels)
    assert len(new.rules_) == 0
    assert new.predict_proba(rows)[:, 1] == pytest.approx(labels.mean(), abs=0.01)
    assert "It has reversed" in new.to_html()
    assert len(new.refresh(*accounts(5_000, 2, **changed)[:2]).rules_) >= 3


def test_a_table_whose_shape_changed_is_redrawn(card):
    rows, _, truth = accounts(6_000, seed=1, plan=0)
    odds = truth / (1 - truth) * np.exp(1.2 * (rows.plan != "annual"))
    new = card.refresh(rows, np.random.default_rng(0).binomial(1, odds / (1 + odds)))
    assert [change for change, words in changed_rules(new) if "plan" in words] == ["redrawn"]
    assert list(new.rules_["factor"]).count("plan") == 1
    points = new.points(rows[:1].loc[[0, 0, 0]].assign(plan=["annual", "monthly", "two-year"]))
    assert points[0] + 10 < min(points[1:])


def test_keeping_the_points_only_recalibrates(card):
    rows, labels = later(calls=0, base=-4.7)
    new = card.refresh(rows, labels, keep="points")
    assert [each["change"] for each in new.changes_] == ["recalibrated", "threshold"]
    assert np.array_equal(new.points(rows), card.points(rows))
    assert new.predict_proba(rows)[:, 1].mean() == pytest.approx(labels.mean(), rel=0.04)
    assert lines(card.refresh(*later(base=-5))) == lines(card)


def test_keeping_the_rules_fits_their_points(card):
    new = card.refresh(*later(calls=0, plan=2.4, region=2), keep="rules")
    assert list(new.rules_["where"]) == list(card.rules_["where"])
    points = dict(zip(new.rules_["factor"], new.rules_["points"].abs(), strict=True))
    assert points["calls"] < 6
    assert points["plan"] == pytest.approx(2.4 * 10 / np.log(2), rel=0.25)
    bands = tomllib.loads(new.export("policy"))
    assert ScorecardClassifier(policy=bands).fit(X, y).points(X) == pytest.approx(new.points(X))


@pytest.mark.parametrize("keep", [None, "rules"])
def test_the_policy_still_binds(keep):
    policy = {
        "scale": {"points": 600, "odds": 50, "double": 20},
        "columns": {
            "age": {"direction": "down"},
            "calls": {"required": True},
            "fee": {"cuts": [60], "points": [0, -20]},
            "region": {"protected": True},
        },
    }
    old = ScorecardClassifier(policy=policy).fit(X, y)
    rows, labels = later(young=-1.5, calls=0, fee=-2, region=2, base=-2.5)
    new = old.refresh(rows, labels, keep)
    assert {"calls", "fee"} <= set(new.rules_["factor"])
    assert "region" not in " ".join(new.rules_["where"])
    assert (new.points(rows.assign(age=rows.age + 15)) >= new.points(rows)).all()
    assert set((new.points(rows.assign(fee=70)) - new.points(rows.assign(fee=50))).round()) == {-20}
    safe_odds = 1 / new.predict_proba(rows)[:, 1] - 1
    assert safe_odds == pytest.approx(50 * 2 ** ((new.points(rows) - 600) / 20))
    assert new.predict_proba(rows)[:, 1].mean() == pytest.approx(labels.mean(), rel=0.04)


def test_a_pocket_score_stays_one():
    old = ScorecardClassifier(5, policy={"card": {"max_points": 3}}).fit(X, y)
    new = old.refresh(*later(calls=0, region=3))
    assert "region" in set(new.rules_["factor"])
    assert len(new.rules_) <= 5
    assert set(new.rules_["points"].abs()) <= {1, 2, 3}


def test_the_users_own_rules_stay():
    rules = ["calls >= 3", "fee / age > 2"]
    for old in (ScorecardClassifier(rules=rules), AlertClassifier(rules=rules)):
        new = old.fit(X, y).refresh(*later(calls=0, region=2))
        assert list(new.rules_["where"]) == list(old.rules_["where"])
        assert new.changes_


def test_a_derived_column_keeps_the_direction_of_its_input(tmp_path):
    policy = {"derived": {"doubled": "2 * fee"}, "columns": {"fee": {"direction": "up"}}}
    save_model(ScorecardClassifier(policy=policy).fit(X, y), tmp_path / "m.json")
    new = load_model(tmp_path / "m.json").refresh(*later(fee=-3, base=-2))
    assert (new.points(X.assign(fee=X.fee + 30)) >= new.points(X)).all()


def test_a_new_level_is_learned_and_is_then_no_drift(card):
    def with_a_new_region(seed):
        rows, labels, _ = accounts(5_000, seed, region=1.5)
        return rows.replace("west", "Überland"), labels

    new = card.refresh(*with_a_new_region(1))
    assert changed_rules(new) == [("added", "region = Überland")]
    assert not evaluate_model(new, *with_a_new_region(2)).alarm


def test_a_budget_is_kept_when_the_rows_shift():
    old = ScorecardClassifier(budget="10%").fit(X, y)
    rows, labels = later()
    is_kept = (rows.plan == "monthly") | (rows.index % 4 == 0)
    new = old.refresh(rows[is_kept], labels[is_kept])
    assert [each["change"] for each in new.changes_] == ["threshold"]
    assert new.predict(rows[is_kept]).mean() == pytest.approx(0.1, abs=0.01)


def test_weights_groups_time_and_an_amount():
    def sampled(seed, **changed):
        rows, labels, _ = accounts(12_000, seed, **changed)
        is_kept = (labels == 1) | (rows.index % 4 == 0)
        rows = rows.assign(w=4 - 3 * labels, who=rows.index // 6, day=rows.index // 100)
        return rows[is_kept], labels[is_kept]

    for roles in ({"groups": "who"}, {"time": "day", "amount": "fee"}):
        old = ScorecardClassifier().fit(*sampled(0), sample_weight="w", **roles)
        assert old.refresh(*sampled(1)).changes_ == []
        new = old.refresh(*sampled(1, calls=0))
        assert [change for change, _ in changed_rules(new)] == ["retired"]
        assert new._model.roles == old._model.roles
        rows, _, truth = accounts(5_000, 2, calls=0)
        rows = rows.assign(who=rows.index % 2_000, day=rows.index % 120)
        assert new.predict_proba(rows)[:, 1].mean() == pytest.approx(truth.mean(), rel=0.08)
    with pytest.warns(DisjunctWarning, match="weighted by 'w'"):
        old.refresh(sampled(1)[0].drop(columns="w"), sampled(1)[1])


def test_gaps_and_special_codes_keep_their_lines():
    old = ScorecardClassifier().fit(*split_off(applicants(3_000), "bad"))
    rows, labels = split_off(applicants(3_000, seed=1), "bad")
    new = old.refresh(rows, labels, keep="rules")
    assert list(new.rules_["where"]) == list(old.rules_["where"])
    found = evaluate_model(new, rows, labels, against=old)
    assert found.auc > found.against["auc"]


def test_alerts_that_stopped_working_are_replaced(alerts):
    changed = {"calls": -0.5, "region": 1.5}
    new = alerts.refresh(*later(**changed))
    by_kind = pd.DataFrame(new.changes_).groupby("change").conditions.agg(list)
    assert all("calls" in each for each in by_kind["retired"])
    assert any("region" in each for each in by_kind["added"])
    rows, labels, _ = accounts(40_000, seed=2, **changed)
    before, now = (evaluate_model(each, rows, labels) for each in (alerts, new))
    assert now.precision > 1.5 * before.precision
    assert now.precision == pytest.approx(now.promised["precision"], abs=0.05)
    assert now.flagged < 0.125


def test_a_new_pattern_makes_room_among_alerts_that_still_work(alerts):
    rows, labels = later()
    inside = ((rows.region == "west") & (rows.age >= 70)).to_numpy()
    new = alerts.refresh(rows, labels.mask(inside & (rows.index % 5 > 0), 1))
    assert new.predict(rows)[inside].mean() > 0.9
    assert new.predict(rows).mean() < 0.13
    assert len(set(new.rules_["where"]) & set(alerts.rules_["where"])) >= len(alerts.rules_) / 2


@pytest.mark.parametrize("keep", ["points", "rules"])
def test_alerts_that_are_kept_get_new_rates(alerts, keep):
    rows, labels = later(calls=0)
    new = alerts.refresh(rows, labels, keep)
    assert list(new.rules_["where"]) == list(alerts.rules_["where"])
    first = selected(rows, new.rules_["where"])[0]
    assert new.predict_proba(rows[first])[:, 1] == pytest.approx(labels[first].mean())


def test_the_command_gives_the_same_and_the_model_keeps_its_changes(cli):
    X.assign(left=y, leak=y, fee=X.fee.mask(X.index % 9 == 0, -1)).to_csv("old.csv", index=False)
    rows, labels = later(young=-1.5)
    rows = rows.assign(leak=labels, fresh_leak=labels, fee=rows.fee.mask(rows.index % 9 == 0, -1))
    rows.assign(left=labels).to_csv("new.csv", index=False)
    cli("fit old.csv --target left --treatment scorecard --ignore leak --missing=-1 --out m.json")
    text = cli("fit new.csv --from m.json --out n.json").out
    assert "1 retired" in text
    assert "It has reversed" in text

    saved = load_model("n.json")
    in_python = load_model("m.json").refresh(rows, labels)
    assert saved.changes_ == in_python.changes_
    assert np.array_equal(saved.predict_proba(rows), in_python.predict_proba(rows))
    assert "leak" not in saved.export("where")
    assert "It has reversed" in saved.to_html()
    again = cli("fit new.csv --from n.json --out o.json")
    assert "Nothing changed" in again.out
    assert "they trained it" in again.err
    assert json.loads(cli("evaluate n.json new.csv --against m.json --json").out)["against"]


@pytest.mark.parametrize("name", ["scorecard", "alerts"])
def test_a_version_2_model_can_be_refreshed(name):
    folder = ROOT / "tests/fixtures/v2"
    old = load_model(folder / f"model-{name}.json")
    rows, labels = split_off(pd.read_csv(folder / "rows.csv"))
    new = old.refresh(rows, labels, keep="rules")
    assert list(new.rules_["where"]) == list(old.rules_["where"])
    assert old.refresh(rows, labels).predict_proba(rows).shape == (len(rows), 2)


@pytest.mark.parametrize("name", ["alerts", "derived", "own", "pocket", "policy", "refreshed"])
def test_a_version_3_model_can_be_refreshed(name, recwarn):
    folder = ROOT / "tests/fixtures/v3"
    old = load_model(folder / f"model-{name}.json")
    rows, labels = split_off(pd.read_csv(folder / "rows.csv"), old._model.target.name)
    assert list(old.refresh(rows, labels).rules_["where"]) == list(old.rules_["where"])
    assert not any("break the policy" in str(each.message) for each in recwarn)


def test_a_rule_that_was_learned_under_a_weaker_promise_is_named(card):
    old = copy.copy(card)
    policy = read_policy({"columns": {"plan": {"missing": "worst"}}})
    old._model = replace(card._model, spec=replace(card._model.spec, policy=policy))
    number = 1 + list(card.rules_["factor"]).index("plan")
    with pytest.warns(DisjunctWarning, match=f"break the policy on some rows: {number}\\."):
        old.refresh(*later())


def test_refusals(cli, card):
    save_model(card, "m.json")
    save_model(TreatmentClassifier().fit(X[:300], y[:300]), "tree.json")
    X.assign(left=y).to_csv("t.csv", index=False)
    X.to_csv("bare.csv", index=False)
    refusals = {
        "t.csv --from tree.json": "Only a scorecard or an alert list",
        "t.csv --from m.json --keep all": "no thing to keep 'all'",
        "t.csv --keep rules": "Give --from too",
        "t.csv --from m.json --max-rules 3": "Leave out --max-rules",
        "t.csv --from m.json --treatment alerts": "Leave out --treatment",
        "t.csv --from m.json --protected age": "Leave out --protected",
        "t.csv --from m.json --time plan": "of dates or numbers",
        "bare.csv --from m.json": "needs labelled rows",
    }
    for arguments, message in refusals.items():
        assert message in cli(f"fit {arguments} --out n.json", status=2).err
    cli("fit t.csv --from m.json --out m.json", status=2)
    with pytest.raises(DisjunctError):
        card.refresh(X, 0 * y)
    assert not hasattr(card, "changes_")
