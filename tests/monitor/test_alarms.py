"""When the alarm is raised: for the whole model, for groups and periods, and for no other cause."""

import json

import numpy as np
import pandas as pd
import pytest
from samples import ROOT, SHARED, accounts, customers, needs_shared

from disjunct import (
    AlertClassifier,
    DisjunctError,
    DisjunctWarning,
    ScorecardClassifier,
    TreatmentClassifier,
    evaluate_model,
    save_model,
)

X, y, _ = accounts(4_000)
NEW_X, NEW_Y, TRUTH = accounts(6_000, seed=1)
MONTH = pd.Series([f"2025-{1 + row % 12:02}-15" for row in range(len(NEW_Y))], name="closed")
IS_LAST = (MONTH == "2025-12-15").to_numpy()
SHUFFLED = np.random.default_rng(0).permutation(NEW_Y)
pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")]


@pytest.fixture(scope="module")
def card():
    return ScorecardClassifier().fit(X, y)


@pytest.fixture(scope="module", params=["scorecard", "alerts", "pruned"])
def model(request):
    return TreatmentClassifier(request.param).fit(X, y)


def checked(cli, model, rows, options=""):
    """The JSON, once it is seen that the headline, `alarm` and the exit code agree."""
    save_model(model, "m.json")
    rows.to_csv("new.csv", index=False)
    found = json.loads(cli(f"evaluate m.json new.csv --json {options}").out)
    text = cli(f"evaluate m.json new.csv --strict {options}", status=3 * found["alarm"]).out
    assert text.startswith("Needs attention") == found["alarm"] == bool(found["troubles"])
    return found


@pytest.mark.parametrize(
    ("labels", "troubles"),
    [
        (NEW_Y, set()),
        (0 * NEW_Y, {"base rate", "level"}),
        (1 - NEW_Y, {"ranking", "base rate", "level"}),
        (SHUFFLED, {"ranking"}),
        (NEW_Y * (NEW_Y.index % 3 == 0), {"base rate", "level"}),
    ],
)
def test_the_alarm_covers_the_whole_model(cli, model, labels, troubles):
    found = checked(cli, model, NEW_X.assign(left=labels))
    assert troubles <= set(found["troubles"])
    assert found["alarm"] == bool(troubles)


def test_a_base_rate_that_the_model_foresaw_is_no_fault_of_its_probabilities(card):
    is_kept = (NEW_X.plan == "monthly") | (NEW_X.index % 4 == 0)
    found = evaluate_model(card, NEW_X[is_kept], NEW_Y[is_kept])
    assert "base rate" in found.troubles
    assert "level" not in found.troubles


def test_probabilities_that_are_too_sure(card):
    halved = {"calls": 0.6, "fee": 0.6, "plan": 0.5, "young": 0.5, "base": -2.7}
    found = evaluate_model(card, *accounts(8_000, seed=2, **halved)[:2])
    assert "slope" in found.troubles
    assert found.calibration_slope == pytest.approx(0.4, abs=0.12)


def test_a_version_1_model_that_ranks_backwards(cli):
    old = ROOT / "tests/fixtures/v1"
    rows = customers(600, seed=1)
    rows.assign(churn=rows.churn.map({"yes": "no", "no": "yes"})).to_csv("t.csv", index=False)
    text = cli("evaluate --strict", old / "model-smote.json", "t.csv", status=3).out
    assert "ranks worse than a guess" in text


@pytest.mark.parametrize("column", ["plan", "calls", "fee", "region"])
def test_a_group_that_merely_differs_has_not_changed(model, column):
    for rows, labels in ((X, y), (NEW_X, NEW_Y)):
        found = evaluate_model(model, rows, labels, by=column)
        assert not found.alarm
        assert not any(group["drift"] for group in found.groups)


