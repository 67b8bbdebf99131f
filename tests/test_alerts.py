"""Alert rules, budgets, trust for a rare class, and the user's own rules."""

import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import customers, selected, split_off

from disjunct import (
    AlertClassifier,
    DisjunctError,
    DisjunctWarning,
    ScorecardClassifier,
    TreatmentClassifier,
)
from disjunct.rules.conditions import holds
from disjunct.rules.parse import parse_rules
from disjunct.rules.where import Where
from disjunct.table.frames import encode

X, y = split_off(customers(2_000))
NEW_X, NEW_Y = split_off(customers(6_000, seed=1))
pytestmark = pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")


def rare_table():
    """A 5% class, and one segment in which it is about 35%."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"kind": random.choice(list("abcdefghij"), 4_000), "x": random.random(4_000)}
    )
    return frame, random.random(4_000) < np.where(frame.kind == "a", 0.35, 0.02)


def test_alerts_fill_the_budget_and_keep_their_word():
    alerts = AlertClassifier(budget="10%").fit(X, y)
    flagged, last = alerts.predict(NEW_X) == "yes", alerts.rules_.iloc[-1]
    assert flagged.tolist() == selected(NEW_X, alerts.rules_["where"]).any(axis=0).tolist()
    assert 0.08 < flagged.mean() < 0.11
    assert last["cumulative_precision"] == pytest.approx((NEW_Y[flagged] == "yes").mean(), abs=0.04)
    assert last["cumulative_recall"] == pytest.approx(flagged[NEW_Y == "yes"].mean(), abs=0.04)


def test_a_precision_out_of_reach_is_said_and_the_best_rule_kept():
    with pytest.warns(DisjunctWarning, match="No rule reaches a precision of 90%"):
        alerts = AlertClassifier(budget=0.12, min_precision=0.9).fit(*rare_table())
    assert list(alerts.rules_["conditions"]) == ["kind = a"]


@pytest.mark.parametrize("treatment", ["alerts", "scorecard", "smote"])
def test_a_rule_below_half_precision_can_be_solid(treatment):
    rules = TreatmentClassifier(treatment, budget=0.1).fit(*rare_table()).rules_
    solid = rules[rules["class"] & (rules["trust"] == "solid")]
    assert 0.25 < solid["precision"].max() < 0.5


@pytest.mark.parametrize("treatment", ["scorecard", "soft"])
def test_a_budget_or_threshold_needs_no_refit(cli, treatment):
    customers(1_500).to_csv("t.csv", index=False)
    cli(f"fit t.csv --treatment {treatment} --target churn --out m.json")
    told = cli("predict m.json t.csv --budget 10% --out s.csv").err
    share = (pd.read_csv("s.csv").prediction == "yes").mean()
    assert 0.07 < share < 0.13
    assert f"({share:.1%})" in told
    scored = pd.read_csv(io.StringIO(cli("predict m.json t.csv --threshold 0.8").out))
    assert (scored.prediction == "yes").tolist() == (scored.probability > 0.8).tolist()
    assert "or --budget" in cli("predict m.json t.csv --threshold 0.8 --budget 5%", status=2).err
    gains = json.loads(cli("evaluate m.json t.csv --json").out)["gains"]
    assert [each["budget"] for each in gains] == [0.01, 0.02, 0.05, 0.1, 0.2]


def test_rules_can_be_filtered(cli, churn):
    cli("fit churn.csv --target churn --treatment smote --out m.json")
    every, some, top = (
        pd.read_csv(io.StringIO(cli(f"rules m.json --format csv {choice}").out))
        for choice in ("", "--class no --trust solid", "--top 2")
    )
    assert list(some.rule) == list(every.rule[(every["class"] == "no") & (every.trust == "solid")])
    assert (len(some) > 0, list(top["class"])) == (True, ["yes", "yes"])


comparisons = st.sampled_from(
    [
        "age < 35",
        "40 <= AGE",
        "age between 30 and 50",
        "age not in (20, 21, 22)",
        "income > 2500.5",
        "income <> 1e3",
        "income NOT BETWEEN 1000 AND 5000",
        "income is null",
        "\"city\" = 'Oslo'",
        "city in ('Oslo', 'São Paulo')",
        "[city] != 'New York'",
        "city IS NOT NULL",
        "member",
        "member = false",
        "joined >= '2023-06-01'",
    ]
)
conditions = st.recursive(
    comparisons,
    lambda part: (
        st.builds("not ({})".format, part)
        | st.builds("({}) {} ({})".format, part, st.sampled_from(["and", "OR"]), part)
    ),
    max_leaves=5,
)


@given(conditions)
def test_a_rule_means_what_it_means_in_sql(text):
    frame = X[:200]
    schema, values = encode(frame)
    (rule,) = parse_rules([text], schema)
    typed, written = selected(frame, [text, Where(schema).rule(rule)])
    assert holds(rule, values).tolist() == typed.tolist() == written.tolist()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("incme > 3", "no column 'incme'. Did you mean 'income'"),
        ("city = 'Olso'", "Did you mean 'Oslo'"),
        ("city = Oslo", "single quotes"),
        ("age + 1 > 3", "not supported"),
        ("age > income", "two columns"),
        ("city = NULL", "IS NULL"),
        ("age > (", "not a SQL condition"),
        ("__import__('os').getcwd()", "not"),
        ("DROP TABLE data", "not supported"),
    ],
)
def test_a_bad_rule_is_named_by_its_line(line, message):
    with pytest.raises(DisjunctError, match=f"Line 3 .*{message}"):
        AlertClassifier(rules=f"-- mine\nage < 30;\n{line}").fit(X[:200], y[:200])


def test_own_rules_are_audited_as_they_are_and_idle_ones_named():
    own = ["age < 35 and city = 'Oslo'", "age < 25 and city = 'Oslo'", "age > 200"]
    with pytest.warns(DisjunctWarning) as said:
        rules = AlertClassifier(rules=own).fit(X, y).rules_
    text = " ".join(str(each.message) for each in said)
    assert "earlier rules flag all of its rows" in text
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


def coarse_table(shares):
    """Yes-or-no columns, of which the first holds nearly all of the positives."""
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.random((1500, len(shares))) < shares).add_prefix("x")
    return X, 1 * (random.random(1500) < np.where(X["x0"], 0.9, 0.01))


def test_a_good_rule_just_over_the_budget_beats_useless_ones_within_it():
    X, y = coarse_table([0.08, 0.04, 0.03])
    with pytest.warns(DisjunctWarning, match="over the budget of 5%"):
        model = AlertClassifier(max_conditions=1).fit(X, y)
    assert model.predict(X).tolist() == (1 * X["x0"]).tolist()


def test_where_no_rule_fits_the_budget_the_nearest_is_taken():
    X, y = coarse_table([0.5] * 5)
    with pytest.warns(DisjunctWarning, match="over the budget of 5%"):
        model = AlertClassifier().fit(X, y)
    assert 0.1 < model.predict(X).mean() < 0.15  # three conditions, and not the first alone
