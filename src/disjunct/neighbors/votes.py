"""Whether a row's neighbours are of its own class, decided without listing them all.

A row is outvoted when enough rivals are nearer than enough of its own class. A quick look among
its own class bounds the search for rivals, and most rows have too few within that bound.
"""

import numpy as np

from disjunct._arrays import Flags, Floats, Ints
from disjunct._threads import map_on_threads
from disjunct.neighbors.bounds import family_bounds, kth_distance_bounds
from disjunct.neighbors.hvdm import Space
from disjunct.neighbors.index import Index, build_index
from disjunct.neighbors.packets import NOBODY, Neighbours
from disjunct.neighbors.search import improve
from disjunct.neighbors.segments import find_segments, improve_along

# From this many coordinates, a loose bound costs more than tightening it does.
MANY_COORDINATES = 12
REACH_QUANTILES = (0.5, 0.75, 0.9)


class Neighbourhood:
    """One index per class, for questions about up to `most_neighbours` neighbours."""

    def __init__(
        self,
        space: Space,
        labels: Ints,
        parents: tuple[Ints, Ints],
        most_neighbours: int,
        jobs: int = 1,
    ) -> None:
        """`parents` are the two rows that each row lies between; a real row's are itself."""
        self.space, self.labels, self.parents, self.jobs = space, labels, parents, jobs
        present = np.flatnonzero(np.bincount(labels)).tolist()

        def build(label: int) -> Index:
            return build_index(space, np.flatnonzero(labels == label), most_neighbours)

        self.indexes = dict(zip(present, map_on_threads(build, present, jobs), strict=True))

    def outvoted(self, label: int, k: int, by_one: bool = False) -> tuple[Ints, Ints]:
        """A class's rows whose k neighbours are mostly rivals, and each one's nearest rival.

        With `by_one`, a single rival among them is enough.
        """
        own, n_rivals = self.indexes[label], 1 if by_one else k // 2 + 1
        n_allies = k + 1 - n_rivals
        rows, bounds = self._bounded(own, n_allies)
        rivals = Neighbours.within(bounds, n_rivals)
        for other, index in self.indexes.items():
            if other == label:
                continue
            if segments := find_segments(self.space, index.rows, self.parents):
                improve_along(self.space, segments, rows, rivals, self.jobs)
            else:
                improve(self.space, index, rows, rivals, self.jobs)
        doubtful = rivals.rows[:, -1] != NOBODY
        rows, rivals = rows[doubtful], Neighbours(rivals.rows[doubtful], rivals.distances[doubtful])
        allies = improve(
            self.space, own, rows, rivals.to_beat(n_allies), self.jobs, any_will_do=True
        )
        lost = allies.rows[:, -1] == rivals.rows[:, -1]
        return rows[lost], rivals.rows[lost, 0]

    def is_nearest(self, rows: Ints, candidates: Ints) -> Flags:
        """Whether each candidate is the nearest neighbour, in any class, of its row."""
        squares = (self.space.points[rows] - self.space.points[candidates]) ** 2
        distances = np.where(np.isnan(squares), self.space.gap_cost, squares).sum(axis=1)
        found = Neighbours.within(distances, 1)
        for index in self.indexes.values():
            improve(self.space, index, rows, found, self.jobs)
        return np.asarray(found.rows[:, 0] == candidates)

    def _bounded(self, own: Index, k: int) -> tuple[Ints, Floats]:
        """A class's rows in the order to search from, and how far their k-th ally can be."""
        rows, bounds = own.rows, kth_distance_bounds(self.space, own, k)
        if self.space.points.shape[1] < MANY_COORDINATES or (self.parents[0][rows] == rows).all():
            return rows, bounds
        bounds = np.minimum(bounds, family_bounds(self.space, rows, self.parents, k))
        # A packet goes wherever its farthest-reaching row must, so such rows travel together.
        edges = np.quantile(bounds, REACH_QUANTILES, method="lower")
        order = np.argsort(np.searchsorted(edges, bounds).astype(np.int8), kind="stable")
        return rows[order], bounds[order]
