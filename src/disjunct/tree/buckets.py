"""Order a node's weighted rows by the branch that each takes, for pruning."""

from typing import NamedTuple

import numpy as np

from disjunct._arrays import Floats, Ints
from disjunct._jit import helper
from disjunct.table.table import Table
from disjunct.tree.route import child_of_level
from disjunct.tree.structure import Tree


class Buckets(NamedTuple):
    """Scratch space for sorting rows by branch. Bucket 0 holds the rows with a gap."""

    of_row: Ints
    rows: Ints
    weights: Floats
    used: Ints
    end: Ints
    weight: Floats


def empty_buckets(table: Table) -> Buckets:
    n_rows, n_buckets = table.n_rows, int(table.n_levels.max()) + 3
    return Buckets(
        of_row=np.empty(n_rows, np.int64),
        rows=np.empty(n_rows, np.int64),
        weights=np.empty(n_rows),
        used=np.zeros(n_buckets, np.int64),
        end=np.zeros(n_buckets, np.int64),
        weight=np.zeros(n_buckets),
    )


@helper
def sort_by_branch(
    tree: Tree, node: int, cells: Floats, rows: Ints, weights: Floats, buckets: Buckets
) -> int:
    """Order the rows by bucket, gaps first, and return how many buckets are in use.

    A row's bucket is 1 + its branch or, at a test with a branch per level, 1 + its level.
    """
    threshold, n_used = tree.threshold[node], 1
    for i in range(len(rows)):
        value = cells[np.uint64(rows[i])]
        if np.isnan(value):
            bucket = 0
        elif not np.isnan(threshold):
            bucket = 1 + (value > threshold)
        elif tree.subsets:
            bucket = 1 + child_of_level(tree, node, int(value)) - tree.first_child[node]
        else:
            bucket = 1 + int(value)
        if buckets.end[bucket] == 0 and bucket > 0:
            buckets.used[n_used] = bucket
            n_used += 1
        buckets.of_row[i], buckets.rows[i], buckets.weights[i] = bucket, rows[i], weights[i]
        buckets.end[bucket] += 1
        buckets.weight[bucket] += weights[i]
    start = 0
    for bucket in buckets.used[:n_used]:
        start, buckets.end[bucket] = start + buckets.end[bucket], start
    for i in range(len(rows)):
        place = np.uint64(buckets.end[buckets.of_row[i]])
        rows[place], weights[place] = buckets.rows[i], buckets.weights[i]
        buckets.end[buckets.of_row[i]] += 1
    return n_used


@helper
def sort_by_side(
    threshold: float, cells: Floats, rows: Ints, weights: Floats, buckets: Buckets
) -> int:
    """`sort_by_branch` for a cut with no gaps, in which no row waits for the one before it."""
    for i in range(len(rows)):
        buckets.of_row[i] = cells[np.uint64(rows[i])] > threshold
    n_left, left, right = 0, 0.0, 0.0
    for i in range(len(rows)):
        row, weight, above = rows[i], weights[i], buckets.of_row[i]
        rows[np.uint64(n_left)] = buckets.rows[np.uint64(i - n_left)] = row
        weights[np.uint64(n_left)] = buckets.weights[np.uint64(i - n_left)] = weight
        n_left += 1 - above
        left += weight * (1 - above)
        right += weight * above
    for i in range(len(rows) - n_left):
        rows[np.uint64(n_left + i)] = buckets.rows[i]
        weights[np.uint64(n_left + i)] = buckets.weights[i]
    n_used = 1
    for bucket, start, end, weight in ((1, 0, n_left, left), (2, n_left, len(rows), right)):
        if end > start:
            buckets.used[n_used], buckets.end[bucket], buckets.weight[bucket] = bucket, end, weight
            n_used += 1
    return n_used
