"""What a person with only the printed card can do, and is told."""

import re

import numpy as np
import pandas as pd
import pytest
from by_hand import printed_lines, rows_by_line, totals_by_hand
from hypothesis import given, settings
from hypothesis import strategies as st
from planted import drawn, fitted, normal_columns
from samples import ROOT
from sklearn.metrics import roc_auc_score

from disjunct import AlertClassifier, DisjunctError, ScorecardClassifier, load_model
from disjunct.additive.row_order import own_order
from disjunct.api.problems import python_problem

pytestmark = pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")

CASES = ROOT / "tests/cases"
POLICIES = [
    None,
    {"columns": {"months": {"special": [-9, -8, 30]}}},
    {"columns": {"months": {"special": [-9], "direction": "up", "missing": "worst"}}},
    {"columns": {"late": {"cuts": [1, 3]}, "kind": {"groups": [["a", "b"], ["c"]]}}},
    {"columns": {"kind": {"order": ["a", "b", "c"], "missing": "average"}}, "scale": {}},
    {"card": {"shape": "bands"}},
]


def untidy_rows(random, n_rows):
    """Amounts with a code, a count, a flag and levels, each with few or many gaps."""
    X = pd.DataFrame(
        {
            "months": np.where(random.random(n_rows) < 0.1, -9, random.integers(60, size=n_rows)),
            "owed": np.maximum(0, random.normal(0, 500, n_rows)).round(2),
            "late": random.poisson(0.8, n_rows),
            "term": random.choice([36, 60], n_rows),
            "kind": random.choice(list("abcde"), n_rows, p=[0.4, 0.3, 0.2, 0.09, 0.01]),
        }
    )
    log_odds = -3 + 0.03 * X.months + 0.7 * X.late + (X.term == 60) + (X.kind == "b")
    log_odds += X.owed / 300 * (X.term == 36)
    is_gap = random.random(X.shape) < random.choice([0, 0.004, 0.1], 5)
    return X.mask(is_gap), log_odds + is_gap @ random.normal(size=5)


def every_kind_of_row(random, X, text):
    """Each cell is one of training's, a number on the card or beside it, a new level or a gap."""
    named = np.array(re.findall(r"-?\d+(?:\.\d+)?", text), float)
    numbers = np.concatenate([named, named - 0.5, named + 0.5, [-8, -1e6, 1e6], [np.nan] * 50])
    new = X.sample(3_000, replace=True, random_state=0, ignore_index=True)
    for name in X:
        odd = random.choice(np.array(["new", None]) if name == "kind" else numbers, len(new))
        new[name] = np.where(random.random(len(new)) < 0.5, new[name], odd)
    return new


@pytest.mark.slow
@settings(max_examples=18)
@given(st.integers(0, 10_000), st.sampled_from(POLICIES), st.sampled_from([12, "all"]))
def test_the_printed_lines_give_predicts_points_for_every_row(seed, policy, max_rules):
    random = np.random.default_rng(seed)
    X, log_odds = untidy_rows(random, random.choice([400, 7_000]))
    y = drawn(log_odds, seed)
    card = ScorecardClassifier(max_rules, positive=True, policy=policy).fit(X, y)
    text = card.export()
    start = re.search(r"Start\s+from\s+(-?\d+)", text)

    new = every_kind_of_row(random, X, text)
    totals = totals_by_hand(text, new) + (int(start[1]) if start else 0)
    assert totals == pytest.approx(card.points(new), abs=1e-9)

    cut, side = re.search(r"total\s+of\s+(-?\d+)\s+or\s+(more|less)", text).groups()
    beyond = totals.round(9) - int(cut)
    assert (beyond >= 0 if side == "more" else beyond <= 0).tolist() == card.predict(new).tolist()

    for line, rows in rows_by_line(text, X):
        assert (line.rows, line.positives) == (rows.sum(), y[rows].sum())
        if line.rows:
            assert float(line.seen[:-1]) == pytest.approx(100 * y[rows].mean(), abs=0.5)
        assert line.rows >= 20 or line.conditions == "anything else" or policy


def test_a_declared_code_is_on_one_line_even_without_rows(cli):
    said = cli(
        "fit --out m.json --policy", CASES / "special-lines.toml", CASES / "special-lines.csv"
    )
    new = pd.read_csv(CASES / "special-lines-new.csv")
    assert totals_by_hand(said.out, new) == pytest.approx(load_model("m.json").points(new))
    on_lines = [line.conditions for line, rows in rows_by_line(said.out, new) if rows[1]]
    assert on_lines == ["anything else"]


