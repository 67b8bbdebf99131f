"""Summarise a treatment over the folds: means, pooled curves, and where its errors are."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from disjunct._arrays import Flags, Floats, Ints
from disjunct._files import Json
from disjunct.metrics.calibration import calibration_curve
from disjunct.metrics.concentration import error_concentration_curve
from disjunct.metrics.confusion import Confusion
from disjunct.metrics.ranking import Curve, precision_recall_curve, roc_curve
from disjunct.results.folds import FoldResult

CURVE_POINTS = 120
SIZE_EDGES = (0, 3, 6, 16, 51, 201, 1001, np.inf)


def mean_and_sd(values: Iterable[float]) -> Json:
    """Over the folds in which the figure is defined."""
    defined = np.array([value for value in values if not np.isnan(value)])
    return {
        "mean": float(defined.mean()) if len(defined) else None,
        "sd": float(defined.std(ddof=1)) if len(defined) > 1 else None,
        "folds": len(defined),
    }


def summarise(name: str, folds: list[FoldResult]) -> Json:
    summary = {
        key: mean_and_sd(fold.measures[name][key] for fold in folds)
        for key in folds[0].measures[name]
    }
    outcomes = [fold.outcomes[name] for fold in folds]
    positive = np.concatenate([fold.positive for fold in folds])
    scores = np.concatenate([outcome.scores for outcome in outcomes])
    probabilities = np.concatenate([outcome.probabilities for outcome in outcomes])
    decided = np.concatenate([outcome.probabilities > outcome.threshold for outcome in outcomes])
    curves = {
        "roc": thinned(roc_curve(positive, scores)),
        "precision_recall": thinned(precision_recall_curve(positive, scores)),
        "calibration": thinned(calibration_curve(positive, probabilities)),
    }
    errors = {}
    if all(outcome.has_leaves for outcome in outcomes):
        correct = np.concatenate(
            [o.correct(f.positive) for o, f in zip(outcomes, folds, strict=True)]
        )
        classes = np.concatenate([outcome.node_class[outcome.leaf] for outcome in outcomes])
        for curve, field in (("ec", "size"), ("ec_real", "real_size")):
            sizes = np.concatenate([getattr(o, f"node_{field}")[o.leaf] for o in outcomes])
            curves[curve] = thinned(error_concentration_curve(sizes, correct))
            errors[field] = _errors_by_size(sizes, classes, correct)
    confusion = Confusion.of(positive, decided)._asdict()
    return summary | {"confusion": confusion, "curves": curves, "errors": errors}


def thinned(curve: Curve) -> Json | None:
    """A curve with few enough points to store, both ends of every long segment kept."""
    x, y = curve
    if np.isnan(x).any() or np.isnan(y).any():
        return None
    if len(x) > CURVE_POINTS:
        length = np.concatenate([[0], np.cumsum(np.abs(np.diff(x)) + np.abs(np.diff(y)))])
        after = np.searchsorted(length, np.linspace(0, length[-1], CURVE_POINTS // 2))
        kept = np.unique(np.clip([*after, *(after - 1), len(x)], 0, len(x) - 1))
        x, y = x[kept], y[kept]
    return {"x": x.round(5).tolist(), "y": y.round(5).tolist()}


def _errors_by_size(sizes: Floats, classes: Ints, correct: Flags) -> list[Json]:
    """Held-out rows and errors in each band of size, by the class that the disjunct predicts."""
    cells = 2 * (np.searchsorted(SIZE_EDGES, sizes + 1e-9, side="right") - 1) + classes
    rows = np.bincount(cells, minlength=2 * len(SIZE_EDGES)).tolist()
    errors = np.bincount(cells[~correct], minlength=2 * len(SIZE_EDGES)).tolist()
    return [
        {
            "from": low,
            "below": None if high == np.inf else high,
            "negative": {"rows": rows[2 * band], "errors": errors[2 * band]},
            "positive": {"rows": rows[2 * band + 1], "errors": errors[2 * band + 1]},
        }
        for band, (low, high) in enumerate(pairwise(SIZE_EDGES))
    ]
