"""The rule search's kernels, written plainly. This imports nothing from the package."""

from decimal import ROUND_FLOOR, Decimal

import numpy as np

GAP, MOST_LISTED = 63, 6


def bin_of(value, edges):
    return GAP if np.isnan(value) else sum(edge <= value for edge in edges) - 1


def meets(cells, tests):
    """`cells` is [row, column], and a test is a column with the mask of its bins that pass."""
    return np.array([all(mask >> int(row[c]) & 1 for c, mask in tests) for row in cells])


def fewest_digits(low, high):
    """Of the numbers above `low` and at most `high`, the largest power of ten that divides one."""
    for power in range(22, -23, -1):
        step = Decimal(10) ** power
        if float((Decimal(repr(high)) / step).to_integral_value(ROUND_FLOOR) * step) > low:
            return power
    return None


def conditions(bins, is_nominal, g, h, mean):
    """Each set of bins that one column offers on these rows, and the levels that it pays for."""
    known = sorted(set(bins) - {GAP})
    if is_nominal:
        known.sort(key=lambda b: (g - mean * h)[bins == b].sum() / (h[bins == b].sum() + 2))
    has_gaps = GAP in bins
    if has_gaps and known:
        yield from (({GAP}, 0), (set(known), 0))
    for order in (known, known[::-1]) if is_nominal else (known,):
        for length in range(1, min(len(known), MOST_LISTED + 1 if is_nominal else 99)):
            for chosen in (set(order[:length]), set(order[length:])):
                yield chosen, (length - 1) * is_nominal
                if has_gaps:
                    yield chosen | {GAP}, (length - 1) * is_nominal


def keeps_direction(chosen, known, direction, raises):
    """Whether the risk that a condition adds only ever moves with the column's direction."""
    added = [(1 if raises else -1) * (each in chosen) for each in known]
    return all(direction * step >= 0 for step in np.diff(added))


def best_merits(cells, nominal, g, h, parent, ridge, directions=None):
    """The best chi-square of the parent and one more condition: to raise the odds, and to lower."""
    inside, best = meets(cells, parent), [-np.inf, -np.inf]
    for column, (bins, is_nominal) in enumerate(zip(cells.T, nominal, strict=True)):
        offered = conditions(bins[inside], is_nominal, g[inside], h[inside], g.sum() / h.sum())
        for chosen, listed in offered:
            rows = inside & np.isin(bins, list(chosen))
            share = h[rows].sum() / h.sum()
            excess = g[rows].sum() - share * g.sum()
            known = sorted(set(bins) - {GAP})
            if directions and not keeps_direction(chosen, known, directions[column], excess >= 0):
                continue
            merit = excess**2 / (h[rows].sum() * (1 - share) + ridge)
            merit -= listed * np.log(max(1, len(set(bins) - {GAP})))
            best[int(excess < 0)] = max(best[int(excess < 0)], merit)
    return best


def best_priced(cells, nominal, g, h, price, noise, most):
    """The most that one condition earns at a price for each row."""
    best = -np.inf
    for bins, is_nominal in zip(cells.T, nominal, strict=True):
        for chosen, listed in conditions(bins, is_nominal, g, h, g.sum() / h.sum()):
            rows = np.isin(bins, list(chosen))
            if (size := h[rows].sum()) <= most:
                charge = listed * np.log(len(set(bins) - {GAP})) * noise**2
                best = max(best, g[rows].sum() - price * size - noise * size**0.5 - charge)
    return best
