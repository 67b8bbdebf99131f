"""C4.5 as a learner: how it grows, how its leaves score, and its choices on the inner folds."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np

from disjunct._arrays import Floats, Ints
from disjunct._threads import map_on_threads
from disjunct.errors import Note
from disjunct.metrics.cuts import Cuts
from disjunct.models import decision
from disjunct.models.all_rows import RealRows
from disjunct.models.answers import amount_cut
from disjunct.models.learner import Finished, ModelLearner
from disjunct.models.model import CommonFields
from disjunct.models.scorer import Fitted, Scorer
from disjunct.models.spec import FitSpec
from disjunct.models.training import Training
from disjunct.models.tree.audit import Leaves, audit_leaves
from disjunct.models.tree.model import ONE_RULE, TreeModel
from disjunct.models.tree.scorer import Fallback, TreeScorer, disjunct_sizes, real_rows
from disjunct.models.tree.smoothing import Smoothing, best_smoothing, centred, fold_aucs, unit_gates
from disjunct.rules.trust import Audit
from disjunct.sampling.steps import Chain
from disjunct.table.problem import Problem
from disjunct.tree.grow import GrowthSettings, grow
from disjunct.tree.prune import DEFAULT_CONFIDENCE, prune
from disjunct.tree.route import own_leaves, tally
from disjunct.tree.scores import leaf_scores, shrunk_scores
from disjunct.tree.structure import Tree

C45_MIN_CASES = 2.0  # the original program's default
# A hybrid hands disjuncts of this size or less to that many neighbours. Most errors lie in them.
SMALL_DISJUNCT = 15
HYBRID_NEIGHBOURS = 15
HYBRID_SEARCH_PASSES = 0.3  # about this share of the rows lands in small disjuncts


@dataclass(frozen=True)
class TreeLearner(ModelLearner):
    """A tree whose leaves score by Laplace's rule."""

    criterion: Literal["gain_ratio", "hellinger"] = "gain_ratio"
    prunes: bool = False

    @property
    def kind(self) -> str:
        return TreeModel.kind

    def fit(self, training: Training, chain: Chain) -> TreeScorer:
        tree = self._tree(training, chain)
        return TreeScorer(tree, leaf_scores(tree))

    def decided(self, tuned: Fitted[TreeScorer]) -> Fitted[TreeScorer]:
        fitted = self._calibrated(tuned)
        return replace(fitted, threshold=self._threshold(fitted))

    def finish(
        self, tuned: Fitted[TreeScorer], real: RealRows, fields: CommonFields, jobs: int
    ) -> Finished:
        fitted = self.decided(tuned)
        training = fitted.training
        chain = fitted.chain
        tree = fitted.scorer.tree
        table = training.table
        counts = real_rows(tree, table, chain)
        population = None
        if table.weights is not None or fitted.latest is not None:
            deciding = table if fitted.latest is None else table.take(fitted.latest.rows)
            population = tally(tree, deciding.values, deciding.labels, deciding.weights)
        model = TreeModel(
            scorer=fitted.scorer,
            threshold=fitted.threshold,
            real=counts,
            population=population,
            synthetic_share=_synthetic_share(tree, training, chain),
            audit=_audit(fitted, jobs),
            **fields,
        )
        model = replace(model, amount=amount_cut(self, fitted))
        return Finished(model, fitted, self._notes(tree))

    def _min_cases(self, training: Training) -> float:
        return C45_MIN_CASES

    def _calibrated(self, fitted: Fitted[TreeScorer]) -> Fitted[TreeScorer]:
        """A leaf's share is already a probability, at the class balance that it learned."""
        return decision.calibrate(fitted) if decision.learned_another_balance(fitted) else fitted

    def _notes(self, tree: Tree) -> list[Note]:
        if tree.n_nodes == 1:
            return [Note(ONE_RULE, "Try {treatment=scorecard}.", "warning")]
        return []

    def _threshold(self, fitted: Fitted[TreeScorer]) -> float:
        if self.spec.budget:
            return self.cuts(fitted).threshold_for(self.spec.budget)
        if fitted.scorer.tree.n_nodes == 1 and self.spec.cost_ratio is None:
            return 0.5  # one rule cannot trade one rate for the other
        return decision.threshold_by_held_out(fitted, self.spec)

    def _tree(self, training: Training, chain: Chain) -> Tree:
        """Grown once for all of the learners that differ only in pruning or in scoring."""
        settings = GrowthSettings(self.criterion, self._min_cases(training))

        def make_grown() -> Tree:
            data, weights = training.weighted_rows(chain)
            return grow(data, weights, settings, training.jobs)

        def make_pruned() -> Tree:
            data, weights = training.weighted_rows(chain)
            return prune(grown, data.table, weights, DEFAULT_CONFIDENCE)

        grown = training.once((chain, settings), make_grown)
        if not self.prunes:
            return grown
        return training.once((chain, settings, "pruned"), make_pruned)


@dataclass(frozen=True)
class ShrunkTreeLearner(TreeLearner):
    """Each node's score is drawn toward its parent's."""

    def tuned(self, fitted: Fitted[TreeScorer]) -> Fitted[TreeScorer]:
        smoothing = _best_smoothing(fitted)
        inner = tuple(_smoothed(scorer, smoothing) for scorer in fitted.inner)
        return replace(fitted, scorer=_smoothed(fitted.scorer, smoothing), inner=inner)


