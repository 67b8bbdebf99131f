"""A two-class problem, made from all of a table's columns and the user's choices about them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from disjunct import limits
from disjunct._arrays import Floats, Ints
from disjunct.errors import DisjunctError, Note, counted, listing
from disjunct.table.copies import row_hashes
from disjunct.table.schema import Column, Schema
from disjunct.table.screening import find_warnings, is_identifier
from disjunct.table.series import Cells
from disjunct.table.splits import Splitter
from disjunct.table.table import Table
from disjunct.table.target import Target, choose_positive, likely_targets_hint

DUPLICATES = "duplicates"  # as a group's name, where no column has it


@dataclass(frozen=True)
class Roles:
    """What the columns are for, by position."""

    target: int
    positive: str | None = None
    group: int | None = None
    time: int | None = None
    kept: frozenset[int] = frozenset()  # never to be taken for identifiers
    screened: bool = True  # whether to leave identifiers out
    groups_duplicates: bool = False  # whether equal rows are the groups
    warns: bool = True  # of leaks and duplicates, which matter only to a model


@dataclass(frozen=True, eq=False)
class Problem:
    table: Table
    target: Target
    splitter: Splitter
    columns: Schema  # every column but the target, the ignored ones included
    rows: Ints  # the input rows that have a target
    notes: tuple[Note, ...] = ()


def make_problem(schema: Schema, values: Sequence[Floats] | Floats, roles: Roles) -> Problem:
    """`values` holds each column's cells."""
    rows = np.flatnonzero(~np.isnan(values[roles.target]))
    target, labels = _binary_target(schema, values, rows, roles)
    notes = []
    if dropped := len(values[0]) - len(rows):
        text = f"Dropped {counted(dropped, 'row')} with no value in the target {target.name!r}."
        notes.append(Note(text))
        values = [cells[rows] for cells in values]

    others = [place for place in range(len(schema)) if place != roles.target]
    usable = [
        p for p in others if schema[p].kind != "ignored" and p not in (roles.group, roles.time)
    ]
    if not usable:
        raise DisjunctError("No column is left to learn from. Add one, or ignore fewer.")
    identifiers = {p for p in usable if p not in roles.kept and is_identifier(schema[p], values[p])}
    features = [p for p in usable if p not in identifiers or not roles.screened] or usable
    notes += [
        Note(
            f"Ignored {schema[place].name!r}, which looks like an identifier.",
            f"To keep it, name it in {{keep={schema[place].kind}}}.",
        )
        for place in sorted(set(usable) - set(features))
    ]
    notes += [
        Note(
            f"Column {schema[place].name!r} looks like an identifier, but is learned from.",
            "If it only names the rows, {leave_out}.",
            "warning",
        )
        for place in sorted(identifiers & set(features))
    ]
    if roles.screened:
        _refuse_too_many_levels([schema[place] for place in features])

    table = Table(
        tuple(schema[place] for place in features), np.array([values[p] for p in features]), labels
    )
    used = set(features)
    columns = tuple(schema[p] if p in used else Column(schema[p].name, "ignored") for p in others)
    if roles.target in (roles.group, roles.time):
        raise DisjunctError(f"The target {target.name!r} cannot also set the folds. Name another.")
    marks = [
        None if p is None else (schema[p], values[p].copy()) for p in (roles.group, roles.time)
    ]
    splitter = make_splitter(labels, *marks)
    if roles.groups_duplicates:
        copies = np.unique(row_hashes(table), return_inverse=True)[1]
        splitter = make_splitter(labels, (Column(DUPLICATES), 1.0 * copies), marks[1])
    notes += find_warnings(table, splitter.groups is not None) if roles.warns else []
    return Problem(table, target, splitter, columns, rows, tuple(notes))


def _binary_target(
    schema: Schema, values: Sequence[Floats] | Floats, rows: Ints, roles: Roles
) -> tuple[Target, Ints]:
    column, cells = schema[roles.target], values[roles.target][rows]
    if column.kind != "nominal":
        coded = Cells(cells, is_date=column.is_date).as_levels()
        column, cells = coded.column(column.name), coded.values
    codes = cells.astype(np.int64)
    sample = np.array([each[:: len(each) // 5_000 + 1] for each in values])
    target = choose_positive(column, codes, roles.positive, likely_targets_hint(schema, sample))
    labels = (codes == column.levels.index(target.positive)).astype(np.int64)
    return target, labels


def _refuse_too_many_levels(columns: list[Column]) -> None:
    if crowded := [column.name for column in columns if len(column.levels) > limits.LEVELS]:
        raise DisjunctError(
            f"{listing(crowded)} has more than the limit of {limits.LEVELS:,} levels.",
            "Merge its levels, or {leave_out}.",
        )


def make_splitter(
    labels: Ints, groups: tuple[Column, Floats] | None, time: tuple[Column, Floats] | None
) -> Splitter:
    if groups and time:
        raise DisjunctError(
            "Folds follow either groups or time.", "Give {group} or {time}, not both."
        )
    if (given := groups or time) is None:
        return Splitter(labels)
    column, cells = given
    if gaps := int(np.isnan(cells).sum()):
        raise DisjunctError(
            f"Column {column.name!r} sets the folds but has no value in {counted(gaps, 'row')}. "
            "Fill them in, or remove those rows."
        )
    if groups:
        return Splitter(labels, groups=np.unique(cells, return_inverse=True)[1])
    if column.kind != "numeric":
        raise DisjunctError(
            f"The time column {column.name!r} holds text such as {column.levels[0]!r}. "
            "Give one with dates or numbers."
        )
    return Splitter(labels, times=cells)
