"""Columns in and out of NumPy, pandas and polars. Neither frame library is imported unless used."""

import sys
from datetime import UTC, date, datetime
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from disjunct._arrays import Array, Floats, Ints
from disjunct.data.schema import EPOCH, level_text
from disjunct.errors import DisjunctError


class Cells(NamedTuple):
    """One column. With `levels`, the values are positions in it. NaN is a gap."""

    values: Floats
    levels: list[str] | None = None
    declared: bool = False  # the levels and their order are the column's own
    is_date: bool = False


def library_of(data: object) -> str:
    for name in ("pandas", "polars"):
        module = sys.modules.get(name)
        if module and isinstance(data, (module.DataFrame, module.Series)):
            return name
    return "numpy"


def as_matrix(X: Any) -> Array:
    """Anything that is not a frame, as a two-dimensional array."""
    if hasattr(X, "tocsr"):
        raise TypeError("Sparse matrices are not supported. Pass X.toarray() instead.")
    matrix = np.asarray(X)
    if matrix.dtype.kind == "U" and isinstance(X, list | tuple):
        matrix = np.array(X, dtype=object)  # keep the numbers among the text as numbers
    if matrix.ndim != 2:
        raise DisjunctError(
            f"X must have rows and columns, but its shape is {matrix.shape}. "
            "Reshape your data with X.reshape(-1, 1) if it is one column."
        )
    return matrix


def column_of(X: Any, position: int) -> Any:
    library = library_of(X)
    if library == "polars":
        return X.to_series(position)
    return X.iloc[:, position] if library == "pandas" else X[:, position]


def take_rows(data: Any, rows: Ints) -> Any:
    return data.iloc[rows] if library_of(data) == "pandas" else data[rows]


def read_cells(column: Any) -> Cells:
    readers = {"pandas": _pandas_cells, "polars": _polars_cells, "numpy": _numpy_cells}
    return readers[library_of(column)](column)


def _numpy_cells(column: Any) -> Cells:
    column = np.asarray(column)
    if column.dtype.kind == "c":
        raise DisjunctError("Complex data not supported. Pass the real and imaginary parts apart.")
    if column.dtype.kind in "iuf":
        return Cells(column.astype(np.float64))
    if column.dtype.kind in "Mm":
        is_date = column.dtype.kind == "M"
        spans = column - np.datetime64(0, "s") if is_date else column
        micros = spans.astype("timedelta64[us]")
        return Cells(micros / np.timedelta64(1, "s"), is_date=is_date)
    objects = column.tolist()
    try:
        distinct = dict.fromkeys(objects)
    except TypeError:  # lists and the like, which only their text can stand for
        objects = [value if _is_gap(value) else str(value) for value in objects]
        distinct = dict.fromkeys(objects)
    positions = {value: position for position, value in enumerate(distinct)}
    codes = np.fromiter(map(positions.__getitem__, objects), np.int64, len(objects))
    return _coded_cells(codes, list(distinct))


def _pandas_cells(column: Any) -> Cells:
    if column.dtype.name == "category":
        levels = [level_text(level) for level in column.cat.categories.tolist()]
        codes = column.cat.codes.to_numpy()
        return Cells(np.where(codes < 0, np.nan, codes.astype(np.float64)), levels, declared=True)
    if column.dtype.kind in "iuf":
        return Cells(column.to_numpy(np.float64, na_value=np.nan))
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "Mmc":
        return _numpy_cells(column.to_numpy())
    try:
        codes, distinct = column.factorize()
    except TypeError:
        return _numpy_cells(column.to_numpy())
    return _coded_cells(codes, distinct.tolist())


