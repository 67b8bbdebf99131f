"""Error Concentration: how far a tree's errors gather in its small disjuncts."""

import numpy as np
from numpy.typing import ArrayLike

from disjunct._arrays import Flags, Floats
from disjunct.errors import DisjunctError
from disjunct.metrics.ranking import Curve, area, roc_curve


def error_concentration_curve(sizes: ArrayLike, correct: ArrayLike) -> Curve:
    """Trace the errors against the correct rows, from the smallest disjunct to the largest.

    Parameters
    ----------
    sizes : array-like of shape (n_rows,)
        For each test row, the size of its disjunct: the training weight that its leaf
        classifies correctly. Equal sizes form one step.
    correct : array-like of bool, of shape (n_rows,)
        Whether each test row was classified correctly.

    Returns
    -------
    correct_share, error_share : ndarray
        The cumulative shares of the correct rows (x) and of the errors (y), from 0 to 1.
        One of them is NaN if there are no correct rows, or no errors.

    Examples
    --------
    >>> x, y = error_concentration_curve([1, 1, 5, 9], [False, True, False, True])
    >>> x.tolist(), y.tolist()
    ([0.0, 0.5, 0.5, 1.0], [0.0, 0.5, 1.0, 1.0])
    """
    sizes, correct = np.asarray(sizes, np.float64), np.asarray(correct)
    if sizes.ndim != 1 or sizes.shape != correct.shape or len(sizes) == 0:
        raise DisjunctError(
            f"sizes has shape {sizes.shape} and correct has {correct.shape}. "
            "Give one entry per test row in each."
        )
    if not np.isfinite(sizes).all() or (correct != correct.astype(bool)).any():
        raise DisjunctError("sizes must be finite numbers, and correct must be true or false.")
    return weighted_concentration_curve(sizes, correct.astype(bool), None)


def error_concentration(sizes: ArrayLike, correct: ArrayLike) -> float:
    """Measure how far the errors gather in small disjuncts.

    Parameters
    ----------
    sizes : array-like of shape (n_rows,)
        For each test row, the size of its disjunct.
    correct : array-like of bool, of shape (n_rows,)
        Whether each test row was classified correctly.

    Returns
    -------
    float
        1 if the smallest disjuncts make every error, 0 if size says nothing, and -1 if the
        largest do. NaN if there are no errors, or no correct rows.

    Examples
    --------
    >>> error_concentration([1, 2, 30, 40], [False, False, True, True])
    1.0
    """
    return 2 * area(error_concentration_curve(sizes, correct)) - 1


def weighted_concentration_curve(sizes: Floats, correct: Flags, weights: Floats | None) -> Curve:
    # Rounding keeps sums of fractional weights equal when only their order of addition differs.
    return roc_curve(~correct, -sizes.round(9), weights)


def weighted_concentration(sizes: Floats, correct: Flags, weights: Floats | None) -> float:
    return 2 * area(weighted_concentration_curve(sizes, correct, weights)) - 1
