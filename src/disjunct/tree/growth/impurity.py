"""How mixed a branch's classes are."""

import math

import numpy as np

from disjunct._arrays import Floats
from disjunct._jit import helper
from disjunct.tree.growth.state import HELLINGER, WEIGHT_TOLERANCE


@helper
def x_log_x(x: float, table: Floats) -> float:
    whole = int(x)
    if whole == x and 0 <= whole < len(table):
        return float(table[whole])
    return x * math.log2(x) if x > 0 else 0.0


@helper
def total_of(weights: Floats) -> float:
    total = 0.0
    for k in range(len(weights)):
        total += weights[k]
    return total


@helper
def impurity_of(weights: Floats, known: Floats, criterion: int, table: Floats) -> float:
    """What one branch leaves unexplained: its entropy, or its classes' overlap, times weight."""
    total, parts = 0.0, 0.0
    if criterion != HELLINGER:
        for k in range(len(weights)):
            total += weights[k]
            parts += x_log_x(weights[k], table)
        return x_log_x(total, table) - parts
    present = 0
    for k in range(len(weights)):
        present += known[k] > WEIGHT_TOLERANCE
        if weights[k] > WEIGHT_TOLERANCE:
            total += math.sqrt(weights[k] / known[k])
            parts += weights[k] / known[k]
    return total_of(known) * (total * total - parts) / max(1, present * (present - 1))


@helper
def impurity_of_pair(
    a: float, b: float, known: Floats, criterion: int, counts: bool, table: Floats
) -> float:
    """`impurity_of` for two classes, in registers. `counts` says that a and b count rows."""
    if criterion == HELLINGER:
        if min(a, b) <= WEIGHT_TOLERANCE:
            return 0.0
        return float((known[0] + known[1]) * math.sqrt(a / known[0] * b / known[1]))
    if counts:
        m, n = np.uint64(int(a)), np.uint64(int(b))
        return float(table[m + n] - (table[m] + table[n]))
    return x_log_x(a + b, table) - (x_log_x(a, table) + x_log_x(b, table))
