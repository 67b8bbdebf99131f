"""Tables with planted effects, and the models that are fitted to them."""

import numpy as np
import pandas as pd
from scipy.special import expit

from disjunct import ScorecardClassifier
from disjunct.additive.full_model import fit_full_model
from disjunct.additive.sample import Sample
from disjunct.table.schema import Column
from disjunct.table.table import Table


def normal_columns(n_columns, seed=0, n_rows=4_000):
    cells = np.random.default_rng(seed).normal(size=(n_rows, n_columns)).round(2)
    return pd.DataFrame(cells).add_prefix("x")


def drawn(log_odds, seed=0):
    chances = expit(np.asarray(log_odds, float))
    return np.random.default_rng(seed + 100).random(len(chances)) < chances


def fitted(X, log_odds, seed=0, **settings):
    return ScorecardClassifier(positive=True, **settings).fit(X, drawn(log_odds, seed))


def table_of(X, y=0):
    schema = []
    values = []
    for name, cells in X.items():
        if pd.api.types.is_numeric_dtype(cells):
            schema.append(Column(name))
            values.append(cells.to_numpy(float))
        else:
            codes, levels = pd.factorize(cells, sort=True)
            schema.append(Column(name, "nominal", tuple(levels)))
            values.append(np.where(codes < 0, np.nan, codes))
    return Table(tuple(schema), np.array(values), np.zeros(len(X), np.int64) + np.asarray(y))


def full_model(X, log_odds, seed=0, depth=3):
    return fit_full_model(Sample(table_of(X, drawn(log_odds, seed))), depth)


def log_odds_of(model, X):
    return model.log_odds(table_of(X).values)
