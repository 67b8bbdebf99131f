"""A finished tree, whose rules are its leaves."""

from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Self

import numpy as np
from msgspec import structs

from disjunct._arrays import Floats, Ints, none_if_nan
from disjunct.metrics.cuts import Cuts
from disjunct.metrics.evidence import Pairs, WeightedRows
from disjunct.models.baseline import RowEvidence
from disjunct.models.model import (
    Members,
    Model,
    Predictions,
    RuleFacts,
    TrainingFacts,
    WordedReasons,
)
from disjunct.models.tree.reasons import reasons_for
from disjunct.models.tree.scorer import TreeScorer, disjunct_sizes
from disjunct.rules import branches
from disjunct.rules.conditions import Condition, Rule
from disjunct.rules.formulas import LeafScores
from disjunct.rules.records import OutlineNode
from disjunct.rules.trust import FRAGILE, SOLID, TRUST_WORDS, UNPROVEN, bars, judge_on_test_rows
from disjunct.rules.words import Words
from disjunct.tree.route import own_leaves
from disjunct.tree.structure import NONE, Tree

ONE_RULE = "The tree is a single rule, so it gives every row the same answer."


@dataclass(frozen=True, eq=False, kw_only=True)
class TreeModel(Model):
    """Its rules are its leaves, numbered from 1 in reading order. Empty leaves are not rules."""

    scorer: TreeScorer
    real: Floats  # [node, class]: the real training rows, sent down the tree
    # The same for the population, where weights or a change over time make that differ.
    population: Floats | None = None
    synthetic_share: Floats  # [node]: the part of its training weight that resampling added
    leaf_classes: Ints | None = None  # [node], where another estimator has already decided them
    # In scikit-learn's trees, the nodes that take all of their parent's missing values.
    missing_go_to: Ints | None = None

    kind = "tree"

    @property
    def tree(self) -> Tree:
        return self.scorer.tree

    @cached_property
    def leaves(self) -> Ints:
        """[rule]: its node."""
        return self.tree.leaves()

    @cached_property
    def rule_numbers(self) -> Ints:
        """[node]: its rule's number, or 0."""
        numbers = np.zeros(self.tree.n_nodes, np.int64)
        numbers[self.leaves] = np.arange(1, len(self.leaves) + 1)
        return numbers

    @cached_property
    def node_probabilities(self) -> Floats:
        """[node, class]"""
        return self.scorer.by_class(self.scorer.node_scores)

    @cached_property
    def node_classes(self) -> Ints:
        if self.leaf_classes is not None:
            return self.leaf_classes
        return self.decide(self.node_probabilities)

    @cached_property
    def rules(self) -> list[Rule]:
        @cache  # neighbouring leaves share most of their conditions
        def readable(branch: branches.Branch) -> Condition:
            if self.missing_go_to is None:
                return branches.shortest(branch, self.schema)
            return branches.without_infinity(branch)

        found = branches.leaf_rules(self.tree, self._branches())
        return [tuple(readable(branch) for branch in rule) for rule in found]

    def formula(self) -> LeafScores:
        return LeafScores(
            tree=self.tree,
            node_scores=self.scorer.node_scores,
            rule_numbers=self.rule_numbers,
            gates=self.scorer.gates,
            knots=self.scorer.knots,
            consults_training_rows=self.scorer.fallback is not None,
        )

    def probabilities(self, values: Floats) -> Floats:
        return self.scorer.by_class(self.scorer.route(values).mixed)

    def predict(self, values: Floats) -> Predictions:
        scores, leaves, is_whole = self.scorer.route(values)
        probabilities = self.scorer.by_class(scores)
        classes = self.decide_rows(values, probabilities)
        size = disjunct_sizes(self.tree.weights, self.node_classes)[leaves]
        real_size = disjunct_sizes(self.real, self.node_classes)[leaves]

        # A row in an empty leaf has no rule of its own. It is given the one that would get most of
        # it if that level were missing.
        in_empty_leaf = self.rule_numbers[leaves] == 0
        if in_empty_leaf.any():
            without_empty = self.tree._replace(otherwise=np.full(self.tree.n_nodes, NONE))
            leaves[in_empty_leaf] = own_leaves(without_empty, values[:, in_empty_leaf])
        rules = self.rule_numbers[leaves]

        # A row that reaches its rule only in part, for lack of a value, is at best fragile.
        trust = np.minimum(self.audit.trust[rules - 1], np.where(is_whole, SOLID, FRAGILE))
        # Missing values, gates and neighbours can give a row another class than its rule's.
        trust[in_empty_leaf | (classes != self.node_classes[leaves])] = UNPROVEN
        return Predictions(probabilities, classes, rules, trust, size, real_size)

    def reasons(self, values: Floats, predictions: Predictions, count: int) -> WordedReasons:
        return WordedReasons([reasons_for(self.rules, predictions.rules, values, self.schema)], [])

    def used_columns(self) -> set[int]:
        if self.scorer.fallback is not None:
            return set(range(len(self.schema)))
        return set(self.tree.column.tolist()) - {NONE}

    def members(self, values: Floats, predictions: Predictions) -> Members:
        rows = np.arange(values.shape[1])
        return Members(predictions.rules - 1, rows, predictions.classes == self.positive)

    def cuts(self) -> Cuts:
        """A tree that kept no summary of its scores still knows each leaf's rows."""
        if self.baseline and self.baseline.thresholds:
            return super().cuts()
        probabilities = self.node_probabilities[self.leaves, self.positive]
        return Cuts.of(probabilities, self.real[self.leaves].sum(axis=1))

    def training_facts(self) -> TrainingFacts:
        """From the leaves' counts, if the tree has no baseline."""
        if self.baseline:
            return super().training_facts()
        n_rows = float(self.real[0].sum())
        base_rate = float(self.real[0, self.positive]) / n_rows
        shares = self.real[self.leaves].sum(axis=1) / n_rows
        evidence = RowEvidence.unweighted(round(n_rows), base_rate)
        return TrainingFacts(round(n_rows), evidence, base_rate, shares.tolist())

    def rule_facts(self) -> list[RuleFacts]:
        rows = self.real.sum(axis=1)
        population = self.real if self.population is None else self.population
        shares = population / population[0].sum()
        facts = []
        for node in self.leaves:
            label = int(self.node_classes[node])
            facts.append(
                RuleFacts(
                    label=label,
                    class_rate=shares[0, label],
                    share=shares[node].sum(),
                    probability=float(self.node_probabilities[node, self.positive]),
                    size=round(float(self.tree.weights[node, label]), 4),
                    real_size=round(float(self.real[node, label]), 4),
                    real_rows=round(float(rows[node]), 4),
                    synthetic_share=round(float(self.synthetic_share[node]), 6),
                )
            )
        return facts

    def outline(self) -> list[OutlineNode]:
        conditions = self._branches()
        words = Words(self.schema)
        lines = []
        for node, depth in self.tree.depth_first():
            text = "all rows"
            if depth:
                text = words.condition(branches.readable(conditions[node], self.schema))
            rows = round(float(self.real[node].sum()), 2)
            line = OutlineNode(depth, text, rows, int(self.rule_numbers[node]))
            if line.rule:
                line.label = self.class_names[self.node_classes[node]]
                line.trust = TRUST_WORDS[self.audit.trust[line.rule - 1]]
                line.precision = none_if_nan(self.audit.precision[line.rule - 1])
            lines.append(line)
        return lines

    def tested_on(self, values: Floats, rows: WeightedRows) -> Self:
        return self.tested_in(own_leaves(self.tree, values), rows)

    def tested_in(self, leaves: Ints, rows: WeightedRows) -> Self:
        """The same as `tested_on`, given each test row's leaf."""
        rule_of_row = self.rule_numbers[leaves] - 1
        has_rule = np.flatnonzero(rule_of_row >= 0)
        members = Pairs(rule_of_row[has_rule], has_rule, len(self.leaves), len(leaves))
        counts = rows.independent_counts(members)
        is_positive = self.node_classes[self.leaves] == self.positive
        bar = bars(is_positive, self.threshold or 0.5, rows.base_rate)
        audit = judge_on_test_rows(self.audit, is_positive, counts, bar)
        return replace(self, audit=audit, observed=True)

    def _with_threshold(self, threshold: float | None) -> Self:
        """The rules keep their classes, which are what the audit speaks of."""
        return replace(self, threshold=threshold, leaf_classes=self.node_classes)

    def _branches(self) -> dict[int, branches.Branch]:
        conditions = branches.branch_conditions(self.tree)
        if self.missing_go_to is not None:
            for node in self.missing_go_to.tolist():
                conditions[node] = structs.replace(conditions[node], or_missing=True)
        return conditions
