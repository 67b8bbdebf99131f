"""From a path or standard input to a plain file, and from its bytes to text."""

import gzip
import re
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from disjunct import limits
from disjunct.errors import DisjunctError, Note

CHUNK = 1 << 20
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
    with tempfile.TemporaryDirectory(prefix="disjunct-") as scratch:
        try:
            if path == "-" or (file.exists() and not file.is_file() and not file.is_dir()):
                file = Path(scratch, "piped")
                with (
                    file.open("wb") as copy,
                    sys.stdin.buffer if path == "-" else named.open("rb") as pipe,
                ):
                    shutil.copyfileobj(pipe, copy)
            if _head(file).startswith(b"\x1f\x8b"):
                file = _decompressed(file, Path(scratch, "plain"))
            head = _head(file)
        except OSError as error:
            raise DisjunctError(
                f"Cannot read {path}: {error.strerror or error}. Check the path."
            ) from error
        if not head.strip():
            raise DisjunctError(f"{path} is empty. Check that it was exported in full.")
        yield Source(file, named.with_suffix("") if named.suffix.lower() == ".gz" else named, head)


def check_expansion(packed: Path, size: int) -> None:
    """Refuse a file that unpacks to this many bytes, if that is more than any real table would."""
    by_ratio = max(limits.ANY_RATIO_BYTES, limits.COMPRESSION_RATIO * packed.stat().st_size)
    if size > (most := min(limits.DECOMPRESSED_BYTES, by_ratio)):
        raise DisjunctError(
            f"The file expands past the limit of {most / 2**20:,.0f} MiB for its size. "
            "If it really is that large, save it as a plain CSV."
        )


def text_lines(source: Source, encoding: str | None, notes: list[Note]) -> Iterator[str]:
    """The file's lines with their ends, whichever ends it uses."""
    encoding = encoding or _detect_encoding(source, notes)
    longest, number = 64 * limits.CELL_CHARACTERS, 0
    with source.file.open(encoding=encoding, newline="") as file:
        try:
            while line := file.readline(longest):
                if len(line) == longest:
                    raise DisjunctError(
                        f"Line {number + 1} is longer than the limit of {longest:,} characters. "
                        "Check that the file is a table with one row per line."
                    )
                number += 1
                yield line.lstrip("\ufeff") if number == 1 else line
        except UnicodeError as error:
            raise DisjunctError(
                f"The file is not {encoding} text throughout, "
                f"or is cut short (after line {number}).",
                "Give its {encoding}, or save it again as UTF-8.",
            ) from error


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


def _detect_encoding(source: Source, notes: list[Note]) -> str:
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
