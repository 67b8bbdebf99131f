"""Give new whole points to the free factors of a card, and keep their wording.

A table's lines keep their order, so that it keeps to any direction. What is fitted is each step
from one of its distinct points to the next, and no step falls below one point.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from disjunct._arrays import Floats
from disjunct.policy.constraints import AVERAGE, Constraints
from disjunct.refresh.slots import RIDGE, Regressions, Slot
from disjunct.rules.conditions import Missing
from disjunct.rules.factors import Factor
from disjunct.rules.tables import Line, PointsTable

STEP_RIDGE = 4.0  # a step strays from its table's earlier shape by about 0.5 in the log-odds


class _Part(NamedTuple):
    """A factor, or one step of a table, with the range that its points must stay in."""

    activations: Floats
    points: float
    low: float
    high: float


def with_new_points(
    slots: list[Slot], fits: Regressions, constraints: Constraints, most: float
) -> list[Slot]:
    """`most` is the limit of a pocket score."""
    held = fits.log_odds([slot for slot in slots if not slot.is_free])
    free = [index for index, slot in enumerate(slots) if slot.is_free]
    slots = list(slots)

    # First each factor as a whole, which settles its sign.
    wholes = [_as_one_part(slots[index], fits, most) for index in free]
    for index, points in zip(free, _fitted(wholes, held, fits, RIDGE), strict=True):
        slots[index] = slots[index].with_points(points)

    knots = {index: _knots(slots[index], constraints) for index in free}
    steps = [_steps(slots[index], knots[index], fits, most) for index in free]
    rises = iter(_fitted([step for own in steps for step in own], held, fits, STEP_RIDGE))
    for index, own in zip(free, steps, strict=True):
        ends = np.cumsum([round(next(rises)) for _ in own]).tolist()
        factor = _with_ends(slots[index], knots[index], ends, fits, constraints)
        slots[index] = slots[index]._replace(factor=factor)
    return slots


def _fitted(parts: list[_Part], held: Floats, fits: Regressions, ridge: float) -> list[float]:
    """A part that leaves its range is held at that end, and the others are fitted again."""
    points = [float(np.clip(part.points, part.low, part.high)) for part in parts]
    moving = list(range(len(parts)))
    while moving:
        totals = sum(own * part.activations for own, part in zip(points, parts, strict=True))
        features = [parts[index].activations for index in moving]
        fit = fits.moves(held + fits.per_point * totals, features, ridge)
        wanted = np.array(points)[moving] + fit.coefficients[1:] / fits.per_point
        allowed = np.clip(wanted, [parts[i].low for i in moving], [parts[i].high for i in moving])
        furthest = int(np.abs(wanted - allowed).argmax())
        if wanted[furthest] == allowed[furthest]:
            for index, own in zip(moving, wanted.tolist(), strict=True):
                points[index] = own
            break
        points[moving.pop(furthest)] = float(allowed[furthest])
    return points


def _as_one_part(slot: Slot, fits: Regressions, most: float) -> _Part:
    activations = fits.activations(slot.factor)
    points = slot.factor.points
    if slot.keeps_sign or slot.is_new:
        return _keeping_sign(activations, points, most)
    return _Part(activations, points, -most, most)


def _keeping_sign(activations: Floats, points: float, most: float) -> _Part:
    if points == 0:  # a rule of the user's that earned nothing, and has no sign to go by
        return _Part(activations, 0.0, 0.0, 0.0)
    if points > 0:
        return _Part(activations, points, 1.0, most)
    return _Part(activations, points, -most, -1.0)


def _knots(slot: Slot, constraints: Constraints) -> list[float]:
    """The distinct shares of its points, from 0 to 1. A new table has just been shaped."""
    table = slot.factor
    if not isinstance(table, PointsTable) or slot.is_new:
        return [0.0, 1.0]
    lines = [line for line in table.lines if not _is_average(line, table, constraints)]
    return sorted({0.0, 1.0, *(share for line in lines for share in (line.start, line.end))})


def _is_average(line: Line, table: PointsTable, constraints: Constraints) -> bool:
    """Whether it gives the points of an average row, and none of its own."""
    is_told_to = (
        isinstance(line.condition, Missing) and constraints.on(table.column).gaps == AVERAGE
    )
    return is_told_to or not line.is_listed


def _steps(slot: Slot, knots: list[float], fits: Regressions, most: float) -> list[_Part]:
    factor = slot.factor
    if not isinstance(factor, PointsTable) or len(knots) == 2:
        return [_keeping_sign(fits.activations(factor), factor.points, most)]
    steps = []
    for low, high in pairwise(knots):
        step = _with_shares(factor, [low, high], [0.0, 1.0])
        steps.append(_keeping_sign(fits.activations(step), (high - low) * factor.points, most))
    return steps


def _with_shares(table: PointsTable, old: list[float], new: list[float]) -> PointsTable:
    """Each of the `old` shares becomes the `new` one, and those between them move evenly."""
    lines = []
    for line in table.lines:
        start, end = np.interp([line.start, line.end], old, new).tolist()
        lines.append(replace(line, start=start, end=end))
    return replace(table, lines=tuple(lines))


def _with_ends(
    slot: Slot, knots: list[float], ends: list[int], fits: Regressions, constraints: Constraints
) -> Factor:
    """`ends` are the whole points at each knot after the first."""
    points = float(ends[-1])
    factor = slot.factor
    if not isinstance(factor, PointsTable) or slot.is_new:
        return factor.with_whole_points(points)
    table = _with_shares(factor, knots, [0.0, *(end / points for end in ends)])
    cells = fits.table.values[table.column]
    is_ordinary = ~np.isnan(cells) & ~np.isin(cells, table.special_codes)
    lines = []
    for line in table.lines:
        if line.gives_points and _is_average(line, table, constraints):
            mean = fits.activations(table)[is_ordinary].mean() if is_ordinary.any() else line.start
            share = max(1, round(mean * abs(points))) / abs(points)
            line = replace(line, start=share, end=share)
        lines.append(line)
    return replace(table, lines=tuple(lines), points=points)
