"""The choice of alert rules, on tables whose best queue is known."""

import numpy as np
import pytest

from disjunct.additive.literal import literal_rule
from disjunct.additive.sample import Sample
from disjunct.rules.words import Words
from disjunct.search.covering import Covering
from disjunct.table.schema import Column
from disjunct.table.table import Table

N_ROWS = 4_000
# Four separate segments, each a column of its own, and their positive rates.
SIZES = {"a": 100, "b": 120, "c": 140, "d": 160}
RATES = {"a": 0.9, "b": 0.7, "c": 0.5, "d": 0.3}


def chosen(budget, n_rules=8, least_price=0.0, flagged_already=""):
    """The rules in their final order, and the rows that they flag together."""
    names = np.array([name for name, size in SIZES.items() for _ in range(size)])
    names = np.append(names, [""] * (N_ROWS - len(names)))
    targets = np.array([RATES.get(name, 0.02) for name in names])
    values = np.array([names == name for name in SIZES], np.float64)
    table = Table(tuple(Column(name) for name in SIZES), values, (targets > 0.1).astype(np.int64))
    sample = Sample(table)
    already = (names == flagged_already) & (names != "")
    covering = Covering(sample.bins, targets, np.ones(N_ROWS), 1, already, budget)
    picks = covering.best_first(covering.fill(n_rules, least_price), targets)
    texts = [Words(table.schema).rule(literal_rule(sample, pick.conditions)) for pick in picks]
    return texts, int(np.any([already, *(pick.covered for pick in picks)], axis=0).sum())


@pytest.mark.parametrize(
    ("budget", "expected", "rows"),
    [(105, "a", 100), (230, "ab", 220), (370, "abc", 360), (530, "abcd", 520)],
)
def test_the_best_segments_fill_the_budget_best_first(budget, expected, rows):
    assert chosen(budget) == ([f"{name} = 1" for name in expected], rows)


def test_the_number_of_rules_is_kept_to():
    assert chosen(530, n_rules=2)[0] == ["a = 1", "b = 1"]


def test_no_rule_is_below_the_least_price():
    assert chosen(530, least_price=0.6)[0] == ["a = 1", "b = 1"]


def test_rows_that_are_flagged_already_count_toward_the_budget():
    assert chosen(230, flagged_already="b") == (["a = 1"], 220)


def test_a_good_rule_may_pass_the_budget_but_not_by_double():
    assert chosen(70) == (["a = 1"], 100)
    assert chosen(45) == ([], 0)
