"""Find each row's fewest and shortest moves that gain enough, by branch and bound.

All sets of one move are tried, then all of two, and so on. A set is left unfinished once it is as
long as the best so far, or once it could not gain enough whatever followed.

Where a rule joins columns, gains do not add up. The search then goes by each move's hope: a figure
such that no set gains more than the sum of its hopes. Only a full set gets its exact gain.
"""

from typing import NamedTuple

import numpy as np

from disjunct._arrays import Flags, Floats, Ints
from disjunct._jit import helper, kernel

NO_MOVE = -1


class Menu(NamedTuple):
    """The moves of all named columns, one column's after another's."""

    ranks: Floats
    points: Floats  # of risk, from the rules that are on its column alone
    kinds: Ints  # moves that share one are alike to every joint rule
    is_joint: Flags  # [column]: whether any such rule reads it
    table_starts: Ints  # [joint rule]: where its table begins, among a row's `gains`
    offsets: Ints  # [move, joint rule]: what the move adds to its position in that table
    hope_places: Ints  # [move, joint rule]: the move's position among a row's `hopes`


class Cases(NamedTuple):
    """The rows. Arrays are by [row, column] unless they say otherwise."""

    needs: Floats  # [row]: the points that it must lose
    points: Floats
    ranks: Floats
    extra_lengths: Floats
    firsts: Ints  # of the moves that are allowed
    middles: Ints  # the first of those that ranks above the row
    stops: Ints
    gains: Floats  # [row, position]
    hopes: Floats  # [row, position]


class _Options(NamedTuple):
    """One row's moves that are worth trying: by column, and then the shortest first."""

    moves: Ints
    columns: Ints
    lengths: Floats
    gains: Floats  # from the rules on its column alone
    hopes: Floats  # from all rules
    starts: Ints  # [column]
    best_hopes: Floats  # [column]
    reach: Floats  # [column, count]: the most to hope of so many moves, from this column on


class _Path(NamedTuple):
    """A set of moves in the making. Arrays are by depth, and sums are of the moves before it."""

    options: Ints
    lengths: Floats
    hopes: Floats


@kernel
def best_moves(menu: Menu, cases: Cases) -> tuple[Ints, Floats]:
    """[row, column]: its move in the menu, or NO_MOVE. [row]: their length, or infinity."""
    n_rows, n_columns = cases.points.shape
    n_moves = len(menu.ranks)
    options = _Options(
        np.zeros(n_moves, np.int64),
        np.zeros(n_moves, np.int64),
        np.zeros(n_moves),
        np.zeros(n_moves),
        np.zeros(n_moves),
        np.zeros(n_columns + 1, np.int64),
        np.zeros(n_columns),
        np.zeros((n_columns + 1, n_columns + 1)),
    )
    path = _Path(np.zeros(n_columns, np.int64), np.zeros(n_columns), np.zeros(n_columns))
    best_gains = np.zeros(n_moves)
    chosen = np.full((n_rows, n_columns), NO_MOVE)
    lengths = np.zeros(n_rows)
    for row in range(n_rows):
        for column in range(n_columns):
            _list_options(menu, cases, row, column, best_gains, options)
        _fill_reach(options)
        for count in range(1, n_columns + 1):
            lengths[row] = _shortest_set(menu, cases, row, count, options, path, chosen)
            if lengths[row] < np.inf:
                break
    return chosen, lengths


@helper
def _list_options(
    menu: Menu, cases: Cases, row: int, column: int, best_gains: Floats, options: _Options
) -> None:
    """Walk outward from the row, and list each move that gains more than its kind so far."""
    first = cases.firsts[row, column]
    stop = cases.stops[row, column]
    for move in range(first, stop):
        best_gains[menu.kinds[move]] = -np.inf if menu.is_joint[column] else 0.0

    rank = cases.ranks[row, column]
    above = cases.middles[row, column]
    below = above - 1
    n_options = options.starts[column]
    options.best_hopes[column] = -np.inf
    while below >= first or above < stop:
        if above == stop or (
            below >= first and rank - menu.ranks[below] < menu.ranks[above] - rank
        ):
            move = below
            below -= 1
        else:
            move = above
            above += 1
        gain = cases.points[row, column] - menu.points[move]
        if gain <= best_gains[menu.kinds[move]]:
            continue
        best_gains[menu.kinds[move]] = gain

        hope = gain
        for rule in range(len(menu.table_starts)):
            hope += cases.hopes[row, menu.hope_places[move, rule]]
        options.moves[n_options] = move
        options.columns[n_options] = column
        options.lengths[n_options] = abs(menu.ranks[move] - rank) + cases.extra_lengths[row, column]
        options.gains[n_options] = gain
        options.hopes[n_options] = hope
        options.best_hopes[column] = max(options.best_hopes[column], hope)
        n_options += 1
    options.starts[column + 1] = n_options


@helper
def _fill_reach(options: _Options) -> None:
    n_columns = len(options.best_hopes)
    reach = options.reach
    for count in range(1, n_columns + 1):
        reach[n_columns, count] = -np.inf
        for column in range(n_columns - 1, -1, -1):
            with_this = options.best_hopes[column] + reach[column + 1, count - 1]
            reach[column, count] = max(with_this, reach[column + 1, count])


@helper
def _shortest_set(
    menu: Menu, cases: Cases, row: int, count: int, options: _Options, path: _Path, chosen: Ints
) -> float:
    """Of so many moves. Puts it in `chosen` and returns its length, if there is one."""
    need = cases.needs[row]
    n_options = options.starts[len(options.best_hopes)]
    shortest = np.inf
    depth = 0
    path.options[0] = -1
    while depth >= 0:
        path.options[depth] += 1
        option = path.options[depth]
        if option == n_options:
            depth -= 1
            continue

        column = options.columns[option]
        length = path.lengths[depth] + options.lengths[option]
        others = path.hopes[depth] + options.reach[column + 1, count - depth - 1]
        if length >= shortest or others + options.best_hopes[column] < need:
            path.options[depth] = options.starts[column + 1] - 1  # on to the next column
        elif others + options.hopes[option] < need:
            continue
        elif depth + 1 < count:
            path.lengths[depth + 1] = length
            path.hopes[depth + 1] = path.hopes[depth] + options.hopes[option]
            path.options[depth + 1] = options.starts[column + 1] - 1
            depth += 1
        elif _exact_gain(menu, cases, row, count, options, path) >= need:
            shortest = length
            for each in range(len(options.best_hopes)):
                chosen[row, each] = NO_MOVE
            for each in range(count):
                chosen[row, options.columns[path.options[each]]] = options.moves[path.options[each]]
    return shortest


@helper
def _exact_gain(
    menu: Menu, cases: Cases, row: int, count: int, options: _Options, path: _Path
) -> float:
    gain = 0.0
    for depth in range(count):
        gain += options.gains[path.options[depth]]
    for rule in range(len(menu.table_starts)):
        position = menu.table_starts[rule]
        for depth in range(count):
            position += menu.offsets[options.moves[path.options[depth]], rule]
        gain += cases.gains[row, position]
    return gain
