"""scikit-learn estimators as learners: the user's own, and the yardsticks."""

from dataclasses import dataclass, field, replace
from importlib import import_module
from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from disjunct._arrays import Floats
from disjunct.errors import DisjunctError
from disjunct.metrics.calibration import Platt, sigmoid
from disjunct.models.learner import Disjuncts, Fitted, Learner
from disjunct.models.training import Training
from disjunct.models.tree_learner import tree_disjuncts
from disjunct.models.tree_view import TreeView, has_leaves
from disjunct.sampling.steps import Chain
from disjunct.table.series import take_rows
from disjunct.table.table import Table, Unlabelled

MOST_ONE_HOT_LEVELS = 50
LARGEST = 1e30  # scikit-learn's trees work in float32
_BOOSTING = {"learning_rate": 0.08}
_EXTRA = _BOOSTING | {"n_estimators": 100, "colsample_bytree": 0.6, "n_jobs": 1}
# Each yardstick's class and settings.
RECIPES: dict[str, tuple[str, dict[str, Any]]] = {
    "cart": ("sklearn.tree.DecisionTreeClassifier", {"min_samples_leaf": 2}),
    "logistic": ("sklearn.linear_model.LogisticRegression", {"max_iter": 1_000}),
    "forest": ("sklearn.ensemble.RandomForestClassifier", {"n_estimators": 100}),
    "boosting": (
        "sklearn.ensemble.HistGradientBoostingClassifier",
        _BOOSTING | {"max_leaf_nodes": 15, "max_features": 0.6, "early_stopping": False},
    ),
    "lightgbm": ("lightgbm.LGBMClassifier", _EXTRA | {"num_leaves": 15, "verbose": -1}),
    "xgboost": ("xgboost.XGBClassifier", _EXTRA | {"max_depth": 4}),
}


@dataclass(frozen=True)
class EstimatorLearner(Learner):
    """A recipe's name or an estimator. With `X`, it gets the user's own columns and classes."""

    recipe: Any
    X: Any = field(default=None, repr=False, compare=False)
    labels: tuple[Any, ...] = (0, 1)

    def __post_init__(self) -> None:
        self._unfitted()  # a missing extra is reported before any work

    @property
    def kind(self) -> str:
        return "yardstick" if isinstance(self.recipe, str) else "custom"

    @property
    def needs_calibration(self) -> bool:
        return self.X is None and self.recipe not in ("cart", "logistic", "forest")

    @property
    def memorises(self) -> bool:
        return True

    @property
    def takes_weights(self) -> bool:
        return _weight_argument(self._unfitted()) is not None

    def fit(self, training: Training, chain: Chain) -> "EstimatorScorer":
        table, estimator = training.resampling.rows(chain).table, self._unfitted()
        if self.X is None:
            keeps_gaps = self.needs_calibration and get_tags(estimator).input_tags.allow_nan
            encoder = _encoder(table, keeps_gaps and not hasattr(estimator, "steps"))
            estimator = Pipeline([("encoder", encoder), ("learner", estimator)])
        seed = int(np.random.SeedSequence(training.seed).generate_state(1)[0] >> 1)
        parameters = estimator.get_params().items()
        estimator.set_params(
            **{k: seed for k, v in parameters if k.endswith("random_state") and v is None}
        )
        X, y = self.features(Unlabelled(table.values, training.rows)), np.array(self.labels)
        weights = {} if table.weights is None else {_weight_argument(estimator): table.weights}
        return EstimatorScorer(self, estimator.fit(X, y[table.labels], **weights))

    def disjuncts(self, fitted: Fitted, test: Unlabelled) -> Disjuncts:
        if not has_leaves(fitted.scorer.estimator):
            return Disjuncts()
        view, place = TreeView.of(fitted.scorer.estimator), fitted.scorer.positive
        table, leaf = fitted.training.table, view.leaves(self.features(test))
        X = self.features(Unlabelled(table.values, fitted.training.rows))
        real = view.count(X, table.labels if place else 1 - table.labels)
        votes = (fitted.scorer.scores(test) > 0.5).astype(np.int64)
        own = votes if place else 1 - votes
        return tree_disjuncts(view.tree, real, own, leaf, view.final.get_n_leaves())._replace(
            label=votes
        )

    def features(self, rows: Unlabelled) -> Any:
        return (
            rows.values.T.clip(-LARGEST, LARGEST)
            if self.X is None
            else take_rows(self.X, rows.rows)
        )

    def _unfitted(self) -> Any:
        if not isinstance(self.recipe, str):
            return clone(self.recipe)
        path, settings = RECIPES[self.recipe]
        module, _, name = path.rpartition(".")
        try:
            return getattr(import_module(module), name)(**settings)
        except ImportError as error:
            raise DisjunctError(
                f"The learner {self.recipe} needs an extra: pip install 'disjunct[{self.recipe}]'. "
                "Or use boosting, which needs nothing more."
            ) from error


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


def _weight_argument(estimator: Any) -> Any:
    """The name under which `fit` takes the rows' weights, or None."""
    if not hasattr(estimator, "steps"):
        return "sample_weight" if has_fit_parameter(estimator, "sample_weight") else None
    name, last = estimator.steps[-1]
    return (inner := _weight_argument(last)) and f"{name}__{inner}"


def _encoder(table: Table, keeps_gaps: bool) -> Any:
    """The imputing and encoding that scikit-learn's models need, to be fitted in each fold."""
    imputer = SimpleImputer(strategy="median", add_indicator=True, keep_empty_features=True)
    numbers = "passthrough" if keeps_gaps else make_pipeline(imputer, StandardScaler())
    levels = OneHotEncoder(
        handle_unknown="ignore", max_categories=MOST_ONE_HOT_LEVELS, sparse_output=False
    )
    return ColumnTransformer(
        [
            ("numbers", numbers, np.flatnonzero(table.n_levels == 0)),
            ("levels", levels, np.flatnonzero(table.n_levels)),
        ]
    )
