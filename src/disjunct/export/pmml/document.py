"""The whole PMML document."""

from collections import Counter
from xml.etree import ElementTree

from disjunct._version import __version__
from disjunct.errors import Note, listing
from disjunct.export.pmml.alerts import alert_list
from disjunct.export.pmml.elements import element
from disjunct.export.pmml.scorecard import code_of, scorecard
from disjunct.models.model import Model
from disjunct.rules.formulas import FirstMatch, SumOfPoints

NAMESPACE = "http://www.dmg.org/PMML-4_4"


def as_pmml(model: Model, n_reasons: int) -> str:
    formula = model.formula()
    if isinstance(formula, SumOfPoints):
        tag = "Scorecard"
        attributes, fields, body = scorecard(model, formula, n_reasons)
        target = fields.expressions.fresh("total of points")
    else:
        assert isinstance(formula, FirstMatch)
        tag = "TreeModel"
        attributes, fields, body = alert_list(model, formula, n_reasons)
        target = fields.expressions.fresh("positive rate")

    data_fields = [
        *fields.data_fields(),
        element("DataField", name=target, optype="continuous", dataType="double"),
    ]
    mining_fields = [
        *fields.mining_fields(),
        element("MiningField", name=target, usageType="target"),
    ]
    parts = [element("MiningSchema", *mining_fields), element("Output", *fields.outputs)]
    if fields.expressions.definitions:
        parts.append(element("LocalTransformations", *fields.expressions.definitions))
    about = f"The probability that {model.target.name} is {model.target.positive}."
    document = element(
        "PMML",
        element(
            "Header",
            element("Application", name="disjunct", version=__version__),
            description=about,
        ),
        element("DataDictionary", *data_fields, numberOfFields=len(data_fields)),
        element(tag, *parts, body, text=None, modelName=model.target.name, **attributes),
        xmlns=NAMESPACE,
        version="4.4",
    )
    document = _unshared(document)
    ElementTree.indent(document)
    text = ElementTree.tostring(document, encoding="unicode")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'


def _unshared(node: ElementTree.Element) -> ElementTree.Element:
    """A copy. An element that stands in several places could be indented for only one of them."""
    return element(node.tag, *map(_unshared, node), text=node.text, **node.attrib)


def code_doubts(model: Model) -> list[Note]:
    reasons = model.reasons_by_column()
    counts = Counter(map(code_of, reasons.citations if reasons else []))
    shared = [code for code, count in counts.items() if count > 1]
    if not shared:
        return []
    text = (
        f"Several columns have the reason code {listing(shared)}. PMML adds their losses up and "
        "gives it once, where `predict` ranks each column. To have the same, give each its own."
    )
    return [Note(text, kind="warning")]
