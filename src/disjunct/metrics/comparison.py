"""Paired comparisons on cross-validation folds, and ranks."""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

from disjunct._arrays import Floats

ALPHA, ONE_POINT = 0.05, 0.01
RANKED = ("unpruned", "random_over", "smote", "smote_enn", "smote_tomek")  # by the paper


class Difference(NamedTuple):
    mean: float
    low: float
    high: float
    p: float


def corrected_difference(differences: Floats, test_to_training: float) -> Difference:
    """The mean, its 95% interval and a two-sided p-value.

    Folds share training rows, so their results are correlated and the usual standard error is
    too small. Nadeau and Bengio's correction adds the ratio of test to training rows to 1 / n.
    """
    differences = differences[~np.isnan(differences)]
    count = len(differences)
    if count < 2:
        return Difference(float(differences[0]) if count else np.nan, np.nan, np.nan, 1.0)
    mean = float(differences.mean())
    error = float(np.sqrt(differences.var(ddof=1) * (1 / count + test_to_training)))
    radius = error * float(stdtrit(count - 1, 1 - ALPHA / 2))
    # Equal differences in every fold leave t undefined; a sign test still applies.
    sign_test = min(1.0, 2.0 ** (1 - count)) if abs(mean) > 1e-12 else 1.0
    p = 2 * float(stdtr(count - 1, -abs(mean) / error)) if error > 1e-12 else sign_test
    return Difference(mean, mean - radius, mean + radius, p)


def widened(
    low: float | None, high: float | None, n_folds: int, n_open: int
) -> tuple[float | None, float | None]:
    """A 95% interval that excludes zero just where Holm's adjustment shows a difference.

    `n_open` counts the comparisons in which it shows none.
    """
    if low is None or high is None or n_folds < 2 or np.isnan(low):
        return None, None
    wide, plain = (float(stdtrit(n_folds - 1, 1 - ALPHA / 2 / n)) for n in (max(1, n_open), 1))
    extra = (high - low) / 2 * (wide / plain - 1)
    low, high = low - extra, high + extra
    # An end just across zero must not print as 0.0.
    return (min(low, -0.001), max(high, 0.001)) if low < 0 < high else (low, high)


def holm(p_values: dict[str, float]) -> dict[str, float]:
    """Holm's adjustment, which holds the chance of any false claim at the stated level."""
    adjusted, highest = {}, 0.0
    for done, name in enumerate(sorted(p_values, key=p_values.__getitem__)):
        highest = adjusted[name] = max(highest, min(1.0, (len(p_values) - done) * p_values[name]))
    return {name: adjusted[name] for name in p_values}


def paper_ranks(means: dict[str, float | None], higher_is_better: bool) -> dict[str, int]:
    """The paper's ranking: 1 is all within a point of the best, and 2 the same among the rest."""
    sign = 1 if higher_is_better else -1
    left = {
        name: sign * mean for name, mean in means.items() if name in RANKED and mean is not None
    }
    ranks: dict[str, int] = {}
    for rank in (1, 2):
        best = max(left.values(), default=0.0)
        ranks |= {name: rank for name, mean in left.items() if best - mean <= ONE_POINT + 1e-12}
        left = {name: mean for name, mean in left.items() if name not in ranks}
    return ranks
