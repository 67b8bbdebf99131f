"""C4.5 as a learner: how it grows, how its leaves score, and its choices on the inner folds."""

from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np

from disjunct._arrays import Floats, Ints
from disjunct._threads import map_on_threads
from disjunct.errors import Note
from disjunct.metrics.ranking import auc
from disjunct.models.learner import Disjuncts, Fitted, RuleLearner
from disjunct.models.training import InnerFold, Training
from disjunct.models.tree_audit import Leaves, audit
from disjunct.models.tree_model import Fallback, TreeModel, TreeScorer, disjunct_sizes
from disjunct.sampling.steps import Chain
from disjunct.table.table import Table, Unlabelled
from disjunct.tree.grow import GrowthSettings, grow
from disjunct.tree.prune import DEFAULT_CONFIDENCE, prune
from disjunct.tree.route import own_leaves, route, tally
from disjunct.tree.scores import leaf_scores, shrunk_scores
from disjunct.tree.structure import NONE, Tree

# A ramp's half-width in standard deviations; a nominal test lets half that share through.
SOFTNESSES = (0.0, 0.15, 0.3, 0.6, 1.0)
STRENGTHS = (1.0, 4.0, 16.0, 64.0)
# Each step away from the default must gain this many standard errors of inner AUC.
CAUTION = 0.15
SMALL_DISJUNCT, HYBRID_NEIGHBOURS = 15, 15


@dataclass(frozen=True)
class TreeLearner(RuleLearner):
    criterion: Literal["gain_ratio", "hellinger"] = "gain_ratio"
    prune: bool = False
    scoring: Literal["laplace", "shrunk", "soft", "hybrid"] = "laplace"
    softness: float = 0.6
    strength: float = 16.0

    @property
    def kind(self) -> str:
        return "hybrid" if self.scoring == "hybrid" else "tree"

    @property
    def needs_calibration(self) -> bool:
        return self.scoring == "soft"  # gates draw the scores toward the middle

    @property
    def memorises(self) -> bool:
        return self.scoring == "hybrid"

    def fit(self, training: Training, chain: Chain) -> TreeScorer:
        tree, table = self._tree(training, chain), training.table
        if self.scoring == "laplace":
            return TreeScorer(tree, leaf_scores(tree))
        if self.scoring == "hybrid":
            small = disjunct_sizes(tree.weights, tree.label) <= SMALL_DISJUNCT
            k = min(HYBRID_NEIGHBOURS, max(1, round(table.n_rows**0.5)))
            return TreeScorer(tree, leaf_scores(tree), fallback=Fallback(table, small, k))
        scores = shrunk_scores(tree.parent, tree.weights, self.strength)
        if self.scoring == "shrunk":
            return TreeScorer(tree, scores)
        tree = training.once(("softened", chain), lambda: _softened(tree, training))
        return TreeScorer(tree, scores, self.softness * _unit_gates(tree, table))

    def tuned(self, training: Training, chain: Chain) -> Self:
        """The smoothing with the best inner AUC, leaning to the default on little data."""
        folds = [f for f in training.inner if 0 < f.positive.sum() < len(f.positive)]
        if self.scoring not in ("soft", "shrunk") or not folds:
            return self
        softnesses = SOFTNESSES if self.scoring == "soft" else (self.softness,)
        results = []
        for fold in folds:
            unit = replace(self, softness=1.0).fit(fold.training, chain)
            tree = unit.tree
            scores = np.column_stack(
                [shrunk_scores(tree.parent, tree.weights, s)[:, 1] for s in STRENGTHS]
            )
            gates = [None if unit.gates is None else each * unit.gates for each in softnesses]
            mixed = [route(tree, fold.held_out.values, scores, each).mixed for each in gates]
            results.append([[auc(fold.positive, column) for column in row.T] for row in mixed])
        aucs = np.mean(results, axis=0)
        n_positives = min(sum(f.positive.sum() for f in folds), training.table.labels.sum())
        error = np.sqrt(aucs.max() * (1 - aucs.max()) / n_positives)
        steps = np.add.outer(
            abs(np.arange(len(softnesses)) - softnesses.index(self.softness)),
            abs(np.arange(len(STRENGTHS)) - STRENGTHS.index(self.strength)),
        )
        # Among settings that all rank perfectly, the crispest comes first and is taken.
        row, column = np.unravel_index((aucs - CAUTION * error * steps).argmax(), aucs.shape)
        return replace(self, softness=softnesses[row], strength=STRENGTHS[column])

    def disjuncts(self, fitted: Fitted, test: Unlabelled) -> Disjuncts:
        tree, table = fitted.scorer.tree, fitted.training.table
        real, routed = _real_rows(tree, table, fitted.chain), fitted.scorer.route(test.values)
        votes = (routed.mixed[:, 1] > 0.5).astype(np.int64)
        return tree_disjuncts(tree, real, votes, routed.leaf, tree.count_leaves(table.n_levels))

    def remarks(self, fitted: Fitted) -> list[Note]:
        text = "A hybrid model holds its training rows: guard it as you would the data."
        return [Note(text)] * self.memorises

    def audited(self, fitted: Fitted, real: Table, jobs: int, **fields: Any) -> TreeModel:
        training, tree = fitted.training, fitted.scorer.tree

        def leaves(scorer: TreeScorer, rows: Training) -> Leaves:
            classes = (scorer.probabilities(scorer.span) > fitted.threshold).astype(np.int64)
            real = _real_rows(scorer.tree, rows.table, fitted.chain)
            return Leaves(
                scorer.tree, real, classes, own_leaves(scorer.tree, training.table.values)
            )

        def with_held_out_rows(pair: tuple[TreeScorer, InnerFold]) -> tuple[Leaves, Ints]:
            return leaves(pair[0], pair[1].training), pair[1].split[1]

        pairs = zip(fitted.inner, training.inner, strict=True)
        final, folds = (
            leaves(fitted.scorer, training),
            map_on_threads(with_held_out_rows, pairs, jobs),
        )
        return TreeModel(
            scorer=fitted.scorer,
            real=final.real,
            synthetic_share=_synthetic_share(tree, training, fitted.chain),
            audit=audit(final, folds, training.table.labels, fitted.threshold),
            **fields,
        )

    def _tree(self, training: Training, chain: Chain) -> Tree:
        # A soft tree's leaves grow with the rare class, which keeps a large table's readable.
        coarse = training.table.class_counts().min() ** 0.5 / 3 * (self.scoring == "soft")
        settings = GrowthSettings(self.criterion, max(2.0, coarse))
        grown = training.once(
            (chain, settings),
            lambda: grow(*training.weighted_rows(chain), settings, training.options.jobs),
        )

        def pruned() -> Tree:
            data, weights = training.weighted_rows(chain)
            return prune(grown, data.table, weights, DEFAULT_CONFIDENCE)

        return training.once((chain, settings, "pruned"), pruned) if self.prune else grown


