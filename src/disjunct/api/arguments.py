"""Check and encode what scikit-learn's conventions let a caller pass."""

from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils import check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from disjunct._arrays import Array, Floats, Ints
from disjunct.errors import DisjunctError
from disjunct.table.frames import ColumnChoice, encode
from disjunct.table.series import as_known_frame, is_frame, read_cells
from disjunct.table.table import Table

SMALL_LABELS = 1_000  # whole-number classes below this are counted, which is quicker than a sort


def as_vector(y: Any) -> Any:
    """A series as it is; a one-column frame or anything else as a one-dimensional array."""
    if y is None:
        raise DisjunctError("This requires y to be passed, but the target y is None.")
    y = as_known_frame(y)
    if is_frame(y) and len(y.shape) == 1:
        return y
    return column_or_1d(np.asarray(y), warn=True)


def encode_labels(y: Any) -> tuple[Array, Ints]:
    """The sorted classes, and each row's position among them."""
    y = np.asarray(as_vector(y))
    if y.dtype.kind in "Of":
        _require_classes(y)
    if y.dtype.kind in "iub" and len(y) and y.min() >= 0 and y.max() < SMALL_LABELS:
        numbers = y.astype(np.int64)
        is_present = np.bincount(numbers) > 0
        position_of_number = np.cumsum(is_present) - 1
        return np.flatnonzero(is_present).astype(y.dtype), position_of_number[numbers]
    classes, labels = np.unique(y, return_inverse=True)
    return classes, labels.astype(np.int64)


def _require_classes(y: Array) -> None:
    """Refuse a missing value, and numbers that scikit-learn takes for a continuous target."""
    cells = read_cells(y)
    is_finite = np.isfinite(cells.values)
    if not is_finite.all():
        raise DisjunctError(
            f"y is missing (NaN) or infinite in row {is_finite.argmin()}. Drop such rows first.",
            counts_rows=True,
        )
    if cells.levels is None:
        check_classification_targets(np.unique(cells.values))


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


def row_weights(sample_weight: Any, n_rows: int) -> Floats:
    weights = np.asarray(1.0 if sample_weight is None else sample_weight, np.float64)
    if weights.ndim == 0:
        weights = np.full(n_rows, weights)
    require_same_length(n_rows, weights, "sample_weight")
    if weights.ndim != 1 or not np.isfinite(weights).all() or weights.min() < 0:
        raise DisjunctError("Weights must be one finite number per row, and none negative.")
    if not weights.any():
        raise DisjunctError("Every row's weight is zero. Give at least one a non-zero weight.")
    return weights


def target_name(y: Any) -> str:
    return str(getattr(y, "name", None) or "y")


def seed_from(random_state: Any) -> int:
    """One whole number from any of the forms that scikit-learn or NumPy allow."""
    if isinstance(random_state, Integral):
        return int(random_state)
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**31))
    return int(check_random_state(random_state).randint(2**31 - 1))
