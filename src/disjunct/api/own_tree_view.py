"""Our own trees, as the audit and the plots view any tree."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from disjunct._arrays import Floats, Ints
from disjunct.models.sklearn.estimators import is_sampler, transformed
from disjunct.models.sklearn.tree_view import TreeView
from disjunct.models.tree.model import TreeModel
from disjunct.table.schema import Schema
from disjunct.tree.route import own_leaves, tally


@dataclass(frozen=True, eq=False)
class OwnTreeView(TreeView):
    model: TreeModel
    positive: int  # the model's positive class, as numbered in `classes_`
    encode: Callable[[Any], Floats]  # from the classifier's X to the model's values

    @classmethod
    def of(
        cls,
        steps: list[Any],
        classifier: Any,
        model: TreeModel,
        class_order: Ints,
        encode: Callable[[Any], Floats],
    ) -> "OwnTreeView":
        """`class_order` gives the model's index for each of the classifier's `classes_`."""
        renumbered = np.argsort(class_order)
        tree = model.tree._replace(
            weights=model.tree.weights.take(class_order, axis=1), label=renumbered[model.tree.label]
        )
        return cls(
            steps=steps,
            final=classifier,
            tree=tree,
            scores=model.node_probabilities[:, class_order],
            classes=renumbered[model.node_classes],
            model=model,
            positive=int(renumbered[model.positive]),
            encode=encode,
        )

    def leaves(self, X: Any) -> Ints:
        return own_leaves(self.tree, self.encode(transformed(self.steps, X)))

    def count(self, X: Any, labels: Ints) -> Floats:
        return tally(self.tree, self.encode(transformed(self.steps, X)), labels)

    def own_schema(self) -> Schema:
        return self.model.schema

    def threshold_for(self, label: int) -> float:
        threshold = self.model.threshold or 0.5
        return threshold if label == self.positive else 1 - threshold

    def synthetic_share(self, real: Floats) -> Floats:
        if any(is_sampler(step) for step in self.steps):
            return super().synthetic_share(real)
        return self.model.synthetic_share
