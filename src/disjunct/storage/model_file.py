"""Models as JSON. Kernels do not check bounds, so a tree's links are checked on the way in."""

import hashlib
import json
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from msgspec.structs import asdict

from disjunct._files import Json, PathLike, json_text, jsonable, reporting_damage, write_together
from disjunct.models.model import Model
from disjunct.models.tree_model import Fallback, TreeModel, TreeScorer
from disjunct.rules.trust import Audit
from disjunct.storage.model_schema import ModelV1, NodesV1
from disjunct.storage.versions import MODEL, read_versioned, stamp
from disjunct.table.schema import Column, Schema
from disjunct.table.table import Table
from disjunct.table.target import Target
from disjunct.tree.structure import NONE, Tree


def write_model(model: Model, path: PathLike) -> None:
    assert isinstance(model, TreeModel)
    scorer, rows = model.scorer, model.scorer.fallback
    fields = {
        **vars(model),
        **vars(scorer),
        "target": vars(model.target),
        "columns": [vars(column) for column in model.schema],
        "tree": scorer.tree._asdict(),
        "scores": scorer.node_scores,
        "audit": model.audit.take(np.maximum(model.numbers - 1, 0))._asdict(),
        "training_rows": rows and {**vars(rows.table), "small": rows.small, "k": rows.k},
    }
    # Passing through the schema keeps exactly its fields, and fails if one has been renamed.
    saved = msgspec.convert(
        jsonable({name: fields[name] for name in ModelV1.__struct_fields__}), ModelV1
    )
    document = stamp(MODEL) | jsonable(saved)
    write_together({Path(path): json_text(document | {"checksum": checksum(document)})})


def read_model(path: PathLike) -> Model:
    document = read_versioned(path, MODEL)
    with reporting_damage(path):
        stated = document.pop("checksum")
        model = _model(msgspec.convert(document, ModelV1))
        _require(stated == checksum(document), "its checksum does not match its content")
        return model


def checksum(document: Json) -> str:
    """A digest of the content, which re-indenting the file or reordering its keys leaves alone."""
    return hashlib.sha256(json.dumps(document, sort_keys=True).encode()).hexdigest()


def _model(saved: ModelV1) -> Model:
    schema, rows = tuple(Column(**asdict(column)) for column in saved.columns), saved.training_rows
    tree = _tree(saved.tree, schema, len(saved.classes))
    by_class, fallback = tree.weights.shape, None
    binary_only = (saved.threshold, rows, saved.knots)
    _require(len(saved.classes) == 2 or binary_only == (None,) * 3, "it should have two classes")
    if rows:
        _require(rows.k <= len(rows.labels), "it has more neighbours than rows")
        table = Table(
            schema, _array(rows.values, len(schema), len(rows.labels)), np.array(rows.labels)
        )
        fallback = Fallback(table, _array(rows.small, tree.n_nodes) == 1, rows.k)
    gates, knots = _array(saved.gates, tree.n_nodes), _array(saved.knots, 2, -1)
    audit = Audit(
        **{name: _array(each, tree.n_nodes) for name, each in asdict(saved.audit).items()}
    )
    model = TreeModel(
        schema=schema,
        classes=saved.classes,
        target=Target(**asdict(saved.target)),
        scorer=TreeScorer(tree, _array(saved.scores, *by_class), gates, fallback, knots),
        real=_array(saved.real, *by_class),
        synthetic_share=_array(saved.synthetic_share, tree.n_nodes),
        audit=audit._replace(trust=audit.trust.astype(np.int64)).take(tree.leaves()),
        treatment=saved.treatment,
        threshold=saved.threshold,
        settings=saved.settings,
        by_name=saved.by_name,
    )
    _require(model.target.positive in model.class_names, "its positive class is not a class")
    return model


def _tree(nodes: NodesV1, schema: Schema, n_classes: int) -> Tree:
    """An index that is out of range raises, which is reported as damage too."""
    size, n_levels = len(nodes.parent), np.array([len(column.levels) for column in schema])
    arrays: dict[str, Any] = {
        name: np.array(values, np.int64).reshape(-1 if name.startswith("route") else size)
        for name, values in asdict(nodes).items()
        if name not in ("threshold", "weights", "subsets")
    }
    threshold, weights = _array(nodes.threshold, size), _array(nodes.weights, size, n_classes)
    tree = Tree(**arrays, threshold=threshold, weights=weights, subsets=nodes.subsets)
    numbers, parents, is_test = np.arange(size), tree.parent[1:], tree.column != NONE
    nominal, routes = is_test & (n_levels[tree.column] > 0), np.diff(tree.route_start).reshape(size)
    first, last = tree.first_child[parents], (tree.first_child + tree.n_children)[parents]
    _require(
        tree.parent[0] == NONE and (parents >= 0) & (parents < numbers[1:]), "a parent is misplaced"
    )
    _require(np.bincount(parents, minlength=size) == tree.n_children, "children are miscounted")
    _require((first <= numbers[1:]) & (numbers[1:] < last), "siblings are not adjacent")
    _require(
        np.where(nominal, tree.n_children >= 2, tree.n_children == 2 * is_test),
        "a test lacks branches",
    )
    _require(np.isfinite(tree.threshold) == (is_test & ~nominal), "a threshold is misplaced")
    _require(np.where(nominal, routes > 0, routes == 0), "a node's levels do not fit its test")
    _require(
        tree.route_start[0] == 0 and routes.sum() == len(tree.route_level) == len(tree.route_child),
        "levels are miscounted",
    )
    _require(tree.parent[tree.route_child] == tree.route_owner(), "a level leads to a wrong node")
    _require(tree.route_level < n_levels[tree.column[tree.route_owner()]], "a level is unknown")
    _require(
        (tree.otherwise == NONE) | (tree.parent[tree.otherwise] == numbers),
        "other levels lead to a wrong node",
    )
    _require(~tree.is_empty()[is_test | (numbers == 0)], "a test has no rows")
    _require(tree.label < n_classes, "a node's class is unknown")
    return tree


def _array(values: Any, *shape: int) -> Any:
    return None if values is None else np.array(values, np.float64).reshape(shape)


def _require(condition: Any, complaint: str) -> None:
    if not np.all(condition):
        raise ValueError(complaint)
