"""Grades: bands of a card's total, or of any other model's probability."""

import math
from itertools import pairwise

import numpy as np
from msgspec.structs import replace

from disjunct._arrays import Floats, Ints
from disjunct._text import fine_percent
from disjunct.assess.records import Gain
from disjunct.assess.segments import Grade
from disjunct.errors import DisjunctError
from disjunct.metrics.cuts import Cuts
from disjunct.models.model import Model
from disjunct.rules.factors import activations_of
from disjunct.rules.formulas import SumOfPoints
from disjunct.rules.tables import PointsTable

TENTHS = np.arange(1, 10) / 10
POINTS_DECIMALS = 11  # so that a share times its points is whole where it should be
SLACK = 1e-9  # a total that misses the start of a band by a last bit is in it


def card_of(model: Model) -> SumOfPoints:
    formula = model.formula()
    if not isinstance(formula, SumOfPoints):
        raise DisjunctError(
            f"Only a scorecard has points, and this model is {model.treatment or 'a C4.5 tree'}.",
            "Fit one with {treatment=scorecard}.",
        )
    return formula


def totals_of(model: Model, values: Floats) -> Floats:
    """[row]: on the card's scale."""
    card = card_of(model)
    return card.totals(activations_of(card.factors, values))


def points_by_rule(model: Model, values: Floats) -> Floats:
    """[rule, row]: as the card prints them. With the total that it starts from, they add up."""
    card = card_of(model)
    offsets = [each.offset if isinstance(each, PointsTable) else 0.0 for each in card.factors]
    points = np.array(offsets)[:, None] + card.points[:, None] * activations_of(
        card.factors, values
    )
    return np.asarray(points.round(POINTS_DECIMALS) + 0.0)  # + 0.0 turns -0 to 0


def band_starts(model: Model) -> list[float]:
    """The total at which each band but the first starts: the policy's, or tenths of the rows."""
    if model.policy.card.bands is not None:
        return list(model.policy.card.bands)
    card = card_of(model)
    totals = [card.total_at(threshold) for threshold in _tenths(model.cuts())]
    return sorted({float(math.ceil(total)) for total in totals})


def bands_of(totals: Floats, starts: list[float]) -> Ints:
    """[row]: the number of its band, from 1 for the lowest totals."""
    return np.asarray(1 + np.searchsorted(np.array(starts) - SLACK, totals, side="right"))


def with_totals(gains: list[Gain], model: Model) -> list[Gain]:
    """For a scorecard, each threshold is given as a total too, unless it is an amount."""
    card = model.formula()
    if model.amount or not isinstance(card, SumOfPoints):
        return gains
    return [
        replace(
            gain, total=card.first_flagged_total(gain.threshold), higher_is_safer=card.risk_sign < 0
        )
        for gain in gains
    ]


def grades_of(model: Model) -> list[Grade]:
    """The safest first."""
    card = model.formula()
    if not isinstance(card, SumOfPoints):
        edges = [-np.inf, *_tenths(model.cuts()), np.inf]
        return [
            Grade(f"{fine_percent(max(0, low))} to {fine_percent(min(1, high))}", low, high)
            for low, high in pairwise(edges)
        ]

    starts = band_starts(model)
    # Where totals are whole, a fold's probability goes to the nearest of them.
    totals = [start - SLACK if card.has_slopes else math.ceil(start) - 0.5 for start in starts]
    beyond = card.risk_sign * np.inf
    edges = [-beyond, *card.probability(np.array(totals)).tolist(), beyond]
    grades = []
    for index, ends in enumerate(pairwise(edges)):
        grades.append(Grade(f"{index + 1}: {_band_name(starts, index)}", min(ends), max(ends)))
    return grades[:: card.risk_sign]


def _band_name(starts: list[float], index: int) -> str:
    if not starts:
        return "any total"
    if index == 0:
        return f"under {starts[0]:g}"
    if index == len(starts):
        return f"{starts[-1]:g} or more"
    return f"{starts[index - 1]:g} to under {starts[index]:g}"


def _tenths(cuts: Cuts) -> list[float]:
    """Rising thresholds. There are fewer than nine where many rows tie."""
    nearest = {cuts.nearest(share) for share in TENTHS}
    return sorted(float(cuts.thresholds[index]) for index in nearest if cuts.shares[index] > 0)
