"""One view of any fitted tree: ours or scikit-learn's, bare, in a pipeline or in a search.

Our own classifiers make theirs in a method called `__tree_view__`, where they hold a tree.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.validation import check_is_fitted

from disjunct._arrays import Floats, Ints
from disjunct.errors import DisjunctError
from disjunct.models.sklearn.estimators import is_sampler, transformed, unwrap
from disjunct.models.tree.scorer import disjunct_sizes
from disjunct.table.schema import Column, Schema
from disjunct.tree.route import add_to_ancestors
from disjunct.tree.structure import NONE, Tree


@dataclass(frozen=True, eq=False)
class TreeView(ABC):
    """Classes are numbered as in the estimator's `classes_`. X is as the first step takes it."""

    steps: list[Any]  # those before the tree
    final: Any  # the tree's own estimator
    tree: Tree
    scores: Floats  # [node, class]
    classes: Ints  # [node]: the class that it predicts

    @abstractmethod
    def leaves(self, X: Any) -> Ints:
        """[row]: its node in `tree`."""

    @abstractmethod
    def count(self, X: Any, labels: Ints) -> Floats:
        """[node, class]: these rows, sent down the tree."""

    @abstractmethod
    def own_schema(self) -> Schema:
        """The tree's columns, as far as the tree itself knows them."""

    def own_numbers(self, nodes: Ints) -> Ints:
        """Nodes of `tree`, numbered as the estimator's `apply` numbers them."""
        return nodes

    def missing_go_to(self, X: Any) -> Ints | None:
        """The nodes that take all of their parent's missing values, if that is how it works."""
        return None

    def threshold_for(self, label: int) -> float:
        """The probability above which this one of two classes is predicted."""
        return 0.5

    def synthetic_share(self, real: Floats) -> Floats:
        """[node]: the weight beyond the real rows, since not every sampler tells its origins."""
        if not any(is_sampler(step) for step in self.steps):
            return np.zeros(len(real))
        added = np.maximum(0, self.tree.weights - real).sum(axis=1)
        return np.asarray(added / np.maximum(self.tree.weights.sum(axis=1), 1e-12))

    def n_leaves(self) -> int:
        return int(self.final.get_n_leaves())

    def sizes(self) -> Floats:
        return disjunct_sizes(self.tree.weights, self.classes)

    def schema(self, input_names: list[str] | None = None) -> Schema:
        """The tree's columns, named as the steps before it name them, where they do."""
        if hasattr(self.final, "feature_names_in_"):
            return self.own_schema()
        pairs = zip(self._names_after_steps(input_names), self.own_schema(), strict=True)
        return tuple(Column(str(name), own.kind, own.levels, own.is_date) for name, own in pairs)

    def _names_after_steps(self, names: list[str] | None) -> list[str]:
        try:
            for step in self.steps:
                if not is_sampler(step):
                    names = list(step.get_feature_names_out(names))
        except (AttributeError, ValueError):
            names = None
        if names is None or len(names) != self.final.n_features_in_:
            return [f"x{index}" for index in range(self.final.n_features_in_)]
        return names


@dataclass(frozen=True, eq=False)
class SklearnTreeView(TreeView):
    their_numbers: Ints  # [our node]: scikit-learn's number for it

    def leaves(self, X: Any) -> Ints:
        theirs = self.final.apply(transformed(self.steps, X))
        return np.asarray(np.argsort(self.their_numbers)[theirs])

    def count(self, X: Any, labels: Ints) -> Floats:
        counts = np.zeros(self.tree.weights.shape)
        np.add.at(counts, (self.leaves(X), labels), 1)
        add_to_ancestors(self.tree.parent, counts)
        return counts

    def own_schema(self) -> Schema:
        names = getattr(self.final, "feature_names_in_", [""] * self.final.n_features_in_)
        return tuple(Column(name) for name in names)

    def own_numbers(self, nodes: Ints) -> Ints:
        return self.their_numbers[nodes]

    def missing_go_to(self, X: Any) -> Ints | None:
        """Only for the columns in which X has missing values."""
        cells = transformed(self.steps, X)
        if hasattr(cells, "tocsr"):  # a sparse matrix has none
            return None
        has_missing = np.asarray(np.isnan(np.asarray(cells, np.float64)).any(axis=0))
        tests = np.flatnonzero(self.tree.column != NONE)
        tests = tests[has_missing[self.tree.column[tests]]]
        goes_left = self.final.tree_.missing_go_to_left[self.own_numbers(tests)] == 1
        left = self.tree.first_child[tests]
        return np.where(goes_left, left, left + 1)


def has_leaves(estimator: Any) -> bool:
    _, final = unwrap(estimator)
    return isinstance(final, DecisionTreeClassifier) or hasattr(final, "__tree_view__")


def view_of(estimator: Any) -> TreeView:
    """Raises scikit-learn's NotFittedError if the tree is not fitted."""
    steps, final = unwrap(estimator)
    if not has_leaves(final):
        raise DisjunctError(
            f"{type(final).__name__} has no leaves to size. Pass a single classification "
            "tree, or a pipeline that ends in one."
        )
    check_is_fitted(final)
    if not isinstance(final, DecisionTreeClassifier):
        view: TreeView = final.__tree_view__(steps)
        return view
    their_numbers = _in_our_order(final.tree_)
    tree = _from_scikit_learn(final.tree_, their_numbers)
    scores = final.tree_.value[their_numbers, 0]
    return SklearnTreeView(steps, final, tree, scores, tree.label, their_numbers)


def _in_our_order(source: Any) -> Ints:
    """scikit-learn's node numbers in our order: the root, then each test's two children."""
    is_test = source.children_left >= 0
    pairs = np.column_stack([source.children_left[is_test], source.children_right[is_test]])
    return np.concatenate([[0], pairs.ravel()])


def _from_scikit_learn(source: Any, their_numbers: Ints) -> Tree:
    our_numbers = np.argsort(their_numbers)
    n_nodes = len(their_numbers)
    is_test = source.children_left[their_numbers] >= 0
    shares = source.value[their_numbers, 0]
    tests = our_numbers[np.flatnonzero(source.children_left >= 0)]
    no_routes = np.empty(0, np.int64)
    return Tree(
        parent=np.concatenate([[NONE], tests.repeat(2)]),
        column=np.where(is_test, source.feature[their_numbers], NONE),
        threshold=np.where(is_test, source.threshold[their_numbers], np.nan),
        label=shares.argmax(axis=1),
        weights=(shares * source.weighted_n_node_samples[their_numbers, None]).round(9),
        first_child=np.where(is_test, our_numbers[source.children_left[their_numbers]], NONE),
        n_children=2 * is_test,
        route_start=np.zeros(n_nodes + 1, np.int64),
        route_level=no_routes,
        route_child=no_routes,
        otherwise=np.full(n_nodes, NONE),
        subsets=False,
    )
