"""What ten times the size costs: in rows, columns and levels, and on awkward shapes."""

import argparse
import warnings
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits
from timing import heading, race, row
from workloads import synthetic

import disjunct


def duplicates(n):
    X, y = synthetic(n, 8)
    common = np.random.default_rng(0).integers(20, size=n * 9 // 10)
    X[: len(common)] = X[common]
    return X, y


def gaps(n):
    X, y = synthetic(n, 8)
    X[np.random.default_rng(0).random(X.shape) < 0.3] = np.nan
    return X, y


def one_in_ten_thousand(n):
    X, y = synthetic(n, 8)
    y[np.flatnonzero(y)[max(2, n // 10_000) :]] = 0
    return X, y


def levels(n, count):
    X, y = synthetic(n, 8)
    X[:, 0] = np.random.default_rng(0).integers(count, size=n)
    return X, y


def shapes(scale):
    """Each shape's name, how to make it, the smaller size, and its nominal columns."""
    return [
        ("rows, 20 columns", partial(synthetic, d=20), 100_000 // scale, None),
        ("columns, 5,000 rows", partial(synthetic, 5_000), 200 // scale, None),
        ("levels in one column", partial(levels, 100_000 // scale), 1_000 // scale, [0]),
        ("rows, 90% duplicates", duplicates, 20_000 // scale, None),
        ("rows, 30% missing", gaps, 10_000 // scale, None),
        ("rows, one positive in 10,000", one_in_ten_thousand, 50_000 // scale, None),
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a tenth of the sizes")
    scale = 10 if parser.parse_args().quick else 1
    warnings.simplefilter("ignore")
    disjunct.run_study(*synthetic(500, 8), "paper", repeats=1)  # loads the kernels
    heading("Job", "What grows tenfold", "From", "Small", "Large", "Time", "Memory")
    for job in (disjunct.C45Classifier, disjunct.SMOTEENN):
        for place, (name, make, size, nominal) in enumerate(shapes(scale)):
            if job is disjunct.SMOTEENN and place == 0:  # dense search in 20 columns is quadratic
                size //= 10
            with threadpool_limits(1):
                small, large = race(
                    *(partial(job(nominal=nominal).fit, *make(n)) for n in (size, 10 * size))
                )
            growth = large.seconds / small.seconds, large.megabytes / max(small.megabytes, 1)
            row(job.__name__, name, f"{size:,}", small, large, *(f"{each:.1f}x" for each in growth))
