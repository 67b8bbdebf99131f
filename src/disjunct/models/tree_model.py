"""A fitted tree: how it scores rows, and its leaves as rules."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Self

import numpy as np

from disjunct._arrays import Flags, Floats, Ints
from disjunct.metrics.calibration import Platt
from disjunct.models.model import Model, Predictions
from disjunct.models.training import Unlabelled
from disjunct.neighbors.hvdm import Hvdm
from disjunct.neighbors.search import nearest
from disjunct.rules.conditions import Condition, Levels, Range, Rule, both
from disjunct.rules.records import OutlineNode, RuleRecord
from disjunct.rules.trust import UNPROVEN, judge_on_test_rows
from disjunct.table.schema import Schema
from disjunct.table.table import Table
from disjunct.tree.route import Routed, own_leaves, route
from disjunct.tree.structure import NONE, Tree


@dataclass(frozen=True, eq=False)
class Fallback:
    """The training rows, whose votes score the rows that land in a small disjunct."""

    table: Table
    small: Flags  # [node]
    k: int

    @cached_property
    def _metric(self) -> Hvdm:
        return Hvdm.fit(self.table)

    def votes(self, values: Floats) -> Floats:
        """Class shares among the k nearest training rows and one imagined average row."""
        known = np.arange(self.table.n_rows)
        space = self._metric.embed(np.concatenate([self.table.values, values], axis=1))
        queries = len(known) + np.arange(values.shape[1])
        found = self.table.labels[nearest(space, known, self.k, queries)]
        positive = (found.sum(axis=1) + self.table.labels.mean()) / (self.k + 1)
        return np.column_stack([1 - positive, positive])


@dataclass(frozen=True, eq=False)
class TreeScorer:
    tree: Tree
    node_scores: Floats  # [node, class]
    gates: Floats | None = None
    fallback: Fallback | None = None
    knots: Floats | None = None  # [score, probability]: the map to the real class balance

    @property
    def span(self) -> Floats:
        return self.node_scores[:, 1]

    def scores(self, rows: Unlabelled) -> Floats:
        return np.ascontiguousarray(self.route(rows.values).mixed[:, 1])

    def calibrated(self, platt: Platt) -> Self:
        return replace(self, knots=platt.knots())

    def probabilities(self, scores: Floats) -> Floats:
        return scores if self.knots is None else np.interp(scores, *self.knots)

    def by_class(self, scores: Floats) -> Floats:
        """Probabilities from scores, both [row, class]."""
        if self.knots is None:
            return scores
        positive = self.probabilities(scores[:, 1])
        return np.column_stack([1 - positive, positive])

    def route(self, values: Floats) -> Routed:
        """The tree's own scores, and own leaves. Gates blur the first; a row's rule stays crisp."""
        mixed, leaf = route(self.tree, values, self.node_scores, self.gates)
        if self.gates is not None:
            leaf = own_leaves(self.tree, values)
        if self.fallback is not None and (small := self.fallback.small[leaf]).any():
            mixed[small] = self.fallback.votes(values[:, small])
        return Routed(np.minimum(mixed, 1.0, out=mixed), leaf)


@dataclass(frozen=True, eq=False, kw_only=True)
class TreeModel(Model):
    """Its rules are its leaves, numbered from 1 in reading order. Empty leaves are not rules."""

    scorer: TreeScorer
    real: Floats  # [node, class]: the real training rows, sent down the tree
    synthetic_share: Floats  # [node]: the part of its training weight that resampling added
    leaf_classes: Ints | None = None  # [node], where another estimator has already decided them

    @cached_property
    def leaves(self) -> Ints:
        """Each rule's node."""
        return self.scorer.tree.leaves()

    @cached_property
    def numbers(self) -> Ints:
        """Each node's rule number, or 0."""
        numbers = np.zeros(self.scorer.tree.n_nodes, np.int64)
        numbers[self.leaves] = np.arange(1, len(self.leaves) + 1)
        return numbers

    @cached_property
    def node_classes(self) -> Ints:
        if self.leaf_classes is not None:
            return self.leaf_classes
        return self.decide(self.scorer.by_class(self.scorer.node_scores))

    def probabilities(self, values: Floats) -> Floats:
        return self.scorer.by_class(self.scorer.route(values).mixed)

    def predict(self, values: Floats) -> Predictions:
        """A row in an empty leaf has no rule of its own, so it is given the one that would get
        most of it if that level were a gap. Such a row is unproven, and so is one that is
        predicted differently from its rule, as gaps, gates and neighbours can cause.
        """
        tree, (scores, leaves) = self.scorer.tree, self.scorer.route(values)
        probabilities = self.scorer.by_class(scores)
        sizes = [disjunct_sizes(w, self.node_classes)[leaves] for w in (tree.weights, self.real)]
        if (ruleless := self.numbers[leaves] == 0).any():
            without_empty = tree._replace(otherwise=np.full(tree.n_nodes, NONE))
            leaves[ruleless] = own_leaves(without_empty, values[:, ruleless])
        classes, rules = self.decide(probabilities), self.numbers[leaves]
        unproven = ruleless | (classes != self.node_classes[leaves])
        trust = np.where(unproven, UNPROVEN, self.audit.trust[rules - 1])
        return Predictions(probabilities, classes, rules, trust, *sizes)

    def records(self) -> list[RuleRecord]:
        tree, names = self.scorer.tree, self.class_names
        probability = self.scorer.by_class(self.scorer.node_scores)[:, self.positive]
        # Neighbouring leaves share most of their conditions.
        words = cache(lambda condition: shortest(condition, self.schema).words(self.schema))
        return [
            RuleRecord(
                rule=place + 1,
                conditions=" and ".join(map(words, rule)) or "always",
                label=names[(label := self.node_classes[node])],
                probability=float(probability[node]),
                size=round(float(tree.weights[node, label]), 4),
                real_size=round(float(self.real[node, label]), 4),
                real_rows=round(float(self.real[node].sum()), 4),
                synthetic_share=round(float(self.synthetic_share[node]), 6),
                **self._audited(place),
            )
            for place, (node, rule) in enumerate(leaf_rules(tree))
        ]

    def outline(self) -> list[OutlineNode]:
        branches, lines = branch_conditions(self.scorer.tree), []
        for node, depth in self.scorer.tree.depth_first():
            words = (
                shortest(branches[node], self.schema).words(self.schema) if depth else "all rows"
            )
            rows = round(float(self.real[node].sum()), 2)
            lines.append(line := OutlineNode(depth, words, rows, int(self.numbers[node])))
            if line.rule:
                audited = self._audited(line.rule - 1)
                line.label = self.class_names[self.node_classes[node]]
                line.trust, line.precision = audited["trust"], audited["precision"]
        return lines

    def tested_on(self, test: Table) -> Self:
        return self.tested_in(own_leaves(self.scorer.tree, test.values), test.labels)

    def tested_in(self, leaves: Ints, labels: Ints) -> Self:
        counts = count_by_node(leaves, labels, self.scorer.tree.n_nodes)[self.leaves]
        classes = (self.node_classes[self.leaves] == self.positive).astype(np.int64)
        base_rate = np.bincount(labels, minlength=2)[classes] / len(labels)
        right, rows = disjunct_sizes(counts, classes), counts.sum(axis=1)
        return replace(self, audit=judge_on_test_rows(self.audit, right, rows, base_rate))


