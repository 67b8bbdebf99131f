"""Go through the sets of options that might gain enough, by branch and bound.

A set takes at most one option of each column. It is left unfinished once it is as long as the best
so far, or once it could not gain enough whatever followed.
"""

from typing import NamedTuple

import numpy as np

from disjunct._arrays import Floats, Ints
from disjunct._jit import helper, kernel


class Options(NamedTuple):
    """By column, and then the shortest first. The last three are the set in hand, by depth."""

    moves: Ints
    columns: Ints
    lengths: Floats
    gains: Floats
    starts: Ints  # [column]
    best_gains: Floats  # [column]
    reach: Floats  # [column, count]: the most that so many options gain, from this column on
    taken: Ints
    length_before: Floats
    gain_before: Floats


@kernel
def room_for_options(n_moves: int, n_columns: int) -> Options:
    return Options(
        np.zeros(n_moves, np.int64),
        np.zeros(n_moves, np.int64),
        np.zeros(n_moves),
        np.zeros(n_moves),
        np.zeros(n_columns + 1, np.int64),
        np.zeros(n_columns),
        np.zeros((n_columns + 1, n_columns + 1)),
        np.zeros(n_columns, np.int64),
        np.zeros(n_columns + 1),
        np.zeros(n_columns),
    )


@helper
def begin_column(options: Options, column: int) -> None:
    options.starts[column + 1] = options.starts[column]
    options.best_gains[column] = -np.inf


@helper
def add_option(options: Options, column: int, move: int, length: float, gain: float) -> int:
    """Returns its index."""
    index = options.starts[column + 1]
    options.moves[index] = move
    options.columns[index] = column
    options.lengths[index] = length
    options.gains[index] = gain
    options.best_gains[column] = max(options.best_gains[column], gain)
    options.starts[column + 1] += 1
    return int(index)


@helper
def begin_sets(options: Options, n_columns: int, count: int) -> None:
    """Of `count` options each."""
    reach = options.reach
    for size in range(1, count + 1):
        reach[n_columns, size] = -np.inf
        for column in range(n_columns - 1, -1, -1):
            with_this = options.best_gains[column] + reach[column + 1, size - 1]
            reach[column, size] = max(with_this, reach[column + 1, size])
    options.taken[0] = -1


@helper
def next_set(options: Options, n_columns: int, count: int, need: float, shortest: float) -> bool:
    """Take the next that gains the `need` and is shorter than the `shortest`, if there is one."""
    taken = options.taken
    depth = 0 if taken[0] < 0 else count - 1
    while depth >= 0:
        taken[depth] += 1
        option = taken[depth]
        if option == options.starts[n_columns]:
            depth -= 1
            continue

        column = options.columns[option]
        length = options.length_before[depth] + options.lengths[option]
        others = options.gain_before[depth] + options.reach[column + 1, count - depth - 1]
        if length >= shortest or others + options.best_gains[column] < need:
            taken[depth] = options.starts[column + 1] - 1  # on to the next column
        elif others + options.gains[option] < need:
            last = options.starts[column + 1] - 1
            while option < last and others + options.gains[option + 1] < need:
                option += 1
            taken[depth] = option
        else:
            options.length_before[depth + 1] = length
            if depth + 1 == count:
                return True
            options.gain_before[depth + 1] = options.gain_before[depth] + options.gains[option]
            taken[depth + 1] = options.starts[column + 1] - 1
            depth += 1
    return False
