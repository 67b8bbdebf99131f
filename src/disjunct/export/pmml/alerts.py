"""An alert list as PMML's TreeModel of one level, in which the first rule that holds decides."""

from xml.etree.ElementTree import Element

from disjunct.export.nodes.answers import alert_answers
from disjunct.export.nodes.reasons import rule_reasons
from disjunct.export.pmml.elements import element
from disjunct.export.pmml.fields import Fields
from disjunct.models.model import Model
from disjunct.rules.as_nodes import RuleNodes
from disjunct.rules.formulas import FirstMatch


def alert_list(
    model: Model, alerts: FirstMatch, n_reasons: int
) -> tuple[dict[str, object], Fields, Element]:
    """The model's attributes, its fields and its root."""
    _, outputs = alert_answers(model, alerts)
    codes = zip(model.rule_codes(), model.rule_texts(), strict=True)
    if alerts.rules:
        outputs |= rule_reasons(model, [code or text for code, text in codes], n_reasons)
    fields = Fields(model, list(outputs.values()))

    conditions = RuleNodes(model.schema)
    predicates = [fields.predicate(conditions.rule(rule)) for rule in ((), *alerts.rules)]
    otherwise, *nodes = (
        element("Node", predicate, id=number, score=float(rate))
        for number, (predicate, rate) in enumerate(zip(predicates, alerts.rates, strict=True))
    )
    fields.add_output("probability", outputs.pop("probability"), "predictedValue")
    for name, node in outputs.items():
        fields.add_output(name, node)
    root = element("Node", element("True"), *nodes, otherwise, id="all rows")
    return {"functionName": "regression", "splitCharacteristic": "multiSplit"}, fields, root
