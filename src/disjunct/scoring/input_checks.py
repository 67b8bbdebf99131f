"""Notice a column that the model uses arriving blank, or in other units."""

import numpy as np

from disjunct._arrays import Floats
from disjunct.errors import Note
from disjunct.models.baseline import ColumnSummary
from disjunct.models.model import Model
from disjunct.table.schema import number_text

LEAST_ROWS = 3  # one or two odd rows are just odd rows
PROBED_ROWS = 4_000  # of each batch; a change of units shows in far fewer
BY_CHANCE = 0.01  # a blank column is let pass if training's gaps would give one this often
ASSUMED_GAPS = 0.3  # where the model has no summary: generous, so that a few rows raise no alarm
# Values are "far smaller" if, of this many or more, hardly any reach a tenth of a size that was
# common in training. Percentages that became fractions show like that.
LEAST_ROWS_FOR_SCALE = 20
COMMON_SHARE = 0.08  # just under a decile, which the summary's rounding can shave
HARDLY_ANY = 0.01


class InputChecks:
    """Sees a table's values batch by batch. Its arrays run over the columns in use."""

    def __init__(self, model: Model) -> None:
        self.schema = model.schema
        self.used = sorted(model.needed_columns())
        self.summaries = [
            model.baseline.columns[column] if model.baseline else None for column in self.used
        ]
        n_used = len(self.used)
        self.low = np.full(n_used, -np.inf)
        self.high = np.full(n_used, np.inf)
        self.common_size = np.zeros(n_used)
        for index, summary in enumerate(self.summaries):
            if summary and summary.edges and not self.schema[self.used[index]].is_date:
                self.low[index] = summary.edges[0]
                self.high[index] = summary.edges[-1]
                self.common_size[index] = _common_size(summary)

        self.n_rows = 0
        self.has_value = np.zeros(n_used, np.bool_)
        self.n_nonzero = np.zeros(n_used)  # a zero is the same in any unit, so none is counted
        self.n_outside = np.zeros(n_used)
        self.n_large = np.zeros(n_used)

    def see(self, values: Floats) -> None:
        self.n_rows += values.shape[1]
        probed = values[:, :: values.shape[1] // PROBED_ROWS + 1][self.used]
        self.has_value |= ~np.isnan(probed).all(axis=1)
        for index in np.flatnonzero(~self.has_value):
            self.has_value[index] = not np.isnan(values[self.used[index]]).all()

        sizes = np.abs(probed)
        is_outside = (probed < self.low[:, None]) | (probed > self.high[:, None])
        self.n_nonzero += (sizes > 0).sum(axis=1)
        self.n_outside += ((sizes > 0) & is_outside).sum(axis=1)
        self.n_large += (sizes > self.common_size[:, None] / 10).sum(axis=1)

    def warnings(self) -> list[Note]:
        texts = []
        for index, column in enumerate(self.used):
            name = self.schema[column].name
            if self._is_blank(index):
                texts.append(
                    f"Column {name!r}, which the model uses, is blank in every row. Check the "
                    "export."
                )
            if change := self._change_of_units(index):
                low = number_text(self.low[index])
                high = number_text(self.high[index])
                texts.append(
                    f"Column {name!r} ran from about {low} to {high} in training, but its values "
                    f"are now {change}. Check its units."
                )
        return [Note(text, kind="warning") for text in texts]

    def _is_blank(self, index: int) -> bool:
        if self.has_value[index] or self.n_rows < LEAST_ROWS:
            return False
        summary = self.summaries[index]
        gaps = summary.gaps if summary else ASSUMED_GAPS
        return gaps**self.n_rows <= BY_CHANCE

    def _change_of_units(self, index: int) -> str | None:
        count = self.n_nonzero[index]
        if count >= LEAST_ROWS and self.n_outside[index] > count / 2:
            return "mostly outside that"
        if count >= LEAST_ROWS_FOR_SCALE and self.n_large[index] <= HARDLY_ANY * count:
            return "far smaller"
        return None


def _common_size(summary: ColumnSummary) -> float:
    """A size that about a tenth of the training values reached, on either side of zero."""
    inner_edges = np.array(summary.edges[1:-1])
    share_below = np.cumsum(summary.shares)[:-1]
    share_beyond = np.where(inner_edges > 0, 1 - share_below, share_below)
    return float(np.abs(inner_edges)[share_beyond >= COMMON_SHARE].max(initial=0))
