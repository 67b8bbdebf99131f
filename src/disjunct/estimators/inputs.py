"""Check and encode what scikit-learn's conventions let a caller pass."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any
from warnings import warn

import numpy as np
from sklearn.utils import check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from disjunct._arrays import Array, Floats, Ints
from disjunct.data.folds import Splitter
from disjunct.data.frames import (
    ColumnChoice,
    as_levels,
    as_tabular,
    column_names,
    encode,
    positions_of,
)
from disjunct.data.libraries import library_of, read_cells
from disjunct.data.problem import Problem, Roles, make_problem
from disjunct.data.schema import Column, level_text
from disjunct.data.table import Table
from disjunct.errors import DisjunctError, DisjunctWarning


def as_vector(y: Any) -> Any:
    """A series as it is; a one-column frame or anything else as a one-dimensional array."""
    if y is None:
        raise DisjunctError("This requires y to be passed, but the target y is None.")
    if library_of(y) != "numpy" and len(y.shape) == 1:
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
    require_same_length(values, labels, "y")
    return Table(schema, values, labels, len(classes)), classes


def require_same_length(values: Floats, other: Any, name: str) -> None:
    if len(other) != values.shape[1]:
        raise DisjunctError(
            f"X has {values.shape[1]:,} rows but {name} has {len(other):,}: inconsistent numbers "
            "of samples. Give one entry per row."
        )


def python_problem(
    X: Any, y: Any, positive: object, nominal: ColumnChoice, keep: ColumnChoice, **splitters: Any
) -> Problem:
    """A problem from Python's arguments. `groups` or `time` is a column's name, or an array."""
    X, y = as_tabular(X), as_vector(y)
    schema, values = encode(X, nominal)
    names, columns, extras = column_names(X), list(schema), [values]

    def append(name: str, data: Any, as_nominal: bool) -> int:
        require_same_length(values, data, name)
        cells = as_levels(read_cells(data)) if as_nominal else read_cells(data)
        kind: Any = "numeric" if cells.levels is None else "nominal"
        columns.append(Column(name, kind, tuple(cells.levels or ()), cells.is_date))
        extras.append(cells.values[None, :])
        return len(columns) - 1

    places: dict[str, int] = {}
    for role, given in splitters.items():
        if isinstance(given, str):
            places[role] = positions_of([given], names).pop()
        elif given is not None:
            places[role] = append(role, as_vector(given), as_nominal=False)
    roles = Roles(
        target=append(str(getattr(y, "name", None) or "y"), y, as_nominal=True),
        positive=None if positive is None else level_text(positive),
        group=places.get("groups"),
        time=places.get("time"),
        kept=frozenset(positions_of(nominal, names) | positions_of(keep, names)),
    )
    return make_problem(tuple(columns), np.concatenate(extras), roles)


def splitter_for(labels: Ints, groups: Any, time: Any) -> Splitter:
    if groups is not None and time is not None:
        raise DisjunctError("Folds follow either groups or time. Give one of them, not both.")
    if groups is None and time is None:
        return Splitter(labels)
    cells = read_cells(as_vector(time if groups is None else groups))
    if len(cells.values) != len(labels) or np.isnan(cells.values).any():
        raise DisjunctError(
            "groups or time must have a value for every row. Fill in what it lacks."
        )
    if groups is not None:
        return Splitter(labels, groups=as_levels(cells).values.astype(np.int64))
    if cells.levels is not None:
        raise DisjunctError("time holds text. Convert it to dates or numbers.")
    return Splitter(labels, times=cells.values)


def seed_from(random_state: Any) -> int:
    if isinstance(random_state, Integral):
        return int(random_state)
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**31))
    return int(check_random_state(random_state).randint(2**31 - 1))


def require_whole(name: str, value: object, least: int) -> None:
    if not isinstance(value, Integral) or int(value) < least:
        raise DisjunctError(f"{name} must be a whole number of {least} or more, not {value!r}.")


def warn_of(notes: Iterable[str]) -> None:
    for note in notes:
        warn(note, DisjunctWarning, stacklevel=3)
