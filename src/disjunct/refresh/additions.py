"""Add to a card the factors that clearly help, and redraw a table whose shape has changed.

A search always finds something that the earlier one passed over. So unless the card is changing
anyway, a factor has to gain so much that the earlier search would have taken it, and the rates in
its columns must have moved.
"""

from collections.abc import Callable
from dataclasses import dataclass

from disjunct.refresh.before import Before
from disjunct.refresh.slots import Regressions, Slot, freed, without
from disjunct.rules.tables import PointsTable

# In chi-square units: what a search gains from noise, and what an effect can be worth on the
# earlier rows and still be missed. Set by the false additions on halves of public tables.
NOISE_GAIN = 20.0
MISSED_GAIN = 15.0
LEAST_SHARE_OF_DEVIANCE = 0.004  # on a large table; this is a few tenths of a point of AUC


@dataclass(frozen=True)
class Additions:
    fits: Regressions
    before: Before
    search: Callable[[list[Slot]], list[Slot]]  # gives the factors that add to these
    most_rules: float

    def made_to(self, slots: list[Slot], has_changed: bool) -> tuple[list[Slot], list[Slot]]:
        """The slots, and any that had to make room."""
        displaced: list[Slot] = []
        offers = self.search(slots)
        while offers:
            loss = self._loss(slots)
            gains = [loss - self._loss([*slots, offer]) for offer in offers]
            offer = offers.pop(gains.index(max(gains)))
            needed = self._needed_gain(loss, has_changed)
            if max(gains) < needed:
                break
            way = offer.factor.points * self.fits.per_point
            if not has_changed and not self.before.differs_at(offer, way):
                continue
            larger, dropped = self._with(slots, offer)
            if loss - self._loss(larger) >= needed:
                slots = larger
                displaced += dropped
                has_changed = True
        return slots, displaced

    def _with(self, slots: list[Slot], offer: Slot) -> tuple[list[Slot], list[Slot]]:
        """A column keeps one table, and a full card its size. Otherwise nothing changes."""
        for index, slot in enumerate(slots):
            if _share_a_table(slot, offer):
                return self._redrawn(slots, index), []
        larger = [*slots, offer]
        if len(larger) <= self.most_rules:
            return larger, []
        losses = {
            index: self._loss(without(larger, index))
            for index, slot in enumerate(slots)
            if not slot.is_required and not slot.is_new
        }
        if not losses:
            return slots, []
        weakest = min(losses, key=losses.__getitem__)
        return without(larger, weakest), [slots[weakest]._replace(support=None)]

    def _redrawn(self, slots: list[Slot], index: int) -> list[Slot]:
        earlier = slots[index]
        for offer in self.search(without(slots, index)):
            if _share_a_table(earlier, offer):
                table = offer._replace(source=earlier.source, is_required=earlier.is_required)
                return [*slots[:index], table, *slots[index + 1 :]]
        return slots

    def _needed_gain(self, deviance: float, has_changed: bool) -> float:
        missed = 0.0 if has_changed else MISSED_GAIN
        chi_square = NOISE_GAIN + missed * self.before.evidence.new_to_old
        return max(
            chi_square * self.before.evidence.design_effect, LEAST_SHARE_OF_DEVIANCE * deviance
        )

    def _loss(self, slots: list[Slot]) -> float:
        """With all points free, so that no factor gains by making up for another's."""
        return self.fits.loss(freed(slots))


def _share_a_table(first: Slot, second: Slot) -> bool:
    if not isinstance(first.factor, PointsTable) or not isinstance(second.factor, PointsTable):
        return False
    return first.factor.column == second.factor.column
