"""Divide new rows by a column: into its values, a date's months, or a number's tenths."""

from typing import NamedTuple

import numpy as np

from disjunct._arrays import Floats, Ints
from disjunct.io.inference.cells import TextColumn
from disjunct.io.inference.kinds import Inference
from disjunct.table.schema import Column

MOST_GROUPS, MOST_NUMBERS = 120, 31


class Groups(NamedTuple):
    column: str
    members: dict[str, Ints]  # in order


def groups_of(column: Column, cells: Floats) -> Groups:
    """The smallest of too many levels are pooled. Gaps are a group of their own."""
    rows = np.flatnonzero(~np.isnan(cells))
    known = cells[rows]
    if column.is_date:
        moments = np.floor(known).astype("M8[s]")
        distinct, codes = np.unique(moments.astype("M8[M]"), return_inverse=True)
        if len(distinct) > MOST_GROUPS:
            distinct, codes = np.unique(moments.astype("M8[Y]"), return_inverse=True)
        names = list(map(str, distinct))
    elif column.kind == "numeric" and len(np.unique(known)) > MOST_NUMBERS:
        starts = np.unique(np.quantile(known, np.arange(10) / 10, method="lower"))
        codes = np.searchsorted(starts, known, side="right") - 1
        names = [
            f"{column.show(start)} to {column.show(known[codes == code].max())}"
            for code, start in enumerate(starts)
        ]
    else:
        distinct, codes, counts = np.unique(known, return_inverse=True, return_counts=True)
        kept = np.sort(np.argsort(-counts, kind="stable")[:MOST_GROUPS])
        codes = np.where(np.isin(codes, kept), np.searchsorted(kept, codes), len(kept))
        names = [*map(column.show, distinct[kept]), "(other)"]
    members = {name: rows[codes == code] for code, name in enumerate(names)}
    members["(missing)"] = np.flatnonzero(np.isnan(cells))
    return Groups(column.name, {name: each for name, each in members.items() if len(each)})


def groups_of_text(cells: TextColumn, inference: Inference) -> Groups:
    return groups_of(*inference.read(cells, None))
