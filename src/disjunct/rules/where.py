"""A rule as a SQL condition."""

import re
from datetime import timedelta

from disjunct._text import visible
from disjunct.rules.conditions import Condition, Either, Levels, Missing, Ramp, Range, Rule
from disjunct.table.schema import EPOCH, Schema, loose_key, number_text


class Where:
    """Writes conditions in standard SQL, on the columns as a person would name them."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema

    def rule(self, rule: Rule) -> str:
        if len(rule) == 1:
            return " OR ".join(self._alternatives(rule[0]))
        return " AND ".join(map(self.operand, rule)) or "1 = 1"

    def operand(self, condition: Condition) -> str:
        """In brackets, if it would need them beside an AND."""
        first, *others = self._alternatives(condition)
        return f"({' OR '.join([first, *others])})" if others else first

    def name(self, place: int) -> str:
        return identifier(self.schema[place].name)

    def value(self, place: int, value: float, sign: str) -> str:
        if not self.schema[place].is_date:
            return number_text(value)
        # Either way, it compares rightly as text with dates stored with or without a time.
        moment = (EPOCH + timedelta(seconds=value)).isoformat(sep=" ")
        return string(moment if sign in ("<=", ">") else moment.removesuffix(" 00:00:00"))

    def spellings(self, place: int, code: float) -> list[str]:
        column = self.schema[place]
        if column.kind != "nominal":
            return [self.value(place, code, "=")]
        level = column.levels[int(code)]
        texts = [level, *(text for text in column.spellings if column.code(text) == code)]
        if {*map(loose_key, column.levels)} <= {"true", "false"}:  # SQLite stores these as 1 and 0
            texts.append(str(int(loose_key(level) == "true")))
        return list(map(string, texts))

    def _alternatives(self, condition: Condition) -> list[str]:
        """Conditions of which one must hold."""
        if isinstance(condition, Either):
            return [f"({self.rule(r)})" if len(r) > 1 else self.rule(r) for r in condition.options]
        name = self.name(condition.column)
        if isinstance(condition, Missing):
            return [f"{name} IS {'NOT ' * condition.present}NULL"]
        plain = condition.reach() if isinstance(condition, Ramp) else condition
        test = self._range(plain) if isinstance(plain, Range) else self._levels(plain)
        if not plain.gaps:
            return [test]
        is_pair = isinstance(plain, Range) and len(plain.bounds()) == 2
        return [f"({test})" if is_pair else test, f"{name} IS NULL"]

    def _range(self, condition: Range) -> str:
        place = condition.column
        return " AND ".join(
            f"{self.name(place)} {sign} {self.value(place, value, sign)}"
            for sign, value in condition.bounds()
        )

    def _levels(self, condition: Levels) -> str:
        name, place = self.name(condition.column), condition.column
        texts = [text for code in sorted(condition.codes) for text in self.spellings(place, code)]
        if len(texts) == 1:
            return f"{name} {'<>' if condition.excluded else '='} {texts[0]}"
        if not texts:
            return f"{name} IS NOT NULL" if condition.excluded else "1 = 0"
        return f"{name} {'NOT ' * condition.excluded}IN ({', '.join(texts)})"


def string(text: str) -> str:
    return "'" + inert(text).replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + inert(name).replace('"', '""') + '"'


def inert(text: str) -> str:
    """Spell out what a terminal would act on. No way to write it is common to SQL engines."""
    return re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]", lambda found: visible(found[0]), text)
