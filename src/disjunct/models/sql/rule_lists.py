"""A scorecard's or an alert list's part of the query, with one rule a line."""

from disjunct.models.alerts_model import AlertModel
from disjunct.models.rule_list import RuleListModel
from disjunct.models.scorecard_model import POINTS_TO_DOUBLE, ScorecardModel
from disjunct.models.sql.columns import Columns
from disjunct.models.sql.dialects import double
from disjunct.models.sql.steps import Steps
from disjunct.rules.conditions import Rule, ramp_of


def scorecard_steps(model: ScorecardModel, columns: Columns) -> Steps:
    card, names = model.scorer, [columns.fresh(f"rule {n + 1}") for n in range(len(model.rules))]
    lines = [
        f"/* rule {place + 1} */ {_points(rule, int(card.points[place]), columns)} AS "
        f"{names[place]}"
        for place, rule in enumerate(card.rules)
    ]
    total, probability = columns.fresh("total"), columns.fresh("probability")
    formula = (
        f"1e0 / (1e0 + POWER(2e0, ({double(-card.base)} - {total}) / {double(POINTS_TO_DOUBLE)}))"
    )
    layers = [lines, [f"{' + '.join(names) or 0} AS {total}"], [f"{formula} AS {probability}"]]
    flagged = f"{probability} > {double(model.threshold or 0)}"
    raising, lowering = (_strongest(model, names, sign) for sign in (1, -1))
    rule = f"CASE WHEN {flagged}\n    THEN {raising}\n    ELSE {lowering} END"
    return Steps(layers, probability, _prediction(model, flagged, columns), rule)


def alert_steps(model: AlertModel, columns: Columns) -> Steps:
    rule, probability = columns.fresh("rule"), columns.fresh("probability")
    lines = [
        f"/* rule {number} */ WHEN {columns.rule(each)} THEN {number}"
        for number, each in enumerate(model.rules, start=1)
    ]
    first = "\n    ".join(["CASE", *lines, "ELSE 0 END"]) if lines else "0"
    rates = " ".join(f"WHEN {n} THEN {double(rate)}" for n, rate in enumerate(model.scorer.rates))
    layers = [[f"{first} AS {rule}"], [f"CASE {rule} {rates} END AS {probability}"]]
    flagged = (
        f"{rule} > 0" if model.flags_any else f"{probability} > {double(model.threshold or 0)}"
    )
    return Steps(layers, probability, _prediction(model, flagged, columns), rule)


def _points(rule: Rule, points: int, columns: Columns) -> str:
    if not (ramp := ramp_of(rule)):
        return f"CASE WHEN {columns.rule(rule)} THEN {points} ELSE 0 END"
    name, (before, beyond) = (
        columns.name(ramp.column),
        ("<=", ">=") if ramp.start < ramp.end else (">=", "<="),
    )
    start, end = (columns.value(ramp.column, each) for each in (ramp.start, ramp.end))
    return (
        f"CASE WHEN {name} IS NULL THEN {double(round(ramp.gap * points, 12))} WHEN {name} "
        f"{before} {start} THEN 0 "
        f"WHEN {name} {beyond} {end} THEN {points} "
        f"ELSE {points} * ({name} - {start}) / ({end} - {start}) END"
    )


def _strongest(model: ScorecardModel, names: list[str], sign: int) -> str:
    """The rule that pushes furthest this way. Only a ramp can give less than a weaker rule."""
    order = [place for place in model.scorer.by_strength() if sign * model.scorer.points[place] > 0]
    cases, more = [], ">" if sign > 0 else "<"
    for rank, place in enumerate(order):
        rivals = order[rank + 1 :] if ramp_of(model.rules[place]) else []
        slack = "+ 1e-9" if sign > 0 else "- 1e-9"
        tests = [
            f"{names[place]} {more} 0",
            *(f"{names[place]} {slack} {more} {names[r]}" for r in rivals),
        ]
        cases.append(f"WHEN {' AND '.join(tests)} THEN {place + 1}")
    return f"CASE {' '.join(cases)} ELSE 0 END" if cases else "0"


def _prediction(model: RuleListModel, flagged: str, columns: Columns) -> str:
    negative, positive = map(columns.dialect.string, model.class_names)
    return f"CASE WHEN {flagged} THEN {positive} ELSE {negative} END"
