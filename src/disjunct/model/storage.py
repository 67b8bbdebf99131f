"""Models as JSON. Kernels do not check bounds, so every index is checked on the way in."""

import hashlib
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from disjunct._arrays import Array
from disjunct._files import (
    Json,
    PathLike,
    blaming,
    json_text,
    jsonable,
    read_versioned,
    write_together,
)
from disjunct.data.schema import Column, Schema
from disjunct.data.table import Table
from disjunct.data.target import Target
from disjunct.model.model import Model
from disjunct.model.predictor import Fallback, Predictor
from disjunct.rules.trust import TRUST_WORDS, Audit
from disjunct.tree.structure import NONE, Tree

FORMAT, VERSION = "disjunct.model", 1


def write_model(model: Model, path: PathLike) -> None:
    predictor, fallback = model.predictor, model.predictor.fallback
    document: Json = {
        "format": FORMAT,
        "version": VERSION,
        "treatment": model.treatment,
        "settings": model.settings,
        "target": asdict(model.target),
        "classes": model.classes,
        "threshold": model.threshold,
        "columns": [asdict(column) for column in model.schema],
        "by_name": model.by_name,
        "tree": predictor.tree._asdict(),
        "scores": predictor.scores,
        "gates": predictor.gates,
        "knots": predictor.knots,
        "real": model.real,
        "synthetic_share": model.synthetic_share,
        "audit": model.audit._asdict(),
        "training_rows": fallback
        and {
            "values": fallback.table.values,
            "labels": fallback.table.labels,
            "small": fallback.small,
            "k": fallback.k,
        },
    }
    write_together({Path(path): json_text(document | {"checksum": checksum(jsonable(document))})})


def read_model(path: PathLike) -> Model:
    document = read_versioned(path, {FORMAT: VERSION})
    with blaming(path):
        stated = document.pop("checksum")
        model = _model(document)
        _require(stated == checksum(document), "its checksum does not match its content")
        return model


def checksum(document: Json) -> str:
    """A digest of the content, which re-indenting the file or reordering its keys leaves alone."""
    return hashlib.sha256(json.dumps(document, sort_keys=True).encode()).hexdigest()


def _model(document: Json) -> Model:
    schema = tuple(_column(entry) for entry in document["columns"])
    classes, threshold = tuple(document["classes"]), document["threshold"]
    tree = _tree(document["tree"], schema, len(classes))
    size, by_class = (tree.n_nodes,), (tree.n_nodes, len(classes))
    gates = None if document["gates"] is None else _numbers(document["gates"], size)
    rows, audit, target = document["training_rows"], document["audit"], document["target"]
    _require(threshold is None or 0 <= threshold <= 1, "its threshold is not a probability")
    binary_only = (threshold, rows, document["knots"])
    _require(len(classes) == 2 or binary_only == (None,) * 3, "it should have two classes")
    model = Model(
        schema=schema,
        classes=classes,
        target=Target(target["name"], target["positive"], tuple(target["others"])),
        predictor=Predictor(
            tree,
            _numbers(document["scores"], by_class),
            gates,
            rows and _fallback(rows, schema, size),
            None if document["knots"] is None else _numbers(document["knots"], (2, -1)),
        ),
        real=_numbers(document["real"], by_class),
        synthetic_share=_numbers(document["synthetic_share"], size),
        audit=Audit(
            **{
                name: np.array(audit[name], np.float64).reshape(size) for name in Audit._fields[:-1]
            },
            trust=_indices(audit["trust"], size, 0, len(TRUST_WORDS)),
        ),
        treatment=document["treatment"],
        threshold=threshold,
        settings=dict(document["settings"]),
        by_name=bool(document["by_name"]),
    )
    _require(model.target.positive in model.class_names, "its positive class is not a class")
    return model


