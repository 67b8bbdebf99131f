"""A tree's part of the query.

A score is a sum over leaves of the leaf's score times the row's share in it, and that share is a
product of factors. Nested CASEs would have to repeat every subtree for NULLs, and would overflow
SQLite's parser on deep trees.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np

from disjunct._arrays import Floats
from disjunct.errors import DisjunctError
from disjunct.export.sql.columns import Columns
from disjunct.export.sql.dialects import double
from disjunct.export.sql.steps import Steps, is_above_cut
from disjunct.models.model import Model
from disjunct.rules.branches import Branch, branch_conditions
from disjunct.rules.conditions import Levels, Range, intersection
from disjunct.rules.formulas import LeafScores
from disjunct.tree.route import branch_shares
from disjunct.tree.structure import NONE, Tree

TERMS_PER_GROUP = 50  # well within every engine's limits, such as SQLite's 127 arguments
Leaves = list[tuple[int, str]]  # in reading order: a node, and a row's share in it


def tree_steps(model: Model, formula: LeafScores, columns: Columns) -> Steps:
    if formula.consults_training_rows:
        raise DisjunctError(
            "A hybrid model has no SQL form, because it searches its training rows. "
            "Use it to predict, or fit another treatment."
        )
    tree = formula.tree
    crisp = list(_leaves(tree, None, columns))
    blended = crisp if formula.gates is None else list(_leaves(tree, formula.gates, columns))
    is_binary = len(model.classes) == 2
    scored_classes = [model.positive] if is_binary else range(len(model.classes))
    scores = {
        label: columns.fresh("score" if label == model.positive else f"score {label + 1}")
        for label in scored_classes
    }
    rule = columns.fresh("leaf")
    sums = [f"{_score(formula, blended, label)}\n  AS {name}" for label, name in scores.items()]
    layers = [[*sums, f"{_largest(formula, crisp, columns)}\n  AS {rule}"]]

    if not formula.rule_numbers[[node for node, _ in crisp]].all():
        # A row in an empty leaf is given the rule that it would get if that level were missing.
        without_empty = tree._replace(otherwise=np.full(tree.n_nodes, NONE))
        nearest = _largest(formula, list(_leaves(without_empty, None, columns)), columns)
        rule = f"CASE WHEN {rule} > 0 THEN {rule} ELSE {nearest} END"

    probability = scores[model.positive]
    if formula.knots is not None:
        calibrated = _interpolated(probability, formula.knots)
        probability = columns.fresh("probability")
        layers.append([f"{calibrated} AS {probability}"])

    labels = [columns.dialect.string(name) for name in model.class_names]
    if is_binary:
        prediction = _by_threshold(model, probability, labels, columns)
    else:
        prediction = _likeliest(list(scores.values()), labels)
    return Steps(layers, probability, prediction, rule)


def _by_threshold(model: Model, probability: str, labels: list[str], columns: Columns) -> str:
    """Without a threshold, a tie goes to the first class."""
    if model.threshold is None:
        flagged = f"{probability} {'>=' if model.positive == 0 else '>'} {double(0.5)}"
    else:
        flagged = is_above_cut(model, probability, columns)
    positive = labels[model.positive]
    negative = labels[1 - model.positive]
    return f"CASE WHEN {flagged} THEN {positive} ELSE {negative} END"


def _likeliest(scores: list[str], labels: list[str]) -> str:
    cases = []
    for index, label in enumerate(labels):
        tests = [f"{scores[index]} >= {other}" for other in scores[index:]]
        cases.append(f"WHEN {' AND '.join(tests)} THEN {label}")
    return f"CASE {' '.join(cases)} END"


def _score(formula: LeafScores, leaves: Leaves, label: int) -> str:
    terms = []
    for node, share in leaves:
        number = formula.rule_numbers[node]
        comment = f"rule {number}" if number else "other levels"
        terms.append(f"/* {comment} */ {double(formula.node_scores[node, label])} * {share}")
    return _grouped(terms, lambda group: "(" + "\n  + ".join(group) + ")")


def _largest(formula: LeafScores, leaves: Leaves, columns: Columns) -> str:
    """The rule whose leaf gets most of the row, the first on a tie.

    One whole number for each leaf holds its share and, in the last digits, its rule's number.
    """
    dialect = columns.dialect
    size = 10 ** len(str(formula.rule_numbers.max() + 1))
    template = "CAST(1e9 * {0} + 0.25 AS BIGINT)"
    keys = [
        f"{dialect.spell(template, share)} * {size} + {size - 1 - formula.rule_numbers[node]}"
        for node, share in leaves
    ]
    largest = _grouped(keys, lambda group: dialect.greatest(",\n  ".join(group)))
    return dialect.spell(f"{size - 1} - {{0}} % {size}", f"({largest})")


def _grouped(terms: list[str], join: Callable[[list[str]], str]) -> str:
    """Engines limit both the depth of an expression and a function's arguments."""
    while len(terms) > 1:
        groups = (
            terms[start : start + TERMS_PER_GROUP]
            for start in range(0, len(terms), TERMS_PER_GROUP)
        )
        terms = [join(group) if len(group) > 1 else group[0] for group in groups]
    return terms[0]


