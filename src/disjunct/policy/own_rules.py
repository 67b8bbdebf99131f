"""Check the user's own rules against their policy."""

from disjunct.errors import DisjunctError
from disjunct.policy.constraints import (
    EITHER_SIGN,
    RAISES,
    WORST,
    Constraints,
    signs_by_direction,
    signs_by_gaps,
)
from disjunct.policy.places import column_place
from disjunct.rules.conditions import Rule, column_conditions
from disjunct.rules.words import Words
from disjunct.table.schema import Schema

_WORST_GAPS = (
    " Where a gap is the worst, a condition that adds to the risk must hold for it and for any new "
    "level, as in: job <> 'clerk' OR job IS NULL."
)


def required_sign(rule: Rule, constraints: Constraints, schema: Schema, stated: int = 0) -> int:
    """The sign that the rule must have, or 0 for either. `stated` is one that it already has."""
    signs = frozenset([stated]) if stated else EITHER_SIGN
    demands = []
    is_on_gaps = False
    for condition in column_conditions([rule]):
        own = constraints.on(condition.column)
        allowed_by_key = {
            "direction": signs_by_direction(condition, own),
            "missing": signs_by_gaps(condition, own),
        }
        for key, allowed in allowed_by_key.items():
            if not signs <= allowed:
                demands.append(f"{key} {_place(condition.column, schema)}")
                is_on_gaps |= key == "missing" and own.gaps == WORST
            signs &= allowed
    if not signs:
        effect = ""
        if stated:
            effect = ", which raises the risk," if stated == RAISES else ", which lowers the risk,"
        hint = _WORST_GAPS if is_on_gaps else ""
        raise DisjunctError(
            f"The rule {Words(schema).rule(rule)}{effect} clashes with the policy's "
            f"{' and '.join(dict.fromkeys(demands))}.{hint} Change the rule, or the policy."
        )
    return 0 if signs == EITHER_SIGN else min(signs)


def _place(position: int, schema: Schema) -> str:
    column = schema[position]
    if column.expression is not None:
        return f"for {column.name!r} or the columns that it is made of"
    place = f"at {column_place(column.name)}"
    if any(each.expression and column.name in each.source_names for each in schema):
        return f"{place} or for a column that is derived from it"
    return place
