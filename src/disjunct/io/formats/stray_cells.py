"""Take far-off cells out of an .xlsx file, whose reader would fill all the space up to them."""

import io
import re
import zipfile
from pathlib import Path

import numpy as np

from disjunct._arrays import Ints
from disjunct.errors import DisjunctError, Note, listing
from disjunct.io.formats.source import check_expansion

_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,7})"[^>/]*>.*?</c>', re.DOTALL)
_EXTENT = re.compile(rb'<dimension ref="(?:\w+:)?([A-Z]{1,3})(\d{1,7})"')
SMALL_AREA, LARGEST_AREA = 200_000, 50_000_000
FAR = (1_000, 200)  # empty rows, and empty columns, between the table and a stray
FEW = 0.05  # of a sheet's cells


def without_strays(path: Path, notes: list[Note]) -> io.BytesIO:
    with zipfile.ZipFile(path) as archive:
        check_expansion(path, sum(entry.file_size for entry in archive.infolist()))
        sheets = [
            name for name in archive.namelist() if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name)
        ]
        trimmed = {name: xml for name in sheets if (xml := _trimmed(archive.read(name), notes))}
        if not trimmed:
            return io.BytesIO(path.read_bytes())
        with zipfile.ZipFile(copy := io.BytesIO(), "w") as mended:
            for name in archive.namelist():
                mended.writestr(name, trimmed.get(name) or archive.read(name))
    return io.BytesIO(copy.getvalue())


def _trimmed(xml: bytes, notes: list[Note]) -> bytes | None:
    if (extent := _EXTENT.search(xml, 0, 5_000)) and int(extent[2]) * _number(extent[1]) < max(
        SMALL_AREA, 2 * xml.count(b"</c>")
    ):
        return None
    cells = _CELL.findall(xml)
    if not cells:
        return None
    places = np.array([(int(row), _number(column)) for column, row in cells])
    last = np.array([_last_near(places[:, axis], FAR[axis]) for axis in (0, 1)])
    if last.prod() > max(LARGEST_AREA, 10 * len(cells)):
        raise DisjunctError(
            "A sheet's cells are scattered over too large an area. Copy the table to a new "
            "workbook."
        )
    strays = {cells[place] for place in np.flatnonzero((places > last).any(axis=1))}
    if not strays:
        return None
    names = listing(sorted((column + row).decode() for column, row in strays), 3)
    notes.append(Note(f"Skipped the stray cell(s) {names}, far from the table."))
    return _CELL.sub(lambda cell: b"" if cell.groups() in strays else cell[0], xml)


def _last_near(places: Ints, far: int) -> int:
    """The last row or column before a wide gap that only a few cells lie beyond."""
    ordered = np.sort(places)
    beyond = len(ordered) - 1 - np.arange(len(ordered) - 1)
    is_edge = (
        (np.diff(ordered) > far)
        & (beyond <= max(3, FEW * len(ordered)))
        & (2 * beyond < len(ordered))
    )
    return int(ordered[is_edge.argmax()] if is_edge.any() else ordered[-1])


def _number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
