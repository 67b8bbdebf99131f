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
from disjunct.models.sql.columns import Columns
from disjunct.models.sql.dialects import double
from disjunct.models.sql.steps import Steps
from disjunct.models.tree_model import TreeModel, branch_conditions
from disjunct.rules.conditions import Levels, Range, both
from disjunct.tree.route import branch_shares
from disjunct.tree.structure import NONE, Tree

TERMS_PER_GROUP = 50
Leaves = list[tuple[int, str]]  # in reading order: a node, and a row's share in it


def tree_steps(model: TreeModel, columns: Columns) -> Steps:
    scorer, tree = model.scorer, model.scorer.tree
    if scorer.fallback is not None:
        raise DisjunctError(
            "A hybrid model has no SQL form, because it searches its training rows. "
            "Use it to predict, or fit another treatment."
        )
    crisp = list(_leaves(tree, None, columns))
    blurred = crisp if scorer.gates is None else list(_leaves(tree, scorer.gates, columns))
    labels, is_binary = (
        list(map(columns.dialect.string, model.class_names)),
        len(model.classes) == 2,
    )
    scores = {
        label: columns.fresh("score" if label == model.positive else f"score {label + 1}")
        for label in ([model.positive] if is_binary else range(len(labels)))
    }
    sums = [f"{_score(model, blurred, label)}\n  AS {name}" for label, name in scores.items()]
    layers, probability, rule = [sums], scores[model.positive], columns.fresh("leaf")
    sums.append(f"{_largest(model, crisp, columns)}\n  AS {rule}")
    if not model.numbers[[node for node, _ in crisp]].all():
        # A row in an empty leaf is given the rule that it would get if that level were a gap.
        without_empty = tree._replace(otherwise=np.full(tree.n_nodes, NONE))
        nearest = _largest(model, list(_leaves(without_empty, None, columns)), columns)
        rule = f"CASE WHEN {rule} > 0 THEN {rule} ELSE {nearest} END"
    if scorer.knots is not None:
        calibrated, probability = (
            _interpolated(probability, scorer.knots),
            columns.fresh("probability"),
        )
        layers.append([f"{calibrated} AS {probability}"])
    if is_binary:
        # Without a threshold, a tie goes to the first class.
        sign = ">=" if model.threshold is None and model.positive == 0 else ">"
        threshold = double(0.5 if model.threshold is None else model.threshold)
        cases = [f"WHEN {probability} {sign} {threshold} THEN {labels[model.positive]}"]
        cases.append(f"ELSE {labels[1 - model.positive]}")
    else:
        cases = [
            f"WHEN {' AND '.join(f'{scores[k]} >= {each}' for each in list(scores.values())[k:])} "
            f"THEN {label}"
            for k, label in enumerate(labels)
        ]
    return Steps(layers, probability, f"CASE {' '.join(cases)} END", rule)


def _score(model: TreeModel, leaves: Leaves, label: int) -> str:
    terms = [
        f"/* {f'rule {model.numbers[node]}' if model.numbers[node] else 'other levels'} */ "
        f"{double(model.scorer.node_scores[node, label])} * {share}"
        for node, share in leaves
    ]
    return _grouped(terms, lambda group: "(" + "\n  + ".join(group) + ")")


def _largest(model: TreeModel, leaves: Leaves, columns: Columns) -> str:
    """The rule whose leaf gets most of the row, the first on a tie.

    One whole number for each leaf holds its share and, in the last digits, its place.
    """
    size, dialect = 10 ** len(str(len(model.leaves) + 1)), columns.dialect
    template = "CAST(1e9 * {0} + 0.25 AS BIGINT)"
    keys = [
        f"{dialect.spell(template, share)} * {size} + {size - 1 - model.numbers[node]}"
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
    branches, shares = branch_conditions(tree), branch_shares(tree)
    pending = [(0, dict[int, tuple[Range | Levels, float]](), tuple[str, ...]())]
    while pending:
        node, ranges, factors = pending.pop()
        if (place := int(tree.column[node])) == NONE:
            merged = [_crisp(columns, *each) for each in ranges.values()]
            yield node, " * ".join([*merged, *factors]) or "1"
            continue
        gate = 0.0 if gates is None else gates[node]
        routed = tree.route_level[tree.route_start[node] : tree.route_start[node + 1]]
        listed = frozenset[float](routed.tolist())
        is_complete = tree.otherwise[node] != NONE or len(listed) == len(
            columns.schema[place].levels
        )
        for child in reversed(tree.children(node)):
            condition, share = branches[child], shares[child]
            if share == 0 and child != tree.otherwise[node]:
                continue
            if isinstance(condition, Range) and not gate:
                before, weight = ranges.get(place, (None, 1.0))
                pending.append(
                    (child, ranges | {place: (both(before, condition), weight * share)}, factors)
                )
                continue
            if isinstance(condition, Range):
                factor = _ramp(columns, condition, gate, share)
            elif is_complete and not gate:
                factor = _crisp(columns, condition, share)
            else:
                factor = _leaky(columns, condition, listed, gate, share)
            pending.append((child, ranges, (*factors, factor)))


def _crisp(columns: Columns, condition: Range | Levels, share: float) -> str:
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
    place = condition.column
    unlisted = frozenset[float](range(len(columns.schema[place].levels))) - listed
    known = (
        Levels(place, unlisted, excluded=True)
        if len(unlisted) < len(listed)
        else Levels(place, listed)
    )
    return (
        f"CASE WHEN {columns.rule((condition,))} THEN {double(1 - gate + gate * share)} "
        f"WHEN {columns.rule((known,))} THEN {double(gate * share)} "
        f"ELSE {columns.dialect.factor(share)} END"
    )
