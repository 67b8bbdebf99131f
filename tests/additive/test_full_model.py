"""The full model, on tables whose truth is known. Each test fails without one part of it."""

import numpy as np
import pandas as pd
import pytest
from planted import fitted, full_model, log_odds_of, normal_columns, table_of
from scipy.special import expit

from disjunct.additive import full_model as fitting
from disjunct.additive.bins import bin_table
from disjunct.additive.conditions import Conjunction, Menu
from disjunct.additive.full_model import fit_full_model
from disjunct.additive.sample import Sample
from disjunct.additive.screen import Screen
from disjunct.card.factors import factor_of
from disjunct.models.rule_list import learner
from disjunct.rules.conditions import Range
from disjunct.rules.factors import Flat
from disjunct.rules.words import Words


def error_of(model, X, truth):
    """In log-odds, as a root mean square."""
    return np.sqrt(np.mean((log_odds_of(model, X) - truth) ** 2))


def names_in(model):
    schema = model.sample.table.schema
    return [sorted(schema[column].name for column in each.columns) for each in model.conjunctions]


def test_the_same_evidence_counts_for_more_where_most_columns_matter():
    X = normal_columns(30, n_rows=2_000)

    def share_believed(others):
        """Of the plain estimates of the effects of the columns after the first."""
        model = full_model(X, -1 + X.x0 + others * X.iloc[:, 1:].sum(axis=1), depth=1)
        labels = model.sample.labels
        plain, shrunk = (
            np.linalg.lstsq(X.assign(one=1), each)[0][1:-1]
            for each in (labels, model.probabilities)
        )
        return plain @ shrunk / (plain @ plain)

    assert share_believed(others=0) < 0.5 < 0.75 < share_believed(others=0.15)


def test_a_straight_effect_stays_straight_and_a_curve_bends():
    X = normal_columns(3, n_rows=8_000)
    straight = -1 + X.x0
    bent = -2 + 1.5 * X.x0.abs()
    assert error_of(full_model(X, straight), X, straight) < 0.08
    model = full_model(X, bent)
    assert error_of(model, X, bent) < 0.2
    assert not model.prices  # steps could follow it too, but only roughly


def test_a_jump_gets_a_step_where_it_is():
    X = normal_columns(2, n_rows=8_000)
    model = full_model(X, -2 + 2 * (X.x0 >= 0.5))
    below, above = log_odds_of(model, pd.DataFrame({"x0": [0.42, 0.58], "x1": 0.0}))
    assert above - below > 1.7


def test_gaps_and_codes_stand_apart_from_the_curve():
    X = normal_columns(1, n_rows=8_000).abs()
    kind = np.arange(8_000) % 10
    truth = np.select([kind == 0, kind == 1], [1.0, 0.0], -3 + X.x0)
    X["x0"] = np.select([kind == 0, kind == 1], [np.nan, -9], X.x0)
    assert error_of(full_model(X, truth), X, truth) < 0.15


def test_a_small_level_is_drawn_toward_the_others():
    levels = np.repeat(["a", "b", "c", "d", "rare"], [1_000, 1_000, 1_000, 1_000, 2])
    X = pd.DataFrame({"kind": levels})
    model = full_model(X, X.kind.map({"a": -2, "b": -1.5, "c": -2.5, "d": -2, "rare": 30}))
    by_level = dict(zip(levels, expit(log_odds_of(model, X)), strict=True))
    assert by_level["b"] < by_level["rare"] < 0.6


def test_of_very_many_levels_the_commonest_get_bins_unless_one_clearly_differs():
    random = np.random.default_rng(0)
    codes = np.append(np.repeat(np.arange(70), 100), np.repeat(np.arange(70, 300), 20))
    X = pd.DataFrame({"place": [f"p{code:03}" for code in codes]})
    table = table_of(X, random.random(len(X)) < np.where(codes == 299, 0.8, 0.05))
    with_bins = bin_table(table, 12).edges[0, :62].astype(int)
    assert [table.schema[0].levels[code] for code in with_bins if code >= 70] == ["p299"]


