"""Find the table in a grid of text: past titles and blank rows, with or without a header."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from disjunct.errors import Note
from disjunct.io.formats.orange import orange_header
from disjunct.io.formats.tidying import tidied
from disjunct.io.inference.gaps import NUMERIC_GAPS
from disjunct.io.raw import Batch, RawTable, check_width, no_rows, ragged
from disjunct.io.read_options import ReadOptions
from disjunct.table.schema import Column, loose_key

TextRow = tuple[int, list[str]]
SAMPLE_ROWS, LEAST_SAMPLE_ROWS, SAMPLE_CELLS = 200, 12, 20_000
JUDGED_COLUMNS = 500
_NUMBER_LIKE = re.compile(r"[^\w]{0,3}\d[\d\s.,:/'\-+eET]*[^\w]{0,3}|[+-]?(?i:inf|infinity)")


class Layout(NamedTuple):
    header: list[str]
    start: int | None  # the first line of data, if there is any
    notes: list[Note]
    unit: str
    declared: dict[int, Column]
    target: int | None

    def table(self, batches: Iterator[Batch], skipped: list[int]) -> RawTable:
        """`skipped` counts the blank lines that the batches were made without."""
        may_repeat = (
            len(self.header) > 2 and any(self.header) and not any(map(_is_number, self.header))
        )
        body = tidied(batches, self.header * may_repeat, skipped, self.notes, self.unit)
        return RawTable(self.header, body, self.notes, self.declared, self.target, unit=self.unit)


def lay_out(rows: Iterator[TextRow], options: ReadOptions, notes: list[Note], unit: str) -> Layout:
    """From the first rows alone."""
    sample = _sample(rows, options.skip_rows, unit)
    if not any(_filled(cells) for _, cells in sample):
        raise no_rows()
    # Titles come first, so on a tie the later rows tell the width.
    width = Counter(len(cells) for _, cells in reversed(sample)).most_common(1)[0][0]
    if len(sample) == 2:  # a header and one row, which may be cut short
        width = max(len(cells) for _, cells in sample)
    check_width(width)
    if options.header is not False and (
        stated := orange_header([cells for _, cells in sample[:3]])
    ):
        return Layout(sample[0][1], sample[3][0] if sample[3:] else None, notes, unit, *stated)

    top, body = _split_top(sample, width, options)
    header_row = _header_among(top, width, options)
    titles = [str(line) for line, cells in top if (line, cells) != header_row and _filled(cells)]
    if titles:
        notes.append(
            Note(f"Skipped {unit} {', '.join(titles)}: a title, notes or units, not data.")
        )
    if header_row is None:
        header = [""] * width
        notes.append(
            Note("No header: the columns are column_1 and so on.", "If wrong, give {header}.")
        )
    else:
        header = _fitted_header(header_row, body, width, unit, notes)
        if options.header is None and 2 * sum(map(_is_number, header)) >= width:
            text = f"Took {unit} {header_row[0]} as the header although it holds numbers."
            notes.append(Note(text, "If it is data, give {no_header}."))
    return Layout(header, body[0][0] if body else None, notes, unit, {}, None)


def _sample(rows: Iterator[TextRow], skip_rows: int, unit: str) -> list[TextRow]:
    """Without empty lines. In a text file, bare separators are a row of gaps."""
    sample, n_cells = list[TextRow](), 0
    for line, cells in rows:
        is_row = _filled(cells) or (unit == "line" and (len(cells) > 1 or cells == [""]))
        if line > skip_rows and is_row:
            sample.append((line, cells))
            n_cells += len(cells)
        if len(sample) >= (LEAST_SAMPLE_ROWS if n_cells > SAMPLE_CELLS else SAMPLE_ROWS):
            break
    last = max((place for place, (_, cells) in enumerate(sample) if _filled(cells)), default=0)
    return sample[: last + 1] if len(sample) > last + 2 else sample


def _filled(cells: list[str]) -> int:
    return sum(map(bool, map(str.strip, cells)))


def _is_number(cell: str) -> bool:
    return _NUMBER_LIKE.fullmatch(cell.strip()) is not None


def _is_word(cell: str) -> bool:
    return cell.strip() not in NUMERIC_GAPS and not _is_number(cell)


def _split_top(
    sample: list[TextRow], width: int, options: ReadOptions
) -> tuple[list[TextRow], list[TextRow]]:
    """The rows above the data (titles, a header, units), and the data."""
    if options.header is False:
        return [], sample
    start, fullest = 0, max(_filled(cells) for _, cells in sample)
    while start < len(sample) - 1 and _is_title(sample[start][1], width, fullest):
        start += 1
    body = [cells for _, cells in sample[start + 1 :] if len(cells) == width]
    columns = _Columns(body)
    # A row that has the expected names, among the first few, is the header.
    named = [i for i, (_, cells) in enumerate(sample[: start + 4]) if _known_names(cells, options)]
    if named:
        start = max(named, key=lambda i: _known_names(sample[i][1], options))
    elif (
        not options.header and len(sample[start][1]) == width and columns.is_data(sample[start][1])
    ):
        return sample[:start], sample[start:]
    end = start + 1
    while end < min(start + 6, len(sample) - 1) and columns.is_more_header(sample[end][1]):
        end += 1
    return sample[:end], sample[end:]


def _is_title(cells: list[str], width: int, fullest: int) -> bool:
    filled = _filled(cells)
    if len(cells) != width:
        is_header_of_row_names = filled == 2 == width - 1  # R leaves out their name
        is_short = filled <= min(2, width - 1) and not is_header_of_row_names
        return is_short or cells[0].startswith("#")
    starts_with_text = not any(map(_is_number, [cell for cell in cells if cell.strip()][:1]))
    return filled <= min(2, fullest / 2) and starts_with_text


def _known_names(cells: list[str], options: ReadOptions) -> int:
    return len({loose_key(cell) for cell in cells} & {loose_key(name) for name in options.expected})


def _header_among(top: list[TextRow], width: int, options: ReadOptions) -> TextRow | None:
    """The row with the expected names, or else with the most; None if there are only titles."""

    def merit(row: TextRow) -> tuple[int, bool, int]:
        names = {cell.strip() for cell in row[1]} - {"", "-"}
        return _known_names(row[1], options), abs(len(row[1]) - width) <= 1, len(names)

    best = max(top, key=merit, default=None)
    if best is None or options.header or _known_names(best[1], options):
        return best
    is_title = _filled(best[1]) < min(2, width) or (len(best[1]) != width and best[1][0][:1] == "#")
    return None if is_title else best


def _fitted_header(
    row: TextRow, body: list[TextRow], width: int, unit: str, notes: list[Note]
) -> list[str]:
    """The header at the data's width, if a last separator or a first column explains a gap."""
    header = list(row[1])
    while len(header) > width and not header[-1].strip():
        header.pop()
    if len(header) == width - 1 and len(body) > 1:
        if not any(cells[-1].strip() for _, cells in body):
            header.append("")
        elif len({cells[0] for _, cells in body}) == len(body) and _could_name_rows(body):
            header.insert(0, "")
        elif _starts_with_class(body):
            header.insert(0, "")
            text = "The header is one name short. It is taken to lack the first, now column_1."
            notes.append(Note(text, "If it lacks another, add that name.", "warning"))
    if len(header) != width:
        line, cells = next((r for r in body if len(r[1]) != len(header)), row)
        raise ragged(unit, line, len(cells), len(header))
    return header


