"""A card under revision: its factors, and regressions in which only some of them may move."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from disjunct._arrays import Floats
from disjunct.assess.records import Estimate
from disjunct.metrics.regression import BASE_RIDGE, Regression, regress
from disjunct.models.scorecard.points import TOLERANCE
from disjunct.rules.factors import Factor
from disjunct.table.table import Table

# A pull toward the points that a factor has, as if they were known to about 2 in the log-odds. It
# keeps them finite where a factor's rows are all of one class.
RIDGE = 0.25


class Slot(NamedTuple):
    """A place on the card. Points are on the card's scale."""

    factor: Factor
    source: int | None  # the index of the earlier factor that it stands for
    is_free: bool = False  # whether its points are to be fitted again
    is_new: bool = False  # whether the search found it on these rows
    is_fixed: bool = False  # by the policy, as are the next two
    is_required: bool = False
    keeps_sign: bool = False
    support: Estimate | None = None  # the points that these rows would give it, once it is free

    def with_points(self, points: float) -> "Slot":
        return self._replace(factor=replace(self.factor, points=points))


@dataclass(frozen=True, eq=False)
class Regressions:
    """On one table, whose weights count evidence."""

    table: Table
    per_point: float  # the log-odds of one point; below 0 on a lender's scale
    _activations: dict[Factor, Floats] = field(default_factory=dict)

    def activations(self, factor: Factor) -> Floats:
        shape = replace(factor, points=0.0)
        if shape not in self._activations:
            self._activations[shape] = factor.activations(self.table.values)
        return self._activations[shape]

    def log_odds(self, slots: list[Slot]) -> Floats:
        """[row]: without the base."""
        totals = np.zeros(self.table.n_rows)
        for slot in slots:
            totals += slot.factor.points * self.activations(slot.factor)
        return self.per_point * totals

    def fit(self, slots: list[Slot], *further: Floats) -> Regression:
        """The coefficients are the base, each free slot's move, and any `further` features'."""
        features = [self.activations(slot.factor) for slot in slots if slot.is_free]
        return self.moves(self.log_odds(slots), [*features, *further], RIDGE)

    def loss(self, slots: list[Slot]) -> float:
        return self.fit(slots).loss

    def moves(self, offset: Floats, features: list[Floats], ridge: float) -> Regression:
        weights = self.table.row_weights()
        base_rate = np.average(self.table.labels, weights=weights)
        start = np.zeros(1 + len(features))
        start[0] = np.log(base_rate / (1 - base_rate)) - offset.mean()
        return regress(
            np.vstack([np.ones(self.table.n_rows), *features]),
            labels=1.0 * self.table.labels,
            weights=weights,
            ridge=np.array([BASE_RIDGE, *(ridge for _ in features)]),
            start=start,
            tolerance=TOLERANCE,
            offset=offset,
        )


def freed(slots: list[Slot], index: int | None = None) -> list[Slot]:
    """With this slot free, or with all that the policy allows."""
    return [
        slot._replace(is_free=True) if index in (None, own) and not slot.is_fixed else slot
        for own, slot in enumerate(slots)
    ]


def without(slots: list[Slot], index: int) -> list[Slot]:
    return [*slots[:index], *slots[index + 1 :]]
