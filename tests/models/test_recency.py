"""A change over time is seldom found where there is none."""

import numpy as np
import pytest

from disjunct.metrics.evidence import Covered, WeightedRows
from disjunct.models.recency import find_latest

N_ROWS = 2_000


def finds_a_change(seed, n_segments, later_rate):
    random = np.random.default_rng(seed)
    times = random.random(N_ROWS)
    labels = random.random(N_ROWS) < np.where(times < 0.7, 0.2, later_rate)
    segments = Covered(random.random((n_segments, N_ROWS)) < 0.3)
    return find_latest(segments, WeightedRows.of(labels.astype(int)), times) is not None


@pytest.mark.slow
@pytest.mark.parametrize("n_segments", [2, 12])
def test_a_steady_table_is_said_to_change_about_once_in_twenty(n_segments):
    found = [finds_a_change(seed, n_segments, later_rate=0.2) for seed in range(1_000)]
    assert np.mean(found) == pytest.approx(0.05, abs=0.02)


def test_a_rate_that_halves_is_found():
    found = [finds_a_change(seed, 12, later_rate=0.1) for seed in range(100)]
    assert np.mean(found) > 0.9


def test_groups_that_come_and_go_are_no_change():
    def finds_one(seed, later_rate):
        random = np.random.default_rng(seed)
        groups = np.arange(2 * N_ROWS) // 15
        times = random.random(2 * N_ROWS)[groups] + 0.05 * random.random(2 * N_ROWS)
        own = random.exponential(size=2 * N_ROWS)[groups]
        labels = random.random(2 * N_ROWS) < own * np.where(times < 0.7, 0.15, later_rate)
        segments = Covered(random.random((4, 2 * N_ROWS)) < 0.3)
        rows = WeightedRows.of(labels.astype(int), groups=groups)
        return find_latest(segments, rows, times) is not None

    assert np.mean([finds_one(seed, later_rate=0.15) for seed in range(200)]) < 0.07
    assert np.mean([finds_one(seed, later_rate=0.04) for seed in range(50)]) > 0.9
