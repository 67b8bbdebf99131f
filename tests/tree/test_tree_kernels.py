"""The tree against the original program's trees, and against its plain twin."""

import json

import numpy as np
import pytest
import twin_tree
from samples import ROOT, SHARED, needs_shared, random_table

from disjunct.datasets.catalogue import read_catalogue
from disjunct.io.loading import load
from disjunct.io.opening import open_table
from disjunct.io.read_options import ReadOptions
from disjunct.rules.branches import branch_conditions
from disjunct.table.schema import Column
from disjunct.table.table import Table
from disjunct.tree import grow as growing
from disjunct.tree.grow import GrowthSettings, grow
from disjunct.tree.prune import prune
from disjunct.tree.route import route, tally
from disjunct.tree.scores import leaf_scores, shrunk_scores
from disjunct.tree.sorting import sort_table

pytestmark = pytest.mark.slow


def fit(table, weights=None, confidence=None, jobs=1, **settings):
    weights = np.ones(table.n_rows) if weights is None else weights
    tree = grow(sort_table(table, jobs), weights, GrowthSettings(**settings), jobs)
    return tree if confidence is None else prune(tree, table, weights, confidence)


def branches(tree, node, table):
    """The children as C4.5 has them: one for every level."""
    if not np.isnan(tree.threshold[node]):
        return list(tree.children(node))
    span = slice(*tree.route_start[node : node + 2])
    routes = dict(zip(tree.route_level[span], tree.route_child[span], strict=True))
    return [
        routes.get(level, tree.otherwise[node])
        for level in range(table.n_levels[tree.column[node]])
    ]


def assert_is_reference(tree, node, expected, table, classes):
    assert classes[tree.label[node]] == expected["class"]
    assert tree.weights[node].sum() == pytest.approx(
        expected["weight"], abs=0.02 + 1e-4 * expected["weight"]
    )
    assert (tree.column[node] >= 0) == ("column" in expected)
    if "column" in expected:
        column = table.schema[tree.column[node]]
        assert column.name == expected["column"]
        if "threshold" in expected:
            assert np.float32(tree.threshold[node]) == np.float32(expected["threshold"])
        else:
            assert [[level] for level in column.levels] == expected["levels"]
        for child, below in zip(branches(tree, node, table), expected["children"], strict=True):
            assert_is_reference(tree, child, below, table, classes)


def check_reference_file(path, catalogue):
    reference = json.loads(path.read_text())
    if reference["data"].endswith(".arff"):
        with open_table(str(SHARED / reference["data"]), ReadOptions()) as raw:
            loaded = load(raw, ReadOptions())
        assert list(loaded.schema[-1].levels) == reference["classes"]
        labels = loaded.values[-1].astype(np.int64)
        table = Table(
            loaded.schema[:-1], loaded.values[:-1].copy(), labels, len(reference["classes"])
        )
    else:
        table = catalogue[path.stem.removeprefix("paper-")].load()[1].table
    for run in reference["runs"]:
        settings = dict(run["params"])
        confidence = settings.pop("confidence", 0.25)
        tree = fit(table, confidence=confidence if settings.pop("prune") else None, **settings)
        assert tree.count_leaves(table.n_levels) == run["leaves"]
        assert_is_reference(tree, 0, run["tree"], table, reference["classes"])
    return len(reference["runs"])


@pytest.mark.parametrize("name", read_catalogue())
def test_the_original_programs_trees_on_the_bundled_sets(name):
    assert check_reference_file(ROOT / f"tests/reference/paper-{name}.json", read_catalogue()) > 0


@needs_shared
def test_all_112_trees_of_the_original_program():
    catalogue = read_catalogue(SHARED / "data/paper")
    assert (
        sum(check_reference_file(p, catalogue) for p in (SHARED / "reference/c45").glob("*.json"))
        == 112
    )


def assert_is_twin(tree, node, twin, table):
    np.testing.assert_allclose(tree.weights[node], twin.weights, atol=1e-9)
    assert (tree.label[node], tree.column[node]) == (
        twin.label,
        -1 if twin.column is None else twin.column,
    )
    if twin.children:
        assert twin.threshold == (None if np.isnan(tree.threshold[node]) else tree.threshold[node])
        for child, below in zip(branches(tree, node, table), twin.children, strict=True):
            assert_is_twin(tree, child, below, table)


@pytest.mark.parametrize("seed", range(120))
def test_growing_pruning_and_routing_agree_with_the_twin(seed):
    random = np.random.default_rng(seed)
    table = random_table(seed, int(random.choice([30, 120, 400])))
    weights = [
        np.ones(table.n_rows),
        random.integers(1, 4, table.n_rows) * 1.0,
        random.uniform(0.1, 3, table.n_rows),
    ][seed % 3]
    settings = {
        "criterion": ["gain_ratio", "gain", "gain_ratio", "hellinger"][seed % 4],
        "min_cases": [2, 1, 2, 5, 30][seed % 5],
    }
    confidence = random.choice([0.05, 0.25, 0.6])
    cases = list(zip(table.values.T.tolist(), table.labels, weights, strict=True))
    twin = twin_tree.Twin(
        cases, table.n_levels.tolist(), table.n_classes, **settings, confidence=confidence
    )

    root = twin.grow(cases)
    assert_is_twin(fit(table, weights, **settings), 0, root, table)
    twin.prune(root, cases)
    tree = fit(table, weights, confidence, **settings)
    assert_is_twin(tree, 0, root, table)

    rows = np.where(
        random.random(table.values.shape) < 0.2, np.nan, random.permuted(table.values, axis=1)
    )
    mixed, leaves, _ = route(tree, rows, leaf_scores(tree))
    for cells, probabilities, leaf in zip(rows.T, mixed, leaves, strict=True):
        reached = twin_tree.reach(root, cells)
        np.testing.assert_allclose(probabilities, sum(scores * share for scores, share in reached))
        most = max(share for _, share in reached)
        own = next(scores for scores, share in reached if share >= most - 1e-12)
        np.testing.assert_allclose(leaf_scores(tree)[leaf], own)


