"""A two-class problem, made from all of a table's columns and the user's choices about them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from disjunct import limits
from disjunct._arrays import Floats, Ints, sums_by
from disjunct.errors import DisjunctError, Note, counted, listing
from disjunct.table.cell_options import CellOptions
from disjunct.table.cells import Cells
from disjunct.table.copies import find_identical_rows
from disjunct.table.follow_up import Cases, Outcomes, outcomes_by, uneven_columns
from disjunct.table.hashes import feature_hashes
from disjunct.table.long_tables import Sampling
from disjunct.table.roles import DUPLICATES, RoleNames, Roles, check_horizon
from disjunct.table.schema import Column, Schema
from disjunct.table.screening import find_warnings, is_identifier, our_answers
from disjunct.table.splits import Splitter
from disjunct.table.table import Table
from disjunct.table.target import Target, choose_classes, likely_targets_hint, notes_on_classes
from disjunct.table.weights import no_weight, population_weights, require_numbers, require_weights

ROWS_FOR_HINT = 5_000  # enough to tell which columns have only a few values
LEFT_OUT = -1  # in place of a label, for a class that is neither positive nor negative

Columns = Sequence[Floats] | Floats  # each column's cells


class ColumnCells(NamedTuple):
    column: Column
    cells: Floats


@dataclass(frozen=True, eq=False)
class Problem:
    table: Table  # the features, the labels and the weights
    target: Target
    splitter: Splitter  # the groups or the times
    protected: tuple[ColumnCells, ...]
    roles: RoleNames
    columns: Schema  # every column but the target; those that are no features are "ignored"
    rows: Ints  # the input rows that are used
    notes: tuple[Note, ...] = ()
    reading: CellOptions = field(default_factory=CellOptions)
    name: str = ""  # of the file, if it came from one
    sampling: Sampling | None = None  # if its rows are a sample of a long table
    unevenly_followed: tuple[str, ...] = ()  # the features on which the length of follow-up depends

    def in_order(self, order: Ints) -> "Problem":
        """The same rows, rearranged."""
        return replace(
            self,
            table=self.table.take(order),
            splitter=self.splitter.take(order).numbered_by_position(),
            protected=tuple(each._replace(cells=each.cells[order]) for each in self.protected),
            rows=self.rows[order],
            sampling=self.sampling.take(order) if self.sampling else None,
        )

    @property
    def stands_for(self) -> Floats:
        """[row]: the rows of the whole table, which is 1 unless these are a sample."""
        return self.sampling.stands_for if self.sampling else np.ones(self.table.n_rows)

    @property
    def amount(self) -> int | None:
        """The position among the features of the column that is at stake."""
        names = [column.name for column in self.table.schema]
        return None if self.roles.amount is None else names.index(self.roles.amount)

    @property
    def left_out(self) -> tuple[str, ...]:
        """The columns that are neither features nor the target."""
        return tuple(column.name for column in self.columns if column.kind == "ignored")

    @property
    def not_features(self) -> tuple[str, ...]:
        return (self.target.name, *self.left_out)


def make_problem(
    schema: Schema, values: Columns, roles: Roles, sampling: Sampling | None = None
) -> Problem:
    """Files and frames both come through here, whole or as a sample."""
    roles.require_target_apart(schema)
    check_horizon(roles.follow_up is not None, roles.horizon)
    rows, notes = _usable_rows(schema, values, roles, sampling)
    target, labels, class_notes = _binary_target(schema, values, rows, roles, sampling)
    rows, labels = rows[labels != LEFT_OUT], labels[labels != LEFT_OUT]
    if roles.weight is not None:  # only now, since a row that is left out needs no weight
        require_weights(schema[roles.weight], values[roles.weight][rows])
    # On all rows, since an identifier that counts up is hard to spot once many are left out.
    features, identifiers, feature_notes = _features(schema, values, roles, sampling)
    notes += [*class_notes, *feature_notes]
    own_weights = None if roles.weight is None else values[roles.weight][rows]
    uneven: tuple[str, ...] = ()
    if roles.follow_up is not None:
        outcomes = _outcomes(schema, values, rows, labels, roles)
        uneven = uneven_columns(outcomes, ((schema[each], values[each][rows]) for each in features))
        notes.append(outcomes.note)
        is_over = outcomes.weights > 0
        if own_weights is None:
            own_weights = np.ones(len(rows))
        own_weights = (outcomes.weights * own_weights)[is_over]
        labels = outcomes.is_positive[is_over].astype(np.int64)
        rows = rows[is_over]
    if len(rows) < len(values[0]):
        values = [cells[rows] for cells in values]
        sampling = sampling.take(rows) if sampling else None

    def in_role(column: int | None) -> ColumnCells | None:
        # A copy, or it would keep the whole of `values` in memory.
        return None if column is None else ColumnCells(schema[column], values[column].copy())

    weights = population_weights(own_weights, sampling)
    table = Table(
        schema=tuple(schema[column] for column in features),
        values=np.array([values[column] for column in features]),
        labels=labels,
        weights=weights,
    )

    groups = in_role(roles.group)
    if roles.groups_duplicates:
        _, copies = np.unique(feature_hashes(table), return_inverse=True)
        groups = ColumnCells(Column(DUPLICATES), 1.0 * copies)
    splitter = make_splitter(labels, groups, in_role(roles.time))
    if not roles.groups_duplicates:
        splitter = splitter.with_identical_rows(find_identical_rows(table))
    if roles.warns:
        notes += find_warnings(table, splitter, sampling)

    if sampling:
        notes.append(_sample_note(labels, sampling))
    if roles.amount is not None:
        notes += _amount_notes(schema[roles.amount], values[roles.amount], roles.amount in features)
    return Problem(
        table=table,
        target=target,
        splitter=splitter,
        protected=tuple(ColumnCells(schema[each], values[each].copy()) for each in roles.protected),
        roles=roles.names(schema, identifiers),
        columns=_all_but_target(schema, roles.target, set(features)),
        rows=rows,
        notes=tuple(notes),
        sampling=sampling,
        unevenly_followed=uneven,
    )


def _outcomes(schema: Schema, values: Columns, rows: Ints, labels: Ints, roles: Roles) -> Outcomes:
    assert roles.follow_up is not None and roles.horizon is not None
    weights = np.ones(len(rows)) if roles.weight is None else values[roles.weight][rows]
    starts = None
    if roles.time is not None:
        starts = values[roles.time][rows]
        require_filled(schema[roles.time], starts)
    lengths = values[roles.follow_up][rows]
    cases = Cases(schema[roles.follow_up], lengths, labels == 1, weights, starts)
    return outcomes_by(roles.horizon, cases)


def make_splitter(labels: Ints, groups: ColumnCells | None, time: ColumnCells | None) -> Splitter:
    """With both, the folds run forward in time, and the groups only count the evidence."""
    splitter = Splitter(labels)
    if groups:
        require_filled(*groups)
        splitter = replace(splitter, groups=np.unique(groups.cells, return_inverse=True)[1])
    if time is None:
        return splitter
    column, cells = time
    require_filled(column, cells)
    if column.kind != "numeric":
        raise DisjunctError(
            f"The time column {column.name!r} holds text such as {column.levels[0]!r}. "
            "Give one with dates or numbers."
        )
    return replace(splitter, times=cells, time_column=column)


def require_filled(column: Column, cells: Floats) -> None:
    """Of the groups or the time."""
    if n_missing := int(np.isnan(cells).sum()):
        raise DisjunctError(
            f"Column {column.name!r} sets the folds but has no value in "
            f"{counted(n_missing, 'row')}. Fill them in, or remove those rows.",
            counts_rows=True,
        )


def _sample_note(labels: Ints, sampling: Sampling) -> Note:
    n_positives = int(labels.sum())
    positives = f"{n_positives:,} positive rows"
    if (sampling.stands_for[labels == 1] == 1).all():
        positives = f"all {positives}"
    return Note(
        f"The table is long, so a sample is learned from: {positives} and "
        f"{len(labels) - n_positives:,} others, weighted to stand for the rest."
    )


def _amount_notes(column: Column, cells: Floats, is_feature: bool) -> list[Note]:
    if column.kind != "ignored":
        require_numbers(column, "amount")
    if not is_feature:
        raise DisjunctError(
            f"The amount {column.name!r} is learned from too, so it cannot be ignored, protected, "
            "the weight, the group or the time. Give it no other role, or copy the column."
        )
    if not (cells > 0).any():
        raise DisjunctError(
            f"The amount {column.name!r} is never above 0.", "Give {amount} what is at stake."
        )
    n_without = int((~(cells >= 0)).sum())
    if not n_without:
        return []
    rows = counted(n_without, "row")
    text = f"The amount {column.name!r} is negative or missing in {rows}, and counts as 0."
    return [Note(text, counts_rows=True)]


def _usable_rows(
    schema: Schema, values: Columns, roles: Roles, sampling: Sampling | None
) -> tuple[Ints, list[Note]]:
    """Those that have a target, and stand for some of the population."""
    is_usable = ~np.isnan(values[roles.target])
    notes = []
    stands_for = sampling.stands_for if sampling else np.ones(len(is_usable))
    if n_unlabelled := round(stands_for[~is_usable].sum()):
        name = schema[roles.target].name
        notes.append(
            Note(f"Dropped {counted(n_unlabelled, 'row')} with no value in the target {name!r}.")
        )
    if roles.weight is not None:
        require_numbers(schema[roles.weight], "weight")
        name = schema[roles.weight].name
        weights = values[roles.weight]
        if is_usable.any() and not weights[is_usable].any():
            raise no_weight(name)
        if n_weightless := int((is_usable & (weights == 0)).sum()):
            text = f"Left out {counted(n_weightless, 'row')} whose {name!r} is 0."
            notes.append(Note(text, kind="format", counts_rows=True))
        is_usable &= weights != 0
    return np.flatnonzero(is_usable), notes


def _binary_target(
    schema: Schema, values: Columns, rows: Ints, roles: Roles, sampling: Sampling | None
) -> tuple[Target, Ints, list[Note]]:
    """With the label of each of the `rows`: 1, 0 or LEFT_OUT."""
    column = schema[roles.target]
    cells = values[roles.target][rows]
    if column.kind != "nominal":
        coded = Cells(cells, is_date=column.is_date).as_levels()
        column = coded.column(column.name)
        cells = coded.values
    codes = cells.astype(np.int64)
    sampling = sampling.take(rows) if sampling else None
    own_weights = None
    if roles.weight is not None:
        given = values[roles.weight][rows]
        # A missing or negative weight is refused later, unless its row's class is left out.
        own_weights = np.where(given > 0, given, 1.0)
    weights = population_weights(own_weights, sampling) if len(rows) else None
    some_rows = rows[:: len(rows) // ROWS_FOR_HINT + 1]
    hint = likely_targets_hint(schema, np.array([each[some_rows] for each in values]))
    positive, negative = roles.positive, roles.negative
    if roles.trained and not positive:
        positive, trained_negative = roles.trained.among(column)
        negative = negative or trained_negative
    target = choose_classes(column, codes, weights, positive, negative, hint)

    label_of = dict.fromkeys(target.positive_classes, 1) | dict.fromkeys(target.others, 0)
    labels = np.array([label_of.get(level, LEFT_OUT) for level in column.levels])[codes]
    counts = sums_by(codes, sampling.stands_for if sampling else None, len(column.levels))
    rows_by_class = dict(zip(column.levels, map(round, counts.tolist()), strict=True))
    return target, labels, notes_on_classes(target, rows_by_class)


def _features(
    schema: Schema, values: Columns, roles: Roles, sampling: Sampling | None
) -> tuple[list[int], list[int], list[Note]]:
    """The columns to learn from, the identifiers that are left out, and notes on both."""
    never = roles.never_features()
    answers = our_answers([column.name for column in schema]) - never - roles.kept
    never |= answers
    usable = [
        index
        for index, column in enumerate(schema)
        if column.kind != "ignored" and index not in never
    ]
    if not usable:
        raise DisjunctError("No column is left to learn from. Add one, or ignore fewer.")
    identifiers = [
        index
        for index in usable
        if index not in (*roles.kept, roles.amount)
        and is_identifier(schema[index], values[index], sampling)
    ]
    drops_identifiers = roles.screened and len(identifiers) < len(usable)

    notes = []
    if answers:
        names = listing(schema[index].name for index in sorted(answers))
        text = f"Ignored {names}, which hold an earlier model's answers."
        notes.append(Note(text, "To learn from one, name it in {keep=numeric}."))
    for index in identifiers:
        column = schema[index]
        if drops_identifiers:
            text = f"Ignored {column.name!r}, which looks like an identifier."
            notes.append(Note(text, f"To keep it, name it in {{keep={column.kind}}}."))
        else:
            text = f"Column {column.name!r} looks like an identifier, but is learned from."
            notes.append(Note(text, "If it only names the rows, {leave_out}.", "warning"))
    features = sorted(set(usable) - set(identifiers)) if drops_identifiers else usable
    if roles.screened:
        _refuse_too_many_levels([schema[index] for index in features])
    dropped = identifiers if drops_identifiers else []
    return features, dropped, notes


def _refuse_too_many_levels(columns: list[Column]) -> None:
    if crowded := [column.name for column in columns if len(column.levels) > limits.LEVELS]:
        raise DisjunctError(
            f"{listing(crowded)} has more than the limit of {limits.LEVELS:,} levels.",
            "Merge its levels, or {leave_out}.",
        )


def _all_but_target(schema: Schema, target: int, features: set[int]) -> Schema:
    return tuple(
        column if index in features else Column(column.name, "ignored")
        for index, column in enumerate(schema)
        if index != target
    )
