"""A long or lazy X: draw its sample, and go through it again a part at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from disjunct._arrays import Floats
from disjunct._memory import Job, require_memory
from disjunct.api.arguments import as_vector, require_same_length, row_weights
from disjunct.errors import Note
from disjunct.io.inference.cells import TextColumn
from disjunct.io.matching.labels import LabelReader, Labels
from disjunct.io.matching.matcher import Matcher
from disjunct.models.model import Model
from disjunct.scoring.python_rows import matched, python_rows
from disjunct.table.frames import as_tabular, column_names, has_names, positions_of
from disjunct.table.long_tables import Sampling, draw_sample, is_long
from disjunct.table.schema import Column
from disjunct.table.series import column_of, is_pandas, read_levels, take_rows

PART_ROWS = 50_000  # enough to make up for the fixed cost of each call


def held_whole(X: Any, y: Any, job: Job) -> tuple[Any, Any]:
    """X and y for work that holds them, unless they are too large for that."""
    if isinstance(X, pl.LazyFrame):
        n_rows = X.select(pl.len()).collect().item()
        require_memory(job, n_rows, len(X.collect_schema()), is_file=False)
    X = as_tabular(X)
    require_memory(job, X.shape[0], X.shape[1], is_file=False)
    return _target_apart(X, y)


class Frame:
    """`X` and `y` are all of the user's rows or, if they are many, a sample. See also `AllRows`.

    The given y may be the name of a column, or None.
    """

    def __init__(self, X: Any, y: Any, is_training: bool, may_sample: bool = True) -> None:
        self._whole = X if isinstance(X, pl.LazyFrame) else as_tabular(X)
        self._target = y if y is None or isinstance(y, str) else as_vector(y)
        self._is_training = is_training
        self._arrays: dict[str, Any] = {}  # that go with the rows, by their names as columns
        self._warnings: list[Note] = []

        rows, self.sampling = self._drawn() if may_sample else (as_tabular(self._whole), None)
        self.n_rows: int = self.sampling.n_rows if self.sampling else rows.shape[0]
        self.X, self.y = _target_apart(as_tabular(rows), self.sampled(self._target, "y"))

    def sampled(self, given: Any, role: str, name: str | None = None) -> Any:
        """The part of an array that goes with `X`. If it has a `name`, it is kept for `parts`."""
        if self.sampling is None or given is None or isinstance(given, str):
            return given
        vector = as_vector(given)
        require_same_length(self.n_rows, vector, role)
        if name is not None:
            self._arrays[name] = vector
        return take_rows(vector, self.sampling.rows)

    def weights(self, given: Any) -> Any:
        """As `sampled`. All are checked first, and not only those of the sample."""
        if self.sampling and given is not None and not isinstance(given, str):
            given = row_weights(given, self.n_rows)
        return self.sampled(given, "sample_weight", name="sample_weight")

    def parts(self) -> Iterator["_FramePart"]:
        for start, rows in self._slices():
            end = start + rows.shape[0]
            arrays = {name: _between(each, start, end) for name, each in self._arrays.items()}
            rows, classes = _target_apart(rows, self._classes_from(start, end))
            yield _FramePart(rows, classes, arrays, start, self._is_training, self._warnings)

    def warnings(self) -> list[Note]:
        """Those of the first part that had any."""
        return list(self._warnings)

    def _drawn(self) -> tuple[Any, Sampling | None]:
        if isinstance(self._whole, pl.LazyFrame):
            parts = ((rows, self._classes(start, rows)) for start, rows in self._slices())
            return draw_sample(parts, take_rows, pl.concat)
        if not is_long(self._whole.shape[0]):
            return self._whole, None
        # A frame that is at hand need not be copied until its sample is known.
        numbered = (
            (start + np.arange(rows.shape[0]), self._classes(start, rows))
            for start, rows in self._slices()
        )
        positions, sampling = draw_sample(numbered, np.take, np.concatenate)
        return take_rows(self._whole, positions), sampling

    def _slices(self) -> Iterator[tuple[int, Any]]:
        """Each with the position of its first row."""
        if not isinstance(self._whole, pl.LazyFrame):
            for start in range(0, self._whole.shape[0], PART_ROWS):
                yield start, _between(self._whole, start, start + PART_ROWS)
            return
        start = 0
        for rows in self._whole.collect_batches(chunk_size=PART_ROWS):
            if rows.height:
                yield start, rows
                start += rows.height
        if not start:
            as_tabular(self._whole.clear())  # which says that there are no rows

    def _classes(self, start: int, rows: Any) -> pl.Series:
        n_rows = rows.shape[0]
        _, classes = _target_apart(rows, self._classes_from(start, start + n_rows))
        if classes is None or len(classes) != n_rows:  # a y that is too short is refused later
            return pl.repeat("", n_rows, eager=True)
        return TextColumn.of("y", read_levels(classes)).original

    def _classes_from(self, start: int, end: int) -> Any:
        if self._target is None or isinstance(self._target, str):
            return self._target
        return _between(self._target, start, end)


@dataclass(frozen=True)
class _FramePart:
    X: Any
    y: Any
    arrays: dict[str, Any]
    start: int
    is_training: bool
    warnings: list[Note]

    @property
    def place(self) -> str:
        return f"the {self.X.shape[0]:,} rows from row {self.start:,} on"

    @property
    def n_rows(self) -> int:
        return int(self.X.shape[0])

    def values(self, model: Model) -> Floats:
        if self.is_training:  # the model does not yet know the columns of X
            model = replace(model, inputs=tuple(column_names(self.X)), by_name=has_names(self.X))
        rows = python_rows(self.X, model, "the model", is_part=True)
        if not self.warnings:
            self.warnings.extend(note.among(self.place) for note in rows.notes if note.counts_rows)
        return rows.values

    def labels(self, model: Model) -> Labels:
        if self.y is None:
            return Labels.unknown(self.X.shape[0])
        cells = TextColumn.of(model.target.name, read_levels(self.y), model.reading.missing)
        return LabelReader(model.target).read(cells)

    def cells(self, model: Model, column: Column) -> Floats:
        given = self.arrays.get(column.name)
        if given is None:
            given = column_of(self.X, column_names(self.X).index(column.name))
        return matched(given, column, Matcher(model.reading))


def _target_apart(X: Any, y: Any) -> tuple[Any, Any]:
    """If y names a column of X: the other columns, and that one."""
    if not isinstance(y, str):
        return X, y
    position = positions_of([y], column_names(X)).pop()
    others = [each for each in range(X.shape[1]) if each != position]
    return X.iloc[:, others] if is_pandas(X) else X[:, others], column_of(X, position)


def _between(data: Any, start: int, end: int) -> Any:
    return data.iloc[start:end] if is_pandas(data) else data[start:end]
