"""Find the two best conditions on one column, from its histogram.

The bins are put in order: numbers by value, and levels by their mean gradient. A condition is a
run of bins from one end of that order, or all bins but such a run, with or without the missing
values. With the bins a, b and c, the runs {a} and {a, b} give these:

    {a}   {b, c}   {a, missing}   {b, c, missing}   {a, b}   {c}   {a, b, missing}   {c, missing}

A special code is in no run, and is a condition by itself.

Two are kept. The first best raises the odds of the positive class. The second best lowers them
or, where rows have a price, earns most at that price.
"""

from typing import Any, NamedTuple

import numpy as np

from disjunct._arrays import Array, Ints
from disjunct._jit import helper
from disjunct.additive.bins import MISSING_BIN, MISSING_MASK, OTHER_BIN, Bins
from disjunct.policy.constraints import AVERAGE, LOWERS, RAISES, WORST
from disjunct.search.candidates import passes

RAISING = 0
LOWERING = 1
PRICED = 1  # takes the place of LOWERING

BEST_CONDITION = np.dtype([("gain", np.float64), ("penalty", np.float64), ("mask", np.int64)])

MOST_LISTED_LEVELS = 6  # a longer list cannot be read at a glance
FEW_LEVELS = 20
EMPTY_HESSIAN = 1e-9  # subtracting histograms leaves up to this much in a bin that has no rows
# Added to a level's hessian when levels are ordered, so that a rare one stays near the middle.
LEVEL_SHRINKAGE = 2.0


class Objective(NamedTuple):
    """What makes a conjunction good. The last three fields are for alert rules alone."""

    ridge: float = 2.0  # added to each hessian, so that a few rows cannot make a large gain
    price: float = np.nan  # per unit of hessian
    noise_penalty: float = 0.0  # per root of the hessian
    most_hessian: float = np.inf  # that a priced conjunction may cover


class Sums(NamedTuple):
    gradient: float
    hessian: float


class Allowed(NamedTuple):
    """What the policy allows on one column."""

    direction: int
    gaps: int
    lowest_bin: int  # of the ordinary values
    highest_bin: int


@helper
def penalty_scale(objective: Objective, aim: int) -> float:
    """Penalties are in chi-square units. This turns one into the units of an aim's gain."""
    if aim == PRICED and not np.isnan(objective.price):
        return objective.noise_penalty**2
    return 1.0


@helper
def scan_column(
    bins: Bins,
    column: int,
    histogram: Array,
    objective: Objective,
    total: Sums,
    order: Ints,
    best: Array,
) -> None:
    """Fill `best[aim]`. Gains are measured against the rows of `total`; `order` is scratch."""
    best[RAISING]["gain"] = -np.inf
    best[LOWERING]["gain"] = -np.inf
    has_order = bins.in_order[column]
    missing = _sums(histogram, MISSING_BIN)
    has_missing = missing.hessian > EMPTY_HESSIAN
    start = bins.ordinary[column, 0]
    stop = bins.ordinary[column, 1]
    allowed = Allowed(bins.directions[column], bins.gaps[column], start, max(start, stop - 1))

    ordinary = _sums(histogram, OTHER_BIN)
    ordinary_mask = ~MISSING_MASK
    known = ordinary
    n_filled = 0
    for index in range(bins.sizes[column]):
        sums = _sums(histogram, index)
        known = _plus(known, sums)
        if start <= index < stop:
            ordinary = _plus(ordinary, sums)
            order[n_filled] = index
            n_filled += sums.hessian > EMPTY_HESSIAN
        else:
            ordinary_mask &= ~(1 << index)
            if sums.hessian > EMPTY_HESSIAN:
                _consider(sums, 1 << index, 0.0, objective, allowed, total, best)
    if has_missing and known.hessian > EMPTY_HESSIAN:
        # Given a constant, Numba would compile `_consider` once more.
        gap_mask: Any = np.int64(MISSING_MASK)
        _consider(missing, gap_mask, 0.0, objective, allowed, total, best)
        _consider(known, ~gap_mask, 0.0, objective, allowed, total, best)

    # A run must leave some ordinary rows outside it.
    longest_run = n_filled
    if histogram[OTHER_BIN]["hessian"] <= EMPTY_HESSIAN:
        longest_run -= 1

    # A run of numbers from the top is the rest of a run from the bottom. Levels need both ends,
    # because their runs are kept short.
    n_ends = 1
    if not has_order:
        _sort_levels(histogram, order[:n_filled], total.gradient / total.hessian)
        n_ends = 2 if longest_run > 1 else 1
        longest_run = min(longest_run, MOST_LISTED_LEVELS)

    for end in range(n_ends):
        run = Sums(0.0, 0.0)
        run_mask = 0
        for position in range(longest_run):
            index = order[position if end == 0 else n_filled - 1 - position]
            run = _plus(run, _sums(histogram, index))
            if has_order:
                run_mask = ((2 << index) - 1) & ordinary_mask  # the empty bins before it too
                penalty = 0.0
            else:
                run_mask |= 1 << index
                penalty = listing_penalty(bins.n_levels[column], position + 1)
            rest = Sums(ordinary.gradient - run.gradient, ordinary.hessian - run.hessian)
            rest_mask = ordinary_mask & ~run_mask

            _consider(run, run_mask, penalty, objective, allowed, total, best)
            _consider(rest, rest_mask, penalty, objective, allowed, total, best)
            if has_missing or allowed.gaps == WORST:
                mask = run_mask | MISSING_MASK
                _consider(_plus(run, missing), mask, penalty, objective, allowed, total, best)
                mask = rest_mask | MISSING_MASK
                _consider(_plus(rest, missing), mask, penalty, objective, allowed, total, best)


