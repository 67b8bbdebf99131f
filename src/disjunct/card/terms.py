"""Terms: the features of a card's regression. Those on one column make up its table.

The policy acts here, as the terms that a table may have and the signs that they must keep.
"""

from dataclasses import dataclass, replace

import numpy as np

from disjunct._arrays import Floats, Ints
from disjunct.additive.bins import (
    MISSING_BIN,
    N_BINS,
    apart_bins,
    centred,
    ordinary_bins,
)
from disjunct.additive.conditions import along
from disjunct.additive.sample import Sample
from disjunct.card.brevity import Brevity
from disjunct.card.lines import Curve, best_stretches, plain_course
from disjunct.policy.constraints import LEARNED, RAISES, WORST
from disjunct.rules.tables import LEAST_ROWS


@dataclass(frozen=True, eq=False)
class Term:
    """A step, a slope, some levels, the gaps or a code. Values that stand apart get the mean."""

    by_bin: Floats
    sign: int = 0  # that its coefficient must have, if any
    start: float = np.nan  # where a step or a slope begins to rise
    end: float = np.nan  # and where it has risen
    is_users: bool = False  # whether the policy asks for it, so that it stays however weak
    price: float = 0.0  # that it must be worth, in deviance


class TableTerms:
    """Makes the terms of one column."""

    def __init__(self, sample: Sample, column: int) -> None:
        self.sample = sample
        self.bins = sample.bins
        self.column = column
        self.own = sample.constraints_on(column)
        self.counts = self.bins.counts[column]
        self.filled = np.flatnonzero(ordinary_bins(self.bins, column) & (self.counts > 0))
        self.in_order = bool(self.bins.in_order[column])
        self.is_cycle = sample.is_cycle(column)

    def following(
        self, effects: Floats, weights: Floats, is_likely: bool, brevity: Brevity
    ) -> list[Term]:
        """The few that follow these `effects[bin]` best. `is_likely` is of the ordinary values."""
        if self.counts[self.filled].sum() < LEAST_ROWS and not self.own.has_own_table:
            return []
        if len(self.filled) < 2:
            terms = []
        elif self.own.has_own_table:
            terms = self._users_terms()
        else:
            terms = self._plain_terms(effects, weights, brevity)
        terms = [replace(term, price=self._price(is_likely, brevity)) for term in terms]
        terms += self._apart_terms(brevity.line_price)
        if self.own.gaps == WORST and terms:
            features = np.array([term.by_bin for term in terms])
            worst = self._riskiest_bin(effects)
            features[:, MISSING_BIN] = features[:, worst]
            terms = [replace(term, by_bin=own) for term, own in zip(terms, features, strict=True)]
        return terms

    def is_on_values(self, term: Term) -> bool:
        """Whether it tells some ordinary values from others, and not only gaps or codes."""
        return len(set(term.by_bin[self.filled].tolist())) > 1

    def token(self) -> Term | None:
        """One that halves the rows, in the policy's direction whatever the data say."""
        if len(self.filled) < 2:
            return None
        counts = self.counts[self.filled]
        if not self.in_order:
            return self._levels(self.filled[[counts.argmax()]], RAISES)
        rows_below = np.cumsum(counts)[:-1]
        place = 1 + int(np.abs(rows_below - counts.sum() / 2).argmin())
        return self._step(self.filled, place, self.own.direction or RAISES)

    def _plain_terms(self, effects: Floats, weights: Floats, brevity: Brevity) -> list[Term]:
        """Levels without an order are put in that of their effects, and then cut as a scale is.

        Months and weekdays keep their order, but their risk may rise and fall as often as it does.
        """
        order = self.filled
        if not self.in_order and not self.is_cycle:
            order = order[np.argsort(effects[order], kind="stable")]
        curve = Curve(effects[order], weights[order] + 1e-9, self.counts[order], self._places())
        course = plain_course(curve, self.own.direction, brevity.turn_price)
        keeps_course = bool(brevity.turn_price or self.own.direction) and not self.is_cycle
        most_lines = len(order) if self.is_cycle else brevity.most_lines
        if keeps_course:
            curve = curve._replace(effects=course.effects)

        terms = []
        for first, stop, is_slope in best_stretches(curve, most_lines, brevity.line_price):
            if first:
                terms.append(self._step(order, first, course.sign_at(first)))
            if is_slope:
                rises = course.effects[stop - 1] > course.effects[first]
                terms.append(self._slope(order[first], order[stop], 1 if rises else -1))
        return terms if keeps_course else [replace(term, sign=0) for term in terms]

    def _price(self, is_likely: bool, brevity: Brevity) -> float:
        if not is_likely:
            return brevity.doubtful_price
        return brevity.line_price if self.sample.may_slope(self.column) else brevity.band_price

    def _users_terms(self) -> list[Term]:
        """Those that give each of the policy's bands its own points, where it has any rows."""
        filled = self.filled
        if self.in_order:
            terms = [self._step(filled, n, self.own.direction) for n in range(1, len(filled))]
        else:
            commonest = filled[self.counts[filled].argmax()]
            terms = [self._levels(np.array([each]), 0) for each in filled if each != commonest]
        return [replace(term, is_users=True) for term in terms]

    def _apart_terms(self, price: float) -> list[Term]:
        """Their lines are printed anyway, so they need not be likely to differ."""
        terms = []
        for index in apart_bins(self.bins, self.column):
            if index == MISSING_BIN and self.own.gaps != LEARNED:
                continue
            if self.sample.has_own_line(self.column, index):
                terms.append(Term(1.0 * (np.arange(N_BINS) == index), price=price))
        return terms

    def _riskiest_bin(self, effects: Floats) -> int:
        if self.own.direction and len(self.filled):
            return int(self.filled[-1 if self.own.direction > 0 else 0])
        return int(np.where(self.counts > 0, effects, -np.inf)[:MISSING_BIN].argmax())

    def _places(self) -> Floats | None:
        """[filled bin]: its mean. The outer two are on no slope, so their outliers are left out."""
        if len(self.filled) < 3 or not self.sample.may_slope(self.column):
            return None
        means = self.bins.means[self.column, self.filled]
        return along(means, means[1], means[-2]) if means[1] < means[-2] else None

    def _step(self, order: Ints, place: int, sign: int) -> Term:
        cut = float(self.bins.edges[self.column, order[place]])
        return replace(self._levels(order[place:], sign), start=cut, end=cut)

    def _levels(self, listed: Ints, sign: int) -> Term:
        by_bin = np.zeros(N_BINS)
        by_bin[listed] = 1.0
        return Term(centred(self.bins, self.column, by_bin[None])[0], sign)

    def _slope(self, first_bin: int, stop_bin: int, sign: int) -> Term:
        start, end = self.bins.edges[self.column, [first_bin, stop_bin]].tolist()
        by_bin = along(self.bins.means[self.column], start, end)
        return Term(centred(self.bins, self.column, by_bin[None])[0], sign, start, end)
