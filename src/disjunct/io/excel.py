"""Excel and OpenDocument workbooks."""

import re
import zipfile
from datetime import datetime
from typing import Any

from disjunct.errors import DisjunctError, Note, listing, unknown
from disjunct.io.layout import lay_out
from disjunct.io.raw import RawTable
from disjunct.io.read_options import ReadOptions
from disjunct.io.source import Source, check_expansion
from disjunct.table.schema import loose_key, number_text

_DECIMAL_COMMA = re.compile(r"-?(\d{1,3}([.\s]\d{3})+,\d+|\d+,(\d{1,2}|\d{4,})|0,\d+)")


def is_workbook(source: Source) -> bool:
    return source.head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def read_workbook(source: Source, options: ReadOptions) -> RawTable:
    sheets, notes = _sheets(source, options.sheet), []
    name = max(sheets, key=lambda each: _merit(sheets[each], options.expected))
    if len(sheets) > 1:
        notes.append(
            Note(f"Read sheet {name!r} of {listing(sheets)}.", "To choose another, give {sheet}.")
        )
    grid = sheets[name]
    # Numbers are spelled as the sheet's own text spells them, so one decimal mark serves for both.
    texts = (cell for row in grid for cell in row if isinstance(cell, str))
    mark = options.decimal or ("," if any(map(_DECIMAL_COMMA.fullmatch, texts)) else ".")
    used = [
        p for p, cells in enumerate(zip(*grid, strict=True)) if any(cell != "" for cell in cells)
    ]
    rows = (
        (number, [_text(row[p], mark) for p in used]) for number, row in enumerate(grid, start=1)
    )
    table = lay_out(rows, options, notes, "row")
    table.decimal = mark
    return table


def _sheets(source: Source, wanted: str | None) -> dict[str, list[list[Any]]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if source.head.startswith(b"PK"):
            with zipfile.ZipFile(source.file) as archive:
                check_expansion(source.file, sum(entry.file_size for entry in archive.infolist()))
        with source.file.open("rb") as file:
            workbook = CalamineWorkbook.from_filelike(file)
            names = workbook.sheet_names
            chosen = names if wanted is None else [_sheet_named(wanted, names)]
            sheets: dict[str, list[list[Any]]] = {
                n: workbook.get_sheet_by_name(n).to_python(skip_empty_area=False) for n in chosen
            }
    except (CalamineError, zipfile.BadZipFile, OSError, NotImplementedError, UnicodeError) as error:
        raise DisjunctError(
            f"The file is not a workbook that can be read ({error}). If it is damaged or has a "
            "password, save it again without; if it is a zip archive, unpack it first."
        ) from error
    return sheets or {"": []}


def _sheet_named(wanted: str, names: list[str]) -> str:
    """By name, or by number from 1."""
    choices = {str(n): name for n, name in enumerate(names, 1)} | {loose_key(n): n for n in names}
    if loose_key(wanted) not in choices:
        raise unknown("sheet", wanted, names)
    return choices[loose_key(wanted)]


def _merit(grid: list[list[Any]], expected: tuple[str, ...]) -> tuple[bool, int]:
    """Prefer a sheet that has the expected columns in one row, and then the fullest."""
    wanted = set(map(loose_key, expected))
    fits = any(wanted <= {loose_key(str(cell)) for cell in row} for row in grid[:10])
    return fits, sum(cell != "" for row in grid for cell in row)


def _text(cell: Any, mark: str) -> str:
    if isinstance(cell, float):
        return number_text(cell).replace(".", mark)
    return cell.isoformat(sep=" ") if isinstance(cell, datetime) else str(cell)
