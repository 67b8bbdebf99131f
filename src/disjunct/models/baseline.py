"""What a model promised, and small summaries of its training rows to compare new ones with."""

import numpy as np
from msgspec import Struct

from disjunct._arrays import Floats, Ints, sums_by
from disjunct.metrics.evidence import WeightedRows, design_effect_of_bins, effective_rows
from disjunct.policy.records import Marks
from disjunct.table.schema import SECONDS_PER_DAY, UNSEEN, Column
from disjunct.table.table import Table, sampled

SUMMARISED_ROWS = 50_000  # gives each share to within half a point, a tenth of what counts as drift
MOST_COLUMNS = 200  # of a wider table only those in use are summarised, to keep the file small
HUGE = 1e300  # larger values are clipped to this, so that their differences cannot overflow
# A trip through single precision moves a value by up to half of this share of itself.
SINGLE_PRECISION = 2.0**-23
LEAST_RATED_ROWS = 10  # the positive rate of fewer says little, and could give a row's class away


class ColumnSummary(Struct):
    """Rounded figures, so that none is a training row's."""

    rows: int  # the independent, equal ones that they are worth
    gaps: float  # the share of missing cells
    shares: list[float]  # of the known cells: by level, or in the bins between the edges
    edges: list[float] = []  # the first is below every value, and the last above
    rates: list[float | None] = []  # of the positive class: in each bin, and last in the gaps

    def loose_edges(self) -> Floats:
        """Lowered a little, so that a value on an edge keeps its bin in single precision."""
        edges = np.array(self.edges)
        slack = np.minimum(SINGLE_PRECISION * np.abs(edges), np.diff(edges).min() / 100)
        return np.asarray(edges - slack)

    def bins(self, cells: Floats) -> Ints:
        """Each known cell's index in `shares`. The two end bins take what lies beyond them."""
        if not self.edges:
            return cells.astype(np.int64)
        return np.searchsorted(self.loose_edges()[1:-1], cells, "right")

    def all_bins(self, cells: Floats) -> Ints:
        """The same for any cells. The next bin is for gaps, and the one after for new levels."""
        is_known = ~np.isnan(cells)
        known = self.bins(cells[is_known])
        is_new = (known == UNSEEN) | (known >= len(self.shares))
        bins = np.full(len(cells), len(self.shares))
        bins[is_known] = np.where(is_new, len(self.shares) + 1, known)
        return bins

    def rates_at(self, cells: Floats) -> Floats:
        """[row]: the positive rate of the training rows in its bin, or NaN if that is not kept."""
        return np.array([*self.rates, None], np.float64)[self.all_bins(cells)]

    def design_effect(self, cells: Floats, weights: Floats | None, clusters: Ints | None) -> float:
        """How many rows are worth one, where the rows of a group have like cells or like gaps."""
        if clusters is None:
            return 1.0
        by_gaps = design_effect_of_bins(np.isnan(cells).astype(np.int64), weights, clusters)
        return max(by_gaps, design_effect_of_bins(self.all_bins(cells), weights, clusters))


class UsualValues(Struct):
    """Of a column's numbers or dates, without its gaps and special codes."""

    values: list[float]  # round ones, in ascending order
    ranks: list[float]  # the share of the rows below each, and half of those at it
    step: float  # any multiple of this between them is usual too, unless it is 0
    codes: list[float]


class Promise(Struct):
    """Measured on the held-out rows of the inner folds."""

    auc: float | None
    average_precision: float | None
    precision: float | None
    recall: float | None
    flagged: float


class RowEvidence(Struct):
    """The ordinary rows that some weighted ones are worth: see `metrics/evidence.py`."""

    rows: float  # for a share of the rows
    positives: float  # and for a share of either class
    negatives: float

    @classmethod
    def of(cls, rows: WeightedRows) -> "RowEvidence":
        total = rows.total()
        alike = rows.base_rate_design_effect()
        return cls(
            rows=effective_rows(rows.weights, rows.clusters),
            positives=float(total.positives[0]) / alike,
            negatives=float(total.negatives[0]) / alike,
        )

    @classmethod
    def unweighted(cls, n_rows: int, base_rate: float) -> "RowEvidence":
        return cls(n_rows, n_rows * base_rate, n_rows * (1 - base_rate))

    def rows_for_rate(self, base_rate: float) -> float:
        """The ordinary rows that would give the base rate as surely."""
        if not self.positives or not self.negatives:
            return self.rows
        return 1 / (base_rate * (1 - base_rate) * (1 / self.positives + 1 / self.negatives))


