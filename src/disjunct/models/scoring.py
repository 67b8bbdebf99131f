"""Join each batch of input rows with what a model says about them."""

from collections.abc import Iterator

import polars as pl

from disjunct.errors import Note
from disjunct.io.by_schema import SchemaReader
from disjunct.io.writers import typed_series, unused_name
from disjunct.models.model import Model
from disjunct.rules.trust import TRUST_WORDS

ADDED = ("prediction", "probability", "rule", "trust")


def with_predictions(reader: SchemaReader, model: Model, typed: bool) -> Iterator[pl.DataFrame]:
    """The input's cells stay text, unless `typed` asks for the numbers and dates that they hold."""
    raw, names = reader.raw, list(reader.raw.names)
    for place, name in enumerate(names):
        if name in ADDED:
            names[place] = unused_name(f"input_{name}", set(names))
            raw.notes.append(Note(f"The input's column {name!r} is written as {names[place]!r}."))
    for batch, values in reader:
        columns = list(batch.typed if typed and batch.typed else batch.columns)
        if typed and not batch.typed:
            for place, column, cells in zip(reader.places, model.schema, values, strict=True):
                if column.kind == "numeric":
                    columns[place] = typed_series(column, cells, narrow=False)
        predictions = model.predict(values)
        columns += [
            pl.Series(model.class_names).gather(predictions.classes),
            pl.Series(predictions.probabilities[:, model.positive]),
            pl.Series(predictions.rules),
            pl.Series(TRUST_WORDS).gather(predictions.trust),
        ]
        yield pl.DataFrame(dict(zip([*names, *ADDED], columns, strict=True)))
