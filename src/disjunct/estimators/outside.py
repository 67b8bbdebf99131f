"""scikit-learn estimators as learners in a study: the user's own, and the yardsticks."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

from disjunct._arrays import Floats, Ints
from disjunct.data.libraries import take_rows
from disjunct.data.table import Table
from disjunct.estimators.trees import TreeView, has_leaves
from disjunct.metrics.calibration import sigmoid
from disjunct.model.fitting import decision_threshold
from disjunct.model.predictor import disjunct_sizes
from disjunct.model.training import Training
from disjunct.model.treatments import YARDSTICKS
from disjunct.results.folds import Outcome
from disjunct.study.learners import Kind, Unlabelled

MOST_ONE_HOT_LEVELS = 50
_ESTIMATORS: dict[str, Callable[[], Any]] = {
    "cart": lambda: DecisionTreeClassifier(min_samples_leaf=2),
    "logistic": lambda: LogisticRegression(max_iter=1_000),
    "forest": lambda: RandomForestClassifier(n_estimators=100),
}


@dataclass(frozen=True, eq=False, repr=False)
class OutsideLearner:
    """`X` is the data as the estimator expects it, by the problem's row numbers.

    Without it, the estimator gets the encoded table. `labels` are the negative and the positive
    class as it should see them.
    """

    name: str
    summary: str
    kind: Kind
    estimator: Any
    X: Any = None
    labels: tuple[Any, Any] = (0, 1)

    def __repr__(self) -> str:  # keys the folds kept on disk
        return f"OutsideLearner({self.name!r}, {self.estimator!r})"

    def evaluate(self, training: Training, test: Unlabelled) -> Outcome:
        fitted, tested = self._fit(training), self._rows(test.values, test.rows)
        held_out = [
            self._scores(self._fit(inner), self._rows(table.values, training.rows[split[1]]))
            for inner, table, split in training.inner
        ]
        threshold = decision_threshold(np.concatenate([[], *held_out]), training)
        scores = self._scores(fitted, tested)
        outcome = Outcome(scores, scores, threshold)
        if not has_leaves(fitted):
            return outcome
        view, place = TreeView.of(fitted), self._positive_place(fitted)
        labels = training.table.labels if place else 1 - training.table.labels
        real = view.count(self._rows(training.table.values, training.rows), labels)
        return outcome._replace(
            leaf=view.leaves(tested),
            node_class=(view.classes == place).astype(np.int64),
            node_size=view.sizes(),
            node_real_size=disjunct_sizes(real, view.classes),
            leaves=view.final.get_n_leaves(),
            rules=view.tree.count_rules(),
        )

    def _rows(self, values: Floats, rows: Ints) -> Any:
        return values.T if self.X is None else take_rows(self.X, rows)

    def _fit(self, training: Training) -> Any:
        estimator = clone(self.estimator)
        seed = int(np.random.SeedSequence(training.seed).generate_state(1)[0] >> 1)
        parameters = estimator.get_params().items()
        estimator.set_params(
            **{k: seed for k, v in parameters if k.endswith("random_state") and v is None}
        )
        y = np.array(self.labels)[training.table.labels]
        return estimator.fit(self._rows(training.table.values, training.rows), y)

    def _positive_place(self, fitted: Any) -> int:
        return int(fitted.classes_.tolist().index(self.labels[1]))

    def _scores(self, fitted: Any, X: Any) -> Floats:
        place = self._positive_place(fitted)
        if hasattr(fitted, "predict_proba"):
            return np.asarray(fitted.predict_proba(X)[:, place], np.float64)
        if not hasattr(fitted, "decision_function"):
            return np.asarray(fitted.predict(X) == self.labels[1], np.float64)
        margins = fitted.decision_function(X) * (1 if place else -1)
        return sigmoid(np.arcsinh(margins))  # which, unlike a bare sigmoid, keeps large ones apart


def yardstick(name: str, table: Table) -> OutsideLearner:
    """A scikit-learn model behind the imputing and encoding that it needs, fitted per fold."""
    numbers = [
        SimpleImputer(strategy="median", add_indicator=True, keep_empty_features=True),
        StandardScaler(),
    ]
    levels = OneHotEncoder(
        handle_unknown="ignore", max_categories=MOST_ONE_HOT_LEVELS, sparse_output=False
    )
    prepare = ColumnTransformer(
        [
            ("numbers", make_pipeline(*numbers), np.flatnonzero(table.n_levels == 0)),
            ("levels", levels, np.flatnonzero(table.n_levels)),
        ]
    )
    return OutsideLearner(
        name, YARDSTICKS[name], "yardstick", make_pipeline(prepare, _ESTIMATORS[name]())
    )
