"""A column of a frame or an array, once it is out of its library."""

from typing import Any, NamedTuple

import numpy as np

from disjunct._arrays import Floats
from disjunct.errors import DisjunctError
from disjunct.table.centuries import first_year_around
from disjunct.table.schema import USUAL_FIRST_YEAR, Column, Schema, number_text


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


def recode(cells: Cells, lookup: list[Any]) -> Floats:
    """Replace each level's position by its entry in `lookup`, where None is a gap."""
    table = np.array([*lookup, None], np.float64)
    return table[np.nan_to_num(cells.values, nan=-1).astype(np.int64)]


def refuse_infinity(schema: Schema, values: Floats) -> None:
    if np.isinf(values).any():
        column, row = np.argwhere(np.isinf(values))[0]
        raise DisjunctError(
            f"Column {schema[column].name!r} is infinite in row {row} (counting from 0). "
            "Replace it with a finite number, or with NaN for a gap.",
            counts_rows=True,
        )