@pytest.mark.parametrize("signal", [0.0, 3.0])
def test_hellinger_takes_a_column_of_many_levels_only_if_it_beats_chance(signal):
    random = np.random.default_rng(0)
    codes, numbers = random.integers(40, size=500), random.normal(size=500).round(1)
    labels = (numbers / 2 + signal * (codes % 4 == 0) + random.normal(size=500) > 1.5).astype(
        np.int64
    )
    schema = (Column("c", "nominal", tuple(map(str, range(40)))), Column("x"))
    table = Table(schema, np.array([codes, numbers]), labels)
    cases = list(zip(table.values.T.tolist(), labels, np.ones(500), strict=True))
    tree = fit(table, criterion="hellinger")
    assert_is_twin(tree, 0, twin_tree.Twin(cases, [40, 0], 2, "hellinger").grow(cases), table)
    assert tree.column[0] == (0 if signal else 1)


@pytest.mark.parametrize("seed", range(25))
def test_merging_levels_agrees_with_the_twin(seed):
    random = np.random.default_rng(seed)
    codes, weights = random.integers(9, size=300), random.uniform(0.5, 2, 300)
    labels = (random.random(300) < random.permutation(np.linspace(0.05, 0.95, 9))[codes]).astype(
        np.int64
    )
    table = Table((Column("c", "nominal", tuple("abcdefghi")),), codes[None] * 1.0, labels)
    tree = fit(table, weights, criterion="gain_ratio", subsets=True, max_depth=1)
    groups = [np.bincount(labels[codes == level], weights[codes == level], 2) for level in range(9)]
    assert {c.codes for c in branch_conditions(tree).values()} == twin_tree.merge_levels(groups, 2)


@pytest.mark.parametrize("seed", range(20))
def test_training_rows_sent_down_again_give_the_trees_own_weights(seed):
    table = random_table(seed, 400)
    for confidence in (None, 0.25):
        tree = fit(table, confidence=confidence, subsets=seed % 2 == 0)
        np.testing.assert_allclose(tally(tree, table.values, table.labels), tree.weights, atol=1e-8)


@pytest.mark.parametrize("seed", range(8))
def test_threads_grow_the_same_tree(seed, monkeypatch):
    monkeypatch.setattr(growing, "THREADED_CELLS", 300)
    table = random_table(seed, 3_000)
    np.testing.assert_equal(
        tuple(fit(table, jobs=3, subsets=seed < 3)), tuple(fit(table, subsets=seed < 3))
    )


@pytest.mark.parametrize("offset", [0, 1e7, -1e12])
@pytest.mark.parametrize("outlier", [0, -0.0, 5e-324, 1e300, -1.7e308])
def test_sorting_and_its_subsets_agree_with_numpy(offset, outlier):
    random = np.random.default_rng(3)
    noise, gaps = random.normal(size=500), np.full(500, np.nan)
    values = np.vstack([random_table(3, 500).values, noise, noise.round(), 1e307 * noise, gaps])
    values += offset  # with an outlier near zero, some or all of the rest share a rounded key
    values[:-1, 0] = outlier
    table = Table(tuple(Column(f"x{i}") for i in range(len(values))), values, np.zeros(500, int))
    for data in (whole := sort_table(table), whole.take(np.arange(0, 500, 3))):
        ordered = np.take_along_axis(data.table.values, data.order, axis=1)
        np.testing.assert_equal(ordered, np.sort(data.table.values, axis=1))


def test_shrunk_scores_follow_their_recursion():
    tree = fit(random_table(1, 300, 2))

    def plain(node):
        pull, prior = (7, plain(tree.parent[node])) if node else (1, 0.5)
        return (tree.weights[node] + pull * prior) / (tree.weights[node].sum() + pull)

    assert tree.n_nodes > 5
    np.testing.assert_allclose(
        shrunk_scores(tree.parent, tree.weights, 7.0), [plain(n) for n in range(tree.n_nodes)]
    )


def test_a_gate_is_a_ramp_around_the_threshold():
    tree = fit(Table((Column("x"),), np.arange(10.0)[None], (np.arange(10) > 4).astype(np.int64)))
    rows, gates = np.array([[0, 2, 3, 4, 5, 6, np.nan]]), np.array([2.0, 0, 0])
    mixed = route(tree, rows, leaf_scores(tree, laplace=False), gates).mixed[:, 1]
    assert mixed.tolist() == [0, 0, 0.25, 0.5, 0.75, 1, 0.5]
