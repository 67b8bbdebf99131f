"""Add a correction to a column's table, so that the column still has just one.

    earlier       annual 0     monthly +15    anything else +6
    correction    annual 0     MONTHLY +9
    sum           annual 0     monthly +15    MONTHLY +15    anything else +6

A value that the new rows lack is not corrected, unless a policy's direction needs that.
"""

from itertools import product

import numpy as np
from msgspec.structs import replace

from disjunct.refresh.priors import Prior
from disjunct.rules.conditions import Levels, Missing, Range, intersection, rows_with
from disjunct.rules.tables import Line, PointsTable
from disjunct.table.schema import UNSEEN


def can_correct(table: PointsTable, correction: PointsTable) -> bool:
    """Not where one names a column's two numbers, and the other cuts it."""
    return bool(table.ranges) == bool(correction.ranges)


def corrected(table: PointsTable, correction: PointsTable, prior: Prior) -> PointsTable:
    """The `table` is the prior's, perhaps with other points."""
    both = _Sum(table, correction, prior)
    lines = [*both.ranges(), *both.codes()] if table.ranges else both.levels()
    lines.append(both.at(Missing(table.column), np.nan))

    # So far the lines have points, and not shares of them.
    ends = [points for line in lines for points in line.ends]
    zero, furthest = sorted([min(ends), max(ends)], reverse=table.points < 0)
    if zero == furthest:
        return table
    reach = furthest - zero
    as_shares = tuple(
        replace(line, start=abs((line.start - zero) / reach), end=abs((line.end - zero) / reach))
        for line in lines
    )
    return replace(table, lines=as_shares).with_whole_points(float(reach))


class _Sum:
    def __init__(self, table: PointsTable, correction: PointsTable, prior: Prior) -> None:
        self.table = table
        self.correction = correction
        self.cells = prior.values[table.column]
        self.is_bound = prior.constraints.on(table.column).binds_signs
        # The base takes up what most familiar rows get, so that those keep their points.
        by_row = correction.points * correction.activations(prior.values)
        familiar = by_row[prior.is_familiar] if prior.is_familiar.any() else by_row
        self.usual = float(np.median(familiar))

    def ranges(self) -> list[Line]:
        lines = []
        for own, other in product(self.table.ranges, self.correction.ranges):
            assert isinstance(own.condition, Range) and isinstance(other.condition, Range)
            span = intersection(own.condition, other.condition)
            assert isinstance(span, Range)
            if span.low < span.high or span.has(span.low):
                ends = rows_with(self.table.column, [span.low, span.high])
                points = self.table.points * own.shares(ends) + np.zeros(2)
                if self.is_bound or own.condition.has_cells(self.cells).any():
                    points += self.correction.points * other.shares(ends) - self.usual
                lines.append(Line(span, round(points[0]), round(points[1])))
        return lines

    def codes(self) -> list[Line]:
        codes = sorted({*self.table.special_codes, *self.correction.special_codes})
        return [self.at(Levels(self.table.column, frozenset([code])), code) for code in codes]

    def levels(self) -> list[Line]:
        """Those that shared a line still do, if they get the same correction."""
        column = self.table.column
        lines = (*self.table.lines, *self.correction.lines)
        named = [line.condition for line in lines if isinstance(line.condition, Levels)]
        known = {*np.unique(self.cells[self.cells >= 0]).tolist()}.union(*(n.codes for n in named))
        others = self.at(Levels(column, frozenset(), excluded=True), UNSEEN)
        groups: dict[tuple[int, float], set[float]] = {}
        for code in sorted(known):
            points = self.at(Levels(column, frozenset([code])), code).start
            groups.setdefault((self._place(self.table, code), points), set()).add(int(code))
        groups.pop((self._place(self.table, UNSEEN), others.start), None)

        own_lines = [
            Line(Levels(column, frozenset(groups[place, points])), points, points)
            for place, points in sorted(groups)
        ]
        rest = Levels(column, frozenset().union(*groups.values()), excluded=True)
        is_listed = self.table.lines[self._place(self.table, UNSEEN)].is_listed
        return [*own_lines, replace(others, condition=rest, is_listed=is_listed)]

    def at(self, condition: Levels | Missing, value: float) -> Line:
        """The line of one value."""
        row = rows_with(self.table.column, [value])
        is_listed = any(
            each.lines[self._place(each, value)].is_listed for each in (self.table, self.correction)
        )
        points = self.table.points * self.table.activations(row)[0]
        has_rows = np.isnan(self.cells).any() if np.isnan(value) else (self.cells == value).any()
        if self.is_bound or (has_rows and is_listed):
            points += self.correction.points * self.correction.activations(row)[0] - self.usual
        return Line(condition, round(points), round(points), is_listed)

    def _place(self, table: PointsTable, value: float) -> int:
        """Of the line that has it. A special code comes after its range."""
        row = rows_with(self.table.column, [value])
        return max(place for place, line in enumerate(table.lines) if line.condition.holds(row)[0])
