"""Array types, declared once."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
Ints = NDArray[np.signedinteger[Any]]
Flags = NDArray[np.bool_]
Array = NDArray[Any]


def plain(values: Any, dtype: type = np.float64) -> Array:
    """A contiguous, writable array: Numba compiles another copy for any other layout."""
    return np.require(values, dtype, ["C", "W", "E"])
