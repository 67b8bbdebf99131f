"""CSV, TSV and whitespace-separated text. A sample tells the dialect and the header."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice

from disjunct.errors import DisjunctError, Note
from disjunct.io.formats.csv_body import body_batches
from disjunct.io.formats.layout import lay_out
from disjunct.io.formats.records import CsvDialect, records
from disjunct.io.formats.source import Source, TextFile, detect_encoding
from disjunct.io.raw import Batch, RawTable
from disjunct.io.read_options import SEPARATOR_NAMES, ReadOptions
from disjunct.table.schema import loose_key

SAMPLE_LINES, LEAST_SAMPLE_LINES, SAMPLE_CHARACTERS = 300, 10, 300_000
# In order of preference: a semicolon file may well have a comma in every row, but not the reverse.
CANDIDATES = "\t;|,"


def read_delimited(source: Source, options: ReadOptions) -> RawTable:
    notes: list[Note] = []
    encoding, separator = options.encoding or detect_encoding(source, notes), options.delimiter
    with TextFile(source, encoding) as file:
        sample = list(islice(file, options.skip_rows + LEAST_SAMPLE_LINES))
        longest = max(map(len, sample), default=1)
        wanted = max(0, min(SAMPLE_LINES, SAMPLE_CHARACTERS // longest) - LEAST_SAMPLE_LINES)
        sample += islice(file, wanted)
        is_whole = len(sample) < options.skip_rows + LEAST_SAMPLE_LINES + wanted
        if sample and (stated := re.fullmatch(r'"?sep=(.)"?\s*', sample[0], re.IGNORECASE)):
            sample[0], separator = "\n", separator or stated[1]
        dialect = _detect(sample[options.skip_rows :], is_whole, separator, options.expected)
        if dialect.separator != ",":
            names = {character: name for name, character in SEPARATOR_NAMES.items()}
            notes.append(
                Note(
                    f"Separator: {names.get(dialect.separator, dialect.separator)}.", kind="format"
                )
            )
        layout = lay_out(records(chain(sample, file), dialect), options, notes, "line")
    skipped: list[int] = []

    def batches() -> Iterator[Batch]:
        with TextFile(source, encoding) as file:
            if layout.start is not None:
                for _ in range(layout.start - 1):
                    next(file)
                yield from body_batches(
                    file, dialect, layout.start, len(layout.header), skipped, notes
                )

    table = layout.table(batches(), skipped)
    table.separator = dialect.separator
    table.n_rows = _estimated_lines(source)
    return table


def _estimated_lines(source: Source) -> int:
    n_first = max(source.head.count(b"\n"), source.head.count(b"\r"))
    return n_first * source.file.stat().st_size // len(source.head)


def _detect(
    sample: list[str], is_whole: bool, separator: str | None, expected: tuple[str, ...]
) -> CsvDialect:
    """The dialect under which most lines have the same number of cells."""
    if (
        not separator
        and len(expected) == 1
        and sample
        and loose_key(sample[0]) == loose_key(expected[0])
    ):
        return CsvDialect(",")
    text = "".join(sample)
    dialects = [
        CsvDialect(candidate, quote, f"{candidate} {quote}" in text)
        for quote in ("'\"" if _has_single_quoted_cells(text) else "\"'")
        for candidate in separator or CANDIDATES
        if (quote == '"' or quote in text) and (separator or candidate in text)
    ]
    scores = {dialect: _consistency(sample, is_whole, dialect) for dialect in dialects}
    best = max(scores, key=scores.__getitem__, default=CsvDialect(","))
    score = scores.get(best, 0.0)
    if not separator and score < 1:
        spaced = _consistency(sample, is_whole, CsvDialect(" "))
        if spaced > score and (spaced == 1 or score < 0.5):
            return CsvDialect(" ")
    return best


def _has_single_quoted_cells(text: str) -> bool:
    """Whether apostrophes are only ever quotes around whole cells, and double quotes never are."""
    if "'" not in text or re.search(r'(?m)(^|[\t;|,]) *"', text):
        return False
    rest = re.sub(r"(?m)(?:^|(?<=[\t;|,])) *'(?:[^'\\\n]|\\.|'')*+'(?=[\t;|,\r]|$)", "", text)
    return "'" not in rest


def _consistency(sample: list[str], is_whole: bool, dialect: CsvDialect) -> float:
    widths: Counter[int] = Counter()
    try:
        for _, cells in records(sample, dialect):
            widths[len(cells)] += any(cell.strip() for cell in cells)
    except DisjunctError:
        widths[0] += is_whole  # a part of the file may just end inside a quote
    fitting = max((count for width, count in widths.items() if width > 1), default=0)
    return fitting / max(1, widths.total())
