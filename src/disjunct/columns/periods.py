"""Whether a column's values, or what they say of the outcome, change from period to period."""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from disjunct._arrays import Floats, Ints, none_if_nan, sums_by
from disjunct.assess import limits
from disjunct.columns.bins import Binned
from disjunct.columns.records import Period
from disjunct.columns.strength import (
    Parts,
    auc_by_weights,
    chi_square_of,
    design_effect_of,
    shrunk_weights,
)
from disjunct.errors import DisjunctError
from disjunct.metrics.evidence import design_effect_of_bins
from disjunct.metrics.shares import stability_index
from disjunct.models.training import Weighing
from disjunct.table.problem import Problem
from disjunct.table.schema import SECONDS_PER_DAY
from disjunct.table.splits import blocks_in_time

MOST_PERIODS = 12
RARE_ROWS_A_PERIOD = 100  # which give an AUC to about 3 points
ALPHA = 0.05  # that a steady table gets a remark of one kind on any of its columns
LEAST_INFORMATION = 0.02  # the value from which lenders call a column weak, and not useless
LEAST_VARIANCE = 2.0  # of a bin's positives in a period, for a chi-square to hold
FITTING_STEPS = 20  # of iterative proportional fitting, which needs about five


class Periods(NamedTuple):
    names: list[str]
    parts: Parts
    rows: Floats  # [period]


class Stability(NamedTuple):
    periods: list[Period]
    notes: list[str]


def periods_of(problem: Problem) -> Periods | None:
    """Of about equal size. They keep months whole, or days where there are too few months."""
    time = problem.splitter.time_column
    times = problem.splitter.times
    if time is None or times is None:
        return None
    evidence = Weighing.of(problem.table, problem.splitter).by_case
    n_rare = np.bincount(evidence.labels).min()
    n_periods = int(np.clip(n_rare // RARE_ROWS_A_PERIOD, 2, MOST_PERIODS))
    units = [times]
    if time.is_date:
        days = np.floor(times / SECONDS_PER_DAY)
        months = days.astype("datetime64[D]").astype("datetime64[M]").astype(np.float64)
        units = [months, days, times]
    unit = next((each for each in units if len(np.unique(each)) >= min(n_periods, 3)), times)
    numbers = blocks_in_time(unit, n_periods)
    if not numbers.any():
        raise DisjunctError(
            f"The time column {time.name!r} has just one value.", "Give {time} a finer column."
        )
    if time.is_date and unit is not times:
        times = days * SECONDS_PER_DAY
    names = []
    for number in range(numbers.max() + 1):
        own = times[numbers == number]
        names.append(" to ".join(dict.fromkeys(map(time.show, (own.min(), own.max())))))
    return Periods(names, Parts(evidence, numbers), sums_by(numbers, problem.stands_for))


def stability_of(binned: Binned, periods: Periods, information: float, n_columns: int) -> Stability:
    """`information` is the column's value over all periods."""
    evidence = periods.parts.evidence
    counts = periods.parts.counts(binned.bins)
    whole = counts.sum(axis=0)
    design_effect = design_effect_of(binned.bins, evidence)
    aucs = [auc_by_weights(own, shrunk_weights(whole - own, design_effect)) for own in counts]

    mixes = _mixes(binned.bins, periods.parts, len(binned.names))
    is_filled = mixes.sum(axis=0) > 0
    indices = [max(0.0, stability_index(own[is_filled], mixes[0, is_filled])) for own in mixes[1:]]
    gaps = mixes[:, -1] / mixes.sum(axis=1)
    rows = periods.rows.round().astype(np.int64).tolist()
    figures = zip(periods.names, rows, gaps.tolist(), [None, *indices], aucs, strict=True)
    found = [Period(name, n, gap, index, none_if_nan(auc)) for name, n, gap, index, auc in figures]

    alpha = ALPHA / n_columns
    notes = []
    moved = 1 + int(np.argmax(indices))
    if indices[moved - 1] >= limits.STABILITY_INDEX and _has_moved(mixes, moved, alpha):
        notes.append(f"Its values have shifted, most in {periods.names[moved]}.")
    changed = _period_of_change(counts / design_effect, information, alpha)
    if changed is not None:
        notes.append(f"Its effect is not steady, least of all in {periods.names[changed]}.")
    return Stability(found, notes)


def _mixes(bins: Ints, parts: Parts, n_bins: int) -> Floats:
    """[period, bin]: the population's mix, in as many independent rows as it is worth."""
    evidence = parts.evidence
    cells = parts.numbers * n_bins + bins
    sums = sums_by(cells, evidence.weights, (parts.numbers.max() + 1) * n_bins).reshape(-1, n_bins)
    squares = sums_by(parts.numbers, evidence.weights**2)
    alike = design_effect_of_bins(bins, evidence.weights, evidence.clusters)
    return np.asarray(sums * (sums.sum(axis=1) / squares / alike)[:, None])


def _has_moved(mixes: Floats, period: int, alpha: float) -> bool:
    chi_square, freedom = chi_square_of(mixes[[0, period]])
    return bool(chdtrc(freedom, chi_square) < alpha / (len(mixes) - 1))


def _period_of_change(counts: Floats, information: float, alpha: float) -> int | None:
    """The one that strays most, if any or all stray beyond chance and by enough to act on.

    The excess of a chi-square, over the variance of the positives, is on the scale of an
    information value. An effect that is halved strays by a quarter of its own.
    """
    expected = _with_steady_effect(counts)
    variances = expected.prod(axis=1) / expected.sum(axis=1).clip(1e-300)
    counted = variances >= LEAST_VARIANCE
    variances = np.where(counted, variances, np.inf)
    chi_squares = ((counts[:, 1] - expected[:, 1]) ** 2 / variances).sum(axis=1)
    freedom = (counted.sum(axis=1) - 1).clip(1)
    sizes = np.where(counted, variances, 0).sum(axis=1).clip(1)

    # Each period by itself, and last all of them together.
    all_freedom = max(1, freedom.sum() - (counted.any(axis=0).sum() - 1))
    excesses = np.append(chi_squares - freedom, chi_squares.sum() - all_freedom)
    chances = chdtrc(np.append(freedom, all_freedom), np.append(chi_squares, chi_squares.sum()))
    alphas = np.append(np.full(len(counts), alpha / len(counts)), alpha) / 2
    least = max(LEAST_INFORMATION, (1 - limits.KEPT_EFFECT) ** 2 * information)
    has_changed = (chances < alphas) & (excesses / np.append(sizes, sizes.sum()) >= least)
    return int(excesses[:-1].argmax()) if has_changed.any() else None


def _with_steady_effect(counts: Floats) -> Floats:
    """The counts if each bin kept its odds against the others, whatever a period's base rate."""
    expected = np.ones_like(counts)
    for _ in range(FITTING_STEPS):
        for axis in range(counts.ndim):
            sums = expected.sum(axis=axis, keepdims=True).clip(1e-300)
            expected *= counts.sum(axis=axis, keepdims=True) / sums
    return expected
