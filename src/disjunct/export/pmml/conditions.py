"""A rule in PMML's two forms: as a predicate, and as an expression that is never missing."""

from xml.etree.ElementTree import Element

from disjunct.export.pmml.elements import Value, apply, boolean, element, field, first_of, joined
from disjunct.export.pmml.expressions import COMPARISONS
from disjunct.export.pmml.fields import Fields
from disjunct.rules.bands import Slope
from disjunct.rules.conditions import Condition, Either, Levels, Missing, Range, Rule


class Conditions:
    def __init__(self, fields: Fields) -> None:
        self.fields = fields

    def predicate(self, rule: Rule) -> Element:
        """A comparison with a missing value is unknown, which no model takes for true."""
        return compound("and", [self._predicate(condition) for condition in rule])

    def expression(self, rule: Rule) -> Element:
        tests = [self._expression(condition) for condition in rule]
        return joined("and", tests) if tests else boolean(True)

    def points(self, points: float | Slope) -> Value:
        if not isinstance(points, Slope):
            return float(points)
        past_start = apply("-", field(self.fields.name(points.column)), float(points.start))
        along = apply("/", past_start, float(points.end - points.start))
        return apply("+", float(points.base), apply("*", float(points.points), along))

    def _predicate(self, condition: Condition) -> Element:
        if isinstance(condition, Either):
            return compound("or", [self.predicate(rule) for rule in condition.options])
        name = self.fields.name(condition.column)
        if isinstance(condition, Missing):
            return simple(name, "isNotMissing" if condition.present else "isMissing")
        word, comparisons = self._comparisons(condition)
        tests = [simple(name, operator, value) for operator, value in comparisons]
        test = compound(word, tests) if tests else self._of_no_values(name, condition)
        return compound("or", [simple(name, "isMissing"), test]) if condition.or_missing else test

    def _of_no_values(self, name: str, condition: Range | Levels) -> Element:
        is_any = isinstance(condition, Range) or condition.excluded
        return simple(name, "isNotMissing") if is_any else element("False")

    def _expression(self, condition: Condition) -> Element:
        if isinstance(condition, Either):
            return joined("or", [self.expression(rule) for rule in condition.options])
        cell = field(self.fields.name(condition.column))
        if isinstance(condition, Missing):
            return apply("isNotMissing" if condition.present else "isMissing", cell)
        word, comparisons = self._comparisons(condition)
        tests = [apply(operator, cell, value) for operator, value in comparisons]
        test = joined(word, tests) if tests else boolean(word == "and")
        return first_of([(apply("isMissing", cell), boolean(condition.or_missing))], test)

    def _comparisons(self, condition: Range | Levels) -> tuple[str, list[tuple[str, float | str]]]:
        """The word that joins them, and each one's operator and value."""
        if isinstance(condition, Range):
            return "and", [(COMPARISONS[sign], float(end)) for sign, end in condition.bounds()]
        column = self.fields.schema[condition.column]
        values: list[float | str] = [
            column.show(code) if column.kind == "nominal" else float(code)
            for code in sorted(condition.codes)
        ]
        if condition.excluded:
            return "and", [("notEqual", value) for value in values]
        return "or", [("equal", value) for value in values]


def simple(name: str, operator: str, value: float | str | None = None) -> Element:
    return element("SimplePredicate", field=name, operator=operator, value=value)


def compound(word: str, predicates: list[Element]) -> Element:
    """Those that are always true are left out of an `and`."""
    if word == "and":
        predicates = [each for each in predicates if each.tag != "True"] or [element("True")]
    if len(predicates) == 1:
        return predicates[0]
    return element("CompoundPredicate", *predicates, booleanOperator=word)
