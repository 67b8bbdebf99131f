"""A number's text, such as $1,234.50, (12) or 12 %, with the marks that training's cells had."""

import unicodedata

from disjunct.expressions.nodes import Node, case, joined, named, operation
from disjunct.expressions.plain import DEEPEST_PART, like, negated, on_text
from disjunct.io.inference.gaps import CURRENCIES
from disjunct.table.schema import Column, marks_in

# Read wherever training had any mark, since a first refund may come after it.
_USUAL_MARKS = "$€£¥ \xa0()%"
_SIGNS = {"(": "-", ")": "", "%": "e-2", "\u2212": "-", "\u2013": "-"}
_BETWEEN_THOUSANDS = (" ", "'", "\u2019")


def number_in(text: Node, column: Column) -> Node:
    has_decimal_comma = column.notation == ","
    if not column.form:
        return operation(
            "NUMBER", on_text("REPLACE", text, ",", ".") if has_decimal_comma else text
        )

    digits = Node("if text", "text", (text,), column)
    for old, new in _changes(column.form + _USUAL_MARKS, has_decimal_comma).items():
        if digits.depth > DEEPEST_PART:
            digits = named(digits)
        digits = on_text("REPLACE", digits, old, new)
    digits = named(digits, f"digits {column.name}")
    if "-" in column.form:
        minus_first = on_text("||", "-", on_text("STRIP", digits, "-"))
        digits = named(case([(like(digits, "%-"), minus_first)], digits))
    number = operation("NUMBER", digits)
    if not has_decimal_comma:
        return number
    as_plain = case([(negated(_may_have_thousands(text)), operation("NUMBER", text))])
    return operation("COALESCE", as_plain, number)


def _changes(marks: str, has_decimal_comma: bool) -> dict[str, str]:
    """What to replace, in order, to leave a plain number."""
    # Such as a narrow space or a full-width digit, which `predict` also takes for the usual one.
    usual = {each: unicodedata.normalize("NFKC", each) for each in marks}
    changes = {old: new for old, new in usual.items() if old != new}
    had = set(marks_in("".join(usual.values())))
    meanings = dict.fromkeys([*CURRENCIES, *_BETWEEN_THOUSANDS], "") | _SIGNS
    changes |= {old: new for old, new in meanings.items() if had.issuperset(marks_in(old))}
    return changes | ({".": "", ",": "."} if has_decimal_comma else {",": ""})


def _may_have_thousands(text: Node) -> Node:
    """1.250 may. But 12.5, 0.125 and 1250.125 have a decimal point, whatever training had."""
    is_grouped = [like(text, "%.___"), negated(like(text, "%____.___"))]
    return joined("AND", [*is_grouped, negated(like(text, "0.%")), negated(like(text, "-0.%"))])
