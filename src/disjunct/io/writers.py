"""Write tables: CSV or Parquet, in batches, and typed frames from encoded columns."""

import gzip
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import polars as pl

from disjunct._arrays import Floats
from disjunct._files import replacing
from disjunct._text import FORMULA, HARMLESS, defused, visible
from disjunct.errors import DisjunctError
from disjunct.table.schema import SECONDS_PER_DAY, Column

UNWRITABLE = (".xlsx", ".xls", ".xlsm", ".ods", ".json", ".arff")


def is_parquet(path: Path | None) -> bool:
    return path is not None and path.suffix.lower() in (".parquet", ".pq")


def write_frames(
    frames: Iterable[pl.DataFrame],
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
        _write_parquet(frames, path)
        return
    separator = "\t" if path and ".tsv" in path.name.lower() else separator
    with byte_sink(path) as write:
        for number, frame in enumerate(frames):
            if number == 0:
                names = [[name if raw else defused(name)] for name in header or frame.columns]
                write(_csv(pl.DataFrame(names, orient="col"), separator))
            write(_csv(frame if raw else _defused(frame), separator))


@contextmanager
def byte_sink(path: Path | None) -> Iterator[Callable[[str], object]]:
    """A function that writes UTF-8: to a file (atomically, gzipped by its name), or the screen."""
    if path is None:
        yield _to_standard_output
        return
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    with replacing(path) as scratch, opener(scratch, "wb") as file:
        yield lambda text: file.write(text.encode())


def looks_like_formula(column: pl.Series) -> pl.Series:
    return (column.str.contains(FORMULA) & ~column.str.contains(HARMLESS)).fill_null(False)


def typed_series(column: Column, values: Floats, *, narrow: bool = True) -> pl.Series:
    """Encoded cells in their natural type. `narrow` allows integers and plain dates."""
    series = pl.Series(column.name, values, nan_to_null=True)
    if column.kind == "nominal":
        return pl.Series(column.name, column.levels, pl.String).gather(series.cast(pl.UInt32))
    known = values[~np.isnan(values)]
    if column.is_date:
        moments = (series * 1e6).round().cast(pl.Int64).cast(pl.Datetime("us"))
        return moments.dt.date() if narrow and not (known % SECONDS_PER_DAY).any() else moments
    is_whole = narrow and not (known % 1).any() and np.abs(known).max(initial=0) < 2**53
    return series.cast(pl.Int64) if is_whole else series


def unused_name(name: str, taken: set[str]) -> str:
    while name in taken:
        name += "_"
    return name


def _to_standard_output(text: str) -> None:
    if sys.stdout.isatty():
        text = "\n".join(map(visible, text.split("\n")))
    sys.stdout.buffer.write(text.encode())
    sys.stdout.buffer.flush()


def _csv(frame: pl.DataFrame, separator: str) -> str:
    text = pl.col(pl.String)
    bare = frame.with_columns(pl.when(text != "").then(text))  # an empty cell needs no quotes
    return bare.write_csv(include_header=False, separator=separator)


def _defused(frame: pl.DataFrame) -> pl.DataFrame:
    return pl.DataFrame(
        ("'" + column).zip_with(looks_like_formula(column), column).alias(column.name)
        if column.dtype == pl.String
        else column
        for column in frame
    )


def _write_parquet(frames: Iterable[pl.DataFrame], path: Path) -> None:
    """Batches wait on disk, so that memory does not grow with the file."""
    with replacing(path) as scratch, tempfile.TemporaryDirectory(prefix="disjunct-") as folder:
        parts: list[Path] = []
        try:
            for frame in frames:
                parts.append(Path(folder, f"{len(parts)}.parquet"))
                frame.write_parquet(parts[-1], compression="lz4")
            with scratch.open("wb") as file:
                pl.scan_parquet(parts, glob=False).sink_parquet(file)
        except pl.exceptions.PolarsError as error:  # how polars reports a full disk
            raise OSError(str(error)) from error
