"""An alert list as PMML's TreeModel of one level, in which the first rule that holds decides."""

from xml.etree.ElementTree import Element

from disjunct.export.pmml.conditions import Conditions
from disjunct.export.pmml.elements import Value, apply, element, field, first_of, joined, whole
from disjunct.export.pmml.fields import Fields
from disjunct.export.pmml.outputs import Outputs
from disjunct.models.model import Model
from disjunct.rules.formulas import FirstMatch


def alert_list(
    model: Model, alerts: FirstMatch, fields: Fields, n_reasons: int
) -> tuple[dict[str, object], Outputs, Element]:
    """The model's attributes, its outputs and its root."""
    conditions = Conditions(fields)
    predicates = [element("True"), *(conditions.predicate(rule) for rule in alerts.rules)]
    otherwise, *nodes = (
        element("Node", predicate, id=number, score=float(rate))
        for number, (predicate, rate) in enumerate(zip(predicates, alerts.rates, strict=True))
    )
    root = element("Node", element("True"), *nodes, otherwise, id="all rows")
    attributes: dict[str, object] = {
        "functionName": "regression",
        "splitCharacteristic": "multiSplit",
    }

    holds = [
        field(
            fields.define(
                f"rule {number} holds", apply("if", conditions.expression(rule), 1.0, 0.0)
            )
        )
        for number, rule in enumerate(alerts.rules, start=1)
    ]
    # Each rule's place among those that hold of the row, or 0.
    places = [
        field(fields.define(f"place of rule {n}", apply("*", own, joined("sum", holds[:n]))))
        for n, own in enumerate(holds, start=1)
    ]

    def at_place(place: int, values: list[Value]) -> list[tuple[Element, Value]]:
        tests = [apply("equal", own, float(place)) for own in places]
        return list(zip(tests, values, strict=True))

    outputs = Outputs(fields)
    probability = outputs.add("probability", "double", feature="predictedValue")
    numbers: list[Value] = [whole(number) for number in range(1, len(holds) + 1)]
    rule = outputs.add("rule", "integer", first_of(at_place(1, numbers), whole(0)))
    is_flagged = apply("greaterThan", rule, whole(0))
    if not alerts.flags_any:
        is_flagged = apply("greaterThan", probability, float(model.threshold or 0))
    outputs.add_decision(model, probability, is_flagged)
    texts = model.rule_texts()
    codes = [code or text for code, text in zip(model.rule_codes(), texts, strict=True)]
    for name, values in (("reason", texts), ("reason_code", codes)):
        for place in range(1, n_reasons + 1) if holds else ():
            outputs.add(f"{name}_{place}", "string", first_of(at_place(place, [*values])))
    return attributes, outputs, root
