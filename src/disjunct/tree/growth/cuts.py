"""A numeric column's best cut."""

import math
from typing import NamedTuple

import numpy as np

from disjunct._arrays import Floats, Ints
from disjunct._jit import helper
from disjunct.tree.growth.impurity import impurity_of, total_of, x_log_x
from disjunct.tree.growth.state import (
    GAIN_TOLERANCE,
    HELLINGER,
    NOT_OFFERED,
    WEIGHT_TOLERANCE,
    Recipe,
    add_value,
    differ,
    row_of,
)

SHORTEST_BLOCK = 16

Best = tuple[float, int, float]  # a cut's impurity, position, and weight on the left


class Scan(NamedTuple):
    """What the search for a column's best cut works with."""

    known: Floats  # class weights: of the rows with a value, and on each side of a cut
    left: Floats
    right: Floats
    marks: Floats  # [block]: its first cut, the two class weights left of that, and its impurity
    unit: bool  # whether every row weighs 1
    weight_of: Floats
    xlogx: Floats


@helper
def best_cut(cells: Ints, scan: Scan, recipe: Recipe) -> tuple[float, float, int]:
    """A numeric column's (gain times weight, x log x of the branch weights, cut)."""
    total, n_classes = total_of(scan.known), len(scan.known)
    least = 0.1 * total / n_classes
    least = recipe.min_cases if least <= recipe.min_cases else min(least, 25.0)
    first, last = _cut_range(cells, max(least, recipe.min_cases), scan.weight_of, recipe)
    if first > last:
        return NOT_OFFERED, 0.0, 0
    for k in range(n_classes):
        scan.left[k] = 0.0
    for cell in cells[:first]:
        scan.left[cell & recipe.class_mask] += scan.weight_of[row_of(cell, recipe)]
    if n_classes == 2 and last - first > 4 * SHORTEST_BLOCK:
        impurity, cut, left = _try_blocks(cells, first, last, scan, recipe)
    else:
        impurity, cut, left = _try_cuts(cells, first, last, (np.inf, 0, 0.0), scan, recipe)

    gain = impurity_of(scan.known, scan.known, recipe.criterion, scan.xlogx) - impurity
    if recipe.criterion != HELLINGER:
        if least < recipe.min_cases:  # some cuts are allowed, and so counted, but never taken
            first, last = _cut_range(cells, least, scan.weight_of, recipe)
        allowed = 0
        for position in range(first, last + 1):
            allowed += differ(cells[np.uint64(position)], cells[np.uint64(position - 1)], recipe)
        gain -= math.log2(allowed)
    spread = x_log_x(left, scan.xlogx) + x_log_x(total - left, scan.xlogx)
    return (gain if gain > GAIN_TOLERANCE * total else NOT_OFFERED), spread, cut


@helper
def _cut_range(cells: Ints, least: float, weight_of: Floats, recipe: Recipe) -> tuple[int, int]:
    """The first and last cut that leave `least` weight on each side. Cut p lies before cell p."""
    first, weight = 0, WEIGHT_TOLERANCE
    while first < len(cells):
        if weight >= least and differ(cells[first], cells[first - 1], recipe):
            break
        weight += weight_of[row_of(cells[first], recipe)]
        first += 1
    last, weight = len(cells) - 1, WEIGHT_TOLERANCE
    while last >= first:
        weight += weight_of[row_of(cells[last], recipe)]
        if weight >= least and differ(cells[last], cells[last - 1], recipe):
            break
        last -= 1
    return first, last


@helper
def _cut_impurity(scan: Scan, criterion: int) -> float:
    for k in range(len(scan.known)):
        scan.right[k] = scan.known[k] - scan.left[k]
    left = impurity_of(scan.left, scan.known, criterion, scan.xlogx)
    return left + impurity_of(scan.right, scan.known, criterion, scan.xlogx)


@helper
def _try_cuts(cells: Ints, cut: int, last: int, best: Best, scan: Scan, recipe: Recipe) -> Best:
    """Improve on `best` with the cuts from `cut`, where `scan.left` stands, to `last`.

    Gain is convex along a run of one class, so only the ends of runs are evaluated.
    """
    tolerance = GAIN_TOLERANCE * total_of(scan.known)
    while True:
        impurity = _cut_impurity(scan, recipe.criterion)
        if impurity < best[0] - tolerance:
            best = (impurity, cut, total_of(scan.left))
        if cut == last:
            return best
        label, end = cells[cut] & recipe.class_mask, cut + 1
        while end < last and cells[np.uint64(end)] & recipe.class_mask == label:
            end += 1
        while end > cut and not differ(cells[end], cells[end - 1], recipe):
            end -= 1
        if end == cut:  # the next value holds several classes
            end = add_value(cells, cut, scan.weight_of, recipe, scan.left)
        elif scan.unit:
            scan.left[label] += end - cut
        else:
            for cell in cells[cut:end]:
                scan.left[label] += scan.weight_of[row_of(cell, recipe)]
        cut = end


@helper
def _add_two_classes(cells: Ints, scan: Scan, recipe: Recipe) -> None:
    """Add these rows to `scan.left`, without a branch per row."""
    ones, first, second = 0, 0.0, 0.0
    if scan.unit:
        for position in range(len(cells)):
            ones += cells[position] & 1
        first, second = len(cells) - ones, ones
    else:
        for position in range(len(cells)):
            weight, label = scan.weight_of[row_of(cells[position], recipe)], cells[position] & 1
            first += weight * (1 - label)
            second += weight * label
    scan.left[0] += first
    scan.left[1] += second


@helper
def _try_blocks(cells: Ints, cut: int, last: int, scan: Scan, recipe: Recipe) -> Best:
    """`_try_cuts` for two classes, skipping the blocks of cuts that cannot be best.

    A block's cuts lie in a rectangle of class weights, and gain, being convex, peaks at a corner.
    """
    marks, count, to_beat = scan.marks, 0, np.inf
    length = max(SHORTEST_BLOCK, int(math.sqrt(len(cells)) / 2))
    while True:
        marks[count, 0], marks[count, 1], marks[count, 2] = cut, scan.left[0], scan.left[1]
        marks[count, 3] = _cut_impurity(scan, recipe.criterion)
        to_beat = min(to_beat, marks[count, 3])
        if cut == last:
            break
        end = min(cut + length, last)
        while not differ(cells[end], cells[end - 1], recipe):
            end += 1
        _add_two_classes(cells[cut:end], scan, recipe)
        cut, count = end, count + 1

    best, to_beat = (np.inf, 0, 0.0), to_beat + 1e3 * GAIN_TOLERANCE * total_of(scan.known)
    for block in range(count):
        start, end = marks[block], marks[block + 1]
        least = min(start[3], end[3])
        for first, second in ((start[1], end[2]), (end[1], start[2])):
            scan.left[0], scan.left[1] = first, second
            least = min(least, _cut_impurity(scan, recipe.criterion))
        if least <= min(to_beat, best[0]):
            scan.left[0], scan.left[1] = start[1], start[2]
            best = _try_cuts(cells, int(start[0]), int(end[0]), best, scan, recipe)
    return best
