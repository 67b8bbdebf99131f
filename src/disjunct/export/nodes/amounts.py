"""A number or a date from its cell. One that has a type is taken as it is, and text is cleaned.

An export cannot know which it will get. So a "typed" node holds the way from text, and the column's
type in the engine decides. The leaf "text" is a cell's text. NUMBER and SECONDS read a plain number
and an ISO date, and give a gap for anything else.
"""

import re
from collections.abc import Iterable

import numpy as np

from disjunct.export.nodes.answers import lookup
from disjunct.export.nodes.dates import seconds_in
from disjunct.export.nodes.numbers import number_in
from disjunct.expressions.nodes import Node, among, case, condition, joined, operation
from disjunct.expressions.plain import on_text
from disjunct.io.inference.dates import read_date
from disjunct.io.inference.gaps import NUMERIC_GAPS
from disjunct.table.cell_options import numeric_codes
from disjunct.table.schema import Column

PLAIN_NUMBER = "^[-+]?(?:[0-9]+[.]?[0-9]*|[.][0-9]+)(?:[eE][-+]?[0-9]+)?$"  # what NUMBER reads
LARGEST_SINGLE = 1e38  # roughly, of a float32


def text_of(column: Column) -> Node:
    return Node("text", "text", value=column)


def read_number(column: Column, missing: tuple[str, ...]) -> Node:
    """Codes for a gap that are numbers are left to `without_codes`."""
    text = _without_text_codes(column, missing)
    from_text = number_in(text, column)
    if column.open_ends:
        from_text = operation("COALESCE", lookup(text, column.open_ends), from_text)
    return Node("typed", "number", (from_text,), column)


def read_moment(column: Column, missing: tuple[str, ...]) -> Node:
    """In seconds since 1970."""
    from_text = seconds_in(_without_text_codes(column, missing), column)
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
