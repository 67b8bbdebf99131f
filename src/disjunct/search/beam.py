"""Beam search for conjunctions of conditions, on the gradient and hessian of each row's loss.

The search finds the best single conditions, then extends the best of those by one more condition,
and so on. Each step has two aims (see `scan.py`), and keeps a block of slots for each.
"""

import numpy as np

from disjunct._arrays import Floats
from disjunct._jit import kernel
from disjunct.additive.bins import N_BINS, Bins
from disjunct.search.candidates import NO_SLOT, Candidates, copy_slot, free_slot
from disjunct.search.histograms import Workspace, build_histograms
from disjunct.search.scan import (
    BEST_CONDITION,
    PRICED,
    Objective,
    Sums,
    penalty_scale,
    scan_column,
)

N_AIMS = 2


class Beam:
    """Searches on one set of gradients and hessians.

    A conjunction has at most `depth` conditions, and each step keeps `kept` of them for each aim.
    """

    def __init__(
        self,
        bins: Bins,
        gradients: Floats,
        hessians: Floats,
        objective: Objective,
        depth: int,
        kept: int,
    ) -> None:
        self.objective = objective
        self.kept = kept
        self._work = Workspace.of(bins, gradients, hessians)
        self.singles = self.extended(Candidates.empty(1, depth))

    def search(self, depth: int, width: int) -> Candidates:
        """The best conjunctions of each length up to `depth`, extending `width` at each step."""
        return self._all_steps(depth, width).filled()

    def search_priced(self, depth: int, width: int) -> Candidates:
        """The same, but only those that were kept for what they earn at the objective's price."""
        candidates = self._all_steps(depth, width)
        block = np.arange(len(candidates.gain)) // self.kept
        return candidates.take(block % N_AIMS == PRICED).filled()

    def extended(self, parents: Candidates) -> Candidates:
        """The best ways to add one condition to a parent: a sorted block of slots for each aim."""
        children = Candidates.empty(N_AIMS * self.kept, parents.columns.shape[1])
        _extend(self._work, self.objective, parents, children)
        return children

    def _all_steps(self, depth: int, width: int) -> Candidates:
        rank_in_block = np.arange(N_AIMS * self.kept) % self.kept
        is_in_beam = rank_in_block < width // N_AIMS
        steps = [self.singles]
        for _ in range(1, depth):
            parents = steps[-1].take(is_in_beam).filled()
            steps.append(self.extended(parents))
        return Candidates.concatenate(steps)


@kernel
def _extend(
    work: Workspace,
    objective: Objective,
    parents: Candidates,
    children: Candidates,
) -> None:
    kept = len(children.gain) // N_AIMS
    order = np.empty(N_BINS, np.int64)
    best = np.empty(N_AIMS, BEST_CONDITION)
    for parent in range(len(parents.gain)):
        n_conditions = build_histograms(work, parents.columns[parent], parents.masks[parent])

        # Any column's bins add up to all of the rows, so the first will do.
        contrasted = work.all_rows[0]
        gradient = 0.0
        hessian = 0.0
        for index in range(N_BINS):
            gradient += contrasted[index]["gradient"]
            hessian += contrasted[index]["hessian"]
        total = Sums(gradient, hessian)

        for column in range(len(work.current)):
            if not work.bins.is_searched[column]:
                continue
            scan_column(work.bins, column, work.current[column], objective, total, order, best)
            for aim in range(N_AIMS):
                gain = best[aim]["gain"] - parents.penalty[parent] * penalty_scale(objective, aim)
                slot = free_slot(children, aim * kept, (aim + 1) * kept, gain)
                if slot == NO_SLOT:
                    continue
                copy_slot(parents, parent, children, slot)
                children.columns[slot, n_conditions] = column
                children.masks[slot, n_conditions] = best[aim]["mask"]
                children.gain[slot] = gain
                children.penalty[slot] += best[aim]["penalty"]
