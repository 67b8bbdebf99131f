"""Delimited text, record by record: for the sample, and to mend quotes that polars refuses."""

import csv
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from disjunct import limits
from disjunct.errors import DisjunctError
from disjunct.io.formats.layout import TextRow
from disjunct.io.raw import cell_too_long

FENCE = "```"  # around a table that was copied from Markdown


class CsvDialect(NamedTuple):
    separator: str  # a space stands for any run of spaces and tabs
    quote: str = '"'
    padded: bool = False  # spaces may stand between a separator and a quote


def records(lines: Iterable[str], dialect: CsvDialect, first: int = 1) -> Iterator[TextRow]:
    """Each with the number of its first line. No line is taken before it is needed."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.CELL_CHARACTERS + 1))
    latest = ""

    def watched() -> Iterator[str]:
        nonlocal latest
        for latest in lines:
            if dialect.separator == " ":
                latest = latest.replace("\t", " ").strip() + "\n"
            if dialect.quote == "'":  # as Weka escapes it
                latest = latest.replace("\\'", "''")
            yield "\n" if latest.startswith(FENCE) else latest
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

    parsed, line = reader(watched(), strict=True), first
    while True:
        try:
            for cells in parsed:
                yield line, cells
                line = first + parsed.line_num
            return
        except csv.Error as error:
            if "field limit" in str(error):
                raise cell_too_long(f"on line {line}") from error
            # Text after a closing quote is harmless within one line. Across lines, a stray quote
            # has swallowed whole rows.
            if not latest or first + parsed.line_num - 1 > line:
                raise DisjunctError(
                    f"A quote opens on line {line} and is not properly closed, or the file is cut "
                    'short there. Close it, and write a quote inside a cell as "".'
                ) from error
            yield line, next(reader([latest.rstrip("\r\n")], strict=False))
            line += 1
