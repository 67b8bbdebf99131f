"""Match a policy's names, levels and cuts with a table's columns."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from msgspec import structs

from disjunct.errors import DisjunctError, unknown
from disjunct.policy.changes import check_changes
from disjunct.policy.constraints import (
    AVERAGE,
    LEARNED,
    LEFT_OFF,
    WORST,
    Band,
    ColumnConstraints,
    Constraints,
)
from disjunct.policy.places import at, column_place
from disjunct.policy.records import DIRECTIONS, ColumnPolicy, Level, Policy
from disjunct.rules.conditions import Levels, Range
from disjunct.rules.values import cell_value
from disjunct.table.schema import Column, Schema, level_text, loose_key, underived

MOST_BANDS = 40  # with the special codes, they must fit a column's 62 bins

_GAPS: dict[object, int] = {"average": AVERAGE, "worst": WORST}


class _Cut(NamedTuple):
    value: float
    starts_band: bool  # whether the value itself belongs to the band above


def with_own_names(policy: Policy, schema: Schema, others: Iterable[str]) -> Policy:
    """With each column spelled as the table spells it. `others` are those that are no features."""
    names = [*(column.name for column in schema), *others]
    columns = {}
    for name, own in policy.columns.items():
        with at(column_place(name)):
            index = position_of(name, names)
            if names[index] in columns:
                raise DisjunctError(f"{names[index]!r} stands twice. Join the two tables.")
            if index >= len(schema) and (own.required or own.cuts or own.groups or own.points):
                raise DisjunctError(
                    f"It must be on the card, but {names[index]!r} is not learned from: it is the "
                    "target, protected, an identifier, ignored, a weight, or sets the folds. "
                    "Remove it from the policy, or from that role."
                )
        columns[names[index]] = own
    return structs.replace(policy, columns=columns)


def protected_positions(policy: Policy, names: list[str]) -> list[int]:
    positions = []
    for name in policy.protected:
        with at(column_place(name)):
            positions.append(position_of(name, names))
    return positions


def position_of(name: str, names: list[str]) -> int:
    """Of the column with this very name, or of the only one with a like name."""
    if name in names:
        return names.index(name)
    alike = [index for index, each in enumerate(names) if loose_key(each) == loose_key(name)]
    if len(alike) != 1:
        raise unknown("column", name, names)
    return alike[0]


def labelled(schema: Schema, policy: Policy) -> Schema:
    """The same columns, with the policy's words for them."""
    return tuple(replace(column, label=policy.on(column.name).label) for column in schema)


def with_implied(policy: Policy, schema: Schema) -> tuple[Policy, set[str]]:
    """With what follows for derived columns and their inputs, and the inputs to leave off."""
    if not policy.steers or underived(schema) == schema:
        return policy, set()
    from disjunct.policy.inheritance import Inheritance  # sqlglot is slow to import

    inheritance = Inheritance(policy, schema)
    return inheritance.policy, inheritance.left_off


def constraints_of(
    policy: Policy, schema: Schema, has_tables: bool, has_points: bool = True
) -> Constraints:
    """Without tables, cuts and groups only say where a condition may divide a column."""
    check_changes(policy, schema)
    policy, left_off = with_implied(policy, schema)
    pairs = []
    for index, column in enumerate(schema):
        own = policy.on(column.name)
        if column.name in left_off:
            pairs.append((index, LEFT_OFF))
            continue
        if not own.steers:
            continue
        with at(column_place(column.name)):
            _require_fitting_kind(own, column)
            is_fixed = has_points and own.points is not None
            bands = _bands(own, column, index, is_fixed)
            special = _special_codes(own, column, bands)
        has_own_table = has_tables and bool(own.cuts or own.groups) and not is_fixed
        constraints = ColumnConstraints(
            direction=DIRECTIONS[own.direction],
            gaps=_GAPS.get(own.missing, LEARNED),
            special=special,
            bands=bands,
            is_ordered=column.kind == "numeric" or not own.groups or own.direction != "any",
            has_own_table=has_own_table,
            is_required=has_points and not is_fixed and (own.required or has_own_table),
            is_fixed=is_fixed,
            has_levels=column.kind == "nominal" and not column.is_condition,
        )
        pairs.append((index, constraints))
    return Constraints(tuple(pairs), allows_slopes=policy.card.shape == "slopes")


