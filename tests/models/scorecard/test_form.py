"""The form of a learned card: one table a column, and nothing that contradicts itself."""

import re
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from by_hand import printed_lines
from hypothesis import given
from hypothesis import strategies as st
from planted import fitted, normal_columns
from samples import ROOT, random_table
from scipy.special import expit

from disjunct import DisjunctWarning, load_model
from disjunct.additive.full_model import fit_full_model
from disjunct.additive.sample import Sample
from disjunct.models.scorecard.points import Origin, Targets, Unfitted, fit_points
from disjunct.models.scorecard.search import search_factors
from disjunct.rules.conditions import Either, Range, holds
from disjunct.rules.factors import Flat
from disjunct.rules.tables import PointsTable

pytestmark = pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")


@pytest.mark.slow
@given(st.integers(0, 10_000), st.booleans())
def test_any_learned_card_keeps_the_form(seed, ramps):
    table = random_table(seed, n_rows=300, n_classes=2)
    if table.schema[0].kind == "numeric":
        table.values[0, np.flatnonzero(table.labels)[:12]] = 999
    sample = Sample(table)
    factors = [each.factor for each in search_factors(fit_full_model(sample, 3), sample, 12, ramps)]
    tables = [factor for factor in factors if isinstance(factor, PointsTable)]
    assert len({each.column for each in tables}) == len(tables)

    # New rows, with values between and beyond those of training, unseen levels and gaps.
    odd = np.array([-1e9, -1, 0, 0.123, 12, 999, 1e9, np.nan])
    values = np.hstack([table.values, np.tile(odd, (len(table.schema), 1))])
    for factor in factors:
        activations = factor.activations(values)
        assert (activations > 0).tolist() == holds(factor.rule, values).tolist()
        assert activations.min() >= 0
        assert activations.max() <= 1 + 1e-12
        if not isinstance(factor, PointsTable):
            assert not any(isinstance(condition, Either) for condition in factor.rule)
            assert holds(factor.rule, table.values).mean() <= 0.5
    for each in tables:
        memberships = [holds(each.rule_of(line), values) for line in each.lines]
        assert (np.sum(memberships, axis=0) == 1).all()
        for line, members in zip(each.lines, memberships, strict=True):
            assert members[: table.n_rows].any() or not line.is_listed or line.is_slope
        ranges = [line for line in each.lines if isinstance(line.condition, Range)]
        shares = [share for line in ranges for share in (line.start, line.end)]
        ways = [after > before for before, after in pairwise(shares) if abs(after - before) > 1e-9]
        assert len(ranges) <= 5
        assert sum(first != second for first, second in pairwise(ways)) <= 1
    assert ramps or not tables


@pytest.mark.slow
def test_the_example_gets_its_clear_causes_and_nothing_else(cli):
    """Its fifth cause, the region, is too faint in 1,500 rows to be told from chance."""
    cli("fit --target churn --treatment scorecard --out m.json", ROOT / "examples/churn.csv")
    causes = ["monthly fee", "plan", "signed up", "support calls"]
    assert sorted(load_model("m.json").rules_["factor"]) == causes


@pytest.mark.slow
def test_planted_causes_are_found_and_noise_stays_off():
    extra = []
    for seed in range(4):
        X = normal_columns(12, seed)
        card = fitted(X, -3 + 1.2 * (X.x0 > 1) + 0.5 * X.x1 - 1.2 * (X.x2 > 0), seed)
        assert {"x0", "x1", "x2"} <= set(card.rules_["factor"])
        extra.append(len(card.rules_) - 3)
    assert np.mean(extra) <= 1


def test_a_conjunction_replaces_the_tables_that_stood_in_for_it():
    X = normal_columns(6)
    card = fitted(X, -3 + 3 * ((X.x0 > 0.5) & (X.x1 < -0.5)))
    assert list(card.rules_["factor"]) == ["x0 and x1"]


def test_a_cut_is_no_disguise_for_a_value_being_there():
    X = normal_columns(3, n_rows=8_000)
    X["x1"] = X.x1.mask(X.index % 2 == 0)
    card = fitted(X, -3 + 3 * ((X.x0 > 0.5) & X.x1.notna()))
    assert re.fullmatch(r"x0 >= \S+ and x1 is not missing", card.rules_["conditions"][0])


def test_a_table_turns_where_the_risk_does():
    X = normal_columns(3)
    lines = printed_lines(fitted(X, -3 + 2.5 * (X.x0.abs() > 1.5)).export())
    points = [line.start for line in lines if line.rule == 1 and line.rows]
    assert min(points[0], points[-1]) > 25
    assert min(points) == 0


def test_a_copy_of_a_column_gets_no_second_rule():
    X = (normal_columns(2) > 1).astype(int)
    X["not_x0"] = 1 - X.x0
    assert len(fitted(X, -3 + 2 * X.x0).rules_) == 1


