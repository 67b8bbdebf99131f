"""scikit-learn estimators as learners: the baselines, and the user's own."""

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from sklearn import config_context
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from disjunct._arrays import Floats
from disjunct.metrics.calibration import Platt, sigmoid
from disjunct.metrics.cuts import Cuts
from disjunct.metrics.evidence import Covered
from disjunct.models import decision
from disjunct.models.learner import Learner, LearnerError, Workers
from disjunct.models.scorer import Disjuncts, Fitted, Scorer
from disjunct.models.sklearn.baselines import CLASSIC, make_baseline, make_encoder
from disjunct.models.sklearn.estimators import is_pipeline, on_one_core, weight_argument
from disjunct.models.sklearn.tree_view import has_leaves, view_of
from disjunct.models.spec import FitSpec
from disjunct.models.training import Training
from disjunct.models.treatments import REBALANCERS
from disjunct.models.tree.scorer import tree_disjuncts
from disjunct.sampling.steps import Chain
from disjunct.table.problem import Problem
from disjunct.table.series import take_rows
from disjunct.table.table import Table, Unlabelled

LARGEST_VALUE = 1e30  # scikit-learn's trees work in float32
SCORE_SPAN = (1e-5, 1 - 1e-5)  # beyond these, calibration tells no two scores apart


@dataclass(frozen=True)
class EstimatorLearner(Learner):
    """The estimator is never fitted itself: each fold gets a clone."""

    estimator: Any
    output: str = field(default="default", kw_only=True)  # of its transformers
    is_ours = False

    @property
    def kind(self) -> str:
        return "custom"

    @property
    def class_labels(self) -> tuple[Any, ...]:
        """What the estimator is to call the negative and the positive class."""
        return 0, 1

    @abstractmethod
    def features(self, rows: Unlabelled) -> Any:
        """The rows as the estimator's X."""

    def fit(self, training: Training, chain: Chain) -> "EstimatorScorer":
        table = self._rows(training, chain)
        estimator = on_one_core(_seeded(self._unfitted(table), training.seed))
        X = self.features(Unlabelled(table.values, training.rows))
        y = np.array(self.class_labels)[table.labels]
        argument = weight_argument(estimator)
        if table.weights is None or argument is None:
            return EstimatorScorer(self, estimator.fit(X, y))
        return EstimatorScorer(self, estimator.fit(X, y, **{argument: table.weights}))

    def decided(self, tuned: Fitted["EstimatorScorer"]) -> Fitted["EstimatorScorer"]:
        fitted = self._calibrated(tuned)
        if self.spec.budget:
            return replace(fitted, threshold=self.cuts(fitted).threshold_for(self.spec.budget))
        return replace(fitted, threshold=decision.threshold_by_held_out(fitted, self.spec))

    def cuts(self, fitted: Fitted[Scorer]) -> Cuts:
        """Forests and boosting score their own training rows quite unlike new ones."""
        return decision.cuts_on_held_out_rows(fitted)

    @contextmanager
    def at_work(self) -> Iterator[None]:
        """Weights are passed by name, and every process must see the same settings."""
        try:
            with config_context(enable_metadata_routing=False, transform_output=self.output):
                yield
        except Exception as error:  # an outside estimator can raise anything
            first_line, _, _ = str(error).strip().partition("\n")
            cause = f"{type(error).__name__}: {first_line}"
            raise LearnerError(cause) from error

    def rebalancers(self) -> tuple[str, ...]:
        if weight_argument(self.estimator) is None:
            return tuple(sampler for sampler in REBALANCERS if sampler != "weighted")
        return REBALANCERS

    def workers(self, n_rows: int, n_folds: int) -> Workers:
        """scikit-learn holds the GIL, and changes global warning filters as it works."""
        return "processes"

    def _rows(self, training: Training, chain: Chain) -> Table:
        return training.resampling.rows(chain).table

    def _unfitted(self, table: Table) -> Any:
        return clone(self.estimator)

    def _calibrated(self, fitted: Fitted["EstimatorScorer"]) -> Fitted["EstimatorScorer"]:
        return fitted


@dataclass(frozen=True)
class RawEstimatorLearner(EstimatorLearner):
    """Gets the user's own columns and classes, and is taken at its word for probabilities."""

    X: Any = field(repr=False, compare=False)
    labels: tuple[Any, ...]

    @property
    def class_labels(self) -> tuple[Any, ...]:
        return self.labels

    def features(self, rows: Unlabelled) -> Any:
        return take_rows(self.X, rows.rows)

    def _rows(self, training: Training, chain: Chain) -> Table:
        """With the population's weights, as the user would pass them."""
        return training.table