def declared_codes(own: ColumnPolicy, column: Column) -> list[float]:
    """The cells that the policy calls special."""
    return [cell_value(column, level_text(each)) for each in own.special or ()]


def _bands(own: ColumnPolicy, column: Column, index: int, is_fixed: bool) -> tuple[Band, ...]:
    bands: tuple[Band, ...] = ()
    if own.cuts is not None:
        bands = _ranges([_cut(each, column) for each in own.cuts], index)
    elif own.groups and column.kind == "numeric" and not is_fixed:
        # A card names the values of a column that has only two. Learned again, they are cut.
        bands = _ranges([_cut(value, column) for (value,) in own.groups[1:]], index)
    elif own.groups:
        bands = _groups(own.groups, column, index)
    elif own.order:
        bands = _groups([[level] for level in own.order], column, index)
    elif own.direction != "any" and column.is_ordered:
        bands = _groups([[level] for level in column.scale], column, index)
    if len(bands) > MOST_BANDS and not is_fixed:
        raise DisjunctError(f"It has more than {MOST_BANDS} bands. Join some, with groups.")
    return bands


def _special_codes(
    own: ColumnPolicy, column: Column, bands: tuple[Band, ...]
) -> tuple[float, ...] | None:
    if own.special is None:
        # A code that the search found by itself would be an exception to the user's word.
        return () if own.direction != "any" or bands else None
    codes = tuple(declared_codes(own, column))
    listed = [code for band in bands if isinstance(band, Levels) for code in band.codes]
    for code in codes:
        if codes.count(code) + listed.count(code) > 1:
            raise DisjunctError(f"{column.show(code)!r} stands twice. Remove one.")
    return codes


def _require_fitting_kind(own: ColumnPolicy, column: Column) -> None:
    if column.kind == "numeric":
        has_single_values = all(len(group) == 1 for group in own.groups or ())
        if own.order or not has_single_values or (own.groups and own.direction != "any"):
            raise DisjunctError(
                "It holds numbers, which have no groups or order. Use cuts.",
                "If they are codes, name it in {nominal}.",
            )
        return
    if own.cuts is not None or (own.special and not (own.order or own.groups)):
        raise DisjunctError(
            "It holds levels, which have no cuts or special codes. Use groups or order.",
            "If they are numbers, name it in {numeric}.",
        )
    if own.direction != "any" and not (own.order or own.groups or column.is_ordered):
        raise DisjunctError(
            "It holds levels, so a direction needs their order. Add order, lowest first."
        )


def _cut(given: Level, column: Column) -> _Cut:
    """A cut starts its band, unless it is written as "> 30"."""
    text = level_text(given).strip()
    is_strict = text.startswith(">") and not text.startswith(">=")
    return _Cut(cell_value(column, text.lstrip(">= ")), starts_band=not is_strict)


def _ranges(cuts: list[_Cut], index: int) -> tuple[Range, ...]:
    ends = [_Cut(-np.inf, starts_band=False), *cuts, _Cut(np.inf, starts_band=False)]
    ranges = []
    for low, high in pairwise(ends):
        is_one_value = low.value == high.value and low.starts_band and not high.starts_band
        if low.value >= high.value and not is_one_value:
            raise DisjunctError("Its cuts must rise. Put them in order, each once.")
        ranges.append(Range(index, low.value, high.value, low.starts_band, not high.starts_band))
    return tuple(ranges)


def _groups(groups: Iterable[Iterable[Level]], column: Column, index: int) -> tuple[Levels, ...]:
    taken: set[float] = set()
    bands = []
    for group in groups:
        codes = frozenset(cell_value(column, level_text(level)) for level in group)
        if not codes:
            raise DisjunctError("One of its groups is empty. Remove it.")
        if twice := codes & taken:
            raise DisjunctError(f"{column.show(min(twice))!r} stands twice. Remove one.")
        taken |= codes
        bands.append(Levels(index, codes))
    return tuple(bands)
