"""Each row's reasons, word for word as `rules/reasons.py` gives them, and by the same sums."""

from disjunct.export.nodes.answers import lookup, one_if, sum_of, without_offsets
from disjunct.export.nodes.cells import has_text
from disjunct.expressions import calendar
from disjunct.expressions.inputs import value_of
from disjunct.expressions.nodes import (
    Node,
    among,
    case,
    condition,
    joined,
    named,
    number,
    operation,
)
from disjunct.expressions.plain import on_text
from disjunct.models.model import Model
from disjunct.rules.as_nodes import RuleNodes
from disjunct.rules.conditions import Rule
from disjunct.rules.deciders import paths_by_column
from disjunct.rules.reasons import FINE, LONGEST_NUMBER, TOO_LONG, Citation, Reasons
from disjunct.rules.words import quoted
from disjunct.table.schema import SECONDS_PER_DAY

NO_TEXT = Node("null", "text")


def rule_reasons(model: Model, codes: list[str | None], count: int) -> dict[str, Node]:
    """The rules that hold, in their order."""
    conditions = RuleNodes(model.schema)
    holds = [
        named(one_if(conditions.rule(rule)), f"holds {number}")
        for number, rule in enumerate(model.rules, start=1)
    ]
    places = [
        named(own * sum_of(holds[:number]), f"place of {number}")
        for number, own in enumerate(holds, start=1)
    ]
    outputs = {}
    for name, texts in (("reason", model.rule_texts()), ("reason_code", codes)):
        for place in range(1, count + 1):
            candidates = zip(places, texts, strict=True)
            whens = [(condition("=", own, place), text) for own, text in candidates if text]
            outputs[f"{name}_{place}"] = case(whens, NO_TEXT)
    return outputs


def card_reasons(model: Model, reasons: Reasons, rules: list[Node], count: int) -> dict[str, Node]:
    """`rules` are the points of each rule.

    A row's columns cannot be sorted in SQL. So each gets a key: a whole number that holds its loss
    and, to break ties, its place. The first reason is the column with the largest key, and each
    later one has the largest key below the one before.
    """
    citations = reasons.citations
    losses = _losses(model, reasons, without_offsets(reasons.formula, rules))
    size = len(citations)
    keys = [
        named(losses[each.position] * size + (size - 1 - index), f"key {each.column.name}")
        for index, each in enumerate(citations)
    ]
    statements = [named(_statement(each), f"about {each.column.name}") for each in citations]
    outputs = {}
    left = keys
    for place in range(1, min(count, size) + 1):
        top = named(operation("MAX", 0, *left), f"key {place}")
        left = [case([(condition("<", key, top), key)], 0) for key in keys]
        tests = [condition("=", key, top) for key in keys]
        is_reason = condition(">=", top, reasons.least_loss * size)
        tenths = (top // size + FINE / 20) // (FINE / 10)
        points = on_text("||", _digits(tenths // 10), _fraction(tenths - tenths // 10 * 10, 1))
        statement = case(zip(tests, statements, strict=True))
        text = on_text("||", statement, f" ({reasons.sign}", points, ")")
        codes = [
            (test, each.code) for test, each in zip(tests, citations, strict=True) if each.code
        ]
        outputs[f"reason_{place}"] = case([(is_reason, text)])
        outputs[f"reason_code_{place}"] = case([(is_reason, case(codes, NO_TEXT))])
    return outputs


def deciders(rule: Rule, name: str, conditions: RuleNodes) -> dict[int, Node]:
    """For each of a rule's columns, 1 where it decides whether the rule holds, and else 0."""
    truth = named(one_if(conditions.rule(rule)), f"{name} holds")
    found = {}
    for column, paths in paths_by_column(rule).items():
        ways = [
            joined("AND", [condition("=", one_if(conditions.rule(part)), truth) for part in path])
            for path in paths
        ]
        own_name = f"{name} by {conditions.schema[column].name}"
        found[column] = named(one_if(joined("OR", ways)), own_name)
    return found


def _losses(model: Model, reasons: Reasons, rules: list[Node]) -> dict[int, Node]:
    """By column, in millionths of a point."""
    conditions = RuleNodes(model.schema)
    shares: dict[int, list[Node]] = {each.position: [] for each in reasons.citations}
    for index, factor in enumerate(reasons.formula.factors):
        usual = number(reasons.reference[index])
        loss = rules[index] - usual if reasons.formula.risk_sign > 0 else usual - rules[index]
        decides = deciders(factor.rule, f"rule {index + 1}", conditions)
        for column, own in decides.items():
            is_alone = len(decides) == 1
            shares[column].append(loss if is_alone else loss * own / sum_of([*decides.values()]))
    return {column: operation("FLOOR", sum_of(own) * FINE + 0.5) for column, own in shares.items()}


def _statement(citation: Citation) -> Node:
    """What is true of the row on this column."""
    column = citation.column
    value = value_of(column)
    whens: list[tuple[Node, Node | str]] = [(condition("IS NULL", value), citation.if_missing)]
    if column.kind == "nominal":
        texts = []
        for code, level in enumerate(column.levels):
            opening = citation.before_special if code in citation.special else citation.before_value
            texts.append((level, opening + quoted(level)))
        return case(whens, on_text("COALESCE", lookup(value, texts), citation.if_unseen))

    shown = _date_text(value) if column.is_date else _number_text(value, citation.decimals)
    if column.expression is None:
        is_unreadable = joined("AND", [condition("IS NULL", value), has_text(column)])
        whens.insert(0, (is_unreadable, citation.if_unseen))
    if citation.special:
        whens.append(
            (among(value, citation.special), on_text("||", citation.before_special, shown))
        )
    return case(whens, on_text("||", citation.before_value, shown))


def _number_text(value: Node, decimals: int) -> Node:
    """By arithmetic, since each engine would format a number in its own way."""
    unit = 10.0**decimals
    whole = operation("FLOOR", abs(value) + 0.5 / unit)
    fraction = operation("FLOOR", (abs(value) - whole) * unit + 0.5)
    units = named(fraction, f"decimals {value.column.name}")
    sign = case([(condition("<", value, 0), "-")], "")
    text = on_text("||", sign, _digits(whole), _fraction(units, decimals))
    return case([(condition(">=", abs(value), LONGEST_NUMBER), TOO_LONG)], text)


def _fraction(units: Node, decimals: int) -> Node:
    """The point and what follows it, without closing zeros."""
    digits = on_text("STRIP", on_text("REST", _digits(units + 10.0**decimals), 2), "0")
    return case([(condition(">", units, 0), on_text("||", ".", digits))], "")


def _date_text(seconds: Node) -> Node:
    """As 2024-01-31. A leading 1 keeps the zeros of each part, and is then dropped."""
    moment = seconds // SECONDS_PER_DAY * calendar.DAY
    year, month, day = (
        on_text("REST", _digits(calendar.part(moment, unit) + lead), 2)
        for unit, lead in (("YEAR", 10_000), ("MONTH", 100), ("DAY", 100))
    )
    return on_text("||", year, "-", month, "-", day)


def _digits(whole: Node) -> Node:
    return on_text("DIGITS", whole)
