"""Columns in and out of NumPy arrays and, through narwhals, pandas and polars frames."""

from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple

import narwhals as nw
import numpy as np
from narwhals.dependencies import (
    is_pandas_dataframe,
    is_pandas_series,
    is_polars_dataframe,
    is_polars_series,
)

from disjunct._arrays import Array, Floats, Ints
from disjunct.errors import DisjunctError
from disjunct.table.centuries import first_year_around
from disjunct.table.schema import (
    DURATION_UNIT,
    EPOCH,
    USUAL_FIRST_YEAR,
    Column,
    level_text,
    number_text,
)
from disjunct.table.singles import as_doubles


class Cells(NamedTuple):
    """One column. With `levels`, the values are positions in it. NaN is a gap."""

    values: Floats
    levels: list[str] | None = None
    is_date: bool = False
    is_ordered: bool = False
    unit: str = ""

    def column(self, name: str) -> Column:
        kind: Any = "numeric" if self.levels is None else "nominal"
        return Column(
            name,
            kind,
            tuple(self.levels or ()),
            self.is_date,
            first_year=first_year_around(self.values) if self.is_date else USUAL_FIRST_YEAR,
            is_ordered=self.is_ordered,
            unit=self.unit,
        )

    def as_levels(self) -> "Cells":
        """The cells as nominal: each number becomes a level, in ascending order."""
        if self.levels is not None:
            return self
        distinct = np.unique(self.values[~np.isnan(self.values)])
        codes = np.where(np.isnan(self.values), np.nan, np.searchsorted(distinct, self.values))
        show = Column("", is_date=True).show if self.is_date else number_text
        return Cells(codes, [show(value) for value in distinct])


def is_pandas(data: Any) -> bool:
    return is_pandas_dataframe(data) or is_pandas_series(data)


def is_frame(data: Any) -> bool:
    """Whether it is a frame or a series, and not an array or a list."""
    return is_pandas(data) or is_polars_dataframe(data) or is_polars_series(data)


def as_known_frame(data: Any) -> Any:
    """Any other frame that narwhals knows, lazy or not, becomes one of polars."""
    if is_frame(data):
        return data
    frame = nw.from_native(data, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        frame = frame.collect()
    return frame.to_polars() if isinstance(frame, nw.DataFrame) else data


def column_of(X: Any, position: int) -> Any:
    return X.iloc[:, position] if is_pandas(X) else X[:, position]


def take_rows(data: Any, rows: Ints) -> Any:
    return data.iloc[rows] if is_pandas(data) else data[rows]


def read_cells(column: Any) -> Cells:
    if not is_frame(column):
        return _array_cells(np.asarray(column))
    series = nw.from_native(column, series_only=True)
    if is_pandas(column) and str(column.dtype).startswith(
        ("dictionary", "date32", "date64", "duration")
    ):
        cells = _array_cells(column.to_numpy(object, na_value=None))  # Arrow's own types
        return (
            cells
            if cells.levels is not None or "dictionary" not in str(column.dtype)
            else cells.as_levels()
        )
    if series.dtype == nw.Enum or (is_pandas(column) and column.dtype.name == "category"):
        codes = column.cat.codes if is_pandas(column) else column.to_physical().cast(int)
        levels = [level_text(level) for level in column.dtype.categories.to_list()]
        values = np.where(series.is_null().to_numpy(), np.nan, codes.to_numpy())
        # An Enum's levels always have an order, so there it says nothing of what they mean.
        return Cells(values, levels, is_ordered=is_pandas(column) and bool(column.dtype.ordered))
    if series.dtype.is_numeric():
        dtype, wide = (
            (np.float32, nw.Float32) if series.dtype == nw.Float32 else (np.float64, nw.Float64)
        )
        return Cells(as_doubles(np.asarray(series.cast(wide).to_numpy(), dtype)))
    if series.dtype in (nw.Date, nw.Datetime, nw.Duration):
        return _array_cells(np.asarray(series.to_numpy()))
    if is_pandas(column) and not isinstance(column.dtype, np.dtype):
        codes, distinct = column.factorize()
        return _coded_cells(codes, distinct.tolist())
    if not is_pandas(column) and series.dtype in (nw.String, nw.Categorical):
        text = series.cast(nw.String)
        known = text.drop_nulls().unique().to_list()
        codes = text.replace_strict(known, range(len(known)), default=-1, return_dtype=nw.Int64)
        return _coded_cells(codes.to_numpy(), known)
    return _array_cells(np.fromiter(series.to_list(), object, len(series)))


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
