"""Build PMML's elements. The user's text only ever becomes an attribute or a constant."""

import re
from xml.etree.ElementTree import Element

from disjunct.errors import DisjunctError, shortened
from disjunct.table.schema import number_text

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def element(tag: str, *children: Element, text: object = None, **attributes: object) -> Element:
    """An attribute that is None is left out."""
    made = Element(tag, {key: _text(each) for key, each in attributes.items() if each is not None})
    made.extend(children)
    made.text = None if text is None else _text(text)
    return made


def field(name: str) -> Element:
    return element("FieldRef", field=name)


def constant(value: bool | float | str) -> Element:
    if isinstance(value, bool):
        return element("Constant", text=str(value).lower(), dataType="boolean")
    return element(
        "Constant", text=value, dataType="string" if isinstance(value, str) else "double"
    )


def apply(function: str, *operands: Element | float | str) -> Element:
    parts = [each if isinstance(each, Element) else constant(each) for each in operands]
    return element("Apply", *parts, function=function)


def first_of(cases: list[tuple[Element, Element]], otherwise: Element | None = None) -> Element:
    """The result of the first test that holds. Without `otherwise`, it is missing if none does."""
    rest = [] if otherwise is None else [otherwise]
    for test, result in reversed(cases):
        rest = [apply("if", test, result, *rest)]
    return rest[0]


def joined(function: str, operands: list[Element]) -> Element:
    """For `and` and `or`, which need two operands or more."""
    if len(operands) > 1:
        return apply(function, *operands)
    return operands[0] if operands else constant(function == "and")


def _text(value: object) -> str:
    if isinstance(value, float):
        return number_text(value)
    if _NOT_IN_XML.search(text := str(value)):
        raise DisjunctError(
            f"PMML cannot hold the control character in {shortened(text)!r}.",
            "Remove it from the table and fit again, or give {format=python}.",
        )
    return text
