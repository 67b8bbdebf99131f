"""The queues of a frame or an array."""

from collections.abc import Iterable, Iterator
from typing import Any

import polars as pl

from disjunct.api.arguments import as_vector, require_same_length
from disjunct.api.new_rows import name_as_column, named_column
from disjunct.api.tables import as_series
from disjunct.models.model import Model
from disjunct.queues.filling import Part, fill_queues
from disjunct.scoring.python_rows import python_rows
from disjunct.scoring.queued import Queued
from disjunct.table.series import is_pandas


def queues_of(frames: Iterable[Any], n_rows: int, model: Model, top: int, per: Any) -> Queued:
    """`frames` are the parts of X. `per` is None, the name of a column or an array."""
    is_array = per is not None and not isinstance(per, str)
    whole = _as_written(as_vector(per)) if is_array else None
    if whole is not None:
        require_same_length(n_rows, whole, "per")

    def parts() -> Iterator[Part]:
        start = 0
        for X in frames:
            cells = None if whole is None else whole.slice(start, X.shape[0])
            if isinstance(per, str):
                cells = _as_written(named_column(X, per, "per")[1])
            yield python_rows(X, model, "the model", is_part=True).values, cells
            start += X.shape[0]

    return fill_queues(model, parts(), top, name_as_column(per, "per") if is_array else per)


def _as_written(column: Any) -> pl.Series:
    """A time of pandas stays on its own zone's clock, as one of polars does."""
    if is_pandas(column) and getattr(column.dtype, "tz", None):
        column = column.dt.tz_localize(None)
    return as_series(column)