@needs_shared
@pytest.mark.parametrize("treatment", ["scorecard", "alerts", "pruned"])
def test_telco_against_its_own_training_file(cli, treatment):
    listed = json.loads((SHARED / "data/real/datasets.json").read_text())["telco"]
    path = SHARED / "data/real" / listed["file"]
    leaks = [part for name in listed.get("leaks", ()) for part in ("--ignore", name)]
    cli(f"fit --treatment {treatment} --out m.json --target", listed["target"], path, *leaks)
    found = json.loads(cli("evaluate m.json --by Contract --strict --json", path).out)
    assert {group["status"] for group in found["groups"]} == {"no clear change"}
    assert not any(rule["status"] == "decayed" for g in found["groups"] for rule in g["rules"])


def test_a_group_that_changed_is_named(card):
    labels = np.where(NEW_X.region == "west", accounts(6_000, seed=1, base=-2.6)[1], NEW_Y)
    found = evaluate_model(card, NEW_X, labels, by="region")
    assert [each["group"] for each in found.groups if each["alarm"]] == ["west"]
    assert "region 'west' changed" in found.verdict[0]


def test_a_group_of_which_training_kept_nothing_differs_without_an_alarm():
    rows, labels, _ = accounts(4_000, region=1.5)
    card = ScorecardClassifier(policy={"columns": {"region": {"protected": True}}})
    found = evaluate_model(card.fit(rows, labels), rows, labels, by="region")
    assert {each["group"]: each["status"] for each in found.groups}["west"] == "differs"
    assert not found.alarm


@pytest.mark.parametrize("fault", ["labels", "column"])
def test_one_collapsed_month_in_twelve(cli, card, fault):
    rows = NEW_X.assign(closed=MONTH, left=NEW_Y)
    if fault == "labels":
        rows["left"] = np.where(IS_LAST, SHUFFLED, NEW_Y)
    else:
        rows["age"] = rows.age.mask(IS_LAST & (rows.index % 24 == 11))
    found = checked(cli, card, rows, "--by closed")
    assert [each["status"] for each in found["groups"]] == ["no clear change"] * 11 + ["changed"]
    assert "closed '2025-12' changed" in found["verdict"][0]
    assert found == evaluate_model(card, rows, rows.left, by="closed")


def test_months_by_name_are_in_order_and_a_column_that_goes_with_them_has_not_drifted(card):
    months = np.array(["Jan", "Feb", "Mar", "Apr"])[pd.qcut(NEW_X.fee, 4, labels=False)]
    found = evaluate_model(card, NEW_X, NEW_Y, by=pd.Series(months, name="Month"))
    assert [each["group"] for each in found.groups] == ["Jan", "Feb", "Mar", "Apr"]
    assert (found.by_period, found.alarm) == (True, False)


@pytest.mark.parametrize(
    "labels",
    [
        ["07/2023", "11/2023", "01/2024", "07/2024"],
        ["Q3 2023", "Q4 2023", "Q1 2024", "Q2 2024"],
        ["2023-Q4", "2024-Q1", "2024-Q2", "2025-Q1"],
        ["Q4 FY23", "Q1 FY24", "Q2 FY24", "Q1 FY25"],
        ["Nov 2023", "Dec 2023", "Jan 2024", "Apr 2024"],
        ["W51 2023", "W2 2024", "W9 2024", "W10 2024"],
        ["W1", "W2", "W10", "W21"],
    ],
)
def test_periods_are_in_the_order_of_time(cli, card, labels):
    rows = NEW_X.assign(left=NEW_Y, week=np.array(labels)[NEW_X.index * 3 % 4])
    found = checked(cli, card, rows, "--by week")
    assert found["by_period"]
    by_rows = [card.predict(rows[rows.week == label]).mean() for label in labels]
    assert [each["flagged"] for each in found["groups"]] == pytest.approx(by_rows)


def test_a_column_that_is_blank_in_most_months_or_in_one_branch(card):
    in_seven = NEW_X.assign(age=NEW_X.age.mask(MONTH > "2025-06"), closed=MONTH)
    groups = evaluate_model(card, in_seven, NEW_Y, by="closed").groups
    assert [each["status"] for each in groups] == ["no clear change"] * 5 + ["changed"] * 7
    assert "age: 100% of its cells are missing" in groups[-1]["verdict"][-1]

    branch = pd.Series([f"branch {row % 40}" for row in NEW_X.index], name="branch")
    in_one = NEW_X.assign(age=NEW_X.age.mask(branch == "branch 7"))
    for labels in (NEW_Y, None):
        assert (
            "branch 'branch 7' changed"
            in evaluate_model(card, in_one, labels, by=branch).verdict[0]
        )


