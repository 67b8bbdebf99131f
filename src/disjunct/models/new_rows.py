"""New rows as a model's values, from a file or from Python, with the same warnings."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from disjunct._arrays import Floats
from disjunct.errors import DisjunctError, Note, listing
from disjunct.io.inference.cells import TextColumn
from disjunct.io.matching.by_schema import SchemaReader
from disjunct.io.matching.labels import LabelReader
from disjunct.io.matching.matcher import Matcher, require_columns
from disjunct.io.raw import Batch, RawTable, joined_batches
from disjunct.io.read_options import ReadOptions
from disjunct.models.model import Model
from disjunct.models.oddities import Oddities
from disjunct.table.frames import (
    as_tabular,
    column_names,
    has_names,
    is_number_matrix,
    refuse_infinity,
)
from disjunct.table.schema import loose_key
from disjunct.table.series import column_of, is_frame, read_levels
from disjunct.table.singles import as_doubles
from disjunct.table.table import Table


class NewRows(NamedTuple):
    values: Floats
    present: set[int]  # the columns that were read; the others are all gaps
    notes: list[Note]
    labels: Floats | None = None  # 1 is positive, and NaN is unknown

    def labelled(self, model: Model) -> Table:
        if self.labels is None or np.isnan(self.labels).all():
            raise DisjunctError(
                f"The target {model.target.name!r} has no values. Give labelled rows."
            )
        rows = np.flatnonzero(~np.isnan(self.labels))
        table = Table(model.schema, self.values, np.nan_to_num(self.labels).astype(np.int64))
        return table if len(rows) == table.n_rows else table.take(rows)


class FileRows(SchemaReader):
    """A file's batches. With `every_column`, also those that the model could do without."""

    def __init__(
        self, raw: RawTable, model: Model, options: ReadOptions, every_column: bool = False
    ) -> None:
        super().__init__(
            raw, model.schema, options, model.used_columns(), _optional(model, every_column)
        )
        self.model, self._oddities = model, Oddities(model)

    def __iter__(self) -> Iterator[tuple[Batch, Floats]]:
        for batch, values in super().__iter__():
            self._oddities.see(values)
            yield batch, values

    def notes(self) -> list[Note]:
        return [*self.raw.notes, *self.matcher.warnings(), *self._oddities.warnings()]

    def whole(
        self, target: str | None, kept: int | None = None
    ) -> tuple[NewRows, TextColumn | None]:
        """All rows, with their labels if a `target` is named, and the text of the `kept` column."""
        place = None if target is None else self.raw.find(target)
        if target is not None and place is None:
            raise DisjunctError(
                f"The data lacks the target column {target!r}. It has {listing(self.raw.names)}.",
                "Add it, or name it with {target}.",
            )
        reader, parts, texts = LabelReader(replace(self.model.target, name=target or "")), [], []
        for batch, values in self:
            parts.append(values)
            if place is not None:
                reader.add(self.cells(batch, place))
            if kept is not None:
                texts.append(Batch([batch.columns[kept]], batch.lines))
        labels, notes = (None, []) if place is None else reader.finish()
        rows = NewRows(np.concatenate(parts, axis=1), set(self.read), self.notes() + notes, labels)
        if kept is None:
            return rows, None
        (text,), lines, _ = joined_batches(texts)
        return rows, TextColumn(
            self.raw.names[kept], text, lines, self.raw.unit, self.options.missing
        )


def python_rows(
    X: Any, model: Model, owner: str, y: Any = None, every_column: bool = False
) -> NewRows:
    """`owner` is what to call the model in an error."""
    X, schema, needed = as_tabular(X), model.schema, model.used_columns()
    places, matcher = _places(X, model, owner), Matcher()
    present = {c for c in (*needed, *_optional(model, every_column)) if places[c] is not None}
    if (
        is_number_matrix(X)
        and X.shape[1] == len(schema)
        and not any(c.kind == "nominal" or c.is_date for c in schema)
    ):
        refuse_infinity(schema, values := as_doubles(X).T)
    else:
        values = np.full((len(schema), X.shape[0]), np.nan)
        for column in sorted(present):
            with suppress(*[DisjunctError] * (column not in needed)):
                values[column] = matcher.from_python(
                    column_of(X, places[column] or 0), schema[column]
                )
    (oddities := Oddities(model)).see(values)
    rows = NewRows(values, present, matcher.warnings() + oddities.warnings())
    if y is None:
        return rows
    (reader := LabelReader(model.target)).add(TextColumn.of(model.target.name, read_levels(y)))
    labels, notes = reader.finish()
    return rows._replace(labels=labels, notes=rows.notes + notes)


def _optional(model: Model, wanted: bool) -> list[int]:
    """The columns that can be compared with training."""
    summaries = model.baseline.columns if wanted and model.baseline else []
    return [place for place, summary in enumerate(summaries) if summary]


def _places(X: Any, model: Model, owner: str) -> list[int | None]:
    """Where X has each of the model's columns: by name wherever the names allow it."""
    own = [column.name for column in model.schema]
    if is_frame(X):
        names = column_names(X)
        exact = {name: place for place, name in enumerate(names)}
        places = [exact.get(name) for name in own]
        if None not in places:
            return places
        if model.by_name and has_names(X):
            keys = list(map(loose_key, names))
            alike = {key: place for place, key in enumerate(keys) if keys.count(key) == 1}
            places = [exact.get(name, alike.get(loose_key(name))) for name in own]
            require_columns(model.schema, places, model.used_columns(), names)
            return places
    for order in (list(model.inputs), own):
        if X.shape[1] == len(order):
            return list(map({name: place for place, name in enumerate(order)}.get, own))
    raise DisjunctError(
        f"X has {X.shape[1]} features, but {owner} is expecting {len(model.inputs or own)} "
        "features "
        "as input. Pass the columns that it was fitted on."
    )