def disjunct_sizes(weights: Floats, classes: Ints) -> Floats:
    """For each node, the weight that belongs to the class it predicts."""
    return weights[np.arange(len(weights)), classes]


def count_by_node(nodes: Ints, labels: Ints, n_nodes: int) -> Floats:
    return np.bincount(2 * nodes + labels, minlength=2 * n_nodes).reshape(-1, 2) * 1.0


def branch_conditions(tree: Tree) -> dict[int, Condition]:
    """For each node but the root, what its parent's test requires of a row to send it there."""
    routed: dict[int, set[int]] = {}
    for level, child in zip(tree.route_level.tolist(), tree.route_child.tolist(), strict=True):
        routed.setdefault(child, set()).add(level)
    conditions: dict[int, Condition] = {}
    for node, parent in enumerate(tree.parent.tolist()[1:], start=1):
        column, threshold = int(tree.column[parent]), float(tree.threshold[parent])
        if not np.isnan(threshold):
            is_first = node == tree.first_child[parent]
            conditions[node] = (
                Range(column, high=threshold) if is_first else Range(column, threshold)
            )
        elif node == tree.otherwise[parent]:
            taken = [routed[sibling] for sibling in tree.children(parent) if sibling != node]
            conditions[node] = Levels(column, frozenset().union(*taken), excluded=True)
        else:
            conditions[node] = Levels(column, frozenset(routed.get(node, ())))
    return conditions


def leaf_rules(tree: Tree) -> Iterator[tuple[int, Rule]]:
    """Each leaf that has training rows, in reading order, with its conditions merged per column."""
    branches = branch_conditions(tree)
    path: list[dict[int, Condition]] = []
    for node, depth in tree.depth_first():
        merged = {}
        if depth:
            branch, above = branches[node], path[depth - 1]
            merged = {**above, branch.column: both(above.get(branch.column), branch)}
        path[depth:] = [merged]
        if tree.column[node] == NONE:
            yield node, tuple(merged.values())


def shortest(condition: Condition, schema: Schema) -> Condition:
    """A tree knows only the schema's levels, so it may name whichever side has fewer."""
    if not isinstance(condition, Levels):
        return condition
    every = frozenset(range(len(schema[condition.column].levels)))
    if 2 * len(condition.codes) < len(every) + (0 if condition.excluded else 4):
        return condition
    return Levels(condition.column, every - condition.codes, not condition.excluded)