@pytest.mark.parametrize("n_conditions", [2, 3])
def test_a_conjunction_is_found_with_its_cuts(n_conditions):
    X = normal_columns(8, n_rows=6_000)
    holds = (X.x0 >= 0.6) & (X.x1 < -0.2) & ((X.x2 >= -0.3) | (n_conditions == 2))
    model = full_model(X, -3 + 3 * holds + 0.5 * X.x3)
    assert names_in(model) == [["x0", "x1", "x2"][:n_conditions]]
    met = model.conjunctions[0].shares(model.sample.bins.by_column) > 0
    assert np.mean(met != holds) < 0.01


def test_a_conjunction_may_switch_on_a_slope():
    X = normal_columns(4, n_rows=10_000)
    model = full_model(X, -2.5 + (X.x0 >= 0.5) * 2 * X.x1.clip(-0.7, 2))
    texts = [
        factor_of(model.sample, each, 1.0).text(Words(table_of(X).schema))
        for each in model.conjunctions
    ]
    assert any("x0 >=" in text and "x1 >" in text and "ramp to" in text for text in texts)


@pytest.mark.slow
def test_tables_without_conjunctions_seldom_get_one():
    found = 0
    for seed in range(20):
        X = normal_columns(10, seed)
        found += len(full_model(X, -3 + X.x0 + 0.7 * X.x1.abs(), seed).conjunctions)
    assert found <= 2


def test_a_rule_of_the_users_explains_what_it_can():
    X = normal_columns(4)
    table = table_of(
        X, np.random.default_rng(1).random(4_000) < expit(-3 + 3 * (X.x0 > 0) * (X.x1 > 0))
    )
    given = Flat((Range(0, low=0.0), Range(1, low=0.0)))
    assert fit_full_model(Sample(table), 3).conjunctions
    assert not fit_full_model(Sample(table), 3, [given]).conjunctions


def test_a_sample_gives_the_whole_tables_probabilities():
    X = normal_columns(2, n_rows=80_000)
    truth = -4 + X.x0
    model = full_model(X, truth)
    assert len(model.sample.rows) < 13_000
    assert error_of(model, X, truth) < 0.12
    own = log_odds_of(model, X.iloc[model.sample.rows])
    assert own == pytest.approx(model.fit.log_odds + model.sample.shift)


@pytest.mark.slow
def test_only_the_card_of_all_rules_learns_from_all_of_40_000_rows(monkeypatch):
    sizes = []

    def spy(sample, depth, given):
        sizes.append(len(sample.rows))
        return fit_full_model(sample, depth, given)

    monkeypatch.setattr(learner, "fit_full_model", spy)
    X = normal_columns(2, n_rows=40_000)
    fitted(X, -4 + X.x0)
    assert max(sizes) < 13_000
    fitted(X, -4 + X.x0, max_rules="all")
    assert max(sizes) == 40_000


def test_a_sharp_jump_gets_a_knot_at_every_bin():
    X = normal_columns(2, n_rows=6_000)
    model = full_model(X, -4 + 8 * expit(12 * X.x0) + X.x1, depth=1)
    sharp, straight = (len(variable.features) for variable in model.variables)
    assert sharp > 40 > 20 > straight


def test_an_idle_rule_is_removed():
    X = normal_columns(3)
    model = full_model(X, -2 + X.x0)
    useless = Conjunction(tuple(Menu(model.sample, column).cuts.at(30) for column in (1, 2)))
    larger = fitting._learned(fitting._with_rules(model, [useless]), 2, 0)
    screen = Screen(model.sample, [0, 1, 2], model.fit.hessians)
    assert larger.conjunctions == [useless]
    assert fitting._revised(larger, [], screen).conjunctions == []