def _column(entry: Json) -> Column:
    texts: Json = {key: tuple(entry[key]) for key in ("levels", "spellings")}
    column = Column(**(entry | texts))
    _require(column.kind in ("numeric", "nominal"), "a column is of an unknown kind")
    every_text = (column.name, column.notation, *column.levels, *column.spellings)
    _require(all(isinstance(text, str) for text in every_text), "a name or level is not text")
    return column


def _tree(entry: Json, schema: Schema, n_classes: int) -> Tree:
    n_nodes, n_routes = len(entry["parent"]), len(entry["route_level"])
    size, most_levels = (n_nodes,), max(len(column.levels) for column in schema)
    tree = Tree(
        parent=_indices(entry["parent"], size, NONE, n_nodes),
        column=_indices(entry["column"], size, NONE, len(schema)),
        threshold=np.array(entry["threshold"], np.float64).reshape(size),
        label=_indices(entry["label"], size, 0, n_classes),
        weights=_numbers(entry["weights"], (n_nodes, n_classes)),
        first_child=_indices(entry["first_child"], size, NONE, n_nodes),
        n_children=_indices(entry["n_children"], size, 0, n_nodes),
        route_start=_indices(entry["route_start"], (n_nodes + 1,), 0, n_routes + 1),
        route_level=_indices(entry["route_level"], (n_routes,), 0, most_levels),
        route_child=_indices(entry["route_child"], (n_routes,), 1, n_nodes),
        otherwise=_indices(entry["otherwise"], size, NONE, n_nodes),
        subsets=bool(entry["subsets"]),
    )
    _check_links(tree, np.array([len(column.levels) for column in schema]))
    return tree


def _check_links(tree: Tree, n_levels: Array) -> None:
    nodes, is_test = np.arange(tree.n_nodes), tree.column != NONE
    parents, routes = tree.parent[1:], np.diff(tree.route_start)
    nominal, has_otherwise = is_test & (n_levels[tree.column] > 0), tree.otherwise != NONE
    checks = (
        lambda: tree.parent[0] == NONE and (parents >= 0) & (parents < nodes[1:]),
        lambda: np.bincount(parents, minlength=tree.n_nodes) == tree.n_children,
        lambda: nodes[1:] >= tree.first_child[parents],
        lambda: nodes[1:] < (tree.first_child + tree.n_children)[parents],
        lambda: np.where(nominal, tree.n_children >= 2, tree.n_children == 2 * is_test),
        lambda: np.isfinite(tree.threshold) == (is_test & ~nominal),
        lambda: np.where(nominal, routes > 0, routes == 0),
        lambda: tree.route_start[0] == 0 and tree.route_start[-1] == len(tree.route_level),
        lambda: tree.parent[tree.route_child] == tree.route_owner(),
        lambda: tree.route_level < n_levels[tree.column[tree.route_owner()]],
        lambda: tree.parent[tree.otherwise[has_otherwise]] == nodes[has_otherwise],
        lambda: ~tree.is_empty()[is_test | (nodes == 0)],
    )
    _require(all(np.all(check()) for check in checks), "its nodes do not form a tree")


def _fallback(entry: Json, schema: Schema, size: tuple[int]) -> Fallback:
    labels = _indices(entry["labels"], (len(entry["labels"]),), 0, 2)
    values = np.array(entry["values"], np.float64).reshape(len(schema), len(labels))
    _require(type(entry["k"]) is int and 1 <= entry["k"] <= len(labels), "bad number of neighbours")
    return Fallback(
        Table(schema, values, labels), np.array(entry["small"], bool).reshape(size), entry["k"]
    )


def _numbers(values: Any, shape: tuple[int, ...]) -> Array:
    array = np.array(values, np.float64).reshape(shape)
    _require(bool((np.isfinite(array) & (array >= 0)).all()), "a weight or score is not a number")
    return array


def _indices(values: Any, shape: tuple[int, ...], least: int, end: int) -> Array:
    array = np.array(values, np.int64).reshape(shape)
    _require(bool(((array >= least) & (array < end)).all()), "an index is out of range")
    return array


def _require(condition: bool, complaint: str) -> None:
    if not condition:
        raise ValueError(complaint)
