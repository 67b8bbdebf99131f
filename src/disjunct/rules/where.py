"""A rule as a SQL condition, which `parse.py` can read back."""

import re
from datetime import timedelta

from disjunct._text import visible
from disjunct.rules.conditions import Condition, Either, Levels, Missing, Range, Rule
from disjunct.table.cell_options import numeric_codes
from disjunct.table.schema import EPOCH, Schema, loose_key, number_text

_TERMINAL_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")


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
        """The column, made NULL where it holds one of the user's codes for a missing value."""
        described = self.schema[column]
        text = identifier(described.name)
        if described.kind == "numeric" and not described.is_date:
            codes = [number_text(code) for code in numeric_codes(described.gap_codes)]
        else:
            codes = [string(code) for code in described.gap_codes]
        for code in codes:
            text = f"NULLIF({text}, {code})"
        return text

    def value(self, column: int, value: float, sign: str) -> str:
        """A number or a date, as it is to stand after the comparison `sign`."""
        if not self.schema[column].is_date:
            return number_text(value)
        # Either way, it compares rightly as text with dates stored with or without a time.
        moment = (EPOCH + timedelta(seconds=value)).isoformat(sep=" ")
        if sign not in ("<=", ">"):
            moment = moment.removesuffix(" 00:00:00")
        return string(moment)

    def spellings(self, column: int, code: float) -> list[str]:
        """Each literal that stands for one level, or for one number."""
        described = self.schema[column]
        if described.kind != "nominal":
            return [self.value(column, code, "=")]
        level = described.levels[int(code)]
        texts = [level, *(text for text in described.spellings if described.code(text) == code)]
        is_boolean = all(loose_key(each) in ("true", "false") for each in described.levels)
        if is_boolean:  # SQLite stores these as 1 and 0
            texts.append("1" if loose_key(level) == "true" else "0")
        return [string(text) for text in texts]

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


def string(text: str) -> str:
    return "'" + without_controls(text).replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + without_controls(name).replace('"', '""') + '"'


def without_controls(text: str) -> str:
    """Spell out what a terminal would act on. No way to write it is common to SQL engines."""
    return _TERMINAL_CONTROLS.sub(lambda found: visible(found[0]), text)
