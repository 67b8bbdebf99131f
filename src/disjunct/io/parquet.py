"""Parquet."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import polars as pl

from disjunct.errors import DisjunctError
from disjunct.io.raw import BATCH_CELLS, Batch, RawTable, checked
from disjunct.io.read_options import ReadOptions
from disjunct.io.source import Source
from disjunct.table.schema import Column


def is_parquet(source: Source) -> bool:
    return source.head.startswith(b"PAR1") and b"\0" in source.head


def read_parquet(source: Source, _: ReadOptions) -> RawTable:
    with _reporting_damage():
        scan = pl.scan_parquet(source.file, glob=False)
        types = scan.collect_schema()
        n_rows = scan.select(pl.len()).collect().item()

    def batches() -> Iterator[Batch]:
        size = max(256, 5 * BATCH_CELLS // max(1, len(types)))
        for start in range(0, n_rows, size):
            with _reporting_damage():
                typed = scan.slice(start, size).collect().get_columns()
                texts = [_as_text(column) for column in typed]
            yield checked(Batch(texts, start + 1 + np.arange(len(typed[0])), typed), "row")

    kinds = {place: _declared(name, kind) for place, (name, kind) in enumerate(types.items())}
    declared = {place: column for place, column in kinds.items() if column}
    return RawTable(list(types), batches(), [], declared, unit="row")


@contextmanager
def _reporting_damage() -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        cause = str(error).splitlines()[0]
        raise DisjunctError(
            f"The Parquet file is damaged or cut short ({cause}). Copy it again."
        ) from error


def _declared(name: str, kind: pl.DataType) -> Column | None:
    if kind.is_nested() or kind == pl.Binary or name.startswith("__index_level_"):
        return Column(name, "ignored")
    if isinstance(kind, pl.Enum):
        return Column(name, "nominal", tuple(kind.categories))
    if kind == pl.Categorical:
        return Column(name, "nominal")
    return Column(name, notation=".") if kind.is_numeric() or kind == pl.Duration else None


def _as_text(column: pl.Series) -> pl.Series:
    if column.dtype.is_nested() or column.dtype == pl.Binary:
        return pl.Series(
            [None if cell is None else str(cell) for cell in column.to_list()], dtype=pl.String
        )
    if column.dtype == pl.Duration:
        column = column.dt.total_microseconds() / 1e6
    return column.cast(pl.String)
