"""A card's reasons: the columns on which a row lost most points against a reference.

A conjunction's points are shared among the columns that decided it. So a column is cited once, and
its losses add up to the row's distance from the reference. `export/nodes/reasons.py` does the same
sums in the same steps, so that both round alike.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from disjunct._arrays import Floats, Ints
from disjunct.rules.conditions import columns_of
from disjunct.rules.deciders import deciders
from disjunct.rules.formulas import SumOfPoints
from disjunct.rules.words import quoted
from disjunct.table.schema import SECONDS_PER_DAY, UNREADABLE_BITS, UNSEEN, Column

FINE = 1e6  # losses are compared in millionths of a point, so that a last bit breaks no tie
LEAST_LOSS = 0.05  # of a doubling of the odds; less would be no reason to give anyone
LONGEST_NUMBER = 1e15  # from which not every engine can write a number's digits
TOO_LONG = "a number of over 15 digits"


class Citation(NamedTuple):
    """The words for one column. A row's value follows `before_value` or `before_special`."""

    position: int  # of the column
    column: Column
    code: str | None
    before_value: str
    before_special: str  # the policy's wording is about amounts, and would be false of a code
    special: tuple[float, ...]
    if_missing: str
    if_unseen: str  # of a new level, or of a cell that is no number or date
    decimals: int


@dataclass(frozen=True, eq=False)
class Reasons:
    formula: SumOfPoints
    reference: list[float]  # [factor]: its points for the rows that are compared with
    citations: list[Citation]  # for each column in use; of two equal losses, the earlier is first

    @property
    def least_loss(self) -> int:
        """In millionths of a point. It is never so little that it would be written as 0."""
        return math.ceil(FINE * max(0.05, LEAST_LOSS * abs(self.formula.double)))

    @property
    def sign(self) -> str:
        """Of points that add to the risk."""
        return "+" if self.formula.risk_sign > 0 else "-"

    def columns(self, values: Floats, count: int) -> tuple[list[pl.Series], list[pl.Series]]:
        """Each row's first reason, its second and so on; and their codes."""
        by_column = _losses_by_column(self.formula, self.reference, values)
        unused = np.array([by_column[each.position] for each in self.citations])
        unused = np.floor(unused * FINE + 0.5)
        rows = np.arange(values.shape[1])
        all_codes = pl.Series([*(each.code for each in self.citations), None], dtype=pl.String)
        reasons = []
        codes = []
        for _ in range(min(count, len(self.citations))):
            strongest = unused.argmax(axis=0)
            losses = unused[strongest, rows]
            cited = np.where(losses >= self.least_loss, strongest, len(self.citations))
            tenths = np.floor((losses + FINE / 20) / (FINE / 10))
            points = f" ({self.sign}" + number_texts(tenths / 10, decimals=1) + ")"
            reasons.append(self._statements(cited, values) + points)
            codes.append(all_codes.gather(cited))
            unused[strongest, rows] = -np.inf
        return reasons, codes

    def _statements(self, cited: Ints, values: Floats) -> pl.Series:
        """[row]: what is true of it on its cited column, or null."""
        parts = [pl.Series([None], dtype=pl.String)]
        place_of_row = np.zeros(len(cited), np.int64)
        for number, citation in enumerate(self.citations):
            rows = np.flatnonzero(cited == number)
            place_of_row[rows] = sum(map(len, parts)) + np.arange(len(rows))
            parts.append(_statements(citation, values[citation.position, rows]))
        return pl.concat(parts).gather(place_of_row)


def _losses_by_column(
    formula: SumOfPoints, reference: list[float], values: Floats
) -> dict[int, Floats]:
    """For each column in use, [row]: the points of risk that it adds, beyond the reference's."""
    losses: dict[int, Floats] = {}
    for factor, usual in zip(formula.factors, reference, strict=True):
        loss = formula.risk_sign * (factor.points * factor.activations(values) - usual)
        columns = columns_of([factor.rule])
        if len(columns) == 1:
            shares = {columns.pop(): loss}
        else:
            decides = deciders(factor.rule, values)
            n_deciders = np.sum(list(decides.values()), axis=0)
            shares = {column: loss * own / n_deciders for column, own in decides.items()}
        for column, share in shares.items():
            losses[column] = losses.get(column, 0.0) + share
    return losses


def number_texts(numbers: Floats, decimals: int) -> pl.Series:
    """Rounded, and without closing zeros. It uses only steps that every SQL engine has too."""
    unit = 10.0**decimals
    sizes = np.fmin(np.abs(numbers), LONGEST_NUMBER)
    whole = np.floor(sizes + 0.5 / unit)
    fraction = np.maximum(0, np.floor((sizes - whole) * unit + 0.5))
    digits = pl.Series((fraction + unit).astype(np.int64)).cast(pl.String).str.slice(1)
    texts = pl.Series(["", "-"]).gather(1 * (numbers < 0))
    texts += pl.Series(whole.astype(np.int64)).cast(pl.String)
    texts += ("." + digits.str.strip_chars_end("0")).str.strip_suffix(".")
    return texts.set(pl.Series(sizes >= LONGEST_NUMBER), TOO_LONG)


def _statements(citation: Citation, cells: Floats) -> pl.Series:
    column = citation.column
    is_missing = np.isnan(cells)
    known = np.where(is_missing, 0.0, cells)
    if column.kind == "nominal":
        levels = pl.Series([quoted(level) for level in column.levels], dtype=pl.String)
        shown = levels.gather(np.maximum(0, known).astype(np.int64))
    elif column.is_date:
        days = np.floor(known / SECONDS_PER_DAY).astype(np.int32)
        shown = pl.Series(days).cast(pl.Date).cast(pl.String)
    else:
        shown = number_texts(known, citation.decimals)
    openings = pl.Series([citation.before_value, citation.before_special])
    texts = openings.gather(1 * np.isin(cells, citation.special)) + shown
    if column.kind == "nominal":
        is_unseen = cells == UNSEEN
    else:
        is_unseen = cells.view(np.uint64) == UNREADABLE_BITS
    texts = texts.set(pl.Series(is_missing), citation.if_missing)
    return texts.set(pl.Series(is_unseen), citation.if_unseen)
