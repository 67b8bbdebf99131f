"""A number or a date from its cell. One that has a type is taken as it is, and text is cleaned.

An export cannot know which it will get. So a "typed" node holds the way from text, and the column's
type in the engine decides. The leaf "text" is a cell's text. NUMBER and SECONDS read a plain number
and an ISO date, and give a gap for anything else.
"""

import re
from collections.abc import Iterable

import numpy as np

from disjunct.export.nodes.answers import lookup
from disjunct.expressions.nodes import Node, among, case, condition, joined, named, operation
from disjunct.expressions.plain import like, negated, on_text
from disjunct.io.inference.dates import read_date
from disjunct.io.inference.gaps import NUMERIC_GAPS
from disjunct.table.cell_options import numeric_codes
from disjunct.table.schema import Column

PLAIN_NUMBER = "^[-+]?(?:[0-9]+[.]?[0-9]*|[.][0-9]+)(?:[eE][-+]?[0-9]+)?$"  # what NUMBER reads
# Of dates, beside those of padded digits.
READ_FORMS = [f"{day}aaa-{year}" for day in ("", "9-", "99-") for year in ("99", "9999")]
LARGEST_SINGLE = 1e38  # roughly, of a float32
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


def text_of(column: Column) -> Node:
    return Node("text", "text", value=column)


def read_number(column: Column, missing: tuple[str, ...]) -> Node:
    """Codes for a gap that are numbers are left to `without_codes`."""
    text = _without_text_codes(column, missing)
    changes = {}
    if column.form:
        thousands = "." if column.notation == "," else ","
        changes = dict.fromkeys([*"$€£¥ \xa0)", thousands], "") | {"(": "-", "%": "e-2"}
    if column.notation == ",":
        changes[","] = "."
    digits = text
    for old, new in changes.items():
        digits = on_text("REPLACE", digits, old, new)
    if column.form:
        digits = named(Node("if text", "text", (digits,), column), f"digits {column.name}")
    from_text = operation("NUMBER", digits)
    if column.form and column.notation == ",":  # 12.5 has no thousands, whatever training had
        with_point = case([(negated(like(text, "%.___")), operation("NUMBER", text))])
        from_text = operation("COALESCE", with_point, from_text)
    if column.open_ends:
        from_text = operation("COALESCE", lookup(text, column.open_ends), from_text)
    return Node("typed", "number", (from_text,), column)


def read_moment(column: Column, missing: tuple[str, ...]) -> Node:
    """In seconds since 1970."""
    iso = Node("if text", "text", (_as_iso(_without_text_codes(column, missing), column),), column)
    from_text = operation("SECONDS", named(iso, f"iso {column.name}"))
    moments = [read_date(code, column.notation or "dmy") for code in missing]
    codes = [moment for moment in moments if moment is not None]
    return without_codes(Node("typed", "number", (from_text,), column), codes)


def is_filled(column: Column, missing: tuple[str, ...]) -> Node:
    """For a cell that gave no value: whether it is neither a gap nor a code for one."""
    gaps = sorted({*NUMERIC_GAPS, *missing, *column.gap_codes})
    is_no_gap = among(on_text("TRIM", text_of(column)), gaps, "NOT IN")
    if not missing:
        return is_no_gap
    read = read_moment if column.is_date else read_number
    return joined("AND", [is_no_gap, condition("IS NULL", read(column, ()))])


def without_codes(value: Node, codes: list[float]) -> Node:
    for code in codes:
        value = operation("NULLIF", value, code)
    return value


def with_singles_mended(number: Node, column: Column, cuts: Iterable[float]) -> Node:
    """An engine without float32 keeps its 0.3 as 0.30000001, which would be past a cut at 0.3."""
    widened = []
    for cut in sorted(cut for cut in cuts if abs(cut) < LARGEST_SINGLE):
        single = np.float32(cut)
        stands_for_cut = float(str(single)) == cut
        if stands_for_cut and float(single) != cut:
            widened.append((float(single), cut))
    if not widened:
        return number
    return operation("COALESCE", lookup(Node("stored", "number", value=column), widened), number)


def _without_text_codes(column: Column, missing: tuple[str, ...]) -> Node:
    """Those such as 1,5 or 01/01/1900. A word is a gap anyway."""
    text = on_text("TRIM", text_of(column))
    codes = [code for code in missing if re.search("[0-9]", code) and not numeric_codes([code])]
    return case([(among(text, codes, "NOT IN"), text)]) if codes else text


def _as_iso(text: Node, column: Column) -> Node:
    """ISO text as it is, other dates turned round if training had such ones, and else a gap."""

    def part(start: int, length: int = 2) -> Node:
        return on_text("SUBSTR", text, start, length)

    whens = []
    if "a" in column.form:  # Dec-11 and 1-Dec-11 both become 01-Dec-11
        starts = [(like(text, "___-%"), "01-"), (like(text, "_-___-%"), "0")]
        whens += _with_month_name(on_text("||", case(starts, ""), text), column)
    dashed = on_text("REPLACE", text, "/", "-")
    if column.notation:
        day, month = (part(4), part(1)) if column.notation == "mdy" else (part(1), part(4))
        turned = on_text("||", part(7, 4), "-", month, "-", day, on_text("REST", text, 11))
        whens.append((like(on_text("REPLACE", dashed, ".", "-"), "__-__-____%"), turned))
    whens.append((like(dashed, "____-__-__%"), dashed))
    whens.append((like(text, "____-__"), on_text("||", text, "-01")))
    return case(whens)


def _with_month_name(text: Node, column: Column) -> list[tuple[Node, Node]]:
    """For 07-Dec-2011 and for 07-Dec-11, a test and the ISO text."""
    numbers = [(name, f"-{number:02}-") for number, name in enumerate(_MONTHS, start=1)]
    day = on_text("SUBSTR", text, 1, 2)
    month = lookup(on_text("LOWER", on_text("SUBSTR", text, 4, 3)), numbers)
    year = on_text("REST", text, 8)
    is_late = condition("<", operation("NUMBER", year), column.first_year % 100)
    century = case([(is_late, "20")], "19")
    return [
        (like(text, "__-___-____"), on_text("||", year, month, day)),
        (like(text, "__-___-__"), on_text("||", century, year, month, day)),
    ]
