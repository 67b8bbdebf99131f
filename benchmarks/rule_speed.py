"""Time and memory of scorecards and alert rules beside LightGBM, on one thread."""

import argparse
import warnings
from functools import partial

from lightgbm import LGBMClassifier
from threadpoolctl import threadpool_limits
from timing import against, heading, race, row
from workloads import mixed, synthetic

from disjunct import AlertClassifier, ScorecardClassifier
from disjunct.api.problems import python_problem
from disjunct.models.scorecard.search import search_factors
from disjunct.models.spec import CARD_RULES, RULE_CONDITIONS
from disjunct.search.sample import Sample


def workloads(n):
    X, y = synthetic(n, 20)
    yield "synthetic", X, X, y
    frame, y, *_ = mixed(n, 20)
    text = dict.fromkeys(frame.select_dtypes(exclude="number").columns, "category")
    yield "mixed", frame, frame.astype(text), y


def search(table):
    """Binning, then the search for one card, without the folds that calibrate and audit it."""
    return search_factors(Sample(table), table, CARD_RULES, RULE_CONDITIONS)


def main(scale):
    heading("Job", "Workload", "disjunct", "LightGBM", "Time, as a share", "Target")
    costs = {}
    for n in (100_000 // scale, 1_000_000 // scale):
        for name, X, encoded, y in workloads(n):
            jobs = {
                "Search for a card": (partial(search, python_problem(X, y).table), 0.5),
                "Fit a scorecard": (partial(ScorecardClassifier().fit, X, y), 1.5),
                "Fit alert rules": (partial(AlertClassifier(budget=0.05).fit, X, y), 2),
            }
            peer = partial(LGBMClassifier(n_jobs=1, verbose=-1).fit, encoded, y)
            theirs, *ours = race(peer, *(job for job, _ in jobs.values()))
            for (job, (_, most)), mine in zip(jobs.items(), ours, strict=True):
                ratio = mine.seconds / theirs.seconds
                verdict = against(f"{most}x", ratio <= most)
                row(job, f"{name}({n:,}, 20)", mine, theirs, f"{ratio:.2f}x", verdict)
                costs.setdefault((job, name), []).append(mine)
    heading("Job", "Workload", "Time for ten times the rows", "Memory", "Target")
    for (job, name), (small, large) in costs.items():
        growth = large.seconds / small.seconds, large.megabytes / max(small.megabytes, 1)
        row(job, name, *(f"{each:.1f}x" for each in growth), against("12x", max(growth) <= 12))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a tenth of the rows")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        main(10 if arguments.quick else 1)
