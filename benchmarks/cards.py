"""The scorecard's accuracy, size and stability, beside peers on the same folds."""

import argparse
import warnings
from itertools import combinations
from pathlib import Path

import numpy as np
from card_models import MODELS
from held_out import folds, tables
from joblib import Parallel, delayed
from sklearn.metrics import average_precision_score, roc_auc_score
from timing import heading, row

from disjunct.datasets.catalogue import BUNDLED

REFITS = 3  # each on its own 90% of the first fold's training rows


def fitted(model, X, y, train, test):
    with warnings.catch_warnings(action="ignore"):
        return model(X.iloc[train], y[train], X.iloc[test])


def accuracy(model, X, y, parallel):
    """AUC and average precision in percent, and size: the means over the folds."""
    results = parallel(delayed(fitted)(model, X, y, *fold) for fold in folds(y))
    figures = []
    for (_, test), (scores, size) in zip(folds(y), results, strict=True):
        auc = roc_auc_score(y[test], scores)
        precision = average_precision_score(y[test], scores)
        figures.append([100 * auc, 100 * precision, size])
    return np.mean(figures, axis=0)


def instability(model, X, y, parallel):
    """The percentage of the riskiest tenth of the test rows that differs between two refits."""
    train, test = folds(y)[0]
    random = np.random.default_rng(0)
    samples = [train[random.random(len(train)) < 0.9] for _ in range(REFITS)]
    results = parallel(delayed(fitted)(model, X, y, sample, test) for sample in samples)
    tenth = round(len(test) / 10)
    riskiest = [set(np.argsort(-scores, kind="stable")[:tenth]) for scores, _ in results]
    return 100 * np.mean([len(a - b) / tenth for a, b in combinations(riskiest, 2)])


def main(folder, names, jobs):
    parallel = Parallel(jobs)
    for name in names:
        heading(name, "AUC", "AP", "Size", "Riskiest tenth that changes")
        results = []
        for table, X, y in tables(folder):
            X = X.astype(dict.fromkeys(X.select_dtypes("datetime"), "int64"))
            X = X.astype(dict.fromkeys(X.select_dtypes(exclude="number"), "category"))
            model = MODELS[name]
            results.append([*accuracy(model, X, y, parallel), instability(model, X, y, parallel)])
            row(table, *(f"{figure:.1f}" for figure in results[-1]))
        row("**mean**", *(f"**{figure:.2f}**" for figure in np.mean(results, axis=0)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=BUNDLED, help="a folder with a datasets.json")
    parser.add_argument("--models", nargs="+", default=list(MODELS), choices=list(MODELS))
    parser.add_argument("--jobs", type=int, default=-1)
    given = parser.parse_args()
    main(given.data, given.models, given.jobs)
