"""Exact nearest-neighbour search.

Queries go down the index in packets of 32 close rows. A box is tested against the whole packet
at once, and a leaf against four of the queries that still need it. In few dimensions most boxes
are skipped; in many, this becomes blocked brute force. float32 only filters: every candidate is
measured again in float64.
"""

from typing import NamedTuple

import numpy as np

from disjunct._arrays import Floats, Ints, Singles
from disjunct._jit import helper, kernel
from disjunct._threads import Threads
from disjunct.neighbors import lanes
from disjunct.neighbors.hvdm import Space
from disjunct.neighbors.index import (
    AXIS,
    CAP,
    FIRST_LEAF,
    HIGH,
    LEFT_CHILD,
    LOW,
    Index,
    aligned,
    build_index,
)
from disjunct.neighbors.lanes import WIDTH

TIE = 1e-12
NOBODY = 2**62  # the row of a neighbour that is yet to be found
# Rounding to float32 moves a point by under 1e-7 of its norm. With the relative part of `widened`,
# this share of a query's squared norm covers what that can do to a squared distance.
SLACK_PER_NORM = 1e-9


class Neighbours(NamedTuple):
    """For each query, rows and squared distances, nearest first and ties by row."""

    rows: Ints
    distances: Floats

    @classmethod
    def within(cls, bounds: Floats, k: int) -> "Neighbours":
        """`k` empty places for each query, open to rows no farther than its bound."""
        return cls(np.full((len(bounds), k), NOBODY), bounds[:, None].repeat(k, 1))

    def to_beat(self, k: int) -> "Neighbours":
        """`k` places, each held by our farthest neighbour until a nearer row takes it."""
        return Neighbours(self.rows[:, -1:].repeat(k, 1), self.distances[:, -1:].repeat(k, 1))


class Packet(NamedTuple):
    """Scratch space for the queries that travel together."""

    points: Singles  # [coordinate, lane]
    reach: Singles  # [lane]: no float32 distance above this can matter
    slack: Floats  # [lane]: what rounding to float32 can add to a distance
    gap_steps: Singles  # [coordinate]: the difference that a gap amounts to
    measured: Singles  # four leaf-wide rows of distances
    pending: Ints


def nearest(space: Space, among: Ints, k: int, queries: Ints | None = None, jobs: int = 1) -> Ints:
    """The k nearest of the ascending rows `among`, for each query (by default, those rows)."""
    index = build_index(space, among, k)
    ordered = index.rows if queries is None else build_index(space, queries, k).rows
    found = improve(
        space, index, ordered, Neighbours.within(np.full(len(ordered), np.inf), k), jobs
    )
    return found.rows[np.argsort(ordered)]


def improve(
    space: Space,
    index: Index,
    queries: Ints,
    found: Neighbours,
    jobs: int = 1,
    *,
    any_will_do: bool = False,
) -> Neighbours:
    """Merge the index's nearer rows into `found`, in place. A row is not its own neighbour.

    With `any_will_do`, a query stops as soon as all of its starting neighbours are beaten.
    """
    n_coordinates = space.points.shape[1]
    with Threads(jobs if len(queries) > 16 * WIDTH else 1) as threads:

        def search(turn: int, _: int) -> None:
            packet = Packet(
                points=aligned(n_coordinates * WIDTH).reshape(n_coordinates, WIDTH),
                reach=aligned(WIDTH),
                slack=np.empty(WIDTH),
                gap_steps=np.sqrt(space.gap_cost).astype(np.float32),
                measured=aligned(4 * WIDTH),
                pending=np.empty(128, np.int64),
            )
            starts = np.arange(turn * WIDTH, len(queries), threads.count * WIDTH)
            # A few packets a call, so that Ctrl-C is heard during a long search.
            for batch in range(0, len(starts), 512):
                chosen = starts[batch : batch + 512]
                _search(space, index, queries, found, packet, chosen, any_will_do)

        threads.share(search, threads.count)
    return found


@helper
def _exact_distance(space: Space, a: int, b: int) -> float:
    total = 0.0
    for axis in range(space.points.shape[1]):
        term = (space.points[a, axis] - space.points[b, axis]) ** 2
        total += space.gap_cost[axis] if np.isnan(term) else term
    return total


@helper
def _insert(found: Neighbours, query: int, row: int, distance: float) -> None:
    """Put a row in its place among a query's neighbours, if it has one."""
    rows, distances = found.rows[query], found.distances[query]
    place = len(rows)
    while place > 0:
        ahead = distances[place - 1]
        if distance > ahead + TIE or (distance >= ahead - TIE and row >= rows[place - 1]):
            break
        place -= 1
        if place + 1 < len(rows):
            rows[place + 1], distances[place + 1] = rows[place], distances[place]
        rows[place], distances[place] = row, distance


@helper
def widened(distance: float, slack: float, n_coordinates: int) -> float:
    """An upper bound on a float32 distance from the exact one, or the other way round."""
    return (distance + TIE) * (1.0002 + 2e-7 * n_coordinates) + slack


@helper
def _needing(space: Space, box: Singles, packet: Packet) -> int:
    """The mask of the queries that are within reach of a box."""
    total = zero = lanes.repeat(0.0)
    for axis in range(len(box)):
        query = lanes.load(packet.points, axis * WIDTH)
        below = lanes.minus(lanes.repeat(box[axis, LOW]), query)
        above = lanes.minus(query, lanes.repeat(box[axis, HIGH]))
        outside = lanes.larger(zero, lanes.larger(below, above))
        if axis >= space.n_complete:
            outside = lanes.smaller(lanes.repeat(box[axis, CAP]), outside)
            outside = lanes.fill_gaps(outside, lanes.repeat(packet.gap_steps[axis]))
        total = lanes.add_square(total, outside)
    return int(lanes.at_most(total, lanes.load(packet.reach, 0)))


