"""The part of the query for a sum of points or a first match, with one rule a line."""

from disjunct.export.sql.columns import Columns
from disjunct.export.sql.dialects import double
from disjunct.export.sql.reasons import with_card_reasons, with_rule_reasons
from disjunct.export.sql.steps import Steps, is_above_cut
from disjunct.models.grades import SLACK, band_starts
from disjunct.models.model import Model
from disjunct.rules.bands import Slope
from disjunct.rules.factors import Factor
from disjunct.rules.formulas import FirstMatch, SumOfPoints


def points_steps(model: Model, formula: SumOfPoints, columns: Columns, n_reasons: int) -> Steps:
    names = [columns.fresh(f"rule {index + 1}") for index in range(len(formula.factors))]
    lines = [
        f"/* rule {index + 1} */ {_factor_points(factor, columns)} AS {names[index]}"
        for index, factor in enumerate(formula.factors)
    ]
    total = columns.fresh("total")
    probability = columns.fresh("probability")
    doublings = f"({double(-formula.base)} - {total}) / {double(formula.double)}"
    addends = [_points(formula.constant, columns), *names] if formula.constant else names
    layers = [
        lines,
        [f"{' + '.join(addends) or 0} AS {total}"],
        [f"1e0 / (1e0 + POWER(2e0, {doublings})) AS {probability}"],
    ]
    flagged = is_above_cut(model, probability, columns)
    raising = _strongest(formula, names, formula.risk_sign)
    lowering = _strongest(formula, names, -formula.risk_sign)
    rule = f"CASE WHEN {flagged}\n    THEN {raising}\n    ELSE {lowering} END"
    steps = Steps(layers, probability, _prediction(model, flagged, columns), rule)
    if n_reasons:
        steps = with_card_reasons(steps, model, names, columns, n_reasons)
    if shows_points(model, n_reasons):
        steps = steps._replace(extras=(*steps.extras, total, _band(model, total)))
    return steps


def shows_points(model: Model, n_reasons: int) -> bool:
    """A card's query does if it gives reasons, or if the policy gave its totals a meaning."""
    if not isinstance(model.formula(), SumOfPoints):
        return False
    policy = model.policy
    return bool(n_reasons or policy.scale or policy.card.max_points or policy.card.bands)


def first_match_steps(model: Model, formula: FirstMatch, columns: Columns, n_reasons: int) -> Steps:
    rule = columns.fresh("rule")
    probability = columns.fresh("probability")
    lines = [
        f"/* rule {number} */ WHEN {columns.rule(each)} THEN {number}"
        for number, each in enumerate(formula.rules, start=1)
    ]
    first = "\n    ".join(["CASE", *lines, "ELSE 0 END"]) if lines else "0"
    rates = [f"WHEN {number} THEN {double(rate)}" for number, rate in enumerate(formula.rates)]
    layers = [[f"{first} AS {rule}"], [f"CASE {rule} {' '.join(rates)} END AS {probability}"]]
    flagged = f"{rule} > 0"
    if not formula.flags_any:
        flagged = is_above_cut(model, probability, columns)
    steps = Steps(layers, probability, _prediction(model, flagged, columns), rule)
    return with_rule_reasons(steps, model, columns, n_reasons) if n_reasons else steps


def _band(model: Model, total: str) -> str:
    starts = band_starts(model)
    cases = [
        f"WHEN {total} < {double(start - SLACK)} THEN {number}"
        for number, start in enumerate(starts, start=1)
    ]
    return f"CASE {' '.join(cases)} ELSE {len(starts) + 1} END" if cases else "1"


def _factor_points(factor: Factor, columns: Columns) -> str:
    *bands, otherwise = factor.bands()
    cases = [
        f"WHEN {columns.rule(band.rule)} THEN {_points(band.points, columns)}" for band in bands
    ]
    return f"CASE {' '.join(cases)} ELSE {_points(otherwise.points, columns)} END"


def _points(points: float | Slope, columns: Columns) -> str:
    if not isinstance(points, Slope):
        return str(int(points)) if float(points).is_integer() else double(points)
    name = columns.name(points.column)
    start = columns.value(points.column, points.start)
    end = columns.value(points.column, points.end)
    rise = f"{_points(points.points, columns)} * ({name} - {start}) / ({end} - {start})"
    return f"{_points(points.base, columns)} + {rise}" if points.base else rise


def _strongest(formula: SumOfPoints, names: list[str], sign: int) -> str:
    """The number of the factor that gives a row the most points of this sign."""
    order = [index for index in formula.by_strength() if sign * formula.points[index] > 0]
    beyond = ">" if sign > 0 else "<"
    slack = "+ 1e-9" if sign > 0 else "- 1e-9"  # a tie goes to the stronger factor
    cases = []
    for rank, index in enumerate(order):
        tests = [f"{names[index]} {beyond} 0"]
        if formula.factors[index].is_graded:  # only then can it give less than a weaker factor
            weaker = order[rank + 1 :]
            tests += [f"{names[index]} {slack} {beyond} {names[other]}" for other in weaker]
        cases.append(f"WHEN {' AND '.join(tests)} THEN {index + 1}")
    return f"CASE {' '.join(cases)} ELSE 0 END" if cases else "0"


def _prediction(model: Model, flagged: str, columns: Columns) -> str:
    negative, positive = (columns.dialect.string(name) for name in model.class_names)
    return f"CASE WHEN {flagged} THEN {positive} ELSE {negative} END"
