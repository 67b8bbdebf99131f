"""A rule as a tree of plain nodes, from which `where` and every export are written."""

from disjunct.expressions import nodes
from disjunct.expressions.inputs import value_of
from disjunct.expressions.nodes import ALWAYS, NEVER, Node, among, condition, joined
from disjunct.rules.conditions import Condition, Either, Levels, Missing, Range, Rule
from disjunct.table.schema import Schema


class RuleNodes:
    """It remembers each condition, since a tree's rules share most of theirs."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self._made: dict[Condition, Node] = {}
        self._values: dict[int, Node] = {}

    def rule(self, rule: Rule) -> Node:
        for each in rule:
            if each not in self._made:
                self._made[each] = self._condition(each)
        return joined("AND", [self._made[each] for each in rule])

    def value(self, column: int) -> Node:
        if column not in self._values:
            self._values[column] = value_of(self.schema[column])
        return self._values[column]

    def constant(self, column: int, value: float) -> Node:
        return nodes.moment(value) if self.schema[column].is_date else nodes.number(value)

    def _condition(self, own: Condition) -> Node:
        if isinstance(own, Either):
            return joined("OR", map(self.rule, own.options))
        value = self.value(own.column)
        if isinstance(own, Missing):
            return condition("IS NOT NULL" if own.present else "IS NULL", value)
        test = self._range(own) if isinstance(own, Range) else self._levels(own)
        if test == ALWAYS:  # of every value, but not of a gap
            test = condition("IS NOT NULL", value)
        return joined("OR", [test, condition("IS NULL", value)]) if own.or_missing else test

    def _range(self, own: Range) -> Node:
        value = self.value(own.column)
        ends = [(sign, self.constant(own.column, end)) for sign, end in own.bounds()]
        return joined("AND", [condition(sign, value, end) for sign, end in ends])

    def _levels(self, own: Levels) -> Node:
        if not own.codes:
            return ALWAYS if own.excluded else NEVER
        column = self.schema[own.column]
        codes = sorted(own.codes)
        listed = map(column.show, codes) if column.kind == "nominal" else map(float, codes)
        return among(self.value(own.column), listed, "NOT IN" if own.excluded else "IN")
