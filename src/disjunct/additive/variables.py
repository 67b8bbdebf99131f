"""What the full model is made of: binned variables, each with a few blocks of features.

| Kind   | Its features                                                      |
|--------|-------------------------------------------------------------------|
| trend  | A number's value and its rank, both flat beyond the outer knots   |
| bend   | A ramp between each pair of knots, so the curve is a random walk  |
| levels | One for each level                                                |
| apart  | One for the gaps, or for a special code                           |
| rule   | One for a conjunction, a step in a curve, or a rule of the user's |
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from disjunct._arrays import Array, Floats, Ints
from disjunct.additive.bins import N_BINS, Bins, apart_bins, centred, ordinary_bins
from disjunct.additive.conditions import Conjunction
from disjunct.rules.factors import Factor

Kind = Literal["trend", "bend", "levels", "apart", "rule"]

# A curve gets a knot for each step in the root of the rare rows. Fewer rows could place no more.
ROOT_ROWS_PER_KNOT = 2.0
LEAST_KNOTS = 6
MOST_KNOTS = 14
OUTER_SHARE = 0.001  # of the rows may lie beyond an outer knot, so that a stray value gets no knot

SHARE_BY_BIN = np.linspace(0, 1, N_BINS)  # a share of a rule's points is held as the nearest


@dataclass(frozen=True, eq=False)
class Block:
    """Features whose coefficients share one prior variance."""

    kind: Kind
    features: Floats  # [feature, bin]
    cut: Conjunction | None = None  # of a step


@dataclass(frozen=True, eq=False)
class Variable:
    source: int | Conjunction | Factor  # a column of the sample, or a rule
    cells: Array  # [row]: its bin
    blocks: tuple[Block, ...]

    @property
    def columns(self) -> frozenset[int]:
        """Those of the sample that it is on. A rule of the user's is not taken apart."""
        if isinstance(self.source, Conjunction):
            return self.source.columns
        return frozenset([self.source] if isinstance(self.source, int) else [])

    @property
    def is_given(self) -> bool:
        """Whether it is a rule of the user's."""
        return not isinstance(self.source, int | Conjunction)

    @cached_property
    def features(self) -> Floats:
        return np.vstack([block.features for block in self.blocks])


def knots_for(labels: Floats) -> int:
    n_rare = min(labels.sum(), len(labels) - labels.sum())
    return int(np.clip(n_rare**0.5 / ROOT_ROWS_PER_KNOT, LEAST_KNOTS, MOST_KNOTS))


def column_variable(bins: Bins, column: int, n_knots: int, bends: bool) -> Variable:
    """A gap or a code gets the mean of each other feature, and has a block of its own."""
    filled = np.flatnonzero(ordinary_bins(bins, column) & (bins.counts[column] > 0))
    blocks = []
    if len(filled) > 1 and bins.in_order[column]:
        blocks += _curve(bins, column, filled, n_knots, bends)
    elif len(filled) == 2:  # as a flag among numbers is
        blocks.append(Block("trend", np.eye(N_BINS)[filled[1:]]))
    elif len(filled) > 2:
        blocks.append(Block("levels", np.eye(N_BINS)[filled]))
    blocks = [Block(each.kind, centred(bins, column, each.features)) for each in blocks]
    blocks += [Block("apart", np.eye(N_BINS)[[each]]) for each in apart_bins(bins, column)]
    return Variable(column, bins.by_column[column], tuple(blocks))


def rule_variable(source: Conjunction | Factor, shares: Floats) -> Variable:
    """`shares[row]` is how much of the rule's points the row gets."""
    return Variable(source, share_cells(shares), (Block("rule", SHARE_BY_BIN[None]),))


def share_cells(shares: Floats) -> Array:
    return np.asarray((shares * (N_BINS - 1)).round().astype(np.uint8))


def _curve(bins: Bins, column: int, filled: Ints, n_knots: int, bends: bool) -> list[Block]:
    knots = _knots(bins.counts[column], filled, n_knots)
    places = _places(bins, column, filled)
    widths = np.diff(places[knots])
    ramps = np.zeros((len(widths), N_BINS))
    ramps[:, filled] = ((places[filled] - places[knots[:-1], None]) / widths[:, None]).clip(0, 1)
    if len(ramps) == 1:
        return [Block("trend", ramps)]
    by_value = widths @ ramps / widths.sum()
    by_rank = ramps.mean(axis=0)
    trend = Block("trend", np.array([by_value, by_rank]))
    if not bends:
        return [trend]
    # So scaled, the prior of the whole walk is the same however many knots there are.
    return [trend, Block("bend", ramps / np.sqrt(len(ramps)))]


def _knots(counts: Floats, filled: Ints, n_knots: int) -> Ints:
    """Evenly spaced among the bins, which are narrower in the tails."""
    shares = np.cumsum(counts[filled]) / counts[filled].sum()
    first, last = np.searchsorted(shares, [OUTER_SHARE, 1 - OUTER_SHARE])
    if first == last:
        first, last = 0, len(filled) - 1
    return np.asarray(filled[np.unique(np.linspace(first, last, n_knots).round().astype(int))])


def _places(bins: Bins, column: int, filled: Ints) -> Floats:
    """[bin]: where it lies on the column's scale. Levels are evenly spaced."""
    means = bins.means[column] / (np.abs(bins.means[column]).max() or 1.0)  # lest they overflow
    if bins.nominal[column] or (np.diff(means[filled]) <= 0).any():
        return np.arange(N_BINS, dtype=np.float64)
    return np.asarray(means)