def _polars_cells(column: Any) -> Cells:
    pl = sys.modules["polars"]
    if column.dtype == pl.Enum:
        codes = column.to_physical().cast(pl.Float64).to_numpy()
        return Cells(codes, column.dtype.categories.to_list(), declared=True)
    if column.dtype.is_numeric():
        return Cells(column.cast(pl.Float64).to_numpy())
    if column.dtype in (pl.Date, pl.Datetime, pl.Duration):
        return _numpy_cells(column.to_numpy())
    if column.dtype in (pl.String, pl.Categorical):
        text = column.cast(pl.String)
        distinct = text.drop_nulls().unique()
        codes = text.cast(pl.Enum(distinct)).to_physical().cast(pl.Int64).fill_null(-1)
        return _coded_cells(codes.to_numpy(), distinct.to_list())
    return _numpy_cells(np.fromiter(column.to_list(), object, len(column)))


def _coded_cells(codes: Ints, distinct: list[Any]) -> Cells:
    """Cells from positions in `distinct`, where -1 is a gap."""
    gaps = [_is_gap(value) for value in distinct]
    known = [value for value, gap in zip(distinct, gaps, strict=True) if not gap]
    lookup = np.full(len(distinct) + 1, np.nan)
    places = np.flatnonzero(np.logical_not(gaps))
    if all(isinstance(v, Real | Decimal) and not isinstance(v, bool) for v in known):
        lookup[places] = known
        return Cells(lookup[codes])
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
    library, old = library_of(column), take_rows(column, kept)
    if library == "polars":
        return _polars_extended(old, new, as_floats)
    if library == "numpy":
        return np.concatenate([old, _like_numpy(old, new, as_floats)])
    pd, kind = sys.modules["pandas"], old.dtype.kind
    if kind in "Mm" or (kind == "O" and _pandas_cells(old).is_date):
        tail = pd.Series(_times(new, "timedelta64[us]" if kind == "m" else "datetime64[us]"))
        if kind == "O":
            known = old.dropna()
            tail = tail if known.empty or isinstance(known.iloc[0], datetime) else tail.dt.date
        elif getattr(old.dt, "tz", None):
            tail = tail.dt.tz_localize("UTC").dt.tz_convert(old.dt.tz)
    else:
        tail = pd.Series(new)
        if as_floats and kind in "iu":
            old = old.astype("float64" if isinstance(old.dtype, np.dtype) else "Float64")
    return pd.concat([old, tail.astype(old.dtype)], ignore_index=True)


def _times(seconds: Floats, dtype: str) -> Array:
    return np.asarray((seconds * 1e6).round().astype(dtype))


def _like_numpy(old: Array, new: Floats, as_floats: bool) -> Array:
    if old.dtype.kind in "Mm":
        return _times(new, f"{old.dtype.kind}8[us]").astype(old.dtype)
    if old.dtype.kind == "O" and _numpy_cells(old).is_date:
        return _times(new, "datetime64[us]").astype(object)
    return new if as_floats and old.dtype.kind in "iu" else new.astype(old.dtype)


def _polars_extended(old: Any, new: Floats, as_floats: bool) -> Any:
    pl = sys.modules["polars"]
    if old.dtype == pl.Object:
        tail = _like_numpy(old.to_numpy(), new, as_floats)
        return pl.Series(old.name, [*old.to_list(), *tail], pl.Object)
    if old.dtype.is_temporal():
        tail = pl.Series(_times(new, "m8[us]" if old.dtype == pl.Duration else "M8[us]"))
    else:
        tail = pl.Series(new, nan_to_null=old.has_nulls())
        old = old.cast(pl.Float64) if as_floats and old.dtype.is_integer() else old
    return pl.concat([old, tail.cast(old.dtype)])


def frame_like(X: Any, columns: list[Any]) -> Any:
    """These columns, in the library and under the names of X."""
    if library_of(X) == "polars":
        return type(X)(columns)
    if library_of(X) == "numpy":
        return np.column_stack(columns)
    frame = sys.modules["pandas"].concat([c.reset_index(drop=True) for c in columns], axis=1)
    frame.columns = X.columns
    return frame