def _could_name_rows(body: list[TextRow]) -> bool:
    """Measurements in the first column would mean that the header has lost a name."""
    return not any(re.fullmatch(r"-?\d*[.,]\d{2,}", cells[0].strip()) for _, cells in body[:1])


def _starts_with_class(body: list[TextRow]) -> bool:
    """Whether words stand before columns that all hold numbers."""
    return all(_is_word(cells[0]) and not any(map(_is_word, cells[1:])) for _, cells in body)


class _Columns:
    """What the columns of some data rows look like, to judge the rows above them."""

    def __init__(self, rows: list[list[str]]) -> None:
        self.numeric: list[int] = []
        self.levels: dict[int, Counter[str]] = {}
        for position, cells in islice(enumerate(zip(*rows, strict=True)), JUDGED_COLUMNS):
            numbers, words = sum(map(_is_number, cells)), sum(map(_is_word, cells))
            if numbers and numbers >= words:
                self.numeric.append(position)
            elif words and len(levels := Counter(map(loose_key, cells))) <= len(cells) / 2:
                self.levels[position] = levels

    def is_data(self, cells: list[str]) -> bool:
        """Whether the first row is data and not a header."""
        recurring = sum(loose_key(cells[place]) in levels for place, levels in self.levels.items())
        words = sum(_is_word(cells[place]) for place in self.numeric)
        if self.levels and recurring > len(self.levels) / 2:
            return words <= len(self.numeric) / 2
        names = [cells[place].strip() for place in self.numeric if cells[place].strip()]
        if words or not names or _counts_up(names):
            return False
        # Whole numbers, such as years, may name columns beside a name that is no known level.
        return not self.levels or not all(name.isdecimal() for name in names)

    def is_more_header(self, cells: list[str]) -> bool:
        """Whether a row under the first holds names or units: no numbers, and no known level."""
        if not self.numeric or len(cells) <= self.numeric[-1] or any(map(_is_number, cells)):
            return False
        levels = [(loose_key(cells[p]), seen) for p, seen in self.levels.items() if p < len(cells)]
        if any(key and seen[key] > 1 for key, seen in levels):
            return False
        marks = [cells[place].strip() for place in self.numeric]
        return any(map(_is_word, marks)) or {cell.strip() for cell in cells} <= {"", "-"}


def _counts_up(names: list[str]) -> bool:
    """Whether numbers run as column names do: 0, 1 or 2019, 2020, 2021."""
    if not names[0].isdecimal() or len(names[0]) > 8 or len(names) < (2 if names[0] == "0" else 3):
        return False
    return names == [str(int(names[0]) + step) for step in range(len(names))]
