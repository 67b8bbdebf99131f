"""A card as PMML's Scorecard.

An evaluator adds up, for each reason code, how far its characteristics lie from their baselines,
and ranks the codes by that. To make those our reasons, a conjunction has a characteristic for each
of its columns, and a loss that is too small to be a reason goes to a code that can never rank.
"""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple
from xml.etree.ElementTree import Element

from disjunct.export.pmml.conditions import Conditions, compound, simple
from disjunct.export.pmml.elements import Value, apply, element, field, first_of, joined, whole
from disjunct.export.pmml.fields import Fields
from disjunct.export.pmml.outputs import Outputs
from disjunct.models.grades import SLACK, band_starts
from disjunct.models.model import Model
from disjunct.rules.conditions import columns_of
from disjunct.rules.deciders import paths_by_column
from disjunct.rules.formulas import SumOfPoints
from disjunct.rules.reasons import FINE, Citation, Reasons

NO_REASON = "(no reason)"
OUT_OF_REACH = 1e6  # points; no row loses as many
TIE_BREAK = 1e-8  # far below the millionths in which losses are compared, and far above a last bit


class _Part(NamedTuple):
    """What one rule gives on account of one column."""

    name: str
    bands: list[tuple[Element, Value]]  # predicates with points; the first that holds counts
    points: Element  # the same, as an expression
    usual: float


def scorecard(
    model: Model, card: SumOfPoints, fields: Fields, n_reasons: int
) -> tuple[dict[str, object], Outputs, Element]:
    """The model's attributes, its outputs and its characteristics."""
    writer = _Card(model, card, fields)
    reasons = model.reasons_by_column()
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
    return attributes, writer.outputs(n_reasons), element("Characteristics", *characteristics)


def code_of(citation: Citation) -> str:
    return citation.code or citation.column.name


class _Card:
    def __init__(self, model: Model, card: SumOfPoints, fields: Fields) -> None:
        self.model = model
        self.card = card
        self.fields = fields
        self.conditions = Conditions(fields)
        self.rule_points = [self._define_points(index) for index in range(len(card.factors))]

    def without_reasons(self, index: int) -> Element:
        attributes = [_attribute(*band, code=None) for band in self._bands(index)]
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
            _attribute(element("True"), 0.0, NO_REASON),
            name="losses too small to be a reason",
            baselineScore=self.card.risk_sign * OUT_OF_REACH,
        )

    def outputs(self, n_reasons: int) -> Outputs:
        card = self.card
        outputs = Outputs(self.fields)
        total = outputs.add("points", "double", feature="predictedValue")
        doublings = apply("/", apply("-", float(-card.base), total), float(card.double))
        against = apply("pow", 2.0, doublings)
        probability = outputs.add(
            "probability", "double", apply("/", 1.0, apply("+", 1.0, against))
        )
        is_above = apply("greaterThan", probability, float(self.model.threshold or 0))
        is_flagged = outputs.add_decision(self.model, probability, is_above)
        raising, lowering = (self._strongest(way * card.risk_sign) for way in (1, -1))
        outputs.add("rule", "integer", apply("if", is_flagged, raising, lowering))
        starts = band_starts(self.model)
        bands: list[tuple[Element, Value]] = [
            (apply("lessThan", total, start - SLACK), whole(number))
            for number, start in enumerate(starts, start=1)
        ]
        outputs.add("band", "integer", first_of(bands, whole(len(starts) + 1)))
        for rank in range(1, n_reasons + 1):
            outputs.add(f"reason_code_{rank}", "string", feature="reasonCode", rank=rank)
        return outputs

    def _define_points(self, index: int) -> Element:
        *bands, otherwise = self.card.factors[index].bands()
        points = self.conditions.points
        cases = [(self.conditions.expression(band.rule), points(band.points)) for band in bands]
        value = first_of(cases, points(otherwise.points))
        return field(self.fields.define(f"points of rule {index + 1}", value))

    def _bands(self, index: int) -> list[tuple[Element, Value]]:
        return [
            (self.conditions.predicate(band.rule), self.conditions.points(band.points))
            for band in self.card.factors[index].bands()
        ]

    def _parts(self, index: int, usual: float) -> dict[int, _Part]:
        """A conjunction's distance from its usual points goes to the columns that decide it."""
        rule = self.card.factors[index].rule
        name = f"rule {index + 1}"
        points = self.rule_points[index]
        if len(columns := columns_of([rule])) == 1:
            return {columns.pop(): _Part(name, self._bands(index), points, usual)}

        holds = self.conditions.expression(rule)
        decides = {}
        for column, paths in paths_by_column(rule).items():
            ways = [
                joined("and", [apply("equal", self.conditions.expression(p), holds) for p in path])
                for path in paths
            ]
            own = f"{self.fields.schema[column].name} decides {name}"
            decides[column] = field(
                self.fields.define(own, apply("if", joined("or", ways), 1.0, 0.0))
            )
        distance = apply("/", apply("-", points, usual), apply("sum", *decides.values()))
        parts = {}
        for column, decided in decides.items():
            own = f"{name}, the share of {self.fields.schema[column].name}"
            own_usual = usual / len(decides)
            share = field(
                self.fields.define(own, apply("+", own_usual, apply("*", distance, decided)))
            )
            parts[column] = _Part(own, [(element("True"), share)], share, own_usual)
        return parts

    def _attributes(
        self, parts: list[_Part], citation: Citation, reasons: Reasons
    ) -> list[list[Element]]:
        """For each of one column's parts."""
        sign = self.card.risk_sign
        least = (reasons.least_loss - 0.5) / FINE
        code = code_of(citation)
        if len(parts) == 1 and all(isinstance(points, float) for _, points in parts[0].bands):
            attributes = []
            for predicate, points in parts[0].bands:
                assert isinstance(points, float)
                is_reason = sign * (points - parts[0].usual) >= least
                attributes.append(_attribute(predicate, points, code if is_reason else NO_REASON))
            return [attributes]

        # Here only the row can tell whether the column is a reason, so each band stands twice.
        total = joined("sum", [part.points for part in parts])
        distance = apply("-", total, sum(part.usual for part in parts))
        lost = self.fields.define(
            f"lost on {citation.column.name}", apply("*", float(sign), distance)
        )
        cases = [(simple(lost, "greaterOrEqual", least), code), (element("True"), NO_REASON)]
        return [
            [
                _attribute(compound("and", [predicate, test]), points, own_code)
                for (predicate, points), (test, own_code) in product(part.bands, cases)
            ]
            for part in parts
        ]

    def _strongest(self, sign: int) -> Element:
        """The number of the rule that gives a row the most points of this sign."""
        order = [i for i in self.card.by_strength().tolist() if sign * self.card.points[i] > 0]
        if not order:
            return whole(0)
        toward = [apply("*", float(sign), self.rule_points[index]) for index in order]
        name = f"most points {'given' if sign > 0 else 'taken'}"
        most = field(self.fields.define(name, apply("max", 0.0, *toward)))
        cases: list[tuple[Element, Value]] = [(apply("lessThan", most, SLACK), whole(0))]
        for index, points in zip(order, toward, strict=True):
            is_most = apply("greaterThan", apply("+", points, SLACK), most)
            cases.append((is_most, whole(index + 1)))
        return first_of(cases, whole(0))


def _attribute(predicate: Element, points: Value, code: str | None) -> Element:
    if isinstance(points, Element):
        score = element("ComplexPartialScore", points)
        return element("Attribute", predicate, score, reasonCode=code)
    return element("Attribute", predicate, reasonCode=code, partialScore=points)
