"""The rule audit, for any tree with scikit-learn's interface."""

from contextlib import suppress
from typing import Any
from warnings import catch_warnings

import numpy as np
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from disjunct._arrays import Array, Ints
from disjunct.api.arguments import as_vector, encode_labels, require_same_length, seed_from
from disjunct.api.fitting import BinaryClassifier
from disjunct.api.new_rows import rows_to_check
from disjunct.api.problems import role_column
from disjunct.api.tables import rules_frame
from disjunct.errors import DisjunctError, DisjunctWarning, listing, require_whole, warn_of
from disjunct.metrics.evidence import WeightedRows
from disjunct.models.recency import find_latest
from disjunct.models.sklearn.estimators import is_pipeline, transformed, unwrap
from disjunct.models.sklearn.tree_view import TreeView, view_of
from disjunct.models.treatments import TREES
from disjunct.models.tree.audit import Leaves, audit_leaves
from disjunct.models.tree.model import TreeModel
from disjunct.models.tree.scorer import Nodes, TreeScorer
from disjunct.monitor.tested import TestRows, with_test_figures
from disjunct.rules.trust import Audit
from disjunct.table.frames import as_tabular, column_names
from disjunct.table.problem import make_splitter
from disjunct.table.schema import level_text
from disjunct.table.series import is_pandas, take_rows
from disjunct.table.splits import Split, Splitter
from disjunct.table.table import rarest
from disjunct.table.target import Target

FOLDS = 5
REPEATS = 3


def audit_rules(
    estimator: Any,
    X: Any,
    y: Any,
    *,
    X_test: Any = None,
    y_test: Any = None,
    folds: int = FOLDS,
    repeats: int = REPEATS,
    groups: Any = None,
    time: Any = None,
    random_state: Any = 0,
) -> Any:
    """Say which of a two-class model's rules can be trusted on new rows.

    Copies of the estimator are fitted on folds of the rows, to learn how leaves like its own fare
    on rows that they never saw. The estimator itself is not changed.

    Parameters
    ----------
    estimator : tree, scorecard or alert list
        Ours or scikit-learn's, or a pipeline or search that ends in one. If it is not fitted,
        a copy is fitted on X and y. A scorecard or an alert list was audited as it was fitted.
    X, y : the real training rows, before any resampling
    X_test, y_test : optional
        Rows that training never saw. Each rule's precision is then what it scores on them.
    folds, repeats : int
        For a tree. A scorecard or an alert list sets its own folds, and refuses others.
    groups, time : array-like, optional
        Keep each group within one fold, or run the folds forward in time.
    random_state : int, default=0
        Of a tree's folds. A scorecard or an alert list has its own.

    Returns
    -------
    DataFrame
        One row per rule, in X's library (polars for an array), with the columns of the rules' CSV.
        A tree's also has ``leaf``, the number that its ``apply`` gives.

    Examples
    --------
    >>> from disjunct import C45Classifier, load_dataset
    >>> rules = audit_rules(C45Classifier(prune=False), *load_dataset("pima"))
    >>> sorted(set(rules["trust"]))
    ['fragile', 'solid', 'unproven']
    """
    require_whole("folds", folds, 2)
    require_whole("repeats", repeats, 1)
    if (X_test is None) != (y_test is None):
        raise DisjunctError("X_test and y_test go together. Give both, or neither.")
    X = as_tabular(X)
    y = np.asarray(as_vector(y))
    classes, labels = encode_labels(y)
    if len(classes) != 2:
        raise DisjunctError(
            f"The audit needs two classes, but y has {listing(classes)}. Merge some."
        )
    if has_overlapping_rules(estimator):
        if (folds, repeats) != (FOLDS, REPEATS):
            raise DisjunctError(
                "A scorecard or an alert list is audited on folds of its own as it is fitted. "
                "Leave out folds and repeats."
            )
        return _overlapping_rules(estimator, X, y, X_test, y_test, groups, time)

    view = _fitted_view(estimator, X, y)
    if view.final.classes_.tolist() != classes.tolist():
        raise DisjunctError(
            f"The tree was fitted on other classes than y's: {listing(view.final.classes_)}."
        )
    rarer = rarest(np.bincount(labels))
    splitter = make_splitter(
        (labels == rarer).astype(np.int64),
        None if groups is None else role_column("groups", groups, len(y)),
        None if time is None else role_column("time", time, len(y)),
    )
    splits = splitter.repeated(folds, repeats, np.random.default_rng(seed_from(random_state)))
    model = _audited_tree(estimator, view, X, y, labels, splitter, splits)
    if X_test is not None:
        is_positive = np.asarray(as_vector(y_test)) == classes[rarer]
        model = model.tested_in(view.leaves(X_test), WeightedRows.of(is_positive.astype(np.int64)))
    return rules_frame(model, classes, is_pandas(X), leaf=view.own_numbers(model.leaves))


