"""Which columns have moved since training, by enough to matter and by more than chance."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from disjunct._arrays import Flags, Floats, sums_by
from disjunct._text import fine_percent, percent
from disjunct.assess import limits
from disjunct.metrics.evidence import effective_rows
from disjunct.metrics.shares import Share, chance_of_such_a_change, odds_ratio, stability_index
from disjunct.models.baseline import ColumnSummary
from disjunct.models.model import Model
from disjunct.monitor.records import Drift
from disjunct.scoring.new_rows import NewRows
from disjunct.table.schema import UNSEEN, Column
from disjunct.table.table import sampled

COMPARED_ROWS = 200_000  # four times those that training summarised; more would show nothing new
TESTS_PER_COLUMN = 3  # its gaps, its new values and its distribution
LEAST_EXPECTED = 5  # rows in a bin, as the chi-square test needs; smaller bins are pooled
# Without a summary of training, only what no test is needed for: this share of so many rows.
OBVIOUS_SHARE = 0.2
OBVIOUS_ROWS = 20


class _Cells(NamedTuple):
    """One column of the new rows."""

    values: Floats
    weights: Floats | None
    design_effect: float  # how many of them are worth one, since a group's rows are alike

    @property
    def rows(self) -> int:
        """The independent, equal rows that they are worth."""
        if not len(self.values):
            return 0
        n_rows = len(self.values) if self.weights is None else effective_rows(self.weights)
        return max(1, round(n_rows / self.design_effect))

    def share(self, is_counted: Flags) -> float:
        return float(np.average(is_counted, weights=self.weights))

    def where(self, is_kept: Flags) -> "_Cells":
        weights = None if self.weights is None else self.weights[is_kept]
        return _Cells(self.values[is_kept], weights, self.design_effect)


class _Change(NamedTuple):
    kind: str
    size: float
    text: str


def find_drift(model: Model, new: NewRows, alpha: float) -> list[Drift]:
    """Those that the model uses come first. `alpha` is the chance of any false alarm among them."""
    used = model.watched_columns()
    compared = {}
    for index, summary, cells in _summarised(model, new, new.present):
        own_alpha = alpha / TESTS_PER_COLUMN / len(used if index in used else new.present)
        compared[index] = _changes(model.schema[index], summary, cells, own_alpha)
    found = []
    for index in sorted(new.present):
        column = model.schema[index]
        changes = compared.get(index)
        if changes is None:
            changes = _obvious_changes(column, new.values[index])
        if changes:
            found.append(
                Drift(
                    column=column.name,
                    used=index in used,
                    kinds=[change.kind for change in changes],
                    size=max(change.size for change in changes),
                    text="; ".join(change.text for change in changes),
                )
            )
    return sorted(found, key=lambda drift: (not drift.used, -drift.size))


def columns_with_more_gaps(model: Model, new: NewRows, alpha: float) -> set[int]:
    """Those in use whose gaps have grown beyond chance, by however little."""
    used = model.watched_columns() & new.present
    grown = set()
    for index, summary, cells in _summarised(model, new, used):
        now = Share(cells.share(np.isnan(cells.values)), cells.rows)
        if now.chance_of_so_high(Share(summary.gaps, summary.rows)) < alpha / len(used):
            grown.add(index)
    return grown


def find_gaps(model: Model, new: NewRows, columns: set[int], alpha: float) -> list[Drift]:
    """In those of these columns in use that have many more than in training."""
    found = []
    for index, summary, cells in _summarised(model, new, columns):
        gaps = cells.share(np.isnan(cells.values))
        change = _change_in_gaps(summary, gaps, cells.rows, alpha / len(columns))
        if change and gaps > summary.gaps:
            name = model.schema[index].name
            found.append(Drift(name, True, [change.kind], change.size, change.text))
    return found


def _summarised(
    model: Model, new: NewRows, columns: set[int]
) -> Iterator[tuple[int, ColumnSummary, _Cells]]:
    """Those of these columns of which training kept a summary, on enough of the rows."""
    rows = sampled(new.values.shape[1], COMPARED_ROWS)
    weights = None if new.weights is None else new.weights[rows]
    clusters = None if new.clusters is None else new.clusters[rows]
    for index in sorted(columns):
        summary = model.baseline.columns[index] if model.baseline else None
        if summary is None:
            continue
        values = new.values[index, rows]
        cells = _Cells(values, weights, summary.design_effect(values, weights, clusters))
        if model.roles.group is None:  # then training's rows may have been as alike, unnoticed
            summary = replace(summary, rows=round(summary.rows / cells.design_effect))
        yield index, summary, cells


def _changes(column: Column, summary: ColumnSummary, cells: _Cells, alpha: float) -> list[_Change]:
    is_missing = np.isnan(cells.values)
    known = cells.where(~is_missing)
    changes = [_change_in_gaps(summary, cells.share(is_missing), cells.rows, alpha)]
    n_trained = summary.rows * (1 - summary.gaps)
    if known.rows and n_trained >= 1:
        change = _new_values(column, summary, known, n_trained, alpha)
        changes.append(change or _change_in_distribution(column, summary, known, n_trained, alpha))
    return [change for change in changes if change]


def _change_in_gaps(
    summary: ColumnSummary, gaps: float, n_rows: int, alpha: float
) -> _Change | None:
    ratio = odds_ratio(gaps, summary.gaps)
    if max(ratio, 1 / ratio) < limits.GAPS_RATIO:
        return None
    if not _has_moved(gaps, n_rows, summary.gaps, summary.rows, alpha):
        return None
    text = (
        f"{percent(gaps, 0)}% of its cells are missing, against {percent(summary.gaps, 0)}% "
        "in training"
    )
    return _Change("gaps", abs(gaps - summary.gaps), text)


def _new_values(
    column: Column, summary: ColumnSummary, known: _Cells, n_trained: float, alpha: float
) -> _Change | None:
    """Numbers outside the training range, or levels that training never had."""
    is_new: Flags
    if summary.edges:
        kind = "range"
        low, high = summary.edges[0], summary.edges[-1]
        is_new = (known.values < summary.loose_edges()[0]) | (known.values > high)
        usual_count = 2  # a new value is as likely as each training value to be an extreme
        what = f"lie outside the training range of about {column.show(low)} to {column.show(high)}"
    else:
        kind = "unseen levels"
        is_new = known.values == UNSEEN
        # New levels turn up about as often as training had levels of one row (Good and Turing).
        usual_count = int(((np.array(summary.shares) * n_trained).round() == 1).sum())
        what = "are levels that training never had"
    share = known.share(is_new)
    expected = min(1.0, usual_count / n_trained)
    if share > expected and _has_moved(share, known.rows, expected, n_trained, alpha):
        return _Change(kind, share, f"{percent(share, 0)}% of its values {what}")
    return None


def _has_moved(share: float, rows: int, before: float, rows_before: float, alpha: float) -> bool:
    if abs(share - before) < limits.DRIFT_SHARE:
        return False
    return chance_of_such_a_change(share * rows, rows, before, rows_before) < alpha


def _change_in_distribution(
    column: Column, summary: ColumnSummary, known: _Cells, n_trained: float, alpha: float
) -> _Change | None:
    if not summary.edges:
        known = known.where(known.values != UNSEEN)
    if not known.rows:
        return None
    bins_before = np.array(summary.shares) * n_trained
    totals = sums_by(summary.bins(known.values), known.weights, len(bins_before))
    bins_now = totals * (known.rows / totals.sum())
    now, before = _pooled(bins_now, bins_before, is_ordered=bool(summary.edges))
    degrees = len(now) - 1
    if degrees < 1 or stability_index(now, before) < limits.STABILITY_INDEX:
        return None

    from scipy.special import chdtrc  # slow to import, and most checks end above

    differences = now / now.sum() - before / before.sum()
    chi_square = (differences**2 / (now + before)).sum() * now.sum() * before.sum()
    if chdtrc(degrees, chi_square) > alpha:
        return None
    text = _largest_shift(column, summary, bins_now / now.sum(), bins_before / before.sum())
    return _Change("distribution", float(np.abs(differences).sum() / 2), text)


def _pooled(now: Floats, before: Floats, is_ordered: bool) -> tuple[Floats, Floats]:
    """The two sets of counts, with small bins pooled: neighbours together, or rare levels."""
    smaller = min(now.sum(), before.sum())
    is_small = (now + before) * smaller / (now.sum() + before.sum()) < LEAST_EXPECTED
    if is_ordered and is_small.any():
        pools = np.cumsum(before) * smaller / before.sum() // (2 * LEAST_EXPECTED + 1e-6)
    else:
        pools = np.where(is_small, -1, np.arange(len(now)))
    _, pool_of_bin = np.unique(pools, return_inverse=True)
    now = sums_by(pool_of_bin, now)
    before = sums_by(pool_of_bin, before)
    is_filled = now + before > 0
    return now[is_filled], before[is_filled]


def _largest_shift(column: Column, summary: ColumnSummary, now: Floats, before: Floats) -> str:
    """In words, from the shares of each bin."""
    if summary.edges:
        now = np.cumsum(now)[:-1]
        before = np.cumsum(before)[:-1]
    index = int(np.abs(now - before).argmax())
    if summary.edges:
        what = f"below {column.show(summary.edges[index + 1])}"
        moved = np.abs(now - before).max()
    else:
        what = repr(column.levels[index])
        moved = np.abs(now - before).sum() / 2  # each value that moves leaves one and joins another
    if abs(now[index] - before[index]) < limits.DRIFT_SHARE:
        return (
            f"{fine_percent(moved)} of its values have moved, in small parts: most for {what}, "
            f"from {fine_percent(before[index])} in training to {fine_percent(now[index])}"
        )
    return (
        f"{percent(now[index], 0)}% of its values are {what}, against "
        f"{percent(before[index], 0)}% in training"
    )


def _obvious_changes(column: Column, cells: Floats) -> list[_Change]:
    """What can be told without a summary of training: a blank column, or many new levels."""
    if len(cells) < OBVIOUS_ROWS:
        return []
    if np.isnan(cells).all():
        return [_Change("gaps", 1.0, "all of its cells are missing")]
    share = float((cells == UNSEEN).mean())
    if column.kind != "nominal" or share < OBVIOUS_SHARE:
        return []
    text = f"{percent(share, 0)}% of its values are levels that training never had"
    return [_Change("unseen levels", share, text)]
