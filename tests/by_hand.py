"""Read a printed scorecard as a person would. This imports nothing from the package."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

LINE = re.compile(
    r"(?m)^ *(?P<rule>\d+ +)?(?P<start>[-+]\d+|0)(?: to (?P<end>[-+]\d+|0))? +(?P<rows>[\d,]+) +"
    r"(?P<positives>[\d,]+) +(?P<seen>\S+) +(?:\S+% \((?P<low>[\d.]+)-(?P<high>[\d.]+)\)|-) +"
    r"(?:solid|fragile|unproven)? *(?P<conditions>.*)$"
)


class Line(NamedTuple):
    rule: int
    start: int
    end: int
    rows: int
    positives: int
    seen: str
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
            positives=int(found["positives"].replace(",", "")),
            seen=found["seen"],
            low=float(found["low"] or 0) / 100,
            high=float(found["high"] or 100) / 100,
            conditions=found["conditions"],
        )
        lines.append(line)
    assert lines
    return lines


def meets(conditions, frame):
    """[row]: whether a line's words are true of it."""
    parts = [_meets_one(part.strip("()"), frame) for part in conditions.split(" and ")]
    return np.all(parts, axis=0)


def rows_by_line(text, frame):
    """Each printed line, with the rows that are on it."""
    lines = printed_lines(text)
    taken = {line.rule: np.zeros(len(frame), int) for line in lines}
    for line in lines:
        if line.conditions == "anything else":
            rows = taken[line.rule] == 0
        else:
            rows = meets(line.conditions.split(", ramp to ")[0], frame)
        taken[line.rule] += rows
        yield line, rows
    for rule, n_lines in taken.items():
        is_table = sum(line.rule == rule for line in lines) > 1
        assert not is_table or (n_lines == 1).all(), f"Rule {rule} has a row on no line, or on two."


def totals_by_hand(text, frame):
    totals = np.zeros(len(frame))
    for line, rows in rows_by_line(text, frame):
        if ramp := re.search(
            r"(.+) [<>] (\S+), ramp to (\S+)$", line.conditions.split(" and ")[-1]
        ):
            name, start, end = ramp.groups()
            totals[rows] += line.start * _along(frame[name][rows], start, end)
        elif line.end != line.start:
            low, name, high = re.split(" <=? ", line.conditions.split(" and ")[0])
            along = _along(frame[name][rows], low, high)
            totals[rows] += line.start + (line.end - line.start) * along
        else:
            totals[rows] += line.start
    return totals


def _along(cells, start, end):
    return ((cells.to_numpy(float) - float(start)) / (float(end) - float(start))).clip(0, 1)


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
