"""What a card costs as its table or its options grow, and to score one row. On one thread."""

import argparse
import os
import subprocess
import sys
import warnings
from functools import partial
from pathlib import Path
from statistics import median
from unittest.mock import patch

import pandas as pd
from lightgbm import LGBMClassifier
from threadpoolctl import threadpool_limits
from timing import against, heading, race, row
from workloads import mixed, synthetic

from disjunct import ScorecardClassifier, TreatmentClassifier, load_dataset, run_study
from disjunct.study import plan

N_CALLS = 300


def print_ratio(job, ours, peer, theirs, most):
    ratio = ours / theirs
    target = against(f"{most}x", ratio <= most)
    row(job, f"{ours:.3g} s", peer, f"{theirs:.3g} s", f"{ratio:.2f}", target)


def compare(job, ours, peer, theirs, most):
    our_cost, their_cost = race(ours, theirs)
    print_ratio(job, our_cost.seconds, peer, their_cost.seconds, most)


def fit(X, y, **settings):
    return partial(ScorecardClassifier(**settings).fit, X, y)


def growth():
    wide, narrow = (fit(*synthetic(10_000, d)) for d in (200, 20))
    compare("A card of synthetic(10,000, 200)", wide, "20 columns", narrow, 10)

    X, y = synthetic(10_000, 20)
    X = pd.DataFrame(X).add_prefix("x")
    signs = X.corrwith(pd.Series(y))
    columns = {name: {"direction": "up" if signs[name] > 0 else "down"} for name in X}
    steered = fit(X, y, policy={"columns": columns})
    compare("A card under a policy, with its cost", steered, "A plain card", fit(X, y), 1.3)

    study = partial(run_study, X, y, ["scorecard"], folds=5, n_jobs=1)

    def with_one_size():
        with patch.object(plan, "OTHER_SIZES", ()):
            study()

    compare("A study's cards of four sizes", study, "Of one size", with_one_size, 1.3)


def score_often(model, one_row):
    for _ in range(N_CALLS):
        model.predict_proba(one_row)


def one_row():
    matrix, labels = synthetic(5_000, 20)
    tables = {
        "an array": (matrix, labels),
        "a pandas frame of numbers": (pd.DataFrame(matrix).add_prefix("x"), labels),
        "mixed, in pandas": mixed(5_000, 20)[:2],
        "german, in pandas": load_dataset("german", library="pandas"),
    }
    for name, (X, y) in tables.items():
        encoded = X
        if isinstance(X, pd.DataFrame):
            encoded = X.astype(dict.fromkeys(X.select_dtypes(exclude="number").columns, "category"))
        peer = LGBMClassifier(n_jobs=1, verbose=-1).fit(encoded, y)
        theirs = partial(score_often, peer, encoded[:1])
        for treatment in ("scorecard", "pruned"):
            ours = partial(score_often, TreatmentClassifier(treatment).fit(X, y), X[:1])
            compare(f"{N_CALLS} single rows of {name}, {treatment}", ours, "LightGBM", theirs, 1)


def warm_fit_seconds(n, d, **environment):
    """In a process of its own, which may have another version."""
    code = (
        "from disjunct import ScorecardClassifier; from timing import race; import workloads;"
        f"X, y = workloads.synthetic({n}, {d});"
        "print(race(lambda: ScorecardClassifier().fit(X, y), rounds=1)[0].seconds)"
    )
    command = [sys.executable, "-W", "ignore", "-c", code]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"} | environment
    return float(subprocess.check_output(command, cwd=Path(__file__).parent, env=environment))


def small_tables(checkout):
    for n, d, most in ((2_000, 20, 1), (300, 130, 2)):
        runs = [
            (warm_fit_seconds(n, d), warm_fit_seconds(n, d, PYTHONPATH=str(checkout / "src")))
            for _ in range(3)
        ]
        ours, theirs = map(median, zip(*runs, strict=True))
        print_ratio(f"A card of synthetic({n:,}, {d})", ours, "The earlier version", theirs, most)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="only single rows")
    parser.add_argument("--earlier", type=Path, help="another version's checkout, to race with")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    heading("Job", "disjunct", "Against", "Its cost", "Times as long", "Target")
    with threadpool_limits(1):
        one_row()
        if not arguments.quick:
            growth()
    if arguments.earlier:
        small_tables(arguments.earlier.resolve())
