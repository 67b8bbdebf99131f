"""Find each row's fewest and shortest moves that gain enough.

All sets of one move are tried, then all of two, and so on. Where a rule joins columns, gains do not
add up. But its table has one long axis, such as a slope, and short ones, such as "fee < 50 or not".
Once the short axes are settled, the gains do add up. So the search has two levels:

1. It picks columns, and for each a group of moves that are alike on all short axes. It goes by
   hopes: figures such that no set of moves gains more than the sum of its hopes.
2. It works out the exact gain of each move in those groups, and picks one from each.
"""

from typing import NamedTuple

import numpy as np

from disjunct._arrays import Floats, Ints
from disjunct._jit import helper, kernel
from disjunct.what_if.sets import (
    Options,
    add_option,
    begin_column,
    begin_sets,
    next_set,
    room_for_options,
)

NO_MOVE = -1


class Menu(NamedTuple):
    """The moves of all named columns, one column's after another's."""

    ranks: Floats
    points: Floats  # of risk, from the rules that are on its column alone
    groups: Ints
    table_starts: Ints  # [joint rule]: where its table begins, among a row's `gains`
    # [move, joint rule]: what the move adds to a position in that table, on either kind of axis
    short_offsets: Ints
    long_offsets: Ints
    hope_places: Ints  # [move, joint rule]: the move's position among a row's `hopes`


class Cases(NamedTuple):
    """The rows. Arrays are by [row, column] unless they say otherwise."""

    needs: Floats  # [row]: the points that it must lose
    limits: Floats  # [row]: no move that is as long is of any use
    points: Floats
    ranks: Floats
    extra_lengths: Floats
    firsts: Ints  # of the moves that are allowed
    middles: Ints  # the first of those that ranks above the row
    stops: Ints
    gains: Floats  # [row, position]
    hopes: Floats  # [row, position]


@kernel
def best_moves(menu: Menu, cases: Cases) -> tuple[Ints, Floats]:
    """[row, column]: its move in the menu, or NO_MOVE. [row]: their length, or infinity."""
    n_rows, n_columns = cases.points.shape
    n_moves = len(menu.ranks)
    allowed = room_for_options(n_moves, n_columns)
    groups = room_for_options(n_moves, n_columns)
    moves = room_for_options(n_moves, n_columns)
    option_of_group = np.zeros(n_moves, np.int64)
    positions = np.zeros(len(menu.table_starts), np.int64)
    chosen = np.full((n_rows, n_columns), NO_MOVE)
    lengths = np.full(n_rows, np.inf)

    for row in range(n_rows):
        for column in range(n_columns):
            _list_allowed(menu, cases, row, column, allowed)
            _list_groups(menu, cases, row, column, allowed, option_of_group, groups)
        for count in range(1, n_columns + 1):
            begin_sets(groups, n_columns, count)
            while next_set(groups, n_columns, count, cases.needs[row], lengths[row]):
                settled = _settle(menu, cases, row, count, groups, positions)
                need = cases.needs[row] - settled
                for depth in range(count):
                    _list_moves(menu, cases, row, depth, allowed, groups, positions, settled, moves)
                begin_sets(moves, count, count)
                while next_set(moves, count, count, need, lengths[row]):
                    lengths[row] = moves.length_before[count]
                    for column in range(n_columns):
                        chosen[row, column] = NO_MOVE
                    for depth in range(count):
                        column = groups.columns[groups.taken[depth]]
                        chosen[row, column] = moves.moves[moves.taken[depth]]
            if lengths[row] < np.inf:
                break
    return chosen, lengths


@helper
def _list_allowed(menu: Menu, cases: Cases, row: int, column: int, allowed: Options) -> None:
    """Walk outward from the row. The gains are those of the rules on this column alone."""
    first = cases.firsts[row, column]
    stop = cases.stops[row, column]
    rank = cases.ranks[row, column]
    above = cases.middles[row, column]
    below = above - 1
    begin_column(allowed, column)
    while below >= first or above < stop:
        way_down = rank - menu.ranks[below] if below >= first else np.inf
        way_up = menu.ranks[above] - rank if above < stop else np.inf
        if way_down < way_up:
            move = below
            below -= 1
        else:
            move = above
            above += 1
        length = abs(menu.ranks[move] - rank) + cases.extra_lengths[row, column]
        if length >= cases.limits[row]:
            break
        add_option(allowed, column, move, length, cases.points[row, column] - menu.points[move])


@helper
def _list_groups(
    menu: Menu,
    cases: Cases,
    row: int,
    column: int,
    allowed: Options,
    option_of_group: Ints,
    groups: Options,
) -> None:
    """Each has the length of its nearest move, and the hope of its best."""
    own = range(allowed.starts[column], allowed.starts[column + 1])
    for option in own:
        option_of_group[menu.groups[allowed.moves[option]]] = -1
    begin_column(groups, column)
    for option in own:
        move = allowed.moves[option]
        hope = allowed.gains[option]
        for rule in range(len(menu.table_starts)):
            hope += cases.hopes[row, menu.hope_places[move, rule]]
        group = menu.groups[move]
        if option_of_group[group] < 0:
            option_of_group[group] = add_option(groups, column, move, allowed.lengths[option], hope)
        groups.gains[option_of_group[group]] = max(groups.gains[option_of_group[group]], hope)
        groups.best_gains[column] = max(groups.best_gains[column], hope)


@helper
def _settle(
    menu: Menu, cases: Cases, row: int, count: int, groups: Options, positions: Ints
) -> float:
    """Find each table's position on its short axes. Returns the gain there."""
    gain = 0.0
    for rule in range(len(positions)):
        positions[rule] = menu.table_starts[rule]
        for depth in range(count):
            positions[rule] += menu.short_offsets[groups.moves[groups.taken[depth]], rule]
        gain += cases.gains[row, positions[rule]]
    return gain


@helper
def _list_moves(
    menu: Menu,
    cases: Cases,
    row: int,
    depth: int,
    allowed: Options,
    groups: Options,
    positions: Ints,
    settled_gain: float,
    moves: Options,
) -> None:
    """Those of one group that gain more than any nearer one."""
    column = groups.columns[groups.taken[depth]]
    group = menu.groups[groups.moves[groups.taken[depth]]]
    begin_column(moves, depth)
    for option in range(allowed.starts[column], allowed.starts[column + 1]):
        move = allowed.moves[option]
        if menu.groups[move] != group:
            continue
        gain = allowed.gains[option] - settled_gain
        for rule in range(len(positions)):
            gain += cases.gains[row, positions[rule] + menu.long_offsets[move, rule]]
        if gain > moves.best_gains[depth]:
            add_option(moves, depth, move, allowed.lengths[option], gain)
