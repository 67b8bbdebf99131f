"""The conditions on the way to each leaf, merged per column."""

import json
import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import starmap
from typing import NamedTuple

import numpy as np

from disjunct._text import visible
from disjunct.data.schema import Column, Schema
from disjunct.tree.structure import NONE, Tree

_NEEDS_NO_QUOTES = re.compile(r"(?!.* (and|in|not|is) )[\w.+\-/%]+( [\w.+\-/%]+)*")


class Range(NamedTuple):
    """Values above `low`, up to and including `high`."""

    low: float
    high: float


class Levels(NamedTuple):
    """These levels or, if `excluded`, all others."""

    codes: frozenset[int]
    excluded: bool = False


Condition = Range | Levels


def branch_conditions(tree: Tree) -> dict[int, Condition]:
    """For each node but the root, what its parent's test requires of a row to send it there."""
    routed: dict[int, set[int]] = {}
    for level, child in zip(tree.route_level.tolist(), tree.route_child.tolist(), strict=True):
        routed.setdefault(child, set()).add(level)
    conditions: dict[int, Condition] = {}
    for node, parent in enumerate(tree.parent.tolist()[1:], start=1):
        threshold = float(tree.threshold[parent])
        if not np.isnan(threshold):
            is_first = node == tree.first_child[parent]
            conditions[node] = Range(-np.inf, threshold) if is_first else Range(threshold, np.inf)
        elif node == tree.otherwise[parent]:
            taken = [routed[sibling] for sibling in tree.children(parent) if sibling != node]
            conditions[node] = Levels(frozenset().union(*taken), excluded=True)
        else:
            conditions[node] = Levels(frozenset(routed.get(node, ())))
    return conditions


def both(a: Condition | None, b: Condition) -> Condition:
    """The one condition that two on the same column amount to."""
    if isinstance(a, Range) and isinstance(b, Range):
        return Range(max(a.low, b.low), min(a.high, b.high))
    if isinstance(a, Levels) and isinstance(b, Levels):
        if a.excluded and b.excluded:
            return Levels(a.codes | b.codes, excluded=True)
        a, b = (b, a) if a.excluded else (a, b)
        return Levels(a.codes - b.codes if b.excluded else a.codes & b.codes)
    return b


def _leaf_conditions(tree: Tree) -> Iterator[tuple[int, dict[int, Condition]]]:
    """Each leaf that has training rows, in reading order, with its condition on each column."""
    branches = branch_conditions(tree)
    path: list[dict[int, Condition]] = []
    for node, depth in tree.depth_first():
        merged = {}
        if depth:
            column, above = int(tree.column[tree.parent[node]]), path[depth - 1]
            merged = {**above, column: both(above.get(column), branches[node])}
        path[depth:] = [merged]
        if tree.column[node] == NONE:
            yield node, merged


def describe(column: Column, condition: Condition) -> str:
    name = quoted(column.name)
    if isinstance(condition, Range):
        if condition.high == np.inf:
            return f"{name} > {column.show(condition.low)}"
        low = "" if condition.low == -np.inf else f"{column.show(condition.low)} < "
        return f"{low}{name} <= {column.show(condition.high)}"
    codes, excluded = condition
    if 2 * len(codes) >= len(column.levels) + (0 if excluded else 4):  # the shorter way to say it
        codes, excluded = frozenset(range(len(column.levels))) - codes, not excluded
    levels = [quoted(column.levels[code]) for code in sorted(codes)]
    if len(levels) == 1:
        return f"{name} {'!=' if excluded else '='} {levels[0]}"
    return f"{name} {'not in' if excluded else 'in'} {{{', '.join(levels)}}}"


def describe_leaves(schema: Schema, tree: Tree) -> Iterator[tuple[int, str]]:
    """Each leaf that has training rows, in reading order, with its conditions in words."""
    # Neighbouring leaves share most of their conditions.
    words = cache(lambda column, condition: describe(schema[column], condition))
    for node, conditions in _leaf_conditions(tree):
        yield node, " and ".join(starmap(words, conditions.items())) or "always"


@lru_cache(maxsize=4_096)
def quoted(text: str) -> str:
    """A name or level, in quotes if it could be taken for part of the rule around it."""
    if _NEEDS_NO_QUOTES.fullmatch(text):
        return text
    return visible(
        f"'{text}'" if '"' in text and "'" not in text else json.dumps(text, ensure_ascii=False)
    )
