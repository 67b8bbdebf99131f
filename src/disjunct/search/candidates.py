"""Conjunctions of conditions on binned columns, held as arrays that kernels can work on."""

from typing import NamedTuple

import numpy as np

from disjunct._arrays import Array, Flags, Floats, Ints, Singles
from disjunct._jit import helper, kernel
from disjunct.additive.bins import BinCondition, Bins

UNUSED = -1  # the column of a condition that a shorter conjunction does not have
NO_SLOT = -1
# Gains this close, as a share of their size, are taken to come from the very same rows.
SAME_GAIN = 1e-9


class Candidates(NamedTuple):
    """A fixed number of slots, each empty or holding one conjunction."""

    columns: Ints  # [slot, condition]
    masks: Ints  # [slot, condition]
    gain: Floats  # [slot]: net of the penalty; minus infinity in an empty slot
    penalty: Floats  # [slot]: for the levels that it lists, in chi-square units

    @classmethod
    def empty(cls, n_slots: int, depth: int) -> "Candidates":
        """Empty slots, each with room for `depth` conditions."""
        return cls(
            columns=np.full((n_slots, depth), UNUSED),
            masks=np.zeros((n_slots, depth), np.int64),
            gain=np.full(n_slots, -np.inf),
            penalty=np.zeros(n_slots),
        )

    @classmethod
    def concatenate(cls, parts: list["Candidates"]) -> "Candidates":
        return cls._make(np.concatenate(arrays) for arrays in zip(*parts, strict=True))

    def take(self, slots: Ints | Flags) -> "Candidates":
        return Candidates._make(array[slots] for array in self)

    def filled(self) -> "Candidates":
        """Without the empty slots."""
        return self.take(self.gain > -np.inf)

    def lengths(self) -> Ints:
        """The number of conditions in each slot."""
        return np.asarray((self.columns != UNUSED).sum(axis=1))

    def conjunctions(self) -> list[tuple[BinCondition, ...]]:
        found = []
        for columns, masks in zip(self.columns.tolist(), self.masks.tolist(), strict=True):
            pairs = zip(columns, masks, strict=True)
            found.append(tuple((column, mask) for column, mask in pairs if column != UNUSED))
        return found

    def coverage(self, bins: Bins) -> Singles:
        """[slot, row]: 1 where the row satisfies the conjunction, and otherwise 0."""
        covered = np.ones((len(self.gain), len(bins.cells)), np.float32)
        _clear_failing_rows(bins.by_column, self.columns, self.masks, covered)
        return covered


@helper
def passes(mask: int, bin_index: int) -> int:
    """1 if the rows of this bin satisfy the condition, and otherwise 0."""
    return (mask >> bin_index) & 1


@helper
def free_slot(candidates: Candidates, start: int, stop: int, gain: float) -> int:
    """Make room for a gain in the slots from `start` to `stop`, which run from best to worst.

    Returns the freed slot, or NO_SLOT if the gain is too low or is there already.
    """
    tolerance = SAME_GAIN * abs(gain)
    slot = stop
    while slot > start and candidates.gain[slot - 1] < gain - tolerance:
        slot -= 1
    if slot == stop:
        return NO_SLOT
    if slot > start and candidates.gain[slot - 1] <= gain + tolerance:
        return NO_SLOT
    for later in range(stop - 1, slot, -1):
        copy_slot(candidates, later - 1, candidates, later)
    return slot


@helper
def copy_slot(source: Candidates, source_slot: int, target: Candidates, target_slot: int) -> None:
    target.gain[target_slot] = source.gain[source_slot]
    target.penalty[target_slot] = source.penalty[source_slot]
    for position in range(target.columns.shape[1]):
        target.columns[target_slot, position] = source.columns[source_slot, position]
        target.masks[target_slot, position] = source.masks[source_slot, position]


@kernel
def _clear_failing_rows(by_column: Array, columns: Ints, masks: Ints, covered: Singles) -> None:
    for slot in range(len(covered)):
        rows = covered[slot]
        for position in range(columns.shape[1]):
            if columns[slot, position] == UNUSED:
                continue
            row_bins = by_column[columns[slot, position]]
            mask = masks[slot, position]
            for row in range(len(rows)):
                # Storing either way, in place of a branch, lets the loop be vectorised.
                rows[row] = rows[row] if passes(mask, row_bins[row]) else np.float32(0)
