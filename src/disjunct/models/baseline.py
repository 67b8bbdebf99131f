"""What a model promised, and small summaries of its training rows to compare new ones with."""

import numpy as np
from msgspec import Struct

from disjunct._arrays import Floats, Ints
from disjunct.table.schema import SECONDS_PER_DAY, Column
from disjunct.table.table import Table, sampled

SUMMARISED_ROWS = 50_000  # gives each share to within half a point, a tenth of what counts as drift
MOST_COLUMNS = 200  # of a wider table only those in use are summarised, to keep the file small
HUGE = 1e300  # larger values are clipped to this, so that their differences cannot overflow


class ColumnSummary(Struct):
    """Rounded figures, so that none is a training row's."""

    rows: int
    gaps: float  # the share of missing cells
    shares: list[float]  # of the known cells: by level, or in the bins between the edges
    edges: list[float] = []  # the first is below every value, and the last above

    def bins(self, cells: Floats) -> Ints:
        """Each known cell's index in `shares`. The two end bins take what lies beyond them."""
        if not self.edges:
            return cells.astype(np.int64)
        return np.searchsorted(self.edges[1:-1], cells, "right")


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
    table: Table, used: set[int], most_rows: int = SUMMARISED_ROWS
) -> list[ColumnSummary | None]:
    """A summary of each column, or None for one that a wide table's model has not `used`."""
    rows = sampled(table.n_rows, most_rows)
    is_wide = len(table.schema) > MOST_COLUMNS
    summaries: list[ColumnSummary | None] = []
    for index, column in enumerate(table.schema):
        if is_wide and index not in used:
            summaries.append(None)
        else:
            summaries.append(_summary(column, table.values[index, rows]))
    return summaries


def _summary(column: Column, cells: Floats) -> ColumnSummary:
    known = cells[~np.isnan(cells)]
    edges = []
    if column.kind == "nominal" or not len(known):
        counts = np.bincount(known.astype(np.int64), minlength=len(column.levels))
    else:
        ordered = np.sort(known)
        edges = _edges(ordered, column.is_date)
        counts = np.diff([0, *np.searchsorted(ordered, edges[1:-1]), len(known)])
    return ColumnSummary(
        rows=len(cells),
        gaps=round(1 - len(known) / len(cells), 6),
        shares=(counts / max(1, len(known))).round(6).tolist(),
        edges=edges,
    )


def _edges(ordered: Floats, is_date: bool) -> list[float]:
    """The deciles and the two ends, rounded down to about a hundredth of their spread."""
    deciles = ordered[np.arange(11) * (len(ordered) - 1) // 10].clip(-HUGE, HUGE)
    spread = (deciles[9] - deciles[1]) or (deciles[10] - deciles[0]) or 1.0
    has_fractions = (ordered % 1).any()
    least_power = -300 if has_fractions else 0
    power = max(least_power, int(np.floor(np.log10(spread))) - 1)
    unit = SECONDS_PER_DAY if is_date else 10.0**power

    with np.errstate(over="ignore"):
        steps = np.floor(deciles / unit + 1e-9)  # without the nudge, 0.3 / 0.1 would floor to 2
        # A value that fills several deciles, as 0 often does, gets a bin of its own.
        repeated = steps[1:][np.diff(steps) == 0]
        steps = np.array([*steps, *(repeated + 1), steps[-1] + 1])
        exact = (steps * unit).clip(-10 * HUGE, 10 * HUGE)
    digits = 0 if is_date else -power
    edges: list[float] = np.unique([round(edge, digits) for edge in exact.tolist()]).tolist()
    if len(edges) == 1:  # one unit was too little to change so large a number
        edges.append(float(np.nextafter(edges[0], np.inf)))
    return edges
