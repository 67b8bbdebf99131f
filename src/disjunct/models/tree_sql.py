"""A tree's probability as one SQL SELECT.

The probability is a sum over leaves of the leaf's score times the row's share in it, and that
share is a product with one factor per column. Nested CASEs would have to repeat every subtree
for NULLs, and would overflow SQLite's parser on deep trees.
"""

from datetime import timedelta
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from disjunct._arrays import Floats
from disjunct.errors import DisjunctError
from disjunct.models.tree_model import TreeModel, branch_conditions
from disjunct.rules.conditions import Condition, Range, both
from disjunct.table.schema import EPOCH, Column, loose_key
from disjunct.tree.route import branch_shares
from disjunct.tree.structure import NONE

# A column with more levels than this has them listed once, in a helper column.
MOST_INLINE_LEVELS = 50
TERMS_PER_GROUP = 50
SCORE = '"disjunct score"'


class Path(NamedTuple):
    """The way to a node: each crisp column's (condition, share for a NULL), and the gates."""

    crisp: dict[int, tuple[Condition, float]]
    gated: tuple[str, ...]


def as_sql(model: TreeModel) -> str:
    tree, gates, knots = model.scorer.tree, model.scorer.gates, model.scorer.knots
    if model.scorer.fallback is not None:
        raise DisjunctError(
            "A hybrid model has no SQL form, because it searches its training rows. "
            "Use it to predict, or fit another treatment."
        )
    scores = model.scorer.node_scores[:, model.positive]
    branches, shares = branch_conditions(tree), branch_shares(tree)
    tested = np.unique(tree.column[tree.column != NONE]).tolist()
    columns = {place: _SqlColumn(model.schema[place]) for place in tested}
    terms, pending = [], [(0, Path({}, ()))]
    while pending:
        node, path = pending.pop()
        place = int(tree.column[node])
        if place == NONE:
            factors = [columns[c].crisp(*known) for c, known in path.crisp.items()]
            product = " * ".join([_number(scores[node]), *factors, *path.gated])
            number = model.numbers[node]
            terms.append(f"/* {f'rule {number}' if number else 'other levels'} */ {product}")
            continue
        gate = 0.0 if gates is None else gates[node]
        for child in reversed(tree.children(node)):
            condition, share = branches[child], shares[child]
            if isinstance(condition, Range) and gate:
                factor = columns[place].ramp(condition, gate, share)
            elif not isinstance(condition, Range) and gates is not None:
                listed = tree.route_level[tree.route_start[node] : tree.route_start[node + 1]]
                factor = columns[place].leaky(
                    condition.codes, frozenset(listed.tolist()), gate, share
                )
            else:
                before, weight = path.crisp.get(place, (None, 1.0))
                crisp = {**path.crisp, place: (both(before, condition), weight * share)}
                pending.append((child, path._replace(crisp=crisp)))
                continue
            if share > 0:
                pending.append((child, path._replace(gated=(*path.gated, factor))))

    helpers = [column.helper for column in columns.values() if column.helper]
    source = f"(SELECT *, {', '.join(helpers)} FROM data) AS data" if helpers else "data"
    if knots is None:
        return f"SELECT\n  {_sum(terms)}\n  AS probability,\n  data.*\nFROM {source}\n"
    scored = f"SELECT\n  {_sum(terms)}\n  AS {SCORE},\n  data.*\nFROM {source}"
    return (
        f"SELECT\n  {_interpolated(knots)} AS probability,\n  data.*\nFROM (\n{scored}\n) AS data\n"
    )


def _interpolated(knots: Floats) -> str:
    pieces = [
        f"WHEN {SCORE} <= {_number(end)} "
        f"THEN {_number(low)} + ({SCORE} - {_number(start)}) * "
        f"{_number((high - low) / (end - start))}"
        for (start, low), (end, high) in pairwise(knots.T)
        if end > start
    ]
    return "\n    ".join(["CASE", *pieces, f"ELSE {_number(knots[1, -1])} END"])


