"""What a feature means, where its type does not say: numbers that are codes, and levels in order.

Files and frames both come through here, after each column has been given its kind.
"""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from disjunct._arrays import Floats
from disjunct._text import words_in_name
from disjunct.errors import Note, listing, shortened
from disjunct.io.inference.scales import is_cycle, scale_among
from disjunct.table.cells import Cells, recode
from disjunct.table.problem import ColumnCells
from disjunct.table.roles import Roles
from disjunct.table.schema import Column

MOST_STEPS = 200  # beyond this, levels are no scale that a person drew up
_CODE_SYSTEMS = {
    *("zip", "zipcode", "postal", "postalcode", "postcode", "pincode", "plz", "cep", "fips"),
    *("naics", "naicscode", "sic", "siccode", "isic", "nace", "mcc"),
}
# These may name a grade from 1 to 5 too, so there the numbers must be long.
_LOOSER_WORDS = {"code", "cd", "industry"}
LEAST_LONG_CODE = 100
_CLOSING_WORDS = {"code", "cd", "digit", "digits", "no", "number"}
_WORDS_OF_AMOUNTS = {"by", "per", "in", "of", "for"}  # as in income_by_zip and lines_of_code


def with_meanings(
    every_column: list[ColumnCells], roles: Roles
) -> tuple[dict[int, ColumnCells], list[Note]]:
    """The columns to read otherwise, by their positions. Any that the user has named stay."""
    named = {*roles.never_features(), *roles.kept, roles.amount}
    columns = {place: each for place, each in enumerate(every_column) if place not in named}
    codes = {place: _as_codes(*each) for place, each in columns.items() if _holds_codes(*each)}
    scales = {place: scale for place, each in columns.items() if (scale := _as_scale(*each))}
    notes = []
    if codes:
        names = listing(each.column.name for each in codes.values())
        text = f"Read as levels, since the name says that the numbers are codes: {names}."
        notes.append(Note(text, "To read amounts, name the column in {keep=numeric}."))
    if scales:
        text = f"Read as levels in order: {_described(each.column for each in scales.values())}."
        advice = "A policy's order wins over this. For no order, name the column in {nominal}."
        notes.append(Note(text, advice))
    return codes | scales, notes


def _holds_codes(column: Column, cells: Floats) -> bool:
    if column.kind != "numeric" or column.is_date or column.form or column.unit or column.open_ends:
        return False
    words = [word.lower() for word in words_in_name(column.name)]
    if not words or _WORDS_OF_AMOUNTS.intersection(words):
        return False
    subject = next((word for word in reversed(words) if word not in _CLOSING_WORDS), "")
    if subject not in _CODE_SYSTEMS and words[-1] not in _LOOSER_WORDS:
        return False
    known = cells[~np.isnan(cells)]
    if (known % 1).any() or len(np.unique(known)) <= 2:  # two values say yes or no
        return False
    return subject in _CODE_SYSTEMS or bool(np.median(known) >= LEAST_LONG_CODE)


def _as_codes(column: Column, cells: Floats) -> ColumnCells:
    coded = Cells(cells).as_levels()
    described = replace(coded.column(column.name), gap_codes=column.gap_codes, header=column.header)
    return ColumnCells(described, coded.values)


def _as_scale(column: Column, cells: Floats) -> ColumnCells | None:
    if column.is_ordered or not 0 < len(column.levels) <= MOST_STEPS:
        return None
    if not (scale := scale_among(column.levels)):
        return None
    levels = (*scale, *(level for level in column.levels if level not in scale))
    codes = recode(Cells(cells), [levels.index(level) for level in column.levels])
    ordered = replace(
        column, levels=levels, is_ordered=True, scale_length=len(scale), is_cycle=is_cycle(scale)
    )
    return ColumnCells(ordered, codes)


def _described(columns: Iterable[Column]) -> str:
    parts = []
    for column in columns:
        lowest, highest = shortened(column.scale[0]), shortened(column.scale[-1])
        part = f"{column.name!r} from {lowest!r} to {highest!r}"
        if others := column.levels[len(column.scale) :]:
            part += f", with {listing(others)} apart"
        parts.append(part)
    return "; ".join(parts)
