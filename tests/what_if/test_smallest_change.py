"""The what-if against brute force, on small cards of every form."""

import numpy as np
import pandas as pd
import pytest
from planted import drawn
from twin_what_if import size_of_change, smallest_change

from disjunct import ScorecardClassifier

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::disjunct.DisjunctWarning")]

NUMBERS = ["a", "b", "c", "fixed"]


def small_table(seed, n_rows=500):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "a": random.binomial(7, 0.4, n_rows),
            "b": random.integers(1, 7, n_rows),
            "c": pd.Series(random.poisson(2, n_rows).clip(0, 5)).mask(random.random(n_rows) < 0.1),
            "kind": random.choice(list("pqrs"), n_rows, p=[0.4, 0.3, 0.2, 0.1]),
            "fixed": random.integers(4, size=n_rows),
        }
    )
    return X, drawn(0.4 * X.a - 0.3 * X.b + 0.3 * X.c.fillna(3) - 1.5, seed)


def random_policy(seed):
    """A whole card, with tables that turn, slopes, conjunctions, alternatives and expressions."""
    random = np.random.default_rng(seed)

    def points():
        return int(random.integers(4, 20) * random.choice([-1, 1, 1]))

    def condition(name=None):
        name = name or random.choice([*NUMBERS, "kind"])
        if name == "kind":
            return f"kind {random.choice(['=', '<>'])} '{random.choice(list('pqrs'))}'"
        return f"{name} {random.choice(['>=', '<'])} {random.integers(2, 4)}"

    first, second, third = random.permutation(["a", "b", "c"])
    rules = [
        {"where": f"{condition(first)} AND {condition(second)} AND {condition('kind')}"},
        {"where": f"{condition(third)} OR ({condition('fixed')} AND {condition(first)})"},
        {"where": f"{condition(second)} AND {first} > 1", "ramp_to": 5},
        {"where": f"{condition('kind')} AND {third} < 4", "ramp_to": 1},
        {"where": "a + b * fixed > 6 AND kind LIKE 'p%'"},
        {"where": "ratio >= 1"},
    ]
    columns = {
        "a": {"cuts": [1, 5], "points": [points(), [points(), points()], points()]},
        "b": {"cuts": [2, 4], "points": [points(), points(), points()]},
        "c": {"cuts": [1, 4], "points": [0, [0, 15], 15], "missing": points()},
    }
    for own in columns.values():
        if limit := [None, None, "up", "down", [2, 5]][random.integers(5)]:
            own["can_change"] = limit
    return {
        "card": {"search": False},
        "derived": {"ratio": "a / b"},
        "columns": columns,
        "rules": [each | {"points": points()} for each in rules if random.random() < 0.6],
    }


def check_against_brute_force(card, X, can_change, **cut):
    def is_flagged(rows):
        return card.predict(rows, **cut)

    flagged = X[is_flagged(X)].drop_duplicates()[:12]
    changed = card.what_if(flagged, list(can_change), **cut)
    counts = []
    for index, row in flagged.iterrows():
        expected = smallest_change(is_flagged, X, row, can_change)
        found = size_of_change(X, row, changed.loc[index])
        assert found == pytest.approx(expected or (0, 0), abs=1e-5)
        counts.append(found[0])
    assert list(is_flagged(changed)) == [count == 0 for count in counts]
    return counts


def test_on_cards_of_every_form():
    counts = []
    for seed in range(12):
        X, y = small_table(seed)
        policy = random_policy(seed)
        amount = "b" if seed % 3 == 0 else None
        card = ScorecardClassifier(policy=policy, positive=True).fit(X, y, amount=amount)
        can_change = {name: own.get("can_change") for name, own in policy["columns"].items()}
        counts += check_against_brute_force(card, X, can_change | {"kind": None}, budget=0.93)
    assert set(counts) >= {0, 1, 2, 3}


@pytest.mark.parametrize("policy", [None, {"scale": {}}, {"card": {"max_points": 5}}], ids=str)
def test_on_a_learned_card(policy):
    X, y = small_table(0, n_rows=3_000)
    card = ScorecardClassifier(policy=policy, positive=True).fit(X, y)
    counts = check_against_brute_force(card, X, dict.fromkeys("abc"), threshold=0.08)
    assert max(counts) >= 2


def test_a_row_may_land_on_the_cut_itself():
    """A row is flagged only above the threshold."""
    X, y = small_table(0)
    policy = {
        "card": {"search": False},
        "columns": {"a": {"cuts": [0, 7], "points": [0, [0, 23], 23]}},
    }
    card = ScorecardClassifier(policy=policy, positive=True).fit(X, y)
    for value in range(1, 6):
        threshold = card.predict_proba(X[:1].assign(a=value))[0, 1]
        row = X[:1].assign(a=6)
        assert card.what_if(row, ["a"], threshold=threshold).a.item() == value
        just_below = np.nextafter(threshold, 0)
        assert card.what_if(row, ["a"], threshold=just_below).a.item() == value - 1
