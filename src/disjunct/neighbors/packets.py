"""Queries in packets of 32: measured in float32 to filter, and in float64 to decide."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from disjunct._arrays import Floats, Ints, Singles
from disjunct._jit import helper
from disjunct._threads import Threads
from disjunct.neighbors import lanes
from disjunct.neighbors.hvdm import Space
from disjunct.neighbors.index import aligned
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


def in_packets(
    space: Space, n_queries: int, jobs: int, search: Callable[[Packet, Ints], None]
) -> None:
    """Call `search(scratch, the first query of each packet)` until all queries are covered."""
    n_coordinates = space.points.shape[1]
    with Threads(jobs if n_queries > 16 * WIDTH else 1) as threads:

        def work(turn: int, _: int) -> None:
            packet = Packet(
                points=aligned(n_coordinates * WIDTH).reshape(n_coordinates, WIDTH),
                reach=aligned(WIDTH),
                slack=np.empty(WIDTH),
                gap_steps=np.sqrt(space.gap_cost).astype(np.float32),
                measured=aligned(4 * WIDTH),
                pending=np.empty(128, np.int64),
            )
            starts = np.arange(turn * WIDTH, n_queries, threads.count * WIDTH)
            # A few packets a call, so that Ctrl-C is heard during a long search.
            for batch in range(0, len(starts), 512):
                search(packet, starts[batch : batch + 512])

        threads.share(work, threads.count)


@helper
def exact_distance(space: Space, a: int, b: int) -> float:
    total = 0.0
    for axis in range(space.points.shape[1]):
        term = (space.points[a, axis] - space.points[b, axis]) ** 2
        total += space.gap_cost[axis] if np.isnan(term) else term
    return total


@helper
def insert(found: Neighbours, query: int, row: int, distance: float) -> None:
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
def measure(space: Space, leaf: Singles, packet: Packet, four: tuple[int, int, int, int]) -> int:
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
def load_packet(space: Space, rows: Ints, farthest: Floats, packet: Packet) -> None:
    for lane in range(WIDTH):
        packet.reach[lane] = -1.0
    for lane in range(len(rows)):
        norm = 0.0
        for axis in range(len(packet.points)):
            value = packet.points[axis, lane] = space.points[rows[lane], axis]
            norm += 0.0 if np.isnan(value) else value * value
        packet.slack[lane] = SLACK_PER_NORM * norm
        packet.reach[lane] = widened(farthest[lane], packet.slack[lane], len(packet.points))


@helper
def consider(
    space: Space, found: Neighbours, query: int, own: int, row: int, packet: Packet, lane: int
) -> None:
    """Offer `row` as a neighbour to a query, whose own row is `own`, and narrow its reach."""
    insert(found, query, row, exact_distance(space, own, row))
    farthest = found.distances[query, found.rows.shape[1] - 1]
    packet.reach[lane] = widened(farthest, packet.slack[lane], len(packet.points))
