"""Choose rules that together cover a budget's worth of rows with the highest targets.

A rule earns its rows' targets, and pays a price for each row that no other rule covers. The price
starts near what the rows of an ideal queue are worth, and falls until the rules fill the budget.
"""

from typing import NamedTuple

import numpy as np

from disjunct._arrays import Flags, Floats
from disjunct.search.beam import Aim, Beam, Test, coverage, tests_of
from disjunct.search.bins import Bins

WIDTH, FINALISTS = 8, 4
NOISE = 0.75  # the charge on a rule, in standard errors of its total
LENGTH_CHARGE = 3.0  # for each condition after the first, in chi-square units
# First prices, on a scale from the ideal queue's last row (0) to its mean (1). A low one spends
# the budget on a few coarse rules, and a high one spends the rules on a few rows.
FIRST_PRICES = 0.5, 1.2
PRICE_STEP, MOST_PRICES = 0.8, 8
FULL = 0.97
OVERSHOOT, CLEARLY_BETTER = 2.0, 2.0
LEAST_ROWS = 5  # that a rule must add


class Pick(NamedTuple):
    tests: tuple[Test, ...]
    covered: Flags


class Covering:
    """`weights` count rows, and `taken` marks those that are flagged already."""

    def __init__(
        self, bins: Bins, targets: Floats, weights: Floats, depth: int, taken: Flags
    ) -> None:
        self.bins, self.targets, self.weights = bins, targets, weights
        self.depth, self.taken, self.noise = depth, taken, NOISE / 4

    def fill(self, budget: float, n_rules: int, least_price: float = 0.0) -> list[Pick]:
        """Rules that cover about `budget` rows, the taken ones included."""
        order = np.argsort(-self.targets, kind="stable")
        queue = order[: 1 + np.searchsorted(np.cumsum(self.weights[order]), budget)]
        mean = float(np.average(self.targets, weights=self.weights))
        worth = float(np.average(self.targets[queue], weights=self.weights[queue]))
        self.noise = NOISE * np.sqrt(max(0.02, worth * (1 - worth))) / 2
        floor = max(mean, least_price)
        last = max(floor, float(self.targets[queue[-1]]))
        prices = [max(floor, last + share * (worth - last)) for share in FIRST_PRICES]
        lists = [self._filled(budget, n_rules, price, floor) for price in prices]
        best = max(lists, key=lambda picks: self._total_merit(picks, floor))
        # Rows that are alike cannot be split, so a table's one good rule may be too large.
        if large := self._best([], OVERSHOOT * budget, (floor + prices[0]) / 2):
            within = self._room([], budget) / self._new_rows(large, []).sum()
            merit = within * self._merit(large, [], floor)
            if within < 1 and merit > CLEARLY_BETTER * self._total_merit(best, floor):
                return [large]
        return best

    def _filled(self, budget: float, n_rules: int, price: float, floor: float) -> list[Pick]:
        picks: list[Pick] = []
        while len(picks) < n_rules and (room := self._room(picks, budget)) > (1 - FULL) * budget:
            wanted, pick = 0.5 * room / (n_rules - len(picks)), None
            for _ in range(MOST_PRICES):
                pick = self._best(picks, budget, price) or pick
                if price == floor or (pick and self._new_rows(pick, picks).sum() >= wanted):
                    break
                price = floor + PRICE_STEP * (price - floor)
            if pick is None:
                break
            picks.append(pick)
        for _ in picks.copy():  # the first were chosen without the others, at a higher price
            old, *rest = picks
            new = self._best(rest, budget, price) or old
            picks = [*rest, max(old, new, key=lambda each: self._merit(each, rest, price))]
        return picks

    def best_of_any(self, budget: float) -> list[Pick]:
        """One rule as near the budget as any comes, even if it pays less than its charges."""
        mean = float(np.average(self.targets, weights=self.weights))
        for most in np.geomspace(budget, max(budget, self.weights.sum() / 2), MOST_PRICES):
            if pick := self._best([], most, mean, least=-np.inf):
                return [pick]
        return []

    def ordered(self, picks: list[Pick], labels: Floats) -> list[Pick]:
        """Best first, by the mean label of the rows that each adds."""

        def mean(pick: Pick) -> float:
            rows = self._new_rows(pick, done)
            return float(rows @ labels / (rows.sum() + 5))

        done, left = list[Pick](), dict(enumerate(picks))
        while left:
            best = left.pop(max(left, key=lambda place: mean(left[place])))
            done += [best] * bool(self._new_rows(best, done).any())
        return done

    def _free(self, picks: list[Pick]) -> Floats:
        """[row]: the weight that no rule covers."""
        return np.where(np.any([self.taken, *(p.covered for p in picks)], axis=0), 0, self.weights)

    def _room(self, picks: list[Pick], budget: float) -> float:
        return float(budget - self.weights.sum() + self._free(picks).sum())

    def _new_rows(self, pick: Pick, others: list[Pick]) -> Floats:
        return self._free(others) * pick.covered

    def _merit(self, pick: Pick, others: list[Pick], price: float) -> float:
        rows = self._new_rows(pick, others)
        charge = LENGTH_CHARGE * (len(pick.tests) - 1) * self.noise**2
        return float(rows @ (self.targets - price) - self.noise * np.sqrt(rows.sum()) - charge)

    def _total_merit(self, picks: list[Pick], price: float) -> float:
        return sum(self._merit(pick, picks[:place], price) for place, pick in enumerate(picks))

    def _best(
        self, others: list[Pick], budget: float, price: float, least: float = 0.0
    ) -> Pick | None:
        free = self._free(others)
        if not free.any():
            return None
        aim = Aim(2.0, price, self.noise, self._room(others, budget))
        beam = Beam(self.bins, free * self.targets, free, aim, self.depth, FINALISTS)
        offers = beam.priced(self.depth, WIDTH)
        merit = offers.merit - LENGTH_CHARGE * (offers.lengths() - 1) * self.noise**2
        covered = coverage(self.bins, offers) > 0
        merit[covered @ free < min(LEAST_ROWS, aim.most / 2)] = -np.inf
        if not (merit > least).any():
            return None
        return Pick(tests_of(offers)[merit.argmax()], covered[merit.argmax()])
