"""A fitted tree: how it scores rows, and its leaves as rules."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Self

import numpy as np
import polars as pl
from msgspec import structs

from disjunct._arrays import Array, Flags, Floats, Ints
from disjunct.metrics.calibration import Platt
from disjunct.metrics.gains import Cuts
from disjunct.models.model import Model, Predictions
from disjunct.neighbors.hvdm import Hvdm
from disjunct.rules.conditions import (
    Levels,
    Missing,
    Range,
    Rule,
    both,
    bracketed,
    quoted,
    simple_conditions,
    words,
)
from disjunct.rules.records import OutlineNode, RuleRecord
from disjunct.rules.trust import FRAGILE, SOLID, UNPROVEN, bars, judge_on_test_rows
from disjunct.rules.where import Where
from disjunct.table.schema import UNSEEN, Schema
from disjunct.table.table import Table, Unlabelled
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
        from disjunct.neighbors.search import nearest

        known = np.arange(self.table.n_rows)
        values = np.where((self.table.n_levels > 0)[:, None] & (values == UNSEEN), np.nan, values)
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
        mixed, leaf, whole = route(self.tree, values, self.node_scores, self.gates)
        if self.gates is not None:
            _, leaf, whole = route(self.tree, values, self.node_scores[:, :0])
        if self.fallback is not None and (small := self.fallback.small[leaf]).any():
            mixed[small] = self.fallback.votes(values[:, small])
        return Routed(np.minimum(mixed, 1.0, out=mixed), leaf, whole)


@dataclass(frozen=True, eq=False, kw_only=True)
class TreeModel(Model):
    """Its rules are its leaves, numbered from 1 in reading order. Empty leaves are not rules."""

    scorer: TreeScorer
    real: Floats  # [node, class]: the real training rows, sent down the tree
    synthetic_share: Floats  # [node]: the part of its training weight that resampling added
    leaf_classes: Ints | None = None  # [node], where another estimator has already decided them
    gap_children: Ints | None = None  # the nodes that take their parent's gaps whole, if any do

    kind = "tree"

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
        most of it if that level were a gap. It is unproven, as is a row that is predicted
        differently from its rule, which gaps, gates and neighbours can cause. A row that meets
        its rule only in part, for lack of a value, is at best fragile.
        """
        tree, (scores, leaves, whole) = self.scorer.tree, self.scorer.route(values)
        probabilities = self.scorer.by_class(scores)
        sizes = [disjunct_sizes(w, self.node_classes)[leaves] for w in (tree.weights, self.real)]
        if (ruleless := self.numbers[leaves] == 0).any():
            without_empty = tree._replace(otherwise=np.full(tree.n_nodes, NONE))
            leaves[ruleless] = own_leaves(without_empty, values[:, ruleless])
        classes, rules = self.decide(probabilities), self.numbers[leaves]
        trust = np.minimum(self.audit.trust[rules - 1], np.where(whole, SOLID, FRAGILE))
        trust[ruleless | (classes != self.node_classes[leaves])] = UNPROVEN
        return Predictions(probabilities, classes, rules, trust, *sizes)

    def reasons(self, values: Floats, predictions: Predictions, count: int) -> list[pl.Series]:
        """A row has one: its rule, with what it lacks in place of each condition that it fails."""
        texts, codes = list[str](), np.empty(values.shape[1], np.int64)
        order = np.argsort(predictions.rules, kind="stable")
        for rows in np.split(order, np.flatnonzero(np.diff(predictions.rules[order])) + 1):
            rule, cells = self.rules[predictions.rules[rows[0]] - 1], values[:, rows]
            states = [np.where(c.holds(cells), 0, 1 + np.isnan(cells[c.column])) for c in rule]
            states_by_row = np.array([np.zeros(len(rows)), *states], np.uint8).T.copy()
            keys = states_by_row.view(f"V{len(rule) + 1}").ravel()
            _, first, pattern = np.unique(keys, return_index=True, return_inverse=True)
            codes[rows] = len(texts) + pattern
            texts += [self._reason(rule, states_by_row[row, 1:]) for row in first]
        return [pl.Series(texts).gather(codes)]

    def _reason(self, rule: Rule, states: Array) -> str:
        parts = []
        for condition, state in zip(simple_conditions([rule]), states, strict=True):
            name = quoted(self.schema[condition.column].name)
            failed = f"{name} is missing" if state == 2 else f"{name} has a level new to this rule"
            parts.append(failed if state else condition.words(self.schema))
        return " and ".join(parts) or "always"

    @cached_property
    def rules(self) -> list[Rule]:
        # Neighbouring leaves share most of their conditions.
        short = cache(lambda condition: shortest(condition, self.schema))
        found = leaf_rules(self.scorer.tree, self.branches())
        return [
            tuple(map(short, rule)) if self.gap_children is None else tuple(map(_plain, rule))
            for _, rule in found
        ]

    def branches(self) -> dict[int, Range | Levels]:
        branches = branch_conditions(self.scorer.tree)
        for node in () if self.gap_children is None else self.gap_children.tolist():
            branches[node] = structs.replace(branches[node], gaps=True)
        return branches

    def used_columns(self) -> set[int]:
        if self.scorer.fallback is not None:
            return set(range(len(self.schema)))
        return set(self.scorer.tree.column.tolist()) - {NONE}

    def members(self, values: Floats, predictions: Predictions) -> tuple[Ints, Ints]:
        return predictions.rules - 1, np.arange(values.shape[1])

    def cuts(self) -> Cuts:
        """A model that kept no summary of its scores still knows each leaf's rows."""
        if self.baseline and self.baseline.thresholds:
            return super().cuts()
        probability = self.scorer.by_class(self.scorer.node_scores)[self.leaves, self.positive]
        return Cuts.of(probability, self.real[self.leaves].sum(axis=1))

    def _with_threshold(self, threshold: float | None) -> Self:
        return replace(self, threshold=threshold, leaf_classes=self.node_classes)

    def records(self) -> list[RuleRecord]:
        tree, names, where = self.scorer.tree, self.class_names, Where(self.schema)
        probability = self.scorer.by_class(self.scorer.node_scores)[:, self.positive]
        text = cache(
            lambda condition, alone: (
                words((condition,), self.schema) if alone else bracketed(condition, self.schema)
            )
        )
        sql = cache(lambda condition: where.operand(condition))
        rows, total = self.real.sum(axis=1), self.real[0].sum()
        labels = self.node_classes[self.leaves]
        return [
            RuleRecord(
                rule=place + 1,
                conditions=" and ".join(text(each, len(rule) == 1) for each in rule) or "always",
                label=names[label],
                probability=float(probability[node]),
                size=round(float(tree.weights[node, label]), 4),
                real_size=round(float(self.real[node, label]), 4),
                real_rows=round(float(rows[node]), 4),
                synthetic_share=round(float(self.synthetic_share[node]), 6),
                where=" AND ".join(map(sql, rule)) or "1 = 1",
                **self._audited(place, rows[node] / total, self.real[0, label] / total),
            )
            for place, (node, label, rule) in enumerate(
                zip(self.leaves, labels, self.rules, strict=True)
            )
        ]

    def outline(self) -> list[OutlineNode]:
        branches, lines = self.branches(), []
        for node, depth in self.scorer.tree.depth_first():
            text = branch_words(branches[node], self.schema) if depth else "all rows"
            rows = round(float(self.real[node].sum()), 2)
            lines.append(line := OutlineNode(depth, text, rows, int(self.numbers[node])))
            if line.rule:
                audited = self._audited(line.rule - 1, 0.0, 0.0)
                line.label = self.class_names[self.node_classes[node]]
                line.trust, line.precision = audited["trust"], audited["precision"]
        return lines

    def tested_on(self, test: Table) -> Self:
        return self.tested_in(own_leaves(self.scorer.tree, test.values), test.labels)

    def tested_in(self, leaves: Ints, labels: Ints) -> Self:
        counts = count_by_node(leaves, labels, self.scorer.tree.n_nodes)[self.leaves]
        is_positive = self.node_classes[self.leaves] == self.positive
        bar = bars(is_positive, self.threshold or 0.5, float(labels.mean()))
        right, rows = disjunct_sizes(counts, is_positive.astype(np.int64)), counts.sum(axis=1)
        return replace(self, audit=judge_on_test_rows(self.audit, right, rows, bar), observed=True)


