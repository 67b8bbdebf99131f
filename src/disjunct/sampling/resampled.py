"""Rows after resampling, and where each came from."""

from dataclasses import dataclass, replace

import numpy as np

from disjunct._arrays import Flags, Ints
from disjunct.errors import Note
from disjunct.table.table import Table

NO_PARTNER = -1


@dataclass(frozen=True, eq=False)
class Resampled:
    """`source` is the input row that a row is, copies or was seeded by."""

    table: Table
    source: Ints
    partner: Ints  # an interpolated row's second parent
    added: Flags  # copies and interpolated rows
    stages: tuple[tuple[str, Ints], ...]  # each stage's name, and the class counts after it
    notes: tuple[Note, ...] = ()
    kept: Ints | None = None  # if the last stage only removed rows, those of its input that stay

    @classmethod
    def of(cls, table: Table) -> "Resampled":
        """A table before any resampling."""
        rows = np.arange(table.n_rows)
        added, stages = np.zeros(len(rows), np.bool_), (("input", table.class_counts()),)
        return cls(table, rows, np.full(len(rows), NO_PARTNER), added, stages)

    @property
    def is_interpolated(self) -> bool:
        return bool((self.partner != NO_PARTNER).any())

    def keeping(self, rows: Ints, stage: str) -> "Resampled":
        table = self.table.take(rows)
        stages = (*self.stages, (stage, table.class_counts()))
        return Resampled(
            table, self.source[rows], self.partner[rows], self.added[rows], stages, self.notes, rows
        )

    def extended(self, table: Table, source: Ints, partner: Ints, stage: str) -> "Resampled":
        """`table` holds our rows, then new ones with these parents."""
        return Resampled(
            table,
            np.concatenate([self.source, source]),
            np.concatenate([self.partner, partner]),
            np.concatenate([self.added, np.ones(len(source), np.bool_)]),
            (*self.stages, (stage, table.class_counts())),
            self.notes,
        )

    def noting(self, notes: list[Note]) -> "Resampled":
        return replace(self, notes=(*self.notes, *notes))

    def removed(self) -> Ints:
        """The input rows that are gone."""
        gone = np.ones(self.stages[0][1].sum(), np.bool_)
        gone[self.source[~self.added]] = False
        return np.flatnonzero(gone)
