"""Choose rules that together cover a budget's worth of the rows with the highest targets.

A row's target is its chance of being positive. A rule earns the targets of the rows that no other
rule covers, and pays a price for each. A high price makes small, precise rules. So the price starts
high, and falls until the rules are large enough to fill the budget between them.
"""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from disjunct._arrays import Flags, Floats
from disjunct.additive.bins import BinCondition, Bins
from disjunct.search.beam import Beam
from disjunct.search.candidates import passes
from disjunct.search.scan import Objective

# The sizes and penalties were chosen by held-out catch, on the bundled and on synthetic tables.
BEAM_WIDTH = 8  # a wider beam is slower, and catches no more
FINALISTS = 4  # of each length, which are then compared with their length allowed for
NOISE_PENALTY = 0.375  # in standard errors of what a rule earns; it favours larger rules
LEAST_VARIANCE = 0.02  # of a row's outcome, so that the penalty stays where targets are near 0 or 1
LENGTH_PENALTY = 3.0  # for each condition after the first, in chi-square units
LEAST_NEW_ROWS = 5  # fewer could not be audited

# On a scale from the target of an ideal queue's last row (0) to that queue's mean (1). A low first
# price spends the budget on a few coarse rules, and a high one spends the rules on a few rows.
FIRST_PRICES = (0.5, 1.2)
PRICE_STEP = 0.8  # each cut keeps this share of the price's distance from its floor
MOST_PRICES = 8  # for one rule, after which the price is within a fifth of that distance
LEAST_FAIR_SHARE = 0.5  # of the room for each remaining rule, below which the price is cut
FULL = 0.97  # the share of the budget after which one more rule would be too small to matter

# Identical rows cannot be split, so a table's one good rule may be over the budget. It is taken if
# it is within this multiple of the budget and, cut down to size, earns this multiple of the rest.
MOST_OVERSHOOT = 2.0
CLEARLY_BETTER = 2.0

KEPT_CATCH = 0.98  # by one rule in place of several alike; new rows would not show the loss
ORDERING_PRIOR_ROWS = 5  # imagined negative rows, so that a tiny pure rule is not listed first


class Pick(NamedTuple):
    """A chosen rule."""

    conditions: tuple[BinCondition, ...]
    covered: Flags  # [row]


