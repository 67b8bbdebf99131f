"""A card as PMML's Scorecard.

An evaluator adds up, for each reason code, how far its characteristics lie from their baselines,
and ranks the codes by that. To make those our reasons, a conjunction has a characteristic for each
of its columns, and a loss that is too small to be a reason goes to a code that can never rank.
"""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple
from xml.etree.ElementTree import Element

from disjunct.export.nodes.answers import band_points, card_answers, sum_of, without_offsets
from disjunct.export.nodes.reasons import NO_TEXT, deciders
from disjunct.export.pmml.elements import element
from disjunct.export.pmml.fields import Fields
from disjunct.expressions.nodes import ALWAYS, Node, condition, joined, named, number
from disjunct.models.model import Model
from disjunct.rules.as_nodes import RuleNodes
from disjunct.rules.formulas import SumOfPoints
from disjunct.rules.reasons import FINE, Citation, Reasons

NO_REASON = "(no reason)"
OUT_OF_REACH = 1e6  # points; no row loses as many
TIE_BREAK = 1e-8  # far below the millionths in which losses are compared, and far above a last bit

Band = tuple[Node, Node]  # a condition with its points; the first that holds counts


class _Part(NamedTuple):
    """What one rule gives on account of one column."""

    name: str
    bands: list[Band]
    points: Node  # the same, as one value
    usual: float


def scorecard(
    model: Model, card: SumOfPoints, n_reasons: int
) -> tuple[dict[str, object], Fields, Element]:
    """The model's attributes, its fields and its characteristics."""
    rules, outputs = card_answers(model, card)
    fields = Fields(model, list(outputs.values()))
    writer = _Card(model, card, rules, fields)
    reasons = model.reasons_by_column() if n_reasons else None
    attributes: dict[str, object] = {
        "functionName": "regression",
        "initialScore": float(card.constant),
        "useReasonCodes": "true" if reasons else "false",
    }
    if reasons:
        attributes["reasonCodeAlgorithm"] = "pointsAbove" if card.risk_sign > 0 else "pointsBelow"
        attributes["baselineMethod"] = "other"
        characteristics = list(writer.with_reasons(reasons))
    else:
        characteristics = [writer.without_reasons(index) for index in range(len(card.factors))]

    fields.add_output("points", outputs.pop("points"), "predictedValue")
    for name, node in outputs.items():
        fields.add_output(name, node)
    for rank in range(1, n_reasons + 1):
        fields.add_output(f"reason_code_{rank}", NO_TEXT, "reasonCode", rank=rank)
    return attributes, fields, element("Characteristics", *characteristics)


def code_of(citation: Citation) -> str:
    return citation.code or citation.column.name


class _Card:
    def __init__(self, model: Model, card: SumOfPoints, rules: list[Node], fields: Fields) -> None:
        self.card = card
        self.rules = without_offsets(card, rules)
        self.fields = fields
        self.conditions = RuleNodes(model.schema)

    def without_reasons(self, index: int) -> Element:
        attributes = [self._attribute(*band, code=None) for band in self._bands(index)]
        return element("Characteristic", *attributes, name=f"rule {index + 1}")

    def with_reasons(self, reasons: Reasons) -> Iterator[Element]:
        parts: dict[int, list[_Part]] = {each.position: [] for each in reasons.citations}
        for index, usual in enumerate(reasons.reference):
            for column, part in self._parts(index, usual).items():
                parts[column].append(part)
        for rank, citation in enumerate(reasons.citations):
            own = parts[citation.position]
            for part, attributes in zip(own, self._attributes(own, citation, reasons), strict=True):
                # Of two equal losses, the earlier column is the first reason.
                baseline = part.usual + self.card.risk_sign * rank * TIE_BREAK / len(own)
                yield element(
                    "Characteristic",
                    *attributes,
                    name=part.name,
                    reasonCode=code_of(citation),
                    baselineScore=baseline,
                )
        yield element(
            "Characteristic",
            self._attribute(ALWAYS, number(0), NO_REASON),
            name="losses too small to be a reason",
            baselineScore=self.card.risk_sign * OUT_OF_REACH,
        )

    def _bands(self, index: int) -> list[Band]:
        return [
            (self.conditions.rule(band.rule), band_points(band.points, self.conditions))
            for band in self.card.factors[index].bands()
        ]

    def _parts(self, index: int, usual: float) -> dict[int, _Part]:
        """A conjunction's distance from its usual points goes to the columns that decide it."""
        name = f"rule {index + 1}"
        points = self.rules[index]
        decides = deciders(self.card.factors[index].rule, name, self.conditions)
        if len(decides) == 1:
            return dict.fromkeys(decides, _Part(name, self._bands(index), points, usual))
        distance = (points - usual) / sum_of(list(decides.values()))
        own_usual = usual / len(decides)
        parts = {}
        for column, decided in decides.items():
            own = f"{name}, the share of {self.conditions.schema[column].name}"
            share = named(distance * decided + own_usual, own)
            parts[column] = _Part(own, [(ALWAYS, share)], share, own_usual)
        return parts

    def _attributes(
        self, parts: list[_Part], citation: Citation, reasons: Reasons
    ) -> list[list[Element]]:
        """For each of one column's parts."""
        sign = self.card.risk_sign
        least = (reasons.least_loss - 0.5) / FINE
        code = code_of(citation)
        if len(parts) == 1 and all(points.is_constant for _, points in parts[0].bands):
            attributes = []
            for test, points in parts[0].bands:
                is_reason = sign * (points.number - parts[0].usual) >= least
                attributes.append(self._attribute(test, points, code if is_reason else NO_REASON))
            return [attributes]

        # Here only the row can tell whether the column is a reason, so each band stands twice.
        distance = sum_of([part.points for part in parts]) - sum(part.usual for part in parts)
        lost = named(distance * sign, f"lost on {citation.column.name}")
        cases = [(condition(">=", lost, least), code), (ALWAYS, NO_REASON)]
        return [
            [
                self._attribute(joined("AND", [test, is_reason]), points, own_code)
                for (test, points), (is_reason, own_code) in product(part.bands, cases)
            ]
            for part in parts
        ]

    def _attribute(self, test: Node, points: Node, code: str | None) -> Element:
        predicate = self.fields.predicate(test)
        if points.is_constant:
            return element("Attribute", predicate, reasonCode=code, partialScore=points.number)
        score = element("ComplexPartialScore", self.fields.write(points))
        return element("Attribute", predicate, score, reasonCode=code)
