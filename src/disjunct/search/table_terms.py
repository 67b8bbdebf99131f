"""The terms that one column's table could take next, given those that it has."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from disjunct._arrays import Array, Floats
from disjunct.policy.constraints import LEARNED, LOWERS, RAISES, WORST
from disjunct.search.bins import MISSING_BIN, N_BINS, ordinary_bins, roundest
from disjunct.search.sample import Sample
from disjunct.search.table_scan import LEAST_ROWS, MOST_BANDS, best_levels, best_term
from disjunct.search.terms import NARROW_SLOPE_RIDGE, RIDGE, SLOPE_RIDGE, Shape, TableTerm

# Slopes run between these shares of the rows.
KNOT_SHARES = np.array([0.02, 0.1, 0.25, 0.5, 0.75, 0.9, 0.98])
KNOT_LEEWAY = 0.05  # a rounder value may be 2.5% of the rows from the median, and less in the tails

# In chi-square units. A step pays the log of the cuts that it was chosen among.
SLOPE_PENALTY = -1.0  # a slope seldom does worse on new rows than a step that fits as well
APART_PENALTY = 1.0
TURN_PENALTY = 12.0  # a table that turns is harder to defend, so it needs more evidence

FALLING = 0  # the two sides of a menu's penalties
RISING = 1


class Offer(NamedTuple):
    term: TableTerm
    worth: float  # its gain given its own table alone, less its penalty


class Menu(NamedTuple):
    """Terms of one column, as arrays by term."""

    shapes: Array
    by_bin: Floats  # [term, bin]
    starts: Floats
    ends: Floats
    ridges: Floats
    penalties: Floats  # [term, falling or rising]: infinite where the table may not take it

    @classmethod
    def of(
        cls,
        shape: Shape,
        by_bin: Floats,
        starts: Floats,
        ends: Floats,
        ridges: Floats | float,
        penalty: float,
    ) -> "Menu":
        n_terms = len(by_bin)
        penalties = np.full((n_terms, 2), penalty)
        return cls(
            np.full(n_terms, shape), by_bin, starts, ends, np.full(n_terms, ridges), penalties
        )

    @classmethod
    def joined(cls, parts: list["Menu"]) -> "Menu":
        return cls._make(np.concatenate(arrays) for arrays in zip(*parts, strict=True))


class TableTerms:
    """Finds the best next term of one column, among those that the policy allows."""

    def __init__(self, sample: Sample, column: int) -> None:
        self.bins = sample.bins
        self.column = column
        self.constraints = sample.constraints_on(column)
        self.counts = self.bins.counts[column]
        self.is_ordinary = ordinary_bins(self.bins, column)
        described = sample.table.schema[column]
        is_amount = described.kind == "numeric" and not described.is_date
        may_slope = is_amount and sample.constraints.allows_slopes and not self.constraints.bands
        self._whole_menu = self._constrained(self._menu(may_slope))
        self._own: list[TableTerm] = []
        self._menu_now = self._whole_menu
        self._basis = np.ones((1, N_BINS))

    def best(self, own: list[TableTerm], gradients: Floats, hessians: Floats) -> Offer | None:
        """From the column's sums by bin. `own` are the terms that its table has."""
        if own != self._own:
            self._own = own
            self._menu_now = self._whole_menu._replace(penalties=self._penalties(own))
            self._basis = np.array([np.ones(N_BINS), *(term.by_bin for term in own)])
        offers = [self._best_on_menu(gradients, hessians)]
        if not self.bins.in_order[self.column] and not self.constraints.bands:
            offers.append(self._best_levels(gradients, hessians))
        return max(filter(None, offers), key=lambda offer: offer.worth, default=None)

    def users_terms(self) -> list[TableTerm]:
        """Those that give each of the policy's bands its own points, where it has any rows."""
        n_bands = len(self.constraints.bands)
        filled = np.flatnonzero(self.counts[:n_bands]).tolist()
        if self.constraints.is_ordered:
            return [self._step(cut, self.constraints.direction, True) for cut in filled[1:]]
        filled.sort(key=lambda index: -self.counts[index])
        by_bin = self._with_mean(np.eye(N_BINS)[filled[1:]])
        return [TableTerm(self.column, "levels", each, 0, 0.0, is_users=True) for each in by_bin]

    def token_term(self) -> TableTerm | None:
        """One that halves the rows, in the policy's direction whatever the data say."""
        start, stop = self.bins.ordinary[self.column]
        counts = self.counts[start:stop]
        if np.count_nonzero(counts) < 2:
            return None
        if not self.bins.in_order[self.column]:
            commonest = self._with_mean(np.eye(N_BINS)[counts.argmax()])
            return TableTerm(self.column, "levels", self._with_gap(commonest, RAISES), RAISES, 0.0)
        rows_below = np.cumsum(counts)[:-1]
        cut = start + 1 + int(np.abs(rows_below - counts.sum() / 2).argmin())
        return self._step(cut, self.constraints.direction or RAISES, is_users=False)

    def _step(self, cut: int, sign: int, is_users: bool) -> TableTerm:
        by_bin = self._with_gap(self._with_mean(1.0 * (np.arange(N_BINS) >= cut)), sign)
        value = float(self.bins.edges[self.column, cut])
        return TableTerm(self.column, "step", by_bin, sign, 0.0, value, value, is_users=is_users)

    def _best_on_menu(self, gradients: Floats, hessians: Floats) -> Offer | None:
        menu = self._menu_now
        index, sign, worth = best_term(
            menu.by_bin, menu.ridges, menu.penalties, self._basis, gradients, hessians
        )
        if index < 0:
            return None
        penalty = menu.penalties[index, int(sign > 0)]
        ends = float(menu.starts[index]), float(menu.ends[index])
        term = TableTerm(
            self.column,
            menu.shapes[index],
            menu.by_bin[index],
            sign,
            penalty,
            *ends,
            ridge=float(menu.ridges[index]),
        )
        return Offer(term, worth)

    def _best_levels(self, gradients: Floats, hessians: Floats) -> Offer | None:
        """Part one of the table's bands in two."""
        splits = [term.by_bin for term in self._own if term.shape == "levels"]
        if len(splits) == MOST_BANDS - 1:
            return None
        bands = np.zeros(N_BINS, np.int64)
        for number, by_bin in enumerate(splits, start=1):
            bands[by_bin == 1] = number
        bands[MISSING_BIN] = -1
        n_levels = self.bins.n_levels[self.column]
        by_bin, sign, worth, penalty = best_levels(
            bands, self.counts, n_levels, gradients, hessians
        )
        if not sign:
            return None
        by_bin = self._with_gap(self._with_mean(by_bin), sign)
        return Offer(TableTerm(self.column, "levels", by_bin, sign, penalty), worth)

    def _menu(self, may_slope: bool) -> Menu:
        parts = [self._steps(), self._terms_apart()]
        if may_slope:
            parts.append(self._slopes())
        menu = Menu.joined(parts)
        n_rows = self.counts.sum()
        rows = menu.by_bin @ self.counts
        is_large = np.minimum(rows, n_rows - rows) >= min(LEAST_ROWS, n_rows / 4)
        return Menu._make(array[is_large] for array in menu)

    def _constrained(self, menu: Menu) -> Menu:
        """Less the terms and the signs that the policy forbids."""
        is_apart = menu.shapes == "apart"
        if self.constraints.direction:
            wrong_side = FALLING if self.constraints.direction > 0 else RISING
            menu.penalties[~is_apart, wrong_side] = np.inf
        if self.constraints.gaps != LEARNED:
            menu.penalties[is_apart & (menu.by_bin[:, MISSING_BIN] == 1)] = np.inf
        if self.constraints.gaps != WORST:
            return menu
        # What a gap gets now depends on the sign, so each term is offered once for each sign.
        parts = []
        for sign, other_side in ((LOWERS, RISING), (RAISES, FALLING)):
            by_bin = np.where(is_apart[:, None], menu.by_bin, self._with_gap(menu.by_bin, sign))
            penalties = menu.penalties.copy()
            penalties[:, other_side] = np.inf
            parts.append(menu._replace(by_bin=by_bin, penalties=penalties))
        return Menu.joined(parts)

    def _with_gap(self, by_bin: Floats, sign: int) -> Floats:
        """Where the policy says so, a gap stands at the risky end of a term of this sign."""
        if self.constraints.gaps != WORST or not sign:
            return by_bin
        return np.where(np.arange(N_BINS) == MISSING_BIN, float(sign == RAISES), by_bin)

    def _steps(self) -> Menu:
        start, stop = self.bins.ordinary[self.column]
        cuts = np.arange(start + 1, stop if self.bins.in_order[self.column] else 0)
        by_bin = self._with_mean(1.0 * (np.arange(N_BINS) >= cuts[:, None]))
        values = self.bins.edges[self.column, cuts]
        return Menu.of("step", by_bin, values, values, RIDGE, np.log(max(1, len(cuts))))

    def _terms_apart(self) -> Menu:
        by_bin = 1.0 * (np.arange(N_BINS) == np.flatnonzero(~self.is_ordinary)[:, None])
        nowhere = np.full(len(by_bin), np.nan)
        return Menu.of("apart", by_bin, nowhere, nowhere, RIDGE, APART_PENALTY)

    def _slopes(self) -> Menu:
        lows, highs = np.array(list(combinations(self._knots(), 2))).reshape(-1, 2).T
        means = self.bins.means[self.column]
        # Halved, so that no difference overflows.
        inside = means.clip(lows[:, None], highs[:, None])
        by_bin = (inside / 2 - lows[:, None] / 2) / (highs / 2 - lows / 2)[:, None]
        ordinary_counts = self.counts * self.is_ordinary
        rows_partway = ((by_bin > 1e-6) & (by_bin < 1 - 1e-6)) @ ordinary_counts
        narrowness = 1 - rows_partway / max(1, ordinary_counts.sum())
        ridges = SLOPE_RIDGE + NARROW_SLOPE_RIDGE * narrowness**2
        menu = Menu.of("slope", self._with_mean(by_bin), lows, highs, ridges, SLOPE_PENALTY)
        # With hardly a row part of the way up, a slope is just a step.
        return Menu._make(array[rows_partway >= LEAST_ROWS] for array in menu)

    def _knots(self) -> list[float]:
        """Round values near `KNOT_SHARES` of the ordinary rows."""
        start, stop = self.bins.ordinary[self.column]
        counts = self.counts[start:stop]
        if len(counts) < 3:
            return []
        edges = self.bins.edges[self.column, start:stop].copy()
        # The first bin has no edge of its own. Its mean is its value, if it has only one.
        lowest = self.bins.means[self.column, start]
        edges[0] = roundest(lowest - 1e-9 * abs(lowest), lowest + 1e-9 * abs(lowest), 0.0)
        if _digits(edges[0]) > max(map(_digits, edges[1:])):
            edges[0] = edges[1]
        shares_below = (np.cumsum(counts) - counts) / counts.sum()
        knots = set()
        for share in KNOT_SHARES:
            place = np.searchsorted(shares_below, share, side="right") - 1
            is_near = np.abs(shares_below - share) <= KNOT_LEEWAY * np.sqrt(share * (1 - share))
            knots.add(min([float(edges[place]), *edges[is_near].tolist()], key=_digits))
        return sorted(knots)

    def _with_mean(self, by_bin: Floats) -> Floats:
        """The same terms, with their ordinary rows' mean for gaps and special codes."""
        counts = self.counts * self.is_ordinary
        means = by_bin @ counts / max(1.0, counts.sum())
        return np.where(self.is_ordinary, by_bin, means[..., None])

    def _penalties(self, own: list[TableTerm]) -> Floats:
        """[term, falling or rising], for a table that has these terms."""
        menu = self._whole_menu
        penalties = menu.penalties.copy()
        for term in own:
            penalties[(menu.by_bin == term.by_bin).all(axis=1)] = np.inf
        if self.constraints.has_own_table:  # its steps are all there, or have turned round
            penalties[menu.shapes != "apart"] = np.inf
            return penalties
        placed = [term for term in own if term.shape in ("step", "slope")]
        if not placed:
            return penalties

        is_placed = ~np.isnan(menu.starts)
        corners = list({value for term in placed for value in (term.start, term.end)})
        new_corners = 1 * ~np.isin(menu.starts, corners)
        new_corners += ~np.isin(menu.ends, corners) & (menu.ends > menu.starts)
        penalties[is_placed & (len(corners) + new_corners >= MOST_BANDS)] = np.inf
        for side, sign in enumerate((-1, 1)):
            penalties[is_placed, side] += _turn_penalties(menu, placed, sign)[is_placed]
        return penalties


def _turn_penalties(menu: Menu, placed: list[TableTerm], sign: int) -> Floats:
    """[term]: for taking it with this sign. Rising and falling terms keep to their own sides."""
    opposed = [term for term in placed if term.sign != sign]
    alike = [term for term in placed if term.sign == sign]
    if not opposed:
        return np.zeros(len(menu.starts))
    first = min(term.start for term in opposed)
    last = max(term.end for term in opposed)
    is_before = (menu.ends <= first) & (menu.starts < first)
    is_after = (menu.starts >= last) & (menu.ends > last)
    if not alike:
        return np.where(is_before | is_after, TURN_PENALTY, np.inf)
    is_on_its_side = is_before if alike[0].start < first else is_after
    return np.where(is_on_its_side, 0.0, np.inf)


def _digits(value: float) -> int:
    """The significant ones."""
    mantissa = f"{abs(value):.12e}".split("e")[0]
    return len(mantissa.replace(".", "").rstrip("0"))
