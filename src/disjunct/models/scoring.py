"""Join each batch of input rows with what a model says about them."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from disjunct._arrays import Floats
from disjunct.errors import Note, require_whole
from disjunct.io.writers import typed_series, unused_name
from disjunct.models.model import Model
from disjunct.models.new_rows import FileRows
from disjunct.rules.trust import TRUST_WORDS
from disjunct.table.screening import ANSWERS


def added_names(n_reasons: int) -> list[str]:
    require_whole("The number of reasons", n_reasons, 0)
    return [*ANSWERS, *(f"reason_{number + 1}" for number in range(n_reasons))]


def answers(model: Model, values: Floats, n_reasons: int) -> list[pl.Series]:
    """The columns that `predict` adds."""
    names, predictions = added_names(n_reasons), model.predict(values)
    columns = [
        pl.Series(model.class_names).gather(predictions.classes),
        pl.Series(predictions.probabilities[:, model.positive]),
        pl.Series(predictions.rules),
        pl.Series(TRUST_WORDS).gather(predictions.trust),
        *(model.reasons(values, predictions, n_reasons) if n_reasons else ()),
    ]
    columns += [
        pl.repeat(None, values.shape[1], dtype=pl.String, eager=True) for _ in names[len(columns) :]
    ]
    return [column.alias(name) for name, column in zip(names, columns, strict=True)]


class ScoredRows:
    """The input's cells stay text, unless `typed` asks for the numbers and dates that they hold."""

    def __init__(self, reader: FileRows, typed: bool, n_reasons: int) -> None:
        self.reader, self.typed, self.n_reasons = reader, typed, n_reasons
        self.rows = self.flagged = 0
        self.names, added = list(reader.raw.names), added_names(n_reasons)
        for place, name in enumerate(self.names):
            if name in added:
                self.names[place] = unused_name(f"input_{name}", set(self.names))
                text = f"The input's column {name!r} is written as {self.names[place]!r}."
                reader.raw.notes.append(Note(text))

    def __iter__(self) -> Iterator[pl.DataFrame]:
        model, retyped = self.reader.model, None
        for batch, values in self.reader:
            columns = list(batch.typed if self.typed and batch.typed else batch.columns)
            if self.typed and not batch.typed:
                retyped = self._numeric(values) if retyped is None else retyped
                for column, place in retyped.items():
                    columns[place] = typed_series(
                        model.schema[column], values[column], narrow=False
                    )
            added = answers(model, values, self.n_reasons)
            self.rows += len(batch.lines)
            self.flagged += int((added[0] == model.target.positive).sum())
            yield pl.DataFrame([*map(pl.Series.alias, columns, self.names), *added])

    def _numeric(self, values: Floats) -> dict[int, int]:
        """The model's numeric columns, less those whose digits a double would round."""
        return {
            column: place
            for column, place in self.reader.read.items()
            if self.reader.schema[column].kind == "numeric"
            and not ((np.abs(values[column]) >= 2**53) & (np.abs(values[column]) < 1e20)).any()
        }