def test_a_special_code_is_announced_and_is_on_no_slope(cli):
    random = np.random.default_rng(0)
    months = np.where(random.random(4_000) < 0.1, -9, random.integers(60, size=4_000))
    bad = random.random(4_000) < expit(np.where(months < 0, -4, -0.06 * months))
    pd.DataFrame({"months": months, "bad": 1 * bad}).to_csv("t.csv", index=False)
    said = cli("fit t.csv --treatment scorecard --out m.json")
    assert "a special code, and kept apart from the amounts: -9 in 'months'" in said.err
    assert "months = -9" in [line.conditions for line in printed_lines(said.out)]
    code, lowest = load_model("m.json").predict_proba(pd.DataFrame({"months": [-9, 0]}))[:, 1]
    assert code < 0.05 < 0.4 < lowest


def test_gaps_get_points_of_their_own_only_where_they_differ():
    X = normal_columns(2)
    is_gap = np.random.default_rng(1).random(X.shape) < 0.15
    card = fitted(X.mask(is_gap), -3 + 2 * (X.x0 > 1) + np.where(is_gap[:, 1], 2.5, X.x1 > 1))
    lines = printed_lines(card.export())
    gaps = {line.conditions: line.start for line in lines}
    known = [each for each in lines if "x0" in each.conditions and "missing" not in each.conditions]
    points = [(each.start + each.end) / 2 for each in known]
    average = np.average(points, weights=[each.rows for each in known])
    assert gaps["x0 is missing"] == pytest.approx(average, abs=2)
    assert gaps["x1 is missing"] > 25


def test_a_blank_that_would_clear_flagged_rows_gets_a_warning():
    X = normal_columns(2)
    is_gap = np.random.default_rng(1).random(4_000) < 0.1
    log_odds = np.where(is_gap, -5, -3 + 3 * (X.x0 > 1))
    with pytest.warns(DisjunctWarning, match="blank would clear many flagged rows: .*'x0'"):
        fitted(X.assign(x0=X.x0.mask(is_gap)), log_odds)


def test_cuts_are_values_that_occur():
    random = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "term": random.choice([36, 60], 4_000),
            "limit": random.choice([500, 1_250, 8_000], 4_000),
            "overdue": np.maximum(0, random.normal(-1, 1, 4_000)).round(2),
        }
    )
    log_odds = -4 + 1.5 * (X.term == 60) + 1.5 * (X.limit > 2_000) + 2 * (X.overdue > 0)
    texts = {line.conditions for line in printed_lines(fitted(X, log_odds).export())}
    assert {"term = 60", "limit >= 8000", "overdue <= 0"} <= texts


def test_a_card_of_no_rules_still_works(cli):
    pd.DataFrame({"x": [1, 2] * 50, "bad": [0, 0, 1, 1] * 25}).to_csv("t.csv", index=False)
    assert "no rules" in cli("fit t.csv --treatment scorecard --out m.json").out
    cli("predict m.json t.csv --reasons 2 --out scored.csv")
    assert set(pd.read_csv("scored.csv")["probability"]) == {0.5}
    cli("evaluate m.json t.csv --out page.html")
    cli("rules m.json --format sql")
    cli("study t.csv --treatments scorecard --folds 3 --repeats 1")


def test_ordered_levels_are_cut_in_their_order():
    grades = ["poor", "fair", "good", "fine", "best"]
    codes = np.random.default_rng(0).integers(5, size=1_500)
    log_odds = np.array([0, -0.9, -0.5, -2, -2])[codes]
    X = pd.DataFrame({"grade": pd.Categorical.from_codes(codes, grades, ordered=True)})
    every_grade = pd.DataFrame({"grade": grades})
    probabilities = fitted(X, log_odds).predict_proba(every_grade)[:, 1]
    assert (np.diff(probabilities) <= 0).all()
    assert probabilities[0] > probabilities[2] > probabilities[4]


def test_hundreds_of_levels_need_evidence_in_proportion():
    X = normal_columns(2)
    X["place"] = np.random.default_rng(0).integers(400, size=4_000).astype(str)
    assert list(fitted(X, -2 + X.x0).rules_["factor"]) == ["x0"]


def test_a_rule_that_would_round_to_no_points_is_left_off():
    X = normal_columns(2)
    rules = [Flat((Range(column, low=0.0),), 1.0) for column in (0, 1)]
    chances = expit(-2 + (X.x0 > 0) + 0.02 * (X.x1 > 0)).to_numpy()
    targets = Targets(X.to_numpy().T, chances, np.ones(4_000), 0.0, are_shrunk=True)
    card = fit_points([Unfitted(each, Origin.SEARCH, is_required=False) for each in rules], targets)
    assert card.rules == (rules[0].rule,)