@dataclass(frozen=True)
class EncodedEstimatorLearner(EstimatorLearner):
    """Gets the screened columns, encoded as numbers within each fold, and is calibrated."""

    def features(self, rows: Unlabelled) -> Any:
        return rows.values.T.clip(-LARGEST_VALUE, LARGEST_VALUE)

    def _unfitted(self, table: Table) -> Any:
        encoder = make_encoder(table, self._takes_missing_values())
        return Pipeline([("encoder", encoder), ("learner", clone(self.estimator))])

    def _takes_missing_values(self) -> bool:
        return not is_pipeline(self.estimator) and get_tags(self.estimator).input_tags.allow_nan

    def _calibrated(self, fitted: Fitted["EstimatorScorer"]) -> Fitted["EstimatorScorer"]:
        return decision.calibrate(fitted)


@dataclass(frozen=True)
class BaselineLearner(EncodedEstimatorLearner):
    @property
    def kind(self) -> str:
        return "yardstick"


@dataclass(frozen=True)
class ClassicBaselineLearner(BaselineLearner):
    """As textbooks have it: on imputed numbers, and calibrated only where it must be."""

    def _takes_missing_values(self) -> bool:
        return False

    def _calibrated(self, fitted: Fitted["EstimatorScorer"]) -> Fitted["EstimatorScorer"]:
        return decision.calibrate(fitted) if decision.learned_another_balance(fitted) else fitted


def make_learner(name: str, spec: FitSpec, problem: Problem) -> BaselineLearner:
    if name in CLASSIC:
        return ClassicBaselineLearner(spec, make_baseline(name))
    return BaselineLearner(spec, make_baseline(name))


@dataclass(frozen=True, eq=False)
class EstimatorScorer:
    learner: EstimatorLearner
    estimator: Any  # fitted
    knots: Floats | None = None  # [score or probability, knot]: the calibration

    @property
    def span(self) -> Floats:
        return np.array(SCORE_SPAN)

    @property
    def positive(self) -> int:
        """The index of the positive class among the estimator's `classes_`."""
        return int(self.estimator.classes_.tolist().index(self.learner.class_labels[1]))

    def scores(self, rows: Unlabelled) -> Floats:
        X = self.learner.features(rows)
        if hasattr(self.estimator, "predict_proba"):
            return np.asarray(self.estimator.predict_proba(X)[:, self.positive], np.float64)
        if hasattr(self.estimator, "decision_function"):
            margins = self.estimator.decision_function(X)
            if self.positive == 0:
                margins = -margins
            return sigmoid(np.arcsinh(margins))  # unlike a bare sigmoid, it keeps large ones apart
        return np.asarray(self.estimator.predict(X) == self.learner.class_labels[1], np.float64)

    def probabilities(self, scores: Floats) -> Floats:
        return scores if self.knots is None else np.interp(scores, *self.knots)

    def calibrated(self, platt: Platt) -> Self:
        return replace(self, knots=platt.knots())

    def segments(self, values: Floats) -> Covered:
        """None, so that only a change in the base rate is looked for."""
        return Covered(np.empty((0, values.shape[1]), np.bool_))

    def disjuncts(self, fitted: Fitted[Scorer], test: Unlabelled) -> Disjuncts:
        if not has_leaves(self.estimator):
            return Disjuncts()
        view = view_of(self.estimator)
        table = fitted.training.table
        own_numbers = np.array([1 - self.positive, self.positive])  # of our two classes
        training_rows = self.learner.features(Unlabelled(table.values, fitted.training.rows))
        real = view.count(training_rows, own_numbers[table.labels])
        votes = (self.scores(test) > 0.5).astype(np.int64)
        leaves = view.leaves(self.learner.features(test))
        found = tree_disjuncts(view.tree, real, own_numbers[votes], leaves, view.n_leaves())
        return found._replace(label=votes)


def _seeded(estimator: Any, seed: tuple[int, ...]) -> Any:
    """Give a seed to every part of the estimator that has none."""
    number = int(np.random.SeedSequence(seed).generate_state(1)[0] >> 1)  # below 2**31
    unseeded = [
        name
        for name, value in estimator.get_params().items()
        if name.endswith("random_state") and value is None
    ]
    estimator.set_params(**dict.fromkeys(unseeded, number))
    return estimator
