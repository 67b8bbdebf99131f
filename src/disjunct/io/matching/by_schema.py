"""Read new data by a model's schema, batch by batch, with no fresh guesses about kinds."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import chain, pairwise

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
        self._numeric = [
            place for column, place in present.items() if schema[column].kind == "numeric"
        ]
        self._has_begun = False
        self.plain_places: list[int] = []  # in the latest batch, those with only numbers and gaps

    def __iter__(self) -> Iterator[tuple[Batch, Floats]]:
        # Each batch comes with the next, or None after the last. The reader has no variable of its
        # own, which would keep its thread alive after Ctrl-C.
        for batch, following in pairwise(chain(read_ahead(self.raw.batches), [None])):
            assert batch is not None
            values = self.values_of(batch)
            if following is None:  # so that a short table is refused before any answer is out
                self.require_fit()
            yield batch, values
        if not self._has_begun:
            raise no_rows()

    def values_of(self, batch: Batch) -> Floats:
        """[column, row]. A column that is not read is all gaps."""
        surveyed = [] if self._has_begun else self._numeric[:SURVEYED]
        places = {*self.read.values(), *surveyed}
        numeric = places.intersection(self._numeric)
        texts = text_columns(self.raw, batch, self.options, places, numeric)
        self.plain_places = [place for place, cells in texts.items() if cells.plain]
        if not self._has_begun:
            self.matcher.inference.survey_decimal_marks([texts[place] for place in surveyed])
            self._has_begun = True

        values = np.full((len(self.schema), len(batch.lines)), np.nan)
        for column, place in self.read.items():
            try:
                values[column] = self._matched(texts[place], self.schema[column], place)
            except DisjunctError:
                if column in self.needed:
                    raise
        return values

    def require_fit(self) -> None:
        """Refuse a column that mostly does not fit the model, among the rows read so far."""
        self.matcher.require_fit(self.schema[column] for column in sorted(self.needed))

    def other_column(self, batch: Batch, column: Column) -> Floats:
        """One that is not in the schema, such as a weight. Its new levels are no fault."""
        place = self.raw.position(column.name)
        if column.kind == "nominal":
            return self.cells(batch, place).coded(self.matcher.level_codes(column))
        cells = text_columns(self.raw, batch, self.options, [place], [place])[place]
        return self._matched(cells, column, place)

    def _matched(self, cells: TextColumn, column: Column, place: int) -> Floats:
        stated = self.raw.declared[place].notation if place in self.raw.declared else ""
        return self.matcher.from_text(cells, column, stated)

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
