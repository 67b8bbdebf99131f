"""The body of a delimited file, which polars parses a block at a time.

polars pads short rows and knows no line numbers, so each block's rows are counted here first.
"""

import csv
import io
from collections.abc import Iterator
from itertools import chain

import numpy as np
import polars as pl

from disjunct._arrays import Ints
from disjunct._threads import read_ahead
from disjunct.errors import DisjunctError, Note
from disjunct.io import raw
from disjunct.io.formats.records import FENCE, CsvDialect, records
from disjunct.io.formats.source import TextFile
from disjunct.io.raw import Batch, checked, ragged

_NEWLINE, _RETURN = b"\n\r"
MOST_CELL_LINES = 200  # for which a block is lengthened to close a quote
MOST_FOOTER_LINES = 20  # more are a second table, or rows that have lost cells


def body_batches(
    file: TextFile,
    dialect: CsvDialect,
    line: int,
    width: int,
    skipped: list[int],
    notes: list[Note],
) -> Iterator[Batch]:
    """From the start of `line` on. `skipped` gets each block's count of blank lines."""
    footer = _Footer(width)
    for block, own, lines in read_ahead(_blocks(file, dialect, line, footer, skipped)):
        yield checked(Batch(_parsed(block, own, width), lines), "line")
    if footer.rows:
        numbers = ", ".join(str(line) for line, _ in footer.rows)
        notes.append(Note(f"Skipped line {numbers}: totals or notes under the table, not data."))


class _Footer:
    """Short lines of words after a blank one. They are an error, unless they end the file."""

    def __init__(self, width: int) -> None:
        self.width = width
        self.rows: list[tuple[int, int]] = []  # each one's line, and its number of cells
        self.last_blank = -1

    def add(self, line: int, n_cells: int, text: str) -> None:
        has_begun = bool(self.rows)
        can_begin = self.last_blank == line - 1 and _reads_as_a_note(text)
        is_short = n_cells <= max(1, self.width / 2)
        self.rows.append((line, n_cells))
        if not (has_begun or can_begin) or not is_short or len(self.rows) > MOST_FOOTER_LINES:
            raise self._error()

    def require_after(self, line: int) -> None:
        """`line` is that of a row of the table."""
        if self.rows and self.rows[0][0] < line:
            raise self._error()

    def _error(self) -> DisjunctError:
        return ragged("line", *self.rows[0], self.width)


def _reads_as_a_note(text: str) -> bool:
    """A lone value is more likely a row that was cut short."""
    is_phrase = " " in text and any(map(str.isalpha, text))
    return is_phrase or "total" in text.lower()


def _blocks(
    file: TextFile, dialect: CsvDialect, line: int, footer: _Footer, skipped: list[int]
) -> Iterator[tuple[bytes, CsvDialect, Ints]]:
    """Rows of the table's width, their dialect, and the line on which each starts."""
    width = footer.width
    size = 40 * max(raw.BATCH_CELLS, 200 * width)
    while text := file.block(size):
        block, own = _regular(text, file, dialect, line)
        cells = np.frombuffer(block, np.uint8)
        ends, widths, lines = _find_rows(block, own)
        starts, lines = np.append(0, ends[:-1] + 1), line + lines
        line = int(lines[-1])

        kept = (widths == width) & ((widths > 1) | (ends - starts > 3))
        n_blank = 0
        for row in np.flatnonzero(~kept).tolist():
            text = block[starts[row] : ends[row]].decode().strip()
            if not text.replace(own.separator, "").strip() or text.startswith(FENCE):
                footer.last_blank = int(lines[row])
                n_blank += 1
            elif widths[row] == width:
                kept[row] = True
            else:
                footer.add(int(lines[row]), int(widths[row]), text)
        skipped.append(n_blank)
        if kept.any():
            footer.require_after(int(lines[:-1][kept][-1]))
            block = block if kept.all() else cells[np.repeat(kept, ends - starts + 1)].tobytes()
            yield block, own, lines[:-1][kept]


def _parsed(block: bytes, dialect: CsvDialect, width: int) -> list[pl.Series]:
    # polars takes the first bytes for a byte-order mark or a compressed file's, if they look so.
    header = dialect.separator.join(map(str, range(width))).encode() + b"\n"
    frame = pl.read_csv(
        header + block,
        separator=dialect.separator,
        quote_char=dialect.quote,
        infer_schema=False,
        null_values=[""],
    )
    return frame.get_columns()


def _regular(text: str, file: TextFile, dialect: CsvDialect, line: int) -> tuple[bytes, CsvDialect]:
    """The block as whole records in strict CSV, line for line, and its dialect then."""
    more, is_open = list[str](), dialect.quote in text and text.count(dialect.quote) % 2 == 1
    while is_open and len(more) < MOST_CELL_LINES and (further := next(file, "")):
        more.append(further)
        is_open ^= further.count(dialect.quote) % 2 == 1
    text += "".join(more) + "\n" * (not [text, *more][-1].endswith("\n"))
    if _is_strict(block := text.encode(), dialect):
        return block, dialect

    source, mended = io.StringIO(text, newline=""), io.StringIO()
    writer = csv.writer(mended)
    for _, cells in records(chain(source, file), dialect, line):
        writer.writerow(cells if len(cells) != 1 or cells[0].strip() or not cells[0] else [])
        if source.tell() == len(text):
            break
    return mended.getvalue().encode(), CsvDialect(",")


def _is_strict(block: bytes, dialect: CsvDialect) -> bool:
    """Whether each quote opens a cell, closes one or is doubled, and lines end in newlines."""
    separator, quote = dialect.separator.encode(), dialect.quote.encode()
    if (
        separator == b" "
        or len(separator) > 1
        or dialect.padded
        or (quote == b"'" and b"\\'" in block)
    ):
        return False
    cells = np.frombuffer(block, np.uint8)
    if b"\r" in block and (cells[np.flatnonzero(cells == _RETURN) + 1] != _NEWLINE).any():
        return False
    if quote not in block:
        return True
    quotes, is_edge = np.flatnonzero(cells == quote[0]), np.zeros(256, np.bool_)
    is_edge[[separator[0], quote[0], _NEWLINE, _RETURN]] = True
    return bool(
        len(quotes) % 2 == 0
        and is_edge[cells[quotes[::2] - 1]].all()
        and is_edge[cells[quotes[1::2] + 1]].all()
    )


def _find_rows(block: bytes, dialect: CsvDialect) -> tuple[Ints, Ints, Ints]:
    """Each row's last byte and its cells, and the lines before each row and after the last."""
    cells = np.frombuffer(block, np.uint8)
    newlines, separators = np.flatnonzero(cells == _NEWLINE), cells == ord(dialect.separator)
    closing = np.arange(len(newlines))
    if dialect.quote.encode() in block:
        outside = ~np.logical_xor.accumulate(cells == ord(dialect.quote))
        separators, closing = separators & outside, closing[outside[newlines]]
    ends = newlines[closing]
    widths = 1 + np.diff(np.searchsorted(np.flatnonzero(separators), ends), prepend=0)
    return ends, widths, np.append(0, closing + 1)