@helper
def _measure(space: Space, leaf: Singles, packet: Packet, four: tuple[int, int, int, int]) -> int:
    """Measure a leaf from four queries; return a mask, nonzero if some point is within reach."""
    a = b = c = d = lanes.repeat(0.0)
    for axis in range(space.n_complete):
        points, queries = lanes.load(leaf, axis * WIDTH), packet.points[axis]
        a = lanes.add_square(a, lanes.minus(points, lanes.repeat(queries[np.uint64(four[0])])))
        b = lanes.add_square(b, lanes.minus(points, lanes.repeat(queries[np.uint64(four[1])])))
        c = lanes.add_square(c, lanes.minus(points, lanes.repeat(queries[np.uint64(four[2])])))
        d = lanes.add_square(d, lanes.minus(points, lanes.repeat(queries[np.uint64(four[3])])))
    within = 0
    for i, total in ((0, a), (1, b), (2, c), (3, d)):
        for axis in range(space.n_complete, len(leaf)):
            query = lanes.repeat(packet.points[axis, four[i]])
            step = lanes.minus(lanes.load(leaf, axis * WIDTH), query)
            step = lanes.fill_gaps(step, lanes.repeat(packet.gap_steps[axis]))
            total = lanes.add_square(total, step)
        lanes.store(packet.measured, i * WIDTH, total)
        within |= lanes.at_most(total, lanes.repeat(packet.reach[four[i]]))
    return within


@helper
def _next_four(mask: int) -> tuple[tuple[int, int, int, int], int, int]:
    """A mask's four lowest lanes (the first again where it has fewer), their count, the rest."""
    a = b = c = d = lanes.lowest_bit(mask)
    mask, count = mask & (mask - 1), 1
    b, mask, count = (lanes.lowest_bit(mask), mask & (mask - 1), 2) if mask else (a, 0, count)
    c, mask, count = (lanes.lowest_bit(mask), mask & (mask - 1), 3) if mask else (a, 0, count)
    d, mask, count = (lanes.lowest_bit(mask), mask & (mask - 1), 4) if mask else (a, 0, count)
    return (a, b, c, d), count, mask


@helper
def _load_packet(space: Space, rows: Ints, farthest: Floats, packet: Packet) -> None:
    for lane in range(WIDTH):
        packet.reach[lane] = -1.0
    for lane in range(len(rows)):
        norm = 0.0
        for axis in range(len(packet.points)):
            value = packet.points[axis, lane] = space.points[rows[lane], axis]
            norm += 0.0 if np.isnan(value) else value * value
        packet.slack[lane] = SLACK_PER_NORM * norm
        packet.reach[lane] = widened(farthest[lane], packet.slack[lane], len(packet.points))


@kernel
def _search(
    space: Space,
    index: Index,
    queries: Ints,
    found: Neighbours,
    packet: Packet,
    starts: Ints,
    any_will_do: bool,
) -> None:
    """Search for the packets at `starts`. No row that beats a query's farthest is skipped."""
    to_beat, last = np.empty(WIDTH, np.int64), found.rows.shape[1] - 1
    for start in starts:
        rows = queries[start : start + WIDTH]
        _load_packet(space, rows, found.distances[start:, last], packet)
        for lane in range(len(rows)):
            to_beat[lane] = found.rows[start + lane, last] if any_will_do else -1
        _descend(space, index, rows, start, found, packet, to_beat)


@helper
def _descend(
    space: Space,
    index: Index,
    rows: Ints,
    start: int,
    found: Neighbours,
    packet: Packet,
    to_beat: Ints,
) -> None:
    """Take one packet through the index, the side that most of it lies on first."""
    packet.pending[0], n_pending, last = 0, 1, found.rows.shape[1] - 1
    while n_pending:
        n_pending -= 1
        node = packet.pending[n_pending]
        needing = _needing(space, index.boxes[node], packet)
        left = index.nodes[node, LEFT_CHILD]
        if needing and left:
            query = packet.points[index.nodes[node, AXIS], lanes.lowest_bit(needing)]
            right_first = not query <= index.pivots[node]
            packet.pending[n_pending] = left + 1 - right_first
            packet.pending[n_pending + 1] = left + right_first
            n_pending += 2
            continue
        leaf = index.nodes[node, FIRST_LEAF]
        occupied = (1 << min(WIDTH, index.n_searchable - leaf * WIDTH)) - 1
        while needing:
            four, count, needing = _next_four(needing)
            for i in range(count if _measure(space, index.leaves[leaf], packet, four) else 0):
                lane, measured, left_over = (
                    four[i],
                    lanes.load(packet.measured, i * WIDTH),
                    occupied,
                )
                query = start + lane
                while left_over := left_over & lanes.at_most(
                    measured, lanes.repeat(packet.reach[lane])
                ):
                    row = index.rows[leaf * WIDTH + lanes.lowest_bit(left_over)]
                    left_over &= left_over - 1
                    if row != rows[lane]:
                        _insert(found, query, row, _exact_distance(space, rows[lane], row))
                        farthest, slack = found.distances[query, last], packet.slack[lane]
                        packet.reach[lane] = widened(farthest, slack, len(packet.points))
                        if to_beat[lane] >= 0 and found.rows[query, last] != to_beat[lane]:
                            packet.reach[lane] = -1.0
