"""Notice a column that the model uses arriving blank, or in other units."""

import numpy as np

from disjunct._arrays import Floats
from disjunct.errors import Note
from disjunct.models.baseline import ColumnSummary
from disjunct.models.model import Model
from disjunct.table.schema import number_text

LEAST_ROWS, LEAST_FOR_SCALE = 3, 20
PROBE_ROWS = 4_000  # of each batch


class Oddities:
    """Sees a table's values batch by batch."""

    def __init__(self, model: Model) -> None:
        self.model, self.used, self.rows = model, sorted(model.used_columns()), 0
        self.summaries = [
            model.baseline.columns[place] if model.baseline else None for place in self.used
        ]
        edges = [
            each.edges
            if each and each.edges and not model.schema[place].is_date
            else [-np.inf, np.inf]
            for place, each in zip(self.used, self.summaries, strict=True)
        ]
        self.low, self.high = (np.array([each[end] for each in edges])[:, None] for end in (0, -1))
        self.typical = np.array(list(map(_typical_size, self.summaries, edges)))
        self.known, self.nonzero, self.outside, self.large = np.zeros((4, len(self.used)))

    def see(self, values: Floats) -> None:
        cells = values[:, :: values.shape[1] // PROBE_ROWS + 1][self.used]
        size = np.abs(cells)
        self.rows += values.shape[1]
        for row in np.flatnonzero(self.known == 0):
            self.known[row] = (
                not np.isnan(cells[row]).all() or not np.isnan(values[self.used[row]]).all()
            )
        self.nonzero += (size > 0).sum(axis=1)
        self.outside += ((size > 0) & ((cells < self.low) | (cells > self.high))).sum(axis=1)
        self.large += (size > self.typical[:, None] / 10).sum(axis=1)

    def warnings(self) -> list[Note]:
        texts = []
        for row, (place, summary) in enumerate(zip(self.used, self.summaries, strict=True)):
            name, count = self.model.schema[place].name, self.nonzero[row]
            by_chance = (summary.gaps if summary else 0.3) ** self.rows > 0.01
            if not self.known[row] and self.rows >= LEAST_ROWS and not by_chance:
                texts.append(
                    f"Column {name!r}, which the model uses, is blank in every row. Check the "
                    "export."
                )
            is_outside = count >= LEAST_ROWS and self.outside[row] > count / 2
            if is_outside or (count >= LEAST_FOR_SCALE and self.large[row] <= count / 100):
                low, high = number_text(self.low[row, 0]), number_text(self.high[row, 0])
                texts.append(
                    f"Column {name!r} ran from about {low} to {high} in training, but its values "
                    f"are now {'mostly outside that' if is_outside else 'far smaller'}. Check its "
                    "units."
                )
        return [Note(text, kind="warning") for text in texts]


def _typical_size(summary: ColumnSummary | None, edges: list[float]) -> float:
    """A size that about a tenth of the training values reached."""
    if summary is None or len(edges) < 3:
        return 0.0
    below, inner = np.cumsum(summary.shares)[:-1], np.array(edges[1:-1])
    return float(np.abs(inner)[np.where(inner > 0, 1 - below, below) >= 0.08].max(initial=0))
