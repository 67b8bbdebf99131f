"""The values that a what-if may give a column, and how far each lies from a row's own."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from disjunct._arrays import Floats, Ints
from disjunct.models.grades import card_of
from disjunct.models.model import Model
from disjunct.models.usual_values import multiples_near
from disjunct.policy.binding import declared_codes
from disjunct.policy.changes import AllowedChange, allowed_change, has_order, places_of
from disjunct.policy.records import ColumnPolicy
from disjunct.rules.conditions import Levels, Range, Rule, column_conditions
from disjunct.rules.factors import Ramp
from disjunct.rules.tables import PointsTable
from disjunct.table.schema import Column, loose_key

# A gap or a special code has no rank. To fill it counts as crossing all rows, and then as moving
# from the middle one, so that the value which is advised is as ordinary as it can be.
FILLING_LENGTH = 1.0
MIDDLE_RANK = 0.5
# To take a level of such a name would be to blank the cell.
UNKNOWN = ("unknown", "missing", "not known", "not stated", "not given", "unspecified", "refused")


class Standing(NamedTuple):
    """Where rows stand among a column's moves. Arrays are by row."""

    rank: Floats
    extra_length: Floats  # of every move
    first: Ints  # of the moves that are allowed
    middle: Ints  # the first of those that ranks above the row
    stop: Ints


@dataclass(frozen=True, eq=False)
class Moves:
    """Arrays are by move, in ascending order of rank."""

    column: int
    described: Column
    own: ColumnPolicy
    cells: Floats
    ranks: Floats
    # Of all usual values, whether or not the policy allows them. None for levels without an order.
    ranks_by_place: tuple[Floats, Floats] | None
    codes: list[float]
    direction: int

    def __len__(self) -> int:
        return len(self.cells)

    def places(self, cells: Floats) -> Floats:
        """On the column's scale, or NaN."""
        places = places_of(self.own, self.described, cells)
        return np.where(np.isin(cells, self.codes), np.nan, places)

    def standing(self, cells: Floats) -> Standing:
        first = np.zeros(len(cells), np.int64)
        stop = np.full(len(cells), len(self))
        if self.ranks_by_place is None:
            return Standing(np.zeros(len(cells)), np.zeros(len(cells)), first, first, stop)

        places = self.places(cells)
        is_apart = np.isnan(places)
        if self.direction > 0:
            first = np.searchsorted(self.places(self.cells), places, side="right")
        elif self.direction < 0:
            stop = np.searchsorted(self.places(self.cells), places, side="left")
        if self.direction:  # from a gap, there is no way up or down
            stop = np.where(is_apart, first, stop)
        ranks = np.where(is_apart, MIDDLE_RANK, np.interp(places, *self.ranks_by_place))
        middle = np.searchsorted(self.ranks, ranks).clip(first, stop)
        return Standing(ranks, FILLING_LENGTH * is_apart, first, middle, stop)

    def thinned(self, count: int) -> "Moves":
        """With so many moves, evenly spaced from the first to the last."""
        kept = np.linspace(0, len(self) - 1, count).round().astype(np.int64)
        return replace(self, cells=self.cells[kept], ranks=self.ranks[kept])


def moves_of(model: Model, column: int) -> Moves:
    described = model.schema[column]
    own = model.policy.on(described.name)
    allowed = allowed_change(own, described)
    if described.kind == "numeric":
        moves = _number_moves(model, column, allowed)
    else:
        moves = _level_moves(model, column)
    if moves.ranks_by_place is None:
        return moves
    places = moves.places(moves.cells)
    kept = (places >= allowed.low) & (places <= allowed.high)
    return replace(
        moves, cells=moves.cells[kept], ranks=moves.ranks[kept], direction=allowed.direction
    )


def _number_moves(model: Model, column: int, allowed: AllowedChange) -> Moves:
    described = model.schema[column]
    assert model.baseline is not None and model.baseline.usual is not None
    usual = model.baseline.usual[described.name]
    values = np.array(usual.values)
    ranks = np.array(usual.ranks)
    codes = list(usual.codes)
    for factor in card_of(model).factors:
        if isinstance(factor, PointsTable) and factor.column == column:
            codes += factor.special_codes

    cells = values
    if usual.step and len(values):
        cuts = np.array([*_cuts(model, column), allowed.low, allowed.high])
        beside = multiples_near(cuts[np.isfinite(cuts)], usual.step, reach=1)
        cells = np.union1d(values, beside[(beside >= values[0]) & (beside <= values[-1])])
    cells = cells[~np.isin(cells, codes)]
    own_ranks = np.interp(cells, values, ranks) if len(cells) else cells
    own = model.policy.on(described.name)
    return Moves(column, described, own, cells, own_ranks, (values, ranks), codes, direction=0)


def _cuts(model: Model, column: int) -> list[float]:
    """The values at which the card's points on this column start or cease to change."""
    cuts = []
    rules: list[Rule] = []
    for factor in card_of(model).factors:
        rules.append(factor.rule)
        if isinstance(factor, PointsTable):
            rules += [(line.condition,) for line in factor.lines]
        elif isinstance(factor, Ramp) and factor.column == column:
            cuts.append(factor.end)
    for condition in column_conditions(rules):
        if condition.column == column and isinstance(condition, Range):
            cuts += [condition.low, condition.high]
        elif condition.column == column and isinstance(condition, Levels):
            cuts += condition.codes
    return cuts


def _level_moves(model: Model, column: int) -> Moves:
    """Without an order, a level is the nearer the more rows have it."""
    described = model.schema[column]
    own = model.policy.on(described.name)
    assert model.baseline is not None
    summary = model.baseline.columns[column]
    assert summary is not None
    shares = np.array(summary.shares)
    codes = declared_codes(own, described)
    if described.is_ordered and not own.order:  # those beside a scale
        codes += range(len(described.scale), len(described.levels))
    codes += [code for code, level in enumerate(described.levels) if loose_key(level) in UNKNOWN]
    cells = 1.0 * np.flatnonzero(shares)
    cells = cells[~np.isin(cells, codes)]

    if not has_order(own, described):
        ranks = 1 - shares[cells.astype(np.int64)]
        order = np.argsort(ranks, kind="stable")
        return Moves(column, described, own, cells[order], ranks[order], None, codes, direction=0)

    places = places_of(own, described, cells)
    order = np.argsort(places)[: np.count_nonzero(~np.isnan(places))]
    in_order = shares[cells[order].astype(np.int64)]
    ranks = (np.cumsum(in_order) - in_order / 2) / in_order.sum()
    by_place = (places[order], ranks)
    return Moves(column, described, own, cells[order], ranks, by_place, codes, direction=0)
