"""What a model promised, and small summaries of its training rows to compare new ones with."""

import numpy as np
from msgspec import Struct

from disjunct._arrays import Floats, Ints
from disjunct.table.schema import SECONDS_PER_DAY, Column
from disjunct.table.table import Table, sampled

SAMPLE_ROWS = 50_000
MOST_COLUMNS = 200  # of a wider table, only the columns in use are summarised


class ColumnSummary(Struct):
    """Rounded figures, so that none is a training row's."""

    rows: int
    gaps: float
    shares: list[float]  # of the known cells: by level, or in the bins between the edges
    edges: list[float] = []  # the first is below every value, and the last above

    def bins(self, cells: Floats) -> Ints:
        """Each known cell's place in `shares`. The two end bins take what lies beyond them."""
        return (
            np.searchsorted(self.edges[1:-1], cells, "right")
            if self.edges
            else cells.astype(np.int64)
        )


class Promise(Struct):
    """Measured on the held-out rows of the inner folds."""

    auc: float | None
    average_precision: float | None
    precision: float | None
    recall: float | None
    flagged: float


class Baseline(Struct):
    rows: int
    base_rate: float
    promise: Promise | None
    thresholds: list[float]  # from the highest down
    flagged: list[float]  # the share of rows above each
    rule_shares: list[float]  # of the rows, for each rule
    columns: list[ColumnSummary | None]


def summarise_columns(
    table: Table, used: set[int], most_rows: int = SAMPLE_ROWS
) -> list[ColumnSummary | None]:
    rows, is_wide = sampled(table.n_rows, most_rows), len(table.schema) > MOST_COLUMNS
    return [
        None if is_wide and place not in used else _summary(column, table.values[place, rows])
        for place, column in enumerate(table.schema)
    ]


def _summary(column: Column, cells: Floats) -> ColumnSummary:
    known = cells[~np.isnan(cells)]
    gaps = round(1 - len(known) / len(cells), 6)
    if column.kind == "nominal" or not len(known):
        counts = np.bincount(known.astype(np.int64), minlength=len(column.levels))
    else:
        edges = _edges(ordered := np.sort(known), column.is_date)
        counts = np.diff([0, *np.searchsorted(ordered, edges[1:-1]), len(known)])
        return ColumnSummary(len(cells), gaps, (counts / len(known)).round(6).tolist(), edges)
    return ColumnSummary(len(cells), gaps, (counts / max(1, len(known))).round(6).tolist())


def _edges(ordered: Floats, is_date: bool) -> list[float]:
    """The deciles and the two ends, to about a hundredth of their spread."""
    deciles = ordered[np.arange(11) * (len(ordered) - 1) // 10].clip(-1e300, 1e300)
    spread = (deciles[9] - deciles[1]) or (deciles[10] - deciles[0]) or 1.0
    power = max(-300 if (ordered % 1).any() else 0, int(np.floor(np.log10(spread))) - 1)
    unit = SECONDS_PER_DAY if is_date else 10.0**power
    with np.errstate(over="ignore"):
        steps = np.floor(deciles / unit + 1e-9)
        # A value that fills several deciles, as 0 often does, gets a bin of its own.
        steps = np.array([*steps, *(steps[1:][np.diff(steps) == 0] + 1), steps[-1] + 1])
        edges = (steps * unit).clip(-1e301, 1e301)
    edges = np.unique([round(edge, 0 if is_date else -power) for edge in edges.tolist()])
    return [*edges.tolist(), *[float(np.nextafter(edges[0], np.inf))] * (len(edges) == 1)]
