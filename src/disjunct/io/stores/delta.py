"""A Delta table: the rows that are live in its latest version."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import polars as pl

from disjunct.errors import DisjunctError, missing_extra
from disjunct.io.formats.parquet import scanned_table
from disjunct.io.raw import RawTable


def delta_reader(folder: Path) -> Callable[[], RawTable]:
    try:
        from deltalake import DeltaTable
        from deltalake.exceptions import DeltaError
    except ImportError as error:
        raise missing_extra("A Delta table", "delta", "deltalake") from error
    try:
        table = DeltaTable(folder)  # which stays at the version that is the latest now
        scan = pl.scan_delta(table)
        scan.head(1).collect()  # here it shows whether it uses a feature that cannot be read
    except (DeltaError, pl.exceptions.PolarsError, OSError) as error:
        cause = str(error).partition("\n")[0]
        raise DisjunctError(
            f"Cannot read the Delta table {folder} ({cause}). Check that it is whole, or export "
            "it as Parquet."
        ) from error
    return partial(scanned_table, [scan], folder, set(table.metadata().partition_columns), [])
