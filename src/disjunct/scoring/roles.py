"""The columns of new rows that have a role, and those rows as a model scores them."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from disjunct.models.model import Model, Predictions
from disjunct.models.review.results import Source
from disjunct.models.review.scored import Scored
from disjunct.scoring.new_rows import NewRows
from disjunct.table.groups import groups_of
from disjunct.table.problem import ColumnCells


class NewRoles(NamedTuple):
    protected: tuple[ColumnCells, ...] = ()
    time: ColumnCells | None = None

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

    def source(self, new: NewRows) -> Source:
        protected = [groups_of(column, cells) for column, cells in self.protected]
        return Source(new.values, new.row_weights(), protected, is_training=False)


def role_names(model: Model) -> list[str]:
    roles = model.roles
    return [*roles.protected, *filter(None, [roles.time])]


def scored_rows(model: Model, new: NewRows, predictions: Predictions | None = None) -> Scored:
    """Those that stand for some of the population. `predictions` are the model's, if at hand."""
    n_rows = new.values.shape[1]
    predictions = predictions or model.predict(new.values)
    probabilities = predictions.probabilities[:, model.positive]
    scored = Scored(
        rows=np.arange(n_rows),
        labels=np.full(n_rows, np.nan) if new.labels is None else new.labels,
        scores=probabilities,
        probabilities=probabilities,
        flagged=1.0 * (predictions.classes == model.positive),
        weights=new.row_weights(),
        clusters=np.arange(n_rows) if new.clusters is None else new.clusters,
    )
    if model.amount:
        queue = model.queue(new.values, predictions.probabilities)
        scored = replace(scored, amounts=model.amount.amounts(new.values), queue=queue)
    return scored.take(scored.weights > 0)
