"""Which columns have moved since training, by enough to matter and by more than chance."""

from statistics import NormalDist

import numpy as np
from msgspec import Struct

from disjunct._arrays import Floats
from disjunct._text import percent
from disjunct.metrics.shares import chance_of_such_a_change, odds_ratio
from disjunct.models.baseline import ColumnSummary
from disjunct.models.model import Model
from disjunct.table.schema import UNSEEN, Column
from disjunct.table.table import sampled

SAMPLE_ROWS = 200_000
# What matters: a change of this much in a share of the rows, or this population stability index.
LEAST_SHARE, LEAST_INDEX = 0.05, 0.1
LEAST_EXPECTED = 5  # rows, in a bin that is not pooled with others


class Drift(Struct):
    column: str
    used: bool  # by the model
    kinds: list[str]  # of "gaps", "unseen levels", "range" and "distribution"
    size: float  # the share of rows that would have to change to undo it
    text: str


Change = tuple[str, float, str]  # its kind, size and words


def find_drift(model: Model, values: Floats, columns: set[int], alpha: float) -> list[Drift]:
    """Those that the model uses come first. `alpha` is the chance of any false alarm among them."""
    used, rows, found = model.used_columns(), sampled(values.shape[1], SAMPLE_ROWS), []
    for place in sorted(columns):
        column, cells = model.schema[place], values[place, rows]
        summary = model.baseline.columns[place] if model.baseline else None
        own_alpha = alpha / 3 / max(1, len(used if place in used else columns))
        changes = (
            _changes(column, summary, cells, own_alpha)
            if summary
            else _without_summary(column, cells)
        )
        if changes:
            kinds, sizes, texts = zip(*changes, strict=True)
            found.append(
                Drift(column.name, place in used, list(kinds), max(sizes), "; ".join(texts))
            )
    return sorted(found, key=lambda drift: (not drift.used, -drift.size))


def _changes(column: Column, summary: ColumnSummary, cells: Floats, alpha: float) -> list[Change]:
    found, known = list[Change](), cells[~np.isnan(cells)]
    gaps, n_trained = 1 - len(known) / len(cells), summary.rows * (1 - summary.gaps)
    ratio = odds_ratio(gaps, summary.gaps)
    if max(ratio, 1 / ratio) >= 1.5 and _has_moved(
        gaps, len(cells), summary.gaps, summary.rows, alpha
    ):
        text = (
            f"{percent(gaps, 0)}% of its cells are missing, against {percent(summary.gaps, 0)}% "
            "in training"
        )
        found.append(("gaps", abs(gaps - summary.gaps), text))
    if not len(known) or n_trained < 1:
        return found

    counts = np.array(summary.shares) * n_trained
    if summary.edges:
        kind, is_new, usual = "range", (known < summary.edges[0]) | (known > summary.edges[-1]), 2.0
        where = (
            f"lie outside the training range of about {column.show(summary.edges[0])} to "
            f"{column.show(summary.edges[-1])}"
        )
    else:  # new levels turn up about as often as training had levels of one row
        kind, is_new, usual = "unseen levels", known == UNSEEN, float((counts.round() == 1).sum())
        where = "are levels that training never had"
    new, expected = float(is_new.mean()), min(1.0, usual / n_trained)
    if new > expected and _has_moved(new, len(known), expected, n_trained, alpha):
        found.append((kind, new, f"{percent(new, 0)}% of its values {where}"))
    elif change := _distribution(
        column, summary, known[~is_new | bool(summary.edges)], counts, alpha
    ):
        found.append(change)
    return found


def _has_moved(share: float, rows: int, before: float, worth: float, alpha: float) -> bool:
    return (
        abs(share - before) >= LEAST_SHARE
        and chance_of_such_a_change(share * rows, rows, before, worth) < alpha
    )


def _distribution(
    column: Column, summary: ColumnSummary, known: Floats, before: Floats, alpha: float
) -> Change | None:
    if not len(known):
        return None
    now = 1.0 * np.bincount(summary.bins(known), minlength=len(before))
    n, m = now.sum(), before.sum()
    is_rare = (now + before) * min(n, m) / (n + m) < LEAST_EXPECTED
    if summary.edges and is_rare.any():  # with few rows, neighbouring bins are pooled
        groups = np.cumsum(before) * min(n, m) / m // (2 * LEAST_EXPECTED + 1e-6)
    else:
        groups = np.where(is_rare, -1, np.arange(len(now)))
    groups = np.unique(groups, return_inverse=True)[1]
    a, b = np.bincount(groups, now), np.bincount(groups, before)
    a, b = a[a + b > 0], b[a + b > 0]
    if (degrees := len(a) - 1) < 1:
        return None
    chi_square = ((a / n - b / m) ** 2 / (a + b)).sum() * n * m
    z = ((chi_square / degrees) ** (1 / 3) - 1 + 2 / 9 / degrees) / (
        2 / 9 / degrees
    ) ** 0.5  # Wilson-Hilferty
    p, q = (a + 0.5) / n, (b + 0.5) / m
    index = ((p - q) * np.log(p / q)).sum() - degrees * (1 / n + 1 / m)  # less what chance adds
    if index < LEAST_INDEX or z < NormalDist().inv_cdf(1 - alpha):
        return None
    size = float(np.abs(a / n - b / m).sum() / 2)
    return "distribution", size, _largest_shift(column, summary, now / n, before / m)


def _largest_shift(column: Column, summary: ColumnSummary, now: Floats, before: Floats) -> str:
    if summary.edges:
        now, before = np.cumsum(now)[:-1], np.cumsum(before)[:-1]
    place = int(np.abs(now - before).argmax())
    what = (
        f"below {column.show(summary.edges[place + 1])}"
        if summary.edges
        else repr(column.levels[place])
    )
    return (
        f"{percent(now[place], 0)}% of its values are {what}, against "
        f"{percent(before[place], 0)}% in training"
    )


def _without_summary(column: Column, cells: Floats) -> list[Change]:
    """What is plain even so."""
    if len(cells) < 20:
        return []
    if np.isnan(cells).all():
        return [("gaps", 1.0, "all of its cells are missing")]
    new = float((cells == UNSEEN).mean()) if column.kind == "nominal" else 0.0
    text = f"{percent(new, 0)}% of its values are levels that training never had"
    return [("unseen levels", new, text)] * (new >= 4 * LEAST_SHARE)
