"""An earlier rule as a prior: the ways in which its points can move, and its points once moved.

A table can grow or shrink as a whole, and each of its distinct points can stray a little from that.
They keep their order, and so any direction. Points that no new row gets stay as they are.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from msgspec.structs import replace
from scipy.optimize import isotonic_regression

from disjunct._arrays import Flags, Floats
from disjunct.policy.constraints import AVERAGE, Constraints
from disjunct.rules.conditions import Missing, coverage, holds
from disjunct.rules.factors import Factor
from disjunct.rules.tables import Line, PointsTable

# The precision of a move, in the log-odds. A whole rule may move by about 2, which keeps its points
# finite where its rows are all of one class. One of a table's points may stray by about 0.5.
RULE_RIDGE = 0.25
LINE_RIDGE = 4.0
HELD = 1e12  # the weight of points that must not move


@dataclass(frozen=True, eq=False)
class Prior:
    """Its points are on the card's scale."""

    factor: Factor
    values: Floats  # of the new rows
    constraints: Constraints
    is_fixed: bool  # by the policy, as is the next
    is_required: bool

    @cached_property
    def activations(self) -> Floats:
        return self.factor.activations(self.values)

    @cached_property
    def is_familiar(self) -> Flags:
        """[row]: whether it gets points of its own, and not just those of an average row."""
        table = self.factor
        if not isinstance(table, PointsTable):
            return np.ones(self.values.shape[1], np.bool_)
        rules = [table.rule_of(line) for line in self._own_lines]
        return np.asarray(coverage(rules, self.values).any(axis=0))

    @cached_property
    def lacks_rows(self) -> bool:
        """Whether the new rows say nothing of it, or of one of its lines."""
        table = self.factor
        if not isinstance(table, PointsTable):
            return bool(np.ptp(self.activations) == 0)
        return not all(holds(table.rule_of(line), self.values).any() for line in self._own_lines)

    @property
    def as_move(self) -> Factor:
        """The same, with an average of these rows on its other lines.

        So a move of the whole cannot stand in for the points of a new level.
        """
        table = self.factor
        if not isinstance(table, PointsTable):
            return table
        mean = float(self.activations @ self.is_familiar / max(1, self.is_familiar.sum()))
        lines = [
            line if line in self._own_lines else replace(line, start=mean, end=mean)
            for line in table.lines
        ]
        return replace(table, lines=tuple(lines))

    @cached_property
    def features(self) -> Floats:
        """[feature, row]: first for the whole, and then for each knot if there are over two."""
        features = np.vstack([self.activations, *(self._hats if len(self._knots) > 2 else [])])
        if not self.is_familiar.any():
            return np.zeros_like(features)
        means = features[:, self.is_familiar].mean(axis=1, keepdims=True)
        return np.asarray((features - means) * self.is_familiar)

    @property
    def ridge(self) -> Floats:
        return np.append(RULE_RIDGE, np.full(len(self.features) - 1, LINE_RIDGE))

    def moved(self, moves: Floats, most: float) -> Factor:
        """By these points for each feature, up to a pocket score's `most`. It keeps its sign."""
        factor = self.factor
        if not factor.points:  # a rule of the user's that earned nothing, and has no sign to go by
            is_bound = self.constraints.binds_sign_of(factor.rule)
            points = 0.0 if is_bound else float(np.clip(round(moves[0]), -most, most))
            return factor.with_whole_points(points)
        sign = np.sign(factor.points)
        sizes = self._sizes_at_knots(sign * moves).clip(max=most)
        points = float(sign * sizes[-1])
        if not isinstance(factor, PointsTable):
            return factor.with_whole_points(points)

        def size_at(share: float) -> float:
            if share in self._knots:
                return float(sizes[self._knots.index(share)])
            return float(np.clip(round(share * abs(factor.points) + mean_move), 1, sizes[-1]))

        familiar = self.activations[self.is_familiar]
        by_row = np.interp(familiar, self._knots, sizes) - familiar * abs(factor.points)
        mean_move = by_row.mean() if len(by_row) else 0.0
        lines = [
            replace(line, start=size_at(line.start) / sizes[-1], end=size_at(line.end) / sizes[-1])
            for line in factor.lines
        ]
        return replace(factor, lines=tuple(lines), points=points)

    def _sizes_at_knots(self, moves: Floats) -> Floats:
        """Whole, and without their sign. They rise from 0, and all but the first are at least 1."""
        knots = np.array(self._knots)
        has_rows = self._hats @ self.is_familiar > 0
        by_knot = moves[0] * knots + (moves[1:] if len(moves) > 1 else 0.0)
        if has_rows[0]:
            by_knot -= by_knot[0]
        sizes = knots * abs(self.factor.points) + by_knot * has_rows
        in_order = isotonic_regression(sizes[1:], weights=np.where(has_rows, 1.0, HELD)[1:]).x
        return np.append(0.0, np.maximum(1, in_order.round()))

    @cached_property
    def _own_lines(self) -> list[Line]:
        table = self.factor
        if not isinstance(table, PointsTable):
            return []
        lines = [line for line in table.lines if line.is_listed]
        if self.constraints.on(table.column).gaps == AVERAGE:
            return [line for line in lines if not isinstance(line.condition, Missing)]
        return lines

    @cached_property
    def _knots(self) -> list[float]:
        """The distinct shares of its points."""
        return sorted({0.0, 1.0, *(share for line in self._own_lines for share in line.ends)})

    @cached_property
    def _hats(self) -> Floats:
        """[knot, row]: its share of that knot's points. On a slope it lies between two."""
        units = np.eye(len(self._knots))
        return np.array([np.interp(self.activations, self._knots, unit) for unit in units])
