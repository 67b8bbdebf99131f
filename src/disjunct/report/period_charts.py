"""A chart of each of a model's measures, period by period."""

import numpy as np

from disjunct.monitor import records
from disjunct.monitor.records import Evaluation
from disjunct.report.lines import OWN, PLAIN, Chart, CurveKind, share_ticks
from disjunct.table.groups import MISSING

MOST_LABELS = 4  # dates fit side by side under a chart
LONGEST_LABEL = 12  # characters; longer ones would overlap


def period_charts(found: Evaluation) -> list[Chart]:
    periods = [each for each in found.groups if each.group != MISSING]
    if not found.by_period or len(periods) < 2:
        return []
    measures = {
        "Positive rows": ("base_rate", "expected_base_rate"),
        "AUC": ("auc", "expected_auc"),
        "Precision": ("precision", "expected_precision"),
        "Recall": ("recall", "expected_recall"),
    }
    charts = [
        _chart(title, found, periods, {"observed": observed, "predicted": predicted})
        for title, (observed, predicted) in measures.items()
    ]
    charts.append(_chart("Rows flagged", found, periods, {"observed": "flagged"}))
    return [chart for chart in charts if chart is not None]


def _chart(
    title: str, found: Evaluation, periods: list[Evaluation], fields: dict[str, str]
) -> Chart | None:
    """A period with too few rows has no point, or chance would set the scale."""
    series = {}
    for name, field in fields.items():
        points = {
            index: getattr(period, field)
            for index, period in enumerate(periods)
            if getattr(period, field) is not None and period.status != records.TOO_FEW
        }
        if points:
            series[name] = points
    values = [value for points in series.values() for value in points.values()]
    if not any(values):
        return None

    labelled = np.unique(np.linspace(0, len(periods) - 1, MOST_LABELS).round()).tolist()
    labels = {each: (periods[int(each)].group or "")[:LONGEST_LABEL] for each in labelled}
    lowest = min(0.5, *values) if title == "AUC" else 0.0
    ticks = share_ticks(lowest, max(*values, lowest + 0.001))
    chart = Chart(CurveKind(title, "", "", diagonal=False), labels, ticks, dots=True)
    for name, points in series.items():
        chart.add(name, OWN if name == "observed" else PLAIN, list(points), list(points.values()))
    return chart
