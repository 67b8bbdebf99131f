"""What the classifiers do once they hold a fitted model."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import polars as pl
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, validate_data

from disjunct._arrays import Array, Floats, Ints
from disjunct.api.new_rows import rows_to_check
from disjunct.api.own_tree_view import OwnTreeView
from disjunct.api.queues import queues_of
from disjunct.api.tables import as_pandas, rules_frame
from disjunct.errors import DisjunctError, warn_of
from disjunct.export.choice import Choice
from disjunct.export.formats import Request, export
from disjunct.models.model import AVERAGE_ROW, Model
from disjunct.models.tree.model import TreeModel
from disjunct.monitor.tested import Tested, TestRows
from disjunct.queues.filling import check_request
from disjunct.scoring.answers import answers
from disjunct.scoring.flagged_share import flagged_notes
from disjunct.scoring.new_rows import NewRows
from disjunct.scoring.python_rows import python_rows
from disjunct.table.frames import as_tabular, has_names
from disjunct.table.series import is_pandas
from disjunct.tree.route import own_leaves
from disjunct.tree.scores import importances


class ModelClassifier(ClassifierMixin, BaseEstimator):
    _model: Model
    _class_order: Ints  # the model's index for each of `classes_`, which are sorted
    _from_pandas = False  # whether X was, so that `rules_` is too

    def predict_proba(self, X: Any) -> Floats:
        """Return each row's class probabilities, in the order of `classes_`."""
        rows = self._rows(X)
        probabilities = self._model.probabilities(rows.values)
        self._warn_of_share(rows, self._model.decide_rows(rows.values, probabilities))
        return probabilities.take(self._class_order, axis=1)

    def predict(
        self,
        X: Any,
        *,
        threshold: Any = None,
        budget: Any = None,
        top: int | None = None,
        per: Any = None,
    ) -> Array:
        """Return each row's class.

        Parameters
        ----------
        X : array, or pandas or polars frame
        threshold : float, optional
            Predict the positive class above this probability.
        budget : float or str, optional
            Or above the probability that flagged about this share of the training rows.
        top : int, optional
            Or for so many of the riskiest rows, by expected amount if the model has one.
        per : column name or array-like, optional
            With `top`: so many for each of its values. A date or a time counts by its day.
        """
        rows = self._rows(X)
        model = self._model
        check_request(model, top, per, threshold=threshold is not None, budget=budget)
        if top:
            flags = queues_of([as_tabular(X)], rows.values.shape[1], model, top, per).flags
            return self._labels(np.where(flags, model.positive, 1 - model.positive))
        classes = model.at(threshold, budget).classify(rows.values)
        self._warn_of_share(rows, classes, threshold, budget)
        return self._labels(classes)

    def explain(
        self,
        X: Any,
        reasons: int = 3,
        *,
        reasons_from: str = AVERAGE_ROW,
        threshold: Any = None,
        budget: Any = None,
    ) -> Any:
        """Return the columns that `disjunct predict --reasons` adds, in X's library.

        They are ``prediction``, ``probability``, ``rule``, ``trust``, ``reason_1`` onward, and any
        codes of the policy. A scorecard's reasons are the columns on which the row lost most
        points, against the "average" row or the rows at the "cutoff". Each is true of its row.
        """
        X = as_tabular(X)
        rows = self._rows(X)
        model = self._model.at(threshold, budget).with_reasons_from(reasons_from)
        predicted, *others = answers(model, rows.values, reasons)
        # The prediction is text, where the caller expects a class of y's own type.
        indices = predicted.cast(pl.Enum(model.class_names)).to_physical().to_numpy()
        self._warn_of_share(rows, indices, threshold, budget)
        columns = [pl.Series(predicted.name, self._labels(indices).tolist()), *others]
        if is_pandas(X):
            return as_pandas(columns).set_axis(X.index)
        return pl.DataFrame(columns)

    def export(
        self,
        format: str = "text",
        *,
        label: Any = None,
        trust: str | None = None,
        top: int | None = None,
        dialect: str | None = None,
        table: str | None = None,
        names: str | None = None,
        columns: Iterable[str] | None = None,
        reasons: int | None = None,
        reasons_from: str = AVERAGE_ROW,
    ) -> str:
        """Return what `disjunct rules` writes in one of its formats.

        They are "text", "csv", "where", "sql", "pmml", "python", "policy", "tree" and "dot".
        `label`, `trust` and `top` choose among the rules. `dialect`, `table`, `names` ("exact",
        "lower" or "upper") and `columns` (those of the table that the query yields) are for SQL.
        Unless `reasons` says how many, SQL gives none, and PMML and Python give three.
        """
        check_is_fitted(self)
        if isinstance(columns, str):
            columns = [columns]
        request = Request(
            choice=Choice(label, trust, top),
            dialect=dialect,
            table=table,
            reasons=reasons,
            names=names,
            columns=None if columns is None else tuple(columns),
        )
        text, notes = export(self._model.with_reasons_from(reasons_from), format, request)
        warn_of(notes)
        return text

    def to_html(self, X: Any = None, y: Any = None) -> str:
        """Return the page that `disjunct report` writes, with X and y as its test rows if given."""
        from disjunct.report.model_page import model_page  # scoring rows does without it

        check_is_fitted(self)
        if X is None and y is None:
            return model_page(self._model, None)
        if X is None or y is None:
            raise DisjunctError("Test rows need both X and y. Give both, or neither.")
        rows, roles = rows_to_check(self._model, type(self).__name__, X, y)
        test = TestRows.of(self._model, rows, roles, "your test rows")
        warn_of(test.rows.notes)
        return model_page(self._model, Tested.of(self._model, test))

    @property
    def rules_(self) -> Any:
        """The rules and their audit, with the columns of the rules' CSV."""
        check_is_fitted(self, "_model")
        classes = self._labels(np.arange(len(self.classes_)))
        return rules_frame(self._model, classes, self._from_pandas)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        return tags

    def _adopt(self, model: Model, classes: Array | None = None) -> None:
        """Become fitted. `classes` are the model's, in the caller's own type."""
        if classes is None:
            classes = np.array(model.classes)
        self._model = model
        self._class_order = np.argsort(classes)
        self.classes_ = classes[self._class_order]
        names = model.inputs or model.input_names()
        self.n_features_in_ = len(names)
        if model.by_name:
            self.feature_names_in_ = np.array(names, dtype=object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_

    def _warn_of_share(
        self, rows: NewRows, classes: Ints, threshold: Any = None, budget: Any = None
    ) -> None:
        model = self._model
        n_flagged = int(np.count_nonzero(classes == model.positive))
        notes = flagged_notes(model, n_flagged, len(classes), threshold, budget, rows.is_broken)
        warn_of(note for note in notes if note.kind == "warning")

    def _labels(self, indices: Ints) -> Array:
        """The caller's classes, from the model's indices for them."""
        in_model_order = self.classes_[np.argsort(self._class_order)]
        return np.asarray(in_model_order[indices])

    def _values(self, X: Any) -> Floats:
        """X as the model's `values[column, row]`."""
        return self._rows(X).values

    def _rows(self, X: Any) -> NewRows:
        check_is_fitted(self)
        X = as_tabular(X)
        try:
            rows = python_rows(X, self._model, type(self).__name__)
        except DisjunctError:
            has_named_columns = self._model.by_name and has_names(X)
            if has_named_columns and not set(self.feature_names_in_) <= set(X.columns):
                # This raises, in the words that scikit-learn's users know.
                validate_data(self, X, reset=False, skip_check_array=True)
            raise
        warn_of(rows.notes)
        return rows


class TreeClassifier(ModelClassifier):
    """A row with a gap or an unseen level goes down every branch of the test concerned."""

    def _may_hold_a_tree(self) -> bool:
        return not hasattr(self, "_model") or isinstance(self._model, TreeModel)

    @available_if(_may_hold_a_tree)
    def __tree_view__(self, steps: list[Any]) -> OwnTreeView:
        """See `models/sklearn/tree_view.py`. `steps` are those of a pipeline before this."""
        return OwnTreeView.of(steps, self, self._tree_model, self._class_order, self._values)

    @property
    def _tree_model(self) -> TreeModel:
        check_is_fitted(self)
        if not isinstance(self._model, TreeModel):
            raise AttributeError(f"A model of {self._model.treatment} is not a tree.")
        return self._model

    def apply(self, X: Any) -> Ints:
        """Return the node number of each row's own leaf: the one that gets most of it."""
        return own_leaves(self._tree_model.tree, self._values(X))

    def get_n_leaves(self) -> int:
        """Return the number of leaves, empty ones included, as C4.5 counts them."""
        levels = np.array([len(column.levels) for column in self._tree_model.schema])
        return self._tree_model.tree.count_leaves(levels)

    def get_depth(self) -> int:
        """Return the number of tests on the longest path."""
        return max(depth for _, depth in self._tree_model.tree.depth_first())

    @property
    def feature_importances_(self) -> Floats:
        """Each column's share of the information that the tree's tests gain."""
        model = self._tree_model
        shares = importances(model.tree, len(model.schema))
        names = [column.name for column in model.schema]
        by_name = dict(zip(names, shares, strict=True))
        return np.array([by_name.get(name, 0.0) for name in model.inputs or names])
