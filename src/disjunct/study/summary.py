"""Summarise a treatment over the folds: means, pooled curves, and where its errors are."""

from collections.abc import Iterable
from itertools import groupby, pairwise
from typing import Any, NamedTuple

import numpy as np

from disjunct._arrays import Flags, Floats, Ints
from disjunct.metrics.calibration import calibration_curve, calibration_error
from disjunct.metrics.comparison import paper_ranks
from disjunct.metrics.concentration import weighted_concentration_curve
from disjunct.metrics.confusion import Confusion
from disjunct.metrics.ranking import Curve, precision_recall_curve, roc_curve
from disjunct.models.registry import Treatment
from disjunct.study.outcome import FoldResult
from disjunct.study.results import Errors, Figure, Points, SizeBand, SizePoint, TreatmentResult

CURVE_POINTS = 120
SIZE_EDGES = (0, 3, 6, 16, 51, 201, 1001, np.inf)


def mean_and_sd(values: Iterable[float]) -> Figure:
    defined = np.array([value for value in values if not np.isnan(value)])
    mean = float(defined.mean()) if len(defined) else None
    return Figure(mean, float(defined.std(ddof=1)) if len(defined) > 1 else None, len(defined))


def summarise(treatment: Treatment, folds: list[FoldResult]) -> TreatmentResult:
    name = treatment.name
    figures: dict[str, Any] = {
        key: mean_and_sd(fold.measures[name][key] for fold in folds)
        for key in folds[0].measures[name]
    }
    outcomes = [fold.outcomes[name] for fold in folds]
    positive = np.concatenate([fold.positive for fold in folds])
    weights = _pooled_weights(folds)
    scores = np.concatenate([outcome.answers.scores for outcome in outcomes])
    decided = [fold for fold in folds if fold.outcomes[name].is_decided]
    pooled = _pooled(name, decided)
    flagged = np.concatenate([fold.outcomes[name].answers.flagged for fold in decided])
    figures["calibration_error"] = _calibration_error(name, decided)
    curves = {
        "roc": thinned(roc_curve(positive, scores, weights)),
        "precision_recall": thinned(precision_recall_curve(positive, scores, weights)),
        "calibration": thinned(calibration_curve(*pooled)),
    }
    errors = {}
    if all(outcome.has_rules for outcome in outcomes):
        correct = np.concatenate(
            [o.correct(f.positive) for o, f in zip(outcomes, folds, strict=True)]
        )
        classes = np.concatenate([outcome.disjuncts.label for outcome in outcomes])
        for curve, field in (("ec", "size"), ("ec_real", "real_size")):
            sizes = np.concatenate([getattr(o.disjuncts, field) for o in outcomes])
            curves[curve] = thinned(weighted_concentration_curve(sizes, correct, weights))
            errors[field] = _errors_by_size(sizes, classes, correct, weights)
    return TreatmentResult(
        summary=treatment.summary,
        kind=treatment.learner.kind,
        rebalances=bool(treatment.chain),
        **figures,
        confusion=Confusion.of(pooled.positive, flagged, pooled.weights),
        curves=curves,
        errors=errors,
        learner=treatment.family,
        alone=treatment.alone,
    )


def by_size(cards: list[Treatment], folds: list[FoldResult]) -> list[SizePoint]:
    """Scorecards of each size, on the folds that they share."""
    shared = [fold for fold in folds if fold.repeat == 0]
    points = []
    for card in cards:
        means: dict[str, Any] = {
            key: mean_and_sd(fold.measures[card.name][key] for fold in shared).mean
            for key in ("rules", "conditions", "auc", "average_precision", "recall")
        }
        points.append(SizePoint(**means, most_rules=card.learner.spec.max_rules))
    return sorted(
        points, key=lambda point: np.inf if point.most_rules == "all" else point.most_rules or 0
    )


def rank_as_the_paper(figures: dict[str, Figure], measure: str) -> None:
    ranks = paper_ranks({name: each.mean for name, each in figures.items()}, measure == "auc")
    for name, figure in figures.items():
        figure.rank = ranks.get(name)


def thinned(curve: Curve) -> Points | None:
    """A curve with few enough points to store, both ends of every long segment kept."""
    x, y = curve
    if np.isnan(x).any() or np.isnan(y).any():
        return None
    if len(x) > CURVE_POINTS:
        length = np.concatenate([[0], np.cumsum(np.abs(np.diff(x)) + np.abs(np.diff(y)))])
        after = np.searchsorted(length, np.linspace(0, length[-1], CURVE_POINTS // 2))
        kept = np.unique(np.clip([*after, *(after - 1), len(x)], 0, len(x) - 1))
        x, y = x[kept], y[kept]
    return Points(x.round(5).tolist(), y.round(5).tolist())


def _calibration_error(name: str, folds: list[FoldResult]) -> Figure:
    """Of each repeat's rows together. In one fold's small tenths, chance alone would inflate it."""
    errors = []
    for _, own_folds in groupby(folds, lambda fold: fold.repeat):
        errors.append(calibration_error(*_pooled(name, list(own_folds))))
    by_repeat = mean_and_sd(errors)
    return Figure(by_repeat.mean, by_repeat.sd, len(folds))


class _Pooled(NamedTuple):
    """The test rows of several folds, with one treatment's probabilities."""

    positive: Flags
    probabilities: Floats
    weights: Floats | None


def _pooled(name: str, folds: list[FoldResult]) -> _Pooled:
    return _Pooled(
        np.concatenate([fold.positive for fold in folds]),
        np.concatenate([fold.outcomes[name].answers.probabilities for fold in folds]),
        _pooled_weights(folds),
    )


def _pooled_weights(folds: list[FoldResult]) -> Floats | None:
    weights = [fold.weights for fold in folds if fold.weights is not None]
    return np.concatenate(weights) if weights else None


def _errors_by_size(
    sizes: Floats, classes: Ints, correct: Flags, weights: Floats | None
) -> list[SizeBand]:
    cells = 2 * (np.searchsorted(SIZE_EDGES, sizes + 1e-9, side="right") - 1) + classes
    rows = np.bincount(cells, minlength=2 * len(SIZE_EDGES)).tolist()
    errors = np.bincount(cells[~correct], minlength=2 * len(SIZE_EDGES)).tolist()
    counts = list(map(Errors, rows, errors))
    if weights is not None:
        for cell in np.unique(cells):
            in_cell = cells == cell
            counts[cell].weighted = float(np.average(~correct[in_cell], weights=weights[in_cell]))
    return [
        SizeBand(int(low), None if high == np.inf else int(high), *counts[2 * band : 2 * band + 2])
        for band, (low, high) in enumerate(pairwise(SIZE_EDGES))
    ]
