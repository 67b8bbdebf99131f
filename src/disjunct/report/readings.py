"""One sentence on how to read each curve, with this run's own figures."""

import numpy as np

from disjunct._text import fine_percent, percent
from disjunct.study.results import Points, StudyResults


def readings(study: StudyResults, name: str) -> dict[str, str]:
    """For each curve that the named treatment has."""
    curves, data = study.treatments[name].curves, study.data
    sentences = {}
    if curve := curves.get("roc"):
        sentences["roc"] = (
            f"Higher is better. With {name}, flagging 20% of the negative rows by mistake catches "
            f"{_at(curve, 0.2)}% of the positive ones."
        )
    if curve := curves.get("ec"):
        sentences["ec"] = (
            f"Above the diagonal, errors gather in small rules. With {name}, the smallest rules "
            f"that cover 20% of the correct rows make {_at(curve, 0.2)}% of the errors."
        )
    if curve := curves.get("precision_recall"):
        place = int(np.searchsorted(curve.x, 0.5))
        sentences["precision_recall"] = (
            f"Higher is better. When {name} catches "
            f"{percent(curve.x[place], 0)}% of the positive "
            f"rows, {fine_percent(curve.y[place])} of its alarms are right; by chance, "
            f"{fine_percent(data.base_rate)} would be."
        )
    if curve := curves.get("calibration"):
        sentences["calibration"] = (
            f"On the diagonal, probabilities mean what they say. Of the rows that {name} rates "
            f"highest, at {fine_percent(curve.x[-1])} on average, "
            f"{fine_percent(curve.y[-1])} are positive."
        )
    return sentences


def _at(curve: Points, x: float) -> str:
    return percent(float(np.interp(x, curve.x, curve.y)), 0)
