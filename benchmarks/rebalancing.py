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

from disjunct.api.problems import python_problem
from disjunct.datasets.catalogue import BUNDLED
from disjunct.metrics.cuts import DEFAULT_BUDGET
from disjunct.models.registry import make_treatment, with_learners
from disjunct.models.spec import FitSpec
from disjunct.models.treatments import REBALANCERS
from disjunct.study.plan import Design, make_plan
from disjunct.study.runner import Execution, run_plan
from disjunct.study.summary import summarise
from disjunct.study.verdict import reach_verdict

LEARNERS = ("cart", "logistic", "forest", "lightgbm", "scorecard")
TREES = ("unpruned", *REBALANCERS)


def ranking_study(X, y):
    """A study without the inner folds, which take most of its time and only set thresholds."""
    problem = python_problem(X, y, positive=1)
    treatments = with_learners(
        [make_treatment(name, FitSpec(), problem) for name in TREES],
        [make_treatment(name, FitSpec(), problem) for name in LEARNERS],
    )
    design = Design(folds=5, repeats=2 if len(y) < 4_000 else 1)
    plan = make_plan(problem, treatments, design, FitSpec())
    folds = run_plan(replace(plan, decides=False, sizes=()), Execution(cpu_count()))
    results = {each.name: summarise(each, folds) for each in treatments}
    return results, reach_verdict(results, folds, "auc", DEFAULT_BUDGET)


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
