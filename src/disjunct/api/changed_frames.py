"""X with some cells changed, in its own library and, where they fit, its own types."""

from typing import Any

import numpy as np
import polars as pl

from disjunct._arrays import Floats, Ints
from disjunct.io.inference.level_codes import as_number, truth
from disjunct.table.schema import Column
from disjunct.table.series import (
    column_of,
    frame_like,
    is_frame,
    is_pandas,
    read_cells,
    take_rows,
    with_new_numbers,
)


def with_changes(X: Any, changes: dict[int, tuple[Column, Floats]]) -> Any:
    """`changes` has, by position in X, a column and its new cells. NaN leaves a cell as it is."""
    columns = [column_of(X, position) for position in range(X.shape[1])]
    for position, (described, cells) in changes.items():
        rows = np.flatnonzero(~np.isnan(cells))
        if len(rows):
            columns[position] = _changed(columns[position], described, rows, cells[rows])
    changed = frame_like(X, columns)
    return changed.set_axis(X.index) if is_pandas(X) else changed


def _changed(column: Any, described: Column, rows: Ints, cells: Floats) -> Any:
    own = read_cells(column)
    distinct, which = np.unique(cells, return_inverse=True)
    texts = [described.show(cell) for cell in distinct.tolist()]
    if own.levels is not None:
        objects = np.array([_like(text, column, own.levels) for text in texts], object)
        return _with_objects(column, rows, objects[which].tolist())
    if described.kind == "nominal":  # codes, which X holds as numbers
        cells = np.array([_as_code(text) for text in texts])[which]

    order = np.arange(len(own.values))
    order[rows] = len(order) + np.arange(len(rows))
    kept = np.arange(len(order))
    return take_rows(with_new_numbers(column, kept, cells, not _fit_whole(cells, column)), order)


def _as_code(text: str) -> float:
    number = as_number(text)
    return float(bool(truth(text))) if number is None else float(number)


def _fit_whole(cells: Floats, column: Any) -> bool:
    """Whether they could stand in the column if its type is one of whole numbers."""
    dtype = np.asarray(column.drop_nulls() if isinstance(column, pl.Series) else column).dtype
    with np.errstate(invalid="ignore"):
        return bool((cells.astype(dtype if dtype.kind in "iu" else np.int64) == cells).all())


def _like(text: str, column: Any, levels: list[str]) -> object:
    """A level, as the kind of object that the column holds."""
    if is_pandas(column) and column.dtype.name == "category":
        return column.dtype.categories[levels.index(text)] if text in levels else text
    is_text = str(column.dtype).lower() in ("str", "string")
    if set(levels) <= {"True", "False"} and not is_text:
        return truth(text)
    return text


def _with_objects(column: Any, rows: Ints, objects: list[Any]) -> Any:
    if isinstance(column, pl.Series):
        if isinstance(column.dtype, pl.Enum) and not set(objects) <= set(column.dtype.categories):
            column = column.cast(pl.String)
        return column.clone().scatter(rows, pl.Series(objects).cast(column.dtype))
    if not is_frame(column):
        changed = column.astype(object)
        changed[rows] = objects
        return changed
    if column.dtype.name == "category":
        new = [each for each in dict.fromkeys(objects) if each not in column.dtype.categories]
        column = column.cat.add_categories(new)
    changed = column.copy()
    changed.iloc[rows] = objects
    return changed
