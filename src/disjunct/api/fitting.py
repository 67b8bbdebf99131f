"""What the two-class classifiers share: `fit`, by the same path as the command's."""

from dataclasses import replace
from typing import Any, Self

import numpy as np

from disjunct._arrays import Array, Ints
from disjunct._files import jsonable
from disjunct._threads import thread_count
from disjunct.api.arguments import as_vector, encode_labels, require_same_length, row_weights
from disjunct.api.base import ModelClassifier
from disjunct.api.problems import python_problem
from disjunct.errors import DisjunctError, Note, listing, warn_of
from disjunct.models.fit import fit_model
from disjunct.models.spec import FitSpec
from disjunct.models.treatments import TREES, require_fittable
from disjunct.table.frames import ColumnChoice, as_tabular, column_names, encode, has_names
from disjunct.table.schema import level_text
from disjunct.table.series import Cells, is_pandas


class BinaryClassifier(ModelClassifier):
    positive: Any
    nominal: ColumnChoice
    keep: ColumnChoice = None  # a parameter only where identifiers are left out
    n_jobs: int | None

    @property
    def threshold_(self) -> float | None:
        return self._model.threshold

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
        self, X: Any, y: Any, sample_weight: Any, groups: Any, time: Any, amount: str | None
    ) -> Self:
        spec = self._spec()
        require_fittable(spec)
        jobs = thread_count(self.n_jobs)
        X = as_tabular(X)
        y = as_vector(y)
        classes, labels = encode_labels(y)
        _require_two_classes(X, classes, labels, sample_weight)
        class_names = [level_text(label) for label in classes.tolist()]
        problem = python_problem(
            X,
            y,
            positive=self.positive,
            nominal=self.nominal,
            keep=self.keep,
            groups=groups,
            time=time,
            sample_weight=sample_weight,
            # A tree takes every column, as scikit-learn's own do, and only warns of an identifier.
            screened=spec.treatment not in TREES,
            encoded_y=Cells(1.0 * labels, class_names),
            spec=spec,
            amount=amount,
        )
        notes: list[Note] = list(problem.notes)
        model = fit_model(problem, spec, jobs, notes.extend)
        warn_of(notes)

        # The model knows its classes as text, and its columns only where it uses them.
        model_classes = classes[[class_names.index(name) for name in model.class_names]]
        inputs = tuple(column_names(X))
        model = replace(
            model,
            classes=tuple(jsonable(model_classes.tolist())),
            by_name=has_names(X),
            inputs=inputs,
            left_out=tuple(name for name in model.left_out if name in inputs),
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
