"""Join each batch of input rows with what a model says about them."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from disjunct._arrays import Flags, Floats
from disjunct.errors import Note
from disjunct.io.raw import Batch, as_text
from disjunct.io.writers import OutputRows, typed_series, unused_name
from disjunct.models.extras import extra_names
from disjunct.models.grades import band_starts, bands_of, card_of, points_by_rule, totals_of
from disjunct.models.model import Model
from disjunct.rules.trust import TRUST_WORDS
from disjunct.scoring.file_rows import FileRows
from disjunct.scoring.queued import Queued
from disjunct.table.screening import ANSWERS

# Between these, a number is likely a long code, of which a double would round the last digits.
LONG_CODES = (2**53, 1e20)


def answers(
    model: Model,
    values: Floats,
    n_reasons: int,
    with_points: bool = False,
    flags: Flags | None = None,
) -> list[pl.Series]:
    """The columns that `predict` adds. Any `flags` take the place of the model's own."""
    names = [*ANSWERS, *extra_names(model, n_reasons, with_points)]
    predictions = model.predict(values) if flags is None else model.predict_as(values, flags)
    columns = [
        pl.Series(model.class_names).gather(predictions.classes),
        pl.Series(predictions.probabilities[:, model.positive]),
        pl.Series(predictions.rules),
        pl.Series(TRUST_WORDS).gather(predictions.trust),
    ]
    if n_reasons:
        reasons = model.reasons(values, predictions, n_reasons)
        blank = pl.repeat(None, values.shape[1], dtype=pl.String, eager=True)
        columns += reasons.texts + [blank] * (n_reasons - len(reasons.texts))
        if model.policy.has_codes:
            columns += reasons.codes + [blank] * (n_reasons - len(reasons.codes))
    if with_points:
        totals = totals_of(model, values)
        columns += [pl.Series(totals), pl.Series(bands_of(totals, band_starts(model)))]
    if model.amount:
        positive = predictions.probabilities[:, model.positive]
        columns.append(pl.Series(positive * model.amount.amounts(values)))
    return [column.alias(name) for name, column in zip(names, columns, strict=True)]


class Appendix(NamedTuple):
    """Further columns, which follow the answers."""

    names: list[str]
    columns: Callable[[Batch, Floats], list[pl.Series]]  # from a batch and its values


def rule_points_appendix(model: Model) -> Appendix:
    names = [f"points_{number}" for number in range(1, len(card_of(model).factors) + 1)]
    return Appendix(names, lambda _, values: list(map(pl.Series, points_by_rule(model, values))))


class ScoredRows:
    """The input's cells stay text, unless `typed` asks for the numbers and dates that they hold."""

    def __init__(
        self,
        reader: FileRows,
        typed: bool,
        n_reasons: int,
        with_points: bool,
        appendices: Sequence[Appendix] = (),
        queued: Queued | None = None,
    ) -> None:
        self.queued = queued
        self.appendices = appendices
        self.reader = reader
        self.typed = typed
        self.n_reasons = n_reasons
        self.with_points = with_points
        self.rows = 0
        self.flagged = 0
        self.names = list(reader.raw.names)
        added = [*ANSWERS, *extra_names(reader.model, n_reasons, with_points)]
        added += [name for appendix in appendices for name in appendix.names]
        for position, name in enumerate(self.names):
            if name in added:
                self.names[position] = unused_name(f"input_{name}", set(self.names))
                text = f"The input's column {name!r} is written as {self.names[position]!r}."
                reader.raw.notes.append(Note(text))

    def __iter__(self) -> Iterator[OutputRows]:
        model = self.reader.model
        for batch, values in self.reader:
            columns = list(batch.columns)
            if not self.typed:
                columns = [as_text(column) for column in columns]
            elif not batch.is_typed:
                for column, position in self._numeric_columns(batch, values).items():
                    columns[position] = typed_series(
                        model.schema[column], values[column], narrow=False
                    )
            named = [cells.alias(name) for cells, name in zip(columns, self.names, strict=True)]
            own_rows = slice(self.rows, self.rows + len(batch.lines))
            flags = self.queued.flags[own_rows] if self.queued else None
            prediction, *others = answers(model, values, self.n_reasons, self.with_points, flags)
            for names, columns_of in self.appendices:
                others += map(pl.Series.alias, columns_of(batch, values), names)
            self.rows += len(batch.lines)
            self.flagged += int((prediction == model.target.positive).sum())
            plain_numbers = {self.names[place] for place in self.reader.plain_places}
            frame = pl.DataFrame([*named, prediction, *others])
            yield OutputRows(frame, plain_numbers, has_final_types=batch.is_typed)

    def _numeric_columns(self, batch: Batch, values: Floats) -> dict[int, int]:
        """The model's numeric columns that lose nothing as doubles, each with its position."""
        numeric = {}
        for column, position in self.reader.read.items():
            # One beyond the model's own is read only for the sake of a derived column.
            if column >= len(values) or self.reader.schema[column].kind != "numeric":
                continue
            if self.reader.schema[column].open_ends:
                continue
            sizes = np.abs(values[column])
            has_long_codes = ((sizes >= LONG_CODES[0]) & (sizes < LONG_CODES[1])).any()
            if not has_long_codes and not self._has_strays(batch, position, values[column]):
                numeric[column] = position
        return numeric

    def _has_strays(self, batch: Batch, position: int, cells: Floats) -> bool:
        if np.isnan(cells).sum() == batch.columns[position].null_count():
            return False
        return len(self.reader.cells(batch, position).unread(cells)) > 0
