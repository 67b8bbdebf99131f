"""Models as JSON files, each with its version and a checksum."""

import hashlib
import json
from pathlib import Path

import msgspec

from disjunct._files import Json, PathLike, json_text, jsonable, reporting_damage, write_together
from disjunct.models.file import SavedModel, require
from disjunct.models.model import Model
from disjunct.storage.migrations import migrated
from disjunct.storage.versions import MODEL, read_versioned, stamp


def write_model(model: Model, path: PathLike) -> None:
    schema = _schema_of(model.kind)
    # Passing through the schema keeps exactly its fields, and fails if one has been renamed.
    saved = msgspec.convert(jsonable(schema.fields_of(model)), schema)
    document = stamp(MODEL) | msgspec.to_builtins(saved)
    write_together({Path(path): json_text(document | {"checksum": checksum(document)})})


def read_model(path: PathLike) -> Model:
    document = read_versioned(path, MODEL)
    with reporting_damage(path):
        stated_checksum = document.pop("checksum")
        current = migrated(document)
        model = msgspec.convert(current, _schema_of(current["kind"])).to_model()
        _check_sizes(model)
        require(stated_checksum == checksum(document), "its checksum does not match its content")
        return model


def checksum(document: Json) -> str:
    """A digest of the content, which re-indenting the file or reordering its keys leaves alone."""
    return hashlib.sha256(json.dumps(document, sort_keys=True).encode()).hexdigest()


def _schema_of(kind: str) -> type[SavedModel]:
    """Each is imported only when it is used, so that scoring rows waits for no other."""
    if kind == "tree":
        from disjunct.models.tree.file import SavedTree

        return SavedTree
    if kind == "scorecard":
        from disjunct.models.scorecard.file import SavedScorecard

        return SavedScorecard
    if kind == "alerts":
        from disjunct.models.alerts.file import SavedAlerts

        return SavedAlerts
    raise ValueError(f"there is no kind of model called {kind!r}")


def _check_sizes(model: Model) -> None:
    require(model.target.positive in model.class_names, "its positive class is not a class")
    if amount := model.amount:
        require(0 <= amount.column < len(model.schema), "its amount is no column")
        require(len(amount.thresholds) == len(amount.flagged) > 0, "its amount has no cuts")
        require(model.threshold is not None, "it has an amount but no threshold")
    if baseline := model.baseline:
        complaint = "its summaries do not fit it"
        require(len(baseline.columns) == len(model.schema), complaint)
        require(len(baseline.rule_shares) == len(model.audit.trust), complaint)
        require(len(baseline.thresholds) == len(baseline.flagged), complaint)
