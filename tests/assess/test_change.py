"""The one test of change, on counts whose truth is known."""

import numpy as np
import pytest

from disjunct.assess.change import Segment, has_strengthened, has_weakened
from disjunct.metrics.shares import Share, with_odds_times


def period(random, inside, outside, share, n_rows=4_000):
    n_inside = round(share * n_rows)
    hits = random.binomial([n_inside, n_rows - n_inside], [inside, outside])
    return Segment(Share(hits[0] / n_inside, n_inside), share, Share(hits.sum() / n_rows, n_rows))


def how_often(test, own_ratio, base_ratio, share):
    random = np.random.default_rng(0)
    inside = with_odds_times(0.4, own_ratio * base_ratio)
    outside = with_odds_times(0.1, base_ratio)
    return np.mean(
        [
            test(period(random, 0.4, 0.1, share), period(random, inside, outside, share), 0.01)
            for _ in range(300)
        ]
    )


@pytest.mark.parametrize("test", [has_weakened, has_strengthened])
@pytest.mark.parametrize("base_ratio", [0.4, 1, 2.5])
@pytest.mark.parametrize("share", [0.03, 0.3])
def test_a_rule_that_moves_with_the_base_rate_has_not_changed(test, base_ratio, share):
    assert how_often(test, 1, base_ratio, share) <= 0.02


@pytest.mark.parametrize("base_ratio", [0.4, 1, 2.5])
def test_one_whose_own_odds_change_has_whatever_the_base_rate_does(base_ratio):
    assert how_often(has_weakened, 1 / 3, base_ratio, 0.1) > 0.95
    assert how_often(has_strengthened, 3, base_ratio, 0.1) > 0.95
    assert how_often(has_strengthened, 1 / 3, base_ratio, 0.1) == 0


def test_a_small_change_is_none_however_sure():
    before = Segment(Share(0.40, 1e6), 0.1, Share(0.13, 1e7))
    assert not has_weakened(before, Segment(Share(0.35, 1e6), 0.1, Share(0.125, 1e7)), 0.01)