def _interpolated(score: str, knots: Floats) -> str:
    pieces = [
        f"WHEN {score} <= {double(end)} THEN {double(low)} + ({score} - {double(start)}) * "
        f"{double((high - low) / (end - start))}"
        for (start, low), (end, high) in pairwise(knots.T)
        if end > start
    ]
    return "\n    ".join(["CASE", *pieces, f"ELSE {double(knots[1, -1])} END"])


def _leaves(tree: Tree, gates: Floats | None, columns: Columns) -> Iterator[tuple[int, str]]:
    """Crisp tests of one numeric column merge into one range, with one share for a NULL."""
    branches = branch_conditions(tree)
    shares = branch_shares(tree)
    pending = [(0, dict[int, tuple[Branch, float]](), tuple[str, ...]())]
    while pending:
        node, ranges, factors = pending.pop()
        if (column := int(tree.column[node])) == NONE:
            merged = [_crisp(columns, *each) for each in ranges.values()]
            yield node, " * ".join([*merged, *factors]) or "1"
            continue
        gate = 0.0 if gates is None else gates[node]
        routed = tree.route_level[tree.route_start[node] : tree.route_start[node + 1]]
        listed = frozenset[float](routed.tolist())
        is_complete = tree.otherwise[node] != NONE or len(listed) == len(
            columns.schema[column].levels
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
                factor = _ramp(columns, condition, gate, share)
            elif is_complete and not gate:
                factor = _crisp(columns, condition, share)
            else:
                factor = _leaky(columns, condition, listed, gate, share)
            pending.append((child, ranges, (*factors, factor)))


def _crisp(columns: Columns, condition: Branch, share: float) -> str:
    gap = f"WHEN {columns.name(condition.column)} IS NULL THEN {columns.dialect.factor(share)}"
    return f"CASE {gap} WHEN {columns.rule((condition,))} THEN 1 ELSE 0 END"


def _ramp(columns: Columns, condition: Range, gate: float, share: float) -> str:
    name = columns.name(condition.column)
    is_upper = condition.high == np.inf
    inward = (
        f"({name} - {double(condition.low)})"
        if is_upper
        else f"({double(condition.high)} - {name})"
    )
    return (
        f"CASE WHEN {name} IS NULL THEN {double(share)} "
        f"WHEN {inward} >= {double(gate)} THEN 1 WHEN {inward} <= {double(-gate)} THEN 0 "
        f"ELSE 0.5e0 + {inward} / {double(2 * gate)} END"
    )


def _leaky(
    columns: Columns, condition: Levels, listed: frozenset[float], gate: float, share: float
) -> str:
    """A level that the test does not list is a gap. The shorter of the two lists is written."""
    column = condition.column
    unlisted = frozenset[float](range(len(columns.schema[column].levels))) - listed
    known = (
        Levels(column, unlisted, excluded=True)
        if len(unlisted) < len(listed)
        else Levels(column, listed)
    )
    return (
        f"CASE WHEN {columns.rule((condition,))} THEN {double(1 - gate + gate * share)} "
        f"WHEN {columns.rule((known,))} THEN {double(gate * share)} "
        f"ELSE {columns.dialect.factor(share)} END"
    )
