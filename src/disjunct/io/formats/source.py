"""From a path or standard input to a plain file, and from its bytes to text."""

import gzip
import re
import shutil
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, Self

from disjunct import limits
from disjunct._stopping import scratch_folder
from disjunct.errors import DisjunctError, Note

CHUNK = 1 << 20
LONGEST_LINE = 64 * limits.CELL_CHARACTERS
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
SAMPLE_BYTES = 64  # on each side. Given rows of digits, chardet mistakes UTF-16's byte order


class Source(NamedTuple):
    file: Path  # seekable and not compressed
    named: Path  # as the user gave it, less any .gz
    head: bytes


@contextmanager
def open_source(path: str) -> Iterator[Source]:
    """`-` is standard input. Pipes and gzip are copied to a scratch folder first."""
    named = file = Path(path)
    with scratch_folder() as scratch:
        try:
            if path == "-" or (file.exists() and not file.is_file()):
                file = scratch / "piped"
                with (
                    file.open("wb") as copy,
                    sys.stdin.buffer if path == "-" else named.open("rb") as pipe,
                ):
                    shutil.copyfileobj(pipe, copy)
            if _head(file).startswith(b"\x1f\x8b"):
                file = _decompressed(file, scratch / "plain")
            head = _head(file)
        except OSError as error:
            raise DisjunctError(
                f"Cannot read {path}: {error.strerror or error}. Check the path."
            ) from error
        if not head.strip():
            raise DisjunctError(f"{path} is empty. Check that it was exported in full.")
        if head.startswith(b"SQLite format 3\0"):
            raise DisjunctError(
                f"{path} is a SQLite database. Name it as sqlite:///{path},", "and give a {query}."
            )
        yield Source(file, named.with_suffix("") if named.suffix.lower() == ".gz" else named, head)


def check_expansion(packed: Path, size: int) -> None:
    """Refuse a file that unpacks to this many bytes, if that is more than any real table would."""
    by_ratio = max(limits.ANY_RATIO_BYTES, limits.COMPRESSION_RATIO * packed.stat().st_size)
    if size > (most := min(limits.DECOMPRESSED_BYTES, by_ratio)):
        raise DisjunctError(
            f"The file expands past the limit of {most / 2**20:,.0f} MiB for its size. "
            "If it really is that large, save it as a plain CSV."
        )


class TextFile:
    """A file's text: by lines with their ends, whichever ends it uses, or by blocks of lines."""

    def __init__(self, source: Source, encoding: str) -> None:
        self._file, self._is_start = source.file.open(encoding=encoding, newline=""), True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        self._file.close()
        if isinstance(error, UnicodeError):
            with Path(self._file.name).open(encoding=self._file.encoding, errors="replace") as file:
                line = next((n for n, text in enumerate(file, 1) if "\ufffd" in text), 1)
            raise DisjunctError(
                f"The file is not {self._file.encoding} text throughout, or is cut short (on line "
                f"{line}).",
                "Give its {encoding}, or save it again as UTF-8.",
            ) from error

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> str:
        if not (line := self._file.readline(LONGEST_LINE)):
            raise StopIteration
        if len(line) == LONGEST_LINE:
            raise DisjunctError(
                f"A line is longer than the limit of {LONGEST_LINE:,} characters. "
                "Check that the file is a table with one row per line."
            )
        line, self._is_start = line.lstrip("\ufeff") if self._is_start else line, False
        return line

    def block(self, size: int) -> str:
        return next(self, "") + self._file.read(size) + next(self, "")


def text_lines(source: Source, encoding: str | None, notes: list[Note]) -> Iterator[str]:
    with TextFile(source, encoding or detect_encoding(source, notes)) as file:
        yield from file


def _head(file: Path) -> bytes:
    with file.open("rb") as stream:
        return stream.read(CHUNK // 4)


def _decompressed(file: Path, plain: Path) -> Path:
    try:
        with gzip.open(file) as packed, plain.open("wb") as unpacked:
            while chunk := packed.read(CHUNK):
                check_expansion(file, unpacked.tell() + len(chunk))
                unpacked.write(chunk)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise DisjunctError(
            f"The gzip file is damaged or cut short ({error}). Copy it again."
        ) from error
    return plain


def detect_encoding(source: Source, notes: list[Note]) -> str:
    """Only text beyond ASCII tells encodings apart, so the first of that is what is judged."""
    with source.file.open("rb") as file:
        while (chunk := file.read(CHUNK)).isascii() and b"\0" not in chunk[:2]:
            if not chunk:
                return "utf-8"
        start = re.search(rb"[^\x01-\x7f]", chunk).start()  # type: ignore[union-attr]
        file.seek(max(0, file.tell() - len(chunk) + start - SAMPLE_BYTES))
        sample = file.read(2 * SAMPLE_BYTES)
    import chardet

    encoding = chardet.detect(sample, include_encodings=ENCODINGS, compat_names=False)["encoding"]
    if encoding is None:
        raise DisjunctError(
            "The file is not text, nor Excel, Parquet or gzip.",
            "Save it as CSV, or unpack it first. If it is text, give its {encoding}.",
        )
    if encoding == "cp1252":
        text = "The file is not UTF-8, so it was read as cp1252."
        notes.append(Note(text, "If names look wrong, give {encoding}."))
    return encoding
