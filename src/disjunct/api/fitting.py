"""What the two-class classifiers share: `fit`, by the same path as the command's."""

from dataclasses import replace
from typing import Any, Self

import numpy as np

from disjunct._files import jsonable
from disjunct._threads import thread_count
from disjunct.api.arguments import (
    as_vector,
    encode_labels,
    python_problem,
    require_same_length,
    row_weights,
    seed_from,
)
from disjunct.api.base import ModelClassifier
from disjunct.errors import DisjunctError, listing, warn_of
from disjunct.models.contributions import column_contributions
from disjunct.models.fit import fit_model, rule_learner
from disjunct.models.rule_options import RuleOptions
from disjunct.models.training import TrainingOptions
from disjunct.models.treatments import treatment_named
from disjunct.table.frames import as_tabular, column_names, encode, has_names
from disjunct.table.schema import level_text
from disjunct.table.series import Cells, is_pandas, take_rows
from disjunct.table.shares import as_share
from disjunct.table.table import rarest


class BinaryClassifier(ModelClassifier):
    positive: Any
    nominal: Any
    budget: Any
    random_state: Any
    n_jobs: int | None

    @property
    def threshold_(self) -> float | None:
        return self._model.threshold

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def _fit(
        self,
        name: str,
        settings: RuleOptions,
        X: Any,
        y: Any,
        sample_weight: Any,
        groups: Any,
        time: Any,
    ) -> Self:
        is_tree = rule_learner(treatment := settings.checked(treatment_named(name))).kind in (
            "tree",
            "hybrid",
        )
        options = TrainingOptions(
            getattr(self, "cost_ratio", None),
            as_share("budget", self.budget),
            jobs=thread_count(self.n_jobs),
        )
        X, y, weights = as_tabular(X), as_vector(y), None
        if sample_weight is not None:
            require_same_length(X.shape[0], y, "y")
            weights = row_weights(sample_weight, X.shape[0])
            weights = weights[rows := np.flatnonzero(weights)]
            X, y = take_rows(X, rows), take_rows(y, rows)
            groups, time = (
                g if g is None or isinstance(g, str) else take_rows(as_vector(g), rows)
                for g in (groups, time)
            )
        classes, labels = encode_labels(y)
        names = [level_text(label) for label in classes.tolist()]
        if len(classes) != 2:
            encode(X)  # its errors come first
            raise DisjunctError(
                f"Only binary classification is supported, but y has {len(classes)} class(es): "
                f"{listing(names)}. Pass y == the class that matters."
            )
        positive = self.positive
        if positive is None and weights is not None and not (weights % 1).any():
            positive = names[rarest(np.bincount(labels, weights))]  # as if they were copies
        keep, cells = getattr(self, "keep", None), Cells(1.0 * labels, names)
        problem = python_problem(
            X, y, positive, self.nominal, keep, groups, time, not is_tree, cells
        )
        problem = replace(problem, table=replace(problem.table, weights=weights))
        treatment = settings.applied(treatment, problem)
        model, notes = fit_model(problem, treatment, seed_from(self.random_state), options)
        warn_of([*problem.notes, *column_contributions(problem)[1], *notes])
        classes = classes[[names.index(name) for name in model.classes]]
        own = tuple(jsonable(classes.tolist()))
        inputs = tuple(column_names(X))
        left_out = tuple(name for name in model.left_out if name in inputs)
        self._from_pandas = is_pandas(X)
        self._adopt(
            replace(model, classes=own, by_name=has_names(X), inputs=inputs, left_out=left_out),
            classes,
        )
        return self
