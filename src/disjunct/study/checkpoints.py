"""Finished folds on disk, so that an interrupted run can resume."""

import json
import shutil
import zipfile
from itertools import islice
from pathlib import Path
from typing import Any

import joblib
import numpy as np

from disjunct._files import replacing, write_together
from disjunct._version import __version__
from disjunct.assess.scored import Answers
from disjunct.errors import Note
from disjunct.models.scorer import Disjuncts
from disjunct.study.outcome import FoldResult, Outcome
from disjunct.study.plan import Plan

FINISHED = "finished"


class Checkpoints:
    """One file per fold, in a folder named after the data, the settings and the version.

    A file holds every treatment that was ever run there, so adding one redoes no other.
    """

    def __init__(self, folder: Path, plan: Plan) -> None:
        table, splitter = plan.data.table, plan.splitter
        roles = (table.weights, splitter.groups, splitter.times, splitter.together, splitter.copies)
        data = (table.values, table.labels, repr(table.schema), roles)
        settings = repr((plan.design, plan.spec, plan.decides, plan.amount, __version__))
        self.folder: Path = folder / joblib.hash((data, settings), "sha1")
        self.count = len(plan.folds)
        self._unfinished = self.folder / f"{joblib.hash(repr(plan.treatments))}.unfinished"

    def start(self) -> dict[int, FoldResult]:
        """Mark this run as under way, and return the folds that are already there."""
        write_together({self._unfinished: ""})
        results = {}
        for index in range(self.count):
            try:
                with self._path(index).open("rb") as file, np.load(file) as arrays:
                    results[index] = _unpack(arrays)
            except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
                continue  # not there, or not whole: the fold is run again
        return results

    def save(self, index: int, result: FoldResult) -> None:
        facts = result._asdict() | {
            "positive": None,
            "weights": None,
            "outcomes": list(result.outcomes),
        }
        # Few arrays and not one per field: on a small table, each costs as much as a tree.
        flat = [
            (*each.answers, each.threshold, *each.disjuncts) for each in result.outcomes.values()
        ]
        fields = [np.asarray(field) for outcome in flat for field in outcome]
        facts["fields"] = [(field.dtype.str, field.shape) for field in fields]
        numbers = np.empty(0)  # if every treatment has failed
        if fields:
            numbers = np.concatenate([field.ravel() for field in fields], dtype=np.float64)
        arrays: dict[str, Any] = {"positive": result.positive, "numbers": numbers}
        if result.weights is not None:
            arrays["weights"] = result.weights
        with replacing(self._path(index)) as scratch, scratch.open("wb") as file:
            np.savez(file, facts=json.dumps(facts), **arrays)

    def finish(self) -> None:
        """Remove the folds of finished runs with other data or settings. Interrupted ones stay."""
        self._unfinished.unlink(missing_ok=True)
        (self.folder / FINISHED).touch()
        for other in self.folder.parent.glob("[0-9a-f]" * len(self.folder.name)):
            if (
                other != self.folder
                and (other / FINISHED).exists()
                and not any(other.glob("*.unfinished"))
            ):
                shutil.rmtree(other, ignore_errors=True)

    def _path(self, index: int) -> Path:
        return self.folder / f"{index}.npz"


def _unpack(arrays: Any) -> FoldResult:
    facts, numbers, fields, start = json.loads(str(arrays["facts"])), arrays["numbers"], [], 0
    for dtype, shape in facts.pop("fields"):
        stop = start + int(np.prod(shape))
        fields.append(numbers[start:stop].astype(dtype).reshape(shape)[()])
        start = stop
    parts, outcomes = iter(fields), {}
    for name in facts["outcomes"]:
        answers = Answers._make(islice(parts, len(Answers._fields)))
        threshold = next(parts)
        disjuncts = Disjuncts._make(islice(parts, len(Disjuncts._fields)))
        outcomes[name] = Outcome(answers, threshold, disjuncts)
    notes = {name: [Note(*note) for note in each] for name, each in facts["notes"].items()}
    rows = {"positive": arrays["positive"], "weights": arrays.get("weights")}
    return FoldResult(**facts | rows | {"outcomes": outcomes, "notes": notes})
