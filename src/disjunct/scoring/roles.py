"""The columns of new rows that have a role, and those rows as a model scores them."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from disjunct._arrays import Ints
from disjunct.models.model import Model
from disjunct.models.review.results import Source
from disjunct.models.review.scored import Scored
from disjunct.scoring.new_rows import NewRows
from disjunct.table.groups import Groups, groups_of
from disjunct.table.problem import ColumnCells


class NewRoles(NamedTuple):
    protected: tuple[ColumnCells, ...] = ()
    group: ColumnCells | None = None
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
            group=read(roles.group) if roles.group else None,
            time=time if time and time.column.kind == "numeric" else None,
        )

    def protected_groups(self) -> list[Groups]:
        return [groups_of(column, cells) for column, cells in self.protected]


def role_names(model: Model) -> list[str]:
    roles = model.roles
    return [*roles.protected, *filter(None, [roles.group, roles.time])]


def scored_rows(model: Model, new: NewRows, roles: NewRoles) -> tuple[Scored, Source]:
    """Those that stand for some of the population."""
    n_rows = new.values.shape[1]
    predictions = model.predict(new.values)
    probabilities = predictions.probabilities[:, model.positive]
    weights = np.ones(n_rows) if new.weights is None else new.weights
    scored = Scored(
        rows=np.arange(n_rows),
        labels=np.full(n_rows, np.nan) if new.labels is None else new.labels,
        scores=probabilities,
        probabilities=probabilities,
        flagged=1.0 * (predictions.classes == model.positive),
        weights=weights,
        clusters=_clusters(roles.group, n_rows),
    )
    if model.amount:
        queue = model.queue(new.values, predictions.probabilities)
        scored = replace(scored, amounts=model.amount.amounts(new.values), queue=queue)
    source = Source(new.values, weights, roles.protected_groups(), is_training=False)
    return scored.take(weights > 0), source


def _clusters(group: ColumnCells | None, n_rows: int) -> Ints:
    """A row without a group stands alone."""
    if group is None:
        return np.arange(n_rows)
    return np.asarray(np.unique(group.cells, return_inverse=True, equal_nan=False)[1])
