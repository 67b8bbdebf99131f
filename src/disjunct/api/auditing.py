"""The rule audit and Error Concentration, for any tree with scikit-learn's interface."""

from typing import Any
from warnings import catch_warnings

import numpy as np
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from disjunct._arrays import Flags, Floats, Ints
from disjunct.api.arguments import (
    as_vector,
    encode_labels,
    extra_column,
    require_same_length,
    seed_from,
)
from disjunct.api.tables import rules_frame
from disjunct.errors import DisjunctError, DisjunctWarning, listing, require_whole, warn_of
from disjunct.metrics.concentration import error_concentration
from disjunct.models.new_rows import python_rows
from disjunct.models.tree_audit import Leaves, audit
from disjunct.models.tree_model import TreeModel, TreeScorer
from disjunct.models.tree_view import TreeView, prepared, unwrap
from disjunct.table.frames import as_tabular, column_names
from disjunct.table.problem import make_splitter
from disjunct.table.schema import level_text
from disjunct.table.series import is_pandas, take_rows
from disjunct.table.table import rarest
from disjunct.table.target import Target


def audit_rules(
    estimator: Any,
    X: Any,
    y: Any,
    *,
    X_test: Any = None,
    y_test: Any = None,
    folds: int = 5,
    repeats: int = 3,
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
    groups, time : array-like, optional
        Keep each group within one fold, or run the folds forward in time.
    random_state : int, default=0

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
    X, y = as_tabular(X), np.asarray(as_vector(y))
    classes, labels = encode_labels(y)
    if len(classes) != 2:
        raise DisjunctError(
            f"The audit needs two classes, but y has {listing(classes)}. Merge some."
        )
    if _is_rule_list(estimator):
        return _audited_rule_list(estimator, X, y, X_test, y_test, groups=groups, time=time)
    view = _view_of(estimator, X, y)
    if view.final.classes_.tolist() != classes.tolist():
        raise DisjunctError(
            f"The tree was fitted on other classes than y's: {listing(view.final.classes_)}."
        )

    # The audit's class 1 is the rarer.
    rarer = rarest(np.bincount(labels))
    positive, order = (labels == rarer).astype(np.int64), [1 - rarer, rarer]

    def leaves(each: TreeView, rows: Ints) -> Leaves:
        real = each.count(take_rows(X, rows), labels[rows]).take(order, axis=1)
        tree = each.tree._replace(weights=each.tree.weights.take(order, axis=1))
        return Leaves(tree, real, (each.classes == rarer).astype(np.int64), each.leaves(X))

    marks = {"groups": groups, "time": time}.items()
    splitter = make_splitter(
        positive, *(m if m is None else extra_column(n, m, len(y)) for n, m in marks)
    )
    template, random = (
        getattr(estimator, "best_estimator_", estimator),
        np.random.default_rng(seed_from(random_state)),
    )
    with catch_warnings(action="ignore", category=DisjunctWarning):  # they are about the folds
        tried = [
            (
                leaves(TreeView.of(clone(template).fit(take_rows(X, train), y[train])), train),
                held_out,
            )
            for train, held_out in splitter.repeated(folds, repeats, random)
        ]
    threshold = getattr(view.final, "threshold_", None) or 0.5
    if view.is_ours and view.final._model.target.positive != level_text(classes.tolist()[rarer]):
        threshold = 1 - threshold
    final, names = leaves(view, np.arange(len(y))), [level_text(each) for each in classes.tolist()]
    real = final.real.take(order, axis=1)
    model = TreeModel(
        schema=view.schema(column_names(X)),
        classes=tuple(names),
        target=Target("y", names[rarer], (names[1 - rarer],)),
        audit=audit(final, tried, positive, threshold),
        scorer=TreeScorer(view.tree, view.scores),
        real=real,
        synthetic_share=_synthetic_share(view, real),
        leaf_classes=view.classes,
        gap_children=view.gap_children(X),
        threshold=threshold,
    )
    if X_test is not None:
        is_positive = (np.asarray(as_vector(y_test)) == classes[rarer]).astype(np.int64)
        model = model.tested_in(view.leaves(X_test), is_positive)
    return rules_frame(model, classes, is_pandas(X), leaf=view.own_numbers(model.leaves))


def _is_rule_list(estimator: Any) -> bool:
    final = unwrap(
        getattr(estimator, "best_estimator_", None) or getattr(estimator, "estimator", estimator)
    )[1]
    name = getattr(final, "_treatment", None) or getattr(final, "treatment", "")
    return str(name).partition("+")[0] in ("scorecard", "alerts")


def _audited_rule_list(
    estimator: Any, X: Any, y: Any, X_test: Any, y_test: Any, **marks: Any
) -> Any:
    marks = {name: given for name, given in marks.items() if given is not None}
    if marks or not hasattr(unwrap(estimator)[1], "_model"):
        prefix = f"{estimator.steps[-1][0]}__" if hasattr(estimator, "steps") else ""
        estimator = clone(estimator).fit(
            X, y, **{prefix + name: each for name, each in marks.items()}
        )
    steps, final = unwrap(estimator)
    model = final._model
    if X_test is not None:
        require_same_length(len(X_test), y_test, "y_test")
        rows = python_rows(prepared(steps, X_test), model, "the model", as_vector(y_test))
        warn_of(rows.notes)
        model = model.tested_on(rows.labelled(model))
    return rules_frame(model, final._labels(np.arange(2)), is_pandas(X))


def _view_of(estimator: Any, X: Any, y: Any) -> TreeView:
    is_unfitted_search = hasattr(unwrap(estimator)[1], "refit")
    try:
        return TreeView.of(clone(estimator).fit(X, y) if is_unfitted_search else estimator)
    except NotFittedError:
        return TreeView.of(clone(estimator).fit(X, y))


def _synthetic_share(view: TreeView, real: Floats) -> Floats:
    """Not every sampler tells its rows' origins, so this is the weight beyond the real rows."""
    if not view.samplers:
        return view.final._model.synthetic_share if view.is_ours else np.zeros(len(real))
    added = np.maximum(0, view.tree.weights - real).sum(axis=1)
    return np.asarray(added / np.maximum(view.tree.weights.sum(axis=1), 1e-12))


def ec_scorer(estimator: Any, X: Any, y: Any) -> float:
    """Score a fitted model's Error Concentration on test rows.

    Pass it as ``scoring``. It describes where the errors are, not how many, so it is nothing to
    maximise in a search.

    Parameters
    ----------
    estimator : fitted tree, scorecard or alert list
        Ours or scikit-learn's, or a pipeline or search that ends in one.
    X, y : test rows and their classes

    Returns
    -------
    float
        From -1 to 1; NaN if there are no errors, or no correct rows.

    Examples
    --------
    >>> from sklearn.model_selection import cross_validate
    >>> from disjunct import C45Classifier, load_dataset
    >>> scores = cross_validate(C45Classifier(), *load_dataset("pima"), scoring={"ec": ec_scorer})
    >>> bool(scores["test_ec"].mean() > 0)
    True
    """
    return error_concentration(*sizes_and_outcomes(estimator, X, y))


def sizes_and_outcomes(estimator: Any, X: Any, y: Any) -> tuple[Floats, Flags]:
    if _is_rule_list(estimator):
        steps, final = unwrap(estimator)
        found = final._model.predict(final._values(prepared(steps, X)))
        return found.size, final._labels(found.classes) == np.asarray(as_vector(y))
    view = TreeView.of(estimator)
    return view.sizes()[view.leaves(X)], estimator.predict(X) == np.asarray(as_vector(y))
