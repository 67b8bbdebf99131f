"""What a policy's `can_change` lets a what-if do to a column."""

from typing import NamedTuple

import numpy as np

from disjunct._arrays import Floats
from disjunct.errors import DisjunctError
from disjunct.policy.places import at, column_place
from disjunct.policy.records import DIRECTIONS, ColumnPolicy, Level, Policy
from disjunct.rules.values import cell_value
from disjunct.table.schema import Column, Schema, level_text


class AllowedChange(NamedTuple):
    """The ends are places, as `places_of` gives them."""

    direction: int = 0  # 1 if it may only rise, and -1 if it may only fall
    low: float = -np.inf
    high: float = np.inf


def check_changes(policy: Policy, schema: Schema) -> None:
    for column in schema:
        allowed_change(policy.on(column.name), column)


def allowed_change(own: ColumnPolicy, column: Column) -> AllowedChange:
    if own.can_change is None:
        return AllowedChange()
    with at(column_place(column.name)):
        if column.expression is not None:
            raise DisjunctError("It is derived. Give can_change to the columns that it comes from.")
        if not has_order(own, column):
            raise DisjunctError(
                "It holds levels, so can_change needs their order. Add order, lowest first."
            )
        if isinstance(own.can_change, str):
            return AllowedChange(DIRECTIONS[own.can_change])
        ends = np.array([_cell(column, each) for each in own.can_change])
        low, high = places_of(own, column, ends).tolist()
        if not low <= high:
            raise DisjunctError("The ends of can_change must be in order. Put the lower first.")
        return AllowedChange(0, low, high)


def has_order(own: ColumnPolicy, column: Column) -> bool:
    return column.kind == "numeric" or bool(_scale(own, column))


def places_of(own: ColumnPolicy, column: Column, cells: Floats) -> Floats:
    """A number itself, and a level's position in its order. One outside that order has none."""
    if column.kind == "numeric":
        return cells
    places = np.full(len(cells), np.nan)
    for place, code in enumerate(_scale(own, column)):
        places[cells == code] = place
    return places


def _scale(own: ColumnPolicy, column: Column) -> list[float]:
    """The codes of its levels that have an order, lowest first."""
    listed = own.order
    if own.groups and own.direction != "any":
        listed = tuple(level for group in own.groups for level in group)
    if listed:
        return [_cell(column, level) for level in listed]
    return [] if column.is_cycle else list(range(len(column.scale)))


def _cell(column: Column, given: Level) -> float:
    return cell_value(column, level_text(given))
