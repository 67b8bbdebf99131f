"""A long table that can be read again, a part at a time, once there is a model to read it for."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

import numpy as np

from disjunct._arrays import Floats, Ints
from disjunct.errors import Note
from disjunct.io.matching.labels import Labels
from disjunct.models.model import Model
from disjunct.policy.records import KnownTable
from disjunct.table.schema import Column
from disjunct.table.table import Table
from disjunct.table.weights import require_usable_weights


class Part(Protocol):
    """Some rows of a file or of a frame, as a model reads them."""

    @property
    def place(self) -> str:
        """Which rows they are, in words."""

    @property
    def n_rows(self) -> int: ...

    def values(self, model: Model) -> Floats:
        """[column, row]"""

    def labels(self, model: Model) -> Labels:
        """Of every row."""

    def cells(self, model: Model, column: Column) -> Floats:
        """[row]: of a column that the model does not use, read as the sample's was."""


class AllRows(Protocol):
    def parts(self) -> Iterator[Part]: ...

    def warnings(self) -> list[Note]:
        """Of the cells that did not fit the model, once the parts have been read."""


class RealRows(NamedTuple):
    """The user's training rows, on which rules are counted."""

    table: Table
    all_rows: AllRows | None = None  # if the table is only a sample of them
    known: tuple[KnownTable, ...] = ()  # those that shaped the rules before this fit


class UsedRows(NamedTuple):
    """Those of a part that stand for some of the population."""

    kept: Ints | slice  # among the part's
    values: Floats
    labels: Floats  # 1 is positive, and NaN is unknown
    weights: Floats | None

    @classmethod
    def of(
        cls, part: Part, model: Model, weight: str | None, columns: set[int], needs_labels: bool
    ) -> "UsedRows":
        """`columns` are to be read beside those that the model needs."""
        values = part.values(model)
        for column in columns - model.needed_columns():
            if model.schema[column].expression is None:
                values[column] = part.cells(model, model.schema[column])
        labels, is_left_out = part.labels(model)
        is_used = ~np.isnan(labels) if needs_labels else ~is_left_out
        weights = None
        if weight is not None:
            weights = part.cells(model, Column(weight))
            require_usable_weights(weight, weights[is_used])
            is_used &= weights > 0
        kept = slice(None) if is_used.all() else np.flatnonzero(is_used)  # a slice copies nothing
        return cls(kept, values[:, kept], labels[kept], None if weights is None else weights[kept])

    def labelled(self, model: Model) -> Table:
        classes = (self.labels == 1).astype(np.int64)
        table = Table(model.schema, self.values, classes, weights=self.weights)
        is_unknown = np.isnan(self.labels)
        return table.take(np.flatnonzero(~is_unknown)) if is_unknown.any() else table
