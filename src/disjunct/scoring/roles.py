"""The columns of new rows that have a role, and those rows as a model scores them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from disjunct.assess.records import FlagMeans
from disjunct.assess.scored import Answers, Scored
from disjunct.errors import Note
from disjunct.models.model import Model, Predictions
from disjunct.scoring.new_rows import NewRows
from disjunct.table.follow_up import Cases, outcomes_by, uneven_columns, uneven_notes
from disjunct.table.groups import Groups, Placing, groups_of
from disjunct.table.problem import ColumnCells
from disjunct.table.weights import relative_weights


class NewRoles(NamedTuple):
    protected: tuple[ColumnCells, ...] = ()
    time: ColumnCells | None = None
    flag_means: FlagMeans | None = None  # if the user says so now

    @classmethod
    def of(
        cls,
        model: Model,
        read: Callable[[str], ColumnCells | None],
        also_protected: tuple[ColumnCells, ...] = (),
    ) -> "NewRoles":
        """The model's own, wherever `read` finds a column of that name."""
        roles = model.roles
        found = [*filter(None, map(read, roles.protected)), *also_protected]
        protected = {each.column.name: each for each in found}
        time = read(roles.time) if roles.time else None
        return cls(
            protected=tuple(protected.values()),
            time=time if time and time.column.kind == "numeric" else None,
        )

    def groups(self) -> list[Groups]:
        return [groups_of(column, cells) for column, cells in self.protected]


def followed(
    model: Model,
    new: NewRows,
    lengths: ColumnCells | None,
    time: ColumnCells | None,
    by: ColumnCells | None,
) -> NewRows:
    """The rows with their outcomes by the model's horizon, if it has one, as labels and weights."""
    roles = model.roles
    if roles.horizon is None or new.labels is None or not new.has_labels:
        return new
    if lengths is None:
        text = (
            f"The model predicts the event by {roles.follow_up!r} = {roles.horizon:g}. These rows "
            "lack that column, so their labels are taken to be the outcome by then."
        )
        note = Note(text, "If some cases are unfinished, give {follow_up}.", "warning")
        return new._replace(notes=[*new.notes, note])

    rows = np.flatnonzero(~np.isnan(new.labels) & (new.row_weights() > 0))
    cases = Cases(
        lengths.column, lengths.cells[rows], new.labels[rows] == 1, new.row_weights()[rows]
    )
    if time:
        cases = cases._replace(starts=time.cells[rows])
    elif by and by.column.is_date:
        cases = cases._replace(starts=by.cells[rows])
    if by:  # so that each group's own figures are right
        cases = cases._replace(strata=Placing(*by).numbers(by.cells)[rows])
    outcomes = outcomes_by(roles.horizon, cases)
    labels = new.labels.copy()
    labels[rows] = outcomes.is_positive
    weights = new.row_weights().copy()
    weights[rows] *= outcomes.weights
    used = ((model.schema[each], new.values[each, rows]) for each in sorted(model.used_columns()))
    notes = [*new.notes, outcomes.note, *uneven_notes(uneven_columns(outcomes, used))]
    return new._replace(labels=labels, weights=relative_weights(weights), notes=notes)


def role_names(model: Model) -> list[str]:
    roles = model.roles
    return [*roles.protected, *filter(None, [roles.time, roles.follow_up])]


def scored_rows(model: Model, new: NewRows, predictions: Predictions | None = None) -> Scored:
    """Those that stand for some of the population. `predictions` are the model's, if at hand."""
    n_rows = new.values.shape[1]
    predictions = predictions or model.predict(new.values)
    probabilities = predictions.probabilities[:, model.positive]
    is_flagged = predictions.classes == model.positive if new.queued is None else new.queued
    answers = Answers(probabilities, probabilities, is_flagged)
    if model.amount:
        queue = model.queue(new.values, predictions.probabilities)
        answers = answers._replace(amounts=model.amount.amounts(new.values), queue=queue)
    labels = np.full(n_rows, np.nan) if new.labels is None else new.labels
    rows = np.arange(n_rows)
    scored = Scored.of(answers, new.source, rows, labels, new.row_weights(), new.clusters)
    return scored if scored.weights.all() else scored.take(scored.weights > 0)
