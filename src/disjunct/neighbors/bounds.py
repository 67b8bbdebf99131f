"""Quick upper bounds on the distance from each indexed row to its k-th nearest neighbour."""

import numpy as np

from disjunct._arrays import Floats, Ints, Singles
from disjunct._jit import helper, kernel
from disjunct.neighbors import lanes
from disjunct.neighbors.hvdm import Space
from disjunct.neighbors.index import Index, aligned
from disjunct.neighbors.lanes import WIDTH
from disjunct.neighbors.packets import SLACK_PER_NORM, Neighbours, exact_distance, insert, widened

LEAVES_EACH_SIDE = 1


def kth_distance_bounds(space: Space, index: Index, k: int) -> Floats:
    """Squared, in the order of `index.rows`, from the rows in the same and the adjacent leaves."""
    bounds = np.empty(len(index.rows))
    gap_steps = np.sqrt(space.gap_cost).astype(np.float32)
    _bound_leaves(index, gap_steps, space.n_complete, aligned((k + 2) * WIDTH), bounds)
    # A row that was set aside has more than k copies, at the distance that its gaps alone make.
    repeats = space.points[index.rows[index.n_searchable :]]
    bounds[index.n_searchable :] = (np.isnan(repeats) * space.gap_cost).sum(axis=1) * (1 + 1e-9)
    return bounds


def family_bounds(space: Space, rows: Ints, parents: tuple[Ints, Ints], k: int) -> Floats:
    """Squared, from each row's parents and children; infinite where it has fewer than k."""
    found = Neighbours.within(np.full(len(space.points), np.inf), k)
    _meet_parents(space, np.sort(rows), *parents, found)
    return np.asarray(found.distances[rows, -1])


@kernel
def _meet_parents(space: Space, rows: Ints, first: Ints, second: Ints, found: Neighbours) -> None:
    for row in rows:
        for parent in (first[row], row if second[row] == first[row] else second[row]):
            if parent != row:
                distance = exact_distance(space, row, parent)
                insert(found, row, parent, distance)
                insert(found, parent, row, distance)


@helper
def _keep_smallest(
    leaf: Singles, other: Singles, count: int, gap_steps: Singles, n_complete: int, kept: Singles
) -> None:
    """Merge the distances to `other`'s points into `kept`, which holds each lane's smallest."""
    for point in range(count):
        total = lanes.repeat(0.0)
        for axis in range(len(leaf)):
            step = lanes.minus(lanes.load(leaf, axis * WIDTH), lanes.repeat(other[axis, point]))
            if axis >= n_complete:
                step = lanes.fill_gaps(step, lanes.repeat(gap_steps[axis]))
            total = lanes.add_square(total, step)
        for place in range(0, len(kept), WIDTH):
            held = lanes.load(kept, place)
            lanes.store(kept, place, lanes.smaller(held, total))
            total = lanes.larger(held, total)


@kernel
def _bound_leaves(
    index: Index, gap_steps: Singles, n_complete: int, scratch: Singles, bounds: Floats
) -> None:
    """A row meets itself too, so the k + 1 smallest distances are kept."""
    kept, norms, n_leaves = scratch[WIDTH:], scratch[:WIDTH], len(index.leaves)
    for number in range(n_leaves):
        leaf, norm = index.leaves[number], lanes.repeat(0.0)
        for place in range(0, len(kept), WIDTH):
            lanes.store(kept, place, lanes.repeat(np.inf))
        for other in range(
            max(0, number - LEAVES_EACH_SIDE), min(n_leaves, number + LEAVES_EACH_SIDE + 1)
        ):
            count = min(WIDTH, index.n_searchable - other * WIDTH)
            _keep_smallest(leaf, index.leaves[other], count, gap_steps, n_complete, kept)
        for axis in range(len(leaf)):
            norm = lanes.add_square(
                norm, lanes.fill_gaps(lanes.load(leaf, axis * WIDTH), lanes.repeat(0.0))
            )
        lanes.store(norms, 0, norm)
        for lane in range(min(WIDTH, index.n_searchable - number * WIDTH)):
            slack = SLACK_PER_NORM * norms[lane]
            bounds[number * WIDTH + lane] = widened(
                kept[len(kept) - WIDTH + lane], slack, len(leaf)
            )
