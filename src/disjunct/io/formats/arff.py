"""ARFF, sparse or dense, and its KEEL dialect."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from disjunct.errors import DisjunctError, Note
from disjunct.io.formats.date_patterns import in_usual_spelling
from disjunct.io.formats.source import Source, text_lines
from disjunct.io.raw import RawTable, Row, check_width, in_batches
from disjunct.io.read_options import ReadOptions
from disjunct.table.schema import Column, Schema

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_CELL = re.compile(rf"""\s*({_QUOTED}|(?!['"])[^,%]*)\s*(,|%.*|$)""")
_SPARSE_CELL = re.compile(rf"""\s*(\d{{1,9}})\s+({_QUOTED}|(?!['"])[^,]*)\s*(,|$)""")
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_LEVELS = re.compile(rf"\{{((?:{_QUOTED}|[^}}])*+)\}}\s*(%.*)?")
_WORD = re.compile(rf"""{_QUOTED}|%.*|[^\s,%'"][^\s,%]*""")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


def is_arff(source: Source) -> bool:
    head = source.head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")
    declares = re.match(rb"(?i)(?:\s|%[^\r\n]*+)*+@(relation|attribute)\s", head)
    return bool(declares) or source.named.suffix.lower() == ".arff"


def read_arff(source: Source, options: ReadOptions) -> RawTable:
    notes: list[Note] = []
    numbered = enumerate(map(str.strip, text_lines(source, options.encoding, notes)), start=1)
    lines = ((number, line) for number, line in numbered if line and not line.startswith("%"))
    columns, outputs = _read_header(lines)
    names = [column.name for column in columns]
    return RawTable(
        header=names,
        batches=in_batches(_with_usual_dates(_rows(lines, columns), columns), len(columns)),
        notes=notes,
        declared={p: replace(c, notation="dmy") if c.is_date else c for p, c in enumerate(columns)},
        target=names.index(outputs) if outputs in names else None,
    )


def arff_lines(
    relation: str, schema: Schema, rows: Iterator[Sequence[str | None]]
) -> Iterator[str]:
    """An ARFF file. An ignored column becomes a string attribute, and None a gap."""
    yield f"@relation {_quote(relation)}\n\n"
    for column in schema:
        number = "date 'yyyy-MM-dd HH:mm:ss'" if column.is_date else "numeric"
        levels = "{" + ",".join(map(_quote, column.levels)) + "}"
        kind = {"numeric": number, "nominal": levels, "ignored": "string"}[column.kind]
        yield f"@attribute {_quote(column.name)} {kind}\n"
    yield "\n@data\n"
    for cells in rows:
        yield ",".join("?" if cell is None else _quote(cell) for cell in cells) + "\n"


def _quote(text: str) -> str:
    if re.fullmatch(r"[\w.+\-]+", text, re.ASCII):
        return text
    text = text.replace("\\", "\\\\").replace("'", "\\'")
    for letter, character in _ESCAPES.items():
        text = text.replace(character, f"\\{letter}")
    return f"'{text}'"


def _unquote(token: str) -> str:
    token = token.strip()
    if not token.startswith(("'", '"')):
        return token
    return re.sub(r"\\([0-3][0-7]{2}|u[0-9a-cA-Ce-fE-F][0-9a-fA-F]{3}|.)", _unescaped, token[1:-1])


def _unescaped(match: re.Match[str]) -> str:
    code = match[1]
    if len(code) == 1:
        return _ESCAPES.get(code, code)
    return chr(int(code[1:], 16) if code[0] == "u" else int(code, 8))


def _cells(text: str, number: int, count: int | None = None) -> list[str]:
    """Parted by commas, so that a bare value may hold a space; or else as Weka parts them."""
    words = [word for word in _WORD.findall(text) if word[0] != "%"]
    try:
        cells = [token[1] for token in _tokens(text, number)]
    except DisjunctError:
        if _WORD.sub("", text).strip(", \t") or count not in (None, len(words)):
            raise
        return words
    while len(cells) > (count or 0) and not cells[-1].strip():
        cells.pop()
    fits = len(cells) == count if count else len(cells) != 1
    return cells if fits or count not in (None, len(words)) else words


def _value(token: str) -> str | None:
    return None if token.strip() in ("?", "<null>", "") else _unquote(token)


def _unreadable(number: int, what: str) -> DisjunctError:
    return DisjunctError(f"Cannot read line {number} as ARFF: {what}. Mend that line.")


def _tokens(text: str, number: int, pattern: re.Pattern[str] = _CELL) -> Iterator[re.Match[str]]:
    position = 0
    while match := pattern.match(text, position):
        yield match
        if match.groups()[-1] != ",":
            return
        position = match.end()
    raise _unreadable(number, "a quote is not closed, or a comma or an index is missing")


def _read_header(lines: Iterator[tuple[int, str]]) -> tuple[list[Column], str]:
    columns: list[Column] = []
    outputs = ""
    for number, line in lines:
        keyword = line.split()[0].lower()
        if keyword == "@data" and columns:
            return columns, outputs
        if keyword == "@attribute":
            while "{" in line and "}" not in line and (more := next(lines, None)):
                line += " " + more[1]
            columns.append(_column(line, number))
            check_width(len(columns))
        elif keyword in ("@output", "@outputs"):
            outputs = _unquote(line[len(keyword) :])
        elif keyword not in ("@relation", "@input", "@inputs"):
            raise _unreadable(
                number, "expected @relation, @attribute, or @data after the attributes"
            )
    raise DisjunctError("The ARFF file has no @data section. Check that it was copied in full.")


def _column(line: str, number: int) -> Column:
    if not (match := _ATTRIBUTE.fullmatch(line)):
        raise _unreadable(number, "expected a name and a type")
    name, kind = _unquote(match[1]), match[2]
    if listed := _LEVELS.fullmatch(kind):
        levels = dict.fromkeys(map(_unquote, _cells(listed[1], number)))
        return Column(name, "nominal", tuple(levels))
    if re.match("(?i)numeric|real|integer", kind):
        return Column(name, notation=".")
    if re.match("(?i)date", kind):
        stated = re.match(rf"(?i)date\s+({_QUOTED}|[^\s%]+)", kind)
        return Column(name, is_date=True, notation=_unquote(stated[1]) if stated else "")
    if re.match("(?i)string", kind):
        return Column(name, "nominal")
    raise _unreadable(
        number, f"the type {kind[:40]!r} is not numeric, a list of levels, string or date"
    )


def _with_usual_dates(rows: Iterator[Row], columns: list[Column]) -> Iterator[Row]:
    """Here, a date column's notation is the pattern that it declares."""
    patterns = {
        p: column.notation for p, column in enumerate(columns) if column.is_date and column.notation
    }
    for number, cells in rows:
        yield (
            number,
            [
                in_usual_spelling(cell, patterns[p]) if cell and p in patterns else cell
                for p, cell in enumerate(cells)
            ]
            if patterns
            else cells,
        )


def _rows(lines: Iterator[tuple[int, str]], columns: list[Column]) -> Iterator[Row]:
    # A sparse row leaves out zeros, and a nominal column's zero is its first level.
    zeros: list[str | None] = [column.levels[0] if column.levels else "0" for column in columns]
    for number, line in lines:
        if re.search(r",\s*\{[\d.]+\}$", line):
            raise _unreadable(
                number, "row weights are not supported, so remove the weight in braces"
            )
        if not line.startswith("{"):
            yield number, list(map(_value, _cells(line, number, len(columns))))
            continue
        if not (inside := _LEVELS.fullmatch(line)):
            raise _unreadable(number, "the sparse row has no closing brace")
        cells = zeros.copy()
        for token in _tokens(inside[1], number, _SPARSE_CELL) if inside[1].strip() else ():
            if int(token[1]) >= len(cells):
                raise _unreadable(number, f"there is no attribute {token[1]}")
            cells[int(token[1])] = _value(token[2])
        yield number, cells
