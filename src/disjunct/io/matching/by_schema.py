"""Read new data by a model's schema, batch by batch, with no fresh guesses about kinds."""

from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np

from disjunct._arrays import Floats
from disjunct._threads import read_ahead
from disjunct.errors import DisjunctError
from disjunct.io.inference.cells import TextColumn, text_columns
from disjunct.io.inference.kinds import Inference
from disjunct.io.matching.matcher import Matcher, require_columns
from disjunct.io.raw import Batch, RawTable, no_rows
from disjunct.io.read_options import ReadOptions
from disjunct.table.cell_options import CellOptions
from disjunct.table.schema import Column, Schema

SURVEYED = 50  # the numeric columns in which to look for the decimal mark


class SchemaReader:
    """Reads the schema's `needed` columns, and any `optional` ones that are there and fit."""

    def __init__(
        self,
        raw: RawTable,
        schema: Schema,
        options: ReadOptions,
        trained: CellOptions,
        needed: set[int],
        optional: Collection[int] = (),
    ) -> None:
        options = replace(options, missing=(*trained.missing, *options.missing))
        self.raw, self.schema, self.options, self.needed = raw, schema, options, needed
        self.places = [raw.find(column.name) for column in schema]
        require_columns(schema, self.places, needed, raw.names)
        present = {column: place for column, place in enumerate(self.places) if place is not None}
        _refuse_other_kinds(raw, {present[column]: schema[column] for column in needed}, options)
        self.read = {
            column: present[column] for column in sorted({*needed, *optional}) if column in present
        }
        self.matcher = Matcher(trained, Inference(options, raw.separator, raw.decimal, raw.notes))

    def __iter__(self) -> Iterator[tuple[Batch, Floats]]:
        """Each batch, with its values. A column that is not read is all gaps."""
        is_first, schema = True, self.schema
        numeric = [
            p
            for p, c in zip(self.places, schema, strict=True)
            if p is not None and c.kind == "numeric"
        ]
        wanted = set(self.read.values())
        for batch in read_ahead(self.raw.batches):
            places = wanted | set(numeric[: SURVEYED * is_first])
            texts = text_columns(
                self.raw, batch, self.options, places, places.intersection(numeric)
            )
            if is_first:
                self.matcher.inference.survey_decimal_marks([texts[p] for p in numeric[:SURVEYED]])
            values = np.full((len(schema), len(batch.lines)), np.nan)
            for column, place in self.read.items():
                cells = texts[place]
                stated = self.raw.declared[place].notation if place in self.raw.declared else ""
                try:
                    values[column] = self.matcher.from_text(cells, self.schema[column], stated)
                except DisjunctError:
                    if column in self.needed:
                        raise
            yield batch, values
            is_first = False
        if is_first:
            raise no_rows()

    def cells(self, batch: Batch, place: int) -> TextColumn:
        name, unit = self.raw.names[place], self.raw.unit
        return TextColumn(name, batch.columns[place], batch.lines, unit, self.options.missing)


def _refuse_other_kinds(raw: RawTable, columns: dict[int, Column], options: ReadOptions) -> None:
    for kind, names in (
        ("nominal", options.nominal),
        ("numeric", options.numeric),
        ("ignored", options.ignore),
    ):
        for place in raw.positions(names) & columns.keys():
            if columns[place].kind != kind:
                raise DisjunctError(
                    f"The model reads {columns[place].name!r} as {columns[place].kind}, "
                    f"so it cannot be {kind} here. Leave that option out, or fit again with it."
                )
