"""CSV, TSV and whitespace-separated text."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from disjunct import limits
from disjunct.errors import DisjunctError, Note
from disjunct.io.layout import TextRow, lay_out
from disjunct.io.raw import RawTable, cell_too_long
from disjunct.io.read_options import SEPARATOR_NAMES, ReadOptions
from disjunct.io.source import Source, text_lines
from disjunct.table.schema import loose_key

SAMPLE_LINES = 300
# In order of preference: a semicolon file may well have a comma in every row, but not the reverse.
CANDIDATES = "\t;|,"


class Dialect(NamedTuple):
    separator: str
    quote: str = '"'
    padded: bool = False  # spaces may stand between a separator and a quote


def read_delimited(source: Source, options: ReadOptions) -> RawTable:
    csv.field_size_limit(max(csv.field_size_limit(), limits.CELL_CHARACTERS + 1))
    notes: list[Note] = []
    lines = text_lines(source, options.encoding, notes)
    sample, separator = list(islice(lines, SAMPLE_LINES)), options.delimiter
    if sample and (stated := re.fullmatch(r'"?sep=(.)"?\s*', sample[0], re.IGNORECASE)):
        sample[0], separator = "\n", separator or stated[1]
    dialect = _detect(sample[options.skip_rows :], separator, options.expected)
    if dialect.separator != ",":
        names = {character: name for name, character in SEPARATOR_NAMES.items()}
        name = names.get(dialect.separator, dialect.separator)
        notes.append(Note(f"Separator: {name}.", kind="format"))
    table = lay_out(_records(chain(sample, lines), dialect), options, notes, "line")
    table.separator = dialect.separator
    return table


def _detect(sample: list[str], separator: str | None, expected: tuple[str, ...]) -> Dialect:
    """The dialect under which most lines have the same number of cells."""
    if (
        not separator
        and len(expected) == 1
        and sample
        and loose_key(sample[0]) == loose_key(expected[0])
    ):
        return Dialect(",")
    text = "".join(sample)
    dialects = [
        Dialect(candidate, quote, f"{candidate} {quote}" in text)
        for quote in "\"'"
        for candidate in separator or CANDIDATES
        if (quote == '"' or quote in text) and (separator or candidate in text)
    ]
    scores = {dialect: _consistency(sample, dialect) for dialect in dialects}
    best = max(scores, key=scores.__getitem__, default=Dialect(","))
    score = scores.get(best, 0.0)
    if not separator and score < 1:
        spaced = _consistency(sample, Dialect(" "))
        if spaced > score and (spaced == 1 or score < 0.5):
            return Dialect(" ")
    return best


def _consistency(sample: list[str], dialect: Dialect) -> float:
    widths: Counter[int] = Counter()
    try:
        for _, cells in _records(sample, dialect):
            widths[len(cells)] += any(cell.strip() for cell in cells)
    except DisjunctError:
        widths[0] += len(sample) < SAMPLE_LINES  # a full sample may just end inside a quote
    fitting = max((count for width, count in widths.items() if width > 1), default=0)
    return fitting / max(1, widths.total())


def _records(lines: Iterable[str], dialect: Dialect) -> Iterator[TextRow]:
    latest = ""

    def watched() -> Iterator[str]:
        nonlocal latest
        for latest in lines:
            if dialect.separator == " ":
                latest = latest.replace("\t", " ").strip() + "\n"
            yield "\n" if latest.startswith("```") else latest
        latest = ""

    def reader(text: Iterable[str], strict: bool) -> Any:
        padded = dialect.padded or dialect.separator == " "
        return csv.reader(
            text,
            delimiter=dialect.separator,
            quotechar=dialect.quote,
            skipinitialspace=padded,
            strict=strict,
        )

    records, line = reader(watched(), strict=True), 1
    while True:
        try:
            for cells in records:
                yield line, cells
                line = records.line_num + 1
            return
        except csv.Error as error:
            if "field limit" in str(error):
                raise cell_too_long(f"on line {line}") from error
            # Text after a closing quote is harmless within one line. Across lines, a stray quote
            # has swallowed whole rows.
            if not latest or records.line_num > line:
                raise DisjunctError(
                    f"A quote opens on line {line} and is not properly closed, or the file is cut "
                    'short there. Close it, and write a quote inside a cell as "".'
                ) from error
            yield line, next(reader([latest.rstrip("\r\n")], strict=False))
            line += 1
