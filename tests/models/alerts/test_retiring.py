"""Advice on the user's rules does not depend on their order, and its figures hold on new rows."""

import re
import warnings

import numpy as np
import pandas as pd
import pytest
from samples import selected

from disjunct import AlertClassifier, ScorecardClassifier

pytestmark = pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")

USEFUL = ["a > 0.95", "b > 0.9"]
RULES = ["a > 0.98", *USEFUL, "b * 10 > 9", "c > 0.7", "d > 0.8", "a < 0.2 AND b < 0.9"]


def table(n_rows, seed):
    random = np.random.default_rng(seed)
    rows = pd.DataFrame(random.random((n_rows, 4)), columns=list("abcd"))
    return rows, random.random(n_rows) < 0.004 + 0.6 * (rows.a > 0.95) + 0.3 * (rows.b > 0.9)


X, y = table(5_000, seed=0)


def advice(rules, budget=None):
    with warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        AlertClassifier(budget, rules=rules).fit(X, y)
    return "\n".join(str(each.message) for each in said)


def kept_after(opening, said, rules):
    numbers = re.search(rf"{opening}, keep rules? ([\d, and]+)", said)[1]
    return [rules[int(number) - 1] for number in re.findall(r"\d+", numbers)]


@pytest.mark.slow
@pytest.mark.parametrize("kind", [AlertClassifier, ScorecardClassifier])
@pytest.mark.parametrize("rules", [RULES, RULES[::-1]])
def test_each_rule_has_what_it_alone_catches(kind, rules):
    found = kind(rules=rules).fit(X, y).rules_
    covered = selected(X, rules)
    alone = covered & (covered.sum(axis=0) == 1)
    assert found["only_rows"].tolist() == alone.sum(axis=1).tolist()
    assert found["only_positives"].tolist() == alone[:, y].sum(axis=1).tolist()


def test_duplicates_rules_inside_others_and_guesses_are_named_in_either_order():
    forward = advice(RULES)
    assert "same rows: rules 3 and 4." in forward
    assert "no further row: rule 1 inside rule 2." in forward
    assert re.search(r"no better than a guess: .*rule 7 \(\d+ rows, lift 0\.[01]\)", forward)
    backward = advice(RULES[::-1])
    assert "same rows: rules 4 and 5." in backward
    assert "no further row: rule 7 inside rule 6." in backward
    assert "no better than a guess: rule 1 " in backward


@pytest.mark.slow
@pytest.mark.parametrize("rules", [RULES, RULES[::-1]])
def test_the_proposed_subset_does_on_new_rows_what_is_said(rules):
    said = advice(rules, "6%")
    assert kept_after("For the budget of 6%", said, rules) == USEFUL[:1]
    kept = kept_after("For 90% of that catch", said, rules)
    new_X, new_y = table(50_000, seed=1)
    flagged = selected(new_X, kept).any(axis=0)
    assert flagged.tolist() == selected(new_X, USEFUL).any(axis=0).tolist()
    stated = re.findall(r"such a choice flags ([\d.]+)% and catches ([\d.]+)%", said)[-1]
    assert float(stated[0]) == pytest.approx(100 * flagged.mean(), abs=1.5)
    assert float(stated[1]) == pytest.approx(100 * flagged[new_y].mean(), abs=3)


def test_rules_that_are_all_needed_cannot_be_cut():
    said = advice(USEFUL, "50%")
    assert "That is within the budget of 50%." in said
    assert "You cannot keep 90% of that catch with clearly fewer rows flagged." in said
