"""What the runner needs of anything it compares, and our treatments in that form."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

import numpy as np

from disjunct._arrays import Floats, Ints
from disjunct.model.fitting import fit_treatment, fit_without_choices
from disjunct.model.predictor import disjunct_sizes
from disjunct.model.training import Training
from disjunct.model.treatments import Treatment
from disjunct.results.folds import Outcome

Kind = Literal["tree", "hybrid", "yardstick", "custom"]


class Unlabelled(NamedTuple):
    """A fold's test rows. A learner is never shown their labels."""

    values: Floats
    rows: Ints


class Learner(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def summary(self) -> str: ...

    @property
    def kind(self) -> Kind: ...

    def evaluate(self, training: Training, test: Unlabelled) -> Outcome: ...


@dataclass(frozen=True)
class TreeLearner:
    treatment: Treatment
    choices: bool = True  # whether to calibrate and choose a threshold on inner folds

    @property
    def name(self) -> str:
        return self.treatment.name

    @property
    def summary(self) -> str:
        return self.treatment.summary

    @property
    def kind(self) -> Kind:
        return "hybrid" if self.treatment.scoring == "hybrid" else "tree"

    def evaluate(self, training: Training, test: Unlabelled) -> Outcome:
        fitted = (fit_treatment if self.choices else fit_without_choices)(self.treatment, training)
        tree = fitted.predictor.tree
        scores, leaf = fitted.predictor.score(test.values)
        probabilities = fitted.predictor.calibrate(scores)
        return Outcome(
            scores=np.ascontiguousarray(scores[:, 1]),
            probabilities=np.ascontiguousarray(probabilities[:, 1]),
            threshold=fitted.threshold,
            leaf=leaf,
            node_class=tree.label,
            node_size=disjunct_sizes(tree.weights, tree.label),
            node_real_size=disjunct_sizes(fitted.real, tree.label),
            leaves=tree.count_leaves(training.table.n_levels),
            rules=tree.count_rules(),
        )
