"""One view of any fitted tree: ours or scikit-learn's, bare, in a pipeline or in a search."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from disjunct._arrays import Floats, Ints
from disjunct.errors import DisjunctError
from disjunct.models.tree_model import disjunct_sizes
from disjunct.table.schema import Column, Schema
from disjunct.tree.route import add_to_ancestors, tally
from disjunct.tree.structure import NONE, Tree


def unwrap(estimator: Any) -> tuple[list[Any], Any]:
    """The steps before the last estimator, and that estimator."""
    steps: list[Any] = []
    while True:
        if hasattr(estimator, "best_estimator_"):
            estimator = estimator.best_estimator_
        elif hasattr(estimator, "steps"):
            steps += [step for _, step in estimator.steps[:-1] if step not in (None, "passthrough")]
            estimator = estimator.steps[-1][1]
        else:
            return steps, estimator


def prepared(steps: list[Any], X: Any) -> Any:
    """X as the last estimator sees it. Samplers act only in training."""
    for step in steps:
        X = X if hasattr(step, "fit_resample") else step.transform(X)
    return X


def has_leaves(estimator: Any) -> bool:
    final = unwrap(estimator)[1]
    return isinstance(final, DecisionTreeClassifier) or getattr(final, "_is_tree", False)


@dataclass(frozen=True, eq=False)
class TreeView:
    """Classes are numbered as in the estimator's `classes_`."""

    steps: list[Any]
    final: Any
    tree: Tree
    scores: Floats  # [node, class]
    classes: Ints  # [node]: the class that it predicts

    @classmethod
    def of(cls, estimator: Any) -> "TreeView":
        steps, final = unwrap(estimator)
        if not has_leaves(final):
            raise DisjunctError(
                f"{type(final).__name__} has no leaves to size. Pass a single classification "
                "tree, or a pipeline that ends in one."
            )
        final.get_n_leaves()  # raises if it is not fitted
        if isinstance(final, DecisionTreeClassifier):
            tree = _from_scikit_learn(final.tree_)
            return cls(steps, final, tree, final.tree_.value[:, 0][_order(final.tree_)], tree.label)
        model, columns = final._model, final._columns
        tree, places = model.scorer.tree, np.argsort(columns)
        tree = tree._replace(weights=tree.weights.take(columns, axis=1), label=places[tree.label])
        return cls(
            steps,
            final,
            tree,
            model.scorer.by_class(model.scorer.node_scores)[:, columns],
            places[model.node_classes],
        )

    @property
    def is_ours(self) -> bool:
        return not isinstance(self.final, DecisionTreeClassifier)

    @property
    def samplers(self) -> list[Any]:
        return [step for step in self.steps if hasattr(step, "fit_resample")]

    def sizes(self) -> Floats:
        return disjunct_sizes(self.tree.weights, self.classes)

    def prepare(self, X: Any) -> Any:
        return prepared(self.steps, X)

    def gap_children(self, X: Any) -> Ints | None:
        """The nodes to which scikit-learn sends gaps, in the columns where X has any."""
        if self.is_ours:
            return None
        cells, tests = self.prepare(X), np.flatnonzero(self.tree.column != NONE)
        if hasattr(cells, "tocsr"):
            return None
        has_gaps = np.asarray(np.isnan(np.asarray(cells, np.float64)).any(axis=0))
        tests = tests[has_gaps[self.tree.column[tests]]]
        to_first = self.final.tree_.missing_go_to_left[self.own_numbers(tests)] == 1
        return np.asarray(self.tree.first_child[tests] + ~to_first)

    def leaves(self, X: Any) -> Ints:
        nodes: Ints = self.final.apply(self.prepare(X))
        return nodes if self.is_ours else np.argsort(_order(self.final.tree_))[nodes]

    def own_numbers(self, nodes: Ints) -> Ints:
        """Our node numbers as the estimator's `apply` gives them."""
        return nodes if self.is_ours else _order(self.final.tree_)[nodes]

    def count(self, X: Any, labels: Ints) -> Floats:
        """[node, class]: these rows, sent down the tree."""
        if self.is_ours:
            return tally(self.tree, self.final._values(self.prepare(X)), labels)
        counts = np.zeros(self.tree.weights.shape)
        np.add.at(counts, (self.leaves(X), labels), 1)
        add_to_ancestors(self.tree.parent, counts)
        return counts

    def schema(self, names: list[str] | None = None) -> Schema:
        """The tree's columns, named as the steps before it name them, where they do."""
        ours: Schema | None = self.final._model.schema if self.is_ours else None
        if hasattr(self.final, "feature_names_in_"):
            return ours or tuple(map(Column, self.final.feature_names_in_))
        try:
            for step in self.steps:
                names = names if step in self.samplers else list(step.get_feature_names_out(names))
        except (AttributeError, ValueError):
            names = None
        if names is None or len(names) != self.final.n_features_in_:
            names = [f"x{place}" for place in range(self.final.n_features_in_)]
        columns = ours or [Column("")] * len(names)
        return tuple(
            Column(str(n), c.kind, c.levels, c.is_date) for n, c in zip(names, columns, strict=True)
        )


def _order(source: Any) -> Ints:
    """scikit-learn's node numbers in our order: the root, then each test's two children."""
    tests = source.children_left >= 0
    pairs = np.column_stack([source.children_left[tests], source.children_right[tests]])
    return np.concatenate([[0], pairs.ravel()])


def _from_scikit_learn(source: Any) -> Tree:
    order = _order(source)
    ours, is_test = np.argsort(order), source.children_left[order] >= 0
    shares = source.value[order, 0]
    no_routes = np.empty(0, np.int64)
    return Tree(
        parent=np.concatenate([[NONE], ours[np.flatnonzero(source.children_left >= 0)].repeat(2)]),
        column=np.where(is_test, source.feature[order], NONE),
        threshold=np.where(is_test, source.threshold[order], np.nan),
        label=shares.argmax(axis=1),
        weights=(shares * source.weighted_n_node_samples[order, None]).round(9),
        first_child=np.where(is_test, ours[source.children_left[order]], NONE),
        n_children=2 * is_test,
        route_start=np.zeros(len(order) + 1, np.int64),
        route_level=no_routes,
        route_child=no_routes,
        otherwise=np.full(len(order), NONE),
        subsets=False,
    )
