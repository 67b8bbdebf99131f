"""Line charts for the pages, as coordinates. The page draws them in its own colours and type."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from disjunct.paper.results import Cell
from disjunct.report.palette import DASHED, STYLES, Style, styles_for
from disjunct.study.results import SizePoint, TreatmentResult

# The plot's edges, in a picture of 400 by 330.
LEFT, RIGHT, TOP, BOTTOM = 58, 382, 10, 282
LEAST_RECALL = 0.03
TICK_STEPS = (1, 2, 2.5, 5, 10)
MOST_TICKS = 5

# For a chart of one model: its own line, and one to compare that with.
OWN = STYLES["scorecard"]
PLAIN = Style("#888888", DASHED)


class CurveKind(NamedTuple):
    title: str
    x: str
    y: str
    diagonal: bool = True


CURVES = {
    "roc": CurveKind("ROC", "False positive rate", "True positive rate"),
    "precision_recall": CurveKind("Precision and recall", "Recall", "Precision", diagonal=False),
    "ec": CurveKind(
        "Error Concentration", "Share of correct rows, smallest rules first", "Share of errors"
    ),
    "calibration": CurveKind("Calibration", "Predicted probability", "Observed share of positives"),
}
SHARES = {step / 4: f"{25 * step}%" for step in range(5)}


class Line(NamedTuple):
    number: int  # of the switch that shows it
    name: str
    style: Style
    points: list[tuple[float, float]]


class Chart:
    """Each axis is given by its ticks, from value to label, and runs from the first to the last."""

    def __init__(
        self,
        kind: CurveKind,
        x: dict[float, str] = SHARES,
        y: dict[float, str] = SHARES,
        dots: bool = False,
    ) -> None:
        self.kind, self.dots, self.lines = kind, dots, list[Line]()
        self._ends = [min(x), max(x)], [min(y), max(y)]
        self.x_ticks = list(zip(self._across(list(x)), x.values(), strict=True))
        self.y_ticks = list(zip(self._up(list(y)), y.values(), strict=True))
        self.box = LEFT, RIGHT, TOP, BOTTOM

    def add(
        self, name: str, style: Style, x: Sequence[float], y: Sequence[float], number: int = -1
    ) -> "Chart":
        points = list(zip(self._across(x), self._up(y), strict=True))
        self.lines.append(Line(number, name, style, points))
        return self

    def _across(self, values: Sequence[float]) -> list[float]:
        return list(map(float, np.interp(values, self._ends[0], [LEFT, RIGHT]).round(1)))

    def _up(self, values: Sequence[float]) -> list[float]:
        return list(map(float, np.interp(values, self._ends[1], [BOTTOM, TOP]).round(1)))


def curve_chart(kind: str, treatments: Mapping[str, TreatmentResult | Cell]) -> Chart:
    chart = Chart(CURVES[kind], dots=kind == "calibration")
    for number, (name, style) in enumerate(styles_for(treatments).items()):
        if curve := treatments[name].curves.get(kind):
            x, y = curve.x, curve.y
            if kind == "precision_recall":  # average precision is the area under these steps
                # Precision on the first few rows is only noise, and would draw a spike.
                first = next(place for place, recall in enumerate(x) if recall >= LEAST_RECALL)
                x, y = (
                    np.repeat([0, *x[first:]], 2)[1:-1].tolist(),
                    np.repeat(y[first:], 2).tolist(),
                )
            chart.add(name, style, x, y, number)
    return chart


def size_chart(sizes: list[SizePoint], metric: str, label: str) -> Chart:
    """`metric` is a field of the sizes, and `label` its name."""
    rules = [point.rules or 0 for point in sizes]
    figures = [100 * (getattr(point, metric) or 0) for point in sizes]
    low, high = min(figures), max(figures)
    step = next(each for each in (1, 2, 5, 10, 25) if high - low <= 4 * each)
    ticks = range(int(low // step) * step, int(high // step + 1) * step + 1, step)
    most_rules = max(25, math.ceil(max(rules)))
    kind = CurveKind("Accuracy against size", "Rules", label, diagonal=False)
    x_ticks: dict[float, str] = {n: str(n) for n in (0, 3, 6, 12, most_rules)}
    chart = Chart(kind, x_ticks, {n: str(n) for n in ticks}, dots=True)
    return chart.add("scorecard", STYLES["scorecard"], rules, figures)


def share_ticks(low: float, high: float) -> dict[float, str]:
    """Round shares that take in both ends."""
    least_step = (high - low) / MOST_TICKS
    unit = 10 ** math.floor(math.log10(least_step))
    step = next(each * unit for each in TICK_STEPS if each * unit >= least_step * (1 - 1e-9))
    numbers = range(math.floor(low / step), math.ceil(high / step - 1e-9) + 1)
    return {each * step: f"{100 * each * step:.3g}%" for each in numbers}
