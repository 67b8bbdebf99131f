"""For which learners does rebalancing help? Each is studied alone and after each sampler."""

import argparse
import warnings
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from held_out import tables
from timing import heading, row

import disjunct
from disjunct.datasets.catalogue import BUNDLED
from disjunct.models.treatments import REBALANCERS

LEARNERS = ("cart", "logistic", "forest", "lightgbm", "scorecard")
TREES = ("unpruned", *REBALANCERS)


def main(folder):
    aucs, helped = defaultdict(list), Counter()
    for _, X, y in tables(folder):
        repeats = 1 if len(y) > 5_000 else 2
        study = disjunct.run_study(
            X, y, TREES, learner=",".join(LEARNERS), positive=1, folds=5, repeats=repeats, n_jobs=-1
        )
        names = {"c45": TREES} | {n: (n, *(f"{n}+{way}" for way in REBALANCERS)) for n in LEARNERS}
        for learner, treatments in names.items():
            aucs[learner].append([100 * study.treatments[t]["auc"]["mean"] for t in treatments])
            helped[learner] += study.verdict["rebalancing"][learner]["helps"]
    heading("Learner", "AUC alone", *REBALANCERS, "Tables on which it is shown to help")
    for learner, each in aucs.items():
        alone, *after = np.mean(each, axis=0)
        gains = (f"{value - alone:+.1f}" for value in after)
        row(learner, f"{alone:.1f}", *gains, f"{helped[learner]} of {len(each)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=BUNDLED, help="a folder with a datasets.json")
    warnings.simplefilter("ignore")
    main(parser.parse_args().data)
