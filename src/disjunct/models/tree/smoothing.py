"""Smooth a tree's scores: shrink each node toward its parent, and blend the branches of a test."""

from typing import NamedTuple

import numpy as np

from disjunct._arrays import Floats
from disjunct.metrics.ranking import auc
from disjunct.models.training import InnerFold, Training
from disjunct.table.table import Table
from disjunct.tree.route import route
from disjunct.tree.scores import shrunk_scores
from disjunct.tree.structure import NONE, Tree

# The choices that the inner folds make among. Steps of this size change AUC by under a point.
SOFTNESSES = (0.0, 0.15, 0.3, 0.6, 1.0)
STRENGTHS = (1.0, 4.0, 16.0, 64.0)
# Each step away from the default must gain this many standard errors of inner AUC, so that a small
# table does not choose by chance.
CAUTION = 0.15


class Smoothing(NamedTuple):
    """The defaults did best over the bundled sets."""

    softness: float = 0.6  # a gate's half-width, in standard deviations of its column
    strength: float = 16.0  # the imagined rows that draw a node's score toward its parent's


def fold_aucs(tree: Tree, gates: Floats | None, fold: InnerFold, weights: Floats) -> Floats:
    """[softness, strength]: held-out AUC. `gates` are for a softness of 1; None tries no others."""
    by_strength = [shrunk_scores(tree.parent, tree.weights, each)[:, 1] for each in STRENGTHS]
    node_scores = np.column_stack(by_strength)
    tried = [None] if gates is None else [softness * gates for softness in SOFTNESSES]
    aucs = []
    for each in tried:
        scores = route(tree, fold.held_out.values, node_scores, each).mixed
        aucs.append([auc(fold.positive, column, weights) for column in scores.T])
    return np.array(aucs)


def best_smoothing(aucs: Floats, n_positives: int) -> Smoothing:
    """From the mean of `fold_aucs`, leaning to the default as far as the positives are few."""
    default = Smoothing()
    softnesses = SOFTNESSES if len(aucs) > 1 else (default.softness,)
    softness_steps = abs(np.arange(len(softnesses)) - softnesses.index(default.softness))
    strength_steps = abs(np.arange(len(STRENGTHS)) - STRENGTHS.index(default.strength))
    standard_error = np.sqrt(aucs.max() * (1 - aucs.max()) / n_positives)
    cautious = aucs - CAUTION * standard_error * np.add.outer(softness_steps, strength_steps)
    # Among settings that all rank perfectly, the crispest comes first and is taken.
    row, column = np.unravel_index(cautious.argmax(), aucs.shape)
    return Smoothing(softnesses[row], STRENGTHS[column])


def centred(tree: Tree, training: Training) -> Tree:
    """Move each threshold midway between its training values, and treat new levels as missing."""
    thresholds = tree.threshold.copy()
    for column in np.unique(tree.column[~np.isnan(thresholds)]):
        if training.table.schema[column].is_date:
            continue
        nodes = np.flatnonzero(tree.column == column)
        ordered = training.table.values[column, training.data.order[column]]
        next_values = ordered[np.searchsorted(ordered, thresholds[nodes], side="right")]
        for node, next_value in zip(nodes, next_values, strict=True):
            thresholds[node] = _midpoint(thresholds[node], next_value)
    return tree._replace(threshold=thresholds, otherwise=np.full(tree.n_nodes, NONE))


def unit_gates(tree: Tree, table: Table) -> Floats:
    """[node]: its gate at a softness of 1, where a test of levels lets half of each row through.

    Dates stay crisp, since SQL has no portable arithmetic on them.
    """
    widths = np.where(table.n_levels > 0, 0.5, table.spreads())
    widths[[column.is_date for column in table.schema]] = 0.0
    return np.where(tree.column == NONE, 0.0, widths[tree.column])


def _midpoint(low: float, high: float) -> float:
    """Without the digits that only rounding put there."""
    middle = float(f"{low / 2 + high / 2:.14g}")
    return middle if low <= middle < high else low
