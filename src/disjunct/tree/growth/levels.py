"""A nominal column's test: a branch per level, or levels merged into subsets."""

import numpy as np

from disjunct._arrays import Floats, Ints
from disjunct._jit import helper, kernel
from disjunct.tree.growth.impurity import impurity_of, total_of, x_log_x
from disjunct.tree.growth.state import GAIN_TOLERANCE, WEIGHT_TOLERANCE, Recipe, differ, row_of

# With more groups of levels than this, only neighbours in class share are tried for a merge.
ALL_PAIRS_LIMIT = 24
FREE_BRANCHES = 12


@kernel
def weigh_levels(cells: Ints, n_classes: int, weight_of: Floats, recipe: Recipe) -> Floats:
    """The class weights of each level that is present, in the order of the levels."""
    count = 1
    for position in range(1, len(cells)):
        count += differ(cells[position], cells[position - 1], recipe)
    groups, level, previous = np.zeros((count, n_classes)), 0, cells[0]
    for cell in cells:
        level, previous = level + differ(cell, previous, recipe), cell
        groups[level, cell & recipe.class_mask] += weight_of[row_of(cell, recipe)]
    return groups


@helper
def score_groups(
    groups: Floats, known: Floats, table: Floats, recipe: Recipe
) -> tuple[float, float, int]:
    """(Gain times weight, x log x of the branch weights, branches that weigh enough)."""
    gain, spread, heavy = impurity_of(known, known, recipe.criterion, table), 0.0, 0
    for group in range(len(groups)):
        weight = total_of(groups[group])
        gain -= impurity_of(groups[group], known, recipe.criterion, table)
        spread += x_log_x(weight, table)
        heavy += weight >= recipe.min_cases - WEIGHT_TOLERANCE
    return max(gain, 0.0), spread, heavy


@helper
def hellinger_by_chance(groups: Floats, known: Floats) -> float:
    """A bound on the gain (times weight) that uniform gives to the branches beyond the first dozen.

    Gain ratio guards against many-valued columns; Hellinger distance has no such guard.
    """
    branches, classes, scarcity = 0, 0, 0.0
    for group in range(len(groups)):
        branches += total_of(groups[group]) > 0
    for k in range(len(known)):
        if known[k] > WEIGHT_TOLERANCE:
            classes, scarcity = classes + 1, scarcity + 1 / known[k]
    return total_of(known) * max(0, branches - FREE_BRANCHES) * scarcity / (2 * classes)


@kernel
def _by_class_share(groups: Floats) -> Ints:
    """The groups in order of their mean class number, ties in level order (a Shell sort)."""
    order, means = np.empty(len(groups), np.int64), np.zeros(len(groups))
    for group in range(len(groups)):
        order[group] = group
        for k in range(groups.shape[1]):
            means[group] += k * groups[group, k] / total_of(groups[group])
    step = len(order)
    while step > 1:
        step = (step + 1) // 3
        for place in range(step, len(order)):
            while place >= step:
                a, b = order[place - step], order[place]
                if means[a] < means[b] or (means[a] == means[b] and a < b):
                    break
                order[place - step], order[place] = b, a
                place -= step
    return order


@kernel
def merge_levels(
    groups: Floats, known: Floats, node_weight: float, table: Floats, recipe: Recipe
) -> Ints:
    """Merge groups in place, the best pair first, while the gain ratio improves.

    Returns the group that each level ended in; a group that was merged away weighs nothing.
    """
    live, count = _by_class_share(groups), len(groups)
    home, both = np.empty(count, np.int64), np.empty(len(known))
    for level in range(count):
        home[level] = level
    whole = x_log_x(node_weight, table) - x_log_x(node_weight - total_of(known), table)
    gain, spread, heavy = score_groups(groups, known, table, recipe)
    least = recipe.min_cases - WEIGHT_TOLERANCE
    while count > 2:
        # Until two branches weigh enough the test is not allowed, so any merge is a gain.
        best = gain / (whole - spread) + GAIN_TOLERANCE if heavy >= 2 else -1.0
        choice = (-1, -1, 0.0, 0.0, 0)
        for i in range(count - 1):
            for j in range(i + 1, count if count <= ALL_PAIRS_LIMIT else i + 2):
                a, b = groups[live[i]], groups[live[j]]
                for k in range(len(known)):
                    both[k] = a[k] + b[k]
                loss = impurity_of(both, known, recipe.criterion, table)
                new_spread, new_heavy = spread + x_log_x(total_of(both), table), heavy
                new_heavy += total_of(both) >= least
                for part in (a, b):
                    loss -= impurity_of(part, known, recipe.criterion, table)
                    new_spread -= x_log_x(total_of(part), table)
                    new_heavy -= total_of(part) >= least
                ratio = (gain - loss) / (whole - new_spread)
                free = loss <= WEIGHT_TOLERANCE  # the same class shares: no need to look further
                if new_heavy >= min(heavy, 2) and (free or ratio > best):
                    best = np.inf if free else ratio + GAIN_TOLERANCE
                    choice = (i, j, gain - loss, new_spread, new_heavy)
                if best == np.inf:
                    break
            if best == np.inf:
                break
        if choice[0] < 0:
            break
        i, j, gain, spread, heavy = choice
        for k in range(len(known)):
            groups[live[i], k] += groups[live[j], k]
            groups[live[j], k] = 0.0
        home[live[j]] = live[i]
        count -= 1
        for place in range(j, count):
            live[place] = live[place + 1]
    for level in range(len(home)):
        while home[home[level]] != home[level]:
            home[level] = home[home[level]]
    return home


@kernel
def subset_branches(groups: Floats, home: Ints) -> Ints:
    """Number the merged groups, the heaviest first, and return each level's number."""
    heaviest = 0
    for group in range(len(groups)):
        if total_of(groups[group]) > total_of(groups[heaviest]) + WEIGHT_TOLERANCE:
            heaviest = group
    branch, count = np.empty(len(home), np.int64), 1
    for group in range(len(home)):
        if home[group] == group:
            branch[group] = 0 if group == heaviest else count
            count += group != heaviest
    for level in range(len(home)):
        branch[level] = branch[home[level]]
    return branch
