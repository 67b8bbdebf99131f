"""A finished model: all that is needed to predict, explain and be saved."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from disjunct._arrays import Floats, Ints
from disjunct.data.schema import Schema, level_text
from disjunct.data.target import Target
from disjunct.model.predictor import Predictor
from disjunct.rules.ruleset import RuleSet
from disjunct.rules.trust import UNPROVEN, Audit
from disjunct.tree.route import own_leaves
from disjunct.tree.structure import NONE


class Predictions(NamedTuple):
    probabilities: Floats  # [row, class]
    classes: Ints
    leaves: Ints


@dataclass(frozen=True, eq=False)
class Model:
    schema: Schema
    classes: tuple[Any, ...]  # text, numbers or booleans, in the order of the probabilities
    target: Target
    predictor: Predictor
    real: Floats
    synthetic_share: Floats
    audit: Audit
    # Without a treatment and threshold, this is plain C4.5, predicting the likeliest class.
    treatment: str | None = None
    threshold: float | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    by_name: bool = True  # whether its columns had names

    @property
    def class_names(self) -> list[str]:
        return [level_text(label) for label in self.classes]

    @property
    def positive(self) -> int:
        return self.class_names.index(self.target.positive)

    @cached_property
    def rules(self) -> RuleSet:
        scores = self.predictor.leaf_probabilities()
        return RuleSet(
            self.schema,
            self.predictor.tree,
            self.class_names,
            self.decide(scores),
            scores[:, self.positive],
            self.real,
            self.synthetic_share,
            self.audit,
        )

    def decide(self, probabilities: Floats) -> Ints:
        if self.threshold is None:
            return np.asarray(probabilities.argmax(axis=1))
        return (probabilities[:, 1] > self.threshold).astype(np.int64)

    def predict(self, values: Floats) -> Predictions:
        probabilities, leaves = self.predictor.predict(values)
        return Predictions(probabilities, self.decide(probabilities), leaves)

    def explain(self, values: Floats, predictions: Predictions) -> tuple[Ints, Ints]:
        """Each row's rule number, and how far to trust its prediction.

        A row in an empty leaf has no rule of its own, so it is given the one that would get most
        of it if that level were a gap. Such a row is unproven, and so is one that is predicted
        differently from its rule, as gaps, gates and neighbours can cause.
        """
        tree, leaves = self.predictor.tree, predictions.leaves.copy()
        ruleless = self.rules.numbers[leaves] == 0
        if ruleless.any():
            without_empty = tree._replace(otherwise=np.full(tree.n_nodes, NONE))
            leaves[ruleless] = own_leaves(without_empty, values[:, ruleless])
        unproven = ruleless | (predictions.classes != self.rules.classes[leaves])
        return self.rules.numbers[leaves], np.where(unproven, UNPROVEN, self.audit.trust[leaves])
