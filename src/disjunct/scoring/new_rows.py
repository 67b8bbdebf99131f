"""New rows as a model's values, whether they came from a file or from Python."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import polars as pl

from disjunct._arrays import Flags, Floats, Ints
from disjunct.assess.records import Source
from disjunct.errors import DisjunctError, Note
from disjunct.io.inference.cells import TextColumn
from disjunct.io.matching.labels import Labels
from disjunct.metrics.evidence import WeightedRows
from disjunct.models.model import Model
from disjunct.table.copies import find_identical_rows
from disjunct.table.long_tables import Sampling, place_of
from disjunct.table.roles import DUPLICATES
from disjunct.table.schema import Column, underived
from disjunct.table.table import Table
from disjunct.table.weights import population_weights, relative_weights, require_weights


class NewRows(NamedTuple):
    values: Floats  # [column, row]
    present: set[int]  # the columns that were read; the others are all missing
    notes: list[Note]
    labels: Floats | None = None  # 1 is positive, and NaN is unknown
    weights: Floats | None = None
    clusters: Ints | None = None  # rows that share a number are one group's, or copies
    weight_name: str | None = None
    group_name: str | None = None
    texts: Mapping[int, TextColumn] = {}  # of the nominal columns, for a model that `reads_all`
    source: Source = Source("new")
    sampled: Ints | slice = slice(None)  # their places in the whole table, until some are taken
    queued: Flags | None = None  # [row]: whether it is flagged, where a queue decides that
    is_broken: bool = False  # whether the notes warn of a column in use
    inputs: Mapping[str, pl.Series] = {}  # of the derived columns, where it is only to be scored

    def row_weights(self) -> Floats:
        return np.ones(self.values.shape[1]) if self.weights is None else self.weights

    def take(self, rows: Ints) -> "NewRows":
        return self._replace(
            values=self.values[:, rows],
            labels=None if self.labels is None else self.labels[rows],
            weights=None if self.weights is None else self.weights[rows],
            clusters=None if self.clusters is None else self.clusters[rows],
            queued=None if self.queued is None else self.queued[rows],
        )

    def with_labels(self, labels: Labels, notes: list[Note]) -> "NewRows":
        """A row that is left out for its class stands for none of the population."""
        weights = 1.0 * ~labels.is_left_out if labels.is_left_out.any() else None
        return self._replace(labels=labels.values, weights=weights, notes=[*self.notes, *notes])

    def grouped(self, name: str, cells: Floats) -> "NewRows":
        """A row without a group stands alone."""
        _, first_rows, groups = np.unique(
            cells, return_index=True, return_inverse=True, equal_nan=False
        )
        # Numbered by their first rows, so that no figure depends on how their names sort.
        return self._replace(clusters=first_rows[groups], group_name=name)

    def ungrouped(self, model: Model) -> "NewRows":
        """With any copies as their clusters, and a warning if the model's rows had groups."""
        labels = np.zeros(self.values.shape[1]) if self.labels is None else self.labels
        table = Table(model.schema, self.values, np.nan_to_num(labels).astype(np.int64))
        rows = self._replace(clusters=find_identical_rows(table).copies)
        if model.roles.group in (None, DUPLICATES):
            return rows
        note = Note(
            f"Training was grouped by {model.roles.group!r}. These rows lack it, so they count as "
            "independent, and chance may pass for a change.",
            "If several belong together, give {group}.",
            "warning",
        )
        return rows._replace(notes=[*self.notes, note])

    def weighted(self, column: Column, weights: Floats) -> "NewRows":
        if self.weights is not None:
            weights = np.where(self.weights > 0, weights, 0.0)
        require_weights(column, weights)
        note = Note(f"Rows are weighted by {column.name!r}.", kind="format")
        return self._replace(
            weights=relative_weights(weights), weight_name=column.name, notes=[*self.notes, note]
        )

    def unweighted(self, model: Model) -> "NewRows":
        """The same rows, with a note if the model's were weighted."""
        if model.roles.weight is None:
            return self
        note = Note(
            f"Training was weighted by {model.roles.weight!r}. These rows lack it, so they count "
            "equally.",
            "If they were sampled too, give {weight}.",
            "warning" if model.reads_all else "format",
        )
        return self._replace(notes=[*self.notes, note])

    def as_sample(self, sampling: Sampling) -> "NewRows":
        """The same rows, weighted to stand for the long table that they were drawn from."""
        return self._replace(
            weights=population_weights(self.weights, sampling),
            sampled=sampling.rows,
            notes=[note.among(place_of(sampling)) for note in self.notes],
        )

    def with_some_weight(self) -> "NewRows":
        """Those that stand for some of the population."""
        if self.weights is None or self.weights.all():
            return self
        return self.take(np.flatnonzero(self.weights))

    @property
    def has_labels(self) -> bool:
        """Whether any row that has some weight has one."""
        return self.labels is not None and not np.isnan(self.labels[self.row_weights() > 0]).all()

    def only_labelled(self) -> "NewRows":
        """Those that have a label, and some weight."""
        assert self.labels is not None
        is_kept = ~np.isnan(self.labels) & (self.row_weights() > 0)
        return self if is_kept.all() else self.take(np.flatnonzero(is_kept))

    def evidence(self) -> WeightedRows:
        """Of rows that all have a label."""
        assert self.labels is not None
        return WeightedRows.of(self.labels.astype(np.int64), self.weights, groups=self.clusters)

    def labelled(self, model: Model) -> Table:
        """Those that have a label."""
        if not self.has_labels:
            raise DisjunctError(
                f"The target {model.target.name!r} has no values. Give labelled rows."
            )
        new = self.only_labelled()
        assert new.labels is not None
        return Table(model.schema, new.values, new.labels.astype(np.int64), weights=new.weights)


def summarised_columns(model: Model) -> list[int]:
    """The columns that can be compared with training, whether or not the model uses them."""
    summaries = model.baseline.columns if model.baseline else []
    n_read = len(underived(model.schema))
    if model.reads_all:
        return list(range(n_read))
    return [index for index, summary in enumerate(summaries[:n_read]) if summary]


def columns_with_texts(model: Model, present: set[int]) -> list[int]:
    """Those whose cells are kept as text, so that their new levels can be learned."""
    if not model.reads_all:
        return []
    columns = underived(model.schema)
    return [index for index, each in enumerate(columns) if each.levels and index in present]
