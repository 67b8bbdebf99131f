"""Models as JSON, and the migration of each earlier version."""

import hashlib
import json
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from msgspec.structs import asdict

from disjunct._files import Json, PathLike, json_text, jsonable, reporting_damage, write_together
from disjunct.models.baseline import Baseline
from disjunct.models.model import Model
from disjunct.models.rule_list import RuleListModel
from disjunct.models.tree_model import TreeModel
from disjunct.storage.checks import require
from disjunct.storage.model_schema import AlertsV2, ModelV2, ScorecardV2, TreeV2
from disjunct.storage.rule_list_file import rule_list_fields, rule_list_model
from disjunct.storage.tree_file import tree_fields, tree_model
from disjunct.storage.versions import MODEL, read_versioned, stamp
from disjunct.table.schema import Column
from disjunct.table.target import Target

_SCHEMAS: dict[str, Any] = {"tree": TreeV2, "scorecard": ScorecardV2, "alerts": AlertsV2}
_COMMON = (
    "classes",
    "treatment",
    "threshold",
    "settings",
    "by_name",
    "inputs",
    "left_out",
    "observed",
)


def write_model(model: Model, path: PathLike) -> None:
    assert isinstance(model, TreeModel | RuleListModel)
    fields = {
        **vars(model),
        **vars(model.scorer),
        "target": vars(model.target),
        "columns": [vars(column) for column in model.schema],
        **(tree_fields(model) if isinstance(model, TreeModel) else rule_list_fields(model)),
    }
    # Passing through the schema keeps exactly its fields, and fails if one has been renamed.
    schema = _SCHEMAS[model.kind]
    saved = msgspec.convert(
        jsonable({name: fields[name] for name in schema.__struct_fields__}), schema
    )
    document = stamp(MODEL) | msgspec.to_builtins(saved)
    write_together({Path(path): json_text(document | {"checksum": checksum(document)})})


def read_model(path: PathLike) -> Model:
    document = read_versioned(path, MODEL)
    with reporting_damage(path):
        stated = document.pop("checksum")
        current = _from_version_1(document) if document["version"] == 1 else document
        model = _model(msgspec.convert(current, ModelV2))
        require(stated == checksum(document), "its checksum does not match its content")
        return model


def checksum(document: Json) -> str:
    """A digest of the content, which re-indenting the file or reordering its keys leaves alone."""
    return hashlib.sha256(json.dumps(document, sort_keys=True).encode()).hexdigest()


def _from_version_1(document: Json) -> Json:
    tree = document["tree"] | {"threshold": list(map(_as_now_read, document["tree"]["threshold"]))}
    return document | {
        "kind": "tree",
        "inputs": [],
        "left_out": [],
        "observed": False,
        "baseline": None,
        "tree": tree,
    }


def _as_now_read(threshold: Any) -> Any:
    """Version 1 took a float32's 0.7 as 0.699999988, which must still pass `<=` now it is 0.7."""
    if (
        isinstance(threshold, float)
        and abs(threshold) < 1e38
        and float(f"{threshold:.11g}") != threshold
    ):
        single = np.float32(threshold)
        return max(threshold, float(str(single))) if float(single) == threshold else threshold
    return threshold


def _model(saved: ModelV2) -> Model:
    schema = tuple(Column(**asdict(column)) for column in saved.columns)
    fields = {name: getattr(saved, name) for name in _COMMON}
    fields["target"] = Target(**asdict(saved.target))
    fields["baseline"] = msgspec.convert(saved.baseline, Baseline | None, from_attributes=True)
    model = (
        tree_model(saved, schema, **fields)
        if isinstance(saved, TreeV2)
        else rule_list_model(saved, schema, **fields)
    )
    require(model.target.positive in model.class_names, "its positive class is not a class")
    if baseline := model.baseline:
        sizes = (len(baseline.columns), len(baseline.rule_shares), len(baseline.thresholds))
        require(
            sizes == (len(schema), len(model.audit.trust), len(baseline.flagged)),
            "its summaries do not fit it",
        )
    return model
