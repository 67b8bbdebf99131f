"""Terms: the features of a scorecard's regression. Those on one column make up its table."""

from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from disjunct._arrays import Flags, Floats, Singles
from disjunct.search.bins import N_BINS, Bins
from disjunct.search.candidates import BinCondition

# Each coefficient is drawn toward 0 by this ridge. Few rows get all of a slope's, so it gets less.
RIDGE = 2.0
SLOPE_RIDGE = 0.1
NARROW_SLOPE_RIDGE = 0.7  # more, as it comes to be a step

# A step is 1 from a cut on. A slope rises evenly from 0 to 1. Levels are 1 for some of them.
# A term apart is 1 for missing values alone, or for one special code.
Shape = Literal["step", "slope", "levels", "apart"]


@dataclass(frozen=True, eq=False)
class TableTerm:
    """A row whose value is missing or a special code gets the mean, unless that is its very bin."""

    column: int
    shape: Shape
    by_bin: Floats
    sign: int  # that its coefficient must have, or 0 if it may have either
    penalty: float  # for having been chosen among many, in chi-square units
    start: float = np.nan  # where a step or a slope begins to rise
    end: float = np.nan  # and where it has risen
    ridge: float = RIDGE
    is_users: bool = False  # whether the policy asks for it, so that it stays however weak

    @property
    def factor(self) -> object:
        """The same for all terms of one rule."""
        return self.column

    def activations(self, bins: Bins) -> Singles:
        return np.asarray(self.by_bin.astype(np.float32).take(bins.by_column[self.column]))

    def by_column(self) -> list[tuple[int, Floats]]:
        """Each column that it depends on, and how it does so by bin."""
        return [(self.column, self.by_bin)]


@dataclass(frozen=True, eq=False)
class Conjunction:
    """It is a factor by itself."""

    conditions: tuple[BinCondition, ...]
    covered: Singles  # [row]
    sign: int
    penalty: float

    shape: ClassVar[str] = "conjunction"
    ridge: ClassVar[float] = RIDGE
    is_users: ClassVar[bool] = False

    @property
    def factor(self) -> object:
        return frozenset(self.conditions)

    def activations(self, bins: Bins) -> Singles:
        return self.covered

    def by_column(self) -> list[tuple[int, Floats]]:
        return [(column, as_bins(mask)) for column, mask in self.conditions]


Term = TableTerm | Conjunction


def columns_of_term(term: Term) -> list[int]:
    if isinstance(term, TableTerm):
        return [term.column]
    return [column for column, _ in term.conditions]


def as_bins(mask: int) -> Floats:
    """[bin]: 1 where the mask has it."""
    return np.asarray((mask >> np.arange(N_BINS)) & 1, np.float64)


def as_mask(has_bin: Floats | Flags) -> int:
    return int(((has_bin > 0).astype(np.int64) << np.arange(N_BINS)).sum())
