"""Columns in and out of NumPy arrays, and pandas and polars frames."""

from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from numbers import Real
from typing import Any

import narwhals as nw
import numpy as np
import polars as pl
from narwhals.dependencies import (
    is_pandas_dataframe,
    is_pandas_series,
    is_polars_dataframe,
    is_polars_series,
)

from disjunct._arrays import Array, Floats, Ints
from disjunct.errors import DisjunctError
from disjunct.table.cells import Cells
from disjunct.table.schema import (
    DURATION_UNIT,
    EPOCH,
    level_text,
)
from disjunct.table.singles import as_doubles

FEW_CELLS = 200  # of text, which Python gets through sooner than polars starts a query


def is_pandas(data: Any) -> bool:
    return is_pandas_dataframe(data) or is_pandas_series(data)


def is_frame(data: Any) -> bool:
    """Whether it is a frame or a series, and not an array or a list."""
    return is_pandas(data) or is_polars_dataframe(data) or is_polars_series(data)


def as_known_frame(data: Any) -> Any:
    """Any other frame that narwhals knows, lazy or not, becomes one of polars."""
    if isinstance(data, np.ndarray) or is_frame(data):
        return data
    frame = nw.from_native(data, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        frame = frame.collect()
    return frame.to_polars() if isinstance(frame, nw.DataFrame) else data


def column_of(X: Any, position: int) -> Any:
    if is_polars_dataframe(X):
        return X.to_series(position)
    if is_pandas_dataframe(X):
        return X[X.columns[position]]  # twice as quick as iloc, and no name is repeated
    return X[:, position]


def take_rows(data: Any, rows: Ints) -> Any:
    return data.iloc[rows] if is_pandas(data) else data[rows]


def read_cells(column: Any) -> Cells:
    if is_pandas_series(column):
        return _pandas_cells(column)
    if is_polars_series(column):
        return _polars_cells(column)
    return _array_cells(np.asarray(column))


def _pandas_cells(column: Any) -> Cells:
    dtype = column.dtype
    if isinstance(dtype, np.dtype):
        return _array_cells(column.to_numpy())
    if dtype.name == "category":
        levels = [level_text(level) for level in dtype.categories.to_list()]
        codes = column.array.codes
        return Cells(np.where(codes < 0, np.nan, codes), levels, is_ordered=bool(dtype.ordered))
    if dtype.name.startswith(("dictionary", "date32", "date64", "duration")):  # Arrow's own types
        cells = _array_cells(column.to_numpy(object, na_value=None))
        return cells.as_levels() if dtype.name.startswith("dictionary") else cells
    if dtype.kind in "Mm":  # narwhals brings a zone to UTC
        return _array_cells(np.asarray(nw.from_native(column, series_only=True).to_numpy()))
    if dtype.kind in "iuf":  # one of pandas' own types, which has its own mark for a gap
        return _array_cells(column.to_numpy(na_value=np.nan))
    codes, distinct = column.array.factorize()
    return _coded_cells(codes, distinct.tolist())


def _polars_cells(column: pl.Series) -> Cells:
    dtype = column.dtype
    if isinstance(dtype, pl.Enum):  # its levels always have an order, so that says nothing of them
        codes = column.to_physical().cast(pl.Float64).to_numpy(writable=True)
        return Cells(codes, [level_text(level) for level in dtype.categories.to_list()])
    if dtype.is_numeric():
        floats = column if dtype.is_float() else column.cast(pl.Float64)
        return Cells(as_doubles(floats.to_numpy()))
    if isinstance(dtype, pl.Date | pl.Datetime | pl.Duration):
        return _array_cells(column.to_numpy())
    if isinstance(dtype, pl.String | pl.Categorical) and len(column) > FEW_CELLS:
        text = column.cast(pl.String)
        known = text.drop_nulls().unique()
        codes = text.cast(pl.Enum(known)).to_physical().cast(pl.Int64).fill_null(-1).to_numpy()
        return _coded_cells(codes, known.to_list())
    return _array_cells(np.fromiter(column.to_list(), object, len(column)))


def read_levels(column: Any) -> Cells:
    """The cells as nominal. Whole numbers too large for a double to tell apart stay apart."""
    cells = read_cells(column)
    if cells.levels is not None or not (np.abs(cells.values) >= 2**53).any():
        return cells.as_levels()
    exact = column.to_list() if is_frame(column) else np.asarray(column).tolist()
    distinct = sorted({value for value in exact if not _is_gap(value)})
    codes = {value: code for code, value in enumerate(distinct)}
    values = np.array([codes.get(value) for value in exact], np.float64)
    return Cells(values, list(map(level_text, distinct)))


def _array_cells(column: Array) -> Cells:
    if column.dtype.kind in "iuf":
        return Cells(np.array(as_doubles(column)))
    if column.dtype.kind in "Mm":
        is_date = column.dtype.kind == "M"
        spans = column - np.datetime64(0, "s") if is_date else column
        seconds = spans.astype("timedelta64[us]") / np.timedelta64(1, "s")
        return Cells(seconds, is_date=is_date, unit="" if is_date else DURATION_UNIT)
    objects = column.tolist()
    try:
        distinct = dict.fromkeys(objects)
    except TypeError:  # lists and the like, which only their text can stand for
        objects = [value if _is_gap(value) else str(value) for value in objects]
        distinct = dict.fromkeys(objects)
    positions = {value: position for position, value in enumerate(distinct)}
    codes = np.fromiter(map(positions.__getitem__, objects), np.int64, len(objects))
    return _coded_cells(codes, list(distinct))


def _coded_cells(codes: Ints, distinct: list[Any]) -> Cells:
    """Cells from positions in `distinct`, where -1 is a gap."""
    places = [place for place, value in enumerate(distinct) if not _is_gap(value)]
    known, lookup = [distinct[place] for place in places], np.full(len(distinct) + 1, np.nan)
    if any(isinstance(value, complex) for value in known):
        raise DisjunctError("Complex data not supported. Pass the real and imaginary parts apart.")
    if all(isinstance(v, Real | Decimal) and not isinstance(v, bool) for v in known):
        lookup[places] = [float(str(v)) if isinstance(v, np.floating) else v for v in known]
        return Cells(lookup[codes])
    if all(isinstance(value, timedelta) for value in known):
        lookup[places] = [value.total_seconds() for value in known]
        return Cells(lookup[codes], unit=DURATION_UNIT)
    if all(isinstance(value, date) for value in known):
        lookup[places] = [_seconds(value) for value in known]
        return Cells(lookup[codes], is_date=True)
    levels = sorted({level_text(value) for value in known})
    position = {level: code for code, level in enumerate(levels)}
    lookup[places] = [position[level_text(value)] for value in known]
    return Cells(lookup[codes], levels)


def _is_gap(value: object) -> bool:
    is_nan = isinstance(value, Real) and value != value
    return value is None or is_nan or type(value).__name__ in ("NAType", "NaTType")


def _seconds(moment: date) -> float:
    if not isinstance(moment, datetime):
        moment = datetime(moment.year, moment.month, moment.day)
    elif moment.tzinfo:
        moment = moment.astimezone(UTC).replace(tzinfo=None)
    return (moment - EPOCH).total_seconds()


def with_new_numbers(column: Any, kept: Ints, new: Floats, as_floats: bool) -> Any:
    """Some rows of a numeric or date column, then new values, in the column's own type."""
    old = take_rows(column, kept)
    if not is_frame(column):
        return np.concatenate([old, _like_array(old, new, as_floats)])
    series = nw.from_native(old, series_only=True)
    library = nw.get_native_namespace(series)
    if series.dtype == nw.Object:
        cells = [*series.to_list(), *_like_array(series.to_numpy(), new, as_floats)]
        return (
            nw.from_native(library.Series(cells, dtype=old.dtype), series_only=True)
            .alias(series.name)
            .to_native()
        )
    if series.dtype.is_temporal():
        tail = nw.new_series("", _times(new, series.dtype != nw.Duration), backend=library)
        if zone := getattr(series.dtype, "time_zone", None):
            tail = tail.dt.replace_time_zone("UTC").dt.convert_time_zone(zone)
    else:
        tail = nw.new_series("", new, backend=library)
        tail = tail.fill_nan(None) if series.null_count() else tail
        old = (
            series.cast(nw.Float64).to_native() if as_floats and series.dtype.is_integer() else old
        )
    if is_pandas(old):  # narwhals' types are not exact enough to cast back to
        return library.concat([old, tail.to_native().astype(old.dtype)], ignore_index=True)
    return library.concat([old, tail.to_native().cast(old.dtype)])


def _times(seconds: Floats, is_date: bool) -> Array:
    return np.asarray((seconds * 1e6).round().astype("M8[us]" if is_date else "m8[us]"))


def _like_array(old: Array, new: Floats, as_floats: bool) -> Array:
    if old.dtype.kind in "Mm":
        return _times(new, old.dtype.kind == "M").astype(old.dtype)
    if old.dtype.kind == "O" and _array_cells(old).is_date:
        has_time = any(isinstance(cell, datetime) and not _is_gap(cell) for cell in old)
        return _times(new, True).astype("M8[us]" if has_time else "M8[D]").astype(object)
    return new if as_floats and old.dtype.kind in "iu" else new.astype(old.dtype)


def frame_like(X: Any, columns: list[Any]) -> Any:
    """These columns, in the library and under the names of X."""
    if not is_pandas(X):
        return type(X)(columns) if is_frame(X) else np.column_stack(columns)
    frame = type(X)({place: each.reset_index(drop=True) for place, each in enumerate(columns)})
    return frame.set_axis(X.columns, axis=1)