def test_a_group_that_always_had_its_gaps_has_not_changed():
    def with_gaps(rows):
        return rows.assign(fee=rows.fee.mask(rows.region == "west"))

    card = ScorecardClassifier().fit(with_gaps(X), y)
    assert not evaluate_model(card, with_gaps(NEW_X), NEW_Y, by="region").alarm


def test_strict_is_not_passed_without_labels_unless_there_are_said_to_be_none(cli, card):
    save_model(card, "m.json")
    for rows in (NEW_X.assign(outcome=NEW_Y), NEW_X.assign(left=None)):
        rows.to_csv("new.csv", index=False)
        assert "--no-labels" in cli("evaluate m.json new.csv --strict", status=2).err
        cli("evaluate m.json new.csv --strict --no-labels")
    NEW_X.assign(age=None).to_csv("new.csv", index=False)
    cli("evaluate m.json new.csv --strict --no-labels", status=3)


def test_a_rule_that_is_worse_than_a_guess_does_not_hold():
    alerts = AlertClassifier(rules=["calls >= 3", "plan = 'annual'"]).fit(X, y)
    good, bad = evaluate_model(alerts, *accounts(30_000, seed=1)[:2]).rules
    assert (good["status"], bad["status"]) == ("holds", "unclear")


def test_a_table_has_one_status_from_lines_that_cover_every_row():
    policy = {"card": {"search": False}, "columns": {"calls": {"cuts": [3]}}}
    card = ScorecardClassifier(policy=policy).fit(X, y)
    rows, labels, _ = accounts(30_000, seed=1)
    (rule,) = evaluate_model(
        card, rows.assign(calls=rows.calls.mask(rows.index % 2 == 0)), labels
    ).rules
    assert sum(band["rows"] for band in rule["bands"]) == len(labels)
    assert rule["observed"] < 0.7 * rule["precision"]
    assert rule["status"] != "decayed"
    assert "decayed" not in [band["status"] for band in rule["bands"]]

    is_blank = (labels == 1) & (rows.index % 2 == 0)
    (rule,) = evaluate_model(card, rows.assign(calls=rows.calls.mask(is_blank)), labels).rules
    assert rule["status"] == "decayed"
    assert "decayed" in [band["status"] for band in rule["bands"]]


def test_drift_among_many_levels_tells_only_what_moved():
    random = np.random.default_rng(0)
    card = ScorecardClassifier().fit(X.assign(shop=[f"s{row % 300}" for row in X.index]), y)
    shops = [f"s{each}" for each in random.integers(150, size=len(NEW_X))]
    (drift,) = evaluate_model(card, NEW_X.assign(shop=shops)).drift
    assert "% of its values have moved" in drift["text"]
    assert " 0%" not in drift["text"]


def test_a_month_without_labels_or_with_few_rows_says_so(cli, card):
    rows = NEW_X.assign(closed=MONTH, left=NEW_Y.astype("Int64").mask(IS_LAST))
    rows = rows[(MONTH != "2025-01-15") | (rows.index < 96)]
    first, *_, last = checked(cli, card, rows, "--by closed")["groups"]
    assert (first["rows"], first["status"], first["auc"]) == (8, "too few rows", None)
    assert last["status"] == "no labels"
    text = cli("evaluate m.json new.csv --by closed").out
    assert "With no labels: closed '2025-12'." in text
    assert "With too few rows to tell: closed '2025-01'." in text


def customers_of_25_rows(seed):
    rows, _, truth = accounts(260, seed, base=-3.5)
    random = np.random.default_rng(seed)
    odds = truth / (1 - truth) * np.exp(random.normal(0, 1.5, len(truth)))
    customer = np.repeat(np.arange(260), 25)
    rows = rows.iloc[customer].assign(customer=customer, noise=random.random(len(customer)))
    return rows, (random.random(len(customer)) < (odds / (1 + odds))[customer]).astype(int)