def tree_disjuncts(tree: Tree, real: Floats, votes: Ints, leaf: Ints, n_leaves: int) -> Disjuncts:
    """A rule's class is the model's vote on the row, and its size is its weight of that class."""
    size, real_size = tree.weights[leaf, votes], real[leaf, votes]
    return Disjuncts(leaf, votes, size, real_size, n_leaves, tree.count_rules(), _conditions(tree))


def _conditions(tree: Tree) -> int:
    """The conditions that the tree shows as an outline: one for each branch that has rows."""
    return int((~tree.is_empty()).sum()) - 1


def _real_rows(tree: Tree, table: Table, chain: Chain) -> Floats:
    """[node, class]: the real training rows, sent down the tree."""
    return tally(tree, table.values, table.labels) if chain else tree.weights


def _synthetic_share(tree: Tree, training: Training, chain: Chain) -> Floats:
    rows = training.resampling.rows(chain)
    if not rows.added.any():
        return np.zeros(tree.n_nodes)
    real, total = training.table.take(rows.source[~rows.added]), tree.weights.sum(axis=1)
    added = total - tally(tree, real.values, real.labels).sum(axis=1)
    return np.asarray(np.clip(added / np.maximum(total, 1e-12), 0, 1).round(9))


def _softened(tree: Tree, training: Training) -> Tree:
    """Centre each threshold between its training values; treat unmet levels as gaps."""
    threshold = tree.threshold.copy()
    numeric = ~np.isnan(threshold)
    for column in np.unique(tree.column[numeric]):
        if not training.table.schema[column].is_date:
            nodes = np.flatnonzero(tree.column == column)
            ordered = training.table.values[column, training.data.order[column]]
            above = ordered[np.searchsorted(ordered, threshold[nodes], side="right")]
            threshold[nodes] = [
                _round_between(*pair) for pair in zip(threshold[nodes], above, strict=True)
            ]
    return tree._replace(threshold=threshold, otherwise=np.full(tree.n_nodes, NONE))


def _round_between(low: float, high: float) -> float:
    """The midpoint, without the digits that only rounding put there."""
    middle = float(f"{low / 2 + high / 2:.14g}")
    return middle if low <= middle < high else low


def _unit_gates(tree: Tree, table: Table) -> Floats:
    """The gates at a softness of 1. Dates stay crisp: SQL has no portable arithmetic on them."""
    widths = np.where(table.n_levels > 0, 0.5, table.spreads())
    widths[[column.is_date for column in table.schema]] = 0.0
    return np.where(tree.column == NONE, 0.0, widths[tree.column])
