"""The columns of new rows that have a role, and those rows as a model scores them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from disjunct.assess.records import FlagMeans
from disjunct.assess.scored import Answers, Scored
from disjunct.models.model import Model, Predictions
from disjunct.scoring.new_rows import NewRows
from disjunct.table.groups import Groups, groups_of
from disjunct.table.problem import ColumnCells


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


def role_names(model: Model) -> list[str]:
    roles = model.roles
    return [*roles.protected, *filter(None, [roles.time])]


def scored_rows(model: Model, new: NewRows, predictions: Predictions | None = None) -> Scored:
    """Those that stand for some of the population. `predictions` are the model's, if at hand."""
    n_rows = new.values.shape[1]
    predictions = predictions or model.predict(new.values)
    probabilities = predictions.probabilities[:, model.positive]
    answers = Answers(probabilities, probabilities, predictions.classes == model.positive)
    if model.amount:
        queue = model.queue(new.values, predictions.probabilities)
        answers = answers._replace(amounts=model.amount.amounts(new.values), queue=queue)
    labels = np.full(n_rows, np.nan) if new.labels is None else new.labels
    rows = np.arange(n_rows)
    scored = Scored.of(answers, new.source, rows, labels, new.row_weights(), new.clusters)
    return scored if scored.weights.all() else scored.take(scored.weights > 0)
