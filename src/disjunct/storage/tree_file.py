"""A tree's part of a model file. Kernels do not check bounds, so its links are checked here."""

from typing import Any

import numpy as np
from msgspec.structs import asdict

from disjunct._files import Json
from disjunct.models.tree_model import Fallback, TreeModel, TreeScorer
from disjunct.storage.checks import as_array, audit_from, require
from disjunct.storage.model_schema import NodesV1, TreeV2
from disjunct.table.schema import Schema
from disjunct.table.table import Table
from disjunct.tree.structure import NONE, Tree


def tree_fields(model: TreeModel) -> Json:
    scorer, rows = model.scorer, model.scorer.fallback
    return {
        "tree": scorer.tree._asdict(),
        "scores": scorer.node_scores,
        "audit": model.audit.take(np.maximum(model.numbers - 1, 0))._asdict(),
        "training_rows": rows and {**vars(rows.table), "small": rows.small, "k": rows.k},
    }


def tree_model(saved: TreeV2, schema: Schema, **fields: Any) -> TreeModel:
    tree, rows = _tree(saved.tree, schema, len(saved.classes)), saved.training_rows
    by_class, fallback = tree.weights.shape, None
    binary_only = (saved.threshold, rows, saved.knots)
    require(len(saved.classes) == 2 or binary_only == (None,) * 3, "it should have two classes")
    if rows:
        require(rows.k <= len(rows.labels), "it has more neighbours than rows")
        values = as_array(rows.values, len(schema), len(rows.labels))
        table = Table(schema, values, np.array(rows.labels))
        fallback = Fallback(table, as_array(rows.small, tree.n_nodes) == 1, rows.k)
    gates, knots = as_array(saved.gates, tree.n_nodes), as_array(saved.knots, 2, -1)
    return TreeModel(
        schema=schema,
        scorer=TreeScorer(tree, as_array(saved.scores, *by_class), gates, fallback, knots),
        real=as_array(saved.real, *by_class),
        synthetic_share=as_array(saved.synthetic_share, tree.n_nodes),
        audit=audit_from(saved.audit, tree.n_nodes).take(tree.leaves()),
        **fields,
    )


def _tree(nodes: NodesV1, schema: Schema, n_classes: int) -> Tree:
    """An index that is out of range raises, which is reported as damage too."""
    size, n_levels = len(nodes.parent), np.array([len(column.levels) for column in schema])
    arrays: dict[str, Any] = {
        name: np.array(values, np.int64).reshape(-1 if name.startswith("route") else size)
        for name, values in asdict(nodes).items()
        if name not in ("threshold", "weights", "subsets")
    }
    threshold, weights = as_array(nodes.threshold, size), as_array(nodes.weights, size, n_classes)
    tree = Tree(**arrays, threshold=threshold, weights=weights, subsets=nodes.subsets)
    numbers, parents, is_test = np.arange(size), tree.parent[1:], tree.column != NONE
    nominal, routes = is_test & (n_levels[tree.column] > 0), np.diff(tree.route_start).reshape(size)
    first, last = tree.first_child[parents], (tree.first_child + tree.n_children)[parents]
    require(
        tree.parent[0] == NONE and (parents >= 0) & (parents < numbers[1:]), "a parent is misplaced"
    )
    require(np.bincount(parents, minlength=size) == tree.n_children, "children are miscounted")
    require((first <= numbers[1:]) & (numbers[1:] < last), "siblings are not adjacent")
    require(
        np.where(nominal, tree.n_children >= 2, tree.n_children == 2 * is_test),
        "a test lacks branches",
    )
    require(np.isfinite(tree.threshold) == (is_test & ~nominal), "a threshold is misplaced")
    require(np.where(nominal, routes > 0, routes == 0), "a node's levels do not fit its test")
    require(
        tree.route_start[0] == 0 and routes.sum() == len(tree.route_level) == len(tree.route_child),
        "levels are miscounted",
    )
    require(tree.parent[tree.route_child] == tree.route_owner(), "a level leads to a wrong node")
    require(tree.route_level < n_levels[tree.column[tree.route_owner()]], "a level is unknown")
    require(
        (tree.otherwise == NONE) | (tree.parent[tree.otherwise] == numbers),
        "other levels lead to a wrong node",
    )
    require(~tree.is_empty()[is_test | (numbers == 0)], "a test has no rows")
    require(tree.label < n_classes, "a node's class is unknown")
    return tree
