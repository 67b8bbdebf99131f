"""A two-class problem, made from all of a table's columns and the user's choices about them."""

from dataclasses import dataclass, field, replace

import numpy as np

from disjunct import limits
from disjunct._arrays import Floats, Ints
from disjunct.data.folds import Splitter
from disjunct.data.frames import as_levels
from disjunct.data.libraries import Cells
from disjunct.data.schema import Column, Schema
from disjunct.data.screening import find_warnings, is_identifier
from disjunct.data.table import Table
from disjunct.data.target import Target, choose_positive, likely_targets_hint
from disjunct.errors import DisjunctError, counted, listing


@dataclass(frozen=True)
class Roles:
    """What the columns are for, by position."""

    target: int
    positive: str | None = None
    group: int | None = None
    time: int | None = None
    kept: frozenset[int] = frozenset()  # never to be taken for identifiers


@dataclass(frozen=True, eq=False)
class Problem:
    table: Table
    target: Target
    splitter: Splitter
    columns: Schema  # every column but the target, the ignored ones included
    rows: Ints  # the input rows that have a target
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def make_problem(schema: Schema, values: Floats, roles: Roles) -> Problem:
    rows = np.flatnonzero(~np.isnan(values[roles.target]))
    target, labels = _binary_target(schema, values, rows, roles)
    notes = []
    if len(rows) < values.shape[1]:
        dropped = counted(values.shape[1] - len(rows), "row")
        notes.append(f"Dropped {dropped} with no value in the target {target.name!r}.")
        values = values.take(rows, axis=1)

    others = [place for place in range(len(schema)) if place != roles.target]
    usable = [
        p for p in others if schema[p].kind != "ignored" and p not in (roles.group, roles.time)
    ]
    if not usable:
        raise DisjunctError("No column is left to learn from. Add one, or ignore fewer.")
    identifiers = {p for p in usable if p not in roles.kept and is_identifier(schema[p], values[p])}
    features = [place for place in usable if place not in identifiers] or usable
    notes += [
        f"Ignored {schema[place].name!r}, which looks like an identifier. "
        f"To keep it, name it in --{schema[place].kind} (in Python, `keep`)."
        for place in sorted(set(usable) - set(features))
    ]
    _refuse_too_many_levels([schema[place] for place in features])

    table = Table(tuple(schema[place] for place in features), values[features], labels)
    used = set(features)
    columns = tuple(schema[p] if p in used else Column(schema[p].name, "ignored") for p in others)
    splitter = _splitter(schema, values, labels, roles)
    return Problem(table, target, splitter, columns, rows, notes, find_warnings(table))


def _binary_target(schema: Schema, values: Floats, rows: Ints, roles: Roles) -> tuple[Target, Ints]:
    column, cells = schema[roles.target], values[roles.target, rows]
    if column.kind != "nominal":
        cells, levels, *_ = as_levels(Cells(cells, is_date=column.is_date))
        column = replace(column, kind="nominal", levels=tuple(levels or ()))
    codes = cells.astype(np.int64)
    sample = values[:, :: values.shape[1] // 5_000 + 1]
    target = choose_positive(column, codes, roles.positive, likely_targets_hint(schema, sample))
    labels = (codes == column.levels.index(target.positive)).astype(np.int64)
    return target, labels


def _refuse_too_many_levels(columns: list[Column]) -> None:
    if crowded := [column.name for column in columns if len(column.levels) > limits.LEVELS]:
        raise DisjunctError(
            f"{listing(crowded)} has more than the limit of {limits.LEVELS:,} levels. "
            "Leave it out with --ignore, or merge its levels."
        )


def _splitter(schema: Schema, values: Floats, labels: Ints, roles: Roles) -> Splitter:
    if roles.group is not None and roles.time is not None:
        raise DisjunctError("Folds follow either groups or time. Give --group or --time, not both.")
    place = roles.time if roles.group is None else roles.group
    if place is None:
        return Splitter(labels)
    column, cells = schema[place], values[place].copy()
    if place == roles.target:
        raise DisjunctError(f"The target {column.name!r} cannot also set the folds. Name another.")
    if gaps := int(np.isnan(cells).sum()):
        raise DisjunctError(
            f"Column {column.name!r} sets the folds but has no value in {counted(gaps, 'row')}. "
            "Fill them in, or remove those rows."
        )
    if roles.group is not None:
        return Splitter(labels, groups=np.unique(cells, return_inverse=True)[1])
    if column.kind != "numeric":
        raise DisjunctError(
            f"The time column {column.name!r} holds text such as {column.levels[0]!r}. "
            "Give one with dates or numbers."
        )
    return Splitter(labels, times=cells)
