"""Parquet: one file, or any scan of such files."""

import json
import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from disjunct.errors import DisjunctError, Note, counted
from disjunct.io.formats.source import Source
from disjunct.io.formats.typed import declared_kinds, typed_batch
from disjunct.io.raw import Batch, RawTable
from disjunct.io.read_options import ReadOptions

MAGIC = b"PAR1"  # the first bytes of a file, and its last
TYPED_BATCH_CELLS = 1_000_000  # about as many as a block of a CSV file holds
BATCHES_PER_READ = 5  # a read decodes the whole of each row group that it touches
_FAILURES = (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError, json.JSONDecodeError)


def is_parquet(source: Source) -> bool:
    return source.head.startswith(MAGIC) and b"\0" in source.head


def read_parquet(source: Source, _: ReadOptions) -> RawTable:
    with reporting_failure(source.file, source.named):
        scan = pl.scan_parquet(source.file, glob=False)
        scan.collect_schema()  # so that any damage is reported under the name that the user gave
        index = pandas_index(source.file)
    return scanned_table([scan], source.named, index, [])


def scanned_table(
    scans: list[pl.LazyFrame],
    place: Path,
    never_targets: Collection[str],
    notes: list[Note],
    header: list[str] | None = None,
) -> RawTable:
    """The scans have the same columns, of which `header` may give the real names.

    `place` is where their files are. They are read in turn, since polars would start them all at
    once if they were joined, and run out of threads.
    """
    notes = list(notes)
    with reporting_failure(place):
        types = scans[0].collect_schema()
        header = header or types.names()
        lengths = [scan.select(pl.len()).collect().item() for scan in scans]
        columns = [
            _readable(scans, position, header[position], kind, notes).alias(name)
            for position, (name, kind) in enumerate(types.items())
        ]
        empty = scans[0].head(0).select(columns).collect()
    named = [column.alias(name) for column, name in zip(empty.get_columns(), header, strict=True)]
    declared = declared_kinds(named, notes)
    size = max(256, TYPED_BATCH_CELLS // max(1, len(types)))

    def frames() -> Iterator[pl.DataFrame]:
        for scan, length in zip(scans, lengths, strict=True):
            for start in range(0, length, BATCHES_PER_READ * size):
                with reporting_failure(place):
                    frame = scan.slice(start, BATCHES_PER_READ * size).select(columns).collect()
                yield from frame.iter_slices(size)

    barred = {position for position, name in enumerate(header) if name in never_targets}
    batches = _as_batches(frames(), size // 2)
    return RawTable(
        header, batches, notes, declared, unit="row", never_targets=barred, n_rows=sum(lengths)
    )


def _as_batches(frames: Iterator[pl.DataFrame], least_rows: int) -> Iterator[Batch]:
    """Short frames are joined, since each batch has a fixed cost."""
    start = 0
    for frame in frames:
        while frame.height < least_rows and (more := next(frames, None)) is not None:
            frame = frame.vstack(more)
        yield typed_batch(frame, start)
        start += frame.height


def pandas_index(file: Path) -> list[str]:
    """The columns in which pandas stored its index. It puts them last."""
    with file.open("rb") as stream:
        metadata = pl.read_parquet_metadata(stream)
    entries = json.loads(metadata.get("pandas", "{}")).get("index_columns", [])
    return [each for each in entries if isinstance(each, str)]


def _readable(
    scans: list[pl.LazyFrame], place: int, name: str, kind: pl.DataType, notes: list[Note]
) -> pl.Expr:
    """The column, unless polars would fail on it or misread it."""
    column = pl.nth(place)
    if isinstance(kind, pl.Decimal) and (kind.precision or 0) > 38:
        text = f"Column {name!r} is set aside and left empty: its decimals have over 38 digits."
        notes.append(Note(text, "To use it, save it as floats.", "warning"))
        return pl.lit(None, pl.String)
    if not isinstance(kind, pl.Datetime):
        return column
    if kind.time_unit == "ns":  # the old INT96 times reach further, and arrive as the limit
        is_beyond = (column.to_physical() == 2**63 - 1) | (column.to_physical() == -(2**63))
        if count := sum(scan.select(is_beyond.sum()).collect().item() for scan in scans):
            text = (
                f"Column {name!r} has {counted(count, 'date')} before 1677 or after 2262, read as "
                "gaps."
            )
            notes.append(Note(text, kind="warning"))
            column = pl.when(~is_beyond).then(column)
    is_offset = (kind.time_zone or "").startswith(("+", "-"))
    return column.to_physical().cast(pl.Datetime(kind.time_unit, "UTC")) if is_offset else column


@contextmanager
def reporting_failure(place: Path, named: Path | None = None) -> Iterator[None]:
    """`place` is a file or a folder, and `named` is how the user knows it."""
    os.environ.setdefault("POLARS_IGNORE_TIMEZONE_PARSE_ERROR", "1")  # for a zone such as +05:30
    try:
        yield
    except _FAILURES as error:
        if place.is_file() and not _ends_as_parquet(place):
            raise DisjunctError(
                f"The Parquet file {named or place} is damaged or cut short. Copy it again."
            ) from error
        cause = str(error).partition("\n")[0]
        raise DisjunctError(
            f"The Parquet in {named or place} cannot be read ({cause}). Copy it again, or save it "
            "as CSV."
        ) from error


def _ends_as_parquet(file: Path) -> bool:
    with file.open("rb") as stream:
        stream.seek(max(0, file.stat().st_size - len(MAGIC)))
        return stream.read() == MAGIC
