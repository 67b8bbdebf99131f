"""A float32 stands for the shortest decimal that gives it: 0.3, and not 0.30000001."""

import numpy as np

from disjunct._arrays import Array, Floats, Singles
from disjunct._jit import kernel

_POWERS = 10.0 ** np.arange(23)  # all that a double holds exactly


def as_doubles(numbers: Array) -> Floats:
    if numbers.dtype == np.float16:
        return numbers.astype(str).astype(np.float64)
    if numbers.dtype != np.float32:
        return np.asarray(numbers, np.float64)
    singles = np.array(numbers, order="C").ravel()
    doubles = np.empty(len(singles))
    _shorten(singles, _POWERS, doubles)
    if (extreme := np.isnan(doubles) & ~np.isnan(singles)).any():
        doubles[extreme] = singles[extreme].astype(str).astype(np.float64)
    return doubles.reshape(numbers.shape)


@kernel
def _shorten(singles: Singles, powers: Floats, doubles: Floats) -> None:
    """Numbers too large or too small for `powers` are left NaN."""
    for place in range(len(singles)):
        value = float(singles[place])
        doubles[place] = value if value == 0 else np.nan
        if 1e-13 < abs(value) < 1e21:
            first = 5 - int(np.floor(np.log10(abs(value))))  # six digits never mislead
            for decimals in range(first, first + 4):
                scale = powers[abs(decimals)]
                short = (
                    np.rint(value * scale) / scale
                    if decimals > 0
                    else np.rint(value / scale) * scale
                )
                if np.float32(short) == singles[place]:
                    doubles[place] = short
                    break
