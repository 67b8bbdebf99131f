"""The fields of a document: its inputs, those that are derived from them, and its outputs."""

from xml.etree.ElementTree import Element

from disjunct.export.nodes.cells import Cells
from disjunct.export.pmml.elements import element
from disjunct.export.pmml.expressions import COMPARISONS, Expressions, arrives_as_number
from disjunct.expressions.nodes import Node
from disjunct.models.model import Model

_WHOLE_NUMBERS = ("rule", "band")


class Fields:
    """`roots` are all that will be written. An output named as an input gets an underscore."""

    def __init__(self, model: Model, roots: list[Node]) -> None:
        sources = model.sources
        self.inputs = sources.needed_columns
        self.outputs: list[Element] = []  # each may use those before it
        self.expressions = Expressions({column.table_name for column in self.inputs})
        self._cells = Cells(roots, sources.schema, model.reading.missing)

    def data_fields(self) -> list[Element]:
        return [
            element(
                "DataField",
                name=column.table_name,
                optype="continuous" if arrives_as_number(column) else "categorical",
                dataType="double" if arrives_as_number(column) else "string",
            )
            for column in self.inputs
        ]

    def mining_fields(self) -> list[Element]:
        """A word among numbers is a gap."""
        return [
            element(
                "MiningField",
                name=column.table_name,
                invalidValueTreatment="asMissing" if arrives_as_number(column) else None,
            )
            for column in self.inputs
        ]

    def write(self, node: Node) -> Element:
        return self.expressions.write(self._cells.bound(node))

    def predicate(self, condition: Node) -> Element:
        """A comparison with a missing value is unknown, which no model takes for true."""
        return self._predicate(self._cells.bound(condition))

    def add_output(self, name: str, node: Node, feature: str | None = None, **more: object) -> None:
        """A `feature` is one of the model's own results, which then stands for the node."""
        data_type = "string" if node.kind == "text" else "double"
        attributes = {
            "name": self.expressions.fresh(name),
            "optype": "categorical" if node.kind == "text" else "continuous",
            "dataType": "integer" if name in _WHOLE_NUMBERS else data_type,
            "feature": feature or "transformedValue",
        }
        # A derived field cannot use an output, so a named part is written out here.
        value = node.operands[0] if node.operation == "named" and name == "probability" else node
        children = [] if feature else [self.write(value)]
        self.outputs.append(element("OutputField", *children, text=None, **attributes | more))
        if name in ("points", "probability", "expected_amount"):
            self.expressions.take_for(self._cells.bound(node), attributes["name"])

    def _predicate(self, node: Node) -> Element:
        word = node.operation
        if word in ("AND", "OR"):
            return _compound(word.lower(), [self._predicate(each) for each in node.operands])
        name = self.expressions.write(node.operands[0]).get("field")
        tests: list[tuple[str, object]]
        if word in ("IN", "NOT IN"):
            tests = [("=" if word == "IN" else "<>", each) for each in node.listed]
        elif word in ("IS NULL", "IS NOT NULL"):
            tests = [(word, None)]
        else:
            tests = [(word, node.operands[1].number)]
        predicates = [
            element("SimplePredicate", field=name, operator=COMPARISONS[sign], value=value)
            for sign, value in tests
        ]
        return _compound("or" if word == "IN" else "and", predicates)


def _compound(word: str, predicates: list[Element]) -> Element:
    if len(predicates) > 1:
        return element("CompoundPredicate", *predicates, booleanOperator=word)
    return predicates[0] if predicates else element("True" if word == "and" else "False")
