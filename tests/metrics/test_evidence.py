"""Rates from weighted rows, and the rows' worth of evidence behind them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from disjunct.metrics.evidence import Covered, Pairs, WeightedRows


def random_rows(seed):
    random = np.random.default_rng(seed)
    labels = np.arange(60) % 2
    covered = random.random((3, 60)) < 0.5
    return labels, random.lognormal(size=60), covered


def test_sampled_negatives_count_as_the_rows_that_they_are():
    labels = np.repeat([1, 0], [30, 20])
    counts = WeightedRows.of(labels, np.where(labels, 1.0, 10.0)).total()
    assert (counts.positives[0], counts.negatives[0]) == pytest.approx((30, 20))
    assert counts.rates[0] == pytest.approx(30 / 230)


def test_copies_count_in_the_rate_but_are_one_case():
    labels = np.repeat([1, 0], [10, 50])
    cases = np.concatenate([np.arange(10), 10 + np.arange(50) // 5])
    counts = WeightedRows.of(labels, copies=cases).total()
    assert (counts.positives[0], counts.negatives[0]) == pytest.approx((10, 10))
    assert counts.rates[0] == pytest.approx(10 / 60)


@pytest.mark.parametrize("relabelled", [0, 0.05, 0.3])
def test_relabelled_copies_are_worth_the_rows_that_vary_as_much(relabelled):
    random = np.random.default_rng(0)
    cases = np.arange(3_000) // 10
    tables = (random.random((1_000, 300)) < 0.2)[:, cases] ^ (
        random.random((1_000, 3_000)) < relabelled
    )
    true_rows = tables.var() / tables.mean(axis=1).var()
    stated_rows = [
        WeightedRows.of(1 * labels, copies=cases).total().rows[0] for labels in tables[:20]
    ]
    assert np.mean(stated_rows) == pytest.approx(true_rows, rel=0.15)


@given(st.integers(0, 1_000), st.floats(1e-3, 1e3))
def test_rates_are_weighted_means_and_evidence_ignores_the_scale(seed, factor):
    labels, weights, covered = random_rows(seed)
    counts = WeightedRows.of(labels, weights).counts(Covered(covered))
    means = [np.average(labels[rows], weights=weights[rows]) for rows in covered]
    np.testing.assert_allclose(counts.rates, means)
    assert (counts.rows <= covered.sum(axis=1)).all()
    scaled = WeightedRows.of(labels, factor * weights).counts(Pairs.of(covered))
    np.testing.assert_allclose(scaled.rows, counts.rows)


def test_a_group_whose_rows_all_agree_is_worth_one_row():
    groups = np.arange(1_000) // 10
    everything = Pairs.of(np.ones((1, 1_000), bool))
    agreeing = WeightedRows.of(groups % 2, groups=groups)
    assert agreeing.design_effects(everything)[0] == pytest.approx(10)
    unrelated = WeightedRows.of(np.random.default_rng(0).integers(2, size=1_000), groups=groups)
    assert unrelated.design_effects(everything)[0] < 1.3
