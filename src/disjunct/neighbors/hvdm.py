"""HVDM, as coordinates in which it is a Euclidean distance with a fixed cost for gaps."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from disjunct._arrays import Floats
from disjunct.table.table import Table

BLOCK_CELLS = 65_536


class Space(NamedTuple):
    """Rows as points. Where either point is NaN, a coordinate adds its `gap_cost` instead."""

    points: Floats  # [row, coordinate]
    gap_cost: Floats
    n_complete: int  # the first coordinates, which have no gaps


@dataclass(frozen=True, eq=False)
class Hvdm:
    """Scales and level probabilities, learned from real training rows."""

    centres: Floats
    scales: Floats  # standard deviations; infinite for a constant column
    levels: dict[int, Floats]  # by nominal column: [level, coordinate], then a row for gaps

    @classmethod
    def fit(cls, table: Table) -> "Hvdm":
        spreads = table.spreads()
        return cls(
            centres=np.array([_centre(column) for column in table.values]),
            scales=np.where(spreads > 0, spreads, np.inf),
            levels={c: _level_points(table, c) for c in np.flatnonzero(table.n_levels).tolist()},
        )

    def embed(self, values: Floats) -> Space:
        """Place the rows of `values[column, row]`."""
        axes: list[tuple[Floats, float, float, float]] = []  # cells, centre, scale, gap cost
        for column, cells in enumerate(values):
            if (points := self.levels.get(column)) is None:
                # The unit is four deviations. Quarters of the cells cannot overflow, as it could.
                axes.append((cells / 4, self.centres[column] / 4, self.scales[column], 1.0))
            else:
                codes = np.where(np.isnan(cells), -1, cells).astype(np.int64)
                axes += [(shares[codes], 0.0, 1.0, 1 / points.shape[1]) for shares in points.T]
        has_gaps = [bool(np.isnan(cells.min())) for cells, *_ in axes]
        axes = [axes[place] for place in np.argsort(has_gaps, kind="stable")]
        points = np.empty((values.shape[1], len(axes)))
        block = max(BLOCK_CELLS // len(axes), 4_096)
        for start in range(0, len(points), block):  # a block of points stays in the cache
            for place, (cells, centre, scale, _) in enumerate(axes):
                np.divide(
                    cells[start : start + block] - centre,
                    scale,
                    out=points[start : start + block, place],
                )
        return Space(points, np.array([axis[3] for axis in axes]), has_gaps.count(False))


def _centre(column: Floats) -> float:
    """A typical value: distances do not depend on it, but float32 precision does."""
    sample = column[:: len(column) // 64 + 1]
    known = sample[~np.isnan(sample)]
    return float((known / 128).mean() * 128) if len(known) else 0.0  # a plain sum could overflow


def _level_points(table: Table, column: int) -> Floats:
    """P(class | level). A level without training rows is as unknown as a gap."""
    known = ~np.isnan(table.values[column])
    cells = table.values[column, known].astype(np.int64) * table.n_classes + table.labels[known]
    counts = np.bincount(cells, minlength=(table.n_levels[column] + 1) * table.n_classes)
    counts = counts.reshape(-1, table.n_classes)
    with np.errstate(invalid="ignore"):
        shares: Floats = counts / counts.sum(axis=1, keepdims=True)
    # Two shares that sum to 1 lie on a line, so one coordinate gives the same distances.
    return np.sqrt(2) * shares[:, 1:] if table.n_classes == 2 else shares
