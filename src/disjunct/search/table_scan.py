"""Find the best next term of one column's table, from its sums of gradients and hessians by bin."""

import numpy as np

from disjunct._arrays import Flags, Floats, Ints
from disjunct._jit import helper, kernel
from disjunct.search.bins import N_BINS, OTHER_BIN
from disjunct.search.scan import LEVEL_SHRINKAGE, MOST_LISTED_LEVELS
from disjunct.search.terms import RIDGE

MOST_BANDS = 5  # of ordinary values; a gap and each special code may have one more
LEAST_ROWS = 5  # on either side of a term; fewer could not be audited
PER_LEVEL_PENALTY = 0.7  # the chi-square that the best split of levels gains by chance, for each


@kernel
def best_term(
    by_bin: Floats,
    ridges: Floats,
    penalties: Floats,
    basis: Floats,
    gradients: Floats,
    hessians: Floats,
) -> tuple[int, int, float]:
    """The term with the best score test less its penalty, given the `basis[feature, bin]`.

    Returns its index, or -1 if there is none; its sign; and that worth.
    """
    # Gram-Schmidt, with the hessians as weights. The gradients lose their part along the basis too,
    # since the ridge keeps the table's own terms from taking up all of it.
    units = basis.copy()
    residuals = gradients.copy()
    ones = np.ones(N_BINS)
    for row in range(len(units)):
        unit = units[row]
        for earlier in range(row):
            overlap = _product(unit, units[earlier], hessians)
            for index in range(N_BINS):
                unit[index] -= overlap * units[earlier, index]
        length = np.sqrt(_product(unit, unit, hessians) + 1e-9)
        for index in range(N_BINS):
            unit[index] /= length
        along = _product(unit, gradients, ones)
        for index in range(N_BINS):
            residuals[index] -= along * unit[index] * hessians[index]

    best = -1
    best_sign = 0
    best_worth = -np.inf
    for term in range(len(by_bin)):
        score = _product(by_bin[term], residuals, ones)
        penalty = penalties[term, 1 if score > 0 else 0]
        if penalty == np.inf:
            continue
        variance = _product(by_bin[term], by_bin[term], hessians)
        for row in range(len(units)):
            variance -= _product(by_bin[term], units[row], hessians) ** 2
        worth = score * score / (max(variance, 0.0) + ridges[term]) - penalty
        if worth > best_worth:
            best = term
            best_sign = 1 if score > 0 else -1
            best_worth = worth
    return best, best_sign, best_worth


@kernel
def best_levels(
    bands: Ints, counts: Floats, n_levels: int, gradients: Floats, hessians: Floats
) -> tuple[Floats, int, float, float]:
    """The few levels that differ most from the rest of their band, which is -1 for no band.

    Returns 1 for each of their bins; their sign, or 0 if there are none; their worth; and the
    penalty that it is net of.
    """
    best = np.zeros(N_BINS)
    best_sign = 0
    best_worth = -np.inf
    best_penalty = 0.0
    chosen = np.zeros(N_BINS)
    is_left = np.zeros(N_BINS, np.bool_)
    for band in range(MOST_BANDS):
        band_gradient = 0.0
        band_hessian = 1e-9
        band_rows = 0.0
        band_levels = 0
        for index in range(N_BINS):
            if bands[index] == band and counts[index] > 0:
                band_gradient += gradients[index]
                band_hessian += hessians[index]
                band_rows += counts[index]
                band_levels += 1 if index < OTHER_BIN else n_levels - OTHER_BIN
        mean = band_gradient / band_hessian

        for sign in (1, -1):
            for index in range(N_BINS):
                chosen[index] = 0.0
                is_left[index] = bands[index] == band and counts[index] > 0
            excess = 0.0
            hessian = 0.0
            rows = 0.0
            log_choices = 0.0
            for n_chosen in range(min(MOST_LISTED_LEVELS, band_levels // 2)):
                level = _furthest_level(is_left, sign, mean, gradients, hessians)
                if level < 0:
                    break
                chosen[level] = 1.0
                is_left[level] = False
                excess += gradients[level] - mean * hessians[level]
                hessian += hessians[level]
                rows += counts[level]
                log_choices += np.log((band_levels - n_chosen) / (n_chosen + 1))

                # Chance gains no more than either of these.
                penalty = min(2 * log_choices, PER_LEVEL_PENALTY * (band_levels - 2))
                worth = excess**2 / (hessian * (1 - hessian / band_hessian) + RIDGE) - penalty
                is_large = min(rows, band_rows - rows) >= min(LEAST_ROWS, band_rows / 4)
                if is_large and worth > best_worth:
                    for index in range(N_BINS):
                        best[index] = chosen[index]
                    best_sign = sign
                    best_worth = worth
                    best_penalty = penalty
    return best, best_sign, best_worth, best_penalty


@helper
def _furthest_level(
    is_left: Flags, sign: int, mean: float, gradients: Floats, hessians: Floats
) -> int:
    """The one that strays furthest from the mean in this direction, or -1 if none does."""
    level = -1
    furthest = 0.0
    for index in range(OTHER_BIN):
        excess = gradients[index] - mean * hessians[index]
        straying = sign * excess / (hessians[index] + LEVEL_SHRINKAGE)
        if is_left[index] and straying > furthest:
            level = index
            furthest = straying
    return level


@helper
def _product(first: Floats, second: Floats, weights: Floats) -> float:
    total = 0.0
    for index in range(N_BINS):
        total += first[index] * second[index] * weights[index]
    return total
