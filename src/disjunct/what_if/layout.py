"""Lay a card and some rows out as the flat arrays that the search takes."""

from collections.abc import Sequence
from math import prod

import numpy as np
from msgspec import structs

from disjunct._arrays import Floats
from disjunct.metrics.calibration import logit
from disjunct.models.amounts import at_stake
from disjunct.models.grades import card_of, totals_of
from disjunct.models.model import Model
from disjunct.rules.conditions import columns_of
from disjunct.rules.factors import Factor
from disjunct.what_if.gains import JointRule, Rows, joint_rule, points_on
from disjunct.what_if.moves import Moves, Standing
from disjunct.what_if.search import NO_MOVE, Cases, Menu, best_moves

# In one rule's table for one row. Two inputs of a derived column then keep 140 values each, and
# three keep 26.
MOST_COMBINATIONS = 20_000
TABLE_CELLS = 1_000_000  # for all rows that are searched at once; few enough for the cache


class Layout:
    def __init__(self, model: Model, named: Sequence[Moves]) -> None:
        self.model = model
        card = card_of(model)
        factors = [
            structs.replace(each, points=card.risk_sign * each.points) for each in card.factors
        ]
        self.named = _few_enough(named, factors, model)
        self.alone: dict[int, list[Factor]] = {moves.column: [] for moves in named}
        self.joint: list[JointRule] = []
        for factor in factors:
            columns = columns_of([factor.rule])
            if len(columns) == 1 and columns <= self.alone.keys():
                self.alone[columns.pop()].append(factor)
            elif (rule := joint_rule(factor, model.schema, self.named)).axes:
                self.joint.append(rule)
        self.starts = np.cumsum([0, *map(len, self.named)])
        self.menu = self._menu()

    def best(self, rows: Rows, needs: Floats, limits: Floats) -> tuple[dict[int, Floats], Floats]:
        """The new cells by column, which are NaN where a cell stays; and each row's length."""
        at_once = max(1, TABLE_CELLS // max(1, sum(rule.size for rule in self.joint)))
        chosen = np.empty((len(needs), len(self.named)), np.int64)
        lengths = np.empty(len(needs))
        for start in range(0, len(needs), at_once):
            some = np.arange(start, min(len(needs), start + at_once))
            cases = self._cases(rows.take(some), needs[some], limits[some])
            chosen[some], lengths[some] = best_moves(self.menu, cases)
        all_cells = np.concatenate([moves.cells for moves in self.named])
        cells = np.where(chosen == NO_MOVE, np.nan, all_cells[chosen])
        return {moves.column: own for moves, own in zip(self.named, cells.T, strict=True)}, lengths

    def _menu(self) -> Menu:
        short_offsets = np.zeros((self.starts[-1], len(self.joint)), np.int64)
        long_offsets = np.zeros_like(short_offsets)
        hope_places = np.zeros_like(short_offsets)  # the first hope is always 0
        n_hopes = 1
        for index, rule in enumerate(self.joint):
            for position, axis in enumerate(rule.axes):
                own = slice(*self.starts[axis.number : axis.number + 2])
                offsets = long_offsets if position == np.argmax(rule.shape) else short_offsets
                offsets[own, index] = axis.places * prod(rule.shape[position + 1 :])
                hope_places[own, index] = n_hopes + axis.places
                n_hopes += rule.shape[position]
        return Menu(
            ranks=np.concatenate([moves.ranks for moves in self.named]),
            points=np.concatenate([self._points(each.column, each.cells) for each in self.named]),
            groups=np.unique(short_offsets, axis=0, return_inverse=True)[1],
            table_starts=np.cumsum([0, *(rule.size for rule in self.joint)])[:-1],
            short_offsets=short_offsets,
            long_offsets=long_offsets,
            hope_places=hope_places,
        )

    def _cases(self, rows: Rows, needs: Floats, limits: Floats) -> Cases:
        standings = [moves.standing(rows.values[moves.column]) for moves in self.named]
        standing = Standing(*map(np.column_stack, zip(*standings, strict=True)))
        points = [self._points(moves.column, rows.values[moves.column]) for moves in self.named]
        tables = [rule.gains(rows) for rule in self.joint]
        gains = [table.reshape(len(needs), -1) for table in tables]
        hopes = [_hopes(table, axis) for table in tables for axis in range(1, table.ndim)]
        return Cases(
            needs=needs,
            limits=limits,
            points=np.column_stack(points),
            ranks=standing.rank,
            extra_lengths=standing.extra_length,
            firsts=self.starts[:-1] + standing.first,
            middles=self.starts[:-1] + standing.middle,
            stops=self.starts[:-1] + standing.stop,
            gains=np.hstack([np.empty((len(needs), 0)), *gains]),
            hopes=np.hstack([np.zeros((len(needs), 1)), *hopes]),
        )

    def _points(self, column: int, cells: Floats) -> Floats:
        """Of risk. A smaller amount allows more of them, which is as good as losing some."""
        points = np.zeros(len(cells))
        for factor in self.alone[column]:
            points += points_on(factor, column, cells)
        if column == _deciding_amount(self.model):
            points -= _most_points(self.model, cells)
        return points


def points_to_lose(model: Model, values: Floats) -> Floats:
    """[row]: of risk, to come down to the cut."""
    amount = _deciding_amount(model)
    most = _most_points(model, None if amount is None else values[amount])
    return card_of(model).risk_sign * totals_of(model, values) - most


def _deciding_amount(model: Model) -> int | None:
    """Its column, if rows are flagged by their expected amounts."""
    return model.amount.column if model.amount and model.amount_threshold is not None else None


def _most_points(model: Model, amounts: Floats | None) -> Floats:
    """The most points of risk with which a row is not flagged."""
    card = card_of(model)
    probabilities = np.array(model.threshold)
    if amounts is not None:
        with np.errstate(divide="ignore", invalid="ignore"):
            probabilities = np.divide(model.amount_threshold or 0.0, at_stake(amounts))
    totals = card.double / np.log(2) * logit(probabilities) - card.base
    beyond_any = 1 + max(card.risk_sign * each for each in card.total_range())
    return np.where(probabilities < 1, card.risk_sign * totals, beyond_any)


def _hopes(table: Floats, axis: int) -> Floats:
    """[row, place]: the most that a move adds to any moves on the axes before its own.

    A set's gain is the sum of what each of its moves adds to those before it.
    """
    while table.ndim > axis + 1:
        table = table[..., 0]
    added = table - table[..., :1]
    return np.asarray(added.max(axis=tuple(range(1, axis))))


def _few_enough(named: Sequence[Moves], factors: list[Factor], model: Model) -> list[Moves]:
    """With fewer moves for the columns of any rule whose table would be too large."""
    named = list(named)
    for factor in factors:
        while (rule := joint_rule(factor, model.schema, named)).size > MOST_COMBINATIONS:
            widest = max(rule.axes, key=lambda axis: len(axis.cells)).number
            named[widest] = named[widest].thinned(len(named[widest]) * 9 // 10)
    return named
