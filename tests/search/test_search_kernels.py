"""The rule search's kernels against their plain twins."""

import numpy as np
import pytest
import twin_search as twin
from hypothesis import given
from hypothesis import strategies as st
from samples import random_table

from disjunct.additive.bins import bin_table, roundest
from disjunct.additive.literal import literal_rule
from disjunct.additive.sample import Sample
from disjunct.rules.conditions import holds
from disjunct.search.beam import Beam
from disjunct.search.candidates import Candidates
from disjunct.search.scan import Objective

seeds = st.integers(0, 10_000)


def searched(seed):
    table, random = random_table(seed, n_classes=2), np.random.default_rng(seed)
    p = random.uniform(0.1, 0.6, table.n_rows)
    return table, bin_table(table, 12), table.labels - p, p * (1 - p)


@given(seeds)
def test_bins_follow_their_edges(seed):
    table, bins, *_ = searched(seed)
    for column in np.flatnonzero(~bins.nominal):
        edges, values = bins.edges[column, : bins.sizes[column]], table.values[column]
        expected = np.array([twin.bin_of(value, edges) for value in values])
        assert bins.cells[:, column].tolist() == expected.tolist()
        assert bins.counts[column].tolist() == np.bincount(expected, minlength=64).tolist()
        means = [values[expected == each].mean() for each in range(len(edges))]
        np.testing.assert_allclose(bins.means[column, : len(edges)], means, atol=1e-12)
        if len(np.unique(known := values[~np.isnan(values)])) <= 12:
            assert len(edges) == len(np.unique(known))


@given(st.floats(0.001, 1e6), st.floats(1e-4, 1e3), st.booleans())
def test_a_cut_has_the_fewest_digits(start, width, is_negative):
    low, high = (-start - width, -start) if is_negative else (start, start + width)
    cut = roundest(low, high, 0.0)
    assert low < cut <= high
    assert cut == round(cut, -twin.fewest_digits(low, high))


@pytest.mark.slow
@given(seeds)
def test_the_beam_finds_each_best_condition(seed):
    _, bins, g, h = searched(seed)
    search = Beam(bins, g, h, Objective(2.0), 2, 1)
    expected = twin.best_merits(bins.cells, bins.nominal, g, h, (), 2.0)
    assert search.singles.gain.tolist() == pytest.approx(expected)
    for tests in search.singles.filled().conjunctions():
        parent = Candidates.empty(1, 2)
        parent.gain[0] = 0.0
        ((parent.columns[0, 0], parent.masks[0, 0]),) = tests
        found = search.extended(parent).gain
        assert found.tolist() == pytest.approx(
            twin.best_merits(bins.cells, bins.nominal, g, h, tests, 2.0)
        )


@given(seeds)
def test_the_beam_finds_the_best_condition_that_keeps_to_the_directions(seed):
    _, bins, g, h = searched(seed)
    directions = np.random.default_rng(seed).choice([-1, 1], len(bins.nominal)) * ~bins.nominal
    bins.directions[:] = directions
    found = Beam(bins, g, h, Objective(2.0), 2, 1).singles.gain
    expected = twin.best_merits(bins.cells, bins.nominal, g, h, (), 2.0, directions.tolist())
    assert found.tolist() == pytest.approx(expected)


@given(seeds, st.floats(0.2, 0.7), st.integers(15, 60))
def test_the_beam_keeps_to_a_price_and_a_budget(seed, price, most):
    table, bins, *_ = searched(seed)
    g, h = 1.0 * table.labels, np.random.default_rng(seed).uniform(0.9, 1.1, table.n_rows)
    found = Beam(bins, g, h, Objective(2.0, price, 0.3, float(most)), 1, 1).singles.gain[1]
    assert found == pytest.approx(
        twin.best_priced(bins.cells, bins.nominal, g, h, price, 0.3, most)
    )


@given(seeds)
def test_a_rule_selects_the_rows_that_were_searched(seed):
    table, _, g, h = searched(seed)
    sample = Sample(table)
    offers = Beam(sample.bins, g, h, Objective(2.0), 3, 4).search(3, 6)
    for tests, covered in zip(offers.conjunctions(), offers.coverage(sample.bins), strict=True):
        expected = twin.meets(sample.bins.cells, tests).tolist()
        assert (covered > 0).tolist() == expected
        assert holds(literal_rule(sample, tests), table.values).tolist() == expected
