"""The output fields, under the names of `predict`'s columns."""

from xml.etree.ElementTree import Element

from disjunct.export.pmml.elements import Value, apply, as_expression, element, field, first_of
from disjunct.export.pmml.fields import Fields
from disjunct.models.model import Model


class Outputs:
    """Each may use those before it. One whose name an input has gets an underscore."""

    def __init__(self, fields: Fields) -> None:
        self.fields = fields
        self.elements: list[Element] = []

    def add(self, name: str, data_type: str, value: Value | None = None, **more: object) -> Element:
        """Returns a reference to it. Without a `value`, `more` gives the model's own feature."""
        name = self.fields.fresh(name)
        attributes = {
            "name": name,
            "optype": "categorical" if data_type == "string" else "continuous",
            "dataType": data_type,
            "feature": "transformedValue",
        }
        children = [] if value is None else [as_expression(value)]
        self.elements.append(element("OutputField", *children, text=None, **attributes | more))
        return field(name)

    def add_decision(self, model: Model, probability: Element, is_flagged: Element) -> Element:
        """Returns whether the row is flagged, which an amount may decide instead."""
        if model.amount:
            amount = field(self.fields.name(model.amount.column))
            at_stake = first_of([(apply("isMissing", amount), 0.0)], apply("max", amount, 0.0))
            expected = self.add("expected_amount", "double", apply("*", probability, at_stake))
            if model.amount_threshold is not None:
                is_flagged = apply("greaterThan", expected, model.amount_threshold)
        negative, positive = model.class_names
        self.add("prediction", "string", apply("if", is_flagged, positive, negative))
        return is_flagged
