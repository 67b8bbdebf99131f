"""Fit a card to new rows, with an earlier card as its prior.

The earlier points are the offset of one regression. Its features are the changes on offer: a move
of each earlier rule, and whatever the usual search adds to those rules. As in any fit, the change
that is missed least is dropped, again and again, until each is worth its price.

A rule that has stopped working or has reversed is unstable. It stays in the regression, so that no
other makes up for it, but is left off the card.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from disjunct._arrays import Floats, Ints
from disjunct.additive.quadratic import Quadratic
from disjunct.assess import limits
from disjunct.assess.records import Estimate
from disjunct.card.choosing import TOLERANCE, without_weakest
from disjunct.metrics.regression import BASE_RIDGE, Dense, Logistic
from disjunct.models.scorecard.points import Targets
from disjunct.refresh.corrections import can_correct, corrected
from disjunct.refresh.priors import RULE_RIDGE, Prior
from disjunct.rules.factors import Factor
from disjunct.rules.tables import PointsTable
from disjunct.rules.trust import Z_95

CROSSED_SHARE = 0.25  # of the rows that a table singles out: more than a shifted cut would move

Change = Prior | Factor  # a move of an earlier rule, or a factor from the search, in log-odds
Fate = Literal["kept", "moved", "redrawn", "added", "faded", "reversed", "displaced"]
# Given the unstable rules: what to fit the points to, and the factors on offer.
Search = Callable[[list[Prior]], tuple[Targets, list[Factor]]]


class Revised(NamedTuple):
    """A rule of the earlier card, or of the new one."""

    fate: Fate
    factor: Factor | None  # None if it is retired
    source: int | None = None  # its index on the earlier card
    support: Estimate | None = None  # the points that the new rows alone would give it as a whole
    effects: Floats | None = None  # [row]: what the change adds to the log-odds


class _Fit(NamedTuple):
    best: Quadratic
    features: dict[Change, Floats]  # of those that are worth their price
    places: dict[Change, slice]  # among the coefficients
    worths: dict[Change, float]  # what the loss would rise by without its rule, and not its move

    def coefficients(self, change: Change) -> Floats:
        return self.best.coefficients[self.places[change]]

    def effects(self, change: Change) -> Floats:
        return self.coefficients(change) @ self.features[change]


@dataclass(frozen=True, eq=False)
class Revision:
    priors: list[Prior]
    labels: Targets  # on the priors' rows
    per_point: float  # the log-odds of one point; below 0 on a lender's scale
    price: float  # of a change, in deviance
    most_points: float
    most_rules: float

    def revised(self, search: Search | None, may_retire: bool) -> list[Revised]:
        """The earlier rules in their order, and then the new ones."""
        as_wholes = self._fit(self.labels, [], wholes_only=True)
        moved = [each for each in self.priors if each in as_wholes.features]
        supports = {each: self._support(each, as_wholes) for each in moved}
        faded = [each for each, support in supports.items() if _has_faded(each, support)]
        reversed_ones = [each for each in faded if _towards(each, supports[each])[1] < 0]
        may_go = [each for each in faded if may_retire and not each.is_required]
        unstable = [each for each in may_go if _towards(each, supports[each])[0] <= 0]
        while True:
            targets, offers = search(unstable) if search else (self.labels, [])
            offers = [each for each in offers if self._has_a_place(each, unstable)]
            fit, displaced = self._within_room(targets, offers, unstable)
            partly_reversed = [each for each in may_go if self._has_partly_reversed(each, fit)]
            if not partly_reversed:
                break
            unstable += partly_reversed

        revised = []
        for source, prior in enumerate(self.priors):
            if prior in displaced:
                own = Revised("displaced", None)
            elif prior in unstable:
                fate: Fate = "reversed" if prior in reversed_ones else "faded"
                own = Revised(fate, None, effects=as_wholes.effects(prior))
            else:
                own = self._changed(prior, fit, has_reversed=prior in reversed_ones)
            revised.append(own._replace(source=source, support=supports.get(prior)))
        for offer in self._added_in(fit):
            revised.append(Revised("added", self._scaled(offer, fit), effects=fit.effects(offer)))
        return revised

    def _fit(
        self,
        targets: Targets,
        offers: Sequence[Factor],
        unstable: Collection[Prior] = (),
        displaced: Collection[Prior] = (),
        wholes_only: bool = False,
    ) -> _Fit:
        priors = [each for each in self.priors if each not in displaced]
        used = slice(1 if wholes_only else None)
        features: dict[Change, Floats] = {}
        ridge = [BASE_RIDGE]
        places = {}
        for change in (*(each for each in priors if not each.is_fixed), *offers):
            if isinstance(change, Prior):
                features[change] = change.features[used]
                ridge += change.ridge[used].tolist()
            else:
                features[change] = change.activations(targets.values)[None]
                ridge.append(RULE_RIDGE)
            places[change] = slice(len(ridge) - len(features[change]), len(ridge))

        offset = self.per_point * sum(each.factor.points * each.activations for each in priors)
        base_rate = np.average(targets.probabilities, weights=targets.weights)
        start = np.zeros(len(ridge))
        start[0] = np.log(base_rate / (1 - base_rate)) - np.mean(offset)
        design = np.vstack([np.ones(len(targets.weights)), *features.values()])
        logistic = Logistic(Dense(design), targets.probabilities, targets.weights, offset)
        fit = logistic.fitted(np.array(ridge), start, TOLERANCE)

        everything = Quadratic.of(fit)
        indices: dict[Change | None, Ints] = {None: np.array([0])}  # the base
        indices |= {change: np.arange(len(ridge))[own] for change, own in places.items()}
        prices: dict[Change | None, float] = {
            change: self.price for change in features if change not in unstable
        }
        best, dropped = without_weakest(everything, indices, prices, np.inf)
        worths = {
            change: self._worth(change, everything, own.start) for change, own in places.items()
        }
        kept = {change: own for change, own in features.items() if change not in dropped}
        return _Fit(best, kept, places, worths)

    def _worth(self, change: Change, fit: Quadratic, feature: int) -> float:
        earlier = change.factor.points * self.per_point if isinstance(change, Prior) else 0.0
        return float((earlier + fit.coefficients[feature]) ** 2 / fit.covariance[feature, feature])

    def _support(self, prior: Prior, fit: _Fit) -> Estimate:
        feature = fit.places[prior].start
        points = prior.factor.points + fit.best.coefficients[feature] / self.per_point
        margin = Z_95 * np.sqrt(fit.best.covariance[feature, feature]) / abs(self.per_point)
        return Estimate(float(points), float(points - margin), float(points + margin))

    def _has_partly_reversed(self, prior: Prior, fit: _Fit) -> bool:
        """Whether a table's correction takes many of its rows to the other side of the average."""
        corrections = [each for each in self._offers_in(fit) if self._table_for(each) == prior]
        if not corrections:
            return False
        before = self.per_point * prior.factor.points * prior.activations
        now = before + sum(
            fit.effects(each) for each in (prior, *corrections) if each in fit.features
        )
        has_crossed = (before - before.mean()) * (now - now.mean()) < 0
        is_singled_out = prior.activations > prior.activations.mean()
        return bool(has_crossed[is_singled_out].mean() > CROSSED_SHARE)

    def _within_room(
        self, targets: Targets, offers: list[Factor], unstable: list[Prior]
    ) -> tuple[_Fit, list[Prior]]:
        """On a full card, a new rule must be worth a change more than the weakest earlier one."""
        displaced: list[Prior] = []
        while True:
            fit = self._fit(targets, offers, unstable, displaced)
            staying = [each for each in self.priors if each not in (*unstable, *displaced)]
            added = self._added_in(fit)
            if not added or len(staying) + len(added) <= self.most_rules:
                return fit, displaced
            corrected_ones = [self._table_for(each) for each in offers if each in fit.features]
            may_go = [
                each
                for each in staying
                if not (each.is_required or each.lacks_rows or each in corrected_ones)
            ]
            newcomer = min(added, key=fit.worths.__getitem__)
            weakest = min(may_go, key=fit.worths.__getitem__, default=None)
            if weakest and fit.worths[newcomer] > fit.worths[weakest] + self.price:
                displaced.append(weakest)
                offers = [each for each in offers if self._table_for(each) != weakest]
            else:
                offers = [each for each in offers if each != newcomer]

    def _changed(self, prior: Prior, fit: _Fit, has_reversed: bool) -> Revised:
        own = Revised("kept", prior.factor)
        if prior in fit.features:
            factor = prior.moved(fit.coefficients(prior) / self.per_point, self.most_points)
            if factor != prior.factor:
                own = Revised("moved", factor, effects=fit.effects(prior))
        for offer in self._offers_in(fit):
            if self._table_for(offer) == prior:
                correction = self._scaled(offer, fit)
                assert isinstance(own.factor, PointsTable) and isinstance(correction, PointsTable)
                effects = fit.effects(offer) + (0.0 if own.effects is None else own.effects)
                own = Revised("redrawn", corrected(own.factor, correction, prior), effects=effects)
        return own._replace(fate="reversed") if has_reversed else own

    def _scaled(self, offer: Factor, fit: _Fit) -> Factor:
        size = np.clip(round(abs(fit.coefficients(offer)[0] / self.per_point)), 1, self.most_points)
        return offer.with_whole_points(float(np.sign(offer.points / self.per_point) * size))

    def _offers_in(self, fit: _Fit) -> list[Factor]:
        """One that has turned round beside the earlier points might break the policy."""
        offers = [each for each in fit.features if not isinstance(each, Prior)]
        return [each for each in offers if each.points * fit.coefficients(each)[0] > 0]

    def _added_in(self, fit: _Fit) -> list[Factor]:
        return [each for each in self._offers_in(fit) if self._table_for(each) is None]

    def _has_a_place(self, offer: Factor, unstable: list[Prior]) -> bool:
        prior = self._table_for(offer)
        if prior is None:
            return True
        assert isinstance(prior.factor, PointsTable) and isinstance(offer, PointsTable)
        return prior not in unstable and can_correct(prior.factor, offer)

    def _table_for(self, offer: Factor) -> Prior | None:
        """The earlier table on its column, if it is a table too. It then corrects that one."""
        if not isinstance(offer, PointsTable):
            return None
        for prior in self.priors:
            if isinstance(prior.factor, PointsTable) and prior.factor.column == offer.column:
                return prior
        return None


def _has_faded(prior: Prior, support: Estimate) -> bool:
    """Where some of its lines have no rows, only a reversal tells of the whole."""
    if prior.lacks_rows or not prior.factor.points:
        return _towards(prior, support)[1] < 0
    return support.value / prior.factor.points < limits.KEPT_EFFECT


def _towards(prior: Prior, support: Estimate) -> list[float]:
    """The least and the most points that the new rows support, the way that it pointed."""
    return sorted(end * np.sign(prior.factor.points) for end in (support.low, support.high))
