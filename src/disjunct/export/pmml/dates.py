"""ISO text as seconds since 1970, by arithmetic, since evaluators differ on casting to a date."""

from collections.abc import Callable
from xml.etree.ElementTree import Element

from disjunct.export.pmml.elements import Value, apply, field, first_of, floor, where_known, whole
from disjunct.expressions.calendar import DAYS_BEFORE_1970
from disjunct.table.schema import SECONDS_PER_DAY

# Each part of 2024-01-31 12:30:15.5: where it starts, its length, and what it is if left out.
_PARTS = {
    "year": (1, 4, "0"),
    "month": (6, 2, "1"),
    "day": (9, 2, "1"),
    "hour": (12, 2, "0"),
    "minute": (15, 2, "0"),
    "second": (18, 12, "0"),
}
_PADDING = "_" * 30  # some evaluators stop at a part that reaches past the end


def seconds_of(text: str, define: Callable[[str, Value], str]) -> str:
    """From the name of one field to that of another. `define` makes a field that is a number."""

    def known(what: str, value: Value) -> Element:
        return field(define(what, where_known(text, value)))

    padded = apply("concat", field(text), _PADDING)
    part = {}
    for what, (start, length, otherwise) in _PARTS.items():
        is_there = apply("greaterThan", apply("stringLength", field(text)), whole(start))
        digits = apply("substring", padded, whole(start), whole(length))
        digits = apply("replace", digits, "[_Z]", "")
        part[what] = known(f"its {what}", first_of([(is_there, digits)], otherwise))

    # Counted from March, so that a leap day comes last. Every five months then have 153 days.
    is_early = apply("lessThan", part["month"], 3.0)
    years = known("years from March", apply("-", part["year"], apply("if", is_early, 1.0, 0.0)))
    months = known("months from March", apply("+", part["month"], apply("if", is_early, 9.0, -3.0)))
    days = apply(
        "sum",
        apply("*", years, 365.0),
        floor(apply("/", years, 4.0)),
        apply("*", floor(apply("/", years, 100.0)), -1.0),
        floor(apply("/", years, 400.0)),
        floor(apply("/", apply("+", apply("*", months, 153.0), 2.0), 5.0)),
        part["day"],
        float(-1 - DAYS_BEFORE_1970),
    )
    seconds = apply(
        "sum",
        apply("*", days, float(SECONDS_PER_DAY)),
        apply("*", part["hour"], 3_600.0),
        apply("*", part["minute"], 60.0),
        part["second"],
    )
    return define("in seconds", where_known(text, seconds))
