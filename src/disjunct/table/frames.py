"""Encode an array or a frame by its own types."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
from narwhals.dependencies import is_pandas_series

from disjunct._arrays import Floats
from disjunct.errors import DisjunctError, listing, unknown
from disjunct.table.cells import refuse_infinity
from disjunct.table.schema import Column, Schema
from disjunct.table.series import as_known_frame, column_of, is_frame, read_cells, read_levels
from disjunct.table.singles import as_doubles

ColumnChoice = Iterable[str | int] | None


def as_tabular(X: Any) -> Any:
    """A frame as it is, and anything else as a matrix; neither may be empty."""
    if hasattr(X, "tocsr"):
        raise TypeError("Sparse matrices are not supported. Pass X.toarray() instead.")
    X = as_known_frame(X)
    if is_pandas_series(X) and all(isinstance(name, str) for name in X.index):
        X = X.to_frame().T.infer_objects()  # one row, taken from a frame
    if not is_frame(X):
        matrix = np.asarray(X)
        # In a list, keep the numbers among the text as numbers.
        X = (
            np.array(X, object)
            if matrix.dtype.kind == "U" and isinstance(X, list | tuple)
            else matrix
        )
    if len(X.shape) != 2:
        raise DisjunctError(
            f"X must have rows and columns, but its shape is {X.shape}. "
            "Reshape your data with X.reshape(-1, 1) if it is one column."
        )
    for count, what in zip(X.shape, ("sample", "feature"), strict=True):
        if count == 0:
            raise DisjunctError(
                f"Found 0 {what}(s) (shape={X.shape}) while a minimum of 1 is required."
            )
    return X


def has_names(X: Any) -> bool:
    return is_frame(X) and all(isinstance(name, str) for name in getattr(X, "columns", [0]))


def column_names(X: Any) -> list[str]:
    if not is_frame(X):
        return [f"x{position}" for position in range(X.shape[1])]
    names = [str(name) for name in X.columns]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise DisjunctError(f"X has several columns named {listing(repeated)}. Rename them.")
    return names


def positions_of(choice: ColumnChoice, names: list[str]) -> set[int]:
    """The columns meant by a list of names or positions, or by a mask."""
    chosen = [] if choice is None else [choice] if isinstance(choice, str) else list(choice)
    if len(chosen) == len(names) and all(isinstance(item, bool | np.bool_) for item in chosen):
        return {position for position, flag in enumerate(chosen) if flag}
    positions = set()
    for item in chosen:
        if str(item) in names:
            positions.add(names.index(str(item)))
        elif isinstance(item, str) or not -len(names) <= item < len(names):
            raise unknown("column", str(item), names)
        else:
            positions.add(int(item) % len(names))
    return positions


def encode(X: Any, nominal: ColumnChoice = None) -> tuple[Schema, Floats]:
    """The schema of X and its `values[column, row]`."""
    X = as_tabular(X)
    names = column_names(X)
    forced = positions_of(nominal, names)
    if is_number_matrix(X) and not forced:
        schema, values = (
            tuple(map(Column, names)),
            _transposed(as_doubles(X) if X.dtype.kind == "f" else X),
        )
    else:
        values, columns = np.empty(X.shape[::-1]), []
        for position, name in enumerate(names):
            cells = (read_levels if position in forced else read_cells)(column_of(X, position))
            values[position] = cells.values
            columns.append(cells.column(name))
        schema = tuple(columns)
    refuse_infinity(schema, values)
    return schema, values


def is_number_matrix(X: Any) -> bool:
    return isinstance(X, np.ndarray) and X.dtype.kind in "iuf"


def _transposed(matrix: Any) -> Floats:
    """A transposed copy, made in blocks that fit the cache."""
    values, block = np.empty(matrix.shape[::-1]), max(64, 32_768 // matrix.shape[1])
    for start in range(0, len(matrix), block):
        values[:, start : start + block] = matrix[start : start + block].T
    return values
