"""Read new data by a model's schema, batch by batch, with no fresh guesses about kinds."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from disjunct._arrays import Floats
from disjunct.errors import DisjunctError, Note, counted, listing
from disjunct.io.cells import TextColumn
from disjunct.io.inference import Inference
from disjunct.io.raw import Batch, RawTable, no_rows
from disjunct.io.read_options import ReadOptions
from disjunct.table.schema import Column, Schema, loose_key
from disjunct.table.table import Table
from disjunct.table.target import Target


class SchemaReader:
    """A column's decimal mark or date order is the first that its cells show, else the model's."""

    def __init__(self, raw: RawTable, schema: Schema, options: ReadOptions) -> None:
        self.raw, self.schema, self.options = raw, schema, options
        found = [raw.find(column.name) for column in schema]
        if missing := [c.name for c, place in zip(schema, found, strict=True) if place is None]:
            raise DisjunctError(
                f"The data lacks the column(s) {listing(missing)}, which the model needs. It has "
                f"{listing(raw.names)}. Add or rename them; empty cells will do."
            )
        self.places = [place for place in found if place is not None]
        _refuse_other_kinds(raw, dict(zip(self.places, schema, strict=True)), options)
        self._inference = Inference(options, raw.separator, raw.decimal, raw.notes)
        self._notations: dict[str, str] = {}
        self._unread: Counter[Column] = Counter()
        self._first_unread: dict[Column, str] = {}

    def __iter__(self) -> Iterator[tuple[Batch, Floats]]:
        is_first = True
        for batch in self.raw.batches:
            columns = [self.cells(batch, place) for place in self.places]
            pairs = list(zip(columns, self.schema, strict=True))
            if is_first:
                self._inference.survey_decimal_marks(
                    [cells for cells, c in pairs if c.kind == "numeric"]
                )
            yield batch, np.array([self._read(cells, column) for cells, column in pairs])
            is_first = False
        if is_first:
            raise no_rows()

    def cells(self, batch: Batch, place: int) -> TextColumn:
        name, unit = self.raw.names[place], self.raw.unit
        return TextColumn(name, batch.columns[place], batch.lines, unit, self.options.missing)

    def warnings(self) -> list[Note]:
        """The cells so far that were read as gaps although they held something."""
        return [
            Note(
                f"Read {counted(count, 'cell')} as missing, such as {self._first_unread[column]}: "
                + _why_unread(column),
                kind="warning",
            )
            for column, count in self._unread.items()
        ]

    def _read(self, cells: TextColumn, column: Column) -> Floats:
        values = cells.coded(column) if column.kind == "nominal" else self._ordered(cells, column)
        unread = cells.unread(values)
        if column.kind == "numeric" and len(unread) > max(1, cells.n_filled / 2):
            raise DisjunctError(
                f"Most of a column does not fit the model, such as {cells.where(unread[0])}: "
                f"{_why_unread(column)}",
                "Save it as it was for training, or declare gaps with {missing}.",
            )
        if len(unread):
            self._unread[column] += len(unread)
            self._first_unread.setdefault(column, cells.where(unread[0]))
        return values

    def _ordered(self, cells: TextColumn, column: Column) -> Floats:
        settled = self._notations.get(column.name, "")
        if column.is_date:
            values, notation = cells.as_dates(
                settled or self.options.date_order or "", column.notation
            )
        else:
            stated = self.raw.declared.get(self.raw.position(cells.name), Column("")).notation
            trained = column.notation if self.raw.separator != "," else ""
            assumed = settled or self._inference.decimal or trained
            notation = stated or self._inference.decimal_mark(cells, assumed)
            values = cells.finite(cells.numbers.under(notation))
        if settled and notation and notation != settled:
            raise DisjunctError(
                f"Column {cells.name!r} was read as {settled!r} at first, but from {cells.unit} "
                f"{cells.lines[0]} on it shows {notation!r}.",
                "Give {decimal} or {date_order}.",
            )
        self._notations[column.name] = settled or notation
        return values


def read_labelled(
    raw: RawTable, schema: Schema, target: Target, options: ReadOptions
) -> tuple[Table, list[Note]]:
    """New rows with their labels (1 is positive), and warnings about them."""
    if (place := raw.find(target.name)) is None:
        raise DisjunctError(
            f"The data lacks the target column {target.name!r}. It has {listing(raw.names)}.",
            "Add it, or name it with {target}.",
        )
    reader, classes = SchemaReader(raw, schema, options), (target.positive, *target.others)
    known = Column(target.name, "nominal", tuple(dict.fromkeys((*classes, target.negative))))
    parts, codes, unknown_classes = [], [], Counter[str]()
    for batch, values in reader:
        cells = reader.cells(batch, place)
        coded = cells.coded(known)
        unknown = np.setdiff1d(cells.unread(coded), np.flatnonzero(cells.text == "None"))
        unknown_classes.update(map(loose_key, cells.text[unknown]))
        coded[unknown] = len(known.levels)
        parts.append(values)
        codes.append(coded)
    coded, warnings = np.concatenate(codes), reader.warnings()
    if unknown_classes and (len(target.others) == 1 or unknown_classes.total() == len(coded)):
        raise DisjunctError(
            f"The target {target.name!r} holds {listing(unknown_classes)}, but the model knows "
            f"only {listing(classes)}.",
            "Relabel those rows, or treat them as gaps with {missing}.",
        )
    if unknown_classes:
        text = f"The new class(es) {listing(unknown_classes)} count as {target.negative!r}."
        warnings.append(Note(text, kind="warning"))
    rows = np.flatnonzero(~np.isnan(coded))
    if len(rows) == 0:
        raise DisjunctError(f"The target {target.name!r} has no values. Give labelled rows.")
    if len(rows) < len(coded):
        text = f"Dropped {counted(len(coded) - len(rows), 'row')} with no target."
        warnings.append(Note(text, kind="warning"))
    return Table(schema, np.concatenate(parts, axis=1), (coded == 0).astype(np.int64)).take(
        rows
    ), warnings


def _why_unread(column: Column) -> str:
    if column.kind == "nominal":
        return "the model has not seen that level."
    return f"it is not a {'date' if column.is_date else 'number'}."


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
