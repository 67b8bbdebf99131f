"""A rule as a SQL condition, which `parse.py` can read back."""

from datetime import timedelta

from disjunct._text import without_controls
from disjunct.expressions import standard
from disjunct.rules.conditions import Condition, Either, Levels, Missing, Range, Rule
from disjunct.table.schema import EPOCH, Schema, number_text


class Where:
    """Writes conditions in standard SQL, on the columns as a person would name them.

    It remembers each condition, since a tree's rules share most of theirs.
    """

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self._written: dict[Condition, list[str]] = {}

    def rule(self, rule: Rule) -> str:
        if not rule:
            return "1 = 1"
        if len(rule) == 1:
            return " OR ".join(self._alternatives(rule[0]))
        return " AND ".join(self._operand(condition) for condition in rule)

    def name(self, column: int) -> str:
        """The column or, if it is derived, how it is computed. A condition is 1 or 0."""
        expression = self.schema[column].expression
        if expression is None:
            return without_controls(standard.without_gap_codes(self.schema[column]))
        sql = without_controls(expression.sql)
        return standard.one_or_zero(sql) if expression.is_condition else sql

    def value(self, column: int, value: float, sign: str) -> str:
        """A number or a date, as it is to stand after the comparison `sign`."""
        if not self.schema[column].is_date:
            return number_text(value)
        # Either way, it compares rightly as text with dates stored with or without a time.
        moment = (EPOCH + timedelta(seconds=value)).isoformat(sep=" ")
        if sign not in ("<=", ">"):
            moment = moment.removesuffix(" 00:00:00")
        return _string(moment)

    def spellings(self, column: int, code: float) -> list[str]:
        """Each literal that stands for one level, or for one number."""
        described = self.schema[column]
        if described.kind != "nominal":
            return [self.value(column, code, "=")]
        if described.expression and described.expression.is_condition:
            return [number_text(code)]
        return [_string(text) for text in standard.level_spellings(described, int(code))]

    def truth(self, condition: Levels) -> str | None:
        """A derived condition as itself, or as its negation, if that is what these levels say."""
        expression = self.schema[condition.column].expression
        if expression is None or not expression.is_condition or len(condition.codes) != 1:
            return None
        sql = without_controls(expression.sql)
        is_true = (1 in condition.codes) != condition.excluded
        if not is_true:
            return f"NOT ({sql})"
        return f"({sql})" if " OR " in sql else sql

    def _operand(self, condition: Condition) -> str:
        """In brackets, if it would need them beside an AND."""
        alternatives = self._alternatives(condition)
        text = " OR ".join(alternatives)
        return f"({text})" if len(alternatives) > 1 else text

    def _alternatives(self, condition: Condition) -> list[str]:
        """SQL conditions of which one must hold."""
        if condition not in self._written:
            self._written[condition] = self._write(condition)
        return self._written[condition]

    def _write(self, condition: Condition) -> list[str]:
        if isinstance(condition, Either):
            return [self._option(rule) for rule in condition.options]
        name = self.name(condition.column)
        if isinstance(condition, Missing):
            return [f"{name} IS NOT NULL" if condition.present else f"{name} IS NULL"]
        test = self._range(condition) if isinstance(condition, Range) else self._levels(condition)
        if not condition.or_missing:
            return [test]
        if isinstance(condition, Range) and len(condition.bounds()) == 2:
            test = f"({test})"
        return [test, f"{name} IS NULL"]

    def _option(self, rule: Rule) -> str:
        return f"({self.rule(rule)})" if len(rule) > 1 else self.rule(rule)

    def _range(self, condition: Range) -> str:
        name = self.name(condition.column)
        return " AND ".join(
            f"{name} {sign} {self.value(condition.column, value, sign)}"
            for sign, value in condition.bounds()
        )

    def _levels(self, condition: Levels) -> str:
        if truth := self.truth(condition):
            return truth
        name = self.name(condition.column)
        literals = []
        for code in sorted(condition.codes):
            literals += self.spellings(condition.column, code)
        if not literals:
            return f"{name} IS NOT NULL" if condition.excluded else "1 = 0"
        if len(literals) == 1:
            sign = "<>" if condition.excluded else "="
            return f"{name} {sign} {literals[0]}"
        sign = "NOT IN" if condition.excluded else "IN"
        return f"{name} {sign} ({', '.join(literals)})"


def _string(text: str) -> str:
    return without_controls(standard.string(text))
