"""HVDM, as coordinates in which it is a Euclidean distance with a fixed cost for gaps."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from disjunct._arrays import Floats
from disjunct.data.table import Table


class Space(NamedTuple):
    """Rows as points. Where either point is NaN, a coordinate adds its `gap_cost` instead."""

    points: Floats  # [row, coordinate]
    gap_cost: Floats
    n_complete: int  # the first coordinates, which have no gaps


@dataclass(frozen=True, eq=False)
class Hvdm:
    """Scales and level probabilities, learned from real training rows."""

    centres: Floats
    scales: Floats  # four standard deviations; infinite for a constant column
    levels: dict[int, Floats]  # by nominal column: [level, coordinate], then a row for gaps

    @classmethod
    def fit(cls, table: Table) -> "Hvdm":
        spreads = table.spreads()
        return cls(
            centres=np.array([_centre(column) for column in table.values]),
            scales=np.where(spreads > 0, 4 * spreads, np.inf),
            levels={int(c): _level_points(table, c) for c in np.flatnonzero(table.n_levels)},
        )

    def embed(self, values: Floats) -> Space:
        """Place the rows of `values[column, row]`."""
        numeric = [column for column in range(len(values)) if column not in self.levels]
        coordinates = values[numeric]
        coordinates -= self.centres[numeric, None]
        coordinates /= self.scales[numeric, None]
        blocks, gap_cost = [coordinates], [1.0] * len(numeric)
        for column, points in self.levels.items():
            codes = np.where(np.isnan(values[column]), -1, values[column]).astype(np.int64)
            blocks.append(points.T.take(codes, axis=1))
            gap_cost += [1 / points.shape[1]] * points.shape[1]
        coordinates = np.concatenate(blocks) if self.levels else coordinates
        has_gaps = np.isnan(coordinates.min(axis=1))
        order = np.argsort(has_gaps, kind="stable")
        coordinates = coordinates[order] if has_gaps.any() else coordinates
        return Space(coordinates.T.copy(), np.array(gap_cost)[order], int((~has_gaps).sum()))


def _centre(column: Floats) -> float:
    """A typical value: distances do not depend on it, but float32 precision does."""
    sample = column[:: len(column) // 64 + 1]
    known = sample[~np.isnan(sample)]
    return float(known.mean()) if len(known) else 0.0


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
