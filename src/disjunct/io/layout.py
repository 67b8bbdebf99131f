"""Find the table in a grid of text: past titles and blank rows, with or without a header."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice

from disjunct.errors import Note, counted
from disjunct.io.gaps import NUMERIC_GAPS
from disjunct.io.raw import RawTable, check_width, in_batches, no_rows, ragged
from disjunct.io.read_options import ReadOptions
from disjunct.table.schema import loose_key

TextRow = tuple[int, list[str]]
SAMPLE_ROWS = 200
_NUMBER_LIKE = re.compile(r"[^\w]{0,3}\d[\d\s.,:/'\-+eET]*[^\w]{0,3}|[+-]?(?i:inf|infinity)")


def lay_out(
    rows: Iterator[TextRow], options: ReadOptions, notes: list[Note], unit: str
) -> RawTable:
    rows = _without_blanks((row for row in rows if row[0] > options.skip_rows), notes, unit)
    sample = list(islice(rows, SAMPLE_ROWS))
    if not any(_filled(cells) for _, cells in sample):
        raise no_rows()
    # Titles come first, so on a tie the later rows tell the width.
    width = Counter(len(cells) for _, cells in reversed(sample)).most_common(1)[0][0]
    if len(sample) == 2:  # a header and one row, which may be cut short
        width = max(len(cells) for _, cells in sample)
    check_width(width)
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
        header = _fitted_header(header_row, body, width, unit)
        if options.header is None and 2 * sum(map(_is_number, header)) >= width:
            text = f"Took {unit} {header_row[0]} as the header although it holds numbers."
            notes.append(Note(text, "If it is data, give {no_header}."))
    data: Iterator[TextRow] = chain(body, rows)
    data = _without_repeats(data, header_row[1], notes, unit) if header_row else data
    return RawTable(header, in_batches(data, width, unit), notes, unit=unit)


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _without_blanks(rows: Iterator[TextRow], notes: list[Note], unit: str) -> Iterator[TextRow]:
    """Drop empty lines, and empty rows at the end. Bare separators among data are a row of gaps."""
    waiting: list[TextRow] = []
    skipped = 0
    for row in rows:
        cells = row[1]
        if (cells and cells[0].strip()) or _filled(cells):
            yield from waiting
            waiting.clear()
            yield row
        elif (len(cells) > 1 or cells == [""]) and unit == "line":
            waiting.append(row)
        else:
            skipped += 1
    if len(waiting) == 1:  # a spreadsheet's leftovers come in numbers; one is a record
        yield waiting.pop()
    if skipped := skipped + len(waiting):
        notes.append(Note(f"Skipped {counted(skipped, f'blank {unit}')}."))


def _without_repeats(
    rows: Iterator[TextRow], header: list[str], notes: list[Note], unit: str
) -> Iterator[TextRow]:
    """Files that were joined end to end repeat their header."""
    for row in rows:
        if row[1] == header and len(header) > 2 and not any(map(_is_number, header)):
            notes.append(Note(f"Skipped {unit} {row[0]}, which repeats the header."))
        else:
            yield row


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


def _fitted_header(row: TextRow, body: list[TextRow], width: int, unit: str) -> list[str]:
    """The header at the data's width, where a trailing separator or R's row names explain a gap."""
    header = list(row[1])
    while len(header) > width and not header[-1].strip():
        header.pop()
    if len(header) == width - 1 and len(body) > 1:
        if not any(cells[-1].strip() for _, cells in body):
            header.append("")
        elif [cells[0].strip() for _, cells in body] == [str(n + 1) for n in range(len(body))]:
            header.insert(0, "")
    if len(header) != width:
        line, cells = next((r for r in body if len(r[1]) != len(header)), row)
        raise ragged(unit, line, len(cells), len(header))
    return header


class _Columns:
    """What the columns of some data rows look like, to judge the rows above them."""

    def __init__(self, rows: list[list[str]]) -> None:
        self.numeric: list[int] = []
        self.levels: dict[int, Counter[str]] = {}
        for position, cells in enumerate(zip(*rows, strict=True)):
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