def test_a_count_has_points_for_each_of_its_few_values():
    X = pd.DataFrame({"late": np.random.default_rng(0).poisson(1, 8_000).clip(0, 3)})
    lines = printed_lines(fitted(X, -3 + 0.8 * X.late).export())
    assert [line.start == line.end for line in lines] == [True] * 5
    assert [line.start for line in lines[:4]] == pytest.approx([0, 11.5, 23, 34.5], abs=3)


def test_a_budgets_cut_is_round_too():
    X = normal_columns(3, n_rows=7_000)
    card = fitted(X, -3 + X.x0 + X.x1, budget=0.1)
    assert re.search(r"total\s+of\s+-?\d+(\.\d)?\s+or", card.export())
    assert card.predict(X).mean() == pytest.approx(0.1, rel=0.05)


@pytest.mark.slow
@pytest.mark.parametrize("flags", ["", "--no-ramps"])
def test_a_good_fact_that_costs_points_is_named_and_is_never_a_reason(cli, flags):
    file = CASES / "good-fact-as-reason.csv"
    said = cli(f"fit --treatment scorecard --out m.json {flags}", file)
    explained = load_model("m.json").explain(pd.read_csv(file), reasons=3)
    reasons = explained.filter(like="reason").stack().dropna()
    assert reasons.str.startswith("score").any()
    assert not reasons.str.startswith("bankruptcy = 0").any()
    for line in printed_lines(said.out):
        if line.conditions == "bankruptcy = 1" and line.start < 0:
            assert re.search(rf"In rules? [\d, and]*{line.rule}\b", " ".join(said.out.split()))


@pytest.mark.slow
@pytest.mark.parametrize("kind", [ScorecardClassifier, AlertClassifier])
def test_neither_the_order_of_the_columns_nor_a_constant_one_changes_anything(kind):
    X, log_odds = untidy_rows(np.random.default_rng(0), 7_000)
    y = drawn(log_odds)
    frames = X, X.iloc[:, ::-1], X.assign(same=1.0)
    first, *others = (kind().fit(each, y).export() for each in frames)
    assert others == [first, first]


@pytest.mark.slow
def test_a_column_of_noise_leaves_the_solid_rules_and_nearly_the_points_as_they_were():
    X, log_odds = untidy_rows(np.random.default_rng(0), 7_000)
    wider = X.assign(noise=normal_columns(1, n_rows=7_000).x0)
    first, second = fitted(X, log_odds), fitted(wider, log_odds)
    ours, theirs = (
        set(card.rules_.query("trust == 'solid'")["factor"]) for card in (first, second)
    )
    assert ours == theirs
    assert "noise" not in second.export()
    assert np.std(first.points(X) - second.points(wider)) < 1.5


def test_a_column_of_noise_moves_no_row_to_another_fold_even_among_coarse_columns():
    """The three strongest columns leave thousands of rows tied, and a sample is drawn too."""
    fine = normal_columns(7, n_rows=30_000)
    X = fine.assign(**(fine[["x0", "x1", "x2"]] > 0).astype(float))
    y = drawn(-4 + X[["x0", "x1", "x2"]].sum(axis=1) + 0.2 * X[["x3", "x4", "x5"]].sum(axis=1))
    tables = (python_problem(each, y, positive=True).table for each in (X, X.drop(columns="x6")))
    with_noise, without = map(own_order, tables)
    assert (with_noise == without).mean() > 0.999


@pytest.mark.slow
def test_fit_says_what_the_card_gives_up_and_all_rules_win_it_back(cli):
    X = normal_columns(8, n_rows=27_000)
    X["bad"] = drawn(-2.5 + 0.4 * X.sum(axis=1))
    X[:7_000].to_csv("t.csv", index=False)
    said = cli("fit t.csv --treatment scorecard --max-rules 3 --out few.json").err
    stated = float(re.search(r"card of 3 rules gives up ([\d.]+) points", said)[1])
    assert "--max-rules all" in said
    assert (
        "gives up" not in cli("fit t.csv --treatment scorecard --max-rules all --out all.json").err
    )

    new = X[7_000:]
    few, whole = (
        roc_auc_score(new.bad, load_model(f"{name}.json").predict_proba(new)[:, 1])
        for name in ("few", "all")
    )
    assert stated > 5
    assert stated == pytest.approx(100 * (whole - few), abs=2.5)


@pytest.mark.parametrize(
    ("model", "complaint"),
    [
        (AlertClassifier(max_rules="all"), "Only a scorecard"),
        (ScorecardClassifier("many"), "or 'all'"),
    ],
)
def test_a_limit_that_means_nothing_is_refused(model, complaint):
    with pytest.raises(DisjunctError, match=complaint):
        model.fit(normal_columns(2), np.arange(4_000) % 5 == 0)
