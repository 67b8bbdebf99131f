"""Random numbers for drawing rows, which no user's table can have been made from."""

import numpy as np


def random_for(purpose: str, seed: int = 0) -> "np.random.Generator":
    """Many a table has a column or a label from `default_rng(0)`.

    A sample that was drawn with those very numbers would make that noise look like a cause.
    """
    return np.random.default_rng([*purpose.encode(), seed])
