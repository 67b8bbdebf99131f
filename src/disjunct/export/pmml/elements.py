"""Build PMML's elements. The user's text only ever becomes an attribute or a constant."""

import re
from xml.etree.ElementTree import Element

from disjunct.errors import DisjunctError, shortened
from disjunct.table.schema import number_text

Value = Element | float | str  # a bare number or text is a constant
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def element(tag: str, *children: Element, text: str | None = None, **attributes: object) -> Element:
    """An attribute that is None is left out."""
    made = Element(tag, {key: _text(each) for key, each in attributes.items() if each is not None})
    made.extend(children)
    made.text = None if text is None else _text(text)
    return made


def field(name: str) -> Element:
    return element("FieldRef", field=name)


def as_expression(value: Value) -> Element:
    if isinstance(value, Element):
        return value
    data_type = "string" if isinstance(value, str) else "double"
    return element("Constant", text=_text(value), dataType=data_type)


def whole(number: int) -> Element:
    return element("Constant", text=str(number), dataType="integer")


def boolean(truth: bool) -> Element:
    return element("Constant", text=str(truth).lower(), dataType="boolean")


def apply(function: str, *operands: Value) -> Element:
    return element("Apply", *map(as_expression, operands), function=function)


def first_of(cases: list[tuple[Element, Value]], otherwise: Value | None = None) -> Element:
    """The result of the first test that holds. Without `otherwise`, it is missing if none does."""
    rest = [] if otherwise is None else [otherwise]
    for test, result in reversed(cases):
        rest = [apply("if", test, result, *rest)]
    return as_expression(rest[0])


def joined(function: str, operands: list[Element]) -> Element:
    """For `and`, `or` and `sum`, which need two operands or more."""
    return operands[0] if len(operands) == 1 else apply(function, *operands)


def where_known(name: str, value: Value) -> Element:
    """Evaluators differ on what most functions make of a missing value, so none is given one."""
    return first_of([(apply("isNotMissing", field(name)), value)])


def floor(number: Element) -> Element:
    """PMML's own gives a whole number of 32 bits. Its remainder has the sign of the divisor."""
    return apply("-", number, apply("modulo", number, 1.0))


def _text(value: object) -> str:
    if isinstance(value, float):
        return number_text(value)
    if _NOT_IN_XML.search(text := str(value)):
        raise DisjunctError(
            f"PMML cannot hold the control character in {shortened(text)!r}.",
            "Remove it from the table and fit again, or give {format=python}.",
        )
    return text
