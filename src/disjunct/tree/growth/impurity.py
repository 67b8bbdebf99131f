"""How mixed a branch's classes are."""

import math

from disjunct._arrays import Floats
from disjunct._jit import helper
from disjunct.tree.growth.state import (
    HELLINGER,
    WEIGHT_TOLERANCE,
)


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
