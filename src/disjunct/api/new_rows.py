"""New rows from Python, with their labels, their weights and the model's other roles."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from disjunct.api.arguments import as_vector, require_same_length
from disjunct.io.inference.cells import TextColumn
from disjunct.io.inference.kinds import Inference
from disjunct.io.read_options import ReadOptions
from disjunct.models.model import Model
from disjunct.scoring.new_rows import NewRows
from disjunct.scoring.python_rows import python_rows
from disjunct.scoring.roles import NewRoles, followed
from disjunct.table.frames import as_tabular, column_names, positions_of
from disjunct.table.problem import ColumnCells
from disjunct.table.series import column_of, read_cells, read_levels


def rows_to_check(
    model: Model,
    owner: str,
    X: Any,
    y: Any,
    sample_weight: Any = None,
    protected: Sequence[Any] = (),
    groups: Any = None,
    follow_up: Any = None,
    time: Any = None,
    by: ColumnCells | None = None,
) -> tuple[NewRows, NewRoles]:
    """`owner` is what to call the model in an error."""
    X = as_tabular(X)
    if y is not None:
        y = as_vector(y)
        require_same_length(X.shape[0], y, "y")
    rows = _weighted(python_rows(X, model, owner, y, every_column=True), X, sample_weight, model)
    rows = _grouped(rows, X, groups, model)

    def read(name: str) -> ColumnCells | None:
        return column_to_group_by(X, name, name) if name in column_names(X) else None

    also_protected = [column_to_group_by(X, each, "protected") for each in protected]
    roles = NewRoles.of(model, read, tuple(also_protected))
    if time is not None:
        roles = roles._replace(time=column_to_group_by(X, time, "time"))
    lengths = read(model.roles.follow_up) if model.roles.follow_up else None
    if follow_up is not None:
        lengths = column_to_group_by(X, follow_up, "follow_up")
    return followed(model, rows, lengths, roles.time, by), roles


def column_to_group_by(X: Any, given: Any, role: str) -> ColumnCells:
    name, vector = named_column(X, given, role)
    cells = read_cells(vector)
    has_long_codes = (np.abs(cells.values) >= 2**53).any()  # which doubles cannot tell apart
    if cells.levels is None and not has_long_codes:
        return ColumnCells(cells.column(name), cells.values)
    # Text may spell dates or numbers, which the command would read as such.
    text = TextColumn.of(name, read_levels(vector))
    return ColumnCells(*Inference(ReadOptions(), ",").read(text, None))


def named_column(X: Any, given: Any, role: str) -> tuple[str, Any]:
    """The name and the cells of a column of X, or of an array."""
    if isinstance(given, str):
        return given, column_of(X, positions_of([given], column_names(X)).pop())
    cells = as_vector(given)
    require_same_length(X.shape[0], cells, role)
    return name_as_column(given, role), cells


def role_name(given: Any, role: str) -> str | None:
    """A column's own name, or for an array that of its role."""
    return given if given is None or isinstance(given, str) else role


def name_as_column(array: Any, role: str) -> str:
    return str(getattr(array, "name", None) or role)


def several(given: Any, X: Any, n_rows: int) -> list[Any]:
    """Names, or one array. A list as long as the table is an array, unless X has such columns."""
    if given is None:
        return []
    if not isinstance(given, list | tuple):
        return [given]
    names = column_names(X)
    are_names = len(given) != n_rows or all(each in names for each in given)
    return list(given) if are_names else [given]


def _weighted(rows: NewRows, X: Any, given: Any, model: Model) -> NewRows:
    if given is None and model.roles.weight in column_names(X):
        given = model.roles.weight
    if given is None:
        return rows.unweighted(model)
    name, vector = named_column(X, given, "sample_weight")
    cells = read_cells(vector)
    return rows.weighted(cells.column(name), cells.values)


def _grouped(rows: NewRows, X: Any, given: Any, model: Model) -> NewRows:
    if given is None and model.roles.group in column_names(X):
        given = model.roles.group
    if given is None:
        return rows.ungrouped(model)
    name, vector = named_column(X, given, "groups")
    return rows.grouped(name, read_levels(vector).values)
