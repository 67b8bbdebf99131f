"""Which of a card's factors the new rows ask to move, or to retire.

The first change has to clear a high bar, so that rows like the earlier ones change nothing. Once
something has changed, the others clear a lower one.
"""

import numpy as np
from scipy.special import chdtri

from disjunct.assess.records import Estimate
from disjunct.refresh.before import Before
from disjunct.refresh.evidence import Evidence
from disjunct.refresh.slots import Regressions, Slot, freed, without
from disjunct.rules.trust import Z_95

FIRST_ALPHA = 0.015  # for all factors together
LATER_ALPHA = 0.01  # for each
# On a large table, a smaller move is real but not worth a new approval. It is a share of the
# factor's points, or of all points together.
LEAST_MOVE = 0.2
# A factor that has lost half of its points is retired, unless it is still shown to work. To point
# the other way takes more than that, since it is harder to defend.
KEPT_SHARE = 0.5
Z_REVERSED = 3.0


def with_changed_free(
    slots: list[Slot], fits: Regressions, before: Before, has_changed: bool
) -> list[Slot]:
    """Free the factor that the new rows most disagree with, again and again."""
    evidence = before.evidence
    while held := [i for i, slot in enumerate(slots) if not slot.is_free and not slot.is_fixed]:
        bar = chdtri(1, LATER_ALPHA if has_changed else FIRST_ALPHA / len(held))
        loss = fits.loss(slots)
        gains = {}
        for index in held:
            slot = slots[index]
            fit = fits.fit(slots, fits.activations(slot.factor))
            move = float(fit.coefficients[-1])
            if abs(move) < LEAST_MOVE * abs(slot.factor.points * fits.per_point):
                continue
            if evidence.of_change(loss - fit.loss) < bar:
                continue
            if has_changed or before.differs_at(slot, move):
                gains[index] = loss - fit.loss
        if gains:
            slots = freed(slots, max(gains, key=gains.__getitem__))
            has_changed = True
            continue

        # No one factor stands out, but all may have weakened together.
        together = fits.fit(slots, fits.log_odds([slots[index] for index in held]))
        has_weakened = together.coefficients[-1] <= -LEAST_MOVE
        if has_weakened and evidence.of_change(loss - together.loss) >= bar:
            return freed(slots)
        break
    return slots


def with_support(slots: list[Slot], fits: Regressions, evidence: Evidence) -> list[Slot]:
    """Each free slot, with the points that the new rows give it and their 95% interval."""
    fit = fits.fit(slots)
    moves = iter((fit.coefficients[1:] / fits.per_point).tolist())
    errors = np.sqrt(np.diag(fit.covariance)[1:] * evidence.design_effect) / abs(fits.per_point)
    margins = iter((Z_95 * errors).tolist())
    supported = []
    for slot in slots:
        if slot.is_free:
            points = slot.factor.points + next(moves)
            margin = next(margins)
            slot = slot._replace(support=Estimate(points, points - margin, points + margin))
        supported.append(slot)
    return supported


def without_idle(
    slots: list[Slot], fits: Regressions, evidence: Evidence
) -> tuple[list[Slot], list[Slot]]:
    """Those that stay, and those that have stopped working."""
    retired: list[Slot] = []
    while True:
        slots = with_support(slots, fits, evidence)
        idle = {index: _z(slot) for index, slot in enumerate(slots) if _is_idle(slot)}
        if not idle:
            return slots, retired
        weakest = min(idle, key=idle.__getitem__)
        retired.append(slots[weakest])
        slots = without(slots, weakest)


def _is_idle(slot: Slot) -> bool:
    if slot.support is None or slot.is_required or slot.is_new:
        return False
    if _z(slot) < -Z_REVERSED:
        return slot.keeps_sign
    return _z(slot) < Z_95 and slot.support.value / slot.factor.points < KEPT_SHARE


def _z(slot: Slot) -> float:
    """How clearly it points the way that it did."""
    assert slot.support is not None
    standard_error = (slot.support.high - slot.support.value) / Z_95
    return float(np.sign(slot.factor.points) * slot.support.value / standard_error)
