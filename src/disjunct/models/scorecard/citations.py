"""How a card's reasons speak of each column, in the policy's words where it has any."""

import math

from disjunct._text import visible
from disjunct.policy.records import Policy
from disjunct.rules.conditions import Levels, OnOneColumn, Range, column_conditions
from disjunct.rules.formulas import SumOfPoints
from disjunct.rules.reasons import Citation
from disjunct.rules.tables import PointsTable
from disjunct.rules.values import cell_value
from disjunct.rules.words import Words
from disjunct.table.schema import Schema, level_text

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
        citation = Citation(
            position=index,
            column=column,
            code=str(own.code) or None,
            before_value=_worded(own.reason, equals),
            before_special=equals,
            special=tuple(sorted({*declared, *found_codes.get(index, ())})) if own.reason else (),
            if_missing=_worded(own.missing_reason, f"{name} is missing"),
            if_unseen=f"{name} has a level that training did not have",
            decimals=_decimals(own_conditions),
        )
        citations.append(citation)
    return citations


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
