"""Columns that come with types of their own."""

import json
from collections.abc import Iterable

import numpy as np
import polars as pl

from disjunct.errors import Note
from disjunct.io.raw import Batch, checked
from disjunct.table.schema import DURATION_UNIT, Column

_MONTHS_IN_PERIOD = {"M": 1, "Q": 3, "Y": 12, "A": 12}


def typed_batch(frame: pl.DataFrame, start: int) -> Batch:
    columns = [_plain(column) for column in frame.get_columns()]
    return checked(Batch(columns, start + 1 + np.arange(frame.height), is_typed=True), "row")


def declared_kinds(columns: Iterable[pl.Series], notes: list[Note]) -> dict[int, Column]:
    kinds = {}
    for place, column in enumerate(columns):
        name, kind = column.name, _plain(column).dtype
        if name.startswith("__index_level_"):
            kinds[place] = Column(name, "ignored")
        elif kind.is_nested() or kind == pl.Binary or (kind != column.dtype and kind != pl.Date):
            kinds[place] = Column(name, "ignored")
            notes.append(
                Note(f"Ignored {name!r}, which holds neither numbers, dates nor plain text.")
            )
        elif isinstance(kind, pl.Enum):
            kinds[place] = Column(name, "nominal", tuple(kind.categories))
        elif kind == pl.Categorical:
            kinds[place] = Column(name, "nominal")
        elif kind == pl.Duration:
            kinds[place] = Column(name, notation=".", unit=DURATION_UNIT)
        elif kind.is_numeric():
            kinds[place] = Column(name, notation=".")
    return kinds


def _plain(column: pl.Series) -> pl.Series:
    """Without an extension type. A pandas period of days or more becomes its first day."""
    kind = column.dtype
    if not isinstance(kind, pl.BaseExtension):
        return column
    stored = column.ext.storage()
    unit = (
        json.loads(kind.ext_metadata() or "{}").get("freq", "")
        if kind.ext_name() == "pandas.period"
        else ""
    )
    if unit == "D":
        return stored.cast(pl.Date)
    if months := _MONTHS_IN_PERIOD.get(unit.removesuffix("-DEC")):
        count = pl.lit(stored) * months
        return pl.select(
            pl.date(1970 + count // 12, count % 12 + 1, 1).alias(column.name)
        ).to_series()
    return stored
