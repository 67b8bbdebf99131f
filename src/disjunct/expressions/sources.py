"""What must be read from new rows, so that a model's derived columns can be computed."""

from collections.abc import Callable, Iterable, Mapping

import polars as pl

from disjunct._arrays import Floats
from disjunct.expressions.inputs import from_text, from_values, kind_of
from disjunct.io.inference.cells import TextColumn
from disjunct.table.schema import Column, Expression, Schema, underived

Inputs = Mapping[str, pl.Series]  # the columns that expressions read, by name


class Sources:
    """Its schema is the model's, followed by the inputs that are no features, such as the time."""

    def __init__(self, schema: Schema, used: Iterable[int]) -> None:
        used = sorted(used)
        self.n_own = len(schema)
        self.derived: dict[int, Expression] = {}
        for position in used:
            if expression := schema[position].expression:
                self.derived[position] = expression

        self.positions = {column.name: index for index, column in enumerate(underived(schema))}
        self.encoded = {position for position in used if position not in self.derived}
        self.texts: set[int] = set()  # read as they stand, since training's levels do not bind them
        columns = list(schema)
        for expression in self.derived.values():
            for column in expression.inputs:
                if column.name not in self.positions:
                    self.positions[column.name] = len(columns)
                    columns.append(column)
                readings = self.texts if kind_of(column) == "text" else self.encoded
                readings.add(self.positions[column.name])
        self.schema = tuple(columns)

    @property
    def needed(self) -> set[int]:
        return self.encoded | self.texts

    @property
    def needed_columns(self) -> list[Column]:
        return [self.schema[position] for position in sorted(self.needed)]

    def present(self, read: Iterable[int]) -> set[int]:
        """The model's columns that have values, once these are read."""
        return {position for position in read if position < self.n_own} | set(self.derived)

    def inputs(self, values: Floats, text_at: Callable[[int], TextColumn] | None = None) -> Inputs:
        """From the values of this schema. `text_at` gives any of the `texts`."""
        inputs = {}
        for column in {each for own in self.derived.values() for each in own.inputs}:
            position = self.positions[column.name]
            if kind_of(column) == "text":
                assert text_at is not None
                inputs[column.name] = from_text(column, text_at(position))
            else:
                inputs[column.name] = from_values(column, values[position])
        return inputs

    def completed(self, values: Floats, inputs: Inputs) -> Floats:
        """The model's values, from those of this schema."""
        if not self.derived:
            return values
        for position in self.derived:
            values[position] = derived_cells(self.schema[position], inputs)
        return values[: self.n_own]


def derived_cells(column: Column, inputs: Inputs) -> Floats:
    from disjunct.expressions.computing import as_cells, computed  # sqlglot is slow to import

    assert column.expression is not None
    return as_cells(column, computed(column.expression, lambda each: inputs[each.name]))
