"""Files as frames, for Python."""

from collections.abc import Iterable
from os import fspath
from typing import Any, Literal

import numpy as np
import polars as pl

from disjunct._arrays import Array
from disjunct._files import PathLike
from disjunct._urls import is_url
from disjunct.datasets.catalogue import read_catalogue
from disjunct.errors import DisjunctError, unknown, warn_of
from disjunct.io.inference.cells import TextColumn
from disjunct.io.loading import Loaded, load
from disjunct.io.opening import open_table
from disjunct.io.read_options import ReadOptions
from disjunct.io.writers import typed_series
from disjunct.models.model import Model
from disjunct.rules.records import RuleRecord
from disjunct.table.series import read_cells, read_levels

Library = Literal["polars", "pandas"]


def read_table(
    path: PathLike,
    *,
    query: str | None = None,
    library: Library = "polars",
    nominal: Iterable[str] = (),
    numeric: Iterable[str] = (),
    ignore: Iterable[str] = (),
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    skip_rows: int = 0,
    sheet: str | int | None = None,
    missing: Iterable[str] = (),
    date_order: Literal["dmy", "mdy"] | None = None,
    keep_case: bool = False,
) -> Any:
    """Read a table as the commands do, detecting its format, layout and column kinds.

    Whatever was skipped, merged or assumed is reported as a `DisjunctWarning`.

    Parameters
    ----------
    path : path
        CSV, TSV or whitespace-separated text, Excel, Parquet, ARFF, KEEL or C4.5; gzipped or not.
        Or a folder of Parquet, a Delta table, a database's URL, or ``"-"`` for standard input.
    query : str, optional
        The SQL that selects the rows from a database.
    library : {"polars", "pandas"}, default="polars"
    nominal, numeric, ignore : list of str
        Columns to read as levels, to read as numbers, and to leave out.
    separator, decimal, encoding : str, optional
    header : bool, optional
        Whether the first row names the columns.
    skip_rows : int, default=0
        Lines to skip at the top.
    sheet : str or int, optional
        A workbook's sheet, by name or by number from 1. By default, the fullest.
    missing : list of str
        More spellings of a missing value.
    date_order : {"dmy", "mdy"}, optional
        How to read dates such as 01/02/2024, where the column does not settle it.
    keep_case : bool, default=False
        Keep levels apart that differ only in letter case.

    Returns
    -------
    DataFrame
        Numbers, dates and text, with nulls for gaps. Declared levels become a categorical.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     _ = Path(folder, "t.csv").write_text("fee,plan\\n$1.50,basic\\n?,plus\\n")
    ...     read_table(Path(folder, "t.csv")).rows()
    [(1.5, 'basic'), (None, 'plus')]
    """
    options = ReadOptions(
        nominal=_texts(nominal),
        numeric=_texts(numeric),
        ignore=_texts(ignore),
        separator=separator,
        decimal=decimal,
        encoding=encoding,
        header=header,
        skip_rows=skip_rows,
        sheet=None if sheet is None else str(sheet),
        missing=_texts(missing),
        date_order=date_order,
        keep_case=keep_case,
        query=query,
    )
    if query is not None and not is_url(fspath(path)):
        raise DisjunctError("A query needs a database.", "Give its URL, or leave out {query}.")
    with open_table(fspath(path), options) as raw:
        loaded = load(raw, options)
    warn_of(raw.notes)
    return as_frame(loaded, library, without=raw.positions(options.ignore))


def as_frame(loaded: Loaded, library: Library, without: set[int]) -> Any:
    if library not in ("polars", "pandas"):
        raise unknown("library", library, ["polars", "pandas"])
    raw = loaded.raw
    columns = []
    for position, column in enumerate(loaded.schema):
        is_index_or_padding = position == 0 or raw.is_unnamed(position)
        if position in without or (column.kind == "ignored" and is_index_or_padding):
            continue
        series = typed_series(column, loaded.values[position])
        has_declared_levels = position in raw.declared and raw.declared[position].levels
        if has_declared_levels and column.levels:
            series = series.cast(pl.Enum(column.levels))
        columns.append(series)
    return pl.DataFrame(columns) if library == "polars" else as_pandas(columns)


def as_pandas(columns: list[pl.Series]) -> Any:
    """Column by column, since polars' own conversion needs pyarrow."""
    try:
        import pandas as pd
    except ImportError as error:
        raise DisjunctError("library='pandas' needs pandas: pip install pandas.") from error
    converted = {}
    for column in columns:
        if isinstance(column.dtype, pl.Enum):
            levels = column.dtype.categories.to_list()
            converted[column.name] = pd.Categorical(column.to_list(), levels)
        else:
            converted[column.name] = column.to_numpy(writable=True)
    return pd.DataFrame(converted)


def as_series(column: Any) -> pl.Series:
    """A frame's column or an array, with its numbers, its dates or its text."""
    if isinstance(column, pl.Series):
        return column
    cells = read_cells(column)
    has_long_codes = (np.abs(cells.values) >= 2**53).any()  # which doubles cannot tell apart
    if cells.levels is None and not has_long_codes:
        return typed_series(cells.column(""), cells.values)
    return TextColumn.of("", read_levels(column)).original


def _texts(texts: Iterable[str]) -> tuple[str, ...]:
    return (texts,) if isinstance(texts, str) else tuple(texts)


def load_dataset(name: str, *, library: Library = "polars") -> tuple[Any, Any]:
    """Load one of the paper's data sets, from the UCI Machine Learning Repository.

    Parameters
    ----------
    name : str
        sonar, bupa, pima, german, haberman, new-thyroid, ecoli, satimage or glass.
    library : {"polars", "pandas"}, default="polars"

    Returns
    -------
    X : DataFrame
    y : ndarray
        1 for the paper's positive class, and 0 for all others.

    Examples
    --------
    >>> X, y = load_dataset("german")
    >>> X.shape, int(y.sum())
    ((1000, 20), 300)
    """
    catalogue = read_catalogue()
    if name not in catalogue:
        raise unknown("bundled data set", name, catalogue)
    loaded, problem, target = catalogue[name].load()
    return as_frame(loaded, library, without={target}), problem.table.labels


def rules_frame(model: Model, classes: Array, in_pandas: bool, leaf: Array | None = None) -> Any:
    """A model's records, with its `classes` in the caller's own type, and any rule's `leaf`."""
    records = model.records()
    headings = RuleRecord.__struct_encode_fields__
    columns: dict[str, Any] = {}
    for heading, field in zip(headings, RuleRecord.__struct_fields__, strict=True):
        columns[heading] = [getattr(record, field) for record in records]
    if leaf is not None:
        columns["leaf"] = leaf
    label_of_name = dict(zip(model.class_names, classes.tolist(), strict=True))
    columns["class"] = [label_of_name[name] for name in columns["class"]]
    table = pl.DataFrame(columns).cast({pl.Null: pl.Float64})
    table = table.with_columns(pl.col(pl.Float64).fill_null(np.nan))
    return as_pandas(table.get_columns()) if in_pandas else table
