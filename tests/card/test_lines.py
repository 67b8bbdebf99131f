"""A curve in a few lines, against a search of every division."""

from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from disjunct.card.lines import Curve, best_stretches, plain_course


def cost_of(curve, first, stop, is_slope, price):
    effects, weights, rows, places = (each[first:stop] for each in curve)
    is_outer = first == 0 or stop == len(curve.rows)
    if rows.sum() < 20 or (is_slope and (is_outer or stop - first < 4)):
        return np.inf
    line = np.polyval(np.polyfit(places, effects, int(is_slope), w=weights**0.5), places)
    return weights @ (effects - line) ** 2 + price * (1 + is_slope)


@pytest.mark.slow
@given(st.integers(0, 10_000))
def test_the_lines_are_the_best_of_all(seed):
    random = np.random.default_rng(seed)
    n_bins = random.integers(3, 11)
    curve = Curve(
        effects=np.cumsum(random.normal(0.5, 0.5, n_bins)),
        weights=random.uniform(1, 9, n_bins),
        rows=1.0 * random.integers(7, 40, n_bins),
        places=np.cumsum(random.uniform(0.5, 1, n_bins)),
    )
    price = random.choice([0.05, 1.0])
    best = min(
        sum(
            min(cost_of(curve, *ends, is_slope, price) for is_slope in (False, True))
            for ends in pairwise([0, *cuts, n_bins])
        )
        for n_cuts in range(4)
        for cuts in combinations(range(1, n_bins), n_cuts)
    )
    found = best_stretches(curve, 4, price)
    assert len(found) <= 4
    assert sum(cost_of(curve, *each, price) for each in found) == pytest.approx(best)


@pytest.mark.parametrize(
    ("direction", "turn_price", "expected"),
    [(0, 1, [1, 0, 2, 4]), (0, 9, [0.5, 0.5, 2, 4]), (-1, 1, [1.75] * 4)],
)
def test_a_curve_turns_only_if_that_is_allowed_and_worth_it(direction, turn_price, expected):
    curve = Curve(np.array([1.0, 0, 2, 4]), np.full(4, 10.0), np.full(4, 50.0), None)
    assert plain_course(curve, direction, turn_price).effects == pytest.approx(expected)
