"""A column's table of points: the factor that a scorecard learns for one column."""

from itertools import pairwise

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from disjunct._arrays import Floats
from disjunct.rules.bands import Band, Slope
from disjunct.rules.conditions import Condition, Either, Levels, Missing, Range, Rule, holds
from disjunct.rules.records import points_text
from disjunct.rules.words import Words
from disjunct.table.schema import number_text

LEAST_ROWS = 20  # on a learned line; the rate of fewer tells its reader nothing
ANYTHING_ELSE = "anything else"


class Line(Struct, frozen=True):
    """Some of a column's values, and the share of the table's points that they get.

    On a range, the share may run evenly from `start` at its low end to `end` at its high end.
    """

    condition: Range | Levels | Missing
    start: float
    end: float
    # Values that training hardly had get an average row's points, and are printed as one line.
    is_listed: bool = True

    @property
    def ends(self) -> tuple[float, float]:
        return self.start, self.end

    @property
    def is_slope(self) -> bool:
        return self.start != self.end

    @property
    def gives_points(self) -> bool:
        return self.start > 0 or self.end > 0

    def shares(self, values: Floats) -> Floats | float:
        """[row]: what it would get here. It is a number even for rows that belong elsewhere."""
        if not self.is_slope:
            return self.start
        assert isinstance(self.condition, Range)
        low = self.condition.low
        high = self.condition.high
        inside = np.fmin(np.fmax(values[self.condition.column], low), high)
        return np.asarray(self.start + (self.end - self.start) * ((inside - low) / (high - low)))


