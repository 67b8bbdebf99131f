"""The test that each column offers for a node, and the choice among them."""

import math

import numpy as np

from disjunct._arrays import Flags, Floats
from disjunct._jit import helper, kernel
from disjunct.tree.growth.cuts import SHORTEST_BLOCK, Scan, best_cut
from disjunct.tree.growth.impurity import total_of, x_log_x
from disjunct.tree.growth.levels import (
    hellinger_by_chance,
    merge_levels,
    score_groups,
    weigh_levels,
)
from disjunct.tree.growth.state import (
    GAIN_RATIO,
    GAIN_TOLERANCE,
    HELLINGER,
    N_NODES,
    NOT_OFFERED,
    SPAN_START,
    SPAN_STOP,
    UNIT_WEIGHTS,
    Growth,
    Recipe,
    count_known,
    differ,
)

EPSILON = 1e-3


@kernel
def scan_columns(growth: Growth, recipe: Recipe, first: int, stop: int) -> None:
    """Record the test that each of these columns offers for the open node."""
    state, weight_of, table = growth.state, growth.weight_of, growth.xlogx
    node_weights = growth.node_weights[state[N_NODES] - 1]
    total, unit = total_of(node_weights), state[UNIT_WEIGHTS] == 1
    sums = np.empty((3, len(node_weights)))
    marks = np.empty(
        (2 * int(math.sqrt(state[SPAN_STOP] - state[SPAN_START])) + 2 * SHORTEST_BLOCK, 4)
    )
    known, scan = sums[0], Scan(sums[0], sums[1], sums[2], marks, unit, weight_of, table)
    for column in range(first, stop):
        span = growth.cells[column][state[SPAN_START] : state[SPAN_STOP]]
        cells = span[: count_known(span, node_weights, weight_of, recipe, known)]
        growth.offers[column, 0] = NOT_OFFERED
        if len(cells) == 0 or not differ(cells[0], cells[-1], recipe):
            continue
        if growth.n_levels[column] == 0:
            gain, spread, cut = best_cut(cells, scan, recipe)
        else:
            groups = weigh_levels(cells, len(known), weight_of, recipe)
            if recipe.subsets:
                merge_levels(groups, known, total, table, recipe)
            gain, spread, heavy = score_groups(groups, known, table, recipe)
            if recipe.criterion == HELLINGER:
                gain = max(0.0, gain - hellinger_by_chance(groups, known))
            gain, cut = (gain if heavy >= 2 else NOT_OFFERED), 0
        if gain != NOT_OFFERED:
            spread += x_log_x(total - total_of(known), table)
            growth.offers[column, 0] = gain / total
            growth.offers[column, 1] = (x_log_x(total, table) - spread) / total
            growth.offers[column, 2] = cut


@helper
def choose_column(offers: Floats, averaged: Flags, criterion: int) -> int:
    """The column with the best offer, the first on a tie, or -1."""
    total, count = 0.0, 0
    for column in range(len(offers)):
        if offers[column, 0] != NOT_OFFERED and averaged[column]:
            total += offers[column, 0]
            count += 1
    chosen, best = -1, (0.0 if criterion == HELLINGER else -1.0)
    for column in range(len(offers)):
        worth, information = offers[column, 0], offers[column, 1]
        if worth == NOT_OFFERED or information <= 0:
            continue
        if criterion == GAIN_RATIO:
            if count == 0 or worth < total / count - EPSILON or information <= EPSILON:
                continue
            worth /= information
        if worth > best + GAIN_TOLERANCE:
            chosen, best = column, worth
    return chosen
