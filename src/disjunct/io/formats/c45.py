"""C4.5's own format: a .names file that describes a .data file and a .test file."""

import re
from collections.abc import Iterator
from pathlib import Path

from disjunct.errors import DisjunctError, Note
from disjunct.io.formats.source import Source, open_source, text_lines
from disjunct.io.raw import RawTable, Row, in_batches
from disjunct.io.read_options import ReadOptions
from disjunct.table.schema import Column

_COMMENT = re.compile(r"(?<!\\)\|.*")


def data_file_for(path: str) -> str:
    """A .names file stands for the .data file beside it."""
    if Path(path).suffix.lower() != ".names":
        return path
    data = _sibling(Path(path), ".data")
    if data is None:
        raise DisjunctError(
            f"{path} describes a .data file, but none lies beside it. Add that file."
        )
    return str(data)


def is_c45(source: Source) -> bool:
    """UCI's .names files are mostly prose, and then the .data file is plain delimited text."""
    return source.named.suffix.lower() in (".data", ".test") and bool(_describe(source, None)[0])


def read_c45(source: Source, options: ReadOptions) -> RawTable:
    columns, target = _describe(source, options.encoding)
    notes = [Note(f"Columns come from {source.named.stem}.names.")]

    def rows() -> Iterator[Row]:
        for number, line in enumerate(text_lines(source, options.encoding, notes), start=1):
            if line := _COMMENT.sub("", line).strip():
                yield number, [None if cell == "?" else cell for cell in _items(line)]

    header = [column.name for column in columns]
    return RawTable(
        header, in_batches(rows(), len(columns)), notes, dict(enumerate(columns)), target
    )


def _sibling(path: Path, suffix: str) -> Path | None:
    candidates = (path.with_suffix(each) for each in (suffix, suffix.upper(), f"{suffix}.gz"))
    return next((candidate for candidate in candidates if candidate.is_file()), None)


def _items(text: str) -> list[str]:
    """Comma-separated names, less a closing full stop and the backslashes that escape."""
    items = re.split(r"(?<!\\),", re.sub(r"(?<!\\)\.$", "", text.strip()))
    return [re.sub(r"\\(.)", r"\1", " ".join(item.split())) for item in items]


def _describe(source: Source, encoding: str | None) -> tuple[list[Column], int]:
    """The columns and the target's position; no columns if there is no C4.5 .names file."""
    names = _sibling(source.named, ".names")
    if names is None or names.stat().st_size == 0:
        return [], 0
    with open_source(str(names)) as described:
        text = "\n".join(
            _COMMENT.sub("", line).strip() for line in text_lines(described, encoding, [])
        )
    # An entry ends with a full stop before a space, or with a line that has no trailing comma.
    parts = re.split(r"(?<!\\)\.(?:\s+|$)|(?<![,:\n])\n", text)
    entries = [re.split(r"(?<!\\):", part) for part in parts if part.strip()]
    # Amid prose, the declarations are the longest run of `name: kind`, after the classes.
    shape = "".join(str(min(len(entry), 3)) for entry in entries)
    if not (run := max(re.finditer("12+", shape), key=lambda match: len(match[0]), default=None)):
        return [], 0
    first = next(
        (line for line in text_lines(source, encoding, []) if _COMMENT.sub("", line).strip()), ""
    )
    entries = entries[run.start() : run.end()]
    columns = [_column(", ".join(_items(name)), _items(kind)) for name, kind in entries[1:]]
    classes, named = _items(entries[0][0]), [column.name for column in columns]
    if len(classes) > 1 and (len(shape) == len(entries) or _fits(first, columns, classes)):
        return [*columns, Column("class", "nominal", tuple(dict.fromkeys(classes)))], len(columns)
    return (columns, named.index(classes[0])) if classes[0] in named else ([], 0)


def _fits(row: str, columns: list[Column], classes: list[str]) -> bool:
    """Whether a row of data has one of the classes, and its levels are among those declared."""
    *cells, label = _items(_COMMENT.sub("", row))
    is_known = (
        not c.levels or cell in ("?", *c.levels) for c, cell in zip(columns, cells, strict=False)
    )
    return label in classes and len(cells) == len(columns) and all(is_known)


def _column(name: str, kind: list[str]) -> Column:
    if kind == ["continuous"]:
        return Column(name, notation=".")
    if kind in (["ignore"], ["label"]):
        return Column(name, "ignored")
    open_ended = len(kind) == 1 and re.fullmatch(r"discrete( \d+)?", kind[0])
    return Column(name, "nominal", () if open_ended else tuple(dict.fromkeys(kind)))
