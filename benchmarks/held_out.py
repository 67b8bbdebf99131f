"""The tables that accuracy is measured on, their shared folds, and boosting as the yardstick."""

import json

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from sklearn.model_selection import StratifiedKFold

from disjunct.api.tables import as_frame
from disjunct.datasets.catalogue import read_catalogue


def tables(folder):
    """Each table of a folder, less the `identifiers` and `leaks` that its datasets.json lists."""
    listed = json.loads((folder / "datasets.json").read_text())
    for name, entry in read_catalogue(folder).items():
        loaded, problem, target = entry.load()
        X = as_frame(loaded, "pandas", {target}).iloc[problem.rows].reset_index(drop=True)
        dropped = [*listed[name].get("identifiers", ()), *listed[name].get("leaks", ())]
        yield name, X.drop(columns=dropped), problem.table.labels.astype(int)


def folds(y):
    return list(StratifiedKFold(5, shuffle=True, random_state=0).split(y, y))


def boosted(X, y, train, test):
    """LightGBM's probabilities for the test rows. It takes text and gaps as they are."""
    text = dict.fromkeys(X.select_dtypes(exclude="number").columns, "category")
    X = X.astype(text).set_axis(range(X.shape[1]), axis=1)
    model = LGBMClassifier(
        n_estimators=200,
        learning_rate=0.04,
        num_leaves=15,
        colsample_bytree=0.6,
        n_jobs=1,
        verbose=-1,
    )
    return model.fit(X.iloc[train], y[train]).predict_proba(X.iloc[test])[:, 1]


def encoded(X, train):
    """For peers that take only numbers: a column per level, and medians and flags for gaps."""
    numbers = X.select_dtypes("number")
    gaps = numbers.isna().loc[:, numbers.iloc[train].isna().any()]
    parts = [numbers.fillna(numbers.iloc[train].median()).fillna(0), gaps]
    if len(text := X.columns.difference(numbers.columns)):
        levels = pd.get_dummies(X[text].astype(object))
        parts.append(levels.loc[:, levels.iloc[train].any()])
    return np.hstack([part.to_numpy(float) for part in parts])


def noise_table(seed):
    """Five numeric and two nominal columns that say nothing of the class."""
    random = np.random.default_rng(seed)
    n_rows, share = random.integers(100, 3000), random.uniform(0.05, 0.4)
    X = pd.DataFrame(random.normal(size=(n_rows, 5))).add_prefix("x")
    X[["a", "b"]] = random.choice(list("pqrs"), size=(n_rows, 2))
    return X, (random.random(n_rows) < share).astype(int)
