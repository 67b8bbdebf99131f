"""How often is a gap shown between protected groups to which rows belong at random?"""

import argparse
import sys
import warnings
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from timing import heading, row

from disjunct import AlertClassifier, ScorecardClassifier

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from simulations import population

GROUP_COUNTS = (2, 3, 5, 10, 20, 50)
MODELS = {"scorecard": ScorecardClassifier, "alerts": AlertClassifier}
N_ROWS = 4_000


def one_table(model, seed):
    """For each number of groups, whether the fit's folds show a gap."""
    warnings.simplefilter("ignore")
    random = np.random.default_rng(seed)
    X, y = population(random, N_ROWS)
    shown = []
    for n_groups in GROUP_COUNTS:
        sizes = random.dirichlet(np.full(n_groups, 5))
        group = np.char.mod("g%d", random.choice(n_groups, N_ROWS, p=sizes))
        policy = {"columns": {"group": {"protected": True}}}
        fitted = MODELS[model](policy=policy, positive=1).fit(X.assign(group=group), y)
        shown.append(any(not gap.could_be_chance for gap in fitted._model.review.folds.gaps))
    return shown


def main(n_tables):
    heading("Model", *(f"{count} groups" for count in GROUP_COUNTS))
    for model in MODELS:
        tables = Parallel(-1)(delayed(one_table)(model, seed) for seed in range(n_tables))
        row(model, *(f"{count} of {n_tables}" for count in np.sum(tables, axis=0)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=100)
    main(parser.parse_args().tables)
