"""Exact nearest-neighbour search.

Queries go down the index in packets of 32 close rows. A box is tested against the whole packet
at once, and a leaf against four of the queries that still need it. In few dimensions most boxes
are skipped; in many, this becomes blocked brute force. float32 only filters: every candidate is
measured again in float64.
"""

import numpy as np

from disjunct._arrays import Ints, Singles
from disjunct._jit import helper, kernel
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
    build_index,
)
from disjunct.neighbors.lanes import WIDTH
from disjunct.neighbors.packets import (
    Neighbours,
    Packet,
    consider,
    in_packets,
    load_packet,
    measure,
)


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

    def search(packet: Packet, starts: Ints) -> None:
        _search(space, index, queries, found, packet, starts, any_will_do)

    in_packets(space, len(queries), jobs, search)
    return found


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
def _next_four(mask: int) -> tuple[tuple[int, int, int, int], int, int]:
    """A mask's four lowest lanes (the first again where it has fewer), their count, the rest."""
    a = b = c = d = lanes.lowest_bit(mask)
    mask, count = mask & (mask - 1), 1
    b, mask, count = (lanes.lowest_bit(mask), mask & (mask - 1), 2) if mask else (a, 0, count)
    c, mask, count = (lanes.lowest_bit(mask), mask & (mask - 1), 3) if mask else (a, 0, count)
    d, mask, count = (lanes.lowest_bit(mask), mask & (mask - 1), 4) if mask else (a, 0, count)
    return (a, b, c, d), count, mask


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
        load_packet(space, rows, found.distances[start:, last], packet)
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
            for i in range(count if measure(space, index.leaves[leaf], packet, four) else 0):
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
                        consider(space, found, query, rows[lane], row, packet, lane)
                        if to_beat[lane] >= 0 and found.rows[query, last] != to_beat[lane]:
                            packet.reach[lane] = -1.0
