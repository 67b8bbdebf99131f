"""A small drawing of how a table's points change along its column."""

from typing import NamedTuple

from disjunct.rules.records import LineRecord

WIDTH = 200
TOP = 4
BOTTOM = 34  # the labels go below
CHARACTER_WIDTH = 7.7  # of a digit, in the widest common font


class Shape(NamedTuple):
    points: str  # of a polyline
    zero: float  # the height at which a row gets no points
    labels: list[tuple[float, str]]  # where the ranges meet


def shape_of(lines: list[LineRecord]) -> Shape | None:
    """Each range is drawn equally wide. Levels have no shape but that of their bars."""
    ranges = [line for line in lines if line.is_range]
    if len(ranges) < 2:
        return None
    all_points = [0.0, *(points for line in ranges for points in line.points)]
    most = max(all_points)
    reach = most - min(all_points) or 1.0
    width = WIDTH / len(ranges)

    def height(points: float) -> float:
        return round(TOP + (BOTTOM - TOP) * (most - points) / reach, 1)

    corners = []
    for index, line in enumerate(ranges):
        corners.append(f"{index * width:.1f},{height(line.points[0])}")
        corners.append(f"{(index + 1) * width:.1f},{height(line.points[1])}")
    labels = [
        (round(width * (index + 1), 1), line.ends_at) for index, line in enumerate(ranges[:-1])
    ]
    if any(len(text) * CHARACTER_WIDTH > width for _, text in labels):
        labels = []
    return Shape(" ".join(corners), height(0.0), labels)