@helper
def listing_penalty(n_levels: int, n_listed: int) -> float:
    """For the choice of these among so many levels, in chi-square units.

    Up to a few dozen levels, one of them is chosen as freely as a cut among numbers is.
    """
    penalty = (n_listed - 1) * np.log(n_levels)
    if n_levels > FEW_LEVELS:
        penalty += 2 * n_listed * np.log(n_levels / FEW_LEVELS)
    return float(penalty)


@helper
def _consider(
    sums: Sums,
    mask: int,
    penalty: float,
    objective: Objective,
    allowed: Allowed,
    total: Sums,
    best: Array,
) -> None:
    """Keep a condition for each aim at which it is the best so far."""
    is_priced = not np.isnan(objective.price)

    # The score test of these rows against the others: chi-square = excess ** 2 / variance.
    share = sums.hessian * (1 / total.hessian)
    excess = sums.gradient - share * total.gradient
    variance = sums.hessian * (1 - share) + objective.ridge
    aim = LOWERING if excess < 0 else RAISING
    is_best = excess * excess > (best[aim]["gain"] + penalty) * variance  # spares a division
    is_sought = aim == RAISING or not is_priced
    if is_best and is_sought and _allows(allowed, mask, RAISES if aim == RAISING else LOWERS):
        _keep(best, aim, excess * excess / variance - penalty, penalty, mask)

    if is_priced and EMPTY_HESSIAN < sums.hessian <= objective.most_hessian:
        profit = sums.gradient - objective.price * sums.hessian
        noise = objective.noise_penalty * np.sqrt(sums.hessian)
        gain = profit - noise - penalty * penalty_scale(objective, PRICED)
        if gain > best[PRICED]["gain"] and _allows(allowed, mask, RAISES):
            _keep(best, PRICED, gain, penalty, mask)


@helper
def _allows(allowed: Allowed, mask: int, sign: int) -> bool:
    """Whether a rule of this sign may have the condition. `Constraints.allowed_signs` agrees."""
    rise = passes(mask, allowed.highest_bin) - passes(mask, allowed.lowest_bin)
    if rise * sign * allowed.direction < 0:
        return False
    takes_gaps = passes(mask, MISSING_BIN) == 1
    if allowed.gaps == WORST:
        return takes_gaps == (sign == RAISES)
    return not (allowed.gaps == AVERAGE and takes_gaps)


@helper
def _keep(best: Array, aim: int, gain: float, penalty: float, mask: int) -> None:
    best[aim]["gain"] = gain
    best[aim]["penalty"] = penalty
    best[aim]["mask"] = mask


@helper
def _sort_levels(histogram: Array, order: Ints, overall_mean: float) -> None:
    """An insertion sort by shrunk mean gradient, lowest first."""
    for end in range(1, len(order)):
        level = order[end]
        sums = _sums(histogram, level)
        key = (sums.gradient - overall_mean * sums.hessian) / (sums.hessian + LEVEL_SHRINKAGE)
        position = end
        while position > 0:
            before = _sums(histogram, order[position - 1])
            excess = before.gradient - overall_mean * before.hessian
            if excess <= key * (before.hessian + LEVEL_SHRINKAGE):
                break
            order[position] = order[position - 1]
            position -= 1
        order[position] = level


@helper
def _sums(histogram: Array, index: int) -> Sums:
    return Sums(histogram[index]["gradient"], histogram[index]["hessian"])


@helper
def _plus(first: Sums, second: Sums) -> Sums:
    return Sums(first.gradient + second.gradient, first.hessian + second.hessian)
