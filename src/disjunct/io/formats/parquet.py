"""Parquet."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager

import polars as pl

from disjunct.errors import DisjunctError, Note, counted
from disjunct.io.formats.source import Source
from disjunct.io.formats.typed import declared_kinds, typed_batch
from disjunct.io.raw import Batch, RawTable
from disjunct.io.read_options import ReadOptions

TYPED_BATCH_CELLS = 1_000_000  # about as many as a block of a CSV file holds
BATCHES_PER_READ = 5  # a read decodes the whole of each row group that it touches
_FAILURES = (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError, json.JSONDecodeError)


def is_parquet(source: Source) -> bool:
    return source.head.startswith(b"PAR1") and b"\0" in source.head


def read_parquet(source: Source, _: ReadOptions) -> RawTable:
    os.environ.setdefault("POLARS_IGNORE_TIMEZONE_PARSE_ERROR", "1")  # for a zone such as +05:30
    notes: list[Note] = []
    with _reporting_failure(source):
        scan = _scan(source)
        index_names = _pandas_index(source)
        types = scan.collect_schema()
        scan = scan.select(
            _readable(scan, place, *each, notes) for place, each in enumerate(types.items())
        )
        n_rows, declared = (
            scan.select(pl.len()).collect().item(),
            declared_kinds(scan.head(0).collect(), notes),
        )

    def batches() -> Iterator[Batch]:
        size = max(256, TYPED_BATCH_CELLS // max(1, len(types)))
        for start in range(0, n_rows, BATCHES_PER_READ * size):
            with _reporting_failure(source):
                frame = scan.slice(start, BATCHES_PER_READ * size).collect()
            for offset in range(0, frame.height, size):
                yield typed_batch(frame.slice(offset, size), start + offset)

    index = {position for position, name in enumerate(types) if name in index_names}
    return RawTable(list(types), batches(), notes, declared, unit="row", index=index, n_rows=n_rows)


def _scan(source: Source) -> pl.LazyFrame:
    """In a folder, a subfolder such as year=2024 gives its rows that column."""
    if not source.parts:
        return pl.scan_parquet(source.file, glob=False)
    is_partitioned = "=" in str(source.file.parent.relative_to(source.named))
    return pl.scan_parquet(list(source.parts), glob=False, hive_partitioning=is_partitioned)


def _pandas_index(source: Source) -> list[object]:
    """The columns in which pandas stored its index. It puts them last."""
    with source.file.open("rb") as file:
        metadata = pl.read_parquet_metadata(file)
    return list(json.loads(metadata.get("pandas", "{}")).get("index_columns", []))


def _readable(
    scan: pl.LazyFrame, place: int, name: str, kind: pl.DataType, notes: list[Note]
) -> pl.Expr:
    """The column, unless polars would fail on it or misread it."""
    column = pl.nth(place)
    if isinstance(kind, pl.Decimal) and (kind.precision or 0) > 38:
        text = f"Column {name!r} is set aside and left empty: its decimals have over 38 digits."
        notes.append(Note(text, "To use it, save it as floats.", "warning"))
        return pl.lit(None, pl.String).alias(name)
    if not isinstance(kind, pl.Datetime):
        return column
    if kind.time_unit == "ns":  # the old INT96 times reach further, and arrive as the limit
        is_beyond = (column.to_physical() == 2**63 - 1) | (column.to_physical() == -(2**63))
        if count := scan.select(is_beyond.sum()).collect().item():
            text = (
                f"Column {name!r} has {counted(count, 'date')} before 1677 or after 2262, read as "
                "gaps."
            )
            notes.append(Note(text, kind="warning"))
            column = pl.when(~is_beyond).then(column).alias(name)
    is_offset = (kind.time_zone or "").startswith(("+", "-"))
    return column.to_physical().cast(pl.Datetime(kind.time_unit, "UTC")) if is_offset else column


@contextmanager
def _reporting_failure(source: Source) -> Iterator[None]:
    try:
        yield
    except _FAILURES as error:
        cause = str(error).partition("\n")[0]
        with source.file.open("rb") as file:
            file.seek(-4, os.SEEK_END)
            if file.read() != b"PAR1":
                raise DisjunctError(
                    "The Parquet file is damaged or cut short. Copy it again."
                ) from error
        raise DisjunctError(
            f"The Parquet file cannot be read ({cause}). Copy it again, or save it as CSV."
        ) from error
