"""New rows as a model's values, whether they came from a file or from Python."""

from typing import NamedTuple

import numpy as np

from disjunct._arrays import Floats, Ints
from disjunct.errors import DisjunctError, Note
from disjunct.models.model import Model
from disjunct.table.table import Table


class NewRows(NamedTuple):
    values: Floats  # [column, row]
    present: set[int]  # the columns that were read; the others are all missing
    notes: list[Note]
    labels: Floats | None = None  # 1 is positive, and NaN is unknown

    def take(self, rows: Ints) -> "NewRows":
        labels = None if self.labels is None else self.labels[rows]
        return self._replace(values=self.values[:, rows], labels=labels)

    def labelled(self, model: Model) -> Table:
        """Those that have a label."""
        if self.labels is None or np.isnan(self.labels).all():
            raise DisjunctError(
                f"The target {model.target.name!r} has no values. Give labelled rows."
            )
        rows = np.flatnonzero(~np.isnan(self.labels))
        table = Table(model.schema, self.values, np.nan_to_num(self.labels).astype(np.int64))
        return table if len(rows) == table.n_rows else table.take(rows)


def summarised_columns(model: Model) -> list[int]:
    """The columns that can be compared with training, whether or not the model uses them."""
    summaries = model.baseline.columns if model.baseline else []
    return [index for index, summary in enumerate(summaries) if summary]
