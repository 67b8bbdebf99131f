"""Which numbers are taken for special codes."""

import numpy as np
import pytest

from disjunct.table.special_codes import find_special_codes

random = np.random.default_rng(0)
MONTHS = 1.0 * random.integers(1, 90, 2_000)


def codes_of(ordinary, *codes, times=60):
    below, above = find_special_codes(np.sort([*ordinary, *np.repeat(codes, times)]))
    return [*below, *above]


@pytest.mark.parametrize(
    ("ordinary", "codes"),
    [
        (MONTHS, [-9, -8, -7]),
        (MONTHS, [-1]),
        (MONTHS, [999]),
        (MONTHS, [-9, 998, 999]),
        (-40 * MONTHS, [365243]),
        (random.normal(120, 15, 700).round(), [0]),  # a blood pressure that was not taken
        (1.0 * random.poisson(1.5, 3_000), [96, 98]),
        (MONTHS, [65535]),
        (MONTHS / 10, [99.9]),
    ],
)
def test_a_common_value_that_does_not_belong(ordinary, codes):
    assert codes_of(ordinary, *codes) == codes


@pytest.mark.parametrize(
    "values",
    [
        random.lognormal(10, 2, 5_000).round(-3),  # a long tail of round amounts
        np.maximum(0, random.normal(size=2_000)),  # many zeros, next to the rest
        np.minimum(MONTHS, 60),  # a cap
        1.0 * random.integers(-2, 3, 2_000),  # a scale about zero
        random.normal(12, 4, 5_000).round(),  # temperatures, a few below zero
        np.append(MONTHS, 999),  # one outlier
        np.array([0.0, 1.0] * 50),
        np.array([]),
    ],
)
def test_ordinary_columns_have_none(values):
    assert codes_of(values) == []


@pytest.mark.parametrize(
    ("ordinary", "limit"),
    [(100 * MONTHS, 50_000), (10 * MONTHS, 5_000), (MONTHS, 200), (MONTHS, 365), (MONTHS, 1_000)],
)
def test_a_common_amount_at_the_top_is_an_amount(ordinary, limit):
    assert codes_of(ordinary, limit) == []
    assert codes_of([*ordinary, *[limit] * 60], -9, 999_999) == [-9, 999_999]
