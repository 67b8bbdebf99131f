"""A tree's answers.

A score is a sum over leaves of the leaf's score times the row's share in it, and that share is a
product of factors. Nested CASEs would have to repeat every subtree for NULLs, and would overflow
SQLite's parser on deep trees.
"""

from collections.abc import Iterator
from functools import reduce
from itertools import pairwise
from operator import mul

import numpy as np

from disjunct._arrays import Floats
from disjunct.errors import DisjunctError
from disjunct.export.nodes.answers import Answers, decision, noted, sum_of
from disjunct.expressions import nodes
from disjunct.expressions.calendar import remainder
from disjunct.expressions.nodes import Node, case, joined, named, number, operation
from disjunct.models.model import Model
from disjunct.rules.as_nodes import RuleNodes
from disjunct.rules.branches import Branch, branch_conditions
from disjunct.rules.conditions import Levels, Missing, Range, intersection
from disjunct.rules.formulas import LeafScores
from disjunct.tree.route import branch_shares
from disjunct.tree.structure import NONE, Tree

Leaves = list[tuple[int, Node]]  # in reading order: a node, and a row's share in it


def tree_answers(model: Model, formula: LeafScores) -> Answers:
    if formula.consults_training_rows:
        raise DisjunctError(
            "A hybrid model has no SQL form, because it searches its training rows. "
            "Use it to predict, or fit another treatment."
        )
    conditions = RuleNodes(model.schema)
    tree = formula.tree
    crisp = list(_leaves(tree, None, conditions))
    blended = crisp if formula.gates is None else list(_leaves(tree, formula.gates, conditions))
    is_binary = len(model.classes) == 2
    scores = {
        label: named(_score(formula, blended, label), f"score {label + 1}")
        for label in ([model.positive] if is_binary else range(len(model.classes)))
    }
    rule = _rule(formula, crisp, conditions)

    probability = scores[model.positive]
    if formula.knots is not None:
        probability = named(_interpolated(probability, formula.knots), "probability")
    is_flagged = None
    if model.threshold is None:  # a tie goes to the first class
        is_flagged = nodes.condition(">=" if model.positive == 0 else ">", probability, 0.5)
    _, outputs = decision(model, probability, is_flagged)
    if not is_binary:
        outputs["prediction"] = _likeliest(list(scores.values()), model.class_names)
    return Answers([], outputs | {"rule": rule})


def _likeliest(scores: list[Node], labels: list[str]) -> Node:
    whens = []
    for index, label in enumerate(labels):
        tests = [nodes.condition(">=", scores[index], other) for other in scores[index:]]
        whens.append((joined("AND", tests), label))
    return case(whens)


def _score(formula: LeafScores, leaves: Leaves, label: int) -> Node:
    terms = []
    for node, share in leaves:
        rule = formula.rule_numbers[node]
        term = number(formula.node_scores[node, label]) * share
        terms.append(noted(term, f"rule {rule}" if rule else "other levels"))
    return sum_of(terms)


def _rule(formula: LeafScores, leaves: Leaves, conditions: RuleNodes) -> Node:
    """The rule whose leaf gets most of the row, the first on a tie.

    One whole number for each leaf holds its share and, in the last digits, its rule's number.
    """
    size = 10 ** len(str(formula.rule_numbers.max() + 1))

    def largest(own: Leaves) -> Node:
        keys = [
            operation("FLOOR", share * 1e9 + 0.25) * size + (size - 1 - formula.rule_numbers[node])
            for node, share in own
        ]
        return operation("MAX", 0, *keys)

    def rule_in(key: Node) -> Node:
        return number(size - 1) - remainder(key, size)

    key = named(largest(leaves), "leaf")
    if not formula.rule_numbers[[node for node, _ in leaves]].all():
        # A row in an empty leaf is given the rule that it would get if that level were missing.
        without_empty = formula.tree._replace(otherwise=np.full(formula.tree.n_nodes, NONE))
        nearest = largest(list(_leaves(without_empty, None, conditions)))
        key = named(case([(nodes.condition(">", rule_in(key), 0), key)], nearest), "nearest leaf")
    return operation("whole", rule_in(key))


def _interpolated(score: Node, knots: Floats) -> Node:
    pieces = [
        (nodes.condition("<=", score, end), (score - start) * ((high - low) / (end - start)) + low)
        for (start, low), (end, high) in pairwise(knots.T.tolist())
        if end > start
    ]
    return noted(case(pieces, knots[1, -1]), "the calibration")


def _leaves(tree: Tree, gates: Floats | None, conditions: RuleNodes) -> Iterator[tuple[int, Node]]:
    """Crisp tests of one numeric column merge into one range, with one share for a NULL."""
    branches = branch_conditions(tree)
    shares = branch_shares(tree)
    pending = [(0, dict[int, tuple[Branch, float]](), tuple[Node, ...]())]
    while pending:
        node, ranges, factors = pending.pop()
        if (column := int(tree.column[node])) == NONE:
            merged = [_crisp(conditions, *each) for each in ranges.values()]
            yield node, reduce(mul, [*merged, *factors] or [number(1)])
            continue
        gate = 0.0 if gates is None else gates[node]
        routed = tree.route_level[tree.route_start[node] : tree.route_start[node + 1]]
        listed = frozenset[float](routed.tolist())
        is_complete = tree.otherwise[node] != NONE or len(listed) == len(
            conditions.schema[column].levels
        )
        for child in reversed(tree.children(node)):
            condition = branches[child]
            share = shares[child]
            if share == 0 and child != tree.otherwise[node]:
                continue
            if isinstance(condition, Range) and not gate:
                before, weight = ranges.get(column, (None, 1.0))
                pending.append(
                    (
                        child,
                        ranges | {column: (intersection(before, condition), weight * share)},
                        factors,
                    )
                )
                continue
            if isinstance(condition, Range):
                factor = _ramp(conditions, condition, gate, share)
            elif is_complete and not gate:
                factor = _crisp(conditions, condition, share)
            else:
                factor = _leaky(conditions, condition, listed, gate, share)
            pending.append((child, ranges, (*factors, factor)))


def _crisp(conditions: RuleNodes, condition: Branch, share: float) -> Node:
    is_gap = conditions.rule((Missing(condition.column),))
    return case([(is_gap, share), (conditions.rule((condition,)), 1)], 0)


def _ramp(conditions: RuleNodes, condition: Range, gate: float, share: float) -> Node:
    value = conditions.value(condition.column)
    inward = value - condition.low if condition.high == np.inf else number(condition.high) - value
    whens = [
        (nodes.condition("IS NULL", value), share),
        (nodes.condition(">=", inward, gate), 1),
        (nodes.condition("<=", inward, -gate), 0),
    ]
    return case(whens, inward / (2 * gate) + 0.5)


def _leaky(
    conditions: RuleNodes, condition: Levels, listed: frozenset[float], gate: float, share: float
) -> Node:
    """A level that the test does not list is a gap. The shorter of the two lists is written."""
    column = condition.column
    unlisted = frozenset[float](range(len(conditions.schema[column].levels))) - listed
    known = Levels(column, listed)
    if len(unlisted) < len(listed):
        known = Levels(column, unlisted, excluded=True)
    whens = [
        (conditions.rule((condition,)), 1 - gate + gate * share),
        (conditions.rule((known,)), gate * share),
    ]
    return case(whens, share)
