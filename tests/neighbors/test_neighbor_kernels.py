"""Neighbour search, SMOTE and cleaning against brute force."""

from dataclasses import replace

import numpy as np
import pytest
import twin_neighbors as twin
from samples import random_table

from disjunct.neighbors import votes
from disjunct.neighbors.hvdm import Hvdm
from disjunct.neighbors.packets import Neighbours
from disjunct.neighbors.search import nearest
from disjunct.neighbors.segments import find_segments, improve_along
from disjunct.sampling.cleaning import neighbourhood_of
from disjunct.sampling.over import Smote
from disjunct.sampling.resamplers import resample
from disjunct.sampling.under import Enn, Tomek
from disjunct.table.schema import Column
from disjunct.table.table import Table

pytestmark = pytest.mark.slow


def awkward_table(seed):
    """By turns: mixed, mostly duplicates, wide, and far from the origin with outliers."""
    random = np.random.default_rng(seed)
    table = random_table(seed, int(random.choice([25, 200, 700])))
    if seed % 4 == 1:
        return replace(table, values=table.values[:, random.integers(8, size=table.n_rows)].copy())
    if seed % 4 == 0:
        return table
    values = random.normal(size=(30 if seed % 4 == 2 else 3, table.n_rows)) + table.labels / 2
    if seed % 4 == 3:
        values = 1e6 + values * np.where(random.random(values.shape) < 0.01, 1e3, 1)
    return Table(
        tuple(Column(f"x{i}") for i in range(len(values))), values, table.labels, table.n_classes
    )


@pytest.mark.parametrize("seed", range(32))
def test_nearest_neighbours_agree_with_the_twin(seed):
    table, k = awkward_table(seed), 1 + seed % 7
    distances = twin.squared_distances(table.values, table.n_levels, table.labels)
    space, rows = Hvdm.fit(table).embed(table.values), np.arange(table.n_rows)
    assert nearest(space, rows, k, jobs=1 + seed % 2).tolist() == [
        twin.neighbours(distances, r, k) for r in rows
    ]
    found = nearest(space, rows[::2].copy(), k, queries=rows[::3].copy())
    assert found.tolist() == [twin.neighbours(distances, row, k, rows[::2]) for row in rows[::3]]


@pytest.mark.parametrize("seed", range(60))
def test_cleaning_agrees_with_the_twin(seed, monkeypatch):
    if seed >= 40:  # the bounds for wide tables must hold with gaps and duplicates too
        monkeypatch.setattr(votes, "MANY_COORDINATES", 0)
    table, k = awkward_table(seed), [3, 3, 1, 4, 5][seed % 5]
    steps = {"smote": Smote(round_integers=seed % 3 > 0), "enn": Enn(k=k), "tomek": Tomek()}

    def run(method):
        return resample(table, tuple(map(steps.get, method.split("_"))), seed, 1 + seed % 2)

    for prefix, rows in (("", table), ("smote_", run("smote").table)):
        distances = twin.squared_distances(rows.values, rows.n_levels, rows.labels, table.n_rows)
        marks = {
            "enn": twin.outvoted(distances, rows.labels, k),
            "tomek": twin.tomek_links(distances, rows.labels),
        }
        for method, marked in marks.items():
            spared = [
                label for label in range(rows.n_classes) if marked[rows.labels == label].all()
            ]
            kept = ~marked | np.isin(rows.labels, spared)
            cleaned = run(prefix + method).table
            np.testing.assert_equal(
                (cleaned.values, cleaned.labels), (rows.values[:, kept], rows.labels[kept])
            )


@pytest.mark.parametrize("seed", range(8))
def test_searching_along_segments_agrees_with_the_twin(seed):
    random, k = np.random.default_rng(seed), 1 + seed % 3
    labels = (np.arange(500) < [70, 33, 6, 1][seed % 4]).astype(np.int64)
    values = random.normal(size=(24, 500)) + 1e4 * (seed > 5)
    values[:, : 4 * (seed % 2)] = values[:, :1]  # some parents coincide
    table = Table(tuple(Column(f"x{i}") for i in range(24)), values, labels)
    rows = resample(table, (Smote(),), seed)
    near, rare = neighbourhood_of(rows, Hvdm.fit(table)), np.flatnonzero(rows.table.labels)
    queries, found = (
        np.flatnonzero(labels == 0),
        Neighbours.within(np.full(500 - labels.sum(), np.inf), k),
    )
    improve_along(
        near.space, find_segments(near.space, rare, near.parents), queries, found, 1 + seed % 2
    )
    distances = twin.squared_distances(rows.table.values, table.n_levels, rows.table.labels, 500)
    assert found.rows.tolist() == [twin.neighbours(distances, row, k, rare) for row in queries]
    near.space.points[-1, 0] += 1e-3  # as rounding would
    assert find_segments(near.space, rare, near.parents) is None


@pytest.mark.parametrize("seed", range(12))
def test_smote_rows_lie_between_a_seed_and_one_of_its_neighbours(seed):
    table = random_table(seed, 150, 2)
    rows = resample(table, (Smote(round_integers=False),), 0)
    distances = twin.squared_distances(table.values, table.n_levels, table.labels)
    minority = np.flatnonzero(table.labels == table.class_counts().argmin())
    assert np.ptp(rows.table.class_counts()) == 0
    assert np.ptp(np.bincount(rows.source[rows.added], minlength=150)[minority]) <= 1
    for row in np.flatnonzero(rows.added):
        assert rows.partner[row] in twin.neighbours(distances, rows.source[row], 5, minority)
        a, b, new = (
            table.values[:, rows.source[row]],
            table.values[:, rows.partner[row]],
            rows.table.values[:, row],
        )
        blended = (table.n_levels == 0) & ~np.isnan(a + b)
        moving = blended & (a != b)
        steps = (new - a)[moving] / (b - a)[moving]
        if len(steps):
            assert 0 <= steps[0] < 1
            np.testing.assert_allclose(
                new,
                np.where(blended, a + steps[0] * (b - a), a if steps[0] < 0.5 else b),
                atol=1e-9,
            )
        else:
            assert any(np.array_equal(new, parent, equal_nan=True) for parent in (a, b))
