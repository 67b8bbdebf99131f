"""Excel and OpenDocument workbooks."""

import re
import zipfile
import zlib
from bisect import bisect_left
from datetime import datetime
from typing import Any

from disjunct.errors import DisjunctError, Note, listing, unknown
from disjunct.io.formats.layout import TextRow, lay_out
from disjunct.io.formats.source import Source
from disjunct.io.formats.stray_cells import without_strays
from disjunct.io.raw import RawTable, in_batches, no_rows
from disjunct.io.read_options import ReadOptions
from disjunct.table.schema import loose_key, number_text

Grid = list[tuple[int, list[Any]]]  # rows, with their numbers
_DECIMAL_COMMA = re.compile(r"-?(\d{1,3}([.\s]\d{3})+,\d+|\d+,(\d{1,2}|\d{4,})|0,\d+)")


def is_workbook(source: Source) -> bool:
    return source.head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def read_workbook(source: Source, options: ReadOptions) -> RawTable:
    notes: list[Note] = []
    sheets, merged = _sheets(source, options.sheet, notes)
    name = max(sheets, key=lambda each: _merit(sheets[each], options.expected))
    if len(sheets) > 1:
        notes.append(
            Note(f"Read sheet {name!r} of {listing(sheets)}.", "To choose another, give {sheet}.")
        )
    grid = sheets[name]
    # Numbers are spelled as the sheet's own text spells them, so one decimal mark serves for both.
    texts = (cell for _, row in grid for cell in row if isinstance(cell, str))
    mark = options.decimal or ("," if any(map(_DECIMAL_COMMA.fullmatch, texts)) else ".")
    by_column = zip(*(row for _, row in grid), strict=True)
    used = [place for place, cells in enumerate(by_column) if cells.count("") < len(cells)]
    rows = [(number, [_text(row[place], mark) for place in used]) for number, row in grid]
    layout = lay_out(iter(rows), options, notes, "row")
    body = [row for row in rows if layout.start is not None and row[0] >= layout.start]
    _fill_merged(body, used, merged[name])
    blanks = body[-1][0] - body[0][0] + 1 - len(body) if body else 0
    table = layout.table(in_batches(iter(body), len(used), "row"), [blanks])
    table.decimal = mark
    return table


def _sheets(
    source: Source, wanted: str | None, notes: list[Note]
) -> tuple[dict[str, Grid], dict[str, Any]]:
    """Each sheet's filled rows and its merged ranges. A hidden one is read only if it is named."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        with source.file.open("rb") as file:
            is_zip = source.head.startswith(b"PK")
            workbook = CalamineWorkbook.from_filelike(
                without_strays(source.file, notes) if is_zip else file
            )
            names = workbook.sheet_names
            shown = [
                s.name for s in workbook.sheets_metadata if s.visible == SheetVisibleEnum.Visible
            ]
            chosen = (shown or names) if wanted is None else [_sheet_named(wanted, names)]
            sheets = {name: workbook.get_sheet_by_name(name) for name in chosen}
            grids = {
                name: [
                    (n, row)
                    for n, row in enumerate(sheet.to_python(skip_empty_area=False), 1)
                    if row.count("") < len(row)
                ]
                for name, sheet in sheets.items()
            }
    except (
        CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        OSError,
        RuntimeError,
        ValueError,
    ) as error:
        if isinstance(error, DisjunctError):
            raise
        raise DisjunctError(
            f"The file is not a workbook that can be read ({error}). If it is damaged or has a "
            "password, save it again without; if it is a zip archive, unpack it first."
        ) from error
    if not grids:
        raise no_rows()
    return grids, {name: sheet.merged_cell_ranges or [] for name, sheet in sheets.items()}


def _fill_merged(body: list[TextRow], used: list[int], ranges: list[Any]) -> None:
    """A cell that is merged downward holds its value in every row that it spans."""
    numbers = [number for number, _ in body]
    for (top, left), (bottom, _) in ranges:
        first, last = bisect_left(numbers, top + 1), bisect_left(numbers, bottom + 2)
        if left in used and numbers[first : first + 1] == [top + 1]:
            place = used.index(left)
            for _, cells in body[first:last]:
                cells[place] = body[first][1][place]


def _sheet_named(wanted: str, names: list[str]) -> str:
    """By name, or by number from 1."""
    choices = {str(n): name for n, name in enumerate(names, 1)} | {loose_key(n): n for n in names}
    if loose_key(wanted) not in choices:
        raise unknown("sheet", wanted, names)
    return choices[loose_key(wanted)]


def _merit(grid: Grid, expected: tuple[str, ...]) -> tuple[bool, int]:
    """Prefer a sheet that has the expected columns in one row, and then the fullest."""
    wanted = set(map(loose_key, expected))
    fits = any(wanted <= {loose_key(str(cell)) for cell in row} for _, row in grid[:10])
    return fits, sum(len(row) - row.count("") for _, row in grid)


def _text(cell: Any, mark: str) -> str:
    if isinstance(cell, float):
        return number_text(cell).replace(".", mark)
    return cell.isoformat(sep=" ") if isinstance(cell, datetime) else str(cell)
