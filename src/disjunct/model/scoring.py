"""The ways to score a treatment's tree, and the inner choice of gate width and shrinkage."""

from typing import NamedTuple

import numpy as np

from disjunct._arrays import Floats
from disjunct.data.table import Table
from disjunct.metrics.ranking import auc
from disjunct.model.predictor import Fallback, Predictor, disjunct_sizes
from disjunct.model.training import Training
from disjunct.model.treatments import Treatment
from disjunct.tree.route import route
from disjunct.tree.scores import leaf_scores, shrunk_scores
from disjunct.tree.structure import NONE, Tree

# A ramp's half-width in standard deviations; a nominal test lets half that share through.
SOFTNESSES = (0.0, 0.15, 0.3, 0.6, 1.0)
STRENGTHS = (1.0, 4.0, 16.0, 64.0)
# Each step away from the default must gain this many standard errors of inner AUC.
CAUTION = 0.15
SMALL_DISJUNCT, HYBRID_NEIGHBOURS = 15, 15


class Smoothing(NamedTuple):
    softness: float = 0.6
    strength: float = 16.0


def build_predictor(treatment: Treatment, training: Training, smoothing: Smoothing) -> Predictor:
    tree, table = training.tree(treatment), training.table
    if treatment.scoring == "laplace":
        return Predictor(tree, leaf_scores(tree))
    if treatment.scoring == "hybrid":
        small = disjunct_sizes(tree.weights, tree.label) <= SMALL_DISJUNCT
        k = min(HYBRID_NEIGHBOURS, max(1, round(table.n_rows**0.5)))
        return Predictor(tree, leaf_scores(tree), fallback=Fallback(table, small, k))
    scores = shrunk_scores(tree.parent, tree.weights, smoothing.strength)
    if treatment.scoring == "shrunk":
        return Predictor(tree, scores)
    tree = _softened(tree, training)
    return Predictor(tree, scores, smoothing.softness * _unit_gates(tree, table))


def choose_smoothing(treatment: Treatment, training: Training) -> Smoothing:
    """The setting with the best AUC on the inner folds, leaning to the default on little data."""
    default = Smoothing()
    if treatment.scoring not in ("soft", "shrunk"):
        return default
    softnesses = SOFTNESSES if treatment.scoring == "soft" else (default.softness,)
    results, n_positives = [], 0
    for inner, held_out, _ in training.inner:
        positive = held_out.labels == 1
        if positive.all() or not positive.any():
            continue
        unit = build_predictor(treatment, inner, Smoothing(softness=1.0))
        tree = unit.tree
        scores = np.column_stack(
            [shrunk_scores(tree.parent, tree.weights, s)[:, 1] for s in STRENGTHS]
        )
        gates = [None if unit.gates is None else softness * unit.gates for softness in softnesses]
        mixed = [route(tree, held_out.values, scores, each).mixed for each in gates]
        results.append([[auc(positive, column) for column in row.T] for row in mixed])
        n_positives += positive.sum()
    if not results:
        return default
    aucs = np.mean(results, axis=0)
    error = np.sqrt(aucs.max() * (1 - aucs.max()) / min(n_positives, training.table.labels.sum()))
    steps = np.add.outer(
        abs(np.arange(len(softnesses)) - softnesses.index(default.softness)),
        abs(np.arange(len(STRENGTHS)) - STRENGTHS.index(default.strength)),
    )
    # Among settings that all rank perfectly, the crispest comes first and is taken.
    row, column = np.unravel_index((aucs - CAUTION * error * steps).argmax(), aucs.shape)
    return Smoothing(softnesses[row], STRENGTHS[column])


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