@dataclass(frozen=True)
class SoftTreeLearner(ShrunkTreeLearner):
    """A row near a threshold also goes down both of its branches."""

    def fit(self, training: Training, chain: Chain) -> TreeScorer:
        """Its gates are those of a softness of 1, until it is tuned."""
        tree = centred(self._tree(training, chain), training)
        return TreeScorer(tree, leaf_scores(tree), unit_gates(tree, training.table))

    def _min_cases(self, training: Training) -> float:
        """The leaves grow with the rare class, which keeps a large table's tree readable."""
        return max(C45_MIN_CASES, float(training.table.class_counts().min() ** 0.5 / 3))

    def _calibrated(self, fitted: Fitted[TreeScorer]) -> Fitted[TreeScorer]:
        """Always, since gates draw the scores toward the middle."""
        return decision.calibrate(fitted)


@dataclass(frozen=True)
class HybridLearner(TreeLearner):
    """Rows in small disjuncts are scored by their nearest training rows."""

    cuts_folds_by_share = False  # a training row is its own nearest neighbour, unlike a new row

    @property
    def kind(self) -> str:
        return "hybrid"

    def fit(self, training: Training, chain: Chain) -> TreeScorer:
        scorer = super().fit(training, chain)
        is_small = disjunct_sizes(scorer.tree.weights, scorer.tree.label) <= SMALL_DISJUNCT
        k = min(HYBRID_NEIGHBOURS, max(1, round(training.table.n_rows**0.5)))
        return replace(
            scorer, fallback=Fallback(replace(training.table, weights=None), is_small, k)
        )

    def cuts(self, fitted: Fitted[Scorer]) -> Cuts:
        """A training row is its own nearest neighbour, so its score is unlike a new row's."""
        return decision.cuts_on_held_out_rows(fitted)

    def search_passes(self) -> float:
        return HYBRID_SEARCH_PASSES

    def _notes(self, tree: Tree) -> list[Note]:
        text = "A hybrid model holds its training rows: guard it as you would the data."
        return [Note(text), *super()._notes(tree)]


def make_learner(name: str, spec: FitSpec, problem: Problem) -> TreeLearner:
    learners = {
        "pruned": TreeLearner(spec, prunes=True),
        "unpruned": TreeLearner(spec),
        "hellinger": TreeLearner(spec, criterion="hellinger"),
        "shrunk": ShrunkTreeLearner(spec),
        "soft": SoftTreeLearner(spec, criterion="hellinger"),
        "hybrid": HybridLearner(spec),
    }
    return learners[name]


def _best_smoothing(fitted: Fitted[TreeScorer]) -> Smoothing:
    aucs = []
    n_positives = 0
    for scorer, fold in fitted.scorers_with_folds():
        if 0 < fold.positive.sum() < len(fold.positive):
            weights = fitted.training.evidence.weights[fold.held_out_rows]
            measure = partial(fold_aucs, scorer.tree, scorer.gates, fold, weights)
            # The choice is made again without each part of the rows, and most folds stay whole.
            aucs.append(fold.training.once((scorer, fold.held_out_rows.tobytes()), measure))
            n_positives += int(fold.positive.sum())
    if not aucs:
        return Smoothing()
    # Repeated folds hold out the same rows again, which is no further evidence.
    n_positives = min(n_positives, int(fitted.training.table.labels.sum()))
    return best_smoothing(np.mean(aucs, axis=0), n_positives)


def _smoothed(scorer: TreeScorer, smoothing: Smoothing) -> TreeScorer:
    tree = scorer.tree
    gates = None if scorer.gates is None else smoothing.softness * scorer.gates
    return TreeScorer(tree, shrunk_scores(tree.parent, tree.weights, smoothing.strength), gates)


def _audit(fitted: Fitted[TreeScorer], jobs: int) -> Audit:
    training = fitted.training
    if not training.inner:
        return Audit.absent(fitted.scorer.tree.count_rules())

    def leaves_of(scorer: TreeScorer, own: Training) -> Leaves:
        table = own.table
        if own.evidence.is_plain:
            sample = real_rows(scorer.tree, table, fitted.chain)
        else:
            sample = tally(scorer.tree, table.values, table.labels, own.evidence.sample_weights)
        is_positive = scorer.probabilities(scorer.span) > fitted.threshold
        leaf_of_row = own_leaves(scorer.tree, training.table.values)
        return Leaves(scorer.tree, sample, is_positive.astype(np.int64), leaf_of_row)

    def fold_of(index: int) -> tuple[Leaves, Ints]:
        fold = training.inner[index]
        return leaves_of(fitted.inner[index], fold.training), fold.held_out_rows

    folds = map_on_threads(fold_of, fitted.steady_folds(), jobs)
    latest = None if fitted.latest is None else fitted.latest.rows
    final = leaves_of(fitted.scorer, training)
    return audit_leaves(final, folds, training.evidence, fitted.threshold, latest)


def _synthetic_share(tree: Tree, training: Training, chain: Chain) -> Floats:
    """[node]: the part of its training weight that resampling added."""
    rows = training.resampling.rows(chain)
    if not rows.added.any():
        return np.zeros(tree.n_nodes)
    kept = training.resampling.table.take(rows.source[~rows.added])
    total = tree.weights.sum(axis=1)
    added = total - tally(tree, kept.values, kept.labels, kept.weights).sum(axis=1)
    return np.asarray(np.clip(added / np.maximum(total, 1e-12), 0, 1).round(9))