def test_unchanged_customers_with_many_rows_seldom_raise_the_alarm():
    alarms = []
    as_independent = []
    for fit in range(4):
        card = ScorecardClassifier().fit(*customers_of_25_rows(fit), groups="customer")
        for seed in range(10):
            rows, labels = customers_of_25_rows(100 + 10 * fit + seed)
            alarms.append(evaluate_model(card, rows, labels).alarm)
            as_independent.append(evaluate_model(card, rows, labels, groups=range(6_500)).alarm)
    assert np.mean(alarms) <= 0.05 < np.mean(as_independent)
    assert evaluate_model(card, rows, np.roll(labels, 1_000) * (rows.customer % 4 == 0)).alarm
    with pytest.warns(DisjunctWarning, match="grouped by 'customer'"):
        evaluate_model(card, rows.drop(columns="customer"), labels)


def test_the_command_takes_a_group_for_a_model_that_had_none(cli, card):
    rows, labels = customers_of_25_rows(1)
    found = checked(cli, card, rows.assign(left=labels), "--group customer")
    assert found["evidence"]["rows"] == 260
    assert found == evaluate_model(card, rows, labels, groups="customer")


def test_copies_are_one_case(card):
    copied = np.repeat(np.arange(400), 15)
    found = evaluate_model(card, NEW_X.iloc[copied], NEW_Y.iloc[copied])
    assert found.evidence["rows"] == pytest.approx(400)
    assert not found.alarm


def test_holds_means_shown_to_hold():
    alerts = AlertClassifier(rules=["calls >= 3", "age < 35"]).fit(X, y)
    inside = (NEW_X.calls >= 3).to_numpy()

    def status(n_rows, labels):
        is_kept = ~inside | (inside.cumsum() <= n_rows)
        return evaluate_model(alerts, NEW_X[is_kept], labels[is_kept]).rules[0]["status"]

    weaker = NEW_Y * (~inside | (NEW_Y.index % 3 == 0))
    assert [status(n_rows, NEW_Y) for n_rows in (10, 25, 1_000)] == [
        "too few rows",
        "unclear",
        "holds",
    ]
    assert [status(n_rows, weaker) for n_rows in (25, 1_000)] == ["unclear", "decayed"]


def test_a_table_is_judged_band_by_band():
    policy = {"card": {"search": False}, "columns": {"fee": {"cuts": [35, 95]}}}
    rows, labels, _ = accounts(12_000, fee=3, base=-5)
    card = ScorecardClassifier(policy=policy).fit(rows, labels)
    rows, labels, _ = accounts(6_000, seed=1, fee=3, base=-5)
    # The top band loses what the middle one gains, so that the rule as a whole is as it was.
    others = rows.fee.between(35, 95, inclusive="left") & (labels == 0)
    lost = (rows.fee >= 95) & (labels == 1) & (rows.index % 4 > 0)
    labels = labels.mask(lost, 0).mask(others & (others.cumsum() <= lost.sum()), 1)
    (rule,) = evaluate_model(card, rows, labels).rules
    assert rule["observed"] == pytest.approx(rule["precision"], abs=0.02)
    assert rule["status"] == rule["bands"][2]["status"] == "decayed"
    assert rule["bands"][2]["rate"] == pytest.approx(labels[rows.fee >= 95].mean())
    assert rule["bands"][0]["status"] == "holds"


