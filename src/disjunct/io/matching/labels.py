"""Match the true classes of new rows to a model's two. Label 1 is positive."""

from collections import Counter

import numpy as np

from disjunct._arrays import Floats
from disjunct.errors import DisjunctError, Note, counted, listing
from disjunct.io.inference.cells import TextColumn
from disjunct.io.inference.level_codes import LevelCodes
from disjunct.table.schema import UNSEEN, Column, loose_key
from disjunct.table.target import Target


class LabelReader:
    def __init__(self, target: Target) -> None:
        self.target = target
        self.classes = (*target.positive_classes, *target.others)
        self._column = Column(target.name, "nominal", tuple(target.labels))
        self._parts, self._new = list[Floats](), Counter[str]()

    def add(self, cells: TextColumn) -> None:
        self._parts.append(self.read(cells))

    def read(self, cells: TextColumn) -> Floats:
        """The labels of these cells alone, which `finish` will not give again."""
        codes = class_codes(cells, self._column)
        labels = labels_of(codes, self.target)
        if (codes == UNSEEN).any():
            new = np.union1d(
                cells.unseen(codes), np.flatnonzero((cells.text == "None").fill_null(False))
            )
            new = new[codes[new] == UNSEEN]
            self._new.update(map(loose_key, cells.text[new]))
            labels[new] = 0.0
        return labels

    def finish(self) -> tuple[Floats, list[Note]]:
        """Every row's label, NaN where it has none, and warnings."""
        labels = np.concatenate(self._parts)
        target = self.target
        if self._new and (len(target.others) == 1 or self._new.total() == len(labels)):
            raise DisjunctError(
                f"The target {target.name!r} holds {listing(self._new)}, but the model knows "
                f"only {listing(self.classes)}.",
                "Relabel those rows, or treat them as gaps with {missing}.",
            )
        notes = []
        if self._new:
            text = f"The new class(es) {listing(self._new)} count as {target.negative!r}."
            notes.append(Note(text, kind="warning"))
        if 0 < (gaps := int(np.isnan(labels).sum())) < len(labels):
            text = f"Dropped {counted(gaps, 'row')} with no target."
            notes.append(Note(text, kind="warning", counts_rows=True))
        return labels, notes


def labels_of(codes: Floats, target: Target) -> Floats:
    """From positions in `target.labels`, where the positive names come first."""
    return np.where(codes >= 0, codes < sum(target.labels.values()), np.nan)


def class_codes(cells: TextColumn, classes: Column) -> Floats:
    """1 may stand for yes, but not in a column that spells the other class no."""
    codes = cells.coded(LevelCodes(classes, by_truth=False))
    return codes if (codes >= 0).any() else cells.coded(LevelCodes(classes))
