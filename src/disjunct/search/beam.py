"""Beam search for conjunctions, on histograms of each row's gradient g and curvature h.

Each parent and column offers two conditions, the best for each of two aims. For a scorecard, those
are to raise the odds and to lower them. For alerts, they are to raise the odds and to gain most
at a `price` per row. The beam keeps half of its width for each aim.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from disjunct._arrays import Array, Flags, Floats, Ints, Singles
from disjunct._jit import helper, kernel
from disjunct.search.bins import GAP, N_BINS, OTHER, Bins

MOST_LISTED = 6
UNUSED = -1
GAP_MASK = -1 << GAP
PRICED = 1  # the second aim
EMPTY = 1e-9  # less h than this is what subtraction left of nothing

Test = tuple[int, int]  # a column, and the mask of its bins that pass


class Aim(NamedTuple):
    ridge: float
    price: float = np.nan  # per unit of h; NaN for a scorecard
    noise: float = 0.0  # the charge per root of h, beside the price
    most: float = np.inf  # the most h that a priced rule may cover


class Offers(NamedTuple):
    """Conjunctions: [offer, condition] for the first two, and [offer] for the rest."""

    columns: Ints
    masks: Ints  # bit b is set if bin b satisfies the condition
    merit: Floats
    charge: Floats  # for the levels that it lists

    def take(self, places: Ints | Flags) -> "Offers":
        return Offers._make(each[places] for each in self)

    def real(self) -> "Offers":
        """Without the places that nothing filled."""
        return self.take(self.merit > -np.inf)

    def lengths(self) -> Ints:
        return np.asarray((self.columns != UNUSED).sum(axis=1))


def empty_offers(count: int, depth: int) -> Offers:
    columns, masks = np.full((count, depth), UNUSED), np.zeros((count, depth), np.int64)
    return Offers(columns, masks, np.full(count, -np.inf), np.zeros(count))


def offers_of(rules: Sequence[Sequence[Test]], depth: int) -> Offers:
    offers = empty_offers(len(rules), depth)
    for place, rule in enumerate(rules):
        for number, (column, mask) in enumerate(rule):
            offers.columns[place, number], offers.masks[place, number] = column, mask
    return offers._replace(merit=np.zeros(len(rules)))


def tests_of(offers: Offers) -> list[tuple[Test, ...]]:
    return [
        tuple(test for test in zip(columns, masks, strict=True) if test[0] != UNUSED)
        for columns, masks in zip(offers.columns.tolist(), offers.masks.tolist(), strict=True)
    ]


def joined(parts: list[Offers]) -> Offers:
    return Offers._make(map(np.concatenate, zip(*parts, strict=True)))


class Beam:
    """Searches on one g and h."""

    def __init__(self, bins: Bins, g: Floats, h: Floats, aim: Aim, depth: int, kept: int) -> None:
        self.bins, self.g, self.h, self.aim, self.kept = bins, g, h, aim, kept
        self._rows = np.empty((2, len(g)), np.uint32)
        self.histograms = np.zeros((bins.cells.shape[1], N_BINS), np.complex128)  # g + ih
        self.singles = self.extended(empty_offers(1, depth))

    def search(self, depth: int, width: int) -> Offers:
        """The best conjunctions of each length up to `depth`."""
        return self._levels(depth, width).real()

    def priced(self, depth: int, width: int) -> Offers:
        """The same, for the second aim alone."""
        offers = self._levels(depth, width)
        return offers.take(np.arange(len(offers.merit)) // self.kept % 2 == PRICED).real()

    def _levels(self, depth: int, width: int) -> Offers:
        found, in_beam = [self.singles], np.arange(2 * self.kept) % self.kept < width // 2
        for _ in range(1, depth):
            found.append(self.extended(found[-1].take(in_beam).real()))
        return joined(found)

    def extended(self, parents: Offers, within: bool = False) -> Offers:
        """One sorted block of offers for each aim, each a parent and one more condition.

        `within` contrasts each with the rest of its parent, and not with all other rows.
        """
        offers = empty_offers(2 * self.kept, parents.columns.shape[1])
        bins, whole = self.bins, self.histograms
        _extend(bins, self.g, self.h, self.aim, within, parents, offers, self._rows, whole)
        return offers


@kernel
def _extend(
    bins: Bins,
    g: Floats,
    h: Floats,
    aim: Aim,
    within: bool,
    parents: Offers,
    offers: Offers,
    rows: Array,
    whole: Array,
) -> None:
    """`whole` holds the histograms of all rows, which a parent with no conditions fills."""
    kept = len(offers.merit) // 2
    order, best, masks = np.empty(N_BINS, np.int64), np.empty((2, 2)), np.empty(2, np.int64)
    sums = np.empty(whole.shape, np.complex128)
    for parent in range(len(parents.merit)):
        length = _histograms(
            bins, parents.columns[parent], parents.masks[parent], g, h, rows, whole, sums
        )
        total = 0j
        for each in range(N_BINS):
            total += sums[0, each] if within else whole[0, each]
        for column in range(len(sums)):
            _scan(bins, column, sums[column], aim, total, order, best, masks)
            for side in range(2):
                merit = best[side, 0] - parents.charge[parent] * _charge_unit(aim, side)
                place = _make_room(offers, side * kept, (side + 1) * kept, merit)
                if place != UNUSED:
                    for condition in range(offers.columns.shape[1]):
                        offers.columns[place, condition] = parents.columns[parent, condition]
                        offers.masks[place, condition] = parents.masks[parent, condition]
                    offers.columns[place, length], offers.masks[place, length] = column, masks[side]
                    offers.merit[place] = merit
                    offers.charge[place] = parents.charge[parent] + best[side, 1]


@helper
def _histograms(
    bins: Bins,
    columns: Ints,
    masks: Ints,
    g: Floats,
    h: Floats,
    rows: Array,
    whole: Array,
    sums: Array,
) -> int:
    """Sum g and h by bin over the rows that meet the conditions; return how many those are.

    If most rows do, the others are summed and taken from the whole.
    """
    meets, chosen, length = rows[0], rows[1], 0
    for row in range(len(g)):
        meets[row] = 1
    while length < len(columns) and columns[length] != UNUSED:
        cells, mask = bins.by_column[columns[length]], masks[length]
        for row in range(len(g)):
            meets[row] &= mask >> cells[row] & 1
        length += 1
    n_meeting, count = 0, 0
    for row in range(len(g)):
        n_meeting += meets[row]
    subtracts = length > 0 and 2 * n_meeting > len(g)
    for row in range(len(g)):
        chosen[np.uint64(count)] = row
        count += meets[row] != subtracts
    for column in range(len(sums)):
        for each in range(N_BINS):
            sums[column, each] = whole[column, each] if subtracts else 0j
    for row in chosen[:count]:
        own, cells = complex(g[row], h[row]), bins.cells[row]
        own = -own if subtracts else own
        for column in range(len(sums)):
            sums[column, cells[column]] += own
    for column in range(len(sums) if length == 0 else 0):
        for each in range(N_BINS):
            whole[column, each] = sums[column, each]
    return length


@helper
def _charge_unit(aim: Aim, side: int) -> float:
    """Charges are in chi-square units, which a priced merit counts in rows."""
    return aim.noise**2 if side == PRICED and not np.isnan(aim.price) else 1.0


@helper
def _consider(
    own: complex, mask: int, charge: float, aim: Aim, total: complex, best: Floats, masks: Ints
) -> None:
    """Keep this condition for whichever aim it is the best so far."""
    g, h, is_priced = own.real, own.imag, not np.isnan(aim.price)
    share = h * (1 / total.imag)
    excess, spread = g - share * total.real, h * (1 - share) + aim.ridge
    side = int(excess < 0)
    if excess * excess > (best[side, 0] + charge) * spread and not (is_priced and side == PRICED):
        best[side, 0], best[side, 1], masks[side] = excess * excess / spread - charge, charge, mask
    if is_priced and EMPTY < h <= aim.most:
        merit = g - aim.price * h - aim.noise * np.sqrt(h) - charge * _charge_unit(aim, PRICED)
        if merit > best[PRICED, 0]:
            best[PRICED, 0], best[PRICED, 1], masks[PRICED] = merit, charge, mask


@helper
def _scan(
    bins: Bins,
    column: int,
    sums: Array,
    aim: Aim,
    total: complex,
    order: Ints,
    best: Floats,
    masks: Ints,
) -> None:
    """Find one column's best condition for each aim: a run of bins from either end of its order."""
    best[0, 0], best[1, 0] = -np.inf, -np.inf
    nominal, size, count = bins.nominal[column], bins.sizes[column], 0
    gaps, known = sums[GAP], sums[OTHER]
    for each in range(size):
        order[count] = each
        known, count = known + sums[each], count + (sums[each].imag > EMPTY)
    if nominal:
        _sort_levels(sums, order[:count], total.real / total.imag)
    if gaps.imag > EMPTY and known.imag > EMPTY:
        _consider(gaps, GAP_MASK, 0.0, aim, total, best, masks)
        _consider(known, ~GAP_MASK, 0.0, aim, total, best, masks)
    n_runs = count - (sums[OTHER].imag <= EMPTY)
    charge = np.log(size) if nominal else 0.0  # for each listed level after the first
    for from_top in range(2 if nominal and n_runs > 1 else 1):
        run, mask = 0j, 0
        for place in range(min(n_runs, MOST_LISTED) if nominal else n_runs):
            each = order[count - 1 - place if from_top else place]
            run, mask = run + sums[each], mask | 1 << each if nominal else (2 << each) - 1
            for way in range(4 if gaps.imag > EMPTY else 2):  # the run or the rest, then with gaps
                own, own_mask = (known - run, ~GAP_MASK & ~mask) if way & 1 else (run, mask)
                own, own_mask = (own + gaps, own_mask | GAP_MASK) if way & 2 else (own, own_mask)
                _consider(own, own_mask, charge * place, aim, total, best, masks)


