"""Match the true classes of new rows to a model's two. Label 1 is positive."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from disjunct._arrays import Flags, Floats
from disjunct.errors import DisjunctError, Note, counted, listing
from disjunct.io.inference.cells import TextColumn
from disjunct.io.inference.level_codes import LevelCodes
from disjunct.table.schema import UNSEEN, Column, loose_key
from disjunct.table.target import Target, left_out_note


class Labels(NamedTuple):
    values: Floats  # 1 is positive, and NaN is unknown
    is_left_out: Flags  # as of a class that is neither positive nor negative

    @classmethod
    def unknown(cls, n_rows: int) -> "Labels":
        return cls(np.full(n_rows, np.nan), np.zeros(n_rows, np.bool_))


class LabelReader:
    def __init__(self, target: Target) -> None:
        self.target = target
        self.classes = (*target.positive_classes, *target.others)
        self._column = Column(target.name, "nominal", tuple(target.labels))
        self._parts: list[Floats] = []
        self._left_out: list[Flags] = []
        self._new: Counter[str] = Counter()  # the rows of each class that the model lacks

    def add(self, cells: TextColumn) -> None:
        labels, is_left_out = self.read(cells)
        self._parts.append(labels)
        self._left_out.append(is_left_out)

    def read(self, cells: TextColumn) -> Labels:
        """Those of these cells alone, which `finish` will not give again."""
        codes = class_codes(cells, self._column)
        labels = labels_of(codes, self.target)
        is_left_out = np.zeros(len(labels), np.bool_)
        if (codes == UNSEEN).any():
            new = np.union1d(
                cells.unseen(codes), np.flatnonzero((cells.text == "None").fill_null(False))
            )
            new = new[codes[new] == UNSEEN]
            self._new.update(cells.text[new])
            if self.target.left_out is None:
                labels[new] = 0.0
            else:
                is_left_out[new] = True
        return Labels(labels, is_left_out)

    def finish(self) -> tuple[Labels, list[Note]]:
        """Those of every row, and notes on them."""
        labels = np.concatenate(self._parts)
        is_left_out = np.concatenate(self._left_out)
        notes = [self._on_other_classes(len(labels))] if self._new else []
        if 0 < (gaps := int(np.isnan(labels[~is_left_out]).sum())) < len(labels):
            text = f"Dropped {counted(gaps, 'row')} with no target."
            notes.append(Note(text, kind="warning", counts_rows=True))
        return Labels(labels, is_left_out), notes

    def _on_other_classes(self, n_rows: int) -> Note:
        target = self.target
        has_only_two = target.left_out is None and len(target.others) == 1
        if has_only_two or self._new.total() == n_rows:
            raise DisjunctError(
                f"The target {target.name!r} holds {listing(self._new)}, but the model knows "
                f"only {listing(self.classes)}.",
                "Relabel those rows, or treat them as gaps with {missing}.",
            )
        if target.left_out is None:
            text = f"The new class(es) {listing(self._new)} count as {target.negative!r}."
            return Note(text, kind="warning")
        are_known = set(map(loose_key, self._new)) <= set(map(loose_key, target.left_out))
        note = left_out_note(dict(self._new))
        return note._replace(kind="note" if are_known else "warning", counts_rows=True)


def labels_of(codes: Floats, target: Target) -> Floats:
    """From positions in `target.labels`, where the positive names come first."""
    return np.where(codes >= 0, codes < sum(target.labels.values()), np.nan)


def class_codes(cells: TextColumn, classes: Column) -> Floats:
    """1 may stand for yes, but not in a column that spells the other class no."""
    codes = cells.coded(LevelCodes(classes, by_truth=False))
    return codes if (codes >= 0).any() else cells.coded(LevelCodes(classes))
