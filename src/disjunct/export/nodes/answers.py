"""The answers of a card or an alert list, under the names of `predict`'s columns."""

from collections.abc import Iterable
from typing import NamedTuple

from disjunct.expressions.inputs import value_of
from disjunct.expressions.nodes import Node, as_node, case, condition, named, number, operation
from disjunct.models.grades import SLACK, band_starts
from disjunct.models.model import Model
from disjunct.rules.as_nodes import RuleNodes
from disjunct.rules.bands import Slope
from disjunct.rules.factors import Factor
from disjunct.rules.formulas import MOST_DOUBLINGS, FirstMatch, SumOfPoints
from disjunct.rules.tables import PointsTable


class Answers(NamedTuple):
    rules: list[Node]  # the named parts in which a reader finds the rules
    outputs: dict[str, Node]


def card_answers(model: Model, card: SumOfPoints) -> Answers:
    conditions = RuleNodes(model.schema)
    rules = []
    for index, factor in enumerate(card.factors):
        points = factor_points(factor, conditions, _offset(factor))
        rules.append(named(noted(points, f"rule {index + 1}"), f"rule {index + 1}"))
    total = named(sum_of([number(card.start), *rules] if card.start else rules), "total")
    probability = named(_probability(card, total), "probability")

    is_flagged, outputs = decision(model, probability)
    varying_points = without_offsets(card, rules)
    raising = _strongest(card, varying_points, card.risk_sign)
    lowering = _strongest(card, varying_points, -card.risk_sign)
    starts = band_starts(model)
    bands = [(condition("<", total, start - SLACK), n) for n, start in enumerate(starts, start=1)]
    outputs["rule"] = case([(is_flagged, raising)], lowering)
    outputs["points"] = total
    outputs["band"] = case(bands, len(starts) + 1)
    return Answers(rules, outputs)


def _probability(card: SumOfPoints, total: Node) -> Node:
    doublings = (number(-card.base) - total) / card.double
    most_doublings = max(abs((card.base + end) / card.double) for end in card.total_range())
    if most_doublings > MOST_DOUBLINGS:  # only a policy's huge points could overflow the power
        too_far = condition(">", abs(doublings), MOST_DOUBLINGS)
        doublings = case([(too_far, doublings / abs(doublings) * MOST_DOUBLINGS)], doublings)
    odds_against = operation("POWER", 2, doublings)
    return number(1) / (number(1) + odds_against)


def alert_answers(model: Model, alerts: FirstMatch) -> Answers:
    conditions = RuleNodes(model.schema)
    whens = [(conditions.rule(rule), n) for n, rule in enumerate(alerts.rules, start=1)]
    rule = named(noted(case(whens, 0), "the number of the first rule that holds"), "rule")
    rates = [(condition("=", rule, n), rate) for n, rate in enumerate(alerts.rates.tolist())]
    probability = named(case(rates[1:], alerts.rates[0]), "probability")
    _, outputs = decision(model, probability, condition(">", rule, 0) if alerts.flags_any else None)
    return Answers([rule], outputs | {"rule": rule})


def decision(
    model: Model, probability: Node, is_flagged: Node | None = None
) -> tuple[Node, dict[str, Node]]:
    """Whether a row is flagged, by default if it is above the threshold; and what follows."""
    outputs = {"probability": probability}
    if is_flagged is None:
        is_flagged = condition(">", probability, model.threshold or 0)
    if model.amount:
        amount = value_of(model.schema[model.amount.column])
        outputs["expected_amount"] = probability * case([(condition(">", amount, 0), amount)], 0)
        if model.amount_threshold is not None:
            is_flagged = condition(">", outputs["expected_amount"], model.amount_threshold)
    positive = model.class_names[model.positive]
    negative = model.class_names[1 if model.positive == 0 else 0]
    outputs["prediction"] = case([(is_flagged, positive)], negative)
    return is_flagged, outputs


def without_offsets(card: SumOfPoints, rules: list[Node]) -> list[Node]:
    """Each rule's printed points, less those that every line of its table gets."""
    offsets = map(_offset, card.factors)
    return [rule - offset if offset else rule for rule, offset in zip(rules, offsets, strict=True)]


def _offset(factor: Factor) -> float:
    return factor.offset if isinstance(factor, PointsTable) else 0.0


def factor_points(factor: Factor, conditions: RuleNodes, offset: float = 0.0) -> Node:
    *bands, otherwise = factor.bands()
    whens = [
        (conditions.rule(band.rule), band_points(band.points, conditions, offset)) for band in bands
    ]
    return case(whens, band_points(otherwise.points, conditions, offset))


def band_points(points: float | Slope, conditions: RuleNodes, offset: float = 0.0) -> Node:
    if not isinstance(points, Slope):
        return number(offset + points)
    start = conditions.constant(points.column, points.start)
    end = conditions.constant(points.column, points.end)
    rise = number(points.points) * (conditions.value(points.column) - start) / (end - start)
    at_start = offset + points.base
    return number(at_start) + rise if at_start else rise


def _strongest(card: SumOfPoints, rules: list[Node], sign: int) -> Node:
    """The number of the rule that gives a row the most points of this sign, or else 0."""
    order = [index for index in card.by_strength().tolist() if sign * card.points[index] > 0]
    if not order:
        return number(0)
    toward = {index: rules[index] if sign > 0 else -rules[index] for index in order}
    most = named(operation("MAX", 0, *toward.values()), "most given" if sign > 0 else "most taken")
    # Of two that differ only in a last bit, the stronger rule is named.
    whens = [(condition(">", points, most - SLACK), index + 1) for index, points in toward.items()]
    return case([(condition("<", most, SLACK), 0), *whens], 0)


def noted(node: Node, comment: str) -> Node:
    return Node("noted", node.kind, (node,), comment)


def sum_of(addends: list[Node]) -> Node:
    if len(addends) > 1:
        return operation("SUM", *addends)
    return addends[0] if addends else number(0)


def one_if(test: Node) -> Node:
    return case([(test, 1)], 0)


def lookup(key: Node, results: Iterable[tuple[float | str, float | str]]) -> Node:
    """`results` pairs some keys with theirs, and must not be empty."""
    flat = tuple(each for pair in results for each in pair)
    return Node("lookup", as_node(flat[1]).kind, (key,), flat)