def has_overlapping_rules(estimator: Any) -> bool:
    """Whether it is or ends in one of our models that is no tree, whether fitted or not."""
    searched = getattr(estimator, "estimator", estimator)
    _, final = unwrap(getattr(estimator, "best_estimator_", searched))
    return isinstance(final, BinaryClassifier) and final._treatment not in TREES


def _overlapping_rules(
    estimator: Any, X: Any, y: Array, X_test: Any, y_test: Any, groups: Any, time: Any
) -> Any:
    """These are audited as they are fitted, so only other folds call for a new fit."""
    prefix = f"{estimator.steps[-1][0]}__" if is_pipeline(estimator) else ""
    fit_arguments = {}
    if groups is not None:
        fit_arguments[f"{prefix}groups"] = groups
    if time is not None:
        fit_arguments[f"{prefix}time"] = time
    steps, classifier = unwrap(estimator)
    if fit_arguments or not hasattr(classifier, "_model"):
        steps, classifier = unwrap(clone(estimator).fit(X, y, **fit_arguments))

    model = classifier._model
    if X_test is not None:
        require_same_length(len(X_test), y_test, "y_test")
        rows, roles = rows_to_check(model, "the model", transformed(steps, X_test), y_test)
        test = TestRows.of(model, rows, roles, "your test rows")
        warn_of(test.rows.notes)
        model = with_test_figures(model, test)
    return rules_frame(model, classifier._labels(np.arange(2)), is_pandas(X))


def _fitted_view(estimator: Any, X: Any, y: Array) -> TreeView:
    """Of the estimator or, if it is not fitted, of a fitted copy."""
    _, final = unwrap(estimator)
    is_unfitted_search = hasattr(final, "refit")
    if not is_unfitted_search:
        with suppress(NotFittedError):
            return view_of(estimator)
    return view_of(clone(estimator).fit(X, y))


def _audited_tree(
    estimator: Any,
    view: TreeView,
    X: Any,
    y: Array,
    labels: Ints,
    splitter: Splitter,
    splits: list[Split],
) -> TreeModel:
    """The viewed tree as a model of ours, audited by fitting copies of its estimator on folds."""
    rarer = rarest(np.bincount(labels))
    rarer_last = [1 - rarer, rarer]  # the audit's class 1 is the rarer

    def leaves_of(fitted: TreeView, rows: Ints) -> Leaves:
        real = fitted.count(take_rows(X, rows), labels[rows])
        return Leaves(
            tree=fitted.tree._replace(weights=fitted.tree.weights.take(rarer_last, axis=1)),
            sample=real.take(rarer_last, axis=1),
            classes=(fitted.classes == rarer).astype(np.int64),
            leaf_of_row=fitted.leaves(X),
        )

    template = getattr(estimator, "best_estimator_", estimator)
    folds = []
    with catch_warnings(action="ignore", category=DisjunctWarning):  # they are about the folds
        for train, held_out in splits:
            copy = clone(template).fit(take_rows(X, train), y[train])
            folds.append((leaves_of(view_of(copy), train), held_out))

    final = leaves_of(view, np.arange(len(y)))
    real = final.sample.take(rarer_last, axis=1)  # swapped back
    threshold = view.threshold_for(rarer)
    audit = Audit.absent(view.tree.count_rules())
    if folds:
        rows = WeightedRows.of(splitter.labels, groups=splitter.groups)
        latest = None
        if splitter.times is not None:
            latest = find_latest(Nodes(final.tree, final.leaf_of_row), rows, splitter.times)
        audit = audit_leaves(final, folds, rows, threshold, None if latest is None else latest.rows)
    names = [level_text(label) for label in view.final.classes_.tolist()]
    return TreeModel(
        schema=view.schema(column_names(X)),
        classes=tuple(names),
        target=Target("y", names[rarer], (names[1 - rarer],)),
        audit=audit,
        scorer=TreeScorer(view.tree, view.scores),
        real=real,
        synthetic_share=view.synthetic_share(real),
        leaf_classes=view.classes,
        missing_go_to=view.missing_go_to(X),
        threshold=threshold,
    )