@helper
def _sort_levels(sums: Array, order: Ints, mean: float) -> None:
    """By their shrunk mean gradient, lowest first."""
    for end in range(1, len(order)):
        level, place = order[end], end
        key = (sums[level].real - mean * sums[level].imag) / (sums[level].imag + 2)
        while place:
            before = sums[order[place - 1]]
            if before.real - mean * before.imag <= key * (before.imag + 2):
                break
            order[place], place = order[place - 1], place - 1
        order[place] = level


@helper
def _make_room(offers: Offers, start: int, stop: int, merit: float) -> int:
    """A place for this merit in a sorted block; UNUSED if it is too low, or the same rows again."""
    place = stop
    while place > start and offers.merit[place - 1] < merit - 1e-9 * abs(merit):
        place -= 1
    if place == stop or (place > start and offers.merit[place - 1] <= merit + 1e-9 * abs(merit)):
        return UNUSED
    for later in range(stop - 1, place, -1):
        offers.merit[later], offers.charge[later] = (
            offers.merit[later - 1],
            offers.charge[later - 1],
        )
        for condition in range(offers.columns.shape[1]):
            offers.columns[later, condition] = offers.columns[later - 1, condition]
            offers.masks[later, condition] = offers.masks[later - 1, condition]
    return place


def coverage(bins: Bins, offers: Offers) -> Singles:
    """[offer, row]: 1 where the row meets the offer's conditions, and otherwise 0."""
    covered = np.ones((len(offers.merit), len(bins.cells)), np.float32)
    _cover(bins.by_column, offers.columns, offers.masks, covered)
    return covered


@kernel
def _cover(by_column: Array, columns: Ints, masks: Ints, covered: Singles) -> None:
    for offer in range(len(covered)):
        for place in range(columns.shape[1]):
            if columns[offer, place] != UNUSED:
                own, cells, mask = (
                    covered[offer],
                    by_column[columns[offer, place]],
                    masks[offer, place],
                )
                for row in range(len(own)):
                    own[row] = own[row] if mask >> cells[row] & 1 else np.float32(0)
