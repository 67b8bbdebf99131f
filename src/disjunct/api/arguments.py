"""Check and encode what scikit-learn's conventions let a caller pass."""

from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils import check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from disjunct._arrays import Array, Floats, Ints
from disjunct.errors import DisjunctError
from disjunct.table.frames import (
    ColumnChoice,
    encode,
    positions_of,
)
from disjunct.table.problem import Problem, Roles, make_problem
from disjunct.table.schema import Column, level_text
from disjunct.table.series import Cells, is_frame, read_cells
from disjunct.table.table import Table


def as_vector(y: Any) -> Any:
    """A series as it is; a one-column frame or anything else as a one-dimensional array."""
    if y is None:
        raise DisjunctError("This requires y to be passed, but the target y is None.")
    if is_frame(y) and len(y.shape) == 1:
        return y
    return column_or_1d(np.asarray(y), warn=True)


def encode_labels(y: Any) -> tuple[Array, Ints]:
    """The sorted classes, and each row's position among them."""
    y = np.asarray(as_vector(y))
    if y.dtype.kind in "Of":
        cells = read_cells(y)
        if not np.isfinite(cells.values).all():
            row = np.isfinite(cells.values).argmin()
            raise DisjunctError(
                f"y is missing (NaN) or infinite in row {row}. Drop such rows first."
            )
        check_classification_targets(np.unique(cells.values) if cells.levels is None else [0, 1])
    if y.dtype.kind in "iub" and len(y) and y.min() >= 0 and y.max() < 1_000:  # spares a sort
        present = np.bincount(y.astype(np.int64)) > 0
        return np.flatnonzero(present).astype(y.dtype), (np.cumsum(present) - 1)[y.astype(np.int64)]
    classes, labels = np.unique(y, return_inverse=True)
    return classes, labels.astype(np.int64)


def labelled_table(X: Any, y: Any, nominal: ColumnChoice) -> tuple[Table, Array]:
    schema, values = encode(X, nominal)
    classes, labels = encode_labels(y)
    require_same_length(values.shape[1], labels, "y")
    return Table(schema, values, labels, len(classes)), classes


def require_same_length(n_rows: int, other: Any, name: str) -> None:
    if len(other) != n_rows:
        raise DisjunctError(
            f"X has {n_rows:,} rows but {name} has {len(other):,}: inconsistent numbers "
            "of samples. Give one entry per row."
        )


def python_problem(
    X: Any,
    y: Any,
    positive: object = None,
    nominal: ColumnChoice = None,
    keep: ColumnChoice = None,
    groups: Any = None,
    time: Any = None,
    screened: bool = True,
    classes: Cells | None = None,
) -> Problem:
    """`groups` or `time` is a column's name, or an array. `classes` is y, if already encoded."""
    schema, values = encode(X, nominal)
    names, columns = [column.name for column in schema], list(zip(schema, values, strict=True))

    def place(name: str, given: Any) -> int | None:
        if given is None or isinstance(given, str):
            return None if given is None else positions_of([given], names).pop()
        columns.append(extra_column(name, given, values.shape[1]))
        return len(columns) - 1

    roles = Roles(
        group=place("groups", groups),
        time=place("time", time),
        target=place(target_name(y), classes or read_cells(as_vector(y)).as_levels()) or 0,
        positive=None if positive is None else level_text(positive),
        kept=frozenset(positions_of(nominal, names) | positions_of(keep, names)),
        screened=screened,
    )
    return make_problem(tuple(c for c, _ in columns), [cells for _, cells in columns], roles)


def extra_column(name: str, given: Any, n_rows: int) -> tuple[Column, Floats]:
    cells = given if isinstance(given, Cells) else read_cells(as_vector(given))
    require_same_length(n_rows, cells.values, name)
    return cells.column(name), cells.values


def target_name(y: Any) -> str:
    return str(getattr(y, "name", None) or "y")


def seed_from(random_state: Any) -> int:
    if isinstance(random_state, Integral):
        return int(random_state)
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**31))
    return int(check_random_state(random_state).randint(2**31 - 1))