def disjunct_sizes(weights: Floats, classes: Ints) -> Floats:
    """For each node, the weight that belongs to the class it predicts."""
    return weights[np.arange(len(weights)), classes]


def count_by_node(nodes: Ints, labels: Ints, n_nodes: int) -> Floats:
    return np.bincount(2 * nodes + labels, minlength=2 * n_nodes).reshape(-1, 2) * 1.0


def branch_conditions(tree: Tree) -> dict[int, Range | Levels]:
    """For each node but the root, what its parent's test requires of a row to send it there."""
    routed: dict[int, set[float]] = {}
    for level, child in zip(tree.route_level.tolist(), tree.route_child.tolist(), strict=True):
        routed.setdefault(child, set()).add(level)
    conditions: dict[int, Range | Levels] = {}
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


def leaf_rules(
    tree: Tree, branches: dict[int, Range | Levels]
) -> Iterator[tuple[int, tuple[Range | Levels, ...]]]:
    """Each leaf that has training rows, in reading order, with its conditions merged per column."""
    path: list[dict[int, Range | Levels]] = []
    for node, depth in tree.depth_first():
        merged = {}
        if depth:
            branch, above = branches[node], path[depth - 1]
            merged = {**above, branch.column: both(above.get(branch.column), branch)}
        path[depth:] = [merged]
        if tree.column[node] == NONE:
            yield node, tuple(merged.values())


def shortest(condition: Range | Levels, schema: Schema) -> Range | Levels:
    """A tree knows only the schema's levels, so it may name whichever side has fewer."""
    if not isinstance(condition, Levels):
        return condition
    every = frozenset[float](range(len(schema[condition.column].levels)))
    if 2 * len(condition.codes) < len(every) + (0 if condition.excluded else 4):
        return condition
    return Levels(condition.column, every - condition.codes, not condition.excluded, condition.gaps)


def branch_words(condition: Range | Levels, schema: Schema) -> str:
    return _plain(shortest(condition, schema)).words(schema)


def _plain(condition: Range | Levels) -> Range | Levels | Missing:
    """A tree that parts the gaps from all else does so with a threshold of infinity."""
    if isinstance(condition, Range) and (condition.low == np.inf or not condition.bounds()):
        return Missing(condition.column, present=condition.low != np.inf)
    return condition