class PointsTable(Struct, frozen=True):
    """Every row belongs to exactly one line. At least one line gives nothing, and one all `points`.

    A numeric column's ranges ascend and adjoin. Its special codes are taken out of them.
    """

    column: int
    lines: tuple[Line, ...]
    points: float = 0.0
    # The next two are for a table from a policy. Its lines may all get some points, and keep their
    # cuts even where their points are equal.
    offset: float = 0.0  # what every line gets, beside its share of `points`
    has_own_cuts: bool = False

    @property
    def is_graded(self) -> bool:
        return True

    @property
    def has_slopes(self) -> bool:
        return any(line.is_slope for line in self.lines)

    @property
    def ranges(self) -> list[Line]:
        return [line for line in self.lines if isinstance(line.condition, Range)]

    @property
    def special_codes(self) -> list[float]:
        return list(self._codes()) if self.ranges else []

    @property
    def rule(self) -> Rule:
        """True where it gives any points."""
        options = self._giving_ranges() if self.ranges else self._giving_levels()
        gaps_get_points = any(
            isinstance(line.condition, Missing) and line.gives_points for line in self.lines
        )
        if gaps_get_points:
            options = _with_gaps(options, self.column)
        return options[0] if len(options) == 1 else (Either(tuple(options)),)

    @property
    def printed_lines(self) -> list[Line]:
        """The listed ones, and then one that stands for all others."""
        unlisted = [line for line in self.lines if not line.is_listed]
        return [*(line for line in self.lines if line.is_listed), *unlisted[:1]]

    def printed_rule(self, line: Line) -> Rule:
        """True of the rows that a printed line stands for."""
        if line.is_listed:
            return self.rule_of(line)
        return (Either(tuple(self.rule_of(each) for each in self.lines if not each.is_listed)),)

    def rule_of(self, line: Line) -> Rule:
        """True of that line's rows alone."""
        if isinstance(line.condition, Range):
            return _without_codes(line.condition, self._codes())
        return (line.condition,)

    def activations(self, values: Floats) -> Floats:
        activations = np.zeros(values.shape[1])
        has_codes = bool(self.special_codes)
        for line in self.lines:
            if line.gives_points:
                rule = self.rule_of(line) if has_codes else (line.condition,)
                activations += holds(rule, values) * line.shares(values)
        return activations

    def points_at(self, share: float) -> float:
        return round(share * self.points, 9) + 0.0  # whole, if they were before; and never -0

    def bands(self) -> list[Band]:
        """One for each printed line. They lack the offset, which is in the card's constant."""
        others = next((line.start for line in self.lines if not line.is_listed), 0.0)
        bands = []
        for line in self.lines:
            if not line.is_listed and line.start == line.end == others:
                continue
            points: float | Slope = self.points_at(line.start)
            if line.is_slope and isinstance(line.condition, Range):
                rise = self.points_at(line.end) - self.points_at(line.start)
                low, high = line.condition.low, line.condition.high
                points = Slope(self.column, low, high, rise, self.points_at(line.start))
            bands.append(Band(self.rule_of(line), points))
        return [*bands, Band((), self.points_at(others))]

    def text(self, words: Words) -> str:
        """Its lines that give points, with those points unless there is only one."""
        lines = [line for line in self.lines if line.gives_points and line.is_listed]
        if len(lines) == 1:
            return self.line_text(lines[0], words)
        return "; ".join(
            f"{self.line_text(line, words)} ({points_text(*self.points_of(line))})"
            for line in lines
        )

    def line_text(self, line: Line, words: Words) -> str:
        return words.rule(self.rule_of(line)) if line.is_listed else ANYTHING_ELSE

    def points_of(self, line: Line) -> tuple[float, float]:
        """At its two ends, as the card shows them."""
        return self.offset + self.points_at(line.start), self.offset + self.points_at(line.end)

    def comment(self) -> str:
        """A rules file can give one ramp again, but no more of a table."""
        ranges = self.ranges
        shares = [(line.start, line.end) for line in ranges]
        if not self._codes() and shares == [(0, 0), (0, 1), (1, 1)]:
            return f"ramp to {number_text(_range_of(ranges[1]).high)}"
        if not self._codes() and shares == [(1, 1), (1, 0), (0, 0)]:
            return f"ramp to {number_text(_range_of(ranges[1]).low)}"
        known = [line for line in self.lines if not isinstance(line.condition, Missing)]
        if sum(line.gives_points and line.is_listed for line in known) > 1:
            return "read back as one band (the policy format keeps the whole table)"
        return ""

    def with_whole_points(self, points: float) -> "PointsTable":
        """Every line's points are made whole as well, and lines that become equal are joined."""
        most = abs(points)
        whole = self._whole_points_by_share(most)
        lines = [
            replace(line, start=whole[line.start] / most, end=whole[line.end] / most)
            for line in self.lines
        ]
        joined = tuple(lines) if self.has_own_cuts else _joined(lines)
        return replace(self, lines=joined, points=points)

    def _whole_points_by_share(self, most: float) -> dict[float, int]:
        """Ordinary values that differ still do, so that a required column's values count."""
        whole = {share: round(share * most) for line in self.lines for share in line.ends}
        levels = [
            line for line in self.lines if line.is_listed and isinstance(line.condition, Levels)
        ]
        shares = {share for line in self.ranges or levels for share in line.ends}
        if len(shares) < 2 or whole[min(shares)] < whole[max(shares)]:
            return whole
        tie = whole[min(shares)]
        for share in (share for share, points in whole.items() if points == tie):
            if tie < most and share >= max(shares):
                whole[share] += 1
            elif tie == most and share <= min(shares):
                whole[share] -= 1
        return whole

    def _codes(self) -> dict[float, bool]:
        """A numeric column's special codes, and whether each gets any points."""
        return {
            code: line.gives_points
            for line in self.lines
            if isinstance(line.condition, Levels)
            for code in line.condition.codes
        }

    def _giving_ranges(self) -> list[Rule]:
        spans: list[Range] = []
        for line in filter(lambda each: each.gives_points, self.ranges):
            span = _range_of(line)
            if line.start == 0:
                spans.append(replace(span, includes_low=False))
            elif spans and spans[-1].high == span.low:
                spans[-1] = _extended(spans[-1], span)
            else:
                spans.append(span)
        codes = self._codes()
        idle_codes = {code: False for code, gives in codes.items() if not gives}
        options = [_without_codes(span, idle_codes) for span in spans]
        outside = frozenset(
            code
            for code, gives in codes.items()
            if gives and not any(span.has(code) for span in spans)
        )
        if outside:
            options.append((Levels(self.column, outside),))
        return options

    def _giving_levels(self) -> list[Rule]:
        giving: set[float] = set()
        idle: set[float] = set()
        others_get_points = False
        for line in self.lines:
            if not isinstance(line.condition, Levels):
                continue
            if line.condition.excluded:
                others_get_points = line.gives_points
            else:
                (giving if line.gives_points else idle).update(line.condition.codes)
        if others_get_points and not idle:
            return [(Missing(self.column, present=True),)]
        if others_get_points:
            return [(Levels(self.column, frozenset(idle), excluded=True),)]
        return [(Levels(self.column, frozenset(giving)),)] if giving else []


def _range_of(line: Line) -> Range:
    assert isinstance(line.condition, Range)
    return line.condition


def _extended(span: Range, over: Range) -> Range:
    return replace(span, high=over.high, includes_high=over.includes_high)


def _without_codes(span: Range, codes: dict[float, bool]) -> Rule:
    conditions: list[Condition] = [span] if span.bounds() else []
    if inside := frozenset(code for code in codes if span.has(code)):
        conditions.append(Levels(span.column, inside, excluded=True))
    return tuple(conditions) or (Missing(span.column, present=True),)


def _with_gaps(options: list[Rule], column: int) -> list[Rule]:
    """The first option that is one comparison takes them in, as a rules file would be read."""
    for index, (condition, *others) in enumerate(options):
        if not others and isinstance(condition, Range | Levels):
            with_gaps: Rule = (replace(condition, or_missing=True),)
            return [*options[:index], with_gaps, *options[index + 1 :]]
    return [*options, (Missing(column),)]


def _joined(lines: list[Line]) -> tuple[Line, ...]:
    """Neighbouring flat ranges with the same points become one."""
    joined = lines[:1]
    for earlier, line in pairwise(lines):
        is_same = earlier.start == earlier.end == line.start == line.end
        if is_same and isinstance(earlier.condition, Range) and isinstance(line.condition, Range):
            span = _extended(_range_of(joined[-1]), line.condition)
            joined[-1] = replace(line, condition=span)
        else:
            joined.append(line)
    return tuple(joined)
