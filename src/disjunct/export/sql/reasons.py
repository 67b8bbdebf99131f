"""The part of the query that gives each row's reasons, word for word as `predict` does."""

from typing import NamedTuple

from disjunct.errors import DisjunctError
from disjunct.export.sql.columns import Columns
from disjunct.export.sql.dialects import double
from disjunct.export.sql.steps import Steps
from disjunct.export.sql.texts import date_text, number_text
from disjunct.models.model import Model
from disjunct.rules.conditions import Levels, Rule, columns_of
from disjunct.rules.deciders import paths_by_column
from disjunct.rules.reasons import FINE, Citation, Reasons
from disjunct.rules.words import quoted


class _Candidate(NamedTuple):
    """A possible reason, as SQL."""

    rank: str  # its place among the row's reasons; NULL if it is none of them
    text: str
    code: str | None


def with_card_reasons(
    steps: Steps, model: Model, factor_points: list[str], columns: Columns, count: int
) -> Steps:
    """`factor_points` names the working column of each factor."""
    reasons = model.reasons_by_column()
    if reasons is None:
        raise DisjunctError(
            "This card is from an earlier release, and lacks the average row that reasons in SQL "
            "need.",
            "Write it out with {format=policy}, and fit that on its training rows.",
        )
    decider_layers, parts_by_column = _parts_of_losses(reasons, factor_points, columns)
    losses = [columns.fresh(f"lost {each.column.name}") for each in reasons.citations]
    loss_layer = []
    ranking_layer = []
    text_steps = []
    candidates = []
    for place, citation in enumerate(reasons.citations):
        loss = " + ".join(parts_by_column[citation.position])
        loss_layer.append(f"FLOOR(({loss}) * {double(FINE)} + 0.5e0) AS {losses[place]}")
        rank = columns.fresh(f"rank {citation.column.name}")
        ranking_layer.append(f"{_rank(losses, place, reasons.least_loss)} AS {rank}")
        text = columns.fresh(f"reason {citation.column.name}")
        working, statement = _statement(citation, columns)
        if working:
            text_steps.append(working)
        worded = _with_points(statement, losses[place], reasons.sign, columns)
        ranking_layer.append(
            f"CASE WHEN {losses[place]} >= {reasons.least_loss} THEN {worded} END AS {text}"
        )
        candidates.append(_Candidate(rank, text, citation.code))
    text_layers = [list(layer) for layer in zip(*text_steps, strict=True)]
    layers = [*steps.layers, *decider_layers, *text_layers, loss_layer, ranking_layer]
    return steps._replace(layers=layers, extras=_chosen(candidates, model, columns, count))


def with_rule_reasons(steps: Steps, model: Model, columns: Columns, count: int) -> Steps:
    """The rules that hold, in their order."""
    holds = [columns.fresh(f"holds {number + 1}") for number in range(len(model.rules))]
    layer = [
        f"{_truth(rule, columns)} AS {name}" for rule, name in zip(model.rules, holds, strict=True)
    ]
    candidates = []
    for index, (text, code) in enumerate(zip(model.rule_texts(), model.rule_codes(), strict=True)):
        rank = f"{holds[index]} * ({' + '.join(holds[: index + 1])})"
        candidates.append(_Candidate(rank, columns.dialect.string(text), code))
    extras = _chosen(candidates, model, columns, count)
    return steps._replace(layers=[*steps.layers, layer], extras=extras)


def _chosen(
    candidates: list[_Candidate], model: Model, columns: Columns, count: int
) -> tuple[str, ...]:
    def at_rank(rank: int, values: list[tuple[str, str]]) -> str:
        cases = [f"WHEN {own_rank} = {rank} THEN {value}" for own_rank, value in values]
        return f"CASE {' '.join(cases)} END" if cases else columns.dialect.as_text("NULL")

    texts = [(each.rank, each.text) for each in candidates]
    codes = [(each.rank, columns.dialect.string(each.code)) for each in candidates if each.code]
    kinds = [texts, codes] if model.policy.has_codes else [texts]
    return tuple(at_rank(rank, values) for values in kinds for rank in range(1, count + 1))


