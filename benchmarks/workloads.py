"""The tables that the benchmarks run on."""

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification

from disjunct import load_dataset


def synthetic(n, d):
    X, y = make_classification(
        n, d, n_informative=d // 2, weights=[0.95], flip_y=0.01, random_state=0
    )
    return (X - X.mean(axis=0)) / X.std(axis=0), y


def satimage():
    X, y = load_dataset("satimage")
    return np.ascontiguousarray(X.to_numpy(), np.float64), y


def mixed(n, d):
    """(Frame, y, the same encoded and imputed for a peer, the positions of the text columns).

    A quarter of the columns are binned into 8 text levels, and three have 5% of their cells blank.
    """
    X, y = synthetic(n, d)
    text = list(range(d // 4))
    for column in text:
        X[:, column] = np.digitize(X[:, column], np.quantile(X[:, column], np.arange(1, 8) / 8))
    frame = pd.DataFrame(X.copy()).add_prefix("x")
    for column in text:
        frame[f"x{column}"] = "level " + frame[f"x{column}"].astype(int).astype(str)
    random = np.random.default_rng(0)
    for column in (0, d // 2, d - 1):
        blank = random.random(n) < 0.05
        frame.loc[blank, f"x{column}"] = None
        X[blank, column] = 0.0
    return frame, y, X, text
