"""From the full model to a card. Each test fails without one part of that step."""

import numpy as np
import pandas as pd
from planted import drawn, full_model, normal_columns, table_of

from disjunct.additive.full_model import fit_full_model
from disjunct.additive.quadratic import Quadratic
from disjunct.additive.sample import Sample
from disjunct.card.brevity import Brevity
from disjunct.card.choosing import without_weakest
from disjunct.card.items import choose_items
from disjunct.card.projection import project
from disjunct.policy.constraints import ColumnConstraints, Constraints
from disjunct.rules.conditions import columns_of
from disjunct.rules.factors import activations_of
from disjunct.rules.tables import PointsTable


def factors_of(model, most=12, choose=project, **prices):
    brevity = Brevity.of(model, most)._replace(**prices)
    return [each.factor for each in choose(model, model.sample, brevity)]


def columns_in(factors):
    return sorted(sorted(columns_of([each.rule])) for each in factors)


def distance(model, factors):
    """From the full model's log-odds, as a standard deviation."""
    points = np.array([each.points for each in factors])
    return np.std(points @ activations_of(factors, model.sample.values) - model.fit.log_odds)


def test_a_small_card_keeps_the_factors_that_are_missed_most():
    """x1 is the second strongest by itself, but mostly says what x0 does."""
    X = normal_columns(4, n_rows=10_000)
    X["x1"] = (X.x0 + 0.3 * X.x1).round(2)
    model = full_model(X, -2 + 0.9 * X.x0 + 0.6 * X.x1 + 0.5 * X.x2 + 0.3 * X.x3)
    assert columns_in(factors_of(model)) == [[0], [1], [2], [3]]
    assert columns_in(factors_of(model, 3)) == [[0], [2], [3]]


def test_of_twin_columns_only_one_is_used():
    X = normal_columns(2, n_rows=20_000)
    X["minutes"] = (180 + 50 * X.pop("x0")).round(1)
    X["charge"] = (0.17 * X.minutes).round(2)
    model = full_model(X, -3 + X.x1 + 0.04 * (X.minutes - 200).clip(0))
    assert columns_in(factors_of(model)) in ([[0], [1]], [[0], [2]])


def test_a_factor_that_is_probably_chance_pays_more():
    X = normal_columns(40, n_rows=2_000)
    model = full_model(X, -2.5 + 0.6 * X.x0 - 0.6 * X.x1, depth=1)
    assert columns_in(factors_of(model)) == [[0], [1]]
    assert len(factors_of(model, doubtful_price=0.0)) > 2


def test_weak_factors_stay_where_most_columns_matter():
    X = normal_columns(10, n_rows=400)
    model = full_model(X, -1 + 0.35 * X.sum(axis=1))
    assert len(factors_of(model)) == 10 > len(factors_of(model, factor_price=4.0))


def test_a_rule_that_runs_against_a_table_must_be_worth_a_turn():
    X = normal_columns(3, n_rows=40_000)
    model = full_model(X, -1 + 2 * X.x0 + 2 * X.x2 - 0.6 * ((X.x0 > 0) & (X.x1 > 0)))
    assert [0, 1] in columns_in(factors_of(model, turn_price=1.0))
    assert [0, 1] not in columns_in(factors_of(model))


def test_a_factor_that_the_policy_empties_makes_room_for_others():
    X = normal_columns(7)
    table = table_of(X, drawn(-2 + X.iloc[:, :5].sum(axis=1) + 0.5 * X.x5))
    falling = ColumnConstraints(direction=-1, special=())
    sample = Sample(table, constraints=Constraints(tuple((n, falling) for n in range(5))))
    assert columns_in(factors_of(fit_full_model(sample, 1), most=1)) == [[5]]


def test_without_a_limit_the_card_is_nearly_the_full_model():
    X = normal_columns(16, n_rows=20_000)
    model = full_model(X, -1 + 1.5 * np.sin(3 * X.x0) + 0.3 * X.iloc[:, 1:].sum(axis=1))
    whole = factors_of(model, np.inf)
    assert len(whole) == 16
    assert max(len(each.lines) for each in whole) > 7
    assert distance(model, whole) < 0.15 < 0.5 < distance(model, factors_of(model))


def test_levels_with_like_effects_share_a_line():
    effects = dict.fromkeys("abcd", -3) | dict.fromkeys("efg", -1.5) | {"h": 0}
    X = pd.DataFrame({"kind": np.random.default_rng(0).choice(list(effects), 40_000)})
    (table,) = factors_of(full_model(X, X.kind.map(effects)))
    assert isinstance(table, PointsTable)
    groups = [sorted(line.condition.codes) for line in table.lines if line.is_listed]
    assert groups == [[0, 1, 2, 3], [4, 5, 6], [7]]


def test_an_item_that_came_first_gives_way_to_a_better_pair():
    """x2 is the best single item, but says nothing beside the two that it is made of."""
    random = np.random.default_rng(0)
    X = pd.DataFrame(1.0 * (random.random((10_000, 2)) < 0.25)).add_prefix("x")
    X["x2"] = 1.0 * ((X.x0 + X.x1 > 0) & (random.random(10_000) < 0.95))
    model = full_model(X, -3 + 1.5 * X.x0 + 1.5 * X.x1, depth=1)
    assert columns_in(factors_of(model, 1, choose_items)) == [[2]]
    assert columns_in(factors_of(model, 2, choose_items)) == [[0], [1]]


def test_once_a_twin_is_dropped_the_other_is_missed():
    information = np.array([[100.0, 99.9, 0], [99.9, 100, 0], [0, 0, 100]])
    best = Quadratic(np.array([0.5, 0.49, 0.3]), np.linalg.inv(information))
    features = {name: np.array([place]) for place, name in enumerate("abc")}
    _, dropped = without_weakest(best, features, dict.fromkeys("abc", 2.0), most=12)
    assert dropped == {"b"}
