"""What the two-class classifiers share: `fit`, by the same path as the command's."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.utils import estimator_html_repr
from sklearn.utils.validation import check_is_fitted

from disjunct._arrays import Array, Ints
from disjunct._files import jsonable
from disjunct._memory import TREE, WHOLE_TABLE
from disjunct._threads import thread_count
from disjunct.api.arguments import as_vector, encode_labels, require_same_length, row_weights
from disjunct.api.base import ModelClassifier
from disjunct.api.long_frames import Frame, held_whole
from disjunct.api.new_rows import role_name, rows_to_check
from disjunct.api.problems import python_problem, without_arrays
from disjunct.api.recoding import positive_among
from disjunct.columns.review import with_column_uses
from disjunct.errors import DisjunctError, Note, among_rows, listing, warn_of
from disjunct.models.fit import fit_model
from disjunct.models.spec import FitSpec, checked_flag_means
from disjunct.models.treatments import STREAMED, TREES, require_fittable
from disjunct.table.cells import Cells
from disjunct.table.frames import ColumnChoice, column_names, encode, has_names
from disjunct.table.long_tables import place_of
from disjunct.table.schema import level_text
from disjunct.table.series import is_pandas


class BinaryClassifier(ModelClassifier):
    positive: Any
    nominal: ColumnChoice
    keep: ColumnChoice
    n_jobs: int | None

    @property
    def threshold_(self) -> float | None:
        return self._model.threshold

    @property
    def changes_(self) -> list[dict[str, Any]]:
        """What `refresh` changed, and why. It is empty if nothing did."""
        if self._model.refresh is None:
            raise AttributeError("Only a model that `refresh` returned has changes_.")
        return list(jsonable(self._model.refresh.changes))

    def refresh(
        self,
        X: Any,
        y: Any,
        keep: str | None = None,
        *,
        sample_weight: Any = None,
        groups: Any = None,
        time: Any = None,
        follow_up: Any = None,
    ) -> Self:
        """Return this scorecard or alert list brought up to date, as `disjunct fit --from` does.

        This one is left as it is, and the new one has `changes_`.

        Parameters
        ----------
        X : array, or pandas or polars frame
            New rows, with the columns that it was fitted on.
        y : array-like of shape (n_rows,)
        keep : {"points", "rules"}, optional
            Only recalibrate, or only fit new points. By default, whatever the evidence asks for
            is changed, and nothing else.
        sample_weight, groups, time, follow_up : array-like or column name, optional
            By default, the columns that had these roles in training, if X has them.
        """
        from disjunct.refresh.refreshing import ready_to_refresh, refresh_model
        from disjunct.refresh.rows import problem_for

        check_is_fitted(self)
        old = ready_to_refresh(self._model, keep)
        owner = type(self).__name__
        old = replace(old, roles=old.roles.with_follow_up(role_name(follow_up, "follow_up"), None))
        rows, roles = rows_to_check(old, owner, X, y, sample_weight, (), groups, follow_up, time)
        notes: list[Note] = []
        problem = problem_for(old, rows, roles, name="")
        model = refresh_model(old, problem, keep, "", thread_count(self.n_jobs), notes.extend)
        model = with_column_uses(model, problem)
        warn_of(notes)
        refreshed: Self = clone(self)
        refreshed._from_pandas = self._from_pandas
        refreshed._adopt(model, self._labels(np.arange(2)))
        return refreshed

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        return {"text/plain": repr(self), "text/html": self._repr_html_()}

    def _repr_html_(self) -> str:
        """A notebook shows a card or an alert list, but not a tree's hundreds of rules."""
        if not hasattr(self, "_model") or self._model.kind == "tree":
            return str(estimator_html_repr(self))
        from disjunct.report.card_page import card_html

        return card_html(self._model)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    @property
    def _treatment(self) -> str:
        raise NotImplementedError

    def _spec(self) -> FitSpec:
        """The parameters, as the spec of a fit."""
        raise NotImplementedError

    def _fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any,
        groups: Any,
        time: Any,
        amount: str | None,
        flag_means: str | None,
        follow_up: Any,
        horizon: float | None,
        protected: ColumnChoice,
    ) -> Self:
        spec = replace(self._spec(), flag_means=checked_flag_means(flag_means))
        require_fittable(spec)
        jobs = thread_count(self.n_jobs)
        frame = None
        if spec.treatment in STREAMED and follow_up is None:
            frame = Frame(X, y, is_training=True)
            X = frame.X
            y = frame.y
            sample_weight = frame.weights(sample_weight)
            groups = frame.sampled(groups, "groups")
            time = frame.sampled(time, "time", name="time")
        else:
            X, y = held_whole(X, y, WHOLE_TABLE if spec.treatment in STREAMED else TREE)
        sampling = frame.sampling if frame else None

        with among_rows(place_of(sampling)):
            y = as_vector(y)
            classes, labels = encode_labels(y)
            _require_two_classes(X, classes, labels, sample_weight)
            class_names = [level_text(label) for label in classes.tolist()]
            problem = python_problem(
                X,
                y,
                positive=positive_among(classes, self.positive),
                nominal=self.nominal,
                keep=self.keep,
                groups=groups,
                time=time,
                sample_weight=sample_weight,
                # A tree takes every column, as scikit-learn's do, and only warns of an identifier.
                screened=spec.treatment not in TREES,
                encoded_y=Cells(1.0 * labels, class_names),
                spec=spec,
                amount=amount,
                sampling=sampling,
                follow_up=follow_up,
                horizon=horizon,
                protected=protected,
            )
        notes: list[Note] = list(problem.notes)
        all_rows = frame if sampling else None
        model = fit_model(
            without_arrays(problem, X), spec, jobs, notes.extend, all_rows, with_column_uses
        )
        warn_of(notes)

        # The model knows its classes as text, and its columns only where it uses them.
        model_classes = classes[[class_names.index(name) for name in model.class_names]]
        model = replace(
            model,
            classes=tuple(jsonable(model_classes.tolist())),
            by_name=has_names(X),
            inputs=tuple(column_names(X)),
        )
        self._from_pandas = is_pandas(X)
        self._adopt(model, model_classes)
        return self


def _require_two_classes(X: Any, classes: Array, labels: Ints, sample_weight: Any) -> None:
    """A class does not count if all of its rows weigh nothing."""
    if sample_weight is not None and not isinstance(sample_weight, str):
        require_same_length(X.shape[0], labels, "y")
        classes = classes[np.unique(labels[row_weights(sample_weight, len(labels)) > 0])]
    if len(classes) != 2:
        encode(X)  # scikit-learn expects the errors in X to come first
        names = [level_text(label) for label in classes.tolist()]
        raise DisjunctError(
            f"Only binary classification is supported, but y has {len(classes)} class(es): "
            f"{listing(names)}. Pass y == the class that matters."
        )