def _sum(terms: list[str]) -> str:
    """Add in nested groups: a flat sum of n terms is an expression n deep."""
    while len(terms) > TERMS_PER_GROUP:
        starts = range(0, len(terms), TERMS_PER_GROUP)
        terms = [f"({_sum(terms[start : start + TERMS_PER_GROUP])})" for start in starts]
    return "\n  + ".join(terms)


class _SqlColumn:
    """Writes the factors that depend on one column."""

    def __init__(self, column: Column) -> None:
        # Qualified, because SQLite reads a quoted name that matches no column as a string.
        self.column, self.name, self.helper = column, f"data.{_identifier(column.name)}", ""
        self.spellings = [[level] for level in column.levels]
        for spelling in column.spellings:
            self.spellings[column.code(spelling) or 0].append(spelling)
        if sorted(map(loose_key, column.levels)) in (["false", "true"], ["false"], ["true"]):
            for level, spellings in zip(column.levels, self.spellings, strict=True):
                spellings += [loose_key(level), str(int(loose_key(level) == "true"))]
        for spellings in self.spellings:  # whole numbers with gaps are often stored as floats
            if spellings[0].isdecimal() and f"{spellings[0]}.0" not in column.levels:
                spellings.append(f"{spellings[0]}.0")
        self.text = f"CAST({self.name} AS TEXT)"
        self.text = f"TRIM({self.text})" if column.loose else self.text
        self.is_known = self.is_in(frozenset(range(len(column.levels))))
        if len(column.levels) > MOST_INLINE_LEVELS:
            flag = _identifier(f"{column.name} is known")
            self.helper = f"CASE WHEN {self.is_known} THEN 1 ELSE 0 END AS {flag}"
            self.is_known = f"data.{flag} = 1"

    def is_in(self, codes: frozenset[int]) -> str:
        texts = dict.fromkeys(text for code in sorted(codes) for text in self.spellings[code])
        return f"{self.text} IN ({', '.join(map(_string, texts))})" if texts else "1 = 0"

    def crisp(self, condition: Condition, share: float) -> str:
        if isinstance(condition, Range):
            bounds = [(">", condition.low), ("<=", condition.high)]
            tests = [f"{self.name} {sign} {self._value(v)}" for sign, v in bounds if np.isfinite(v)]
            gap = f"WHEN {self.name} IS NULL THEN {_number(share)}"
            return f"CASE {gap} WHEN {' AND '.join(tests)} THEN 1 ELSE 0 END"
        listed = f"WHEN {self.is_in(condition.codes)} THEN {int(not condition.excluded)}"
        known = f"WHEN {self.is_known} THEN {int(condition.excluded)}"
        return f"CASE {listed} {known} ELSE {_number(share)} END"

    def ramp(self, condition: Range, gate: float, share: float) -> str:
        if condition.high == np.inf:
            inward = f"({self.name} - {_number(condition.low)})"
        else:
            inward = f"({_number(condition.high)} - {self.name})"
        return (
            f"CASE WHEN {self.name} IS NULL THEN {_number(share)} "
            f"WHEN {inward} >= {_number(gate)} THEN 1 WHEN {inward} <= {_number(-gate)} THEN 0 "
            f"ELSE 0.5e0 + {inward} / {_number(2 * gate)} END"
        )

    def leaky(
        self, codes: frozenset[int], listed: frozenset[int], gate: float, share: float
    ) -> str:
        inside = f"WHEN {self.is_in(codes)} THEN {_number(1 - gate + gate * share)}"
        outside = f"WHEN {self.is_in(listed - codes)} THEN {_number(gate * share)}"
        return f"CASE {inside} {outside} ELSE {_number(share)} END"

    def _value(self, value: float) -> str:
        if not self.column.is_date:
            return _number(value)
        # With its time, so that it compares rightly as text with dates stored either way.
        return _string((EPOCH + timedelta(seconds=value)).isoformat(sep=" "))


def _number(value: float) -> str:
    """A literal with an exponent, which every engine reads as a double and not as a decimal."""
    text = repr(float(value))
    return text if "e" in text else f"{text}e0"


def _string(text: str) -> str:
    return "'" + text.replace("\0", "").replace("'", "''") + "'"


def _identifier(name: str) -> str:
    return '"' + name.replace("\0", "").replace('"', '""') + '"'
