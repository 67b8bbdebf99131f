"""What both classifiers do once they hold a fitted model."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from disjunct._arrays import Array, Floats, Ints
from disjunct.models.export import export
from disjunct.models.tree_model import TreeModel
from disjunct.table.frames import conform, has_names
from disjunct.tree.route import own_leaves
from disjunct.tree.scores import importances


class ModelClassifier(ClassifierMixin, BaseEstimator):
    _model: TreeModel
    _is_tree = True
    # Which of the model's probabilities belongs to each of `classes_`.
    _columns: Ints

    def predict_proba(self, X: Any) -> Floats:
        """Return each row's class probabilities, in the order of `classes_`.

        A row with a gap or an unseen level goes down every branch of the test concerned.
        """
        values = self._values(X)
        return self._model.probabilities(values).take(self._columns, axis=1)

    def predict(self, X: Any) -> Array:
        """Return each row's class."""
        values = self._values(X)
        decided = self._model.decide(self._model.probabilities(values))
        return np.asarray(self.classes_[np.argsort(self._columns)[decided]])

    def apply(self, X: Any) -> Ints:
        """Return the node number of each row's own leaf: the one that gets most of it."""
        values = self._values(X)
        return own_leaves(self._model.scorer.tree, values)

    def get_n_leaves(self) -> int:
        """Return the number of leaves, empty ones included, as C4.5 counts them."""
        check_is_fitted(self)
        levels = np.array([len(column.levels) for column in self._model.schema])
        return self._model.scorer.tree.count_leaves(levels)

    def get_depth(self) -> int:
        """Return the number of tests on the longest path."""
        check_is_fitted(self)
        return max(depth for _, depth in self._model.scorer.tree.depth_first())

    def export(self, format: str = "text") -> str:
        """Return the rules as "text", "tree", "csv", "sql" or "dot", as `disjunct rules` does."""
        check_is_fitted(self)
        return export(self._model, format)

    @property
    def feature_importances_(self) -> Floats:
        """Each column's share of the information that the tree's tests gain."""
        check_is_fitted(self)
        return importances(self._model.scorer.tree, len(self._model.schema))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _adopt(self, model: Any, classes: Array | None = None) -> None:
        """Become fitted. `classes` are the model's, in the caller's own type."""
        classes = np.array(model.classes) if classes is None else classes
        self._model, self._columns = model, np.argsort(classes)
        self.classes_ = classes[self._columns]
        self.n_features_in_ = len(model.schema)
        if model.by_name:
            self.feature_names_in_ = np.array(
                [column.name for column in model.schema], dtype=object
            )
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_

    def _values(self, X: Any) -> Floats:
        check_is_fitted(self)
        model = self._model
        if model.by_name and has_names(X) and not set(self.feature_names_in_) <= set(X.columns):
            validate_data(self, X, reset=False, skip_check_array=True)  # raises, in familiar words
        return conform(X, model.schema, model.by_name and has_names(X), type(self).__name__)