def _parts_of_losses(
    reasons: Reasons, factor_points: list[str], columns: Columns
) -> tuple[list[list[str]], dict[int, list[str]]]:
    """Working columns that say which columns decide each conjunction; and each column's addends."""
    truth_layer = []
    decider_layer = []
    parts: dict[int, list[str]] = {each.position: [] for each in reasons.citations}
    for index, factor in enumerate(reasons.formula.factors):
        usual = double(reasons.reference[index])
        points = factor_points[index]
        loss = f"({points} - {usual})" if reasons.formula.risk_sign > 0 else f"({usual} - {points})"
        own_columns = columns_of([factor.rule])
        if len(own_columns) == 1:
            parts[own_columns.pop()].append(loss)
            continue

        truth = columns.fresh(f"holds {index + 1}")
        truth_layer.append(f"{_truth(factor.rule, columns)} AS {truth}")
        deciders = {}
        for column, paths in paths_by_column(factor.rule).items():
            deciders[column] = columns.fresh(f"decides {index + 1} {columns.schema[column].name}")
            ways = [
                " AND ".join(f"{_truth(part, columns)} = {truth}" for part in path)
                for path in paths
            ]
            decider_layer.append(
                f"CASE WHEN {' OR '.join(ways)} THEN 1 ELSE 0 END AS {deciders[column]}"
            )
        for column, decides in deciders.items():
            parts[column].append(f"{loss} * {decides} / ({' + '.join(deciders.values())})")
    return [truth_layer, decider_layer], parts


def _truth(rule: Rule, columns: Columns) -> str:
    return f"CASE WHEN {columns.rule(rule)} THEN 1 ELSE 0 END"


def _rank(losses: list[str], place: int, least_loss: int) -> str:
    own = losses[place]
    ahead = [f"CASE WHEN {other} >= {own} THEN 1 ELSE 0 END" for other in losses[:place]]
    ahead += [f"CASE WHEN {other} > {own} THEN 1 ELSE 0 END" for other in losses[place + 1 :]]
    return f"CASE WHEN {own} >= {least_loss} THEN {' + '.join(['1', *ahead])} END"


def _statement(citation: Citation, columns: Columns) -> tuple[list[str], str]:
    """Any working columns that it needs, in order; and what is true of the row on this column."""
    dialect = columns.dialect
    name = columns.name(citation.position)
    cases = [f"WHEN {name} IS NULL THEN {dialect.string(citation.if_missing)}"]
    if citation.column.kind == "nominal":
        for code, level in enumerate(citation.column.levels):
            opening = citation.before_special if code in citation.special else citation.before_value
            is_level = columns.rule((Levels(citation.position, frozenset([code])),))
            cases.append(f"WHEN {is_level} THEN {dialect.string(opening + quoted(level))}")
        return [], f"CASE {' '.join(cases)} ELSE {dialect.string(citation.if_unseen)} END"

    if citation.column.is_date:
        working, shown = date_text(name, columns)
    else:
        working = []
        shown = number_text(name, citation.decimals, dialect)
    opening = dialect.string(citation.before_value)
    if citation.special:
        is_special = columns.rule((Levels(citation.position, frozenset(citation.special)),))
        plain = dialect.string(citation.before_special)
        opening = f"CASE WHEN {is_special} THEN {plain} ELSE {opening} END"
    return working, f"CASE {cases[0]} ELSE {dialect.joined(opening, shown)} END"


def _with_points(statement: str, loss: str, sign: str, columns: Columns) -> str:
    tenths = f"FLOOR(({loss} + {double(FINE / 20)}) / {double(FINE / 10)})"
    points = number_text(f"{tenths} / 10e0", 1, columns.dialect)
    return columns.dialect.joined(statement, f"' ({sign}'", points, "')'")
