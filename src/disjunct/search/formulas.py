"""The ratios, products, differences and totals that are worth trying as columns."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import reduce
from itertools import combinations
from typing import NamedTuple

import numpy as np

from disjunct._arrays import Floats
from disjunct._text import words_in_name
from disjunct.expressions import comparisons, functions, nodes
from disjunct.expressions.inputs import as_input, column_node
from disjunct.expressions.nodes import Node
from disjunct.table.table import Table

LIKE_SCALE = 3.0  # two columns are added only if their spreads, and their sizes, are within this
MOST_ZEROS = 0.05  # of a divisor's values; with more, the ratio would mostly tell where it is 0
LEAST_FAMILY = 3  # columns that are named alike
MOST_FAMILY = 40  # more would be no formula that a person can check

_NUMBER_IN_NAME = re.compile(r"\d+")


class Formula(NamedTuple):
    name: str
    node: Node


def pair_formulas(table: Table, columns: list[int]) -> Iterator[Formula]:
    for first, second in combinations(columns, 2):
        ours = _known(table.values[first])
        theirs = _known(table.values[second])
        if ours.min() >= 0 and theirs.min() >= 0:
            yield _pair(table, first, "*", "times", second)
        # One way round orders the rows as the other does, so the part goes over the whole.
        divisors = [each for each in (first, second) if _can_divide(_known(table.values[each]))]
        if divisors:
            divisor = max(divisors, key=lambda each: np.nanmedian(table.values[each]))
            dividend = second if divisor == first else first
            yield _pair(table, dividend, "/", "per", divisor)
        if _are_alike(ours, theirs):
            yield _pair(table, first, "+", "plus", second)
            larger, smaller = (first, second) if ours.mean() >= theirs.mean() else (second, first)
            yield _pair(table, larger, "-", "minus", smaller)


def family_formulas(table: Table, columns: list[int]) -> Iterator[Formula]:
    """For columns that differ only in a number, as PAY_1 to PAY_6 do, or share their last word."""
    families = defaultdict(list)
    for column in columns:
        name = table.schema[column].name
        words = words_in_name(name)
        if _NUMBER_IN_NAME.search(name):
            families[_stem(_NUMBER_IN_NAME.sub("", name))].append(column)
        elif len(words) > 1:
            families[words[-1]].append(column)
    for stem, members in families.items():
        if not LEAST_FAMILY <= len(members) <= MOST_FAMILY:
            continue
        parts = [_node(table, column) for column in members]
        are_above = [comparisons.compared(part, ">", nodes.number(0)) for part in parts]
        yield Formula(f"count_of_{stem}_above_0", _total(are_above))
        cells = [_known(table.values[column]) for column in members]
        if all(_are_alike(cells[0], others) for others in cells[1:]):
            yield Formula(f"sum_of_{stem}", _total(parts))
            yield Formula(f"most_of_{stem}", functions.call("GREATEST", parts))


def _pair(table: Table, first: int, sign: str, word: str, second: int) -> Formula:
    node = functions.arithmetic(sign, _node(table, first), _node(table, second))
    name = f"{_stem(table.schema[first].name)}_{word}_{_stem(table.schema[second].name)}"
    return Formula(name, node)


def _stem(name: str) -> str:
    """One word, without any unit in brackets."""
    without_unit = re.sub(r"\s*[\[(].*?[\])]", "", name)
    return re.sub(r"[\W_]+", "_", without_unit).strip("_")


def _node(table: Table, column: int) -> Node:
    return column_node(as_input(table.schema[column]))


def _total(parts: list[Node]) -> Node:
    return reduce(lambda total, part: functions.arithmetic("+", total, part), parts)


def _known(cells: Floats) -> Floats:
    return cells[~np.isnan(cells)]


def _can_divide(values: Floats) -> bool:
    return bool(values.min() >= 0 and (values == 0).mean() <= MOST_ZEROS)


def _are_alike(first: Floats, second: Floats) -> bool:
    for measure in (np.std, lambda values: np.abs(values).mean()):
        smaller, larger = sorted([measure(first), measure(second)])
        if larger > LIKE_SCALE * smaller:
            return False
    return True
