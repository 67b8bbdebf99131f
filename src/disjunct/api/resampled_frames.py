"""Resampled rows in the containers and types in which the input came."""

from typing import Any

import numpy as np

from disjunct._arrays import Ints
from disjunct.errors import DisjunctError
from disjunct.sampling.resampled import NO_PARTNER, Resampled
from disjunct.table.frames import is_number_matrix
from disjunct.table.series import (
    column_of,
    frame_like,
    is_frame,
    is_pandas,
    take_rows,
    with_new_numbers,
)
from disjunct.table.table import Table


def dense(X: Any) -> Any:
    """X without sparse storage, whether SciPy's or pandas'."""
    if hasattr(X, "tocsr"):
        return X.toarray()
    sparse = _sparse_columns(X)
    if not sparse:
        return X
    columns = [column_of(X, position) for position in range(X.shape[1])]
    for position in sparse:
        columns[position] = columns[position].sparse.to_dense()
    return frame_like(X, columns)


def sparse_like(X: Any, new: Any) -> Any:
    """The new rows, sparse wherever X is."""
    if hasattr(X, "tocsr"):
        return type(X)(new)
    for position, dtype in _sparse_columns(X).items():
        column = column_of(new, position)
        if not hasattr(column.dtype, "fill_value"):
            new.isetitem(position, column.astype(type(dtype)(column.dtype, dtype.fill_value)))
    return new


def _sparse_columns(X: Any) -> dict[int, Any]:
    types = X.dtypes if is_pandas(X) else ()
    return {position: dtype for position, dtype in enumerate(types) if hasattr(dtype, "fill_value")}


def label_vector(y: Any) -> Any:
    """One label a row, also from a one-hot matrix."""
    if y is None or np.ndim(y) != 2 or np.shape(y)[1] == 1:
        return y
    matrix = np.asarray(y)
    if not np.isin(matrix, (0, 1)).all() or (matrix.sum(axis=1) != 1).any():
        raise DisjunctError(
            "Multilabel and multioutput targets are not supported. Give one class a row."
        )
    return matrix.argmax(axis=1)


def labels_like(y: Any, rows: Ints) -> Any:
    return take_rows(y if is_frame(y) else np.asarray(y), rows)


def rebuilt(X: Any, table: Table, rows: Resampled, as_floats: bool) -> Any:
    """The input's rows that stay, cell for cell, and then the new ones."""
    if is_number_matrix(X) and not table.n_levels.any():
        dtype = np.float64 if as_floats and X.dtype.kind != "f" else X.dtype
        if np.dtype(dtype).kind == "f" or np.abs(table.values).max() < 2**53:
            return rows.table.values.T.astype(dtype, copy=False)
    n_kept = int((~rows.added).sum())
    columns = []
    for position, values in enumerate(rows.table.values):
        column = column_of(X, position)
        if table.n_levels[position]:  # take the very cell, from whichever parent it came
            seeds = table.values[position, rows.source]
            from_seed = (values == seeds) | (np.isnan(values) & np.isnan(seeds))
            from_seed |= rows.partner == NO_PARTNER
            columns.append(take_rows(column, np.where(from_seed, rows.source, rows.partner)))
        else:
            columns.append(
                with_new_numbers(column, rows.source[:n_kept], values[n_kept:], as_floats)
            )
    return frame_like(X, columns)
