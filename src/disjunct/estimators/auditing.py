"""The rule audit for any tree with scikit-learn's interface."""

from typing import Any

import numpy as np
import polars as pl
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from disjunct._arrays import Floats, Ints
from disjunct.data.folds import Splitter
from disjunct.data.frames import as_tabular, column_names
from disjunct.data.libraries import library_of, take_rows
from disjunct.data.schema import level_text
from disjunct.errors import DisjunctError, listing
from disjunct.estimators.inputs import (
    as_vector,
    encode_labels,
    require_whole,
    seed_from,
    splitter_for,
)
from disjunct.estimators.trees import TreeView, unwrap
from disjunct.io.frames import as_pandas
from disjunct.rules.ruleset import RuleSet
from disjunct.study.audit import Leaves, audit, audit_on_test_rows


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
    """Say which of a two-class tree's rules can be trusted on new rows.

    Copies of the estimator are fitted on folds of the rows, to learn how leaves like its own fare
    on rows that they never saw. The estimator itself is not changed.

    Parameters
    ----------
    estimator : tree
        Ours or scikit-learn's, or a pipeline or search that ends in one. If it is not fitted,
        a copy is fitted on X and y.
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
        One row per rule, in X's library (polars for an array): ``rule``, ``conditions``,
        ``class``, ``probability``, ``size``, ``real_size``, ``real_rows``, ``synthetic_share``,
        ``stability``, ``precision``, ``precision_low``, ``precision_high``, ``trust``, and
        ``leaf``, the number that the tree's ``apply`` gives.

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
    view = _view_of(estimator, X, y)
    if view.final.classes_.tolist() != classes.tolist():
        raise DisjunctError(
            f"The tree was fitted on other classes than y's: {listing(view.final.classes_)}."
        )

    # The audit's class 1 is the rarer.
    rarer = int(np.bincount(labels)[1] <= np.bincount(labels)[0])
    positive = (labels == rarer).astype(np.int64)

    def leaves(each: TreeView, rows: Ints) -> Leaves:
        real, order = each.count(take_rows(X, rows), labels[rows]), [1 - rarer, rarer]
        predicted = (each.classes == rarer).astype(np.int64)
        weights = each.tree.weights.take(order, axis=1)
        return Leaves(
            each.tree.parent, real.take(order, axis=1), weights, predicted, each.leaves(X)
        )

    template = getattr(estimator, "best_estimator_", estimator)
    splits = _splits(splitter_for(positive, groups, time), folds, repeats, seed_from(random_state))
    tried = [
        (leaves(TreeView.of(clone(template).fit(take_rows(X, train), y[train])), train), held_out)
        for train, held_out in splits
    ]
    final = leaves(view, np.arange(len(y)))
    found = audit(final, tried, positive)
    if X_test is not None:
        is_positive = (np.asarray(as_vector(y_test)) == classes[rarer]).astype(np.int64)
        found = audit_on_test_rows(found, final.classes, view.leaves(X_test), is_positive)

    real = final.real.take([1 - rarer, rarer], axis=1)
    names = [level_text(label) for label in classes.tolist()]
    schema, added = view.schema(column_names(X)), _synthetic_share(view, real)
    rules = RuleSet(
        schema, view.tree, names, view.classes, view.scores[:, rarer], real, added, found
    )
    nodes = np.argsort(rules.numbers)[-rules.numbers.max() :]
    table = pl.DataFrame(rules.records()).with_columns(
        pl.Series("class", classes[view.classes[nodes]].tolist()),
        pl.Series("leaf", view.own_numbers(nodes)),
    )
    return as_pandas(table.get_columns()) if library_of(X) == "pandas" else table


def _view_of(estimator: Any, X: Any, y: Any) -> TreeView:
    is_unfitted_search = hasattr(unwrap(estimator)[1], "refit")
    try:
        return TreeView.of(clone(estimator).fit(X, y) if is_unfitted_search else estimator)
    except NotFittedError:
        return TreeView.of(clone(estimator).fit(X, y))


def _splits(splitter: Splitter, folds: int, repeats: int, seed: int) -> list[tuple[Ints, Ints]]:
    folds, random = min(folds, splitter.most_folds()), np.random.default_rng(seed)
    repeats = 0 if folds < 2 else repeats if splitter.times is None else 1
    return [split for _ in range(repeats) for split in splitter.split(folds, random)]


def _synthetic_share(view: TreeView, real: Floats) -> Floats:
    """Not every sampler tells its rows' origins, so this is the weight beyond the real rows."""
    if not view.samplers:
        return view.final._model.synthetic_share if view.is_ours else np.zeros(len(real))
    added = np.maximum(0, view.tree.weights - real).sum(axis=1)
    return np.asarray(added / np.maximum(view.tree.weights.sum(axis=1), 1e-12))