class Covering:
    """The search for one budget. Budgets count rows by their `weights`.

    `already_flagged` marks the rows of the user's own rules, which count toward the budget.
    """

    def __init__(
        self,
        bins: Bins,
        targets: Floats,
        weights: Floats,
        depth: int,
        already_flagged: Flags,
        budget: float,
    ) -> None:
        self.bins = bins
        self.targets = targets
        self.weights = weights
        self.depth = depth
        self.already_flagged = already_flagged
        self.budget = budget
        self.mean_target = float(np.average(targets, weights=weights))

        # The ideal queue is the budget's worth of rows with the highest targets.
        order = np.argsort(-targets, kind="stable")
        queue = order[: 1 + np.searchsorted(np.cumsum(weights[order]), budget)]
        self.queue_mean = float(np.average(targets[queue], weights=weights[queue]))
        self.queue_last = float(targets[queue[-1]])
        variance = max(LEAST_VARIANCE, self.queue_mean * (1 - self.queue_mean))
        self.noise_penalty = NOISE_PENALTY * np.sqrt(variance)

    def fill(self, n_rules: int, least_price: float = 0.0) -> list[Pick]:
        """Up to `n_rules` rules that about fill the budget, each better than `least_price`."""
        floor = max(self.mean_target, least_price)
        last = max(floor, self.queue_last)
        prices = [max(floor, last + step * (self.queue_mean - last)) for step in FIRST_PRICES]
        lists = [self._fill_from(price, floor, n_rules) for price in prices]
        best = max(lists, key=lambda picks: self._total_gain(picks, floor))

        large = self._best_rule([], MOST_OVERSHOOT * self.budget, (floor + prices[0]) / 2)
        if large is None:
            return best
        share_that_fits = self._room([], self.budget) / self._new_rows(large, []).sum()
        gain_that_fits = share_that_fits * self._gain(large, [], floor)
        if share_that_fits < 1 and gain_that_fits > CLEARLY_BETTER * self._total_gain(best, floor):
            return [large]
        return best

    def nearest_rule(self) -> list[Pick]:
        """One rule as near the budget as any comes, even if it earns less than its penalties."""
        largest = max(self.budget, self.weights.sum() / 2)
        for budget in np.geomspace(self.budget, largest, MOST_PRICES):
            pick = self._best_rule([], budget, self.mean_target, least_gain=-np.inf)
            if pick is not None:
                return [pick]
        return []

    def without_repeats(self, picks: list[Pick]) -> list[Pick]:
        """As the price falls, later rules only widen the first. One rule may replace them."""
        groups = [[each for each in picks if _say_the_same(each, pick)] for pick in picks]
        pairs = [list(pair) for pair in combinations(picks, 2) if _say_the_same(*pair)]
        for alike in [*(group for group in groups if len(group) > 2), *pairs]:
            others = [each for each in picks if all(each is not pick for pick in alike)]
            rival = self._best_rule(others, self.budget, self.mean_target)
            if rival and self._catch([*others, rival]) >= KEPT_CATCH * self._catch(picks):
                return self.without_repeats([*others, rival])
        return picks

    def joined(self, picks: list[Pick]) -> list[Pick]:
        """Rules that differ only in which levels of one column they take become one."""
        joined: list[Pick] = []
        for pick in picks:
            for index, earlier in enumerate(joined):
                if (union := self._union(earlier, pick)) is not None:
                    joined[index] = union
                    break
            else:
                joined.append(pick)
        return joined

    def best_first(self, picks: list[Pick], labels: Floats) -> list[Pick]:
        """In order of the precision of the rows that each adds, less any that then adds none."""
        ordered: list[Pick] = []

        def precision(pick: Pick) -> float:
            rows = self._new_rows(pick, ordered)
            return float(rows @ labels / (rows.sum() + ORDERING_PRIOR_ROWS))

        remaining = list(picks)
        while remaining:
            best = remaining.pop(int(np.argmax([precision(pick) for pick in remaining])))
            if self._new_rows(best, ordered).any():
                ordered.append(best)
        return ordered

    def _union(self, first: Pick, second: Pick) -> Pick | None:
        ours = _masks_by_column(first)
        theirs = _masks_by_column(second)
        if ours.keys() != theirs.keys():
            return None
        differing = [column for column in ours if ours[column] != theirs[column]]
        if len(differing) != 1 or not self.bins.nominal[differing[0]]:
            return None
        column = differing[0]
        ours[column] |= theirs[column]
        filled_bins = np.flatnonzero(self.bins.counts[column]).tolist()
        if len(ours) > 1 and all(passes(ours[column], each) for each in filled_bins):
            del ours[column]  # it now takes every row
        return Pick(tuple(ours.items()), first.covered | second.covered)

    def _fill_from(self, price: float, floor: float, n_rules: int) -> list[Pick]:
        picks: list[Pick] = []
        while len(picks) < n_rules:
            room = self._room(picks, self.budget)
            if room <= (1 - FULL) * self.budget:
                break
            wanted_rows = LEAST_FAIR_SHARE * room / (n_rules - len(picks))
            pick, price = self._next_rule(picks, wanted_rows, price, floor)
            if pick is None:
                break
            picks.append(pick)
        return self._revised(picks, price)

    def _next_rule(
        self, picks: list[Pick], wanted_rows: float, price: float, floor: float
    ) -> tuple[Pick | None, float]:
        """Cut the price until the best rule adds `wanted_rows`. Returns it, and the new price."""
        pick = None
        for _ in range(MOST_PRICES):
            pick = self._best_rule(picks, self.budget, price) or pick
            if price == floor:
                break
            if pick is not None and self._new_rows(pick, picks).sum() >= wanted_rows:
                break
            price = floor + PRICE_STEP * (price - floor)
        return pick, price

    def _revised(self, picks: list[Pick], price: float) -> list[Pick]:
        """Try to replace each rule: the first were chosen without the rest, at a higher price."""
        for _ in range(len(picks)):
            kept, *others = picks
            rival = self._best_rule(others, self.budget, price)
            if rival and self._gain(rival, others, price) > self._gain(kept, others, price):
                kept = rival
            picks = [*others, kept]
        return picks

    def _best_rule(
        self, others: list[Pick], budget: float, price: float, least_gain: float = 0.0
    ) -> Pick | None:
        """The rule that gains most beside the `others` and fits the budget, if any gains enough."""
        free = self._free_rows(others)
        if not free.any():
            return None
        room = self._room(others, budget)
        objective = Objective(price=price, noise_penalty=self.noise_penalty, most_hessian=room)
        # With the weights as hessians, a sum of gradients is what a rule earns.
        beam = Beam(self.bins, free * self.targets, free, objective, self.depth, FINALISTS)
        candidates = beam.search_priced(self.depth, BEAM_WIDTH)
        gains = (
            candidates.gain - LENGTH_PENALTY * (candidates.lengths() - 1) * self.noise_penalty**2
        )
        covered = candidates.coverage(self.bins) > 0
        gains[covered @ free < min(LEAST_NEW_ROWS, room / 2)] = -np.inf
        if not (gains > least_gain).any():
            return None
        best = gains.argmax()
        return Pick(candidates.conjunctions()[best], covered[best])

    def _gain(self, pick: Pick, others: list[Pick], price: float) -> float:
        """What a rule earns on the rows that it adds, less their price and its penalties."""
        rows = self._new_rows(pick, others)
        noise = self.noise_penalty * np.sqrt(rows.sum())
        length = LENGTH_PENALTY * (len(pick.conditions) - 1) * self.noise_penalty**2
        return float(rows @ (self.targets - price) - noise - length)

    def _total_gain(self, picks: list[Pick], price: float) -> float:
        return sum(self._gain(pick, picks[:index], price) for index, pick in enumerate(picks))

    def _catch(self, picks: list[Pick]) -> float:
        return float((self._free_rows([]) - self._free_rows(picks)) @ self.targets)

    def _free_rows(self, picks: list[Pick]) -> Floats:
        """[row]: its weight if no rule flags it, and otherwise 0."""
        flagged = np.any([self.already_flagged, *(pick.covered for pick in picks)], axis=0)
        return np.where(flagged, 0, self.weights)

    def _new_rows(self, pick: Pick, others: list[Pick]) -> Floats:
        """[row]: its weight if this rule alone flags it, and otherwise 0."""
        return self._free_rows(others) * pick.covered

    def _room(self, picks: list[Pick], budget: float) -> float:
        """What is left of the budget."""
        return float(budget - self.weights.sum() + self._free_rows(picks).sum())


def _say_the_same(first: Pick, second: Pick) -> bool:
    """Whether their conditions nest on two columns, or on all that one of them has."""
    ours = _masks_by_column(first)
    theirs = _masks_by_column(second)
    shared = ours.keys() & theirs.keys()
    nested = [each for each in shared if ours[each] & theirs[each] in (ours[each], theirs[each])]
    return len(nested) >= min(2, len(ours), len(theirs))


def _masks_by_column(pick: Pick) -> dict[int, int]:
    masks: dict[int, int] = {}
    for column, mask in pick.conditions:
        masks[column] = masks.get(column, mask) & mask
    return masks
