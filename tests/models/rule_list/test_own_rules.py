"""The user's own rules: audited, extended, and exported to be edited again."""

import io
from pathlib import Path

import pandas as pd
import pytest
from samples import customers, selected, split_off

from disjunct import (
    AlertClassifier,
    DisjunctWarning,
    ScorecardClassifier,
)
from disjunct.models.scorecard import audit

X, y = split_off(customers(2_000))
NEW_X, NEW_Y = split_off(customers(6_000, seed=1))
pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")]


def test_own_rules_are_audited_as_they_are_and_idle_ones_named():
    own = ["age < 35 and city = 'Oslo'", "age < 25 and city = 'Oslo'", "age > 200"]
    with pytest.warns(DisjunctWarning) as said:
        rules = AlertClassifier(rules=own).fit(X, y).rules_
    text = " ".join(str(each.message) for each in said)
    assert "rule 2 inside rule 1" in text
    assert "Rule 3 (age > 200) never fires" in text
    assert rules["precision"][0] == pytest.approx((y[selected(X, own)[0]] == "yes").mean())


@pytest.mark.parametrize("kind", [AlertClassifier, ScorecardClassifier])
def test_extending_keeps_yours_first_and_catches_more(kind):
    plain, extended = (
        kind(rules=["age < 22"], extend=extend, budget=0.2).fit(X, y) for extend in (False, True)
    )
    assert (len(plain.rules_), extended.rules_["conditions"][0]) == (1, "age < 22")
    before, after = ((m.predict(NEW_X[NEW_Y == "yes"]) == "yes").mean() for m in (plain, extended))
    assert after > before + 0.2


@pytest.mark.parametrize("treatment", ["alerts", "scorecard"])
def test_learn_edit_and_audit_again(cli, churn, treatment):
    fit = f"fit churn.csv --target churn --treatment {treatment} --budget 15%"
    cli(f"{fit} --out first.json")
    lines = cli("rules first.json --format where").out
    Path("mine.sql").write_text(lines + "income < 900;\n", encoding="utf-8")
    cli(f"{fit} --rules mine.sql --out second.json")
    first, second = (
        pd.read_csv(io.StringIO(cli(f"rules {name}.json --format csv").out))
        for name in ("first", "second")
    )
    assert list(second["where"]) == [*first["where"], '"income" < 900']


def test_a_long_cards_rules_are_judged_as_if_against_all_others(monkeypatch):
    causes = ["age < 35", "city = 'Oslo'", "income < 2500", "joined > DATE '2024-01-15'"]
    idle = [f"age = {age}" for age in range(40, 76)]
    card = ScorecardClassifier(rules=[*causes, *idle])
    against_most_alike = card.fit(X, y).rules_["trust"].tolist()
    monkeypatch.setattr(audit, "MOST_COMPARED", 1_000)
    assert card.fit(X, y).rules_["trust"].tolist() == against_most_alike
    assert against_most_alike[:4] == ["solid"] * 4
