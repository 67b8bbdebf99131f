"""A scorecard's or an alert list's part of a model file."""

from typing import Any

import numpy as np
from msgspec.structs import asdict

from disjunct._files import Json
from disjunct.models.alerts_model import AlertList, AlertModel
from disjunct.models.rule_list import Coverage, RuleListModel
from disjunct.models.scorecard_model import Card, ScorecardModel
from disjunct.rules.conditions import Condition, Either, Levels, Missing, Ramp, Range, Rule
from disjunct.storage import model_schema as v
from disjunct.storage.checks import as_array, audit_from, require
from disjunct.table.schema import Schema


def rule_list_fields(model: RuleListModel) -> Json:
    return {
        "rules": [list(map(_condition_fields, rule)) for rule in model.rules],
        "audit": model.audit._asdict(),
        "coverage": model.coverage._asdict(),
    }


def rule_list_model(
    saved: v.ScorecardV2 | v.AlertsV2, schema: Schema, **fields: Any
) -> RuleListModel:
    rules, size = tuple(_rule(each, schema) for each in saved.rules), len(saved.rules)
    counts = asdict(saved.coverage).items()
    fields |= {
        "schema": schema,
        "audit": audit_from(saved.audit, size),
        "coverage": Coverage(
            **{name: as_array(each, size + (name == "sizes")) for name, each in counts}
        ),
        "base_rate": saved.base_rate,
    }
    if isinstance(saved, v.ScorecardV2):
        card = Card(rules, as_array(saved.points, size), saved.base, saved.n_given)
        return ScorecardModel(scorer=card, **fields)
    alerts = AlertList(rules, as_array(saved.rates, size + 1), saved.n_given)
    added = as_array(saved.added, 2, size)
    return AlertModel(scorer=alerts, added=added, flags_any=saved.flags_any, **fields)


def _condition_fields(condition: Condition) -> Json:
    fields: Json = {"type": type(condition).__name__.lower(), **asdict(condition)}
    if isinstance(condition, Either):
        fields["options"] = [list(map(_condition_fields, rule)) for rule in condition.options]
    elif isinstance(condition, Levels):
        fields["codes"] = sorted(condition.codes)
    return fields


def _rule(saved: list[v.ConditionV2], schema: Schema) -> Rule:
    require(len(saved) > 0, "a rule is empty")
    return tuple(_condition(each, schema) for each in saved)


def _condition(saved: v.ConditionV2, schema: Schema) -> Condition:
    if isinstance(saved, v.EitherV2):
        require(len(saved.options) > 0, "a rule is empty")
        return Either(tuple(_rule(option, schema) for option in saved.options))
    column, fields = schema[saved.column], asdict(saved)
    if isinstance(saved, v.MissingV2):
        return Missing(**fields)
    if isinstance(saved, v.LevelsV2):
        is_known = np.isin(saved.codes, np.arange(len(column.levels)))
        require(column.kind == "numeric" or is_known, "a level is unknown")
        return Levels(saved.column, frozenset(saved.codes), saved.excluded, saved.gaps)
    require(column.kind == "numeric", "levels are compared by size")
    if isinstance(saved, v.RampV2):
        require(saved.start != saved.end, "a ramp has no width")
        return Ramp(**fields)
    require((saved.low, saved.high) != (None, None), "a range has no ends")
    return Range(**{name: value for name, value in fields.items() if value is not None})
