"""A tree's branches as conditions, and its leaves as rules."""

from collections.abc import Iterator

import numpy as np

from disjunct.rules.conditions import Levels, Missing, Range, intersection
from disjunct.table.schema import Schema
from disjunct.tree.structure import NONE, Tree

Branch = Range | Levels

# "not in" is harder to read than "in", so it must spare this many levels to be worth using.
NOT_IN_COST = 4


def branch_conditions(tree: Tree) -> dict[int, Branch]:
    """For each node but the root, what its parent's test requires of a row to send it there."""
    levels_of_node: dict[int, set[float]] = {}
    for level, child in zip(tree.route_level.tolist(), tree.route_child.tolist(), strict=True):
        levels_of_node.setdefault(child, set()).add(level)

    conditions: dict[int, Branch] = {}
    for node, parent in enumerate(tree.parent.tolist()[1:], start=1):
        column = int(tree.column[parent])
        threshold = float(tree.threshold[parent])
        is_numeric = not np.isnan(threshold)
        if is_numeric and node == tree.first_child[parent]:
            conditions[node] = Range(column, high=threshold)
        elif is_numeric:
            conditions[node] = Range(column, low=threshold)
        elif node == tree.otherwise[parent]:
            taken = [levels_of_node[other] for other in tree.children(parent) if other != node]
            conditions[node] = Levels(column, frozenset().union(*taken), excluded=True)
        else:
            conditions[node] = Levels(column, frozenset(levels_of_node.get(node, ())))
    return conditions


def leaf_rules(tree: Tree, branches: dict[int, Branch]) -> Iterator[tuple[Branch, ...]]:
    """The rule of each leaf that has training rows, in reading order, merged by column."""
    path: list[dict[int, Branch]] = []  # for each depth, the conditions so far by column
    for node, depth in tree.depth_first():
        conditions = {}
        if depth:
            branch = branches[node]
            conditions = dict(path[depth - 1])
            conditions[branch.column] = intersection(conditions.get(branch.column), branch)
        path[depth:] = [conditions]
        if tree.column[node] == NONE:
            yield tuple(conditions.values())


def shortest(branch: Branch, schema: Schema) -> Branch:
    """A tree knows only the schema's levels, so it may name whichever side has fewer."""
    if not isinstance(branch, Levels):
        return branch
    n_levels = len(schema[branch.column].levels)
    allowance = 0 if branch.excluded else NOT_IN_COST
    if 2 * len(branch.codes) < n_levels + allowance:
        return branch
    others = frozenset[float](range(n_levels)) - branch.codes
    return Levels(branch.column, others, not branch.excluded, branch.or_missing)


def without_infinity(branch: Branch) -> Branch | Missing:
    """scikit-learn parts the missing values from all others with a threshold of infinity."""
    if isinstance(branch, Range) and branch.low == np.inf:
        return Missing(branch.column)
    if isinstance(branch, Range) and not branch.bounds():
        return Missing(branch.column, present=True)
    return branch


def readable(branch: Branch, schema: Schema) -> Branch | Missing:
    return without_infinity(shortest(branch, schema))
