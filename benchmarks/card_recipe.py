"""Cards on the simulated family. Choose among variants of the recipe here, not on real tables."""

import argparse
import warnings

import numpy as np
from card_models import MODELS
from joblib import Parallel, delayed
from simulated_tables import GROUPS, simulated
from sklearn.metrics import average_precision_score, roc_auc_score
from timing import heading, row


def figures(model, group, seed):
    X, y, new, truth = simulated(group, seed)
    with warnings.catch_warnings(action="ignore"):
        scores, size = model(X, y, new)
    return 100 * roc_auc_score(truth, scores), 100 * average_precision_score(truth, scores), size


def main(groups, names):
    heading("Tables", "Model", "AUC", "AP", "Size")
    for group in groups:
        seeds = range(GROUPS[group].n_tables)
        for name in names:
            results = Parallel(-1)(delayed(figures)(MODELS[name], group, seed) for seed in seeds)
            row(group, name, *(f"{mean:.2f}" for mean in np.mean(results, axis=0)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--groups", nargs="+", default=list(GROUPS), choices=list(GROUPS))
    usual = ["scorecard", "full", "lightgbm"]
    parser.add_argument("--models", nargs="+", default=usual, choices=list(MODELS))
    given = parser.parse_args()
    main(given.groups, given.models)
