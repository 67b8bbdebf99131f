"""Which columns decide whether a rule holds of a row.

If `a and b` holds, both do. If it does not, only those that fail. Of `a or b` that holds, only the
branches that apply. In general, a condition decides if it has the rule's own truth, and so has
every part of the rule around it.
"""

import numpy as np

from disjunct._arrays import Flags, Floats
from disjunct.rules.conditions import Either, Rule, holds

Path = tuple[Rule, ...]  # the parts of a rule around one condition, and last the condition itself


def paths_by_column(rule: Rule) -> dict[int, list[Path]]:
    paths: dict[int, list[Path]] = {}
    for condition in rule:
        if not isinstance(condition, Either):
            paths.setdefault(condition.column, []).append(((condition,),))
            continue
        for option in condition.options:
            for column, inner_paths in paths_by_column(option).items():
                own = [((condition,), option, *path) for path in inner_paths]
                paths.setdefault(column, []).extend(own)
    return paths


def deciders(rule: Rule, values: Floats) -> dict[int, Flags]:
    """For each of the rule's columns, [row]: whether it decides. At least one always does."""
    truth = holds(rule, values)
    found = {}
    for column, paths in paths_by_column(rule).items():
        agree = [np.all([holds(part, values) == truth for part in path], axis=0) for path in paths]
        found[column] = np.any(agree, axis=0)
    return found
