"""Turn cases that may not be over yet into labels and weights: the event by some horizon.

A case that ended before the horizon without the event could still have had it, so it is left out.
Each other case then stands for those like it that were lost. Its weight is the inverse of its
chance of being followed so long, by Kaplan and Meier's estimate:

    followed for   event   with a horizon of 12, where a fifth are lost by 6 and half by 12
         6          yes    positive, with a weight of 1 / 0.8
         6          no     left out
        20          yes    negative, with a weight of 1 / 0.5

That is right if being lost says nothing of a case's risk.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from disjunct._arrays import Flags, Floats, Ints, sums_by
from disjunct._text import fine_percent
from disjunct.errors import DisjunctError, Note, counted, listing
from disjunct.table.schema import Column, number_text
from disjunct.table.splits import blocks_in_time
from disjunct.table.weights import require_numbers

LEAST_CHANCE = 0.1  # of being followed to the horizon; a case would then stand for ten
LEAST_CASES = 10  # that reach it
N_PERIODS = 10  # each has its own chances, since later cases have had less time
QUARTILES = (0.25, 0.5, 0.75)
LEAST_EXPECTED = 5  # lost cases in a bin, for a chi-square to hold
ALPHA = 0.001  # for each column
LEAST_SPREAD = 0.15  # of the log of the rate at which cases are lost, between a column's bins


class Cases(NamedTuple):
    """Arrays by case."""

    column: Column
    lengths: Floats  # until its event, or until it was last seen
    has_event: Flags
    weights: Floats
    starts: Floats | None = None  # in the table's own time
    strata: Ints | None = None  # that get chances of their own; by default, periods of that time


class Outcomes(NamedTuple):
    """Arrays by case."""

    is_positive: Flags
    weights: Floats  # beside its own; 0 leaves it out
    is_lost: Flags
    expected_losses: Floats  # by the time that it ended
    note: Note


def outcomes_by(horizon: float, cases: Cases) -> Outcomes:
    _require_lengths(cases.column, cases.lengths)
    is_positive = cases.has_event & (cases.lengths <= horizon)
    reaches = ~is_positive & (cases.lengths >= horizon)
    is_lost = ~is_positive & ~reaches
    ends = np.minimum(cases.lengths, horizon)

    is_kept = np.ones(len(ends), np.bool_)
    strata = np.zeros(len(ends), np.int64) if cases.strata is None else cases.strata
    if cases.starts is not None and is_lost.any() and reaches.any():
        # Of cases that are later than any which reached the horizon, only the events would be left.
        is_undated = np.isnan(cases.starts)
        is_early = cases.starts <= np.nanmax(cases.starts[reaches], initial=-np.inf)
        is_kept = is_early | is_undated
        if cases.strata is None and is_early.any():
            strata[is_early] = 1 + blocks_in_time(cases.starts[is_early], N_PERIODS)

    weights = np.zeros(len(ends))
    expected = np.zeros(len(ends))
    for stratum in np.unique(strata[is_kept]):
        own = np.flatnonzero(is_kept & (strata == stratum))
        chances, _ = _being_followed(ends[own], is_lost[own], cases.weights[own])
        if not is_lost[own].any() or chances[reaches[own]].max(initial=0) >= LEAST_CHANCE:
            weights[own] = ~is_lost[own] / chances
            _, expected[own] = _being_followed(ends[own], is_lost[own], np.ones(len(own)))
    if is_lost.any() and np.count_nonzero(weights[reaches]) < LEAST_CASES:
        raise _too_far(horizon, cases, int(reaches.sum()))
    note = _note(horizon, cases, is_positive, weights, int(is_lost.sum()))
    return Outcomes(is_positive, weights, is_lost & (expected > 0), expected, note)


def _being_followed(ends: Floats, is_lost: Flags, weights: Floats) -> tuple[Floats, Floats]:
    """[case]: its chance of not being lost before its end, and the hazard of that which it ran.

    An event comes before a loss at the same time.
    """
    _, moments = np.unique(ends, return_inverse=True)
    ended = sums_by(moments, weights)
    lost = sums_by(moments, weights * is_lost)
    later = np.append(np.cumsum(ended[:0:-1])[::-1], 0.0)
    hazards = np.divide(lost, later + lost, out=np.zeros(len(lost)), where=lost > 0)
    chances = np.append(1.0, np.cumprod(1 - hazards)[:-1])
    before = np.cumsum(hazards) - hazards
    return chances[moments], before[moments] + is_lost * hazards[moments]


def uneven_columns(outcomes: Outcomes, columns: Iterable[tuple[Column, Floats]]) -> tuple[str, ...]:
    """Those along which cases are lost at clearly different rates, by the log-rank test."""
    from scipy.special import chdtrc  # slow to import, and not needed to score rows

    names = []
    for column, cells in columns:
        is_known = ~np.isnan(cells)
        bins = np.zeros(len(cells), np.int64)
        if column.kind == "nominal":
            bins[is_known] = 2 + cells[is_known]  # a new level's code is -1
        elif is_known.any():
            edges = np.quantile(cells[is_known], QUARTILES, method="lower")
            bins[is_known] = 1 + np.searchsorted(edges, cells[is_known])
        expected = sums_by(bins, outcomes.expected_losses)
        counted_bins = expected >= LEAST_EXPECTED
        excess = (sums_by(bins, 1.0 * outcomes.is_lost) - expected)[counted_bins]
        chi_square = (excess**2 / expected[counted_bins]).sum()
        freedom = len(excess) - 1
        is_large = chi_square - freedom >= LEAST_SPREAD**2 * expected.sum()
        if freedom > 0 and is_large and chdtrc(freedom, chi_square) < ALPHA:
            names.append(column.name)
    return tuple(names)


def uneven_notes(names: Iterable[str]) -> list[Note]:
    names = list(names)
    if not names:
        return []
    text = (
        f"How long cases were followed depends on {listing(names)}. The weights do not allow for "
        "that, so the risk is overstated where follow-up is short."
    )
    advice = "Give a shorter {horizon} or, if those cases are just the newer ones, give {time}."
    return [Note(text, advice, "warning")]


def _require_lengths(column: Column, lengths: Floats) -> None:
    require_numbers(column, "follow-up")
    if n_unusable := int((~(lengths >= 0)).sum()):
        raise DisjunctError(
            f"The follow-up column {column.name!r} is missing or negative in "
            f"{counted(n_unusable, 'row')}. Give how long each case ran until its event, or until "
            "it was last seen without one."
        )


def _too_far(horizon: float, cases: Cases, n_reaching: int) -> DisjunctError:
    without_event = cases.lengths[~cases.has_event]
    median = float(np.quantile(without_event, 0.5, method="lower"))
    return DisjunctError(
        f"Only {n_reaching:,} of {counted(len(cases.lengths), 'case')} reach {cases.column.name!r} "
        f"= {number_text(horizon)} without the event, too few to stand for the rest. Half of those "
        f"without it reach {median:g}.",
        "Give a shorter {horizon}.",
    )


def _note(horizon: float, cases: Cases, is_positive: Flags, weights: Floats, n_lost: int) -> Note:
    rate = float(np.average(is_positive, weights=weights * cases.weights))
    text = (
        f"The outcome is the event by {cases.column.name!r} = {number_text(horizon)}, which "
        f"{fine_percent(rate)} have. Left out {n_lost:,} of {counted(len(weights), 'case')}, which "
        "ended earlier without it. The others are weighted to stand for them."
    )
    if n_more := int((weights == 0).sum()) - n_lost:
        text += f" Left out {n_more:,} more, from periods or groups in which too few reach that."
    if n_late := int((cases.has_event & ~is_positive).sum()):
        text += f" Negative, since they came later: {counted(n_late, 'event')}."
    return Note(text)
