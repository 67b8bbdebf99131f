"""For which learners does rebalancing help? Each is studied alone and after each sampler."""

import argparse
import warnings
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
from held_out import tables
from joblib import cpu_count
from timing import heading, row

from disjunct.api.arguments import python_problem
from disjunct.datasets.catalogue import BUNDLED
from disjunct.models.training import TrainingOptions
from disjunct.models.treatments import REBALANCERS, learner_named, treatments_named, with_learners
from disjunct.study.plan import Design, make_plan
from disjunct.study.runner import Execution, run_plan
from disjunct.study.summary import summarise
from disjunct.study.verdict import reach_verdict

LEARNERS = ("cart", "logistic", "forest", "lightgbm", "scorecard")
TREES = ("unpruned", *REBALANCERS)


def ranking_study(X, y):
    """A study without the inner folds, which take most of its time and only set thresholds."""
    treatments = with_learners(treatments_named(TREES), list(map(learner_named, LEARNERS)))
    problem, design = (
        python_problem(X, y, 1, None, None, None, None),
        Design(5, 1 + (len(y) < 4_000)),
    )
    plan = make_plan(problem, treatments, design, TrainingOptions())
    folds = run_plan(replace(plan, decides=False, sizes=()), Execution(cpu_count()))
    results = {each.name: summarise(each, folds) for each in treatments}
    return results, reach_verdict(results, folds, "auc", 0.05)


def main(folder):
    aucs, helped = defaultdict(list), Counter()
    names = {"c45": TREES} | {n: (n, *(f"{n}+{way}" for way in REBALANCERS)) for n in LEARNERS}
    for _, X, y in tables(folder):
        results, verdict = ranking_study(X, y)
        for learner, treatments in names.items():
            aucs[learner].append([100 * results[name].auc.mean for name in treatments])
            helped[learner] += verdict.rebalancing[learner].helps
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
