"""New rows, read as the earlier model reads them, as a problem to learn from."""

from dataclasses import replace

import numpy as np
from msgspec import structs

from disjunct._arrays import Floats, Ints
from disjunct.errors import DisjunctError, Note, counted, listing
from disjunct.io.inference.cells import TextColumn
from disjunct.models.model import Model
from disjunct.scoring.new_rows import NewRows
from disjunct.scoring.roles import NewRoles
from disjunct.table.copies import find_identical_rows
from disjunct.table.problem import ColumnCells, Problem, make_splitter
from disjunct.table.roles import DUPLICATES
from disjunct.table.schema import UNSEEN, Column, loose_key
from disjunct.table.splits import Splitter
from disjunct.table.table import Table

LEAST_TIMES = 3  # for folds that run forward: one to train on, and two to test


def problem_for(old: Model, new: NewRows, roles: NewRoles, name: str) -> Problem:
    """Its columns and levels keep their numbers, so that the earlier rules apply as they stand."""
    if new.labels is None or np.isnan(new.labels).all():
        raise DisjunctError(
            f"A refresh needs labelled rows, and these have no {old.target.name!r}.",
            "Add that column, or name it with {target}.",
        )
    is_labelled = ~np.isnan(new.labels)
    rows = np.flatnonzero(is_labelled & (new.row_weights() > 0))
    notes = [*new.notes, *_notes_on_columns(old, new)]
    if n_unlabelled := int((~is_labelled & (new.row_weights() > 0)).sum()):
        notes.append(Note(f"Dropped {counted(n_unlabelled, 'row')} with no value in the target."))

    schema = list(old.schema)
    values = new.values.copy()
    for index, column in enumerate(schema):
        if column.kind == "nominal" and (values[index] == UNSEEN).any():
            schema[index] = _with_new_levels(column, values[index], new.texts.get(index))
    if wider := [now.name for now, was in zip(schema, old.schema, strict=True) if now != was]:
        notes.append(Note(f"The refreshed model knows the new levels of {listing(wider)}."))
    table = Table(tuple(schema), values, np.nan_to_num(new.labels).astype(np.int64), 2, new.weights)
    table = table.take(rows)

    splitter, time_notes = _splitter(old, table, new.take(rows), _among(roles.time, rows))
    names = structs.replace(
        old.roles,
        group=new.group_name or (DUPLICATES if old.roles.group == DUPLICATES else None),
        time=splitter.time_column.name if splitter.time_column else None,
        weight=new.weight_name,
    )
    return Problem(
        table=table,
        target=old.target,
        splitter=splitter,
        protected=tuple(each._replace(cells=each.cells[rows]) for each in roles.protected),
        roles=names,
        columns=(*table.schema, *(Column(each, "ignored") for each in old.left_out)),
        rows=rows,
        notes=(*notes, *time_notes),
        reading=old.reading,
        name=name,
    )


def _notes_on_columns(old: Model, new: NewRows) -> list[Note]:
    absent = [each.name for index, each in enumerate(old.schema) if index not in new.present]
    if not absent:
        return []
    return [Note(f"These rows lack {listing(absent)}, so no rule can be added there.")]


def _with_new_levels(column: Column, cells: Floats, texts: TextColumn | None) -> Column:
    """They follow the earlier ones, and the `cells` are given their numbers."""
    if texts is None:
        raise DisjunctError(
            f"The derived column {column.name!r} has levels that the model never saw, so it "
            "cannot be refreshed. Fit it afresh."
        )
    rows = np.flatnonzero(cells == UNSEEN)
    levels = list(column.levels)
    spellings = list(column.spellings)
    code_of_key: dict[str, int] = {}
    codes = {}
    for text in sorted(texts.text.gather(rows).fill_null("").unique()):
        key = loose_key(text) if column.loose else text
        if key in code_of_key:
            spellings.append(text)
        else:
            code_of_key[key] = len(levels)
            levels.append(text)
        codes[text] = code_of_key[key]
    cells[rows] = texts.look_up(codes)[rows]
    scale_length = len(column.scale) if column.is_ordered else None  # the new ones stand apart
    return replace(
        column, levels=tuple(levels), spellings=tuple(spellings), scale_length=scale_length
    )


def _among(time: ColumnCells | None, rows: Ints) -> ColumnCells | None:
    return None if time is None else time._replace(cells=time.cells[rows])


def _splitter(
    old: Model, table: Table, new: NewRows, time: ColumnCells | None
) -> tuple[Splitter, list[Note]]:
    groups = None
    if new.group_name and new.clusters is not None:
        groups = ColumnCells(Column(new.group_name), 1.0 * new.clusters)
    notes = []
    if time is not None and len(np.unique(time.cells)) < LEAST_TIMES:
        text = f"These rows have too few values of {time.column.name!r} for folds that run forward."
        notes.append(Note(f"{text} They are split at random."))
        time = None
    elif time is None and old.roles.time:
        text = f"Training ran forward along {old.roles.time!r}. These rows lack it"
        notes.append(Note(f"{text}, so they are split at random.", "To keep that, give {time}."))
    splitter = make_splitter(table.labels, groups, time)
    return splitter.with_identical_rows(find_identical_rows(table)), notes
