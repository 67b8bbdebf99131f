"""A card's reasons: the columns on which a row lost most points."""

import re
from functools import cache

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import ROOT, applicants, split_off

from disjunct import DisjunctError, ScorecardClassifier, load_model
from disjunct.rules.reasons import number_texts

X, y = split_off(applicants(3_000), "bad")
REASON = re.compile(r"(?P<column>\w+) (?:= (?P<value>.+)|is missing) \([-+](?P<points>[\d.]+)\)")
pytestmark = pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")


@cache
def card(max_conditions=3):
    return ScorecardClassifier(max_conditions=max_conditions).fit(X, y)


def cited(answers):
    """One row for each reason, by the number of its row."""
    reasons = answers.filter(regex=r"reason_\d").stack().dropna().droplevel(1)
    parts = reasons.str.extract(REASON).astype({"points": float})
    assert parts["column"].notna().all()
    return parts


def fixed_card(columns=None, rules=(), **options):
    policy = {"card": {"search": False}, "columns": columns or {}, "rules": list(rules)}
    return ScorecardClassifier(policy=policy, **options).fit(X, y)


def test_each_reason_has_the_rows_own_value_and_names_its_column_once():
    reasons = cited(card().explain(X[:500], 4))
    assert len(reasons) > 800
    for row, reason in reasons.iterrows():
        cell = X.loc[row, reason["column"]]
        if pd.isna(cell):
            assert pd.isna(reason["value"])
        else:
            assert type(cell)(reason["value"]) == cell
    for _, own in reasons.groupby(level=0):
        assert own["column"].is_unique
        assert own["points"].is_monotonic_decreasing


@pytest.mark.slow
@pytest.mark.parametrize("name", ["zone", "job", "debt"])
def test_the_points_lost_are_those_against_the_average_row(name):
    model = card(max_conditions=1)
    own_points = model.points(X.loc[[0] * len(X)].assign(**{name: X[name].to_numpy()}))
    lost = pd.Series(own_points - own_points.mean())
    stated = cited(model.explain(X, 7)).query("column == @name")["points"]
    np.testing.assert_allclose(stated, lost[stated.index], atol=0.06)
    assert set(lost.index[lost > 1]) <= set(stated.index)


def test_the_cutoff_compares_with_rows_that_only_just_pass():
    model = ScorecardClassifier(max_conditions=1, budget=0.1).fit(X, y)
    risks = model.predict_proba(X)[:, 1]
    just_passed = np.argsort(-risks)[(risks > model.threshold_).sum() :][:150]
    own_points = model.points(X.loc[[0] * len(X)].assign(zone=X.zone.to_numpy()))
    lost = pd.Series(own_points - own_points[just_passed].mean())
    stated = cited(model.explain(X, 7, reasons_from="cutoff")).query("column == 'zone'")["points"]
    assert len(stated) > 100
    np.testing.assert_allclose(stated, lost[stated.index], atol=0.3)


def test_a_rule_that_nearly_everyone_meets_is_no_reason_but_missing_a_good_one_is():
    rules = [{"where": "zone > -1.2", "points": 60}, {"where": "months < 18", "points": -20}]
    answers = fixed_card(rules=rules).explain(X, 2)
    assert (X.zone > -1.2).mean() > 0.9
    assert list(cited(answers).index) == list(X.index[X.months >= 18])
    assert set(cited(answers)["column"]) == {"months"}


def test_a_branch_that_did_not_apply_is_not_cited():
    model = fixed_card(rules=[{"where": "zone > 2 OR months < 0", "points": 30}])
    reasons = cited(model.explain(X, 2))
    assert list(reasons.query("column == 'zone'").index) == list(X.index[X.zone > 2])
    assert list(reasons.query("column == 'months'").index) == list(X.index[X.months < 0])


def test_the_policys_words_are_used_only_where_they_are_true():
    months = {"cuts": [20], "points": [0, 30], "special": [-9], "special_points": [40]}
    words = {"label": "Months late", "reason": "You pay late", "code": "L1", "missing": 50}
    model = fixed_card({"months": months | words})
    answers = model.explain(X[:4].assign(months=[25, -9, np.nan, 3]), 1)
    assert list(answers["reason_1"].str.replace(r" \(.*", "", regex=True).fillna("")) == [
        "You pay late: Months late = 25",
        "Months late = -9",
        "Months late is missing",
        "",
    ]
    assert list(answers["reason_code_1"].fillna("")) == ["L1", "L1", "L1", ""]


def test_a_card_from_an_earlier_release_says_what_it_cannot_do():
    folder = ROOT / "tests/fixtures/v2"
    old = load_model(folder / "model-scorecard.json")
    rows = pl.read_csv(folder / "rows.csv", try_parse_dates=True)
    assert old.explain(rows, 1)["reason_1"].null_count() < len(rows)
    with pytest.raises(DisjunctError, match="fitted by this release"):
        old.explain(rows, reasons_from="cutoff")
    with pytest.raises(DisjunctError, match="earlier release"):
        old.export("sql", reasons=2)


@given(st.floats(-1e9, 1e9), st.integers(1, 6))
def test_a_number_is_written_to_its_decimals(number, decimals):
    (text,) = number_texts(np.array([number]), decimals)
    assert re.fullmatch(r"-?\d+(\.\d*[1-9])?", text)
    assert float(text) == pytest.approx(number, abs=0.51 * 10**-decimals + 1e-6)
