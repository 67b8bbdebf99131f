"""Search among SMOTE rows through their parents, for when boxes no longer prune.

For a row s at t between parents a and b, d²(q, s) = (1 - t) d²(q, a) + t d²(q, b) - sag, where
sag = t (1 - t) d²(a, b). So a query need only be measured against the few real rows, and s can
be near only if its nearer parent is within the sag of being so.
"""

from typing import NamedTuple

import numpy as np

from disjunct._arrays import Floats, Ints, Singles
from disjunct._jit import helper, kernel
from disjunct.neighbors import lanes
from disjunct.neighbors.hvdm import Space
from disjunct.neighbors.index import aligned
from disjunct.neighbors.lanes import WIDTH
from disjunct.neighbors.packets import (
    Neighbours,
    Packet,
    consider,
    in_packets,
    load_packet,
    measure,
)

# With fewer coordinates or fewer rows per parent than this, the index is the faster way.
LEAST_COORDINATES, LEAST_ROWS_PER_PARENT = 20, 5
OFF_THE_LINE = 1e-18
SAG_MARGIN = 1.01  # covers the relative error of float32 distances


class Segments(NamedTuple):
    """Each row is listed under both parents: entries starts[p]:starts[p + 1] are parent p's."""

    parents: Singles  # [leaf, coordinate, lane]
    most_sag: Singles  # [parent]
    starts: Ints
    row: Ints
    other: Ints  # its other parent
    along: Floats  # how far it lies toward that one
    sag: Floats


def find_segments(space: Space, rows: Ints, parents: tuple[Ints, Ints]) -> Segments | None:
    """None where this search would not pay, or where rounding, levels or gaps bend the lines."""
    n_coordinates = space.points.shape[1]
    if not LEAST_COORDINATES <= n_coordinates == space.n_complete:
        return None
    first, second = parents[0][rows], parents[1][rows]
    real = np.sort(rows[first == rows])
    along, sag = np.empty(len(rows)), np.empty(len(rows))
    if len(rows) < LEAST_ROWS_PER_PARENT * len(real):
        return None
    if not _locate(space.points, rows, first, second, along, sag):
        return None
    first, second, twice = (
        np.searchsorted(real, first),
        np.searchsorted(real, second),
        first != second,
    )
    owner = np.concatenate([first, second[twice]])
    order, size = np.argsort(owner), -(-len(real) // WIDTH) * WIDTH
    starts = np.searchsorted(owner[order], np.arange(len(real) + 1))
    sag = SAG_MARGIN * np.concatenate([sag, sag[twice]])[order]
    leaves, most_sag = (
        aligned(size * n_coordinates).reshape(-1, n_coordinates, WIDTH),
        aligned(size),
    )
    leaves[:] = (
        space.points[np.resize(real, size)].reshape(-1, WIDTH, n_coordinates).transpose(0, 2, 1)
    )
    most_sag[: len(real)] = np.maximum.reduceat(sag, starts[:-1])
    return Segments(
        parents=leaves,
        most_sag=most_sag,
        starts=starts,
        row=np.concatenate([rows, rows[twice]])[order],
        other=np.concatenate([second, first[twice]])[order],
        along=np.concatenate([along, 1 - along[twice]])[order],
        sag=sag,
    )


def improve_along(
    space: Space, segments: Segments, queries: Ints, found: Neighbours, jobs: int
) -> None:
    """Merge the nearer rows into `found`, in place. No query may be among the segments' rows."""

    def search(packet: Packet, starts: Ints) -> None:
        distances = aligned(4 * len(segments.most_sag)).reshape(4, -1)
        _search(space, segments, queries, found, packet, starts, distances)

    in_packets(space, len(queries), jobs, search)


@kernel
def _locate(
    points: Floats, rows: Ints, first: Ints, second: Ints, along: Floats, sag: Floats
) -> bool:
    """Find each row's place between its parents; False if one is not on that segment."""
    for i in range(len(rows)):
        point, a, b = points[rows[i]], points[first[i]], points[second[i]]
        length, projection, off = 0.0, 0.0, 0.0
        for axis in range(len(point)):
            length += (b[axis] - a[axis]) ** 2
            projection += (b[axis] - a[axis]) * (point[axis] - a[axis])
        t = min(1.0, max(0.0, projection / length)) if length > 0 else 0.0
        for axis in range(len(point)):
            off += (a[axis] + t * (b[axis] - a[axis]) - point[axis]) ** 2
        if off > OFF_THE_LINE:
            return False
        along[i], sag[i] = t, t * (1 - t) * length
    return True


@kernel
def _search(
    space: Space,
    segments: Segments,
    queries: Ints,
    found: Neighbours,
    packet: Packet,
    starts: Ints,
    distances: Singles,
) -> None:
    """Measure four queries at a time against every parent, then follow the promising ones."""
    for start in starts:
        rows = queries[start : start + WIDTH]
        load_packet(space, rows, found.distances[start:, found.rows.shape[1] - 1], packet)
        for lane in range(0, len(rows), 4):
            for leaf in range(len(segments.parents)):
                measure(space, segments.parents[leaf], packet, (lane, lane + 1, lane + 2, lane + 3))
                for i in range(4):
                    measured = lanes.load(packet.measured, i * WIDTH)
                    lanes.store(distances, i * distances.shape[1] + leaf * WIDTH, measured)
            for i in range(min(4, len(rows) - lane)):
                query = start + lane + i
                _follow(space, segments, distances[i], found, query, queries[query], packet)


@helper
def _follow(
    space: Space,
    segments: Segments,
    distances: Singles,
    found: Neighbours,
    query: int,
    own: int,
    packet: Packet,
) -> None:
    """Offer each row once, from its nearer parent. The nearest go first, to narrow the reach."""
    lane, least = query % WIDTH, lanes.repeat(np.inf)
    for offset in range(0, len(distances), WIDTH):
        least = lanes.smaller(least, lanes.load(distances, offset))
    lanes.store(packet.measured, 0, least)
    nearest = packet.measured[0]
    for place in range(1, WIDTH):
        nearest = min(nearest, packet.measured[place])

    for is_first_pass in (True, False):
        for offset in range(0, len(distances), WIDTH):
            direct = lanes.load(distances, offset)
            closest = lanes.at_most(direct, lanes.repeat(nearest))
            bound = lanes.minus(direct, lanes.load(segments.most_sag, offset))
            promising = lanes.at_most(bound, lanes.repeat(packet.reach[lane]))
            promising &= closest if is_first_pass else ~closest
            promising &= (1 << min(WIDTH, len(segments.starts) - 1 - offset)) - 1
            while promising:
                parent = offset + lanes.lowest_bit(promising)
                promising &= promising - 1
                for entry in range(segments.starts[parent], segments.starts[parent + 1]):
                    other = segments.other[np.uint64(entry)]
                    near, far = distances[parent], distances[np.uint64(other)]
                    estimate = near + segments.along[np.uint64(entry)] * (far - near)
                    within = estimate - segments.sag[np.uint64(entry)] <= packet.reach[lane]
                    if within and (near < far or (near == far and parent <= other)):
                        consider(space, found, query, own, segments.row[entry], packet, lane)
