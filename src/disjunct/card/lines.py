"""Say a curve in a few lines, each flat or evenly sloped.

A curve has a value for each bin, and its bins are in order. The best division into lines is found
by dynamic programming: the best with three lines that ends at some bin is the best with two that
ends at an earlier one, and one line from there.

    curve   0  0  0  1  2  3  4  9  9
    lines   flat---  slope------ flat
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import isotonic_regression

from disjunct._arrays import Floats
from disjunct.additive.conditions import has_room_for_slope
from disjunct.rules.tables import LEAST_ROWS


class Curve(NamedTuple):
    """Arrays by bin."""

    effects: Floats
    weights: Floats  # a squared error times its weight is a deviance
    rows: Floats
    places: Floats | None  # on the column's scale, if a line may slope


class Stretch(NamedTuple):
    """The bins of one line."""

    first: int
    stop: int
    is_slope: bool


class Course(NamedTuple):
    """A curve that runs one way up to the bin where it turns, if it does, and then the other."""

    effects: Floats
    first_sign: int
    turn: int

    def sign_at(self, index: int) -> int:
        """Of the change from the bin before this one."""
        return self.first_sign if index <= self.turn else -self.first_sign


def plain_course(curve: Curve, direction: int, turn_price: float) -> Course:
    """The nearest that keeps to any `direction`, and turns only if that is worth the price."""
    last = len(curve.effects) - 1
    if direction:
        return _course(curve, direction, last)
    courses = [
        _course(curve, 1, last),
        _course(curve, -1, last),
        _course(curve, 1, int(curve.effects.argmax())),
        _course(curve, -1, int(curve.effects.argmin())),
    ]

    def loss(course: Course) -> float:
        misfit = float(curve.weights @ (course.effects - curve.effects) ** 2)
        return misfit + turn_price * (course.turn < last)

    return min(courses, key=loss)


def best_stretches(curve: Curve, most_lines: int, price: float) -> list[Stretch]:
    """Each line pays the price, and a slope pays it twice. The outer two are flat."""
    flat, sloped = _misfits(curve)
    costs = np.minimum(flat, sloped + price) + price  # [first, stop]
    n_bins = len(curve.effects)
    totals = costs[0]  # [stop]: of the best lines that end there
    last_firsts = [np.zeros(n_bins + 1, np.int64)]  # [lines][stop]: where the last of those starts
    whole_totals = [totals[n_bins]]
    for _ in range(min(most_lines, n_bins) - 1):
        extended = totals[:, None] + costs
        last_firsts.append(extended.argmin(axis=0))
        totals = extended.min(axis=0)
        whole_totals.append(totals[n_bins])

    stretches = []
    stop = n_bins
    for n_earlier in range(int(np.argmin(whole_totals)), -1, -1):
        first = int(last_firsts[n_earlier][stop])
        stretches.append(
            Stretch(first, stop, bool(sloped[first, stop] + price < flat[first, stop]))
        )
        stop = first
    return stretches[::-1]


def _course(curve: Curve, sign: int, turn: int) -> Course:
    parts = [
        isotonic_regression(curve.effects[part], weights=curve.weights[part], increasing=rises).x
        for part, rises in ((slice(turn + 1), sign > 0), (slice(turn + 1, None), sign < 0))
        if len(curve.effects[part])
    ]
    return Course(np.concatenate(parts), sign, turn)


def _misfits(curve: Curve) -> tuple[Floats, Floats]:
    """[first, stop]: of the best flat line on those bins, and of the best slope.

    It is infinite where there may be no such line.
    """

    def sums(values: Floats) -> Floats:
        so_far = np.append(0.0, np.cumsum(values))
        return np.asarray(so_far - so_far[:, None])

    effects, weights, rows, places = curve
    total_weights = sums(weights).clip(1e-12)
    means = sums(weights * effects) / total_weights
    flat = sums(weights * effects**2) - total_weights * means**2
    flat[sums(rows) < LEAST_ROWS] = np.inf
    if places is None:
        return flat, np.full_like(flat, np.inf)

    mean_places = sums(weights * places) / total_weights
    spread = sums(weights * places**2) - total_weights * mean_places**2
    shared = sums(weights * places * effects) - total_weights * mean_places * means
    sloped = (flat - shared**2 / spread.clip(1e-12)).clip(0)
    ends = np.arange(len(effects) + 1)
    sloped = np.where(has_room_for_slope(ends[:, None], ends), sloped, np.inf)
    sloped[0] = sloped[:, -1] = np.inf
    return flat, sloped
