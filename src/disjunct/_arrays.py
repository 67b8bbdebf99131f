"""Array types, declared once."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]  # float64
Singles = NDArray[np.float32]
Ints = NDArray[np.signedinteger[Any]]
Flags = NDArray[np.bool_]
Array = NDArray[Any]
