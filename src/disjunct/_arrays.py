"""Array types, declared once, and two helpers that go with them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]  # float64
Singles = NDArray[np.float32]
Ints = NDArray[np.signedinteger[Any]]
Flags = NDArray[np.bool_]
Array = NDArray[Any]


def none_if_nan(figure: float) -> float | None:
    """Arrays mark an undefined figure with NaN, and records with None."""
    return None if figure != figure else float(figure)


def sums_by(indices: Ints, weights: Floats | None, size: int = 0) -> Floats:
    """The total weight at each index. `np.bincount` is typed as if it always gave whole numbers."""
    return np.asarray(np.bincount(indices, weights, size), np.float64)
