"""Read a table for a review as a model's training table was read."""

from collections.abc import Collection
from typing import NamedTuple

from msgspec.structs import replace

from disjunct.io.matching.matcher import require_columns
from disjunct.models.model import Model
from disjunct.policy.records import NO_POLICY, Policy
from disjunct.table.roles import DUPLICATES, RoleNames
from disjunct.table.schema import underived


class AsTrained(NamedTuple):
    """Names of columns that the table has."""

    roles: RoleNames
    nominal: list[str]
    numeric: list[str]


def as_trained(model: Model, present: Collection[str]) -> AsTrained:
    def if_present(name: str | None) -> str | None:
        return name if name in present else None

    sources = model.sources
    places = [0 if column.name in present else None for column in sources.schema]
    require_columns(sources.schema, places, sources.needed, list(present))
    roles = RoleNames(
        group=DUPLICATES if model.roles.group == DUPLICATES else if_present(model.roles.group),
        time=if_present(model.roles.time),
        weight=if_present(model.roles.weight),
        follow_up=if_present(model.roles.follow_up),
        horizon=model.roles.horizon if model.roles.follow_up in present else None,
        protected=tuple(name for name in model.roles.protected if name in present),
    )
    own = [column for column in underived(model.schema) if column.name in present]
    return AsTrained(
        roles,
        # A scale is found again, and would lose its order if it were named.
        nominal=[each.name for each in own if each.kind == "nominal" and not each.is_ordered],
        numeric=[each.name for each in own if each.kind == "numeric" and not each.is_date],
    )


def policy_for(given: Policy | None, model: Model | None, present: Collection[str]) -> Policy:
    """The given one or else the model's, with each of its derived columns that can be computed."""
    if model is None:
        return given or NO_POLICY
    derived = {}
    sql_of = model.policy.derived | model.found_columns()
    for column in model.schema:
        if column.name in sql_of and set(column.source_names).issubset(present):
            derived[column.name] = sql_of[column.name]
    if given:
        return replace(given, derived=derived | given.derived, rules=())
    known = {*present, *derived}
    columns = {name: own for name, own in model.policy.columns.items() if name in known}
    return replace(model.policy, columns=columns, derived=derived, rules=())
