"""What is taken off a rule's rate, and the test by which it is solid."""

import numpy as np
import pytest

from disjunct.metrics.evidence import Counts, WeightedRows
from disjunct.models.rule_list.optimism import NOISE_Z, POWERS, Optimism
from disjunct.models.rule_list.score_tests import ScoreTests


def test_the_lines_of_a_table_keep_the_same_share_of_their_leads():
    """A small safe line proves little by itself, but its table's risky line is beyond doubt."""
    by_class = np.array([[200.0, 0.0], [9_400.0, 100.0], [200.0, 100.0]])
    counts = Counts.unweighted(by_class, by_class.sum(axis=0))
    optimism = Optimism(1.0 * ((NOISE_Z == 4) & (POWERS == 2)))
    signs = np.array([-1.0, -1.0, 1.0])

    assert optimism.corrected_rates(counts, signs)[0] == pytest.approx(counts.base_rate)
    rates = optimism.corrected_rates(counts, signs, rule_of_line=np.zeros(3, int))
    assert rates[0] < 0.001
    assert rates @ counts.shares == pytest.approx(counts.base_rate)


def test_a_score_test_of_noise_is_standard_normal_however_often_rows_are_held_out():
    """Test 0 is of a rule that all three repeats of the folds found, and test 1 of just one."""
    random = np.random.default_rng(0)
    every_row = np.arange(400)
    ones = np.ones(400)
    z = []
    for _ in range(500):
        tests = ScoreTests(2, WeightedRows.of(1 * (random.random(400) < 0.2)))
        feature = random.normal(size=400)
        for test in (0, 0, 0, 1):
            tests.add(test, every_row, feature, ones[None], 0.2 * ones)
        z.append(tests.z(robust=False))
    assert np.std(z, axis=0) == pytest.approx([1, 1], abs=0.1)
