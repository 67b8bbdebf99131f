"""Check and encode what scikit-learn's conventions let a caller pass."""

from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils import check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from disjunct._arrays import Array, Floats, Ints
from disjunct.errors import DisjunctError, Note
from disjunct.io.inference.cells import TextColumn
from disjunct.io.inference.gaps import NUMERIC_GAPS
from disjunct.io.inference.kinds import FEW_NUMBERS, Inference
from disjunct.io.inference.level_codes import as_number
from disjunct.io.read_options import ReadOptions
from disjunct.table.frames import (
    ColumnChoice,
    as_tabular,
    column_names,
    encode,
    positions_of,
)
from disjunct.table.problem import DUPLICATES, Problem, Roles, make_problem
from disjunct.table.schema import Column, level_text
from disjunct.table.series import Cells, is_frame, read_cells, read_levels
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
    warns: bool = True,
) -> Problem:
    """`groups` or `time` is a column's name, or an array. `classes` is y, if already encoded."""
    names = column_names(X := as_tabular(X))
    forced, by_copies = (
        positions_of(nominal, names),
        isinstance(groups, str) and groups == DUPLICATES and groups not in names,
    )
    grouping = positions_of([groups], names) if isinstance(groups, str) and not by_copies else set()
    schema, values = encode(X, forced | grouping)
    columns, notes = list(zip(schema, values, strict=True)), list[Note]()
    for position in set(range(len(names))) - forced - grouping:
        columns[position] = _numbers_if_blanks_hid_them(*columns[position], notes)

    def place(name: str, given: Any) -> int | None:
        if given is None or isinstance(given, str):
            return None if given is None else positions_of([given], names).pop()
        columns.append(extra_column(name, given, values.shape[1]))
        return len(columns) - 1

    roles = Roles(
        group=None if by_copies else place("groups", groups),
        time=place("time", time),
        target=place(target_name(y), classes or read_levels(as_vector(y))) or 0,
        positive=None if positive is None else level_text(positive),
        kept=frozenset(forced | positions_of(keep, names)),
        screened=screened,
        groups_duplicates=by_copies,
        warns=warns,
    )
    problem = make_problem(tuple(c for c, _ in columns), [cells for _, cells in columns], roles)
    return replace(problem, notes=(*notes, *problem.notes))


def _numbers_if_blanks_hid_them(
    column: Column, codes: Floats, notes: list[Note]
) -> tuple[Column, Floats]:
    """A few blanks make pandas read a column of numbers as text. The command would not."""
    texts = [level.strip() for level in column.levels]
    known = [text for text in texts if text not in NUMERIC_GAPS]
    if not FEW_NUMBERS < len(known) < len(texts) or any(as_number(text) is None for text in known):
        return column, codes
    cells = TextColumn.of(column.name, Cells(codes, list(column.levels)))
    found, values = Inference(ReadOptions(), ",").read(cells, None)
    if found.kind != "numeric":
        return column, codes
    text = f"Column {column.name!r} holds numbers and blanks as text, and is read as numbers."
    notes.append(Note(text, "To keep it as levels, name it in {nominal}."))
    return Column(column.name), values


def extra_column(name: str, given: Any, n_rows: int) -> tuple[Column, Floats]:
    read = read_levels if name == "groups" else read_cells
    cells = given if isinstance(given, Cells) else read(as_vector(given))
    require_same_length(n_rows, cells.values, name)
    return cells.column(name), cells.values


def row_weights(sample_weight: Any, n_rows: int) -> Floats:
    weights = np.asarray(1.0 if sample_weight is None else sample_weight, np.float64)
    weights = np.full(n_rows, weights) if weights.ndim == 0 else weights
    require_same_length(n_rows, weights, "sample_weight")
    if weights.ndim != 1 or not np.isfinite(weights).all() or weights.min() < 0:
        raise DisjunctError("Weights must be one finite number per row, and none negative.")
    if not weights.any():
        raise DisjunctError("Every row's weight is zero. Give at least one a non-zero weight.")
    return weights


def target_name(y: Any) -> str:
    return str(getattr(y, "name", None) or "y")


def seed_from(random_state: Any) -> int:
    if isinstance(random_state, Integral):
        return int(random_state)
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**31))
    return int(check_random_state(random_state).randint(2**31 - 1))
