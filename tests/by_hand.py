"""Read a printed scorecard as a person would. This imports nothing from the package."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

LINE = re.compile(
    r"(?m)^ *(?P<rule>\d+ +)?(?P<start>[-+]\d+|0)(?: to (?P<end>[-+]\d+|0))? +(?P<rows>[\d,]+) +"
    r"\S+% \((?P<low>[\d.]+)-(?P<high>[\d.]+)\) +(?:solid|fragile|unproven)? *(?P<conditions>.*)$"
)


class Line(NamedTuple):
    rule: int
    start: int
    end: int
    rows: int
    low: float
    high: float
    conditions: str


def printed_lines(text):
    lines = []
    for found in LINE.finditer(text):
        line = Line(
            rule=int(found["rule"] or lines[-1].rule),
            start=int(found["start"]),
            end=int(found["end"] or found["start"]),
            rows=int(found["rows"].replace(",", "")),
            low=float(found["low"]) / 100,
            high=float(found["high"]) / 100,
            conditions=found["conditions"],
        )
        lines.append(line)
    assert lines
    return lines


def meets(conditions, frame):
    """[row]: whether a line's words are true of it."""
    parts = [_meets_one(part.strip("()"), frame) for part in conditions.split(" and ")]
    return np.all(parts, axis=0)


def totals_by_hand(text, frame):
    footnotes = " ".join(text.split())
    averages = {int(n): int(points) for points, n in re.findall(r"(\S+) for rule (\d+)", footnotes)}
    totals = np.zeros(len(frame))
    lines = printed_lines(text)
    for rule in {line.rule for line in lines}:
        points = np.full(len(frame), 1.0 * averages.get(rule, 0))
        for line in (each for each in lines if each.rule == rule):
            rows = meets(line.conditions, frame)
            points[rows] = line.start
            if line.end != line.start:
                low, name, high = re.split(" <=? ", line.conditions)
                along = (frame[name][rows] - float(low)) / (float(high) - float(low))
                points[rows] += (line.end - line.start) * along.to_numpy(float)
        totals += points
    return totals


def _meets_one(text, frame):
    if found := re.fullmatch(r"(.+) is (not )?missing", text):
        return frame[found[1]].isna().to_numpy() != bool(found[2])
    takes_gaps = text.endswith(" or missing")
    words = re.split(r" (<=|>=|<|>|!=|=|not in|in) ", text.removesuffix(" or missing"))
    if len(words) == 5:
        low, low_sign, name, high_sign, high = words
        inside = _compare(frame[name], low_sign.replace("<", ">"), low)
        inside &= _compare(frame[name], high_sign, high)
    else:
        name, sign, value = words
        inside = _compare(frame[name], sign, value)
    return np.where(frame[name].isna(), takes_gaps, inside)


def _compare(cells, sign, value):
    if sign in ("=", "!=", "in", "not in"):
        levels = value.strip("{}").split(", ")
        texts = cells.astype(str).str.removesuffix(".0")
        return texts.isin(levels).to_numpy() != (sign in ("!=", "not in"))
    limit = pd.Timestamp(value) if cells.dtype.kind == "M" else float(value)
    compare = {"<": cells.lt, "<=": cells.le, ">": cells.gt, ">=": cells.ge}[sign]
    return compare(limit).to_numpy(copy=True)
