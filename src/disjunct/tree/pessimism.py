"""C4.5's pessimistic estimate of a leaf's errors."""

import math

from disjunct._arrays import Floats
from disjunct._jit import helper

# C4.5 interpolates its normal deviate between these (confidence, z) points.
CONFIDENCES = (0, 0.001, 0.005, 0.01, 0.05, 0.10, 0.20, 0.40, 1)
DEVIATES = (4.0, 3.09, 2.58, 2.33, 1.65, 1.28, 0.84, 0.25, 0)


@helper
def _upper_limit(total: float, errors: float, z: float) -> float:
    if errors + 0.5 >= total:
        return 0.67 * (total - errors)
    f = errors + 0.5
    root = math.sqrt(z * z * (f * (1 - f / total) + z * z / 4))
    return total * (f + z * z / 2 + root) / (total + z * z) - errors


@helper
def leaf_estimate(weights: Floats, confidence: float, z: float) -> float:
    """The errors that a leaf with these class weights is expected to make."""
    total, heaviest = 0.0, 0.0
    for k in range(len(weights)):
        total += weights[k]
        heaviest = max(heaviest, weights[k])
    errors = total - heaviest
    if errors >= 0.9999:
        return errors + _upper_limit(total, errors, z)
    if total == 0:
        return 0.0
    flawless: float = total * (1 - confidence ** (1 / total))
    if errors < 1e-6:
        return errors + flawless
    return errors + flawless + errors * (_upper_limit(total, 1.0, z) - flawless)
