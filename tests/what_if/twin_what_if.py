"""The plain twin of the what-if: try every combination of training's values on the card."""

from itertools import product

import numpy as np
import pandas as pd


def mid_rank(cells, value):
    """Between two values of training, it runs evenly."""
    shares = cells.value_counts(normalize=True).sort_index()
    return np.interp(value, shares.index, shares.cumsum() - shares / 2)


def length_of_move(training, before, after):
    known = training.dropna()
    if not pd.api.types.is_numeric_dtype(known):
        return 1 - (known == after).mean()
    if pd.isna(before):
        return 1 + abs(mid_rank(known, after) - 0.5)
    return abs(mid_rank(known, after) - mid_rank(known, before))


def is_allowed(can_change, before, after):
    if can_change is None:
        return True
    if can_change in ("up", "down"):
        return after > before if can_change == "up" else after < before
    return can_change[0] <= after <= can_change[1]


def size_of_change(training, before, after):
    """The columns that differ, and their length."""
    changed = [
        name for name in before.index if pd.notna(after[name]) and after[name] != before[name]
    ]
    lengths = [length_of_move(training[name], before[name], after[name]) for name in changed]
    return len(changed), sum(lengths)


def smallest_change(is_flagged, training, row, can_change):
    """Its size, or None. `can_change` has every column that may change."""
    choices = []
    for name, limit in can_change.items():
        values = [each for each in training[name].dropna().unique() if each != row[name]]
        moves = [
            (value, 1, length_of_move(training[name], row[name], value))
            for value in values
            if is_allowed(limit, row[name], value)
        ]
        choices.append([(row[name], 0, 0.0), *moves])
    combinations = list(product(*choices))
    tried = pd.DataFrame([row.to_dict()] * len(combinations))
    for place, name in enumerate(can_change):
        tried[name] = [each[place][0] for each in combinations]
    sizes = [
        (sum(count for _, count, _ in each), sum(length for _, _, length in each))
        for each, flagged in zip(combinations, is_flagged(tried), strict=True)
        if not flagged
    ]
    return min(sizes, default=None)
