"""Is the promised AUC true where rows are copies, and some copies have the other label?"""

import argparse
import sys
import warnings
from pathlib import Path

import pandas as pd
from joblib import Parallel, delayed
from stated_figures import MODELS, mean_error
from timing import heading, row

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from simulations import WAYS_TO_COPY, auc_under_copies

RELABELLED = (0.0, 0.01, 0.1, 0.3)


def one_table(model, way, relabelled, seed):
    warnings.simplefilter("ignore")
    promised, on_new_cases = auc_under_copies(MODELS[model](), way, relabelled, seed)
    return promised - on_new_cases


def main(models, seeds):
    heading("Copies", "Model", *(f"{share:.0%} relabelled" for share in RELABELLED))
    for way in WAYS_TO_COPY:
        for model in models:
            cells = []
            for share in RELABELLED:
                errors = Parallel(-1)(delayed(one_table)(model, way, share, seed) for seed in seeds)
                cells.append(mean_error(pd.Series(errors)))
            row(way, model, *cells)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=30, help="for each cell")
    parser.add_argument("--first-seed", type=int, default=1_000, help="the tests use those below")
    parser.add_argument("--models", nargs="+", default=list(MODELS)[:3], choices=list(MODELS))
    given = parser.parse_args()
    main(given.models, range(given.first_seed, given.first_seed + given.tables))
