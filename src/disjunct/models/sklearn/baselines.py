"""The estimators that a study can run by name, and the encoding that they need."""

from importlib import import_module
from typing import Any, NamedTuple

import numpy as np
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from disjunct.errors import DisjunctError
from disjunct.table.table import Table

MOST_ONE_HOT_LEVELS = 50  # rarer levels share a column, so that an encoded table stays narrow


class Recipe(NamedTuple):
    module: str
    name: str
    settings: dict[str, Any]


# Boosting gets smaller trees and slower learning than its defaults, which overfit a rare class.
_BOOSTING = {"learning_rate": 0.08, "n_estimators": 100, "colsample_bytree": 0.6, "n_jobs": 1}
RECIPES = {
    "cart": Recipe("sklearn.tree", "DecisionTreeClassifier", {"min_samples_leaf": 2}),
    "logistic": Recipe("sklearn.linear_model", "LogisticRegression", {"max_iter": 1_000}),
    "forest": Recipe("sklearn.ensemble", "RandomForestClassifier", {"n_estimators": 100}),
    "boosting": Recipe(
        "sklearn.ensemble",
        "HistGradientBoostingClassifier",
        {"learning_rate": 0.08, "max_leaf_nodes": 15, "max_features": 0.6, "early_stopping": False},
    ),
    "lightgbm": Recipe("lightgbm", "LGBMClassifier", _BOOSTING | {"num_leaves": 15, "verbose": -1}),
    "xgboost": Recipe("xgboost", "XGBClassifier", _BOOSTING | {"max_depth": 4}),
}
# These are used as textbooks have them: on imputed numbers, and with their own probabilities.
CLASSIC = ("cart", "logistic", "forest")


def make_baseline(name: str) -> Any:
    recipe = RECIPES[name]
    try:
        return getattr(import_module(recipe.module), recipe.name)(**recipe.settings)
    except ImportError as error:
        raise DisjunctError(
            f"The learner {name} needs an extra: pip install 'disjunct[{name}]'. "
            "Or use boosting, which needs nothing more."
        ) from error


def make_encoder(table: Table, keeps_missing: bool) -> Any:
    """The imputing and encoding that scikit-learn's models need, to be fitted in each fold."""
    numbers = "passthrough"
    if not keeps_missing:
        imputer = SimpleImputer(strategy="median", add_indicator=True, keep_empty_features=True)
        numbers = make_pipeline(imputer, StandardScaler())
    levels = OneHotEncoder(
        handle_unknown="ignore", max_categories=MOST_ONE_HOT_LEVELS, sparse_output=False
    )
    return ColumnTransformer(
        [
            ("numbers", numbers, np.flatnonzero(table.n_levels == 0)),
            ("levels", levels, np.flatnonzero(table.n_levels)),
        ]
    )