class Baseline(Struct):
    rows: int
    base_rate: float
    promise: Promise | None
    thresholds: list[float]  # from the highest down
    flagged: list[float]  # the share of rows above each
    rule_shares: list[float]  # of the rows, for each rule
    columns: list[ColumnSummary | None]
    evidence: RowEvidence | None = None  # behind the base rate; None where it is just the rows
    digest: str | None = None  # of the training rows, by which to know them again
    marks: Marks | None = None  # and a part of them
    usual: dict[str, UsualValues] | None = None  # of the numbers and dates in use, by name


def summarise_columns(
    table: Table, used: set[int], most_rows: int = SUMMARISED_ROWS, clusters: Ints | None = None
) -> list[ColumnSummary | None]:
    """A summary of each column, or None for one that a wide table's model has not `used`."""
    rows = sampled(table.n_rows, most_rows)
    weights = None if table.weights is None else table.weights[rows]
    clusters = None if clusters is None else clusters[rows]
    is_wide = len(table.schema) > MOST_COLUMNS
    summaries: list[ColumnSummary | None] = []
    for index, column in enumerate(table.schema):
        if is_wide and index not in used:
            summaries.append(None)
            continue
        cells = table.values[index, rows]
        summary = _summary(column, cells, weights)
        summary.rows = max(1, round(summary.rows / summary.design_effect(cells, weights, clusters)))
        if table.n_classes == 2:
            summary.rates = _rates(summary, cells, table.labels[rows], weights)
        summaries.append(summary)
    return summaries


def _summary(column: Column, cells: Floats, weights: Floats | None) -> ColumnSummary:
    is_known = ~np.isnan(cells)
    known = cells[is_known]
    known_weights = None if weights is None else weights[is_known]
    summary = ColumnSummary(
        rows=len(cells) if weights is None else round(effective_rows(weights)),
        gaps=round(1 - float(np.average(is_known, weights=weights)), 6),
        shares=[],
    )
    n_bins = len(column.levels)
    if column.kind == "numeric" and len(known):
        has_fractions = bool((known % 1).any())
        summary.edges = _edges(_deciles(known, known_weights), has_fractions, column.is_date)
        n_bins = len(summary.edges) - 1
    totals = sums_by(summary.bins(known), known_weights, n_bins)
    summary.shares = (totals / (totals.sum() or 1)).round(6).tolist()
    return summary


def _rates(
    summary: ColumnSummary, cells: Floats, labels: Ints, weights: Floats | None
) -> list[float | None]:
    bins = summary.all_bins(cells)
    n_bins = len(summary.shares) + 1
    if weights is None:
        weights = np.ones(len(cells))
    positives = sums_by(bins, weights * labels, n_bins)
    totals = sums_by(bins, weights, n_bins)
    is_rated = np.bincount(bins, minlength=n_bins) >= LEAST_RATED_ROWS
    return [
        round(float(positives[index] / totals[index]), 6) if is_rated[index] else None
        for index in range(n_bins)
    ]


def _deciles(values: Floats, weights: Floats | None) -> Floats:
    """With the two ends, so that there are eleven."""
    if weights is None:
        return np.sort(values)[np.arange(11) * (len(values) - 1) // 10]
    return np.quantile(values, np.arange(11) / 10, weights=weights, method="inverted_cdf")


def _edges(deciles: Floats, has_fractions: bool, is_date: bool) -> list[float]:
    """The deciles, rounded down to about a hundredth of their spread."""
    deciles = deciles.clip(-HUGE, HUGE)
    spread = (deciles[9] - deciles[1]) or (deciles[10] - deciles[0]) or 1.0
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
