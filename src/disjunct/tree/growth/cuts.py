"""A numeric column's best cut."""

import math
from typing import NamedTuple

import numpy as np

from disjunct._arrays import Floats, Ints
from disjunct._jit import helper
from disjunct.tree.growth.impurity import impurity_of, impurity_of_pair, total_of, x_log_x
from disjunct.tree.growth.state import (
    GAIN_TOLERANCE,
    HELLINGER,
    NOT_OFFERED,
    WEIGHT_TOLERANCE,
    Recipe,
    differ,
    row_of,
    value_end,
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
    _add_rows(cells[:first], scan, recipe)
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
def _two_class_impurity(first: float, second: float, scan: Scan, criterion: int) -> float:
    """Of the cut with these class weights on its left."""
    known = scan.known
    left = impurity_of_pair(first, second, known, criterion, scan.unit, scan.xlogx)
    first, second = known[0] - first, known[1] - second
    return left + impurity_of_pair(first, second, known, criterion, scan.unit, scan.xlogx)


@helper
def _cut_impurity(scan: Scan, criterion: int) -> float:
    if len(scan.known) == 2:
        return _two_class_impurity(scan.left[0], scan.left[1], scan, criterion)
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
            end = value_end(cells, cut, recipe)
            _add_rows(cells[cut:end], scan, recipe)
        elif scan.unit:
            scan.left[label] += end - cut
        else:
            _add_rows(cells[cut:end], scan, recipe)
        cut = end


@helper
def _add_rows(cells: Ints, scan: Scan, recipe: Recipe) -> None:
    """Add these rows to `scan.left`; with two classes, without a branch or a store per row."""
    if len(scan.left) > 2:
        for cell in cells:
            scan.left[cell & recipe.class_mask] += scan.weight_of[row_of(cell, recipe)]
        return
    ones, first, second = 0, 0.0, 0.0
    if scan.unit:
        for position in range(len(cells)):
            ones += cells[position] & 1
        first, second = len(cells) - ones, ones
    else:
        for position in range(len(cells)):
            weight, label = scan.weight_of[row_of(cells[position], recipe)], cells[position] & 1
            first, second = first + (weight - weight * label), second + weight * label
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
        end = value_end(cells, min(cut + length, last) - 1, recipe)
        _add_rows(cells[cut:end], scan, recipe)
        cut, count = end, count + 1

    best, to_beat = (np.inf, 0, 0.0), to_beat + 1e3 * GAIN_TOLERANCE * total_of(scan.known)
    for block in range(count):
        start, end = marks[block], marks[block + 1]
        least = min(start[3], end[3])
        for first, second in ((start[1], end[2]), (end[1], start[2])):
            least = min(least, _two_class_impurity(first, second, scan, recipe.criterion))
        if least <= min(to_beat, best[0]):
            scan.left[0], scan.left[1] = start[1], start[2]
            best = _try_cuts(cells, int(start[0]), int(end[0]), best, scan, recipe)
    return best
