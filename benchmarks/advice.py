"""The time of a review of columns and of a what-if, beside their peers, on one thread."""

import argparse
import warnings
from functools import partial

import numpy as np
import pandas as pd
from optbinning import BinningProcess
from threadpoolctl import threadpool_limits
from timing import against, heading, race, row
from workloads import long_part, mixed, synthetic

from disjunct import ScorecardClassifier, review_columns


def reviews(n):
    X, y = synthetic(n, 50)
    numbers = pd.DataFrame(X).add_prefix("x")
    frame, _, _, text = mixed(n, 50)
    for name, table, levels in (("synthetic", numbers, []), ("mixed", frame, text)):
        names = list(table.columns)
        peer = BinningProcess(names, categorical_variables=[names[each] for each in levels])
        ours, theirs = race(partial(review_columns, table, y), partial(peer.fit, table, y))
        ratio = ours.seconds / theirs.seconds
        row(
            "Review",
            f"{name}({n:,}, 50)",
            ours,
            theirs,
            f"{ratio:.2f}",
            against("0.5x", ratio <= 0.5),
        )


def what_ifs(n):
    """The named columns all have slopes, which give the search the most to try."""
    long = pd.DataFrame(long_part(np.random.default_rng(0), 6 * n).to_dict(as_series=False))
    X, y = synthetic(6 * n, 20)
    for name, table, labels in (
        ("long", long.drop(columns="y"), long["y"]),
        ("synthetic", pd.DataFrame(X).add_prefix("x"), y),
    ):
        card = ScorecardClassifier(budget=0.2).fit(table[:n], labels[:n])
        flagged = table[card.predict(table) == 1][:n]
        review = review_columns(table[:n], labels[:n], card)
        named = [each for each in review["column"][review["used"]] if each != "kind"][:4]
        ours, theirs = race(partial(card.what_if, flagged, named), partial(card.explain, flagged))
        ratio = ours.seconds / theirs.seconds
        workload = f"{len(flagged):,} flagged rows of {name}"
        row("What-if", workload, ours, theirs, f"{ratio:.1f}", against("10x", ratio <= 10))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a tenth of the rows")
    n_rows = 10_000 if parser.parse_args().quick else 100_000
    heading("Job", "Workload", "disjunct", "Peer", "Times as long", "Target")
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        reviews(n_rows)
        what_ifs(n_rows)
