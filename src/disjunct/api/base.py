"""What the classifiers do once they hold a fitted model."""

from typing import Any

import numpy as np
import polars as pl
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from disjunct._arrays import Array, Floats, Ints
from disjunct.api.tables import as_pandas, rules_frame
from disjunct.errors import DisjunctError, warn_of
from disjunct.models.export import Choice, export
from disjunct.models.model import Model
from disjunct.models.new_rows import python_rows
from disjunct.models.scoring import answers
from disjunct.models.tree_model import TreeModel
from disjunct.table.frames import has_names
from disjunct.table.series import is_pandas
from disjunct.tree.route import own_leaves
from disjunct.tree.scores import importances


class ModelClassifier(ClassifierMixin, BaseEstimator):
    _model: Model
    # Which of the model's probabilities belongs to each of `classes_`.
    _columns: Ints
    _from_pandas = False

    def predict_proba(self, X: Any) -> Floats:
        """Return each row's class probabilities, in the order of `classes_`."""
        values = self._values(X)
        return self._model.probabilities(values).take(self._columns, axis=1)

    def predict(self, X: Any, *, threshold: Any = None, budget: Any = None) -> Array:
        """Return each row's class.

        Parameters
        ----------
        X : array, or pandas or polars frame
        threshold : float, optional
            Predict the positive class above this probability.
        budget : float or str, optional
            Or above the probability that flagged about this share of the training rows.
        """
        values = self._values(X)
        return self._labels(self._model.at(threshold, budget).classify(values))

    def explain(
        self, X: Any, reasons: int = 3, *, threshold: Any = None, budget: Any = None
    ) -> Any:
        """Return the columns that `disjunct predict --reasons` adds, in X's library.

        They are ``prediction``, ``probability``, ``rule``, ``trust``, and ``reason_1`` onward:
        the rules that pushed the row most toward its predicted class. Each is true of its row.
        """
        values = self._values(X)
        model = self._model.at(threshold, budget)
        predicted, *others = answers(model, values, reasons)
        places = predicted.cast(pl.Enum(model.class_names)).to_physical().to_numpy()
        columns = [pl.Series(predicted.name, self._labels(places).tolist()), *others]
        return as_pandas(columns).set_axis(X.index) if is_pandas(X) else pl.DataFrame(columns)

    def export(
        self,
        format: str = "text",
        *,
        label: Any = None,
        trust: str | None = None,
        top: int | None = None,
        dialect: str | None = None,
        table: str | None = None,
    ) -> str:
        """Return what `disjunct rules` writes: "text", "csv", "where", "sql", "tree" or "dot".

        `label`, `trust` and `top` choose among the rules. `dialect` and `table` are for SQL.
        """
        check_is_fitted(self)
        return export(self._model, format, False, Choice(label, trust, top), dialect, table)

    @property
    def rules_(self) -> Any:
        """The rules and their audit, with the columns of the rules' CSV."""
        check_is_fitted(self, "_model")
        return rules_frame(
            self._model, self._labels(np.arange(len(self.classes_))), self._from_pandas
        )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _adopt(self, model: Model, classes: Array | None = None) -> None:
        """Become fitted. `classes` are the model's, in the caller's own type."""
        classes = np.array(model.classes) if classes is None else classes
        self._model, self._columns = model, np.argsort(classes)
        self.classes_ = classes[self._columns]
        names = model.inputs or [column.name for column in model.schema]
        self.n_features_in_ = len(names)
        if model.by_name:
            self.feature_names_in_ = np.array(names, dtype=object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_

    def _labels(self, places: Ints) -> Array:
        return np.asarray(self.classes_[np.argsort(self._columns)[places]])

    def _values(self, X: Any) -> Floats:
        check_is_fitted(self)
        try:
            rows = python_rows(X, self._model, type(self).__name__)
        except DisjunctError:
            if (
                self._model.by_name
                and has_names(X)
                and not set(self.feature_names_in_) <= set(X.columns)
            ):
                validate_data(
                    self, X, reset=False, skip_check_array=True
                )  # raises, in familiar words
            raise
        warn_of(rows.notes)
        return rows.values


class TreeClassifier(ModelClassifier):
    """A row with a gap or an unseen level goes down every branch of the test concerned."""

    @property
    def _is_tree(self) -> bool:
        return not hasattr(self, "_model") or self._model.kind == "tree"

    @property
    def _tree_model(self) -> TreeModel:
        check_is_fitted(self)
        if not isinstance(self._model, TreeModel):
            raise AttributeError(f"A model of {self._model.treatment} is not a tree.")
        return self._model

    def apply(self, X: Any) -> Ints:
        """Return the node number of each row's own leaf: the one that gets most of it."""
        return own_leaves(self._tree_model.scorer.tree, self._values(X))

    def get_n_leaves(self) -> int:
        """Return the number of leaves, empty ones included, as C4.5 counts them."""
        levels = np.array([len(column.levels) for column in self._tree_model.schema])
        return self._tree_model.scorer.tree.count_leaves(levels)

    def get_depth(self) -> int:
        """Return the number of tests on the longest path."""
        return max(depth for _, depth in self._tree_model.scorer.tree.depth_first())

    @property
    def feature_importances_(self) -> Floats:
        """Each column's share of the information that the tree's tests gain."""
        model = self._tree_model
        shares = importances(model.scorer.tree, len(model.schema))
        by_name = dict(zip((column.name for column in model.schema), shares, strict=True))
        return np.array([by_name.get(name, 0.0) for name in model.inputs or by_name])
