"""How a card's reasons speak of each column, in the policy's words where it has any."""

import math

import numpy as np

from disjunct._text import visible
from disjunct.errors import Note, listing
from disjunct.policy.records import ColumnPolicy, Policy
from disjunct.rules.conditions import Levels, OnOneColumn, Range, column_conditions, rows_with
from disjunct.rules.formulas import SumOfPoints
from disjunct.rules.reasons import Citation
from disjunct.rules.tables import PointsTable
from disjunct.rules.values import cell_value
from disjunct.rules.words import Words
from disjunct.table.schema import Column, Schema, level_text

USUAL_DECIMALS = 4
MOST_DECIMALS = 15  # a double has no more digits


def citations_of(card: SumOfPoints, schema: Schema, policy: Policy) -> list[Citation]:
    """In the order of the card's strongest factors."""
    conditions: dict[int, list[OnOneColumn]] = {}
    found_codes: dict[int, list[float]] = {}
    for index in card.by_strength():
        factor = card.factors[index]
        for condition in column_conditions([factor.rule]):
            conditions.setdefault(condition.column, []).append(condition)
        if isinstance(factor, PointsTable):
            conditions[factor.column] += [line.condition for line in factor.lines]
            found_codes[factor.column] = factor.special_codes

    citations = []
    for index, own_conditions in conditions.items():
        column = schema[index]
        own = policy.on(column.name)
        name = Words(schema).name(index)
        declared = [cell_value(column, level_text(code)) for code in own.special or ()]
        equals = f"{name} = "
        if column.is_part_of_rule and column.kind == "nominal":
            name = f"({name})"
            equals = f"{name} is "
        reason = own.reason
        if reason and _turns(card, index, column, own):
            reason = ""
        citation = Citation(
            position=index,
            column=column,
            code=str(own.code) or None,
            before_value=_worded(reason, equals),
            before_special=equals,
            special=tuple(sorted({*declared, *found_codes.get(index, ())})) if reason else (),
            if_missing=_worded(own.missing_reason, f"{name} is missing"),
            if_unseen=f"{name} {_unseen_words(column)}",
            decimals=_decimals(own_conditions),
        )
        citations.append(citation)
    return citations


def reason_notes(card: SumOfPoints, schema: Schema, policy: Policy) -> list[Note]:
    names = []
    for index, column in enumerate(schema):
        own = policy.on(column.name)
        if own.reason and _turns(card, index, column, own):
            names.append(column.name)
    if not names:
        return []
    text = (
        f"The risk both rises and falls along {listing(names)}, so the policy's reason would be "
        "false on one side. Reasons give the value without it."
    )
    return [Note(text, "To have it given, set a direction in the policy.", "warning")]


def _turns(card: SumOfPoints, index: int, column: Column, own: ColumnPolicy) -> bool:
    """Whether some of its values lose points for being low, and others for being high."""
    scale = [cell_value(column, level_text(level)) for level in own.order or column.scale]
    ways: set[float] = set()
    for factor in card.factors:
        conditions = [each for each in column_conditions([factor.rule]) if each.column == index]
        if conditions and isinstance(factor, PointsTable):
            steps: list[float] = np.diff(_shares_along(factor, scale)).tolist()
        else:
            steps = [step for each in conditions for step in _steps_of(each, scale)]
        ways.update(np.sign(factor.points * np.array(steps)).tolist())
    return {1, -1} <= ways and not column.is_cycle


def _shares_along(table: PointsTable, scale: list[float]) -> list[float]:
    if scale:
        return list(table.activations(rows_with(table.column, scale)))
    return [end for line in table.ranges for end in line.ends]


def _steps_of(condition: OnOneColumn, scale: list[float]) -> list[float]:
    """As the column rises: 1 where the condition comes true, and -1 where it ceases to be."""
    if isinstance(condition, Range):
        return [1 if sign.startswith(">") else -1 for sign, _ in condition.bounds()]
    if isinstance(condition, Levels):
        return list(np.diff(1.0 * condition.has_cells(np.array(scale))))
    return []


def _unseen_words(column: Column) -> str:
    if column.kind == "nominal":
        return "has a level that training did not have"
    return f"could not be read as a {'date' if column.is_date else 'number'}"


def _worded(wording: str, fact: str) -> str:
    return f"{visible(wording)}: {fact}" if wording else fact


def _decimals(conditions: list[OnOneColumn]) -> int:
    """Enough for four digits of the smallest value that the card names."""
    named = [1.0]
    for condition in conditions:
        if isinstance(condition, Range):
            named += [value for _, value in condition.bounds()]
        elif isinstance(condition, Levels):
            named += condition.codes
    smallest = min(abs(value) for value in named if value)
    return min(MOST_DECIMALS, max(USUAL_DECIMALS, 3 - math.floor(math.log10(smallest))))
