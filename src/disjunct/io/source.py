"""From a path or standard input to a plain file, and from its bytes to text."""

import codecs
import gzip
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from disjunct import limits
from disjunct.errors import DisjunctError

CHUNK = 1 << 20
# The 32-bit marks come first, since they begin with the 16-bit ones.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)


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


def text_lines(source: Source, encoding: str | None, notes: list[str]) -> Iterator[str]:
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
                f"or is cut short (after line {number}). "
                "Give its --encoding, or save it again as UTF-8."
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


def _detect_encoding(source: Source, notes: list[str]) -> str:
    """A byte-order mark, else strict UTF-8, else cp1252. Statistics misjudge short files."""
    head = source.head
    for mark, encoding in _BYTE_ORDER_MARKS:
        if head.startswith(mark):
            return encoding
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 4 and min(even, odd) < len(head) / 50:
        return "utf-16-be" if even > odd else "utf-16-le"
    if sum(head.count(code) for code in (*range(1, 9), *range(14, 26))) > 2 + len(head) / 50:
        raise DisjunctError(
            "The file is not text, nor Excel, Parquet or gzip. Save it as CSV, or unpack it first."
        )
    decoder, seen_utf8, line = codecs.getincrementaldecoder("utf-8")(), False, 1
    with source.file.open("rb") as file:
        try:
            while chunk := file.read(CHUNK):
                seen_utf8 |= not decoder.decode(chunk).isascii()
                line += chunk.count(b"\n")
            decoder.decode(b"", final=True)
        except UnicodeDecodeError as error:
            valid = error.object[: error.start]
            if seen_utf8 or not valid.isascii():
                line += valid.count(b"\n")
                raise DisjunctError(
                    f"The file starts as UTF-8, but line {line} is not. Mend that line, or give "
                    "the --encoding."
                ) from error
            notes.append(
                "The file is not UTF-8, so it was read as cp1252. If names look wrong, "
                "give --encoding."
            )
            return "cp1252"
    return "utf-8"
