"""Read an array's or a frame's rows for a model."""

from collections import Counter
from typing import Any

import numpy as np

from disjunct._arrays import Floats
from disjunct.errors import DisjunctError
from disjunct.expressions.sources import Sources
from disjunct.io.inference.cells import TextColumn
from disjunct.io.matching.labels import LabelReader
from disjunct.io.matching.matcher import Matcher, require_columns, without_codes
from disjunct.models.model import Model
from disjunct.scoring.input_checks import feed_warnings
from disjunct.scoring.new_rows import NewRows, columns_with_texts, summarised_columns
from disjunct.table.cells import refuse_infinity
from disjunct.table.frames import as_tabular, column_names, has_names, is_number_matrix
from disjunct.table.schema import Column, loose_key, underived
from disjunct.table.series import column_of, is_frame, is_pandas, read_cells, read_levels
from disjunct.table.singles import as_doubles


def python_rows(
    X: Any,
    model: Model,
    owner: str,
    y: Any = None,
    every_column: bool = False,
    is_part: bool = False,
) -> NewRows:
    """`owner` is what to call the model in an error. `every_column` is as for a file.

    If X `is_part` of a long table, its sample has shown already that the columns fit.
    """
    X = as_tabular(X)
    sources = model.sources
    wanted = set(sources.encoded)
    if every_column:
        wanted |= set(summarised_columns(model))
    found = positions_in(X, model, sources, owner)
    positions = {column: found[column] for column in sorted(wanted & found.keys())}

    def text_at(column: int) -> TextColumn:
        cells = read_levels(column_of(X, found[column]))
        return TextColumn.of(sources.schema[column].name, cells, model.reading.missing)

    matcher = Matcher(model.reading)
    values = _values(X, sources, positions, matcher)
    inputs = sources.inputs(values, text_at)
    values = sources.completed(values, inputs)
    if not is_part:
        matcher.require_fit(sources.schema[column] for column in sorted(sources.encoded))
    present = sources.present(positions)
    faults = feed_warnings(model, values)
    notes = matcher.warnings() + faults
    if y is None:
        return NewRows(values, present, notes, is_broken=bool(faults), inputs=inputs)

    label_reader = LabelReader(model.target)
    label_reader.add(TextColumn.of(model.target.name, read_levels(y), model.reading.missing))
    texts = {column: text_at(column) for column in columns_with_texts(model, present)}
    return NewRows(values, present, notes, texts=texts).with_labels(*label_reader.finish())


def _values(X: Any, sources: Sources, positions: dict[int, int], matcher: Matcher) -> Floats:
    """`positions` tells where X has each of the columns that is to be read."""
    schema = sources.schema
    is_all_numbers = all(column.kind != "nominal" and not column.is_date for column in schema)
    is_as_fitted = X.shape[1] == len(schema) == len(underived(schema))
    if is_all_numbers and is_number_matrix(X) and is_as_fitted:
        values = without_codes(as_doubles(X).T, matcher.trained.missing)
        refuse_infinity(schema, values)
        return values

    if X.shape[0] == 1 and is_pandas(X) and set(X.dtypes) == {np.dtype(np.float64)}:
        X = X.to_numpy()  # pandas takes longer to hand over a column than we do to score it
    values = np.full((len(schema), X.shape[0]), np.nan)
    for column, position in positions.items():
        try:
            values[column] = matched(column_of(X, position), schema[column], matcher)
        except DisjunctError:
            if column in sources.encoded:
                raise
    return values


def matched(given: Any, column: Column, matcher: Matcher) -> Floats:
    """One column of an array or a frame, as the model's values."""
    cells = read_levels(given) if column.kind == "nominal" else read_cells(given)
    return matcher.from_cells(cells, column)


def positions_in(X: Any, model: Model, sources: Sources, owner: str) -> dict[int, int]:
    """Where X has each of the sources' columns that it has."""
    own_names = list(sources.positions)
    places = _places_of(own_names, X, model, owner)
    positions: list[int | None] = [None] * len(sources.schema)
    for name, place in zip(own_names, places, strict=True):
        positions[sources.positions[name]] = place
    if None in places:
        require_columns(sources.schema, positions, sources.needed, column_names(X))
    return {column: place for column, place in enumerate(positions) if place is not None}


def _places_of(own_names: list[str], X: Any, model: Model, owner: str) -> list[int | None]:
    """By name wherever the names allow it."""
    if is_frame(X):
        names = column_names(X)
        positions = _positions_among(names, own_names)
        if None not in positions:
            return positions
        if model.by_name and has_names(X):
            return _loose_positions_among(names, own_names)
    # By position: X has either all of the columns that `fit` was given, or only the model's.
    for assumed_names in (list(model.inputs), own_names):
        if X.shape[1] == len(assumed_names):
            return _positions_among(assumed_names, own_names)
    raise DisjunctError(
        f"X has {X.shape[1]} features, but {owner} is expecting {len(model.inputs or own_names)} "
        "features as input. Pass the columns that it was fitted on."
    )


def _positions_among(names: list[str], wanted: list[str]) -> list[int | None]:
    position_of = {name: position for position, name in enumerate(names)}
    return [position_of.get(name) for name in wanted]


def _loose_positions_among(names: list[str], wanted: list[str]) -> list[int | None]:
    """A name that is not there matches the only one that differs in case or spacing."""
    keys = [loose_key(name) for name in names]
    counts = Counter(keys)
    position_of_key = {key: position for position, key in enumerate(keys) if counts[key] == 1}
    return [
        position_of_key.get(loose_key(name)) if exact is None else exact
        for name, exact in zip(wanted, _positions_among(names, wanted), strict=True)
    ]
