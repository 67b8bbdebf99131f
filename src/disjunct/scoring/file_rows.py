"""Read a file's rows for a model, batch by batch."""

from dataclasses import replace
from functools import partial

import numpy as np

from disjunct._arrays import Floats
from disjunct.errors import DisjunctError, Note, listing
from disjunct.expressions.sources import Inputs
from disjunct.io.inference.cells import TextColumn
from disjunct.io.matching.by_schema import SchemaReader
from disjunct.io.matching.labels import LabelReader
from disjunct.io.matching.matcher import require_columns
from disjunct.io.raw import Batch, RawTable, joined_batches
from disjunct.io.read_options import ReadOptions
from disjunct.models.model import Model
from disjunct.scoring.input_checks import InputChecks
from disjunct.scoring.new_rows import NewRows, columns_with_texts, summarised_columns


class FileRows(SchemaReader):
    """With `every_column`, it also reads the columns that the model could do without."""

    def __init__(
        self, raw: RawTable, model: Model, options: ReadOptions, every_column: bool = False
    ) -> None:
        optional = summarised_columns(model) if every_column else []
        self.sources = sources = model.sources
        super().__init__(raw, sources.schema, options, model.reading, sources.encoded, optional)
        require_columns(sources.schema, self.places, sources.texts, raw.names)
        self.model = model
        self.checks = InputChecks(model)
        self.inputs: Inputs = {}  # of the derived columns, in the latest batch

    def values_of(self, batch: Batch) -> Floats:
        values = super().values_of(batch)
        self.inputs = self.sources.inputs(values, partial(self._text_at, batch))
        values = self.sources.completed(values, self.inputs)
        self.checks.see(values)
        return values

    def notes(self) -> list[Note]:
        return [*self.raw.notes, *self.matcher.warnings(), *self.checks.warnings()]

    def whole(
        self, target: str | None, others: list[str], weight: str | None = None
    ) -> tuple[NewRows, dict[str, TextColumn]]:
        """All rows, with their labels if a `target` is named, and the text of some `others`.

        Unless another `weight` is named, the rows are weighted by the column that training was.
        """
        trained_weight = self.model.roles.weight
        if weight is None and trained_weight and self.raw.find(trained_weight) is not None:
            weight = trained_weight
        if weight is not None:
            others = [*others, weight]
        present = self.sources.present(self.read)
        with_texts = {
            each: self.schema[each].name for each in columns_with_texts(self.model, present)
        }
        others = [*others, *with_texts.values()]
        positions = [self.raw.position(name) for name in others]
        target_position = self.target_position(target)
        label_reader = LabelReader(replace(self.model.target, name=target or ""))
        value_parts = []
        text_parts = []
        for batch, values in self:
            value_parts.append(values)
            text_parts.append(Batch([batch.columns[each] for each in positions], batch.lines))
            if target_position is not None:
                label_reader.add(self.cells(batch, target_position))

        rows = NewRows(np.concatenate(value_parts, axis=1), present, self.notes())
        if target_position is not None:
            rows = rows.with_labels(*label_reader.finish())
        joined = joined_batches(text_parts)
        texts = {}
        for name, position, text in zip(others, positions, joined.columns, strict=True):
            own_name = self.raw.names[position]
            texts[name] = TextColumn(
                own_name, text, joined.lines, self.raw.unit, self.options.missing
            )
        rows = rows._replace(texts={column: texts[name] for column, name in with_texts.items()})
        if weight is None:
            return rows.unweighted(self.model), texts
        column, weights = self.matcher.inference.read(texts[weight], None)
        return rows.weighted(column, weights), texts

    def _text_at(self, batch: Batch, column: int) -> TextColumn:
        return self.cells(batch, self.raw.position(self.schema[column].name))

    def target_position(self, target: str | None) -> int | None:
        if target is None:
            return None
        position = self.raw.find(target)
        if position is None:
            raise DisjunctError(
                f"The data lacks the target column {target!r}. It has {listing(self.raw.names)}.",
                "Add it, or name it with {target}.",
            )
        return position
