"""A table whose points the policy gives."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from disjunct.errors import DisjunctError
from disjunct.policy.constraints import Band
from disjunct.policy.records import DIRECTIONS, ColumnPolicy
from disjunct.rules.conditions import Levels, Missing, OnOneColumn, Range
from disjunct.rules.tables import Line, PointsTable
from disjunct.table.table import Table


class _Written(NamedTuple):
    """A line, in the card's own points."""

    condition: OnOneColumn
    start: int
    end: int
    is_listed: bool = True


class FixedTable(NamedTuple):
    column: int
    policy: ColumnPolicy
    bands: tuple[Band, ...]
    special: tuple[float, ...]
    risk_sign: int  # 1 if more points mean more risk, and -1 on a lender's scale

    def on(self, rows: Table) -> PointsTable:
        """A value that the policy gives no points gets those of an average one of these rows."""
        own = self.policy
        lines = self._bands()
        average = self._average(lines, rows)

        def line(condition: OnOneColumn, points: int | None) -> _Written:
            is_listed = bool(condition.holds(rows.values).any())
            if points is None:
                return _Written(condition, average, average, is_listed)
            return _Written(condition, points, points, is_listed or points != average)

        codes = []
        for index, code in enumerate(self.special):
            points = own.special_points[index] if own.special_points else None
            codes.append(line(Levels(self.column, frozenset([code])), points))
        if own.cuts is None:
            named = [code for band in self.bands if isinstance(band, Levels) for code in band.codes]
            others = Levels(self.column, frozenset([*named, *self.special]), excluded=True)
            is_worst = own.other is None and own.missing == "worst"
            lines.append(line(others, self._gap_points(lines + codes) if is_worst else own.other))
        lines += codes
        lines.append(line(Missing(self.column), self._gap_points(lines)))
        return self._as_table(lines)

    def check(self, rows: Table) -> None:
        """Refuse points that say nothing, or that run against the column's direction."""
        self.on(rows)
        direction = DIRECTIONS[self.policy.direction]
        ends = [points for line in self._bands() for points in (line.start, line.end)]
        for earlier, later in pairwise(ends):
            if (later - earlier) * self.risk_sign * direction < 0:
                meaning = "riskier" if self.risk_sign > 0 else "safer"
                raise DisjunctError(
                    f"Its points go from {earlier} to {later}, which clashes with direction = "
                    f'"{self.policy.direction}": on this card, more points are {meaning}. Change '
                    "one."
                )

    def _bands(self) -> list[_Written]:
        lines = []
        for band, points in zip(self.bands, self.policy.points or (), strict=True):
            start, end = (points, points) if isinstance(points, int) else points
            if start != end and isinstance(band, Range) and band.low == band.high:
                raise DisjunctError("A band of one value has no slope. Give it one number.")
            lines.append(_Written(band, start, end))
        return lines

    def _average(self, bands: list[_Written], rows: Table) -> int:
        is_special = np.isin(rows.values[self.column], self.special)
        total = 0.0
        weight = 0.0
        for band in bands:
            weights = rows.row_weights() * (band.condition.holds(rows.values) & ~is_special)
            points = Line(band.condition, band.start, band.end).shares(rows.values)
            total += float(np.sum(weights * points))
            weight += float(weights.sum())
        return round(total / weight) if weight else bands[0].start

    def _gap_points(self, lines: list[_Written]) -> int | None:
        if self.policy.missing == "worst":
            ends = [points for line in lines for points in (line.start, line.end)]
            return max(ends) if self.risk_sign > 0 else min(ends)
        return self.policy.missing if isinstance(self.policy.missing, int) else None

    def _as_table(self, lines: list[_Written]) -> PointsTable:
        ends = [points for line in lines for points in (line.start, line.end)]
        nearest, furthest = sorted([min(ends), max(ends)], key=abs)
        reach = furthest - nearest
        if not reach:
            raise DisjunctError("Its points are all the same. Change one, or remove the column.")
        as_shares = tuple(
            Line(condition, abs((start - nearest) / reach), abs((end - nearest) / reach), is_listed)
            for condition, start, end, is_listed in lines
        )
        return PointsTable(self.column, as_shares, reach, offset=nearest, has_own_cuts=True)
