"""scikit-learn estimators as learners: the user's own, and the yardsticks."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

from disjunct._arrays import Floats
from disjunct.metrics.calibration import Platt, sigmoid
from disjunct.models.learner import Disjuncts, Fitted, Learner
from disjunct.models.training import Training, Unlabelled
from disjunct.models.tree_learner import tree_disjuncts
from disjunct.models.tree_view import TreeView, has_leaves
from disjunct.sampling.resamplers import Chain
from disjunct.table.series import take_rows
from disjunct.table.table import Table

MOST_ONE_HOT_LEVELS = 50
RECIPES: dict[str, Callable[[], Any]] = {
    "cart": lambda: DecisionTreeClassifier(min_samples_leaf=2),
    "logistic": lambda: LogisticRegression(max_iter=1_000),
    "forest": lambda: RandomForestClassifier(n_estimators=100),
}


@dataclass(frozen=True)
class EstimatorLearner(Learner):
    """A recipe's name, or the user's own estimator with X and the two classes as they gave them."""

    recipe: Any
    X: Any = field(default=None, repr=False, compare=False)
    labels: tuple[Any, ...] = (0, 1)

    @property
    def kind(self) -> str:
        return "yardstick" if self.X is None else "custom"

    def fit(self, training: Training, chain: Chain) -> "EstimatorScorer":
        table = training.resampling.rows(chain).table
        if self.X is None:
            estimator = make_pipeline(_encoder(table), RECIPES[self.recipe]())
        else:
            estimator = clone(self.recipe)
        seed = int(np.random.SeedSequence(training.seed).generate_state(1)[0] >> 1)
        parameters = estimator.get_params().items()
        estimator.set_params(
            **{k: seed for k, v in parameters if k.endswith("random_state") and v is None}
        )
        X = self.features(Unlabelled(table.values, training.rows))
        return EstimatorScorer(self, estimator.fit(X, np.array(self.labels)[table.labels]))

    def disjuncts(self, fitted: Fitted, test: Unlabelled) -> Disjuncts:
        if not has_leaves(fitted.scorer.estimator):
            return Disjuncts()
        view, place = TreeView.of(fitted.scorer.estimator), fitted.scorer.positive
        table, leaf = fitted.training.table, view.leaves(self.features(test))
        X = self.features(Unlabelled(table.values, fitted.training.rows))
        real = view.count(X, table.labels if place else 1 - table.labels)
        found = tree_disjuncts(view.tree, real, view.classes, leaf, view.final.get_n_leaves())
        return found._replace(label=(found.label == place).astype(np.int64))

    def features(self, rows: Unlabelled) -> Any:
        return rows.values.T if self.X is None else take_rows(self.X, rows.rows)


@dataclass(frozen=True, eq=False)
class EstimatorScorer:
    learner: EstimatorLearner
    estimator: Any
    knots: Floats | None = None
    span = np.array([1e-5, 1 - 1e-5])

    @property
    def positive(self) -> int:
        return int(self.estimator.classes_.tolist().index(self.learner.labels[1]))

    def scores(self, rows: Unlabelled) -> Floats:
        estimator, X = self.estimator, self.learner.features(rows)
        if hasattr(estimator, "predict_proba"):
            return np.asarray(estimator.predict_proba(X)[:, self.positive], np.float64)
        if not hasattr(estimator, "decision_function"):
            return np.asarray(estimator.predict(X) == self.learner.labels[1], np.float64)
        margins = estimator.decision_function(X) * (1 if self.positive else -1)
        return sigmoid(np.arcsinh(margins))  # which, unlike a bare sigmoid, keeps large ones apart

    def probabilities(self, scores: Floats) -> Floats:
        return scores if self.knots is None else np.interp(scores, *self.knots)

    def calibrated(self, platt: Platt) -> Self:
        return replace(self, knots=platt.knots())


def _encoder(table: Table) -> Any:
    """The imputing and encoding that scikit-learn's models need, to be fitted in each fold."""
    numbers = make_pipeline(
        SimpleImputer(strategy="median", add_indicator=True, keep_empty_features=True),
        StandardScaler(),
    )
    levels = OneHotEncoder(
        handle_unknown="ignore", max_categories=MOST_ONE_HOT_LEVELS, sparse_output=False
    )
    return ColumnTransformer(
        [
            ("numbers", numbers, np.flatnonzero(table.n_levels == 0)),
            ("levels", levels, np.flatnonzero(table.n_levels)),
        ]
    )