def test_a_trip_through_single_precision_is_no_drift():
    rows = X.assign(calls=X.calls * 0.7 + 0.7, fee=(X.fee // 20) / 10 + 0.9)
    card = ScorecardClassifier().fit(rows.round(1), y)
    singles = rows.round(1).astype({"calls": "float32", "fee": "float32"})
    assert evaluate_model(card, singles.astype({"calls": float, "fee": float})).drift == []


def test_before_labels_arrive_it_says_what_to_expect(card):
    is_kept = ((NEW_X.plan == "monthly") | (NEW_X.index % 3 == 0)).to_numpy()
    found = evaluate_model(card, NEW_X[is_kept])
    truth = TRUTH[is_kept]
    flagged = card.predict(NEW_X[is_kept]) == 1
    assert found.expected_precision == pytest.approx(truth[flagged].mean(), abs=0.02)
    assert found.expected_recall == pytest.approx(truth[flagged].sum() / truth.sum(), abs=0.03)
    assert "Assuming that the model is still calibrated" in str(found)


def test_against_another_model(cli, card):
    other = ScorecardClassifier(max_rules=2).fit(X, y)
    save_model(other, "old.json")
    against = checked(cli, card, NEW_X.assign(left=NEW_Y), "--against old.json")["against"]
    assert against == evaluate_model(card, NEW_X, NEW_Y, against=other).against
    aucs = [evaluate_model(each, NEW_X, NEW_Y).auc for each in (card, other)]
    assert against["auc_gain"] == pytest.approx(aucs[0] - aucs[1])
    assert 0 < against["auc_gain_low"] < against["auc_gain"] < against["auc_gain_high"]
    moves = card.predict(NEW_X) - other.predict(NEW_X)
    assert against["newly_flagged"] == (moves > 0).sum()
    assert against["no_longer_flagged"] == (moves < 0).sum()
    assert against["no_longer_flagged_rate"] == pytest.approx(NEW_Y[moves < 0].mean())

    unlabelled = evaluate_model(card, NEW_X, against=other).against
    assert (unlabelled["newly_flagged"], unlabelled["auc_gain"]) == ((moves > 0).sum(), None)
    with pytest.raises(DisjunctError, match="cannot be compared"):
        evaluate_model(card, NEW_X, against=ScorecardClassifier(positive=0).fit(X[:300], y[:300]))


def test_a_blank_column_that_only_the_other_model_uses_is_named(cli, card):
    save_model(card, "old.json")
    without = ScorecardClassifier().fit(X.drop(columns="calls"), y)
    rows = NEW_X.assign(left=NEW_Y, calls=np.nan)
    found = checked(cli, without, rows, "--against old.json")
    assert found == evaluate_model(without, rows, NEW_Y, against=card)
    said = " ".join(found["verdict"])
    assert "'calls': 100% of its cells are missing" in found["verdict"][1]
    assert found["troubles"] == ["comparison"]
    assert "no verdict" in said
    assert "No column has drifted" not in said


def test_the_rows_that_swap_can_be_saved(cli, card):
    other = ScorecardClassifier(max_rules=2).fit(X, y)
    save_model(other, "old.json")
    checked(cli, card, NEW_X.assign(left=NEW_Y, swap=NEW_X.index))
    cli("evaluate m.json new.csv --against old.json --swapped swapped.csv")
    saved = pd.read_csv("swapped.csv")
    moves = card.predict(NEW_X) - other.predict(NEW_X)
    assert list(saved.input_swap) == list(np.flatnonzero(moves))
    assert list(saved.swap == "newly flagged") == list(moves[moves != 0] > 0)
    assert list(saved.other_probability) == pytest.approx(other.predict_proba(saved)[:, 1])
    assert "--against" in cli("evaluate m.json new.csv --swapped s.csv", status=2).err
    cli("evaluate m.json new.csv --against old.json --swapped new.csv", status=2)


def test_the_interval_of_the_gain_covers_the_truth(card):
    other = ScorecardClassifier(max_rules=3).fit(X, y)
    truth = evaluate_model(card, *accounts(200_000, 2)[:2], against=other).against["auc_gain"]
    is_covered = []
    for seed in range(3, 103):
        against = evaluate_model(card, *accounts(800, seed)[:2], against=other).against
        is_covered.append(against["auc_gain_low"] < truth < against["auc_gain_high"])
    assert np.mean(is_covered) >= 0.9


def test_a_trees_table_has_one_meaning_of_right(cli):
    rows = NEW_X.assign(left=NEW_Y, fee=NEW_X.fee.mask(NEW_X.index % 20 == 0))
    checked(cli, TreatmentClassifier("soft").fit(X, y), rows)
    table = cli("evaluate m.json new.csv").out.split("Each rule's record")[1]
    assert "% right" in table
    assert "correct" not in table
