"""Write tables: CSV or Parquet, in batches, and typed frames from encoded columns."""

import gzip
import io
import sys
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import reduce
from itertools import chain
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
import polars as pl
from polars.io.plugins import register_io_source

from disjunct._arrays import Floats
from disjunct._files import replacing
from disjunct._stopping import scratch_folder
from disjunct._text import FORMULA, HARMLESS, csv_text, visible
from disjunct._threads import read_ahead
from disjunct.errors import DisjunctError
from disjunct.table.schema import SECONDS_PER_DAY, Column

_PLAINLY_HARMLESS = r"^(?:[^\s=+\-@]|-[0-9]+\.?[0-9]*(?:e[+\-]?[0-9]+)?$)"
UNWRITABLE = (".xlsx", ".xls", ".xlsm", ".ods", ".json", ".arff")


class OutputRows(NamedTuple):
    frame: pl.DataFrame
    # Its columns of text that hold only numbers and gaps, and need no search for formulas.
    plain_numbers: Collection[str] = ()
    has_final_types: bool = False  # whether every later batch will have the same


def is_parquet(path: Path | None) -> bool:
    return path is not None and path.suffix.lower() in (".parquet", ".pq")


def write_frames(
    batches: Iterable[OutputRows],
    path: Path | None,
    *,
    raw: bool,
    header: list[str] | None = None,
    separator: str = ",",
) -> None:
    """Write batches to a file, or as CSV to standard output. `header` overrides their names."""
    if path and path.suffix.lower() in UNWRITABLE:
        raise DisjunctError(
            f"Cannot write {path.suffix} files here.", "End {out} in .csv or .parquet."
        )
    if path and is_parquet(path):
        _write_parquet(iter(batches), path)
        return
    separator = "\t" if path and ".tsv" in path.name.lower() else separator
    with byte_sink(path) as write:
        for number, (frame, plain_numbers, _) in enumerate(read_ahead(iter(batches))):
            if number == 0:
                write(csv_text(header or frame.columns, [], raw, separator))
            buffer = io.BytesIO()
            if not raw:
                frame = _defused(frame, plain_numbers)
            frame.write_csv(buffer, include_header=False, separator=separator)
            write(buffer.getvalue())


@contextmanager
def byte_sink(path: Path | None) -> Iterator[Callable[[str | bytes], object]]:
    """A function that writes UTF-8: to a file (atomically, gzipped by its name), or the screen."""
    if path is None:
        yield _to_standard_output
        return
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    with replacing(path) as scratch, opener(scratch, "wb") as file:
        yield lambda text: file.write(_encoded(text))


def looks_like_formula(column: pl.Series) -> pl.Series:
    return (column.str.contains(FORMULA) & ~column.str.contains(HARMLESS)).fill_null(False)


def typed_series(column: Column, values: Floats, *, narrow: bool = True) -> pl.Series:
    """Encoded cells in their natural type. `narrow` allows integers and plain dates."""
    series = pl.Series(column.name, values, nan_to_null=True)
    if column.kind == "nominal":
        return pl.Series(column.name, column.levels, pl.String).gather(series.cast(pl.UInt32))
    if column.is_date:
        known = values[~np.isnan(values)]
        moments = (series * 1e6).round().cast(pl.Int64).cast(pl.Datetime("us"))
        return moments.dt.date() if narrow and not (known % SECONDS_PER_DAY).any() else moments
    return (
        series.cast(pl.Int64)
        if narrow and _is_whole(values[:100]) and _is_whole(values)
        else series
    )


def _is_whole(values: Floats) -> bool:
    return not ((np.floor(values) < values) | (np.abs(values) >= 2**53)).any()


def unused_name(name: str, taken: set[str]) -> str:
    while name in taken:
        name += "_"
    return name


def _encoded(text: str | bytes) -> bytes:
    return text.encode() if isinstance(text, str) else text


def _to_standard_output(text: str | bytes) -> None:
    if sys.stdout.isatty():
        text = "\n".join(map(visible, _encoded(text).decode().split("\n")))
    sys.stdout.buffer.write(_encoded(text))
    sys.stdout.buffer.flush()


def _defused(frame: pl.DataFrame, plain_numbers: Collection[str]) -> pl.DataFrame:
    """Few cells start like a formula and are no number, so all columns are searched at once."""
    texts = [column for column in frame.get_columns() if column.dtype == pl.String]
    texts = [column for column in texts if column.name not in plain_numbers]
    cells = reduce(pl.Series.append, texts, pl.Series(dtype=pl.String))
    doubtful = (~cells.str.contains(_PLAINLY_HARMLESS)).arg_true().to_numpy() // frame.height
    columns = [texts[place] for place in np.unique(doubtful)]
    return frame.with_columns(
        ("'" + each).zip_with(looks_like_formula(each), each).alias(each.name) for each in columns
    )


def _write_parquet(batches: Iterator[OutputRows], path: Path) -> None:
    first = next(batches)
    frames = chain([first.frame], (rows.frame for rows in batches))
    with replacing(path) as scratch, scratch.open("wb") as file:
        try:
            if first.has_final_types:
                _sink_as_they_come(frames, first.frame.schema, file)
            else:
                _sink_by_way_of_disk(frames, file)
        except pl.exceptions.PolarsError as error:  # how polars reports a full disk
            raise OSError(str(error)) from error


def _sink_as_they_come(frames: Iterator[pl.DataFrame], schema: pl.Schema, file: IO[bytes]) -> None:
    failures = []

    def source(*_: object) -> Iterator[pl.DataFrame]:
        try:
            yield from frames
        except Exception as failure:  # polars would turn it into an error of its own
            failures.append(failure)

    register_io_source(source, schema=schema).sink_parquet(file)
    if failures:
        raise failures[0]


def _sink_by_way_of_disk(frames: Iterator[pl.DataFrame], file: IO[bytes]) -> None:
    """The batches wait there until their types are known, so that memory does not grow."""
    with scratch_folder() as folder:
        scans = []
        for number, frame in enumerate(frames):
            part = folder / f"{number}.parquet"
            frame.write_parquet(part, compression="lz4")
            scans.append(pl.scan_parquet(part, glob=False))
        # A column that is text in any batch becomes text in all.
        pl.concat(scans, how="vertical_relaxed").sink_parquet(file)
